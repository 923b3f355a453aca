use glam::Vec3;
use transom_core::{Id, Overlay, Texture, Transform};
use transom_document::{Document, EditError, ops};
use transom_geometry::{Camera, Solid};
use transom_level::{Kind, Placement};
use transom_overlays::{CellColors, CellKind};
use transom_world::{Frame, ViewSettings};

use super::*;
use crate::support::scenes::{self, assert_looks_like, color_at, frame, picture, viewing};
use crate::support::yard::at;
use crate::support::{draw, session_in, transom, write};

fn shows(frame: &Frame, id: Id) -> bool {
    frame.main.copies.iter().flat_map(|copies| copies.places()).any(|place| place.id == id)
}

#[test]
fn two_hundred_cameras_see_the_same_with_culling_and_without() -> Result<(), EditError> {
    let (mut culled, mut through, mut triangles) = (0, 0, [0; 2]);
    for seed in 0..4 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut session = crate::support::session(maze(random));
        for index in 0..50 {
            if index == 25 {
                session.document.edit("Add", |tx| tx.add([(); 3].map(|()| Object::new("", rubble(random)))))?;
            }
            session.settle();
            let (eye, toward) = match index % 5 {
                0 => (Vec3::new(1.0, 0.3, 0.5) + point_in_maze(random) / 6.0, Vec3::new(4.0, 1.0, 0.0)),
                1 => (Vec3::new(9.0, 0.5, 1.0) + point_in_maze(random) / 6.0, Vec3::new(12.0, 1.0, 0.0)),
                _ => (point_in_maze(random), point_in_maze(random)),
            };
            let on = ViewSettings::new(Camera::looking_at(eye, toward), 1.0);
            let frames = [on, ViewSettings { culling: false, occlusion: false, ..on }]
                .map(|viewing| session.world().frame(&viewing));
            let [(one, some), (other, all)] = frames.each_ref().map(|frame| draw(frame, &Overlay::default()));
            assert!(one == other, "seed {seed}, camera {index}: {} pixels differ", scenes::differences(&one, &other));
            culled += usize::from(frames[0].main.culled.brushes_behind_walls > 0);
            through += usize::from(frames[0].through.iter().any(|view| view.culled.brushes_behind_walls > 0));
            triangles = [triangles[0] + some.triangles, triangles[1] + all.triangles];
        }
    }
    assert!(culled > 100 && through > 30 && triangles[0] * 3 < triangles[1], "{culled} {through} {triangles:?}");
    Ok(())
}

#[test]
fn walls_hide_models_entities_lights_and_particles_and_from_outside_all_but_lights() {
    let far = [
        Kind::Model(model("starter/models/barrel.dse", [36.0, 0.0, 4.0])),
        Kind::Entity(at("prop", [35.0, 0.0, 3.0])),
        Kind::Entity(lamp([36.0, 2.0, 4.0], 50.0)),
        Kind::Entity(at("emitter", [36.0, 0.0, 5.0])),
    ];
    let mut world = world(&built(zigzag(), far));
    world.run_for(0.5);
    let seen = |eye| {
        let frame = frame(&world, eye, [36.0, 1.0, 4.0]);
        [shows(&frame, Id(2)), shows(&frame, Id(3)), !frame.main.lights.is_empty(), !frame.main.particles.is_empty()]
    };
    assert_eq!(
        [seen([2.0, 1.5, 4.0]), seen([33.0, 1.5, 3.0]), seen([-9.0, 1.5, 4.0])],
        [[false; 4], [true; 4], [false, false, true, false]]
    );
}

#[test]
fn a_light_does_not_shine_into_cells_that_it_cannot_see() {
    let floor = |lamps: Vec<Kind>, x: f32| {
        let more = lamps.into_iter().chain([Kind::Entity(at("prop", [14.0, 0.0, 7.0]))]);
        let world = world(&built(rooms([2, 1], |_, _| None), more));
        let frame = world.frame(&ViewSettings { occlusion: false, ..viewing([x, 2.5, 6.0], [x, 0.0, 4.0]) });
        color_at(&frame, &picture(&frame), [x, 0.0, 4.0])
    };
    let lit = || vec![Kind::Entity(lamp([7.0, 2.0, 4.0], 10.0))];
    assert!(floor(lit(), 6.0)[0] > floor(Vec::new(), 6.0)[0] + 30);
    assert_eq!(floor(lit(), 10.0), floor(Vec::new(), 10.0));
}

#[test]
fn a_shut_door_closes_its_opening_if_it_is_opaque_and_fills_it_or_is_said_to() {
    let door = |seals: bool, material: &str, leaves: &[[f64; 2]]| {
        let mut yard = crate::support::yard::Yard(vec![Object::new("", start())]);

        let barrel = yard.push("", Kind::Model(model("starter/models/barrel.dse", [14.0, 0.0, 4.0])));
        yard.0.extend(
            rooms([2, 1], |_, _| Some(3.25)).into_iter().map(|[min, max]| Object::new("", block(min, max, WALL))),
        );
        let mut door = Id(0);
        for [from, to] in leaves {
            door = yard.add("", at("sliding_door", [8.0, 1.0, 4.0]).with("seals", seals));
            let leaf = yard.brush([7.875, 0.0, *from], [8.125, 2.25, *to], material);
            yard.object(leaf).parent = Some(door);
        }
        let mut world = yard.play();
        let is_shown = |world: &World| shows(&frame(world, [2.0, 1.5, 4.0], [14.0, 1.0, 4.0]), barrel);
        let while_shut = is_shown(&world);
        world.send(door, "open", "");
        world.run_for(0.1);
        [while_shut, is_shown(&world)]
    };
    let (glass, whole) = ("starter/tools/glass.png", [3.25, 4.75]);
    assert_eq!([door(false, WALL, &[whole]), door(false, WALL, &[[3.25, 4.0], [4.0, 4.75]])], [[false, true]; 2]);
    assert_eq!([door(false, glass, &[whole]), door(false, WALL, &[[3.25, 4.74]])], [[true, true]; 2]);
    assert_eq!(door(true, glass, &[whole]), [false, true]);
}

#[test]
fn a_one_piece_building_with_fitted_occluders_culls_its_hidden_rooms() -> Result<(), EditError> {
    let (folder, walls) = (tempfile::tempdir().unwrap(), zigzag());
    let clutter = (0..3000)
        .map(|index| [1.0 + (index % 100) as f32 * 0.38, 0.0, 2.5 + (index / 100) as f32 * 0.1])
        .map(|least| [least, least.map(|coordinate| coordinate + 0.03)]);
    let mesh = scenes::boxes(
        walls.iter().map(|wall| wall.map(|corner| corner.map(|coordinate| coordinate as f32))).chain(clutter),
    );
    write(&folder.path().join("house.dse"), scenes::still_model("measure_grey", [mesh]));
    let turn = Transform { rotation: DVec3::Y * 30.0, ..Transform::at(DVec3::new(3.0, 0.0, 1.0)) };
    let place = |point: [f32; 3]| turn.matrix().transform_point3(point.into());
    let level = level_of([
        Kind::Model(Placement::new(&"house.dse".into(), turn)),
        Kind::Entity(lamp(place([4.0, 2.0, 4.0]).as_dvec3().into(), 9.0)),
    ]);
    let mut session = session_in(level, folder.path());
    session
        .document
        .edit("Segment", |tx| ops::change_setup(tx, &"house.dse".into(), |setup| setup.segmented = Some(true)))?;
    let look = |session: &mut transom::Session| {
        session.settle();
        let world = World::new(&session.world().baked().shipped(), session.document.assets(), &SETUP.registry);
        draw(
            &world.frame(&ViewSettings::new(Camera::looking_at(place([1.0, 1.5, 3.0]), place([9.0, 1.0, 4.0])), 1.0)),
            &Overlay::default(),
        )
    };
    let (before, all) = look(&mut session);
    session.document.select([Id(1)]);
    let count = session.document.transact(ops::fit_occluders)?;
    let (after, some) = look(&mut session);
    assert!(
        before == after && some.triangles * 2 < all.triangles && session.leak().is_none() && count < 30,
        "{some:?} of {all:?}, {count}"
    );
    assert_inside(&session.document, &walls, &turn);
    Ok(())
}

fn assert_inside(document: &Document, walls: &[[[f64; 3]; 2]], turn: &Transform) {
    let (random, to_own) = (&mut fastrand::Rng::with_seed(1), turn.matrix().inverse().as_daffine3());
    for solid in document.level().objects.values().filter_map(|object| Solid::new(object.brush()?.planes()).ok()) {
        for _ in 0..200 {
            let [a, b] = [(); 2].map(|()| solid.vertices[random.usize(..8)]);
            let point = to_own.transform_point3(a.lerp(b, random.f64()));
            assert!(
                walls.iter().any(|[min, max]| point.cmpge((*min).into()).all() && point.cmple((*max).into()).all()),
                "{point}"
            );
        }
    }
}

#[test]
fn nothing_is_fitted_behind_an_open_surface_or_outside_a_slanted_one() {
    let triangles = |mesh: transom_core::model::Mesh| {
        Vec::from_iter(
            mesh.indices.chunks(3).map(|triangle| [0, 1, 2].map(|at| mesh.vertices[triangle[at] as usize].position)),
        )
    };
    assert!(transom_geometry::inner_boxes(&triangles(scenes::hills(20.0, 16)), 0.01).is_empty());
    let sheet = Vec::from_iter(
        triangles(scenes::hills(20.0, 4)).iter().map(|triangle| triangle.map(|corner| corner.with_y(0.0))),
    );
    assert!(transom_geometry::inner_boxes(&sheet, 0.01).is_empty());
    let turn = glam::Quat::from_euler(glam::EulerRot::YXZ, 0.5, 0.3, 0.0);
    let slanted = Vec::from_iter(
        triangles(scenes::boxes([[[-2.0; 3], [2.0; 3]]])).iter().map(|triangle| triangle.map(|corner| turn * corner)),
    );
    let found = transom_geometry::inner_boxes(&slanted, 0.01);
    let corners = found.iter().flat_map(|&[min, max]| transom_core::Bounds { min, max }.corners());
    assert!(
        !found.is_empty()
            && corners.map(|corner| (turn.inverse() * corner).abs().max_element()).fold(0.0, f32::max) < 2.0
    );
}

/// A portal in the first room leads to the last.
pub fn with_portals(boxes: Vec<[[f64; 3]; 2]>) -> Level {
    let portals = [
        entity("portal", [7.75, 1.125, 3.0], [0.0, -90.0, 0.0]).with("linked", Id(3).to_value()),
        entity("portal", [32.25, 1.125, 5.0], [0.0, 90.0, 0.0]),
    ];
    built(
        boxes,
        portals
            .map(Kind::Entity)
            .into_iter()
            .chain([Kind::Model(model("starter/models/barrel.dse", [11.0, 0.0, 7.4]))]),
    )
}

#[test]
fn cells_are_counted_and_an_object_says_why_it_is_drawn() {
    let world = world(&with_portals(zigzag()));
    let ask = |eye, target, colors| {
        transom_overlays::draw_cells(&world, &viewing(eye, target), colors, Some(Id(4)), &mut Overlay::default())
    };
    let near = ask([2.0, 1.5, 5.0], [9.0, 1.0, 5.0], CellColors::Sight);
    assert!(near.kinds.iter().all(|count| *count > 0) && near.in_view <= near.kinds[1] + 1, "{near:?}");
    assert!(near.key.last().unwrap().1.contains("is drawn: it is seen through these"), "{near:?}");
    assert!(ask([38.0, 1.5, 1.0], [9.0, 1.0, 5.0], CellColors::Sight).key.last().unwrap().1.contains("is not drawn"));
    let heat = |eye| {
        ask(eye, [20.0, 1.0, 4.0], CellColors::Heat).key[0].1.split(' ').next().unwrap().parse::<usize>().unwrap()
    };
    assert!(heat([12.0, 1.0, 4.0]) > heat([39.0, 1.0, 1.0]) + 50);
}

/// How many pixels are tinted mainly like each kind of cell.
pub fn tints(picture: &Texture) -> [usize; 4] {
    let hue = |color: [u8; 3]| {
        let color = Vec3::from(color.map(f32::from));
        Some(color - color.min_element()).filter(|tint| tint.max_element() > 40.0).map(|tint| tint / tint.max_element())
    };
    let pixels = || picture.texels.iter().filter_map(|texel| hue([texel[0], texel[1], texel[2]]));
    CellKind::ALL.map(|kind| pixels().filter(|tint| tint.distance(hue(kind.color()).unwrap()) < 0.25).count())
}

#[test]
fn the_overlay_shows_four_colours_frozen_culling_and_a_leak() {
    let folder = tempfile::tempdir().unwrap();
    let render = |boxes, more: &str| {
        write(&folder.path().join("a.level.json"), transom_level::write(&with_portals(boxes)));
        let arguments = format!(
            "render a.level.json -o a.png --size 400x240 --quality low --overlay pvs --eye 20,26,20 --target 20,1,3 \
             {more}"
        );
        assert!(transom(folder.path(), arguments.trim()).status.success());
        Texture::read(&std::fs::read(folder.path().join("a.png")).unwrap(), "png").unwrap()
    };
    let frozen = render(zigzag(), "--cull-from 5,1.5,3");
    assert!(tints(&frozen).iter().all(|count| *count > 150), "{:?}", tints(&frozen));
    assert_looks_like("pvs_frozen", &frozen);
    let leak = render(super::baking::leaking(), "");
    assert!(crate::support::count_color(&leak, [1, 0, 0]) > 500);
    assert_looks_like("pvs_leak", &leak);
}

#[test]
fn a_shut_door_that_blocks_sight_is_itself_seen_however_deep_its_frame() {
    let wall = [[0.0, 0.0, 3.0], [0.0, 5.0, 8.0], [2.5, 3.0, 5.0]];
    for half_depth in [0.1, 0.15, 0.2, 0.25, 0.3] {
        let mut boxes = rooms([2, 1], |_, _| None);
        boxes.retain(|[min, max]| (min[0], max[0]) != (7.75, 8.25));
        boxes.extend(wall.map(|[foot, from, to]| [[8.0 - half_depth, foot, from], [8.0 + half_depth, 3.0, to]]));
        let door = Kind::Entity(entity("sliding_door", [8.0, 0.0, 4.0], [0.0, 90.0, 0.0]).with("seals", true));
        let barrel = Kind::Model(model("starter/models/barrel.dse", [14.0, 0.0, 4.0]));
        let seen = frame(&world(&built(boxes, [door, barrel])), [2.0, 1.5, 4.0], [14.0, 1.0, 4.0]);
        let parts =
            seen.main.copies.iter().flat_map(|copies| copies.places()).filter(|place| place.id == transom_core::Id(2));
        assert!(parts.count() == 2 && !shows(&seen, transom_core::Id(3)), "{half_depth}");
    }
}
