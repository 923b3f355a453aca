//! Seeing through portals, mirrors and monitors: which of them get views, and from where.

use std::collections::BinaryHeap;

use glam::{Affine3A, DMat4, DVec4, Vec2, Vec3, Vec4, Vec4Swizzles};
use rapier3d::prelude::Pose;
use transom_core::Id;
use transom_core::component::CAMERA;
use transom_core::texture::srgb_to_linear;
use transom_geometry::{Camera, Frustum};

use super::{ViewCamera, occlusion};
use crate::entities::components::PortalKind;
use crate::entities::instance::affine;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::portals::gun::{self, Gun};
use crate::sim::portals::{self, front_of};
use crate::sim::{Simulation, cameras};

/// How long a portal that was shot takes to open, in seconds.
const OPENING: f64 = 0.2;
/// With the eye nearer than this, in metres, an outline says little about what can be seen through it.
const CLOSE: f32 = 0.05;
/// A view is clipped this far behind its plane, so that no crack opens in what goes through.
const OVERLAP: f32 = 0.002;

/// A surface, as one view has it.
#[derive(Clone, Copy, Debug)]
pub struct PortalView {
    pub id: Id,
    pub kind: PortalKind,
    /// From its own axes, in which it faces +Z.
    pub placement: Affine3A,
    pub half: Vec2,
    /// From 0 to 1: how far a portal has opened, or a miss has faded.
    pub progress: f32,
    /// The least and the greatest corner of where it may show, as shares of the picture from the top left.
    pub scissor: [Vec2; 2],
    /// Its index in [`Frame::through`](super::Frame::through). With none, a portal shows its swirl.
    pub view: Option<usize>,
}

impl PortalView {
    fn corners(&self) -> Vec<Vec3> {
        let signs = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        signs.map(|sign| self.placement.transform_point3((Vec2::from(sign) * self.half).extend(0.0))).into()
    }

    fn height_of(&self, point: Vec3) -> f32 {
        self.placement.transform_vector3(Vec3::Z).dot(point - Vec3::from(self.placement.translation))
    }

    /// As a view camera sees it, with the part of its outline that shows.
    fn seen_from(mut self, from: &ViewCamera) -> Option<(Self, Vec<Vec3>)> {
        if from.seen.as_ref().is_some_and(|seen| !seen.touches(transom_core::Bounds::of(self.corners()))) {
            return None;
        }
        let height = Some(self.height_of(from.camera.position)).filter(|height| *height >= -1e-4)?;
        let outline = Some(from.sides.clip(self.corners())).filter(|outline| outline.len() > 2);
        let local = self.placement.inverse().transform_point3(from.camera.position);
        let is_in_it = height < CLOSE && local.truncate().abs().cmplt(self.half + CLOSE).all();
        // What lies in the plane that the view is clipped at is beside its exit, or is that.
        if from
            .clip_plane
            .is_some_and(|plane| self.corners().iter().all(|corner| plane.dot(corner.extend(1.0)) < OVERLAP * 4.0))
        {
            return None;
        }
        let outline = if is_in_it { Vec::new() } else { outline? };
        let clips: Vec<Vec4> =
            outline.iter().map(|corner| (from.world_to_clip * corner.extend(1.0).as_dvec4()).as_vec4()).collect();
        self.scissor = from.scissor;
        if !is_in_it && clips.iter().all(|clip| clip.w > 1e-3) {
            let shares = clips.iter().map(|clip| clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5);
            let [min, max] =
                shares.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], share| [min.min(share), max.max(share)]);
            self.scissor = [min, max].map(|corner| corner.clamp(from.scissor[0], from.scissor[1]));
        }
        Some((self, outline))
    }

    fn area(&self) -> f32 {
        (self.scissor[1] - self.scissor[0]).element_product()
    }
}

/// The planes through an eye and each edge of an outline.
fn pyramid(eye: Vec3, outline: &[Vec3]) -> Frustum {
    let inside = outline.iter().sum::<Vec3>() / outline.len() as f32 - eye;
    let edges = outline.iter().zip(outline.iter().cycle().skip(1)).filter(|(from, to)| from.distance(**to) > 0.01);
    let normals = edges.filter_map(|(from, to)| (*from - eye).cross(*to - *from).try_normalize());
    Frustum(
        normals
            .map(|normal| normal * normal.dot(inside).signum())
            .map(|normal| normal.extend(0.01 - normal.dot(eye)))
            .collect(),
    )
}

impl ViewCamera {
    /// Through a portal or a mirror, into a space that `passage` leads to.
    fn beyond(&self, window: &PortalView, outline: &[Vec3], passage: Affine3A, clip_plane: Vec4) -> Self {
        let is_close = outline.is_empty() || window.height_of(self.camera.position) < CLOSE;
        let mut sides =
            if is_close { self.sides.clone() } else { pyramid(self.camera.position, outline) }.transformed(&passage);
        let (clip_plane, mirrors) = (clip_plane + Vec4::W * OVERLAP, passage.matrix3.determinant() < 0.0);
        sides.0.push(clip_plane);
        let [right, up, back] =
            [self.camera.right(), self.camera.up(), -self.camera.forward()].map(|axis| passage.transform_vector3(axis));
        let orientation =
            glam::Quat::from_mat3(&glam::Mat3::from_cols(if mirrors { -right } else { right }, up, back)).normalize();
        Self {
            camera: Camera { position: passage.transform_point3(self.camera.position), orientation, ..self.camera },
            world_to_clip: self.world_to_clip * passage.as_daffine3().inverse(),
            clip_plane: Some(clip_plane),
            scissor: window.scissor,
            depth: self.depth + 1,
            mirrored: self.mirrored != mirrors,
            seen: None,
            occluders: None,
            sides,
        }
    }

    /// A camera's picture, laid onto a monitor.
    fn filming(&self, window: &PortalView, camera: Camera) -> Self {
        let (own, screen) =
            (camera.world_to_clip(window.half.x / window.half.y), self.world_to_clip * window.placement.as_daffine3());
        let [x, y] = [screen.x_axis * f64::from(window.half.x), screen.y_axis * f64::from(window.half.y)];
        let onto =
            DMat4::from_cols(x.with_z(0.0), y.with_z(0.0), DVec4::Z * f64::from(CLOSE), screen.w_axis.with_z(0.0));
        let sides = Frustum(Frustum::new(own).0[..4].to_vec());
        Self {
            camera,
            world_to_clip: onto * own,
            clip_plane: None,
            scissor: window.scissor,
            depth: self.depth + 1,
            seen: None,
            occluders: None,
            mirrored: self.mirrored,
            sides,
        }
    }
}

fn windows(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Vec<PortalView> {
    let window = |id: Id, kind, pose: Pose, half, progress| PortalView {
        id,
        kind,
        placement: affine(&pose),
        half,
        progress,
        scissor: [Vec2::ZERO; 2],
        view: None,
    };
    let parts = entities.portals.iter().filter_map(|id| Some((*id, entities.get(*id)?)));
    let portals = parts.filter(|(_, entity)| entity.is_present()).filter_map(|(id, entity)| {
        let (kind, pose) = (entity.portal_kind?, entity.shown_poses(entities.clock.blend())[1]);
        let opened = ((entities.clock.shown_time() - entity.touched_at) / OPENING).clamp(0.05, 1.0) as f32;
        match kind {
            PortalKind::Portal { .. } => {
                let half = sim.portal(id).map_or_else(|| portals::half_size(scene, Some(entity)), |open| open.half);
                entity.enabled.then(|| window(id, kind, pose, half, opened))
            }
            _ => Some(window(id, kind, pose, entity.scale.abs().truncate() / 2.0, 1.0)),
        }
    });
    let miss = gun::last_miss(entities, sim).map(|(fit, index, age)| {
        let kind =
            PortalKind::Miss { color: Vec3::from(Gun::COLORS[index].map(|channel| srgb_to_linear(channel as f32))) };
        window(PLAYER, kind, Pose::from_parts(fit.position, fit.orientation), Vec2::splat(0.5), age)
    });
    portals.chain(miss).collect()
}

fn view_camera_through(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    from: &ViewCamera,
    window: &PortalView,
    outline: &[Vec3],
) -> Option<ViewCamera> {
    let entity = entities.get(window.id).filter(|entity| entity.enabled)?;
    let (passage, exit) = match window.kind {
        PortalKind::Portal { .. } => {
            let portal = portals::shown_portal(entities, sim.portal(window.id)?);
            (affine(&portal.passage()), portal.poses[1])
        }
        PortalKind::Mirror => {
            let reflection =
                window.placement * Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0)) * window.placement.inverse();
            (reflection, entity.shown_poses(entities.clock.blend())[1])
        }
        PortalKind::Monitor if window.height_of(from.camera.position) > CLOSE => {
            let own = from.filming(window, cameras::camera_of(entities, entity.get(CAMERA)?)?);
            return Some(ViewCamera {
                seen: from.seen.as_ref().and_then(|_| occlusion::seen_from(scene, entities, &own.camera, &own.sides)),
                ..own
            });
        }
        PortalKind::Monitor | PortalKind::Miss { .. } => return None,
    };
    let own = from.beyond(window, outline, passage, front_of(&exit));
    let seen = from
        .seen
        .as_ref()
        .and_then(|_| occlusion::seen_beyond(scene, entities, &affine(&exit), window.half, &own.camera, &own.sides));
    Some(ViewCamera { seen, ..own })
}

/// The first view camera and all that it leads to, the largest first, each with its portal views from far to near.
pub fn view_cameras(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    first: ViewCamera,
) -> Vec<(ViewCamera, Vec<PortalView>)> {
    let all = if first.camera.flat_height.is_some() { Vec::new() } else { windows(scene, entities, sim) };
    let (mut found, mut outlines, mut waiting) =
        (Vec::<(ViewCamera, Vec<PortalView>)>::new(), Vec::new(), BinaryHeap::new());
    let mut next = Some(first);
    while let Some(view_camera) = next.take() {
        let mut seen: Vec<_> = all.iter().filter_map(|window| window.seen_from(&view_camera)).collect();
        let distance = |window: &PortalView| view_camera.camera.position.distance(window.placement.translation.into());
        seen.sort_by(|a, b| distance(&b.0).total_cmp(&distance(&a.0)));
        let (windows, own): (Vec<_>, Vec<_>) = seen.into_iter().unzip();
        if view_camera.depth < scene.settings.portal_depth {
            waiting.extend(
                windows.iter().enumerate().map(|(index, window)| (window.area().to_bits(), found.len(), index)),
            );
        }
        found.push((view_camera, windows));
        outlines.push(own);
        while next.is_none()
            && found.len() <= scene.settings.portal_views
            && let Some((_, parent, index)) = waiting.pop()
        {
            let (count, (from, windows)) = (found.len(), &mut found[parent]);
            next = view_camera_through(scene, entities, sim, from, &windows[index], &outlines[parent][index]);
            windows[index].view = next.as_ref().map(|_| count - 1);
        }
    }
    found
}

/// What may show in a view, and in each that it leads to.
pub fn frustums(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    camera: Camera,
    aspect: f32,
) -> Vec<Frustum> {
    let world_to_clip = camera.world_to_clip(aspect);
    let first = ViewCamera::new(camera, world_to_clip, Frustum::new(world_to_clip));
    view_cameras(scene, entities, sim, first).into_iter().map(|(view, _)| view.sides).collect()
}
