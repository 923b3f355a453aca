//! The text of small `.map` files, in their own units and axes.

use std::path::Path;

use transom_core::Id;
use transom_document::{Document, storage};
use transom_interop::ImportRequest;

use super::{SETUP, write};

pub fn brush([x, y, z]: [i32; 3], [far_x, far_y, far_z]: [i32; 3], texture: &str) -> String {
    let faces = [
        format!("( 0 0 {far_z} ) ( 0 1 {far_z} ) ( 1 0 {far_z} )"),
        format!("( 0 0 {z} ) ( 1 0 {z} ) ( 0 1 {z} )"),
        format!("( {x} 0 0 ) ( {x} 1 0 ) ( {x} 0 1 )"),
        format!("( {far_x} 0 0 ) ( {far_x} 0 1 ) ( {far_x} 1 0 )"),
        format!("( 0 {y} 0 ) ( 0 {y} 1 ) ( 1 {y} 0 )"),
        format!("( 0 {far_y} 0 ) ( 1 {far_y} 0 ) ( 0 {far_y} 1 )"),
    ];
    format!("{{\n{}}}\n", faces.map(|points| format!("{points} {texture} 0 0 0 1 1\n")).concat())
}

/// From `key=value` pairs, separated by a comma and a space.
pub fn keys(pairs: &str) -> String {
    pairs.split(", ").map(|pair| format!("\"{}\"\n", pair.replacen('=', "\" \"", 1))).collect()
}

pub fn entity(pairs: &str, brushes: &str) -> String {
    format!("{{\n{}{brushes}}}\n", keys(pairs))
}

/// 512 units square and 192 high, around the origin, with a start and a light.
pub fn room(ceiling: &str, more_brushes: &str) -> String {
    let brushes = [
        brush([-272, -272, -16], [272, 272, 0], "wall"),
        brush([-272, -272, 192], [272, 272, 208], ceiling),
        brush([-272, -272, 0], [-256, 272, 192], "wall"),
        brush([256, -272, 0], [272, 272, 192], "wall"),
        brush([-256, -272, 0], [256, -256, 192], "wall"),
        brush([-256, 256, 0], [256, 272, 192], "wall"),
    ];
    entity("classname=worldspawn", &(brushes.concat() + more_brushes))
        + &entity("classname=info_player_start, origin=-128 0 24", "")
        + &entity("classname=light, origin=0 0 128", "")
}

/// As the editor opens it.
pub fn open(file: &Path, text: impl AsRef<[u8]>) -> Document {
    write(file, &text);
    storage::open_map(&ImportRequest::new(file, file, &SETUP.environment), text.as_ref().to_vec()).unwrap().0
}

#[track_caller]
pub fn of_class(document: &Document, class: &str) -> Id {
    *document
        .level()
        .objects
        .iter()
        .find(|(_, object)| object.entity().is_some_and(|entity| entity.class == class))
        .unwrap()
        .0
}

/// As a compiler gets it, short of a sky and a WAD.
pub fn exported(document: &Document) -> Vec<u8> {
    let (assets, project) = (document.assets(), document.file().project());
    let compilable = transom_interop::for_compiler(&transom_interop::CompilerRequest {
        level: document.level(),
        assets,
        schemas: document.schemas(),
        environment: &document.environment,
        project,
        wad: &project.join("own.wad"),
        is_absolute: false,
        is_open: false,
    });
    transom_interop::map::write(&compilable.level, None, assets)
}
