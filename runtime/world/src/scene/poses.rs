//! The poses of figures, kept from frame to frame so that far and still ones are seldom worked out.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use glam::Affine3A;
use transom_core::{Id, Model};

use super::animation::Animator;

/// Beyond so many of its own radii, a figure is posed only so many times a second.
const RATES: [(f32, f64); 3] = [(160.0, 8.0), (80.0, 16.0), (40.0, 32.0)];
/// A pose that no frame has asked for in so many is forgotten.
const KEPT_FRAMES: u64 = 64;

struct Posed {
    model: Arc<Model>,
    /// With the time, unless that no longer matters. None is the rest pose.
    moment: Option<(Animator, Option<f64>)>,
    matrices: Arc<[Affine3A]>,
    frame: u64,
}

#[derive(Default)]
struct Kept {
    /// By figure, and rest poses by the address of their model.
    poses: HashMap<Result<Id, usize>, Posed>,
    frame: u64,
}

#[derive(Default)]
pub struct Poses(Mutex<Kept>);

impl Poses {
    pub(crate) fn begin_frame(&self) {
        let Kept { poses, frame } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *frame += 1;
        if frame.is_multiple_of(KEPT_FRAMES) {
            poses.retain(|_, pose| *frame - pose.frame <= KEPT_FRAMES);
        }
    }

    /// The skinning matrices of a model that is so many of its radii from the nearest eye.
    pub(crate) fn get(
        &self,
        model: &Arc<Model>,
        figure: Option<(Id, &Animator)>,
        now: f64,
        radii: f32,
    ) -> Arc<[Affine3A]> {
        let moment = figure.map(|(id, animator)| {
            // Each has a phase of its own, so that no frame poses them all.
            let phase = (id.0 % 16) as f64 / 16.0;
            let rate = RATES.iter().find(|(from, _)| radii > *from);
            let time = rate.map_or(now, |(_, rate)| ((now * rate + phase).floor() - phase) / rate);
            (animator, animator.is_moving(model, time).then_some(time))
        });
        let Kept { poses, frame } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = figure.map(|(id, _)| id).ok_or(Arc::as_ptr(model).addr());
        let is_current = |known: &&mut Posed| {
            Arc::ptr_eq(&known.model, model)
                && known.moment.as_ref().map(|(animator, time)| (animator, *time)) == moment
        };
        if let Some(known) = poses.get_mut(&key).filter(is_current) {
            known.frame = *frame;
            return known.matrices.clone();
        }
        let posed = |(animator, time): (&Animator, Option<f64>)| animator.pose(model, time.unwrap_or(now));
        let matrices: Arc<[Affine3A]> = moment.map_or_else(|| model.pose(None, 0.0), posed).into();
        let moment = moment.map(|(animator, time)| (animator.clone(), time));
        poses.insert(key, Posed { model: model.clone(), moment, matrices: matrices.clone(), frame: *frame });
        matrices
    }
}
