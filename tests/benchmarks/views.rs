//! CPU time for culling and choosing levels of detail among 100,000 models, and for posing 200 figures of 41 bones.

#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use timing::{Spread, on_thread};
use transom::Setup;
use transom_assets::{Assets, Memory};
use transom_codecs::dse::{self, Animation, Dse};
use transom_core::model::{Bone, Influence, LocalPose, Mesh, Part};
use transom_core::{AssetPath, Bounds, Transform};
use transom_geometry::Camera;
use transom_level::{Kind, Level, Object, Placement};
use transom_world::{ViewSettings, World};

const PROPS: [&str; 5] = ["barrel", "bench", "brazier", "crate", "pillar"];
const BONES: usize = 41;

fn world(files: Vec<(AssetPath, Vec<u8>)>, models: impl Iterator<Item = Placement>) -> World {
    let (setup, level) =
        (Setup::new(&[]), Level::from_objects(models.map(|model| Object::new("", Kind::Model(model)))));
    let assets = Assets::new(vec![Arc::new(Memory::from_iter(files)), transom_starter::built_in()]);
    World::new(&transom_bake::bake(&level, &setup.environment.schemas, &assets), &assets, &setup.registry)
}

/// With no sun, a frame is one view.
fn report(what: &str, world: &mut World, camera: impl Fn(f32) -> Camera) {
    let (mut times, mut shown) = (Vec::new(), 0);
    for step in 0..600 {
        world.run_for(1.0 / 60.0);
        let (time, frame) = on_thread(|| black_box(world.frame(&ViewSettings::new(camera(step as f32), 16.0 / 9.0))));
        times.push(time);
        shown += frame.main.copies.iter().map(|copies| copies.places().count()).sum::<usize>();
    }
    println!("{what}, {} in view: {}", shown / 600, Spread::of(times));
}

fn scatter(spacing: f64) {
    let path = |prop: &str| format!("starter/models/{prop}.dse");
    let lods = r#"{"format": "transom-model-setup", "format_version": 1,
        "lods": [{"from": 100, "generated": 0.5}, {"from": 200, "generated": 0.2}]}"#;
    let files = PROPS.map(|prop| ((path(prop) + ".setup").into(), lods.into()));
    let copy = |index: usize| {
        let at = DVec3::new((index % 316) as f64 - 158.0, 0.0, (index / 316) as f64 - 158.0) * spacing;
        Placement::new(&path(PROPS[index % PROPS.len()]).into(), Transform::at(at))
    };
    let walk = |step: f32| Camera::new(Vec3::new(step * 0.1, 1.7, 0.0), step * 0.02, 0.0);
    report(&format!("100,000 models {spacing} m apart"), &mut world(files.into(), (0..100_000).map(copy)), walk);
}

fn figure() -> Dse {
    let pose = |angle: f32| LocalPose::rigid(Vec3::Y * 0.04, Quat::from_rotation_x(angle));
    let bone = |index: usize| Bone { name: index.to_string(), parent: index.checked_sub(1), rest: pose(0.0) };
    let frames = (0..60).map(|frame| (0..BONES).map(|bone| pose(((frame + bone) as f32 * 0.1).sin() * 0.2)).collect());
    let mut mesh = Mesh::cuboid(Bounds::around(Vec3::ZERO, 0.3));
    mesh.influences = (0..mesh.vertices.len()).map(|index| Influence::rigid(index as u16)).collect();
    let sway = Animation {
        name: "sway".into(),
        looped: true,
        frames_per_second: 30,
        activity: String::new(),
        weight: 1,
        frames: frames.collect(),
    };
    Dse {
        skins: vec![vec!["plaster".into()]],
        lods: vec![vec![Part::new(mesh, 0)]],
        bones: (0..BONES).map(bone).collect(),
        animations: vec![sway],
        ..Dse::default()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    [1.5, 3.0, 10.0].into_iter().for_each(scatter);
    let copy = |index: u32| Placement {
        clip: "sway".into(),
        ..Placement::new(
            &"a.dse".into(),
            Transform::at(DVec3::new(f64::from(index % 20) - 10.0, 0.0, -f64::from(index / 20))),
        )
    };
    let mut crowd = world(vec![("a.dse".into(), dse::write(&figure())?)], (0..200).map(copy));
    report("200 figures of 41 bones", &mut crowd, |_| Camera::new(Vec3::new(0.0, 1.7, 20.0), 0.0, 0.0));
    Ok(())
}
