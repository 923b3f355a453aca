//! The terrain and foliage tools: strokes of a round brush, and single trees.

use std::collections::BTreeSet;
use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use transom_core::{AssetPath, Depth, Id, Overlay};
use transom_level::foliage::{Sapling, chance, span};
use transom_level::{Foliage, Terrain};

use super::decorations::SELECTED;
use super::stroke::{self, Path};
use super::{Context, Flow, Gesture, Mode, Pointer, Started, Step, Tool, Tools};
use crate::document::Document;
use crate::error::EditError;
use crate::model::viewport::Viewport;
use crate::ops::{self, Dab, Sculpt};
use crate::query::{self, Ground};

const TERRAIN_HINT: &str = "Drag or hold: sculpt or paint  ·  Shift: the opposite  ·  Ctrl: smooth  ·  \
                                       - and =: radius; with Shift, strength";
const RAMP_HINT: &str = "Drag from one end of the ramp to the other  ·  - and =: its width";
const FOLIAGE_HINT: &str = "Drag: plant, erase or thin the ticked species  ·  Shift: erase  ·  Ctrl: thin  \
                                       ·  - and =: radius; with Shift, density";
const SINGLE_HINT: &str = "Click: plant one tree  ·  Drag a trunk: move it  ·  Shift+click: remove it";
/// How near a trunk the pointer must be, in points.
const TRUNK_REACH: f32 = 12.0;
/// How many squares a side the density tint has.
const TINT_SQUARES: i32 = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Planting {
    Plant,
    Erase,
    Thin,
    Single,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Painting {
    pub radius: f32,
    /// From 0 to 1, as is the density.
    pub strength: f32,
    pub density: f32,
    /// The blend tool works much smaller.
    pub blend_radius: f32,
    /// The material that it paints.
    pub blend: AssetPath,
    pub sculpt: Sculpt,
    pub planting: Planting,
    /// The species that the brush leaves alone.
    pub unticked: BTreeSet<Id>,
    /// What black and white stand for in a heightmap, in metres.
    pub height_range: [f32; 2],
}

impl Default for Painting {
    fn default() -> Self {
        Self {
            radius: 8.0,
            strength: 0.5,
            density: 1.0,
            blend_radius: 1.0,
            blend: "starter/ground/moss.png".into(),
            sculpt: Sculpt::Raise,
            planting: Planting::Plant,
            unticked: BTreeSet::new(),
            height_range: [0.0, 60.0],
        }
    }
}

impl Painting {
    pub const RADII: [f32; 2] = [0.5, 128.0];

    /// The strength or the density, whichever a tool goes by.
    pub fn amount_mut(&mut self, tool: Tool) -> &mut f32 {
        if tool == Tool::Foliage { &mut self.density } else { &mut self.strength }
    }

    pub fn radius_mut(&mut self, tool: Tool) -> &mut f32 {
        if tool == Tool::Blend { &mut self.blend_radius } else { &mut self.radius }
    }

    pub fn ticked(&self, document: &Document) -> Vec<Id> {
        document
            .indexes()
            .landscape
            .species()
            .map(|(id, _)| id)
            .filter(|id| !self.unticked.contains(id) && document.is_editable(*id))
            .collect()
    }
}

fn touched(document: &Document, tool: Tool, pointer: &Pointer) -> Option<(Id, Vec3)> {
    let counts = |id| tool == Tool::Foliage || document.object(id).is_some_and(|object| object.terrain().is_some());
    query::cast(document, &pointer.viewport.ray(pointer.pixel), pointer.viewport.time, counts)
        .map(|hit| (hit.id, hit.point))
}

pub(super) struct TerrainTool;

impl Mode for TerrainTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        let (document, painting) = (&mut *context.document, &context.options.painting);
        let sculpt = match painting.sculpt {
            _ if pointer.ctrl => Sculpt::Smooth,
            Sculpt::Raise if pointer.shift => Sculpt::Lower,
            Sculpt::Lower if pointer.shift => Sculpt::Raise,
            Sculpt::Layer(_) if pointer.shift => Sculpt::Layer(0),
            Sculpt::CutHole if pointer.shift => Sculpt::FillHole,
            sculpt => sculpt,
        };
        let terrains = document.indexes().landscape.terrains().filter(|(id, _)| document.is_editable(*id));
        let terrains: Vec<_> = terrains.map(|(id, terrain)| (id, without_holes(terrain))).collect();
        terrains.first().ok_or(EditError::NoTerrain)?;
        document.begin(sculpt.label());
        Ok(Box::new(Sculpting { terrains, sculpt, start: None, current: None, path: Path::default() }))
    }

    fn hint(&self, tools: &Tools) -> &'static str {
        if tools.options.painting.sculpt == Sculpt::Ramp { RAMP_HINT } else { TERRAIN_HINT }
    }

    fn draw(&self, tools: &Tools, document: &Document, _: &Viewport, overlay: &mut Overlay) {
        if let Some(pointer) = tools.pointer() {
            draw_brush(document, Tool::Terrain, &tools.options.painting, pointer, overlay);
        }
    }
}

pub(super) struct FoliageTool;

impl Mode for FoliageTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        let (document, painting) = (&mut *context.document, &context.options.painting);
        let species =
            Some(painting.ticked(document)).filter(|ticked| !ticked.is_empty()).ok_or(EditError::NoSpecies)?;
        let planting = match painting.planting {
            Planting::Single => return Single::start(document, &species, pointer),
            _ if pointer.shift => Planting::Erase,
            _ if pointer.ctrl => Planting::Thin,
            planting => planting,
        };
        document.begin(["Plant", "Erase foliage", "Thin foliage"][planting as usize]);
        Ok(Box::new(Stroke { species, planting, path: Path::default() }))
    }

    fn hint(&self, tools: &Tools) -> &'static str {
        if tools.options.painting.planting == Planting::Single { SINGLE_HINT } else { FOLIAGE_HINT }
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        draw_density(document, &tools.options.painting, viewport, overlay);
        if let Some(pointer) = tools.pointer() {
            draw_brush(document, Tool::Foliage, &tools.options.painting, pointer, overlay);
        }
    }
}

/// So that a hole can be pointed at, to fill it.
fn without_holes(terrain: &Terrain) -> Terrain {
    let mut whole = terrain.clone();
    for bounds in (0..terrain.chunks.len())
        .filter(|chunk| terrain.chunks[*chunk].has_holes)
        .map(|chunk| terrain.chunk_bounds(chunk))
    {
        whole.change([bounds.min.xz(), bounds.max.xz()], |_, _, sample| sample.hole = 0);
    }
    whole
}

struct Sculpting {
    /// As they were, since ground that rose under the pointer would draw the stroke toward the camera.
    terrains: Vec<(Id, Terrain)>,
    sculpt: Sculpt,
    /// Where the stroke began, and on which terrain, as the level had that.
    start: Option<(Vec3, Id, Terrain)>,
    /// The terrain that the pointer was last on.
    current: Option<Id>,
    path: Path,
}

impl Sculpting {
    fn apply(&self, document: &mut Document, dab: Dab) -> Result<(), EditError> {
        let level = self.start.as_ref().map_or(dab.center.y, |(start, ..)| start.y);
        self.current.map_or(Ok(()), |id| ops::sculpt(&mut document.transaction(), id, self.sculpt, dab, level))
    }
}

impl Gesture for Sculpting {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let (ray, Painting { radius, strength, .. }) = (pointer.viewport.ray(pointer.pixel), &context.options.painting);
        let hits =
            self.terrains.iter().filter_map(|(id, terrain)| Some((*id, terrain.cast(ray.origin, ray.direction)?.0)));
        let Some((id, distance)) = hits.min_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(Flow::Continue) };
        let (document, point) = (&mut *context.document, ray.at(distance));
        self.current = Some(id);
        if self.start.is_none() {
            self.start = document.level().get(id).and_then(|object| Some((point, id, object.terrain()?.clone())));
        }
        if let Some((start, id, before)) = self.start.as_ref().filter(|_| self.sculpt == Sculpt::Ramp) {
            let ramped =
                if *start == point { before.clone() } else { ops::with_ramp(before, [*start, point], *radius) };
            ops::change_terrain(&mut document.transaction(), *id, |terrain| terrain.clone_from(&ramped))?;
        } else {
            self.path.dabs_to(point, *radius, *strength).into_iter().try_for_each(|dab| self.apply(document, dab))?;
        }
        Ok(Flow::Continue)
    }

    fn held(&mut self, context: &mut Context, seconds: f32) -> Step {
        self.path
            .dabs_at_rest(seconds)
            .into_iter()
            .try_for_each(|dab| self.apply(context.document, dab))
            .map(|()| Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        stroke::HINT
    }
}

struct Stroke {
    species: Vec<Id>,
    planting: Planting,
    path: Path,
}

impl Gesture for Stroke {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let (document, Painting { radius, density, .. }) = (&mut *context.document, &context.options.painting);
        let dabs =
            touched(document, Tool::Foliage, pointer).map(|(_, point)| self.path.dabs_to(point, *radius, *density));
        for dab in dabs.into_iter().flatten() {
            match self.planting {
                Planting::Erase => ops::thin(&mut document.transaction(), &self.species, dab, 1.0)?,
                Planting::Thin => ops::thin(&mut document.transaction(), &self.species, dab, 0.08)?,
                Planting::Plant | Planting::Single => ops::plant(&mut document.transaction(), &self.species, dab)?,
            }
        }
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        stroke::HINT
    }
}

/// One tree that follows the pointer.
struct Single {
    id: Id,
    /// Its species without it.
    others: Foliage,
    /// None once it is removed.
    tree: Option<Sapling>,
    /// From the pointer to its root, in points.
    offset: Vec2,
}

impl Single {
    fn start(document: &mut Document, ticked: &[Id], pointer: &Pointer) -> Started {
        let (_, point) = touched(document, Tool::Foliage, pointer).ok_or(EditError::NotAtGround)?;
        let trees = || {
            document
                .indexes()
                .landscape
                .species()
                .filter(|(id, foliage)| ticked.contains(id) && !foliage.species().is_grass)
        };
        let (area, viewport) = ([point.xz() - 24.0, point.xz() + 24.0], &pointer.viewport);
        let ground = Ground::new(document, area);
        let gap_and_offset = |tree: &Sapling| {
            let height = tree.footing.height().or_else(|| Some(ground.under(tree.at, f32::MIN)?.height))?;
            let trunk = [0.0, 3.0 * tree.scale].map(|up| Vec3::new(tree.at.x, height + up, tree.at.y));
            let gap = viewport.nearest_on(trunk, pointer.pixel).map(|(_, gap)| gap).filter(|gap| *gap < TRUNK_REACH)?;
            Some((gap, viewport.project(trunk[0])? - pointer.pixel))
        };
        let near = trees().flat_map(|(id, foliage)| {
            foliage.saplings(area).filter_map(move |tree| Some((gap_and_offset(&tree)?, id, foliage, tree)))
        });
        let near = near.filter(|(_, _, foliage, tree)| query::is_standing(document, &foliage.species(), tree));
        let (label, single) = match near.min_by(|((a, _), ..), ((b, _), ..)| a.total_cmp(b)) {
            Some(((_, offset), id, foliage, tree)) => {
                let mut others = foliage.clone();
                others.remove([tree.at; 2], |other| *other == tree);
                let single = Self { id, others, tree: (!pointer.shift).then_some(tree), offset };
                (if pointer.shift { "Remove tree" } else { "Move tree" }, single)
            }
            None if pointer.shift => return Err(EditError::NotAtTrunk),
            None => {
                let [scale, yaw, pick, _] = chance(0, (point.xz() * 64.0).as_ivec2());
                let (id, foliage) =
                    trees().nth((pick * trees().count() as f32) as usize).ok_or(EditError::NoTreeSpecies)?;
                let tree = foliage.species().sapling(
                    point.xz(),
                    transom_level::foliage::Footing::TERRAIN,
                    Vec3::Y,
                    [scale, yaw],
                );
                ("Plant tree", Self { id, others: foliage.clone(), tree: Some(tree), offset: Vec2::ZERO })
            }
        };
        document.begin(label);
        Ok(Box::new(single))
    }
}

impl Gesture for Single {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let (document, mut foliage) = (&mut *context.document, self.others.clone());
        if let Some(tree) = self.tree {
            let at_root = Pointer { pixel: pointer.pixel + self.offset, ..*pointer };
            let Some((_, point)) = touched(document, Tool::Foliage, &at_root) else { return Ok(Flow::Continue) };
            let at = point.xz();
            let Some(under) = Ground::new(document, [at; 2]).under(at, point.y + 1.5) else {
                return Ok(Flow::Continue);
            };
            foliage.add(Sapling { at, footing: under.footing, normal: under.normal, ..tree });
        }
        ops::change_foliage(&mut document.transaction(), self.id, |stored| stored.clone_from(&foliage))
            .map(|()| Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        "Release: leave it here  ·  Esc: cancel"
    }
}

/// The brush as a ring that lies on the ground.
fn draw_brush(document: &Document, tool: Tool, painting: &Painting, pointer: &Pointer, overlay: &mut Overlay) {
    let Some((id, center)) = touched(document, tool, pointer) else { return };
    let radius = if tool == Tool::Foliage && painting.planting == Planting::Single { 0.5 } else { painting.radius };
    let terrain = document.object(id).and_then(|object| object.terrain());
    let point = |step: u8| {
        let at = center.xz() + Vec2::from_angle(f32::from(step) / 64.0 * TAU) * radius;
        Vec3::new(at.x, terrain.and_then(|terrain| terrain.surface(at)).map_or(center.y, |surface| surface.0), at.y)
    };
    overlay.outline(&Vec::from_iter((0..64).map(point)), SELECTED, 2.0, Depth::OnTop);
}

/// Tints the ground by the ticked species' cover, where that is too far away for the grass itself to show.
fn draw_density(document: &Document, painting: &Painting, viewport: &Viewport, overlay: &mut Overlay) {
    let ticked = painting.ticked(document);
    let grasses = Vec::from_iter(
        document
            .indexes()
            .landscape
            .species()
            .filter(|(id, foliage)| ticked.contains(id) && foliage.species().is_grass),
    );
    let middle = (!grasses.is_empty())
        .then(|| query::cast(document, &viewport.ray(viewport.size / 2.0), viewport.time, |_| true));
    let Some(middle) = middle.flatten().map(|hit| hit.point) else { return };
    let width = viewport.pixel_size(middle) * viewport.size.max_element() * 1.2;
    let side = ((width / TINT_SQUARES as f32) as u32).clamp(1, 1 << 12).next_power_of_two() as i32;
    let first = (middle.xz() / side as f32).floor().as_ivec2() - TINT_SQUARES / 2;
    for square in span([first, first + TINT_SQUARES]).map(|cell| cell * side) {
        let cover = grasses.iter().map(|(_, foliage)| foliage.cover(square + side / 2)).max_by_key(|cover| cover.share);
        let Some(cover) = cover.filter(|cover| cover.share > 0) else { continue };
        let corners = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].into_iter().map(|offset| {
            let at = (square + offset * side).as_vec2();
            let height = cover.footing.height().or_else(|| {
                document.indexes().landscape.terrains().find_map(|(_, terrain)| Some(terrain.surface(at)?.0))
            })?;
            Some(Vec3::new(at.x, height + 0.15 * side as f32, at.y))
        });
        let is_far = |corners: &Vec<Vec3>| viewport.is_flat() || corners[0].distance(viewport.camera.position) > 30.0;
        if let Some(corners) = corners.collect::<Option<_>>().filter(is_far) {
            overlay.polygon(&corners, [190, 255, 60, (20 + cover.share / 3) as u8], Depth::Tested);
        }
    }
}
