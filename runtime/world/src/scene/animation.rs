//! Which clip a figure plays: one by name, or an activity's by chance, fading from the one before.

use glam::Affine3A;
use serde::{Deserialize, Serialize};
use transom_core::model::LocalPose;
use transom_core::{Id, Model};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::clock::TICK;

/// How long one clip takes to give way to the next, in seconds.
const FADE: f64 = 0.25;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Playing {
    /// None is the rest pose.
    clip: Option<usize>,
    /// The world's time when it began.
    start: f64,
}

impl Playing {
    fn locals(self, model: &Model, now: f64) -> Vec<LocalPose> {
        let clip = self.clip.and_then(|clip| model.clips.get(clip));
        model.skeleton.locals(clip.map(|clip| (clip, clip.time_after((now - self.start).max(0.0)))))
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Animator {
    /// Of a clip or an activity.
    pub(super) name: String,
    playing: Playing,
    /// With the time at which it began to fade.
    fading: Option<(Playing, f64)>,
    /// The clip's own time, while it is being scrubbed.
    held: Option<f32>,
    seed: u64,
}

impl Animator {
    pub fn new(id: Id, model: &Model, name: &str, now: f64) -> Self {
        let mut animator = Self {
            name: name.into(),
            playing: Playing { clip: None, start: now },
            fading: None,
            held: None,
            seed: id.0,
        };
        animator.playing = animator.pick(model, now);
        animator
    }

    /// Unless the model has lost a clip that the other plays.
    pub(crate) fn continue_from(&mut self, other: Self, model: &Model) {
        let shown = [Some(other.playing), other.fading.map(|(playing, _)| playing)];
        if shown.into_iter().flatten().filter_map(|playing| playing.clip).all(|clip| clip < model.clips.len()) {
            *self = other;
        }
    }

    fn is_activity(&self, model: &Model) -> bool {
        model
            .find_clip(&self.name)
            .is_some_and(|clip| model.clips[clip].name.to_lowercase() != self.name.to_lowercase())
    }

    fn pick(&self, model: &Model, now: f64) -> Playing {
        if !self.is_activity(model) {
            let clip = model.find_clip(&self.name);
            // A loop follows the world's own clock, so that its pose can be known from outside.
            return Playing { clip, start: if clip.is_some_and(|clip| model.clips[clip].looped) { 0.0 } else { now } };
        }
        let (mut members, weight) =
            (model.activity(&self.name), |clip: usize| u64::from(model.clips[clip].weight.max(1)));
        let mut ticket = xxh3_64_with_seed(&now.to_le_bytes(), self.seed) % members.clone().map(weight).sum::<u64>();
        let clip = members.find(|clip| ticket.checked_sub(weight(*clip)).map(|rest| ticket = rest).is_none());
        Playing { clip, start: now }
    }

    /// Fades to another clip or activity. The same one goes on as it was.
    pub fn play(&mut self, model: &Model, name: &str, now: f64) {
        if self.name != name {
            self.name = name.into();
            self.switch(model, now);
        }
    }

    /// As [`Self::play`], but the same one starts again.
    pub fn restart(&mut self, model: &Model, name: &str, now: f64) {
        self.name = name.into();
        self.switch(model, now);
        self.playing.start = now;
    }

    fn switch(&mut self, model: &Model, now: f64) {
        let next = self.pick(model, now);
        self.fading = Some((std::mem::replace(&mut self.playing, next), now));
    }

    pub fn hold(&mut self, time: Option<f32>) {
        (self.held, self.fading) = (time, None);
    }

    /// An activity picks again each time that a looped clip comes round.
    pub fn step(&mut self, model: &Model, now: f64) {
        self.fading.take_if(|(_, since)| now - *since > FADE + 0.1);
        let clip = self.playing.clip.map(|clip| &model.clips[clip]);
        if clip
            .is_some_and(|clip| clip.looped && !clip.activity.is_empty() && now - self.playing.start >= clip.length())
            && self.is_activity(model)
        {
            self.switch(model, now);
        }
    }

    /// Those that it may show before its name changes, the rest pose as None.
    pub fn clips(&self, model: &Model) -> Vec<Option<usize>> {
        let shown = [Some(self.playing), self.fading.map(|(playing, _)| playing)]
            .into_iter()
            .flatten()
            .map(|playing| playing.clip);
        shown.chain(model.activity(&self.name).map(Some)).collect()
    }

    /// Whether its clip is over or has just come round, and whether that loops.
    pub fn ending(&self, model: &Model, now: f64) -> (bool, bool) {
        let Some(clip) = self.playing.clip.map(|clip| &model.clips[clip]) else { return (true, false) };
        let (played, length) = (now - self.playing.start, clip.length().max(1e-6));
        (if clip.looped { played % length < f64::from(TICK) } else { played >= length }, clip.looped)
    }

    pub fn is_at_rest(&self) -> bool {
        self.playing.clip.is_none() && self.fading.is_none()
    }

    pub fn is_moving(&self, model: &Model, now: f64) -> bool {
        self.fading.is_some()
            || self.playing.clip.is_some_and(|clip| model.clips[clip].is_moving_after(now - self.playing.start))
    }

    pub fn pose(&self, model: &Model, now: f64) -> Vec<Affine3A> {
        model.skeleton.skinning(&self.locals(model, now))
    }

    pub fn locals(&self, model: &Model, now: f64) -> Vec<LocalPose> {
        if let Some(time) = self.held {
            return model.skeleton.locals(self.playing.clip.map(|clip| (&model.clips[clip], time)));
        }
        let mut locals = self.playing.locals(model, now);
        if let Some((before, since)) = self.fading.filter(|(_, since)| now - since < FADE) {
            let share = ((now - since) / FADE).max(0.0) as f32;
            locals
                .iter_mut()
                .zip(before.locals(model, now))
                .for_each(|(local, old)| *local = old.blended(*local, share));
        }
        locals
    }
}
