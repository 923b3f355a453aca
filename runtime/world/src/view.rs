//! What each view of the world sees, worked out without a GPU so that tests can count it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};
use transom_formats::{Bounds, Depth, Id, Overlay, Visibility};
use transom_geometry::{Camera, Frustum};

use crate::actors::Shown;
use crate::crowds::Sight;
use crate::occlusion::{Cull, Seen};
use crate::pieces::Pieces;
use crate::portals::Window;
use crate::{
    Bands, Clouds, Light, ParticleBatch, Piece, Placed, Planted, Quality, Shadow, Sky, SkyBox, Sun, Volume, World,
    shadows, shapes,
};

/// How far from the camera physics shapes are drawn, in metres, and with how many lines at most.
const HULL_REACH: f32 = 150.0;
const TRUNKS_REACH: f32 = 40.0;
const MAX_HULL_LINES: usize = 400_000;

#[derive(Clone, Copy, Debug)]
pub struct Viewing {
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

impl Viewing {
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
    /// The same for the largest view through a window, so that nothing changes on going through. Each other view uses
    /// whichever of the two sets was made nearer to it.
    pub further_shadows: Vec<Shadow>,
    /// What keeps lights out of the cells that they cannot see.
    pub cells: Option<Arc<Visibility>>,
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
}

impl Frame {
    pub fn views(&self) -> impl Iterator<Item = &View> {
        let shadows = self.shadows.iter().chain(&self.further_shadows);
        std::iter::once(&self.main).chain(&self.through).chain(shadows.map(|shadow| &shadow.view))
    }

    /// The sky's light on a face that looks straight up, and on one that looks straight down.
    pub fn ambient(&self) -> [Vec3; 2] {
        let Sky { zenith, horizon, ground, ambient, .. } = self.sky;
        let [above, around, below] =
            self.skybox.as_ref().and_then(|it| it.image.as_ref()).map_or([zenith, horizon, ground], |it| it.means);
        [above.lerp(around, 0.7) * 0.7, below.lerp(around, 0.2)]
            .map(|it| it * ambient * self.skybox.as_ref().map_or(Vec3::ONE, |it| it.tint))
    }
}

pub struct View {
    pub world_to_clip: Mat4,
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
    pub windows: Vec<Window>,
    pub has_further_shadows: bool,
    pub culled: Culled,
}

/// Where a view is taken from.
#[derive(Clone)]
pub(crate) struct Lookout {
    /// In a mirror its right is the picture's left.
    pub camera: Camera,
    pub world_to_clip: Mat4,
    /// Around all that may show. It has no near plane.
    pub sides: Frustum,
    pub seen: Option<Arc<Seen>>,
    pub clip_plane: Option<Vec4>,
    pub scissor: [Vec2; 2],
    pub depth: u8,
    pub mirrored: bool,
}

impl Lookout {
    fn new(camera: Camera, world_to_clip: Mat4, sides: Frustum) -> Self {
        Self {
            camera,
            world_to_clip,
            sides,
            seen: None,
            clip_plane: None,
            scissor: [Vec2::ZERO, Vec2::ONE],
            depth: 0,
            mirrored: false,
        }
    }

    fn cull(&self, viewing: &Viewing) -> Cull<'_> {
        static EVERYTHING: Frustum = Frustum(Vec::new());
        Cull {
            frustum: if viewing.culling { &self.sides } else { &EVERYTHING },
            seen: self.seen.as_deref().filter(|_| viewing.culling),
        }
    }
}

impl View {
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
        let shadowed: Vec<_> = owner.lights.iter().filter(|it| it.first_shadow.is_some()).collect();
        for light in &mut self.lights {
            light.first_shadow = shadowed
                .iter()
                .find(|it| Light { first_shadow: None, ..***it } == *light)
                .and_then(|it| it.first_shadow);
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
pub(crate) type Pose = Option<Arc<[Affine3A]>>;

/// One piece, in one or many places.
pub struct Copies {
    pub piece: Arc<Piece>,
    pub skin: u32,
    /// Their transforms turn the piece inside out.
    pub mirrored: bool,
    pub pose: Pose,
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
            mirrored: false,
            pose: None,
            clip_plane: None,
            placed: id.map_or_else(|| NOBODY.clone(), unmoved),
            picked: None,
            unseen: Vec::new(),
        }
    }

    pub fn places(&self) -> impl Iterator<Item = &Placed> {
        let all = if self.picked.is_none() { &self.placed[..] } else { &[] };
        all.iter().chain(self.picked.iter().flatten().map(|index| &self.placed[*index as usize]))
    }
}

/// Poses by figure, and rest poses by the address of their model.
type Poses = HashMap<Result<Id, usize>, Pose>;

impl World {
    pub(crate) fn first_lookout(&self, viewing: &Viewing) -> Lookout {
        let (camera, is_flat) = (viewing.camera, viewing.camera.flat_height.is_some());
        let culler = viewing.culled_from.filter(|_| !is_flat).unwrap_or(camera);
        let mut sides = Frustum::new(culler.world_to_clip(viewing.aspect));
        sides.0.truncate(if is_flat { 6 } else { 4 });
        let seen = (viewing.occlusion && !is_flat).then(|| self.seen_from(&culler, &sides)).flatten();
        Lookout { seen, ..Lookout::new(camera, camera.world_to_clip(viewing.aspect), sides) }
    }

    pub fn frame(&self, viewing: &Viewing) -> Frame {
        let Viewing { camera, quality, .. } = *viewing;
        let (flat, sun) = (camera.flat_height.is_some(), self.fixtures.sun());
        let (lookouts, windows): (Vec<_>, Vec<_>) = self.lookouts(self.first_lookout(viewing)).into_iter().unzip();
        if !flat {
            self.terrains.forget_far_from(&Vec::from_iter(lookouts.iter().map(|it| it.camera.position)));
        }
        let (actors, mut poses) = (self.shown_actors(&lookouts), Poses::new());
        let mut views: Vec<View> =
            lookouts.iter().map(|lookout| self.view(viewing, lookout, &actors, true, &mut poses)).collect();
        views.iter_mut().zip(windows).for_each(|(view, windows)| view.windows = windows);
        let mut sets = lookouts.iter().zip(&mut views).take(if flat { 0 } else { 2 }).map(|(lookout, view)| {
            self.light(lookout, view);
            let mut plans = sun
                .filter(|sun| sun.casts_shadows)
                .map(|sun| shadows::of_sun(&sun, &lookout.camera, quality))
                .unwrap_or_default();
            shadows::of_lights(&mut view.lights, view.eye, quality, &mut plans);
            let shadow = |plan: shadows::Plan| {
                let from = Lookout::new(lookout.camera, plan.world_to_clip, plan.frustum);
                Shadow {
                    view: self.view(viewing, &from, &actors, false, &mut poses),
                    tile: plan.tile,
                    texel: plan.texel,
                }
            };
            Vec::from_iter(plans.into_iter().map(shadow))
        });
        let [shadows, further_shadows] = [(); 2].map(|()| sets.next().unwrap_or_default());
        let (own, rest) = views.split_at_mut(lookouts.len().min(2));
        own.iter_mut().skip(1).for_each(|view| view.has_further_shadows = true);
        for (lookout, view) in lookouts.iter().skip(2).zip(rest) {
            self.light(lookout, view);
            view.borrow_shadows(own);
        }
        let mut frame = Frame {
            time: self.shown_time(),
            sky: self.settings.sky,
            wind: self.settings.wind,
            bands: self.settings.bands,
            block_gap: if flat { 0.0 } else { self.settings.bands.reach() },
            skybox: self.fixtures.skybox().cloned(),
            clouds: self.fixtures.clouds().cloned(),
            editing: self.player().is_none(),
            cascades: sun.filter(|sun| sun.casts_shadows && !flat).map_or(0, |_| quality.cascades().len()),
            cells: self.lit_by.clone(),
            main: views.remove(0),
            through: views,
            shadows,
            further_shadows,
            quality,
            sun,
            flat,
        };
        let batches =
            self.particle_batches(|_, bounds| lookouts.iter().any(|it| it.cull(viewing).touches(bounds.into())));
        for (lookout, view) in lookouts.iter().zip(std::iter::once(&mut frame.main).chain(&mut frame.through)) {
            let cull = lookout.cull(viewing);
            view.particles = batches.iter().filter(|batch| cull.touches(batch.bounds.into())).cloned().collect();
            view.copies.extend(
                self.fixtures
                    .decals(|bounds| !flat && cull.touches(bounds))
                    .map(|(id, decal)| Copies::in_place(decal.piece(self), Some(id))),
            );
        }
        frame
    }

    /// It goes by what is really in view, so that turning culling off changes no picture.
    fn light(&self, Lookout { sides, clip_plane, seen, .. }: &Lookout, view: &mut View) {
        (view.lights, view.volumes) = (self.fixtures.lights_in(sides), self.fixtures.volumes_in(sides, view.eye));
        view.lights.retain(|light| seen.as_ref().is_none_or(|seen| seen.is_lit_from(light.position)));
        if let Some(cells) = &self.lit_by {
            let hides_any = |cell: &usize| cells.count_seen_from(*cell) < cells.count();
            for light in &mut view.lights {
                light.cell = cells.cell_at(light.position).filter(hides_any);
            }
        }
        view.volumes
            .extend((clip_plane.is_none() && self.props.is_water_at(view.eye)).then(|| Volume::underwater(view.eye)));
    }

    /// Levels of detail are measured from the lookout's camera, whatever its matrix.
    fn view(
        &self,
        viewing: &Viewing,
        lookout: &Lookout,
        actors: &[Shown],
        is_picture: bool,
        poses: &mut Poses,
    ) -> View {
        let (&Lookout { ref camera, world_to_clip, clip_plane, scissor, mirrored, .. }, cull) =
            (lookout, lookout.cull(viewing));
        let mut view = View {
            world_to_clip,
            eye: camera.position,
            right: if mirrored { -camera.right() } else { camera.right() },
            up: camera.up(),
            clip_plane,
            scissor,
            stencil_level: lookout.depth,
            mirrored,
            windows: Vec::new(),
            has_further_shadows: false,
            copies: Vec::new(),
            plants: Vec::new(),
            plant_counts: [0; 4],
            particles: Vec::new(),
            lights: Vec::new(),
            volumes: Vec::new(),
            culled: Culled::default(),
        };
        let mut pose = |pieces: &Pieces, figure: Option<Id>| {
            let model = Some(&pieces.model).filter(|model| !model.skeleton.joints.is_empty())?;
            let posed = || Some(figure.and_then(|id| self.pose_of(id)).unwrap_or_else(|| model.pose(None, 0.0)).into());
            poses.entry(figure.ok_or(Arc::as_ptr(model).addr())).or_insert_with(posed).clone()
        };
        let is_flat = camera.flat_height.is_some();
        let sight = Sight {
            cull,
            eye: (!is_flat && viewing.level.is_none()).then_some(camera.position),
            level: viewing.level.unwrap_or(0),
        };
        self.props.crowds.show(&sight, &mut view, &mut pose);
        self.show_foliage(&sight, is_flat, is_picture, &mut view);

        // An orthographic view is a drawing, in which the editor shows brushes by their edges.
        let mut regions: Vec<_> = self.regions.index.matching(|bounds| !is_flat && cull.touches(bounds)).collect();
        regions.sort_unstable();
        view.culled.regions_out_of_view = self.regions.len() - regions.len();
        for (id, piece) in regions.into_iter().filter_map(|id| Some((id, self.regions.get(id)?))) {
            let seen = cull.seen.filter(|seen| seen.hides_any_of(piece.bounds));
            let unseen =
                seen.into_iter().flat_map(|seen| self.regions.parts(id).iter().filter(|it| !seen.touches(it.bounds)));
            let unseen = Vec::from_iter(unseen.map(|it| it.id));
            view.culled.brushes_behind_walls += unseen.len();
            view.copies.push(Copies { unseen, ..Copies::in_place(piece.clone(), None) });
        }
        let chunks = self.terrains.pieces(sight.eye, |bounds| cull.touches(bounds));
        view.copies.extend(chunks.into_iter().map(|(id, piece)| Copies::in_place(piece, Some(id))));
        view.copies.extend(actors.iter().filter_map(|shown| shown.copies(cull, camera)));
        view
    }

    /// The skinning matrices of a model that has clips, as it shows now.
    pub fn pose_of(&self, id: Id) -> Option<Vec<Affine3A>> {
        let prop = self.props.get(id)?;
        Some(prop.animator.as_ref()?.pose(&prop.pieces.as_ref()?.model, self.shown_time()))
    }

    /// Adds the physics shapes of the models near a camera.
    pub fn draw_hulls(&self, viewing: &Viewing, overlay: &mut Overlay) {
        let (frustum, eye) = (Frustum::new(viewing.camera.world_to_clip(viewing.aspect)), viewing.camera.position);
        let is_near = |[min, max]: [Vec3; 2]| {
            viewing.camera.flat_height.is_some() || Bounds { min, max }.distance_to(eye) < HULL_REACH
        };
        let near = self.props.index.matching(|bounds| is_near(bounds) && frustum.touches(bounds));
        let models =
            near.filter(|id| !overlay.hidden.contains(id) && self.props.get(*id).is_some_and(|it| it.pieces.is_some()));
        let models = models.collect::<Vec<_>>().into_iter().filter_map(|id| self.props.collider(id));
        let trunks = self.stands.trunks(eye.xz(), TRUNKS_REACH, &self.terrains);
        let trunks = Vec::from_iter(trunks.into_iter().map(shapes::trunk));
        for (pose, shape) in models.chain(&trunks) {
            if overlay.lines.len() < MAX_HULL_LINES {
                shapes::edges(shape, &mut |ends| {
                    let [from, to] = ends.map(|end| pose.transform_point(end));
                    overlay.line(from, to, [60, 215, 255, 255], 1.2, Depth::Tested);
                    overlay.line(from, to, [60, 215, 255, 36], 1.0, Depth::OnTop);
                });
            }
        }
    }
}
