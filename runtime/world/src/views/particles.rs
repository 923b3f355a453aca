//! Which emitters a frame wakes and draws. It goes by what is really in view, so turning culling off changes no picture.

use std::sync::Arc;

use foldhash::HashMap;
use transom_core::{Bounds, Id};

use super::ViewCamera;
use super::shadows::Quality;
use crate::entities::Entities;
use crate::particles::ParticleBatch;
use crate::scene::StaticScene;
use crate::sim::Simulation;
use crate::sim::effects::{self, Showing, Sleeper};

/// In its own sizes. From further away a particle is about one pixel of a large picture.
const FURTHEST: f32 = 1200.0;
/// Over this share of the way to where it is no longer drawn, an emitter fades.
const FADE: f32 = 0.2;

/// What the emitters in view may cost together, in plain particles. The smallest on the screen give way.
fn budget(quality: Quality) -> f32 {
    [12_000.0, 24_000.0, 48_000.0][quality as usize]
}

/// How far away it is, in the size of its particles.
fn rank(sleeper: &Sleeper, view: &ViewCamera) -> f32 {
    let eye = view.camera.position;
    // Of those that the eye is within, the nearest comes first.
    (sleeper.reach.distance_to(eye) + sleeper.reach.center().distance(eye) * 0.05) / sleeper.size.max(1e-3)
}

/// The largest on the screen first, each with how strongly it shows.
fn wanted(sim: &Simulation, views: &[ViewCamera], quality: Quality) -> Vec<(Id, f32)> {
    let (mut ranked, furthest) = (Vec::new(), FURTHEST * sim.effects.largest_particle());
    for view in views {
        let is_near = |[min, max]: [_; 2]| Bounds { min, max }.distance_to(view.camera.position) < furthest;
        let in_view = sim.effects.sleepers(|bounds| is_near(bounds) && view.real_cull().touches(bounds));
        ranked.extend(in_view.into_iter().map(|sleeper| (rank(&sleeper, view), sleeper)));
    }
    // Their particles may come out anywhere.
    for portal in &sim.portals {
        let opening = Bounds::around(portal.poses[0].translation, portal.half.length());
        let at_it = sim.effects.sleepers(|[min, max]| opening.touches(Bounds { min, max }));
        ranked.extend(at_it.into_iter().map(|sleeper| (rank(&sleeper, &views[0]).min(FURTHEST / 2.0), sleeper)));
    }
    ranked.sort_unstable_by(|one, other| one.1.id.cmp(&other.1.id).then(one.0.total_cmp(&other.0)));
    ranked.dedup_by_key(|(_, sleeper)| sleeper.id);
    ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
    let mut spent = 0.0;
    let first_left_out = ranked.iter().find(|(_, sleeper)| {
        spent += sleeper.cost;
        spent - sleeper.cost >= budget(quality)
    });
    let cutoff = first_left_out.map_or(FURTHEST, |(rank, _)| rank.min(FURTHEST));
    let shown = ranked.into_iter().take_while(|(rank, _)| *rank < cutoff);
    shown.map(|(rank, sleeper)| (sleeper.id, ((1.0 - rank / cutoff) / FADE).min(1.0))).collect()
}

/// A drawing wakes none, and shows those that are awake.
pub(super) fn batches(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    views: &[ViewCamera],
    quality: Quality,
) -> Vec<Arc<ParticleBatch>> {
    let strengths = views[0].camera.flat_height.is_none().then(|| {
        let wanted = wanted(sim, views, quality);
        effects::wake(scene, entities, sim, wanted.iter().map(|(id, _)| *id));
        HashMap::from_iter(wanted)
    });
    effects::particle_batches(scene, entities, sim, |&Showing { bounds, sleeper, .. }| {
        let strength = sleeper.zip(strengths.as_ref()).map_or(1.0, |(id, all)| all.get(&id).copied().unwrap_or(0.0));
        if strength > 0.0 && views.iter().any(|view| view.real_cull().touches(bounds.into())) { strength } else { 0.0 }
    })
}
