//! The AI grid, and a path on it.

use glam::Vec3;
use transom_core::{Bounds, Depth, Overlay};
use transom_geometry::Frustum;
use transom_world::World;
use transom_world::sim::navigation::paths::{self, Doors};
use transom_world::sim::navigation::{self};
use transom_world::views::ViewSettings;

const ISLANDS: [[u8; 3]; 6] =
    [[70, 200, 255], [255, 140, 60], [120, 230, 110], [230, 110, 230], [250, 220, 70], [150, 130, 255]];
const DOOR: [u8; 3] = [255, 255, 255];
const LINK: [u8; 4] = [215, 110, 250, 255];
const PATH: [u8; 4] = [255, 245, 120, 255];
/// The nearest so many are drawn.
const MAX_DRAWN: usize = 20_000;
const LIFT: Vec3 = Vec3::new(0.0, 0.06, 0.0);

/// With the path between the two ends of `route`, if it has both. Gives a few words on what it shows, in which
/// `spell` words a length in metres.
pub fn draw_grid(
    world: &World,
    view_settings: &ViewSettings,
    route: &[Vec3],
    spell: &dyn Fn(f32) -> String,
    overlay: &mut Overlay,
) -> String {
    let Some(grid) =
        navigation::walk_grid(&world.scene, &world.entities, &world.sim).filter(|grid| !grid.cells.is_empty())
    else {
        return "No AI grid yet: drag an AI seed or a Walker from Entities onto a floor".into();
    };
    let (camera, half) = (view_settings.camera, grid.size * 0.42);
    let (frustum, depth) = (
        Frustum::new(camera.world_to_clip(view_settings.aspect)),
        if camera.flat_height.is_some() { Depth::OnTop } else { Depth::Tested },
    );
    let mut shown = Vec::from_iter(
        (0u32..).zip(&grid.cells).filter(|(_, cell)| frustum.touches(Bounds::around(cell.center, half).into())),
    );
    if shown.len() > MAX_DRAWN {
        shown.select_nth_unstable_by_key(MAX_DRAWN, |(_, cell)| cell.center.distance(camera.position).to_bits());
    }
    for (index, cell) in shown.into_iter().take(MAX_DRAWN) {
        let is_door = grid.doors.binary_search_by_key(&index, |door| door.0).is_ok();
        let [r, g, b] = if is_door { DOOR } else { ISLANDS[cell.island as usize % ISLANDS.len()] };
        // It lies as the floor does toward its neighbours.
        let rise = |side: usize| {
            grid.cells
                .get(cell.neighbours[side] as usize)
                .map_or(0.0, |beside| (beside.center.y - cell.center.y) * 0.42)
        };
        let corners = [(1.0, 1.0, 0, 2), (1.0, -1.0, 0, 6), (-1.0, -1.0, 4, 6), (-1.0, 1.0, 4, 2)];
        let corners = corners.map(|(x, z, one, other)| {
            cell.center + LIFT + Vec3::new(x * half, (rise(one) + rise(other)).max(-0.1), z * half)
        });
        overlay.polygon(&corners, [r, g, b, if cell.toll > 0.0 { 70 } else { 115 }], depth);
    }
    for link in grid.links.chunk_by(|a, b| (a.via, a.to) == (b.via, b.to)).map(|same| same[0]) {
        let [from, to] = [link.from, link.to].map(|end| grid.cells[end as usize].center + LIFT * 4.0);
        overlay.line(from, to, LINK, 1.5, depth);
    }
    for end in route {
        overlay.cone(*end + Vec3::Y * 0.8, *end, 0.2, PATH, Depth::OnTop);
    }
    let islands = grid.cells.iter().map(|cell| cell.island + 1).max().unwrap_or(0);
    let summary = format!("{} cells, {islands} {}", grid.cells.len(), if islands == 1 { "island" } else { "islands" });
    let [from, to] = *route else { return summary };
    let Some(path) = paths::find_path(&world.scene, &world.entities, &world.sim, from, to, Doors::AllOpen) else {
        let is_on_grid = grid.cell_at(from).and(grid.cell_at(to)).is_some();
        return format!(
            "{summary}  ·  No path: {}",
            if is_on_grid { "nothing leads from the one to the other" } else { "an end is off the grid" }
        );
    };
    path.windows(2).for_each(|leg| {
        overlay.line(leg[0].position + LIFT * 3.0, leg[1].position + LIFT * 3.0, PATH, 3.0, Depth::OnTop)
    });
    let length: f32 =
        path.windows(2).filter(|leg| leg[1].jump.is_none()).map(|leg| leg[0].position.distance(leg[1].position)).sum();
    let needs_door = paths::find_path(&world.scene, &world.entities, &world.sim, from, to, Doors::AsTheyAre).is_none();
    format!("{summary}  ·  Path: {}{}", spell(length), if needs_door { ", once wires have opened the way" } else { "" })
}
