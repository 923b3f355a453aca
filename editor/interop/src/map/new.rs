//! The file that a new map begins as.

use glam::DVec3;
use transom_codecs::map::{Alignment, Draft, EntityDraft, MapBrush, MapText, SolidDraft};
use transom_core::ReadError;
use transom_level::Brush;

use super::brushes::map_face;
use crate::game::{Engine, Profile};

/// One of the starter's, which an export puts into a WAD.
const TEXTURE: &str = "measure_grey";
/// In metres: the corners of the room, and the thickness of its walls.
const ROOM: [DVec3; 2] = [DVec3::new(-8.0, 0.0, -8.0), DVec3::new(8.0, 6.0, 8.0)];
const WALL: f64 = 0.5;

/// A sealed room in the profile's dialect. A game of a known engine also gets a start and a light.
pub fn new_map(profile: &Profile) -> Result<Vec<u8>, ReadError> {
    let is_valve = profile.map_format.contains("Valve");
    let [name, format] = [&profile.name, &profile.map_format].map(|text| text.replace(['\r', '\n'], " "));
    let version = if is_valve { "\"mapversion\" \"220\"\n" } else { "" };
    let text =
        format!("// Game: {name}\n// Format: {format}\n// entity 0\n{{\n\"classname\" \"worldspawn\"\n{version}}}\n");

    let walls = walls_around(ROOM, WALL).map(|[from, to]| {
        let mut faces =
            Vec::from_iter(Brush::cuboid(from, to, &TEXTURE.into()).faces.iter().map(|face| map_face(face, None)));
        faces.iter_mut().flat_map(|face| &mut face.axes).for_each(|axis| axis.scale = 1.0);
        SolidDraft::Brush(None, MapBrush { faces, ..MapBrush::default() })
    });
    let point = |class: &str, origin: String| EntityDraft {
        keys: vec![("classname".into(), class.into()), ("origin".into(), origin)],
        ..EntityDraft::default()
    };
    let mut entities = vec![EntityDraft { source: Some((0, Vec::new())), keys: Vec::new(), solids: walls.collect() }];
    if profile.engine != Engine::Other {
        entities.push(point("info_player_start", format!("-128 0 {}", profile.player.origin_height)));
        let mut light = point("light", "0 0 128".into());
        light.keys.push(("light".into(), "600".into()));
        entities.push(light);
    }
    let alignment = if is_valve { Alignment::Valve220 } else { Alignment::Standard };
    Ok(MapText::read(text.into_bytes())?.rewritten(&Draft { alignment, game: None, entities }))
}

/// The corners of six boxes that enclose one, and do not overlap.
pub(crate) fn walls_around([min, max]: [DVec3; 2], thickness: f64) -> impl Iterator<Item = [DVec3; 2]> {
    [1, 0, 2]
        .into_iter()
        .scan([min - thickness, max + thickness], move |[from, to], axis| {
            let (mut low_end, mut high_start) = (*to, *from);
            (low_end[axis], high_start[axis]) = (min[axis], max[axis]);
            let pair = [[*from, low_end], [high_start, *to]];
            (from[axis], to[axis]) = (min[axis], max[axis]);
            Some(pair)
        })
        .flatten()
}
