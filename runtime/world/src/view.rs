//! What each view of the world sees, worked out without a GPU so that tests can count it.

use std::sync::Arc;

use glam::camera::rh::{proj::directx, view::look_to_mat4};
use glam::{Affine3A, Mat4, Vec3, Vec4};
use transom_formats::aurora::Effect;
use transom_formats::{Bounds, Id, Model, Region};
use transom_geometry::{Camera, Frustum};

use crate::props::Props;
use crate::{Sky, Sun, World};

/// The sun's shadows cover this many metres around a point ahead of the camera.
const SHADOW_RADIUS: f32 = 32.0;
const SHADOW_DEPTH: f32 = 400.0;

#[derive(Clone, Copy, Debug)]
pub struct Viewing {
    pub camera: Camera,
    pub aspect: f32,
    /// Off, everything is submitted; the picture stays the same.
    pub culling: bool,
}

impl Viewing {
    pub fn new(camera: Camera, aspect: f32) -> Self {
        Self { camera, aspect, culling: true }
    }
}

/// All that a renderer needs for one picture.
pub struct Frame {
    pub main: View,
    pub shadow: Option<View>,
    pub sky: Sky,
    pub sun: Option<Sun>,
    /// Whether materials meant for the editor alone are drawn.
    pub editing: bool,
    /// Orthographic: it has a plain backdrop in place of sky and ground.
    pub flat: bool,
}

impl Frame {
    /// The side of the shadow map, in texels.
    pub const SHADOW_SIZE: u32 = 2048;

    pub fn views(&self) -> impl Iterator<Item = &View> {
        std::iter::once(&self.main).chain(&self.shadow)
    }
}

pub struct View {
    pub world_to_clip: Mat4,
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    /// Only points p with dot(plane, (p, 1)) >= 0 are drawn.
    pub clip_plane: Option<Vec4>,
    /// Left, top, width and height, in pixels.
    pub scissor: Option<[u32; 4]>,
    /// It is drawn where the stencil holds this: how many portals deep it lies.
    pub stencil_level: u8,
    /// Its matrix turns the world inside out, so front faces wind the other way.
    pub mirrored: bool,
    /// Objects in id order, and then regions.
    pub instances: Vec<Instance>,
    pub particles: Vec<ParticleBatch>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shows {
    Object(Id),
    /// The model has a part for each of its batches. Their UVs count texels, so that baking needs no texture.
    Region(Arc<Region>),
}

pub struct Instance {
    pub shows: Shows,
    pub model: Arc<Model>,
    pub transform: Affine3A,
    pub center: Vec3,
    pub skin: u32,
    /// Skinning matrices; empty for a static model.
    pub pose: Vec<Affine3A>,
    pub clip_plane: Option<Vec4>,
}

pub struct ParticleBatch {
    pub emitter: Id,
    pub center: Vec3,
    pub effect: Arc<Effect>,
    /// In drawing order, each with the particle type whose sprite it shows.
    pub quads: Vec<(usize, Quad)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    pub position: Vec3,
    /// From the centre to a corner.
    pub size: f32,
    /// In radians; the image is upright at -45 degrees.
    pub angle: f32,
    pub image: u32,
    /// Multiplies the premultiplied texel. An alpha of 0 adds light.
    pub color: Vec4,
}

/// What an entity is handed to show itself in a view.
pub(crate) struct Stage<'a> {
    pub entity: Id,
    pub props: &'a Props,
    pub eye: Vec3,
    pub blend: f32,
    pub light: Vec3,
    frustum: &'a Frustum,
    particles: &'a mut Vec<ParticleBatch>,
}

impl Stage<'_> {
    pub fn add_particles(&mut self, bounds: Bounds, batch: ParticleBatch) {
        if !batch.quads.is_empty() && self.frustum.touches(bounds.into()) {
            self.particles.push(batch);
        }
    }
}

impl World {
    pub fn frame(&self, viewing: &Viewing) -> Frame {
        let suns = self.behaviours().filter_map(|behaviour| behaviour.sun());
        let sun = suns.max_by(|a, b| a.light.element_sum().total_cmp(&b.light.element_sum()));
        let (sky, flat) = (self.settings.sky, viewing.camera.flat_height.is_some());

        let (mut main, frustum) = self.view(viewing, viewing.camera.world_to_clip(viewing.aspect));
        let light = (sky.ambient[0] + sun.map_or(Vec3::ZERO, |sun| sun.light * 0.5)).powf(1.0 / 2.2).min(Vec3::ONE);
        let (eye, blend, particles) = (main.eye, self.blend(), &mut main.particles);
        let mut stage = Stage { entity: Id(0), props: &self.props, eye, blend, light, frustum: &frustum, particles };
        for (id, behaviour) in self.entities() {
            stage.entity = id;
            behaviour.present(&mut stage);
        }

        let shadow = sun
            .filter(|sun| sun.casts_shadows && !flat)
            .map(|sun| self.view(viewing, shadow_matrix(&viewing.camera, &sun)).0);
        Frame { main, shadow, sky, sun, flat, editing: self.player().is_none() }
    }

    fn view(&self, viewing: &Viewing, world_to_clip: Mat4) -> (View, Frustum) {
        let frustum = if viewing.culling { Frustum::new(world_to_clip) } else { Frustum(Vec::new()) };
        let mut ids: Vec<Id> = self.props.drawn.matching(|bounds| frustum.touches(bounds)).collect();
        ids.sort_unstable();
        let now = self.shown_time();
        let instances = ids.into_iter().filter_map(|id| {
            let prop = self.props.get(id)?;
            Some(Instance {
                shows: Shows::Object(id),
                model: prop.model.clone(),
                transform: prop.transform,
                center: prop.bounds.center(),
                skin: prop.skin,
                pose: prop.model.pose(prop.clip, (now - prop.clip_start).max(0.0)),
                clip_plane: None,
            })
        });
        // An orthographic view is a drawing, in which the editor shows brushes by their edges.
        let mut regions: Vec<_> = self
            .regions
            .index
            .matching(|bounds| viewing.camera.flat_height.is_none() && frustum.touches(bounds))
            .collect();
        regions.sort_unstable();
        let regions = regions.into_iter().filter_map(|id| self.regions.get(id)).map(|region| Instance {
            shows: Shows::Region(region.source.clone()),
            model: region.model.clone(),
            transform: Affine3A::IDENTITY,
            center: region.bounds.center(),
            skin: 0,
            pose: Vec::new(),
            clip_plane: None,
        });
        let view = View {
            world_to_clip,
            eye: viewing.camera.position,
            right: viewing.camera.right(),
            up: viewing.camera.up(),
            clip_plane: None,
            scissor: None,
            stencil_level: 0,
            mirrored: false,
            instances: instances.chain(regions).collect(),
            particles: Vec::new(),
        };
        (view, frustum)
    }
}

/// Moves in whole texels, so that shadows' edges do not crawl as the camera moves. Depth is reversed.
fn shadow_matrix(camera: &Camera, sun: &Sun) -> Mat4 {
    let view = look_to_mat4(Vec3::ZERO, sun.direction, sun.direction.any_orthonormal_vector());
    let texel = 2.0 * SHADOW_RADIUS / Frame::SHADOW_SIZE as f32;
    let center =
        (view.transform_point3(camera.position + camera.forward() * SHADOW_RADIUS * 0.6) / texel).round() * texel;
    let (min, max) = (center - SHADOW_RADIUS, center + SHADOW_RADIUS);
    directx::orthographic(min.x, max.x, min.y, max.y, -center.z + SHADOW_RADIUS * 2.0, -center.z - SHADOW_DEPTH) * view
}
