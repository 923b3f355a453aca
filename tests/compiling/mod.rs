//! Exporting a `.map` for a game's compiler, and running that compiler.

mod exporting;
pub mod running;

use crate::support::map_text::{brush as map_brush, entity as map_entity};

/// A floor, a bush, a start, and a button that opens a door.
fn yard_map() -> String {
    let ground = map_brush([-256, -256, -16], [512, 256, 0], "wall") + &map_brush([0, 100, 0], [64, 164, 64], "bush");
    [
        map_entity("classname=worldspawn", &ground),
        map_entity("classname=info_player_start, origin=0 0 24", ""),
        map_entity("classname=func_button, target=d1, angle=0", &map_brush([100, 0, 0], [108, 32, 32], "wall")),
        map_entity(
            "classname=func_door, targetname=d1, angle=90, sounds=2",
            &map_brush([200, 0, 0], [208, 64, 96], "door"),
        ),
    ]
    .concat()
}
