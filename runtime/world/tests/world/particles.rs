use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};
use transom_formats::aurora::Dialect::{Spirit, Xash};
use transom_formats::aurora::{self, Contents, Dialect, Effect};
use transom_formats::sprite::Sprite;
use transom_world::TICK;
use transom_world::particles::{Sampler, Source, Surroundings, System, Void};

fn system(dialect: Dialect, top: &str, source: &str, dot: &str) -> System {
    let text = format!(
        "{top} maintype source {{ name source spraytype dot {source} }} {{ name dot sprite s {dot} }} {{ name glow sprite s }}"
    );
    let script = aurora::read(text.as_bytes(), dialect).unwrap();
    System::new(Arc::new(Effect::link(script, |_| Sprite::placeholder())), Sampler::Midpoint)
}

fn run(mut system: System, steps: u32, source: Source, surroundings: &impl Surroundings) -> System {
    (0..steps).for_each(|_| system.step(TICK, &source, surroundings));
    system
}

fn first_velocity(dialect: Dialect, spray: &str, dot: &str, rotation: Quat) -> Vec3 {
    let system = system(dialect, "", &format!("sprayrate -1 {spray}"), &format!("lifetime 1 {dot}"));
    run(system, 2, Source { rotation, ..Source::AT_ORIGIN }, &Void).particles()[1].velocity.round()
}

struct Floor;

impl Surroundings for Floor {
    fn trace(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        (from.z >= -32.0 && to.z < -32.0).then(|| (from.lerp(to, (from.z + 32.0) / (from.z - to.z)), Vec3::Z))
    }

    fn contents(&self, point: Vec3) -> Contents {
        if point.z < -32.0 { Contents::Solid } else { Contents::Empty }
    }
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
        let found =
            [Spirit, Xash].map(|it| first_velocity(it, &format!("{force} {keys}"), "", rotation).as_ivec3().to_array());
        assert_eq!(found, [spirit, xash], "{keys}");
    }
    for (yaw, spirit, xash) in
        [(0, [100, 0, 0], [100, 0, 0]), (1, [100, -2, 0], [-2, 100, 0]), (90, [0, -100, 0], [-100, 0, 0])]
    {
        let found = [Spirit, Xash]
            .map(|it| first_velocity(it, "", &format!("{wind} windyaw {yaw}"), still).as_ivec3().to_array());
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
    let dot = &system.particles()[1];
    assert_eq!((dot.position.z, dot.size, dot.layer.color.x, dot.angle), (64.0 * 528.0 / 4096.0, 6.0, 0.5, 10.0));
}

#[test]
fn a_bouncing_particle_never_sinks_through_the_floor() {
    let mut system =
        system(Spirit, "particles 2", "sprayrate -1", "lifetime 9 gravity -400 bounce 0.5 bouncefriction 0.2");
    let mut bounced = false;
    for _ in 0..500 {
        system = run(system, 1, Source::AT_ORIGIN, &Floor);
        assert!(system.particles()[1].position.z >= -32.0);
        bounced |= system.particles()[1].velocity.z > 50.0;
    }
    assert!(bounced);
}

#[test]
fn a_top_level_lifetime_or_kill_condition_ends_a_system_for_good() {
    let spent = |dialect, top| {
        run(system(dialect, top, "sprayrate 10", "lifetime 0.5"), 128, Source::AT_ORIGIN, &Floor).is_spent()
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
        let system = run(
            system(dialect, "", "sprayrate -1", &format!("lifetime 1 startsize 1 startred 4 startalpha 0.5 {keys}")),
            1,
            Source::AT_ORIGIN,
            &Floor,
        );
        system.quads(1.0, Vec3::X, Vec3::ONE, &Floor).iter().map(|(_, quad)| quad.color).collect::<Vec<_>>()
    };
    assert_eq!(colors(Spirit, ""), [Vec4::new(1.0, 0.5, 0.5, 0.0)]);
    assert_eq!(colors(Xash, ""), [Vec4::new(0.5, 0.5, 0.5, 0.0)]);
    assert_eq!(colors(Spirit, "rendermode texture"), [Vec4::new(1.0, 0.5, 0.5, 1.0)]);
    assert_eq!(colors(Xash, "rendermode texture"), [Vec4::splat(0.5)]);
    assert_eq!(colors(Spirit, "drawcondition solid overlaytype glow"), [Vec4::new(1.0, 1.0, 1.0, 0.0)]);
    assert_eq!([Spirit, Xash].map(|it| colors(it, "startsize -1").len()), [1, 0]);
}
