//! What each view of the world sees, worked out without a GPU so that tests can count it.

pub mod batches;
mod beams;
mod decals;
pub mod entities;
pub mod foliage;
mod hands;
pub mod hud;
mod occluders;
pub mod occlusion;
mod particles;
pub mod portals;
pub mod scan;
pub mod shadows;

use std::sync::{Arc, LazyLock};

use glam::{Affine3A, DMat4, Mat4, Vec2, Vec3, Vec4};
use transom_core::model::Part;
use transom_core::{AssetKind, AssetRef, Bounds, Id, Material};
use transom_geometry::{Camera, Frustum};
use transom_scene::Visibility;
use transom_scene::lighting::LightModel;

use self::batches::CullingInputs;
use self::entities::{DrawnPart, drawn_parts, within};
use self::foliage::{Planted, show_foliage};
use self::occluders::Occluders;
use self::occlusion::{Cull, Seen};
use self::portals::{PortalView, view_cameras};
use self::shadows::{Quality, Shadow};
use crate::entities::Entities;
use crate::entities::lighting::LiveLighting;
use crate::particles::ParticleBatch;
use crate::scene::StaticScene;
use crate::scene::batches::Placed;
use crate::scene::components::{Clouds, Light, SkyBox, Sun, Volume};
use crate::scene::foliage::Bands;
use crate::scene::pieces::{Piece, Pieces, Source};
use crate::scene::settings::Sky;
use crate::sim::{Simulation, exposure};

#[derive(Clone, Copy, Debug)]
pub struct ViewSettings {
    pub camera: Camera,
    pub aspect: f32,
    /// Off, everything is submitted; the picture stays the same.
    pub culling: bool,
    /// Off, walls hide nothing: for a picture that leaves some of them out.
    pub occlusion: bool,
    /// Draws only what this other camera would.
    pub culled_from: Option<Camera>,
    pub quality: Quality,
    /// Shows models at this level of detail, or their lowest, whatever their distance.
    pub level: Option<u8>,
}

impl ViewSettings {
    pub fn new(camera: Camera, aspect: f32) -> Self {
        Self { camera, aspect, culling: true, occlusion: true, culled_from: None, quality: Quality::Low, level: None }
    }
}

/// All that a renderer needs for one picture.
pub struct Frame {
    pub main: View,
    /// Through portals, mirrors and monitors, the largest first.
    pub through: Vec<View>,
    /// The sun's cascades, nearest first, and then those of lights.
    pub shadows: Vec<Shadow>,
    /// The same for the largest view through a portal, so that nothing changes on going through. Each other view uses
    /// whichever of the two sets was made nearer to it.
    pub further_shadows: Vec<Shadow>,
    /// What keeps lights out of the cells that they cannot see.
    pub cells: Option<Arc<Visibility>>,
    /// None where nothing is baked.
    pub lighting: Option<LiveLighting>,
    pub light_model: LightModel,
    pub min_light: f32,
    pub cascades: usize,
    pub quality: Quality,
    /// In seconds.
    pub time: f64,
    pub sky: Sky,
    pub skybox: Option<SkyBox>,
    pub clouds: Option<Clouds>,
    pub sun: Option<Sun>,
    /// In metres a second.
    pub wind: Vec3,
    pub bands: Bands,
    /// Within this distance a block of far trees leaves its trees to the lists of near ones.
    pub block_gap: f32,
    /// Whether materials meant for the editor alone are drawn.
    pub editing: bool,
    /// It has a plain backdrop in place of sky and ground, as orthographic views and previews do.
    pub flat: bool,
    /// It has particles, or a figure that moves.
    pub shows_motion: bool,
}

impl Frame {
    pub fn views(&self) -> impl Iterator<Item = &View> {
        let shadows = self.shadows.iter().chain(&self.further_shadows);
        std::iter::once(&self.main).chain(&self.through).chain(shadows.map(|shadow| &shadow.view))
    }

    /// The sky's light on a face that looks straight up, and on one that looks straight down.
    pub fn ambient(&self) -> [Vec3; 2] {
        let Sky { zenith, horizon, ground, ambient, .. } = self.sky;
        let [above, around, below] = self
            .skybox
            .as_ref()
            .and_then(|skybox| skybox.image.as_ref())
            .map_or([zenith, horizon, ground], |image| image.means);
        [above.lerp(around, 0.7) * 0.7, below.lerp(around, 0.2)]
            .map(|light| light * ambient * self.skybox.as_ref().map_or(Vec3::ONE, |skybox| skybox.tint))
    }
}

pub struct View {
    pub world_to_clip: DMat4,
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    /// Only points p with dot(plane, (p, 1)) >= 0 are drawn.
    pub clip_plane: Option<Vec4>,
    /// The least and the greatest corner, as shares of the picture from the top left.
    pub scissor: [Vec2; 2],
    /// It is drawn where the stencil holds this: how many portals deep it lies.
    pub stencil_level: u8,
    /// Its matrix turns the world inside out, so front faces wind the other way.
    pub mirrored: bool,
    /// Models, then regions, terrain, entities and decals.
    pub copies: Vec<Copies>,
    pub plants: Vec<Planted>,
    /// Of trees in each band, and of tufts of grass. Exact only in the main view.
    pub plant_counts: [usize; 4],
    pub particles: Vec<Arc<ParticleBatch>>,
    pub lights: Vec<Light>,
    pub volumes: Vec<Volume>,
    /// From far to near.
    pub windows: Vec<PortalView>,
    pub has_further_shadows: bool,
    pub is_underwater: bool,
    pub culled: Culled,
}

/// Where a view is taken from.
#[derive(Clone)]
pub struct ViewCamera {
    /// In a mirror its right is the picture's left.
    pub camera: Camera,
    pub world_to_clip: DMat4,
    /// Around all that may show. It has no near plane.
    pub sides: Frustum,
    pub seen: Option<Arc<Seen>>,
    pub occluders: Option<Arc<Occluders>>,
    pub clip_plane: Option<Vec4>,
    pub scissor: [Vec2; 2],
    pub depth: u8,
    pub mirrored: bool,
}

impl ViewCamera {
    fn new(camera: Camera, world_to_clip: DMat4, sides: Frustum) -> Self {
        Self {
            camera,
            world_to_clip,
            sides,
            seen: None,
            occluders: None,
            clip_plane: None,
            scissor: [Vec2::ZERO, Vec2::ONE],
            depth: 0,
            mirrored: false,
        }
    }

    /// Whether or not culling is on.
    fn real_cull(&self) -> Cull<'_> {
        Cull { frustum: &self.sides, seen: self.seen.as_deref(), occluders: self.occluders.as_deref() }
    }

    fn cull(&self, view_settings: &ViewSettings) -> Cull<'_> {
        static EVERYTHING: Frustum = Frustum(Vec::new());
        if view_settings.culling {
            self.real_cull()
        } else {
            Cull { frustum: &EVERYTHING, seen: None, occluders: None }
        }
    }
}

impl View {
    fn empty(&ViewCamera { ref camera, world_to_clip, clip_plane, scissor, mirrored, depth, .. }: &ViewCamera) -> Self {
        Self {
            world_to_clip,
            eye: camera.position,
            right: if mirrored { -camera.right() } else { camera.right() },
            up: camera.up(),
            clip_plane,
            scissor,
            stencil_level: depth,
            mirrored,
            windows: Vec::new(),
            has_further_shadows: false,
            is_underwater: false,
            copies: Vec::new(),
            plants: Vec::new(),
            plant_counts: [0; 4],
            particles: Vec::new(),
            lights: Vec::new(),
            volumes: Vec::new(),
            culled: Culled::default(),
        }
    }

    /// For positions relative to a point. Relative to one near the eye, single precision is enough.
    pub fn to_clip_from(&self, origin: Vec3) -> Mat4 {
        (self.world_to_clip * DMat4::from_translation(origin.as_dvec3())).as_mat4()
    }

    pub fn forward(&self) -> Vec3 {
        self.up.cross(self.right) * if self.mirrored { -1.0 } else { 1.0 }
    }

    /// Uses the shadows of the nearer of the views that have their own.
    fn borrow_shadows(&mut self, owners: &[View]) {
        let Some(owner) = owners.iter().min_by(|a, b| a.eye.distance(self.eye).total_cmp(&b.eye.distance(self.eye)))
        else {
            return;
        };
        self.has_further_shadows = owner.has_further_shadows;
        let shadowed: Vec<_> = owner.lights.iter().filter(|light| light.first_shadow.is_some()).collect();
        for light in &mut self.lights {
            if let Some(own) = shadowed.iter().find(|own| own.id == light.id) {
                (light.first_shadow, light.shadow_share) = (own.first_shadow, own.shadow_share);
            }
        }
    }
}

/// What a view left out or drew more cheaply, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Culled {
    pub models_out_of_view: usize,
    /// Segments and translucent shapes of models that are partly in view.
    pub pieces_out_of_view: usize,
    pub regions_out_of_view: usize,
    /// Of regions that are partly in view.
    pub brushes_behind_walls: usize,
    pub lower_detail: usize,
}

/// Skinning matrices, which all views of a frame share. None for what is not skinned.
pub type SkinningMatrices = Option<Arc<[Affine3A]>>;

/// One piece, in one or many places.
#[derive(Clone)]
pub struct Copies {
    pub piece: Arc<Piece>,
    pub skin: u32,
    pub material_override: Option<Arc<Material>>,
    /// Their transforms turn the piece inside out.
    pub mirrored: bool,
    pub pose: SkinningMatrices,
    pub clip_plane: Option<Vec4>,
    pub placed: Arc<Vec<Placed>>,
    /// Which of `placed` show. None is all of them.
    pub picked: Option<Vec<u32>>,
    /// Of a region, the brushes that walls hide, in id order.
    pub unseen: Vec<Id>,
}

impl Copies {
    /// Of a piece that is already where it belongs.
    pub(crate) fn in_place(piece: Arc<Piece>, id: Option<Id>) -> Self {
        static NOBODY: LazyLock<Arc<Vec<Placed>>> = LazyLock::new(|| unmoved(Id(0)));
        fn unmoved(id: Id) -> Arc<Vec<Placed>> {
            Arc::new(vec![Placed { id, transform: Affine3A::IDENTITY, bounds: Bounds::EMPTY }])
        }
        Self {
            piece,
            skin: 0,
            material_override: None,
            mirrored: false,
            pose: None,
            clip_plane: None,
            placed: id.map_or_else(|| NOBODY.clone(), unmoved),
            picked: None,
            unseen: Vec::new(),
        }
    }

    pub fn material(&self, part: &Part) -> &Arc<Material> {
        self.material_override.as_ref().unwrap_or_else(|| self.piece.model.material(part, self.skin))
    }

    pub fn places(&self) -> impl Iterator<Item = &Placed> {
        let all = if self.picked.is_none() { &self.placed[..] } else { &[] };
        all.iter().chain(self.picked.iter().flatten().map(|index| &self.placed[*index as usize]))
    }
}

pub fn main_view_camera(scene: &StaticScene, entities: &Entities, view_settings: &ViewSettings) -> ViewCamera {
    let (camera, is_flat) = (view_settings.camera, view_settings.camera.flat_height.is_some());
    let culler = if is_flat { camera } else { view_settings.culled_from.unwrap_or(camera) };
    let mut sides = Frustum::new(culler.world_to_clip(view_settings.aspect));
    sides.0.truncate(if is_flat { 6 } else { 4 });
    let seen =
        (view_settings.occlusion && !is_flat).then(|| occlusion::seen_from(scene, entities, &culler, &sides)).flatten();
    let is_open = seen.as_ref().is_none_or(|seen| seen.visibility.cells.is_open);
    let occluders = (view_settings.occlusion && !is_flat && is_open)
        .then(|| Occluders::of(scene, &culler, view_settings.aspect, &sides).map(Arc::new))
        .flatten();
    ViewCamera { seen, occluders, ..ViewCamera::new(camera, camera.world_to_clip(view_settings.aspect), sides) }
}

pub(crate) fn frame(scene: &StaticScene, entities: &Entities, sim: &Simulation, view_settings: &ViewSettings) -> Frame {
    let ViewSettings { camera, quality, .. } = *view_settings;
    let (flat, sun) = (camera.flat_height.is_some(), entities.scene_components.sun());
    let lighting = if flat { None } else { LiveLighting::of(scene, entities) };
    let (view_cameras, windows): (Vec<_>, Vec<_>) =
        view_cameras(scene, entities, sim, main_view_camera(scene, entities, view_settings)).into_iter().unzip();
    if !flat {
        scene.terrains.forget_far_from(&Vec::from_iter(view_cameras.iter().map(|view| view.camera.position)));
    }
    let mut views = Vec::from_iter(view_cameras.iter().map(View::empty));
    views.iter_mut().zip(windows).for_each(|(view, windows)| view.windows = windows);
    let mut sets = view_cameras.iter().zip(&mut views).take(if flat { 0 } else { 2 }).map(|(view_camera, view)| {
        light_view(scene, entities, view_camera, view);
        let mut plans = sun
            .filter(|sun| sun.casts_shadows)
            .map(|sun| shadows::of_sun(&sun, &view_camera.camera, quality))
            .unwrap_or_default();
        let near = Bounds::around(view.eye, shadows::FURTHEST_LIGHT);
        let around = || lights(scene, entities, |[min, max]| near.touches(Bounds { min, max })).into_iter();
        let cutoff = lighting.as_ref().map_or(f32::INFINITY, |_| shadows::cutoff(around(), view.eye, quality));
        shadows::of_lights(&mut view.lights, view.eye, cutoff, quality, &mut plans);
        let caster = |plan: shadows::Plan| {
            (ViewCamera::new(view_camera.camera, plan.world_to_clip, plan.frustum), plan.tile, plan.texel)
        };
        Vec::from_iter(plans.into_iter().map(caster))
    });
    let sets = [(); 2].map(|()| sets.next().unwrap_or_default());
    let all_cameras = || view_cameras.iter().chain(sets.iter().flatten().map(|(from, ..)| from));
    scene.poses.begin_frame();
    let drawn = within(scene, entities, sim, |bounds| {
        all_cameras().any(|view| view.cull(view_settings).touches(bounds.into()))
    });
    let parts = drawn_parts(scene, entities, sim, &view_cameras, &drawn);
    let mut filling = Filling { scene, entities, view_settings, eyes: &view_cameras, parts, shows_motion: false };
    // These cast no shadows.
    let beams = if sim.is_playing { beams::beam_parts(scene, entities) } else { Vec::new() };
    for (view_camera, view) in view_cameras.iter().zip(&mut views) {
        filling.fill(view, view_camera, true);
        let cull = view_camera.cull(view_settings);
        view.copies.extend(beams.iter().filter_map(|beam| beam.copies(cull, &view_camera.camera)));
    }
    let tool = hands::tool_in_hand(scene, entities, sim, &camera);
    views[0].copies.extend(tool.and_then(|tool| tool.copies(view_cameras[0].cull(view_settings), &camera)));
    let mut shadow = |(from, tile, texel): (ViewCamera, [u32; 3], f32)| {
        let mut view = View::empty(&from);
        filling.fill(&mut view, &from, false);
        Shadow { view, tile, texel }
    };
    let [shadows, further_shadows] = sets.map(|set| set.into_iter().map(&mut shadow).collect());
    let batches = particles::batches(scene, entities, sim, &view_cameras, quality);
    let (own, rest) = views.split_at_mut(view_cameras.len().min(2));
    own.iter_mut().skip(1).for_each(|view| view.has_further_shadows = true);
    for (view_camera, view) in view_cameras.iter().skip(2).zip(rest) {
        light_view(scene, entities, view_camera, view);
        view.borrow_shadows(own);
    }
    let adapted = || exposure::wanted(scene, entities, camera.position);
    let adaptation = if flat { 1.0 } else { sim.adaptation.unwrap_or_else(adapted) };
    let mut frame = Frame {
        time: entities.clock.shown_time(),
        sky: Sky { exposure: scene.settings.sky.exposure * adaptation, ..scene.settings.sky },
        light_model: if flat { LightModel::Flat } else { scene.settings.light_model },
        min_light: scene.settings.min_light,
        lighting,
        wind: scene.settings.wind,
        bands: scene.settings.bands,
        block_gap: if flat { 0.0 } else { scene.settings.bands.reach() },
        skybox: entities.scene_components.skybox().cloned(),
        clouds: entities.scene_components.clouds().cloned(),
        editing: !sim.is_playing,
        cascades: sun.filter(|sun| sun.casts_shadows && !flat).map_or(0, |_| quality.cascades().len()),
        cells: scene.lit_by.clone(),
        main: views.remove(0),
        through: views,
        shadows,
        further_shadows,
        quality,
        sun,
        flat,
        shows_motion: filling.shows_motion || sim.effects.is_moving(),
    };
    let decals = decals::on_entities(scene, entities, &drawn);
    for (view_camera, view) in view_cameras.iter().zip(std::iter::once(&mut frame.main).chain(&mut frame.through)) {
        let cull = view_camera.cull(view_settings);
        view.particles = batches.iter().filter(|batch| cull.touches(batch.bounds.into())).cloned().collect();
        view.copies.extend(entities.scene_components.decals(|bounds| !flat && cull.touches(bounds)).flat_map(
            |(id, decal)| decal.pieces(scene).into_iter().map(move |piece| Copies::in_place(piece, Some(id))),
        ));
        view.copies.extend(decals.iter().filter_map(|decal| decal.copies(cull, &view_camera.camera)));
    }
    frame
}

/// None for one that is missing, as the models of tools are in the packs of earlier releases.
fn whole_model(scene: &StaticScene, path: &str) -> Option<Arc<Piece>> {
    let asset = AssetRef::new(AssetKind::Model, &path.into());
    (!path.is_empty() && !scene.assets.report(&asset).is_missing())
        .then(|| Piece::whole(scene.assets.model(&asset.path), Source::Model { level: 0, index: 0 }).into())
}

fn lights(scene: &StaticScene, entities: &Entities, reaches: impl Fn([Vec3; 2]) -> bool) -> Vec<Light> {
    let (time, lighting) = (entities.clock.shown_time(), scene.baked.lighting.as_deref());
    entities.scene_components.lamps(reaches).map(|(id, lamp)| Light::new(id, lamp, time, lighting)).collect()
}

/// It goes by what is really in view, so that turning culling off changes no picture.
fn light_view(
    scene: &StaticScene,
    entities: &Entities,
    ViewCamera { sides, clip_plane, seen, .. }: &ViewCamera,
    view: &mut View,
) {
    view.volumes = entities.scene_components.volumes_in(sides, view.eye, scene.baked.lighting.is_none());
    view.lights = lights(scene, entities, |bounds| sides.touches(bounds));
    view.lights.retain(|light| seen.as_ref().is_none_or(|seen| seen.is_lit_from(light.lamp.position)));
    if let Some(cells) = &scene.lit_by {
        let hides_any = |cell: &usize| cells.count_seen_from(*cell) < cells.count();
        for light in view.lights.iter_mut().filter(|light| light.baked.is_none()) {
            light.cell = cells.cell_at(light.lamp.position).filter(hides_any);
        }
    }
    if let Some((surface, material)) = scene.objects.water_surface(view.eye).filter(|_| clip_plane.is_none()) {
        let material = material.map(|path| scene.assets.material(path));
        view.volumes.push(Volume::underwater(view.eye, surface, material.as_deref()));
        view.is_underwater = true;
    }
}

/// What all views of a frame are filled from.
struct Filling<'a> {
    scene: &'a StaticScene,
    entities: &'a Entities,
    view_settings: &'a ViewSettings,
    /// Of the pictures, which shadows are not.
    eyes: &'a [ViewCamera],
    parts: Vec<DrawnPart>,
    shows_motion: bool,
}

impl Filling<'_> {
    fn pose(&mut self, pieces: &Pieces, figure: Option<Id>) -> SkinningMatrices {
        let model = Some(&pieces.model).filter(|model| !model.skeleton.joints.is_empty())?;
        let (object, now) = (figure.and_then(|id| self.scene.objects.get(id)), self.entities.clock.shown_time());
        let radii = object.map_or(0.0, |object| {
            let distances = self.eyes.iter().map(|view| object.bounds.distance_to(view.camera.position));
            distances.fold(f32::MAX, f32::min) / object.bounds.radius().max(0.1)
        });
        let animator = object.and_then(|object| object.animator.as_ref());
        self.shows_motion |= animator.is_some_and(|animator| animator.is_moving(model, now));
        let is_flat = self.view_settings.camera.flat_height.is_some();
        Some(self.scene.poses.get(model, figure.zip(animator), now, if is_flat { 0.0 } else { radii }))
    }

    /// Levels of detail are measured from the view camera's camera, whatever its matrix.
    fn fill(&mut self, view: &mut View, view_camera: &ViewCamera, is_picture: bool) {
        let (scene, view_settings, camera) = (self.scene, self.view_settings, &view_camera.camera);
        let cull = view_camera.cull(view_settings);
        let is_flat = camera.flat_height.is_some();
        let sight = CullingInputs {
            cull,
            eye: (!is_flat && view_settings.level.is_none()).then_some(camera.position),
            level: view_settings.level.unwrap_or(0),
        };
        scene.objects.batches.show(&sight, view, &mut |pieces, figure| self.pose(pieces, figure));
        show_foliage(scene, &sight, is_flat, is_picture, view);

        // An orthographic view is a drawing, in which the editor shows brushes by their edges.
        let mut regions: Vec<_> = scene.regions.index.matching(|bounds| !is_flat && cull.touches(bounds)).collect();
        regions.sort_unstable();
        view.culled.regions_out_of_view = scene.regions.len() - regions.len();
        for (id, piece) in regions.into_iter().filter_map(|id| Some((id, scene.regions.get(id)?))) {
            let seen = cull.seen.filter(|seen| seen.hides_any_of(piece.bounds));
            let unseen = seen
                .into_iter()
                .flat_map(|seen| scene.regions.parts(id).iter().filter(|part| !seen.touches(part.bounds)));
            let unseen = Vec::from_iter(unseen.map(|part| part.id));
            view.culled.brushes_behind_walls += unseen.len();
            view.copies.push(Copies { unseen, ..Copies::in_place(piece.clone(), None) });
        }
        let chunks = scene.terrains.pieces(sight.eye, |bounds| cull.touches(bounds));
        view.copies.extend(chunks.into_iter().map(|(id, piece)| Copies::in_place(piece, Some(id))));
        view.copies.extend(self.parts.iter().filter_map(|shown| shown.copies(cull, camera)));
    }
}

/// The skinning matrices of a model that has clips, as it shows now.
pub(crate) fn pose_of(scene: &StaticScene, entities: &Entities, id: Id) -> Option<Vec<Affine3A>> {
    let prop = scene.objects.get(id)?;
    Some(prop.animator.as_ref()?.pose(&prop.pieces.as_ref()?.model, entities.clock.shown_time()))
}
