use glam::DVec3;
use transom_core::Transform;
use transom_level::{Brush, Entity, Kind, Level, Object, Placement};
use transom_scene::visibility::{ENCLOSURE, OUTDOOR};

pub fn placed(position: [f64; 3], pitch: f64, yaw: f64) -> Transform {
    Transform { rotation: DVec3::new(pitch, yaw, 0.0), ..Transform::at(position.into()) }
}

pub fn brush(name: &str, from: [f64; 3], to: [f64; 3], material: &str) -> Object {
    Object::new(
        name,
        Kind::Brush(Brush::cuboid(
            from.into(),
            to.into(),
            &format!("starter/materials/{material}{}", if material.contains('.') { "" } else { ".png" }).into(),
        )),
    )
}

pub fn prop(name: &str, position: [f64; 3], yaw: f64, clip: &str) -> Object {
    let model = format!("starter/models/{}.dse", name.to_lowercase()).into();
    Object::new(
        name,
        Kind::Model(Placement { clip: clip.into(), ..Placement::new(&model, placed(position, 0.0, yaw)) }),
    )
}

pub fn emitter(name: &str, position: [f64; 3], yaw: f64) -> Object {
    let script = format!("starter/effects/{}.aur", name.to_lowercase());
    Object::new(name, Kind::Entity(Entity::new("emitter", placed(position, 0.0, yaw)).with("script", script)))
}

fn sun_and_start(sun: [f64; 3], start: [f64; 3], yaw: f64) -> [Object; 2] {
    [("sun", placed(sun, -48.0, 62.0)), ("player_start", placed(start, 0.0, yaw))]
        .map(|(class, transform)| Object::new("", Kind::Entity(Entity::new(class, transform))))
}

pub fn empty() -> Level {
    Level::from_objects(sun_and_start([-3.0, 4.0, -3.0], [0.0, 0.0, 2.0], 0.0))
}

/// A courtyard whose near walls are low, so that the editor's first view looks in over them.
pub fn room() -> Level {
    let mut objects = vec![
        brush("Floor", [-7.0, -0.5, -6.0], [7.0, 0.0, 6.0], "worn_paving.material"),
        brush("North wall", [-7.5, -0.5, -6.5], [7.5, 4.5, -6.0], "rough_brick.material"),
        brush("West wall", [-7.5, -0.5, -6.0], [-7.0, 4.5, 6.5], "plaster"),
        brush("South parapet", [-7.0, -0.5, 6.0], [7.5, 1.25, 6.5], "concrete"),
        brush("East parapet", [7.0, -0.5, -6.0], [7.5, 1.25, 6.0], "concrete"),
        brush("Terrace", [-7.0, 0.0, -6.0], [-1.0, 1.25, -2.5], "concrete"),
        brush("Canopy", [-7.0, 4.25, -6.0], [-1.0, 4.5, -2.5], "planks"),
        brush("1 m block", [3.5, 0.0, 2.0], [4.5, 1.0, 3.0], "measure_orange"),
        brush("Half-metre step", [2.5, 0.0, 2.0], [3.5, 0.5, 3.0], "measure_grey"),
        brush("2 m block", [4.5, 0.0, 1.0], [6.5, 2.0, 3.0], "measure_blue"),
        brush("Fuse box", [-7.0, 1.75, 1.0], [-6.75, 2.5, 1.5], "steel.material"),
        brush("Lamp", [-4.25, 4.125, -4.5], [-3.25, 4.25, -4.25], "lamp.material"),
    ];
    objects.extend((0..4).map(|step| {
        let (top, front) = (0.25 * f64::from(step + 1), -0.5 - 0.5 * f64::from(step));
        brush(&format!("Step {}", step + 1), [-5.0, 0.0, front - 0.5], [-2.5, top, front], "concrete")
    }));
    objects.extend([
        prop("Pillar", [-1.5, 1.25, -3.0], 0.0, ""),
        prop("Pillar", [-6.0, 1.25, -3.0], 0.0, ""),
        prop("Bench", [-3.75, 1.25, -5.25], 0.0, ""),
        prop("Crate", [4.5, 0.0, -5.0], 0.0, ""),
        prop("Crate", [5.75, 0.0, -4.75], 15.0, ""),
        prop("Crate", [5.0, 1.0, -5.0], -15.0, ""),
        prop("Barrel", [3.25, 0.0, -5.25], 0.0, ""),
        prop("Barrel", [-6.25, 0.0, 4.0], 0.0, ""),
        prop("Brazier", [1.5, 0.0, -2.0], 0.0, ""),
        prop("Figure", [-1.0, 0.0, 0.25], -150.0, "wave"),
        emitter("Fire", [1.5, 1.0, -2.0], 0.0),
        emitter("Smoke", [1.5, 2.0, -2.0], 0.0),
        emitter("Sparks", [-6.625, 2.25, 1.25], 0.0),
    ]);
    let decal = |material: &str, position, side: f64, yaw| {
        let transform = Transform { scale: DVec3::new(side, side, 0.5), ..placed(position, -90.0, yaw) };
        Entity::new("decal", transform).with("material", format!("starter/decals/{material}.png"))
    };
    let entities = [
        Entity::new("point_light", placed([1.5, 1.75, -2.0], 0.0, 0.0))
            .with("color", vec![1.0, 0.66, 0.36])
            .with("range", 6.0)
            .with("shadows", false),
        Entity::new("spot_light", placed([-3.75, 4.0, -4.375], -90.0, 0.0))
            .with("cone", 110.0)
            .with("range", 7.0)
            .with("brightness", 3.0),
        Entity::new("clouds", placed([3.0, 6.0, -4.0], 0.0, 60.0)),
        decal("stain", [1.5, 0.0, -2.0], 3.0, 0.0),
        decal("arrow", [-3.75, 0.0, 0.75], 1.5, 0.0),
    ];
    objects.extend(entities.map(|entity| Object::new("", Kind::Entity(entity))));
    objects.push(prop("Ball", [4.0, 1.0, 2.5], 0.0, ""));
    objects.extend(sun_and_start([5.0, 6.0, -4.0], [1.5, 0.0, 4.75], 20.0));
    let mut level = Level::from_objects(objects);
    std::sync::Arc::make_mut(&mut level.settings).properties.insert(ENCLOSURE.into(), OUTDOOR.into());
    level
}
