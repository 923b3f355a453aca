//! A frame costs what is seen, wherever in a level that is.

mod drawing;
mod emitters;
mod occluders;
mod profiling;

use transom_core::Id;
use transom_world::Frame;

fn shows(frame: &Frame, id: Id) -> bool {
    frame.main.copies.iter().flat_map(|copies| copies.places()).any(|place| place.id == id)
}
