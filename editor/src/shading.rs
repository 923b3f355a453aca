//! What a column of the ray-cast view shows from top to bottom, for the terminal and for the panel alike.

use std::ops::Range;

use transom_world::Scan;

/// In metres: a wall this far away is half as bright.
const HALF_LIGHT: f32 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shade {
    Sky,
    Floor,
    Tinted([u8; 3]),
    /// Each with its brightness, from 0 to 1.
    Wall(f32),
    Mover(f32),
    Edge(f32),
    Rim,
    Marker,
}

impl Shade {
    pub fn color(self) -> [u8; 3] {
        let lit = |color: [u8; 3], light: f32| color.map(|channel| (f32::from(channel) * (0.22 + 0.78 * light)) as u8);
        match self {
            Self::Sky => [36, 58, 96],
            Self::Floor => [62, 56, 48],
            Self::Tinted(tint) => lit(tint, 0.55),
            Self::Wall(light) => lit([205, 205, 205], light),
            Self::Mover(light) => lit([230, 150, 60], light),
            Self::Edge(light) => lit([255, 255, 255], 0.6 + 0.4 * light),
            Self::Rim => [60, 170, 255],
            Self::Marker => [120, 255, 140],
        }
    }
}

/// Each from and to so many column widths below the horizon. Later ones lie over earlier ones.
pub(crate) fn strips(scan: &Scan, index: usize) -> Vec<(Range<f32>, Shade)> {
    let (column, foot) = (&scan.columns[index], |distance: f32| scan.strip_height(distance.max(1e-3)) / 2.0);
    let mut strips = vec![(-1e6..0.0, Shade::Sky), (0.0..1e6, Shade::Floor)];
    strips
        .extend(column.tints.iter().map(|(within, tint)| (foot(within.end)..foot(within.start), Shade::Tinted(*tint))));
    if let Some(distance) = column.distance {
        // A wall that is seen at a slant is darker, which sets the two sides of a corner apart.
        let light = HALF_LIGHT / (HALF_LIGHT + distance) * (0.7 + 0.3 * column.normal.y.abs());
        let shade = match () {
            _ if column.is_edge => Shade::Edge(light),
            _ if column.entity.is_some() => Shade::Mover(light),
            _ => Shade::Wall(light),
        };
        strips.push((-foot(distance)..foot(distance), shade));
    }
    strips.extend(
        column.portal.filter(|(_, is_rim)| *is_rim).map(|(distance, _)| (-foot(distance)..foot(distance), Shade::Rim)),
    );
    strips
}
