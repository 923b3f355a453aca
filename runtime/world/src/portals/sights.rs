//! Seeing through portals, mirrors and monitors: which of them get views, and from where.

use std::collections::BinaryHeap;

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};
use rapier3d::prelude::Pose;
use transom_formats::Id;
use transom_formats::texture::srgb_to_linear;
use transom_geometry::{Camera, Frustum};

use super::{Gun, front_of};
use crate::World;
use crate::actors::affine;
use crate::view::Lookout;

/// How long a portal that was shot takes to open, in seconds.
const OPENING: f64 = 0.2;
/// With the eye nearer than this, in metres, an outline says little about what can be seen through it.
const CLOSE: f32 = 0.05;
/// A view is clipped this far behind its plane, so that no crack opens in what goes through.
const OVERLAP: f32 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pane {
    /// The colour is in linear light.
    Portal {
        color: Vec3,
    },
    Mirror,
    Monitor,
    /// Where a shot has failed.
    Miss {
        color: Vec3,
    },
}

/// A pane, as one view has it.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub id: Id,
    pub pane: Pane,
    /// From its own axes, in which it faces +Z.
    pub placement: Affine3A,
    pub half: Vec2,
    /// From 0 to 1: how far a portal has opened, or a miss has faded.
    pub progress: f32,
    /// The least and the greatest corner of where it may show, as shares of the picture from the top left.
    pub scissor: [Vec2; 2],
    /// Of the frame's views through windows. With none, a portal shows its swirl.
    pub view: Option<usize>,
}

impl Window {
    fn corners(&self) -> Vec<Vec3> {
        let signs = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        signs.map(|it| self.placement.transform_point3((Vec2::from(it) * self.half).extend(0.0))).into()
    }

    fn height_of(&self, point: Vec3) -> f32 {
        self.placement.transform_vector3(Vec3::Z).dot(point - Vec3::from(self.placement.translation))
    }

    /// As a lookout sees it, with the part of its outline that shows.
    fn seen_from(mut self, from: &Lookout) -> Option<(Self, Vec<Vec3>)> {
        if from.seen.as_ref().is_some_and(|seen| !seen.touches(transom_formats::Bounds::of(self.corners()))) {
            return None;
        }
        let height = Some(self.height_of(from.camera.position)).filter(|height| *height >= -1e-4)?;
        let outline = Some(from.sides.clip(self.corners())).filter(|outline| outline.len() > 2);
        let local = self.placement.inverse().transform_point3(from.camera.position);
        let is_in_it = height < CLOSE && local.truncate().abs().cmplt(self.half + CLOSE).all();
        // What lies in the plane that the view is clipped at is beside its exit, or is that.
        if from
            .clip_plane
            .is_some_and(|plane| self.corners().iter().all(|it| plane.dot(it.extend(1.0)) < OVERLAP * 4.0))
        {
            return None;
        }
        let outline = if is_in_it { Vec::new() } else { outline? };
        let clips: Vec<Vec4> = outline.iter().map(|corner| from.world_to_clip * corner.extend(1.0)).collect();
        self.scissor = from.scissor;
        if !is_in_it && clips.iter().all(|clip| clip.w > 1e-3) {
            let shares = clips.iter().map(|clip| clip.xy() / clip.w * Vec2::new(0.5, -0.5) + 0.5);
            let [min, max] =
                shares.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], it| [min.min(it), max.max(it)]);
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
    Frustum(normals.map(|it| it * it.dot(inside).signum()).map(|it| it.extend(0.01 - it.dot(eye))).collect())
}

impl Lookout {
    /// Through a window, into a space that `passage` leads to.
    fn beyond(&self, window: &Window, outline: &[Vec3], passage: Affine3A, clip_plane: Vec4) -> Self {
        let is_close = outline.is_empty() || window.height_of(self.camera.position) < CLOSE;
        let mut sides =
            if is_close { self.sides.clone() } else { pyramid(self.camera.position, outline) }.transformed(&passage);
        let (clip_plane, mirrors) = (clip_plane + Vec4::W * OVERLAP, passage.matrix3.determinant() < 0.0);
        sides.0.push(clip_plane);
        let [right, up, back] =
            [self.camera.right(), self.camera.up(), -self.camera.forward()].map(|it| passage.transform_vector3(it));
        let orientation =
            glam::Quat::from_mat3(&glam::Mat3::from_cols(if mirrors { -right } else { right }, up, back)).normalize();
        Self {
            camera: Camera { position: passage.transform_point3(self.camera.position), orientation, ..self.camera },
            world_to_clip: self.world_to_clip * passage.inverse(),
            clip_plane: Some(clip_plane),
            scissor: window.scissor,
            depth: self.depth + 1,
            mirrored: self.mirrored != mirrors,
            seen: None,
            sides,
        }
    }

    /// A camera's picture, laid onto a window.
    fn filming(&self, window: &Window, camera: Camera) -> Self {
        let (own, screen) =
            (camera.world_to_clip(window.half.x / window.half.y), self.world_to_clip * window.placement);
        let [x, y] = [screen.x_axis * window.half.x, screen.y_axis * window.half.y];
        let onto = Mat4::from_cols(x.with_z(0.0), y.with_z(0.0), Vec4::Z * CLOSE, screen.w_axis.with_z(0.0));
        let sides = Frustum(Frustum::new(own).0[..4].to_vec());
        Self {
            camera,
            world_to_clip: onto * own,
            clip_plane: None,
            scissor: window.scissor,
            depth: self.depth + 1,
            seen: None,
            mirrored: self.mirrored,
            sides,
        }
    }
}

impl World {
    fn windows(&self) -> Vec<Window> {
        let window = |id: Id, pane, pose: Pose, half, progress| Window {
            id,
            pane,
            placement: affine(&pose),
            half,
            progress,
            scissor: [Vec2::ZERO; 2],
            view: None,
        };
        let actors = self.actors.panes.iter().filter_map(|id| Some((*id, self.actors.get(*id)?)));
        let panes = actors.filter(|(_, actor)| actor.is_present()).filter_map(|(id, actor)| {
            let (pane, pose) = (actor.pane?, actor.shown_poses(self.blend())[1]);
            let opened = ((self.shown_time() - actor.touched_at) / OPENING).clamp(0.05, 1.0) as f32;
            match pane {
                Pane::Portal { .. } => actor.enabled.then(|| window(id, pane, pose, self.settings.portal_half, opened)),
                _ => Some(window(id, pane, pose, actor.scale.abs().truncate() / 2.0, 1.0)),
            }
        });
        let miss = self.last_miss().map(|(fit, index, age)| {
            let pane = Pane::Miss { color: Vec3::from(Gun::COLORS[index].map(|it| srgb_to_linear(it as f32))) };
            window(crate::PLAYER, pane, Pose::from_parts(fit.position, fit.orientation), Vec2::splat(0.5), age)
        });
        panes.chain(miss).collect()
    }

    fn lookout_through(&self, from: &Lookout, window: &Window, outline: &[Vec3]) -> Option<Lookout> {
        let actor = self.actors.get(window.id).filter(|actor| actor.enabled)?;
        let (passage, exit) = match window.pane {
            Pane::Portal { .. } => {
                let gate = self.shown_gate(self.gate(window.id)?);
                (affine(&gate.passage()), gate.poses[1])
            }
            Pane::Mirror => {
                let reflection =
                    window.placement * Affine3A::from_scale(Vec3::new(1.0, 1.0, -1.0)) * window.placement.inverse();
                (reflection, actor.shown_poses(self.blend())[1])
            }
            Pane::Monitor if window.height_of(from.camera.position) > CLOSE => {
                let own = from.filming(window, self.camera_of(actor.entity().link("camera")?)?);
                return Some(Lookout {
                    seen: from.seen.as_ref().and_then(|_| self.seen_from(&own.camera, &own.sides)),
                    ..own
                });
            }
            Pane::Monitor | Pane::Miss { .. } => return None,
        };
        let own = from.beyond(window, outline, passage, front_of(&exit));
        let seen =
            from.seen.as_ref().and_then(|_| self.seen_beyond(&affine(&exit), window.half, &own.camera, &own.sides));
        Some(Lookout { seen, ..own })
    }

    /// The first lookout and all that it leads to, the largest first, each with its windows from far to near.
    pub(crate) fn lookouts(&self, first: Lookout) -> Vec<(Lookout, Vec<Window>)> {
        let all = if first.camera.flat_height.is_some() { Vec::new() } else { self.windows() };
        let (mut found, mut outlines, mut waiting) =
            (Vec::<(Lookout, Vec<Window>)>::new(), Vec::new(), BinaryHeap::new());
        let mut next = Some(first);
        while let Some(lookout) = next.take() {
            let mut seen: Vec<_> = all.iter().filter_map(|window| window.seen_from(&lookout)).collect();
            let distance = |it: &Window| lookout.camera.position.distance(it.placement.translation.into());
            seen.sort_by(|a, b| distance(&b.0).total_cmp(&distance(&a.0)));
            let (windows, own): (Vec<_>, Vec<_>) = seen.into_iter().unzip();
            let wanting = windows.iter().enumerate().filter(|_| lookout.depth < self.settings.portal_depth);
            waiting.extend(wanting.map(|(index, window)| (window.area().to_bits(), found.len(), index)));
            found.push((lookout, windows));
            outlines.push(own);
            while next.is_none()
                && found.len() <= self.settings.portal_views
                && let Some((_, parent, index)) = waiting.pop()
            {
                let (count, (from, windows)) = (found.len(), &mut found[parent]);
                next = self.lookout_through(from, &windows[index], &outlines[parent][index]);
                windows[index].view = next.as_ref().map(|_| count - 1);
            }
        }
        found
    }
}
