//! Shows the cells: what a camera sees of them, what each costs, why an object is drawn, and any leak.

use std::collections::HashMap;

use glam::Vec3;
use transom_core::{Bounds, Depth, Id, Overlay, Rgba};
use transom_scene::Visibility;
use transom_scene::visibility::{Border, Link};
use transom_world::World;
use transom_world::entities::instance::affine;
use transom_world::scene::pieces::Piece;
use transom_world::views::entities::{drawn_parts, within};
use transom_world::views::occlusion::{Reached, SLACK, Seals, Seen};
use transom_world::views::portals::view_cameras;
use transom_world::views::{self, ViewCamera, ViewSettings};

use crate::color::{alpha, mix};

const OPENING: [u8; 3] = [235, 240, 250];
const SHUT: [u8; 3] = [255, 140, 40];
const CHAIN: [u8; 3] = [255, 90, 240];
const LEAK: Rgba = [255, 20, 20, 255];
/// From the cheapest cell to the dearest.
const HEAT: [[u8; 3]; 4] = [[50, 110, 255], [60, 220, 130], [250, 220, 60], [255, 60, 50]];
/// How far above a floor its tint lies, in metres.
const LIFT: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellColors {
    /// By [`CellKind`].
    Sight,
    /// By the triangles that may be seen from each.
    Heat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    Own,
    Visible,
    ThroughPortals,
    Hidden,
}

impl CellKind {
    pub const ALL: [Self; 4] = [Self::Own, Self::Visible, Self::ThroughPortals, Self::Hidden];

    pub fn color(self) -> [u8; 3] {
        [[255, 225, 50], [60, 225, 100], [70, 150, 255], [235, 60, 70]][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CellCounts {
    /// By [`CellKind`].
    pub kinds: [usize; 4],
    /// Those that the camera's walk through the openings has reached.
    pub in_view: usize,
    /// Lines that explain the picture, each with the colour that it speaks of.
    pub key: Vec<(Option<[u8; 3]>, String)>,
}

/// By cell, the triangles that may be seen from it.
struct Heat(Vec<usize>);

fn heat_color(share: f32) -> [u8; 3] {
    let at = (share * 3.0).min(2.999);
    let [from, to] = [0, 1].map(|next| HEAT[at as usize + next]);
    mix(from, to, at.fract())
}

pub fn draw_leak(world: &World, overlay: &mut Overlay) {
    let Some(trail) =
        world.scene.baked.visibility.as_ref().and_then(|visibility| Some(&visibility.leak.as_ref()?.trail))
    else {
        return;
    };
    draw_trail(trail, overlay);
}

/// Of a leak, with an arrow at its outer end.
pub fn draw_trail(trail: &[Vec3], overlay: &mut Overlay) {
    trail.windows(2).for_each(|ends| overlay.line(ends[0], ends[1], LEAK, 4.0, Depth::OnTop));
    if let [.., from, tip] = trail[..] {
        overlay.cone(tip.move_towards(from, 0.5), tip, 0.15, LEAK, Depth::OnTop);
        overlay.labels.push((tip + Vec3::Y * 0.4, "Leak".into()));
    }
}

/// As `view_settings` culls. For an object that is `asked` about, it shows why that is drawn, or says why not.
pub fn draw_cells(
    world: &World,
    view_settings: &ViewSettings,
    colors: CellColors,
    asked: Option<Id>,
    overlay: &mut Overlay,
) -> CellCounts {
    let Some(visibility) = &world.scene.baked.visibility else {
        return CellCounts {
            key: vec![(None, "No cells: only structural brushes make them".into())],
            ..CellCounts::default()
        };
    };
    let culler = view_settings.culled_from.unwrap_or(view_settings.camera);
    let view_cameras = view_cameras(
        &world.scene,
        &world.entities,
        &world.sim,
        views::main_view_camera(&world.scene, &world.entities, &ViewSettings { camera: culler, ..*view_settings }),
    );
    let (own, main) = (visibility.cell_at(culler.position), view_cameras[0].0.seen.as_deref());
    let beyond = Vec::from_iter(view_cameras[1..].iter().filter_map(|(view, _)| view.seen.as_deref()));
    let kind = |cell: usize| match own {
        Some(own) if own == cell => CellKind::Own,
        Some(own) if !visibility.sees(own, cell) => {
            if beyond.iter().any(|seen| seen.has(cell)) {
                CellKind::ThroughPortals
            } else {
                CellKind::Hidden
            }
        }
        _ => CellKind::Visible,
    };
    let (kinds, is_in_view) =
        (Vec::from_iter((0..visibility.count()).map(kind)), |cell| main.is_some_and(|seen| seen.has(cell)));
    let mut counts =
        CellCounts { in_view: (0..kinds.len()).filter(|cell| is_in_view(*cell)).count(), ..CellCounts::default() };
    for kind in &kinds {
        counts.kinds[*kind as usize] += 1;
    }
    let heat = (colors == CellColors::Heat).then(|| world.cached(|| Heat(triangles_in_sight(world, visibility))));
    let heat = heat.as_ref().map_or(&[][..], |heat| &heat.0);
    let most = heat.iter().copied().max().unwrap_or(0).max(1);
    // From among the walls, floors that show through them would bury the picture.
    let through_walls = if visibility.cells.is_open || visibility.cell_at(view_settings.camera.position).is_none() {
        0.42
    } else {
        0.07
    };
    for (floor, cell) in
        visibility.cells.floors.iter().filter_map(|floor| Some((floor, floor.between.sides[0].cell()?)))
    {
        let color = heat.get(cell).map_or(kinds[cell].color(), |triangles| heat_color(*triangles as f32 / most as f32));
        let corners = Vec::from_iter(visibility.corners(floor).iter().map(|corner| *corner + Vec3::Y * LIFT));
        overlay.polygon(&corners, alpha(color, 0.45), Depth::Tested);
        overlay.polygon(&corners, alpha(color, through_walls), Depth::OnTop);
        overlay.outline(&corners, alpha(color, 0.9), 1.0, Depth::Tested);
    }
    let seals = Seals::of(&world.entities, |_| true);
    for opening in if heat.is_empty() { &visibility.cells.openings[..] } else { &[] } {
        let (corners, cells) =
            (visibility.corners(opening), opening.between.sides.map(|side| side.cell().unwrap_or_default()));
        if seals.close(corners) {
            overlay.outline(corners, alpha(SHUT, 0.9), 2.0, Depth::OnTop);
        } else if cells.iter().any(|cell| Some(*cell) == own) {
            overlay.outline(corners, alpha(CellKind::Own.color(), 0.9), 2.0, Depth::OnTop);
        } else if cells.into_iter().all(is_in_view) {
            overlay.outline(
                corners,
                alpha(OPENING, 0.35),
                1.0,
                if view_settings.culled_from.is_some() { Depth::OnTop } else { Depth::Tested },
            );
        }
    }
    counts.key =
        if heat.is_empty() { counts.sight_key(visibility) } else { heat_key(most, own.map(|cell| heat[cell])) };
    if let Some(camera) = view_settings.culled_from {
        let size = glam::Vec2::new(view_settings.aspect, 1.0);
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
            .map(|corner| camera.ray(size * glam::Vec2::from(corner), size).at(1.5));
        for corner in &corners {
            overlay.line(camera.position, *corner, [255; 4], 2.0, Depth::OnTop);
        }
        overlay.outline(&corners, [255; 4], 2.0, Depth::OnTop);
    }
    let views = view_cameras.iter().map(|(view, _)| view);
    counts
        .key
        .extend(asked.and_then(|id| bounds_of(world, id)).map(|bounds| (Some(CHAIN), explain(bounds, views, overlay))));
    counts
}

fn bounds_of(world: &World, id: Id) -> Option<Bounds> {
    let of_entity = || {
        let entity = world.entities.get(id)?;
        Some(
            entity
                .bounds
                .transformed(&affine(&entity.poses()[0]))
                .valid()
                .unwrap_or(Bounds::around(entity.center(), 0.0)),
        )
    };
    let of_brush = || world.scene.regions.all_parts().find(|part| part.id == id).map(|part| part.bounds);
    world.scene.objects.index.get(id).map(|[min, max]| Bounds { min, max }).or_else(of_entity).or_else(of_brush)
}

/// By cell, at full detail.
fn triangles_in_sight(world: &World, visibility: &Visibility) -> Vec<usize> {
    let triangles = |piece: &Piece| piece.parts.iter().map(|part| part.triangle_count()).sum::<usize>();
    let of_models = world.scene.objects.batches.all_pieces().map(|(bounds, piece)| (bounds, triangles(piece)));
    let drawn = within(&world.scene, &world.entities, &world.sim, |_| true);
    let of_entities = drawn_parts(&world.scene, &world.entities, &world.sim, &[], &drawn)
        .into_iter()
        .map(|part| (part.placed[0].bounds, triangles(&part.piece)));
    let mut by_cells = HashMap::<Vec<usize>, usize>::new();
    for (bounds, count) in
        world.scene.regions.all_parts().map(|part| (part.bounds, part.triangles)).chain(of_models).chain(of_entities)
    {
        let cells = visibility.touched(bounds.grown(SLACK)).into_iter().filter_map(Link::cell);
        *by_cells.entry(cells.collect()).or_default() += count;
    }
    let mut sums = vec![0; visibility.count()];
    for (cells, count) in by_cells {
        let viewers =
            sums.iter_mut().enumerate().filter(|(viewer, _)| cells.iter().any(|cell| visibility.sees(*cell, *viewer)));
        viewers.for_each(|(_, sum)| *sum += count);
    }
    sums
}

impl CellCounts {
    fn sight_key(&self, visibility: &Visibility) -> Vec<(Option<[u8; 3]>, String)> {
        let [own, visible, through, hidden] = self.kinds;
        let lines = [
            if own == 0 { "The camera is in no cell, so nothing is culled" } else { "The camera's own cell" }.into(),
            match own {
                0 => format!("{visible} are drawn"),
                _ => format!("{visible} more may be seen from it; of all, {} are in view", self.in_view),
            },
            format!("{through} more are seen through portals"),
            format!("{hidden} {} hidden", if hidden == 1 { "is" } else { "are" }),
        ];
        let state = if visibility.is_refined { "" } else { ", still being refined" };
        let head = format!("{} cells and {} openings{state}", visibility.count(), visibility.cells.openings.len());
        [(None, head)].into_iter().chain(CellKind::ALL.map(|kind| Some(kind.color())).into_iter().zip(lines)).collect()
    }
}

fn heat_key(most: usize, own: Option<usize>) -> Vec<(Option<[u8; 3]>, String)> {
    let head = own.map_or("Triangles that may be seen from each cell".into(), |count| {
        format!("{count} triangles may be seen from this cell")
    });
    [(None, head)]
        .into_iter()
        .chain((0..4).rev().map(|step| (Some(HEAT[step]), (most * step / 3).to_string())))
        .collect()
}

/// Draws the chain of openings that leads to a box, and says in words why that is drawn or not.
fn explain<'a>(bounds: Bounds, views: impl Iterator<Item = &'a ViewCamera>, overlay: &mut Overlay) -> String {
    let mut reason = "it is out of view";
    for view in views.filter(|view| view.sides.touches(bounds.into())) {
        if view.occluders.as_ref().is_some_and(|occluders| occluders.hides(bounds)) {
            reason = "terrain or a brush stands in front of it";
            continue;
        }
        let Some(seen) = &view.seen else { return "The selection is drawn: no cells cull this view".into() };
        let Some(chain) = chain_to(seen, bounds) else {
            if seen.touches(bounds) {
                return "The selection is drawn: it reaches beyond all cells".into();
            }
            let cells = Vec::from_iter(seen.visibility.touched(bounds.grown(SLACK)).into_iter().filter_map(Link::cell));
            let may_show = cells.iter().any(|cell| seen.starts.iter().any(|start| seen.visibility.sees(*start, *cell)));
            reason = if may_show { "no opening in view leads to it" } else { "the PVS hides its cells" };
            continue;
        };
        let mut path = vec![view.camera.position + view.camera.forward() * 0.3 - view.camera.up() * 0.15];
        for corners in chain.iter().map(|opening| seen.visibility.corners(opening)) {
            overlay.polygon(corners, alpha(CHAIN, 0.05), Depth::OnTop);
            overlay.outline(corners, alpha(CHAIN, 1.0), 2.5, Depth::OnTop);
            path.push(corners.iter().sum::<Vec3>() / corners.len() as f32);
            overlay.labels.push((path[path.len() - 1], (path.len() - 1).to_string()));
        }
        path.push(bounds.center());
        path[usize::from(view.depth > 0)..]
            .windows(2)
            .for_each(|ends| overlay.line(ends[0], ends[1], alpha(CHAIN, 1.0), 2.0, Depth::OnTop));
        let after = if view.depth > 0 { ", beyond a portal or a mirror" } else { "" };
        return match chain.len() {
            0 => format!("The selection is drawn: it touches the cell that the view starts in{after}"),
            1 => format!("The selection is drawn: it is seen through this opening{after}"),
            count => format!("The selection is drawn: it is seen through these {count} openings{after}"),
        };
    }
    format!("The selection is not drawn: {reason}")
}

/// From the eye to the nearest cell that a box is seen in.
fn chain_to(seen: &Seen, bounds: Bounds) -> Option<Vec<&Border>> {
    let step = |cell: usize| {
        if let Reached::Through(opening, from) = *seen.cells.get(&cell)? { Some((opening, from)) } else { None }
    };
    let chain = |cell: usize| {
        let steps = std::iter::successors(step(cell), |(_, from)| step(*from as usize));
        Vec::from_iter(steps.map(|(opening, _)| &seen.visibility.cells.openings[opening as usize]))
    };
    let cells = seen.visibility.touched(bounds.grown(SLACK)).into_iter().filter_map(Link::cell);
    let mut shortest = cells.filter(|cell| seen.has(*cell)).map(chain).min_by_key(Vec::len)?;
    shortest.reverse();
    Some(shortest)
}
