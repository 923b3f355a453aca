//! What splines, shapes, blends, terrain and water become: in the picture, in the game, in merges and in exports.

use glam::{DVec3, Vec2, Vec3};
use transom::Session;
use transom::export::Format;
use transom_core::{Id, Role, Texture, Transform, Value};
use transom_document::{Dab, Motion, ops};
use transom_geometry::Solid;
use transom_level::foliage::{Footing, Sapling};
use transom_level::shape::Form;
use transom_level::spline::Purpose;
use transom_level::{Foliage, Kind, Level, Object, Shape, Spline, Terrain};
use transom_world::World;

use crate::support::scenes::*;
use crate::support::yard::{Yard, at, boxed, now};
use crate::support::*;

fn spline(purpose: Purpose, points: &[[f64; 3]], properties: &[(&str, Value)]) -> Spline {
    let properties = properties.iter().map(|(key, value)| ((*key).to_owned(), value.clone())).collect();
    Spline { properties, ..Spline::new(purpose, points.iter().copied().map(DVec3::from)) }
}

#[test]
fn any_sweep_or_shape_gives_closed_solids_or_a_refusal() {
    let (mut random, mut document) = (fastrand::Rng::with_seed(26), session(Level::default()).document);
    let mut made = [0; 2];
    for round in 0..400 {
        let mut point = || [(); 3].map(|()| f64::from(random.i8(-12..12)) / 2.0);
        let (points, size) = (Vec::from_iter((0..2 + round % 5).map(|_| point())), DVec3::from(point()).abs() + 0.25);
        let kind = if round % 4 == 0 {
            let mut shape = Shape::new(Form::ALL[random.usize(..6)], Transform { scale: size, ..Transform::default() });
            shape.properties.insert("thickness".into(), (random.f64() + 0.02).into());
            Kind::Shape(shape)
        } else {
            let profile = ["pipe", "beam", "rail", "kerb", "cornice"][random.usize(..5)];
            let own =
                [("profile", profile.into()), ("width", (random.f64().powi(3) + 0.02).into()), ("bend", 30.into())];
            let mut sweep = Spline { closed: random.u8(..4) == 0, ..spline(Purpose::Sweep, &points, &own) };
            sweep.points.iter_mut().for_each(|point| point.corner = random.bool());
            Kind::Spline(sweep)
        };
        if document.edit("Add", |tx| tx.add([Object::new("", kind.clone())])).is_ok() {
            let parts = Vec::from_iter(document.tree().children(*document.selection().first().unwrap()));
            assert!(parts.iter().all(|id| document.shapes().solid(*id).is_some_and(Solid::is_closed)), "{kind:?}");
            made[usize::from(round % 4 == 0)] += usize::from(!parts.is_empty());
            document.undo().unwrap();
        }
        assert!(document.level().objects.is_empty());
    }
    assert!(made[0] > 150 && made[1] > 90, "{made:?}");
}

/// Hills with a bush every 2 m, as objects 1 and 2.
fn thicket() -> Vec<Kind> {
    let mut terrain = Terrain::flat(2, 1.0);
    terrain.change_all(|_, at, sample| sample.set_height((at.x * 0.2).sin() * 2.0 + (at.y * 0.13).cos()));
    let properties = [("model".into(), "starter/plants/bush.dse".into()), ("keeps_out".into(), true.into())].into();
    let mut bushes = Foliage { properties, ..Foliage::default() };
    for cell in transom_level::foliage::span([-30, 30].map(glam::IVec2::splat)) {
        bushes.add(Sapling {
            at: cell.as_vec2() * 2.0,
            footing: Footing::TERRAIN,
            normal: Vec3::Y,
            scale: 1.0,
            yaw: 0.0,
        });
    }
    vec![Kind::Terrain(terrain), Kind::Foliage(bushes)]
}

/// As the game has them.
fn ground_and_plants(session: &mut Session) -> (Terrain, Foliage) {
    session.sync();
    let kind = |id| session.world().baked().objects.get(&Id(id)).unwrap().kind.clone();
    match (kind(1), kind(2)) {
        (transom_scene::SceneKind::Terrain(terrain), transom_scene::SceneKind::Foliage(foliage, _)) => {
            (terrain, foliage)
        }
        _ => panic!("they are of other kinds"),
    }
}

#[test]
fn a_road_or_a_river_that_is_moved_away_and_back_gives_the_same_ground_and_plants() {
    let (mut random, untouched) = (fastrand::Rng::with_seed(26), ground_and_plants(&mut session(level_of(thicket()))));
    for purpose in [Purpose::Road, Purpose::River, Purpose::Road] {
        let mut point = || [random.i8(-50..50), random.i8(-2..3), random.i8(-50..50)].map(f64::from);
        let road = Kind::Spline(spline(purpose, &[point(), point(), point()], &[]));
        let mut session = session(level_of(thicket().into_iter().chain([road])));
        let first = ground_and_plants(&mut session);
        assert!(first.0 != untouched.0 && first.1.stem_count() < untouched.1.stem_count() - 20);
        for offset in [point(), point()].map(DVec3::from) {
            session.document.edit("Move", |tx| ops::apply_motion(tx, [Id(3)], Motion::Move(offset))).unwrap();
            let moved = ground_and_plants(&mut session);
            assert!(
                moved != first
                    && moved == ground_and_plants(&mut crate::support::session(session.document.level().clone()))
            );
            session.document.edit("Move", |tx| ops::apply_motion(tx, [Id(3)], Motion::Move(-offset))).unwrap();
            assert!(ground_and_plants(&mut session) == first);
        }
        session.document.select([Id(3)]);
        session.document.transact(ops::delete_selected).unwrap();
        assert!(ground_and_plants(&mut session) == untouched);
    }
}

#[test]
fn plants_keep_out_of_brushes_water_and_exclusion_volumes() {
    let [min, max] = [[-3.0, -9.0, -3.0], [3.0, 9.0, 3.0]];
    let obstacles = [
        block(min, max, GREY),
        block(min, max, "starter/tools/water.png"),
        Kind::Entity(boxed("foliage_exclusion", min, max)),
    ];
    for obstacle in obstacles {
        let mut session = session(level_of(thicket().into_iter().chain([obstacle])));
        assert_eq!(ground_and_plants(&mut session).1.stem_count(), 61 * 61 - 9);
        session.document.edit("Move", |tx| ops::apply_motion(tx, [Id(3)], Motion::Move(DVec3::Y * 30.0))).unwrap();
        assert_eq!(ground_and_plants(&mut session).1.stem_count(), 61 * 61);
    }
}

#[test]
fn plants_go_with_the_brush_that_they_stand_on() {
    let mut document = session(level_of([floor()])).document;
    let bushes = document.transact(|tx| ops::add_species(tx, &"starter/plants/bush.dse".into())).unwrap();
    let tree = Sapling { at: Vec2::X, footing: Footing::at(0.0), normal: Vec3::Y, scale: 1.0, yaw: 0.0 };
    document.edit("Plant", |tx| ops::change_foliage(tx, bushes, |foliage| foliage.add(tree))).unwrap();
    document.edit("Move", |tx| ops::apply_motion(tx, [Id(1)], Motion::Move(DVec3::new(40.0, 2.0, 0.0)))).unwrap();
    let moved = document.object(bushes).unwrap().foliage().unwrap().raised_roots([-99.0, 99.0].map(Vec2::splat));
    assert_eq!(Vec::from_iter(moved), [Vec3::new(41.0, 2.0, 0.0)]);
}

#[test]
fn a_chequer_on_a_cliff_of_80_degrees_is_square() {
    let chequer = Texture::from_fn(64, 64, |x, y| if (x / 32 + y / 32) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let files = [("a.png", chequer.to_png()), ("a.material", material(r#""color_map": "a.png", "size": 2"#))];
    let (mut terrain, slope) = (Terrain::flat(1, 1.0), 80f32.to_radians());
    terrain.layers[0] = "a.material".into();
    terrain.change_all(|_, at, sample| sample.set_height(-at.y * slope.tan()));
    let sun = Kind::Entity(entity("sun", [0.0; 3], [-10.0, 0.0, 0.0]));
    let (world, center) = (world_with(files, [Kind::Terrain(terrain), sun]), Vec3::new(0.5, 0.5, -0.5 / slope.tan()));
    let picture =
        picture(&frame(&world, (center + Vec3::new(0.0, slope.cos(), slope.sin()) * 8.0).into(), center.into()));
    let side = |texel: &dyn Fn(u32) -> [u8; 4]| {
        let edges = Vec::from_iter((1..picture.width).filter(|at| (texel(at - 1)[1] > 110) != (texel(*at)[1] > 110)));
        assert!(edges.len() > 5, "{edges:?}");
        (edges[edges.len() - 1] - edges[0]) as f32 / (edges.len() - 1) as f32
    };
    let ratio = side(&|y| picture.at(picture.width / 2, y)) / side(&|x| picture.at(x, picture.height / 2));
    println!("{ratio} times as tall as wide");
    assert!((1.0 / 1.3..=1.3).contains(&ratio), "{ratio}");
}

#[test]
fn water_shows_its_bed_where_it_is_shallow_and_mirrors_what_stands_in_it() {
    let files = [
        ("red.material", material(r#""color": [1, 0, 0], "unlit": true"#)),
        ("green.material", material(r#""color": [0, 1, 0], "unlit": true"#)),
        ("water.material", material(r#""water": true, "color": [0, 0, 0.5], "waves": 0, "clarity": 1"#)),
    ];
    let Kind::Brush(mut water) = block([-20.0, -9.0, -20.0], [20.0, 0.0, 20.0], "water.material") else {
        unreachable!()
    };
    water.faces.iter_mut().for_each(|face| face.role = Role::Water);
    let beds =
        [(-20.0, -0.1), (0.0, -6.0)].map(|(x, top)| block([x, -10.0, -20.0], [x + 20.0, top, 20.0], "red.material"));
    let wall = block([2.0, -1.0, -11.0], [8.0, 4.0, -10.0], "green.material");
    let world = world_with(files, beds.into_iter().chain([Kind::Brush(water), wall, sun()]));
    let color = |world: &World, eye, point| {
        let frame = frame(world, eye, point);
        color_at(&frame, &picture(&frame), point)
    };
    let [shallow, deep] = [-5.0, 5.0].map(|x| color(&world, [x, 4.0, 1.0], [x, 0.0, 0.0]));
    assert!(shallow[0] > 180 && deep[0] < 70 && deep[2] > deep[0], "{shallow:?} {deep:?}");
    let [mirrored, open] = [5.0, 14.0].map(|x| color(&world, [x, 1.0, 2.0], [x, 0.0, -6.0]));
    assert!(mirrored[1] > mirrored[2] + 30 && open[2] >= open[1], "{mirrored:?} {open:?}");
}

#[test]
fn a_train_and_a_camera_follow_a_spline() {
    let mut yard = Yard::new();
    let path =
        yard.push("", Kind::Spline(spline(Purpose::Path, &[[-4.0, 3.0, 0.0], [0.0, 3.0, -4.0], [4.0, 3.0, 0.0]], &[])));
    let train = yard.add("", at("train", [-4.0, 3.0, 0.0]).with("path", path.to_value()).with("speed", 2));
    let camera = yard.add("", at("camera", [0.0; 3]).with("path", path.to_value()).with("duration", 8));
    let start = yard.add("", boxed("trigger", [-1.0, 0.0, 9.0], [1.0, 2.0, 11.0]));
    yard.wire(start, "enter", camera, "activate");
    let mut world = yard.play();
    let position = |world: &World, id| world.entities.get(id).unwrap().poses()[0].translation;
    for _ in 0..8 {
        world.run_for(0.9);
        for id in [train, camera] {
            assert!((position(&world, id).distance(Vec3::Y * 3.0) - 4.0).abs() < 0.1, "{:?}", now(&world, id));
        }
    }
    assert!(position(&world, train).distance(Vec3::new(4.0, 3.0, 0.0)) < 0.01 && position(&world, camera).x > 3.9);
}

#[test]
fn edits_to_other_points_and_parameters_of_one_spline_merge() {
    let base = level_of([Kind::Spline(spline(Purpose::Road, &[[0.0; 3], [9.0, 0.0, 0.0], [9.0, 0.0, 9.0]], &[]))]);
    let changed = |level: &Level, change: fn(&mut Spline)| {
        let mut document = session(level.clone()).document;
        document.edit("Change", |tx| ops::change_spline(tx, Id(1), change)).unwrap();
        document.level().clone()
    };
    let ours: fn(&mut Spline) = |spline| spline.points[0].position.y = 1.0;
    let theirs: fn(&mut Spline) = |spline| {
        spline.points[2].width = 2.0;
        spline.properties.insert("width".into(), 3.into());
    };
    let (merged, conflicts) = transom_level::merge([&base, &changed(&base, ours), &changed(&base, theirs)]);
    assert!(conflicts.is_empty() && merged == changed(&changed(&base, ours), theirs));
}

#[test]
fn a_blend_and_a_shape_show_in_a_pack_and_go_into_a_glb() {
    let dome = Shape::new(Form::Dome, Transform { scale: DVec3::splat(2.0), ..Transform::at(DVec3::X * 3.0) });
    let mut document =
        session(level_of([floor(), sun(), Kind::Shape(dome), Kind::Entity(at("player_start", [0.0, 0.0, 4.0]))]))
            .document;
    let (dab, moss) = (Dab { center: Vec3::ZERO, radius: 1.5, strength: 1.0 }, "starter/ground/moss.png".into());
    document.edit("Blend", |tx| (0..9).try_for_each(|_| ops::blend(tx, dab, Vec3::Y, Some(&moss)))).unwrap();
    let pack = transom_scene::pack::Pack::read(&exported(&document, Format::Pack)).unwrap();
    let world = World::new(&pack.levels[0].1, &transom_assets::Assets::of_pack(&pack), &SETUP.registry).into_play(None);
    let frame = frame(&world, [0.0, 8.0, 1.0], [0.0; 3]);
    let [mossy, bare] = [0.0, -3.0].map(|x| color_at(&frame, &picture(&frame), [x, 0.0, 0.0]));
    assert!(mossy[1] > mossy[2] + 25 && bare[1] < bare[2] + 10, "{mossy:?} {bare:?}");
    assert!(world.sim.physics.cast(Vec3::new(3.0, 5.0, 0.0), Vec3::NEG_Y, 3.01).is_some());

    let root = glb_json(&exported(&document, Format::Glb));
    let primitives = root["meshes"].as_array().unwrap().iter().flat_map(|mesh| mesh["primitives"].as_array().unwrap());
    let is_blended = |own: &&Value| {
        own["material"].as_u64().is_some_and(|index| root["materials"][index as usize]["alphaMode"] == "BLEND")
    };
    assert!(primitives.clone().find(is_blended).unwrap()["attributes"]["COLOR_0"].is_number());
    let top = |own: &Value| {
        root["accessors"][own["attributes"]["POSITION"].as_u64().unwrap() as usize]["max"][1].as_f64().unwrap()
    };
    assert_eq!(primitives.map(top).fold(0.0, f64::max), 2.0);
}
