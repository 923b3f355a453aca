use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};
use transom_codecs::aurora::{self, Effect};
use transom_codecs::sprite::Sprite;
use transom_core::Dialect::{self, Spirit, Xash};
use transom_world::particles::{
    EffectPreview, Ground, Particle, ParticleSimulation, PoolEstimate, PreviewSettings, Sampler, Source, Surroundings,
    SystemId, Void,
};

const FLOOR: Ground = Ground(-32.0);

fn effect(dialect: Dialect, top: &str, source: &str, dot: &str) -> Arc<Effect> {
    let text = format!(
        "{top} maintype source source {{ spraytype dot {source} }} dot {{ sprite s {dot} }} glow {{ sprite s lifetime \
         9 }}"
    );
    Effect::link(aurora::read(text.as_bytes(), dialect).unwrap(), |_| Sprite::placeholder()).into()
}

/// A swarm of one.
struct System(ParticleSimulation, SystemId);

impl System {
    fn new(effect: Arc<Effect>, sampler: Sampler) -> Self {
        let mut swarm = ParticleSimulation::new(effect);
        let id = swarm.add(sampler, Source::AT_ORIGIN, &Void);
        Self(swarm, id)
    }

    /// Oldest first.
    fn particles(&self) -> Vec<Particle<'_>> {
        let mut all = Vec::from_iter(self.0.particles());
        all.sort_by_key(Particle::serial);
        all
    }

    fn named(&self, name: &str) -> Vec<Particle<'_>> {
        self.particles()
            .into_iter()
            .filter(|particle| self.0.effect().script.types[particle.kind].name == name)
            .collect()
    }

    fn slots_used(&self) -> usize {
        self.0.slots_used(self.1)
    }

    fn is_spent(&self) -> bool {
        self.0.is_spent(self.1)
    }
}

fn system(dialect: Dialect, top: &str, source: &str, dot: &str) -> System {
    System::new(effect(dialect, top, source, dot), Sampler::Midpoint)
}

/// With random ranges and no limit.
fn after(steps: u32, source: &str, dot: &str) -> System {
    run(
        System::new(effect(Spirit, "particles auto", source, dot), Sampler::seeded(1)),
        steps,
        Source::AT_ORIGIN,
        &FLOOR,
    )
}

fn run(mut system: System, steps: u32, source: Source, surroundings: &impl Surroundings) -> System {
    system.0.drive(system.1, source, false);
    (0..steps).for_each(|_| system.0.step(surroundings));
    system
}

fn first_velocity(dialect: Dialect, spray: &str, dot: &str, rotation: Quat) -> Vec3 {
    let system = system(dialect, "", &format!("sprayrate -1 {spray}"), &format!("lifetime 1 {dot}"));
    run(system, 2, Source { rotation, ..Source::AT_ORIGIN }, &Void).particles()[1].velocity.round()
}

#[test]
fn the_families_spray_and_blow_their_own_ways() {
    let (still, left, down) =
        (Quat::IDENTITY, Quat::from_rotation_z(90f32.to_radians()), Quat::from_rotation_y(30f32.to_radians()));
    let (force, wind) = ("sprayforce 100", "drag 64 windstrength 100");
    let cases = [
        ("spraypitch 90", still, [0, 0, 100], [0, 0, -100]),
        ("sprayyaw 90", still, [0, -100, 0], [0, 100, 0]),
        ("", left, [0, 100, 0], [0, 100, 0]),
        ("", down, [87, 0, -50], [87, 0, -50]),
    ];
    for (keys, rotation, spirit, xash) in cases {
        let found = [Spirit, Xash]
            .map(|dialect| first_velocity(dialect, &format!("{force} {keys}"), "", rotation).as_ivec3().to_array());
        assert_eq!(found, [spirit, xash], "{keys}");
    }
    for (yaw, spirit, xash) in
        [(0, [100, 0, 0], [100, 0, 0]), (1, [100, -2, 0], [-2, 100, 0]), (90, [0, -100, 0], [-100, 0, 0])]
    {
        let found = [Spirit, Xash]
            .map(|dialect| first_velocity(dialect, "", &format!("{wind} windyaw {yaw}"), still).as_ivec3().to_array());
        assert_eq!(found, [spirit, xash], "windyaw {yaw}");
    }
    assert_eq!(first_velocity(Spirit, "", "windstrength 100", still), Vec3::ZERO, "wind needs drag");
}

#[test]
fn one_spawn_a_step_overlays_take_slots_and_the_pool_caps_both() {
    let slots = |top, dot| run(system(Spirit, top, "sprayrate 3000", dot), 200, Source::AT_ORIGIN, &Void).slots_used();
    assert_eq!(slots("particles 999", "lifetime 1"), 1 + 65);
    assert_eq!(slots("particles 999", "lifetime 1 overlaytype glow"), 1 + 130);
    assert_eq!(slots("particles 10", "lifetime 1 overlaytype glow"), 10);
    assert_eq!(slots("", ""), 2, "with no lifetime, a particle dies at its first update");
    assert_eq!(slots("", "lifetime -1"), 100);
}

#[test]
fn gravity_pulls_up_and_ramps_run_to_their_ends() {
    let system = system(
        Xash,
        "",
        "sprayrate -1",
        "lifetime 1 gravity 64 startsize 2 endsize 10 startred 0 startangle 350 angledelta 40",
    );
    let system = run(system, 33, Source::AT_ORIGIN, &Void);
    let dot = system.particles()[1];
    let red = dot.layers(&system.0.effect().script).next().unwrap().color.x;
    assert_eq!((dot.position.z, dot.size, red, dot.angle), (64.0 * 528.0 / 4096.0, 6.0, 0.5, 10.0));
}

#[test]
fn a_bouncing_particle_never_sinks_through_the_floor() {
    let mut system =
        system(Spirit, "particles 2", "sprayrate -1", "lifetime 9 gravity -400 bounce 0.5 bouncefriction 0.2");
    let mut bounced = false;
    for _ in 0..500 {
        system = run(system, 1, Source::AT_ORIGIN, &FLOOR);
        assert!(system.particles()[1].position.z >= -32.0);
        bounced |= system.particles()[1].velocity.z > 50.0;
    }
    assert!(bounced);
}

#[test]
fn a_top_level_lifetime_or_kill_condition_ends_a_system_for_good() {
    let spent = |dialect, top| {
        run(system(dialect, top, "sprayrate 10", "lifetime 0.5"), 128, Source::AT_ORIGIN, &FLOOR).is_spent()
    };
    assert_eq!([spent(Xash, "lifetime 1"), spent(Xash, "killcondition empty")], [true; 2]);
    assert_eq!([spent(Spirit, "lifetime 1"), spent(Xash, "killcondition solid")], [false; 2]);
    let off =
        run(system(Spirit, "", "sprayrate 10", "lifetime 1"), 64, Source { on: false, ..Source::AT_ORIGIN }, &Void);
    assert_eq!(off.slots_used(), 0);
}

#[test]
fn blending_and_draw_conditions_follow_the_dialect() {
    let colors = |dialect, keys: &str| {
        let dot = format!("lifetime 1 startsize 1 startred 4 startalpha 0.5 {keys}");
        let mut rehearsal = EffectPreview::new(
            effect(dialect, "", "sprayrate -1", &dot),
            PreviewSettings { height: 1.0, ..PreviewSettings::default() },
        );
        rehearsal.go_to(1);
        Vec::from_iter(rehearsal.batch(false).quads.iter().map(|(_, quad)| quad.color))
    };
    assert_eq!(colors(Spirit, ""), [Vec4::new(1.0, 0.5, 0.5, 0.0)]);
    assert_eq!(colors(Xash, ""), [Vec4::new(0.5, 0.5, 0.5, 0.0)]);
    assert_eq!(colors(Spirit, "rendermode texture"), [Vec4::new(1.0, 0.5, 0.5, 1.0)]);
    assert_eq!(colors(Xash, "rendermode texture"), [Vec4::splat(0.5)]);
    assert_eq!(colors(Spirit, "drawcondition solid overlaytype glow"), [Vec4::new(1.0, 1.0, 1.0, 0.0)]);
    assert_eq!([Spirit, Xash].map(|dialect| colors(dialect, "startsize -1").len()), [1, 0]);
}

#[test]
fn a_burst_emits_exactly_its_count_once_or_at_its_rate_or_when_told() {
    let mut once = after(100, "sprayburst 137", "lifetime 9");
    assert_eq!(
        [once.named("dot").len(), after(100, "sprayburst 7 sprayrate 2", "lifetime 9").named("dot").len()],
        [137, 21]
    );
    [None, Some(5)].into_iter().for_each(|count| once.0.burst(once.1, count));
    assert_eq!(once.named("dot").len(), 137 * 2 + 5);
}

#[test]
fn an_exact_rate_is_kept_and_several_sprays_and_emitters_run_side_by_side() {
    let both = after(128, "sprayrate 1000.5 sprayexact 1 addspray glow sprayrate 10 sprayexact 1", "lifetime 9");
    assert_eq!([both.named("dot").len(), both.named("glow").len()], [2001, 20]);
    let added = run(system(Spirit, "addemitter dot", "", "spraytype glow sprayburst 3"), 9, Source::AT_ORIGIN, &Void);
    assert_eq!(["source", "dot", "glow"].map(|name| added.named(name).len()), [1, 1, 3]);
}

#[test]
fn births_fill_a_box_a_sphere_a_disc_or_a_cone_evenly() {
    let born = |keys: &str| {
        Vec::from_iter(
            after(1, &format!("sprayburst 4000 {keys}"), "")
                .named("dot")
                .iter()
                .map(|particle| particle.position + particle.velocity),
        )
    };
    type Measure = fn(&Vec3) -> f32;
    let measures: [(&str, Measure, f32); 4] = [
        (
            "sprayshape box spraysize 10 spraysizey 20 spraysizez 5",
            |point| (*point / Vec3::new(10.0, 20.0, 5.0)).abs().max_element(),
            0.125,
        ),
        ("sprayshape sphere spraysize 10", |point| point.length() / 10.0, 0.125),
        ("sprayshape disc spraysize 10", |point| point.length() / 10.0 + point.z.abs() * 99.0, 0.25),
        ("sprayforce 1 spraypitch 90 spraycone 10", |point| point.angle_between(Vec3::Z).to_degrees() / 10.0, 0.25),
    ];
    for (keys, measure, inner_share) in measures {
        let all = Vec::from_iter(born(keys).iter().map(measure));
        let (furthest, inner) =
            (all.iter().copied().fold(0.0, f32::max), all.iter().filter(|reach| **reach < 0.5).count() as f32 / 4000.0);
        assert!((0.97..1.01).contains(&furthest) && (inner - inner_share).abs() < 0.03, "{keys}: {furthest} {inner}");
    }
}

#[test]
fn a_rockets_trail_points_backwards_at_every_heading() {
    for (pitch, yaw) in
        [-90, -40, 0, 25, 90].into_iter().flat_map(|pitch| (0..360).step_by(45).map(move |yaw| (pitch, yaw)))
    {
        let launch = format!("sprayburst 1 sprayforce 100 spraypitch {pitch} sprayyaw {yaw}");
        let flying = after(
            3,
            &launch,
            "lifetime 9 spraytype glow sprayburst 1 sprayspace parent sprayyaw 180 sprayforce 10 sprayinherit 0",
        );
        assert!(
            flying.named("glow")[0].velocity.abs_diff_eq(flying.named("dot")[0].velocity / -10.0, 1e-3),
            "{pitch} {yaw}"
        );
    }
}

#[test]
fn a_share_of_velocity_is_inherited_and_acceleration_is_a_vector() {
    for dialect in [Spirit, Xash] {
        let still =
            run(system(dialect, "", "sprayrate -1 sprayinherit 0.25", "lifetime 9"), 1, Source::AT_ORIGIN, &Void);
        let moved = run(still, 1, Source { position: Vec3::Y, ..Source::AT_ORIGIN }, &Void);
        assert_eq!(moved.named("dot")[1].velocity, Vec3::Y * 16.0);
    }
    assert_eq!(
        after(65, "sprayburst 1", "lifetime 9 accelx 8 accely -4 accelz 2 gravity 1").named("dot")[0].velocity,
        Vec3::new(8.0, -4.0, 3.0)
    );
}

#[test]
fn a_grenade_splits_on_impact_and_a_shell_as_it_dies() {
    let grenade = "lifetime 9 gravity -320 maxhits 1 spraytype glow sprayon collision sprayburst 6 sprayspace parent \
                   sprayforce 50 sprayinherit 0";
    let [falling, landed] = [20, 40].map(|steps| after(steps, "sprayburst 1", grenade));
    assert_eq!(
        [&falling, &landed].map(|system| [system.named("dot").len(), system.named("glow").len()]),
        [[1, 0], [0, 6]]
    );
    assert!(
        landed
            .named("glow")
            .iter()
            .all(|particle| particle.velocity.abs_diff_eq(Vec3::Z * 50.0, 1e-3) && particle.position.z > -32.0)
    );
    let shell = |steps| {
        after(steps, "sprayburst 1", "lifetime 0.5 spraytype glow sprayon death sprayburst 9").named("glow").len()
    };
    assert_eq!([33, 34, 99].map(shell), [0, 9, 9]);
}

#[test]
fn a_prewarmed_effect_is_as_if_it_had_run_and_others_in_its_swarm_make_no_difference() {
    let start = |top| {
        System::new(
            effect(Spirit, top, "sprayrate 5..40 sprayforce 9..99", "lifetime 0.5..2 gravity -99 bounce 0.1..0.9"),
            Sampler::seeded(3),
        )
    };
    let state = |system: System| {
        let own = system.particles().into_iter().filter(|particle| particle.system == system.1);
        Vec::from_iter(own.map(|particle| (particle.position, particle.age)))
    };
    let later = |system| state(run(system, 32, Source::AT_ORIGIN, &FLOOR));
    let mut crowded = start("");
    crowded.0.add(Sampler::seeded(4), Source::AT_ORIGIN, &Void);
    let [plain, crowded] = [start(""), crowded].map(|system| later(run(system, 128, Source::AT_ORIGIN, &Void)));
    assert!(plain.len() > 9 && plain == later(start("prewarm 2")) && plain == crowded);
}

#[test]
fn scrubbing_gives_the_same_picture_and_the_need_is_just_enough() {
    let staging = PreviewSettings { seed: 5, motion: transom_world::particles::Motion::Moving, height: 1.0 };
    let limited = |pool: usize| {
        effect(
            Spirit,
            &format!("particles {pool}"),
            "sprayrate 10 sprayforce 0..50",
            "lifetime 2 startsize 1 overlaytype glow",
        )
    };
    let PoolEstimate::Slots(need) = PoolEstimate::of(&limited(5).script, staging) else { panic!("it is bounded") };
    let [mut enough, mut short] = [need, need - 2].map(|pool| EffectPreview::new(limited(pool), staging));
    let pictures = [100, 400, 100].map(|step| (enough.go_to(step), short.go_to(step), enough.batch(false).quads).2);
    assert!(pictures[0] == pictures[2] && pictures[0] != pictures[1]);
    assert_eq!(
        [&enough, &short].map(|preview| preview.history[399].refused.iter().any(|count| *count > 0)),
        [false, true]
    );
}

#[test]
fn runaway_scripts_meet_the_cap() {
    let breeding =
        "lifetime 9 spraytype dot sprayrate 1e12 sprayexact 1 sprayburst 1e12 startangle 1e30 angledelta 1e30";
    let full = after(4, "sprayburst 1e9", breeding);
    assert!(full.slots_used() == aurora::MAX_POOL && (0.0..=360.0).contains(&full.named("dot")[0].angle));
    assert_eq!(PoolEstimate::of(&full.0.effect().script, PreviewSettings::default()), PoolEstimate::Unbounded);
}
