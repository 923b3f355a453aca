use transom_codecs::gltf;
use transom_core::model::Mesh;
use transom_core::{Material, Model};
use transom_geometry::{Camera, Plane, Skin};
use transom_level::replay::Input;
use transom_world::ViewSettings;

use super::*;
use crate::support::solids;

fn with_model(mesh: Mesh, settings: &[(&str, transom_core::Value)]) -> (World, Id) {
    let mut yard = Yard::new();
    let id = yard.add("Thing", at("sliceable", [0.0, 3.0, 0.0]).with("model", "a.glb").with("held", "loose"));
    let bytes = gltf::write(&Model::from_meshes([(mesh.into(), Material::default().into())]));
    (play(&level_with(&yard, settings), &assets_with([("a.glb", bytes)])), id)
}

#[test]
fn ten_seeded_cuts_of_each_shape_in_motion_keep_its_mass_and_its_motion() {
    let shapes = [
        solids::blocks(|cell| cell == glam::IVec3::ZERO),
        solids::sphere(8),
        solids::torus(8),
        solids::blocks(|cell| cell.z == 0 && (cell.y == 0 || cell.x != 1)),
        solids::blocks(|cell| cell != glam::IVec3::ONE),
    ];
    for (seed, mesh) in (0..).zip(shapes) {
        let ((mut world, id), mut random) = (with_model(mesh, &[]), fastrand::Rng::with_seed(seed));
        world.run_for(0.25);
        let whole = world.parts().next().unwrap();
        for _ in 0..10 {
            let through = random.choice(parts_of(&world, id)).unwrap().center;
            world.slice(id, through, Vec3::from([(); 3].map(|()| random.f32() - 0.5)));
        }
        assert!(world.parts().count() > 10 && bodies(&world) == world.parts().count());
        assert!(world.parts().all(|part| part.velocity.distance(whole.velocity) < 1e-3) && whole.velocity.y < -4.0);
        world.run_for(0.5);
        let loose: f64 = world.loose_masses().map(f64::from).sum();
        assert!((loose / whole.mass - 1.0).abs() < 1e-4, "shape {seed}: {loose} of {}", whole.mass);
    }
}

#[test]
fn a_miss_or_a_plane_along_a_face_changes_nothing_and_a_hollow_piece_collides_as_hollow() {
    let (mut world, id) = with_model(solids::blocks(|cell| cell != glam::IVec3::ONE), &[("gravity", 0.0.into())]);
    let before = world.state_hash();
    assert!(
        !world.slice(id, Vec3::Y * 9.0, Vec3::Y)
            && !world.slice(id, Vec3::Y * 3.0, Vec3::Y)
            && !world.slice(id, Vec3::Y * 4.0, Vec3::ZERO)
    );
    assert_eq!(world.state_hash(), before);
    let hulls = solids::shell(solids::blocks(|cell| cell != glam::IVec3::ONE)).unwrap().hulls();
    let volume = |hull: &Vec<glam::DVec3>| {
        transom_geometry::Shell::bare(&Vec::from_iter(hull.iter().map(|point| point.as_vec3()))).unwrap().volume()
    };
    assert!((hulls.iter().map(volume).sum::<f64>() - 26.0).abs() < 1e-3);
}

#[test]
fn the_lightest_piece_makes_room_at_the_limit_and_small_ones_dissolve_if_asked_to() {
    let masses_after = |settings: &[(&str, transom_core::Value)], cuts: &[f32]| {
        let (mut world, id) = with_model(solids::blocks(|cell| cell == glam::IVec3::ZERO), settings);
        assert!(cuts.iter().all(|x| world.slice(id, Vec3::X * *x, Vec3::X)) && world.faults().is_empty());
        world.run_for(2.0);
        Vec::from_iter(parts_of(&world, id).iter().map(|part| part.mass.round()))
    };
    assert_eq!(masses_after(&[("most_pieces", 2.0.into())], &[0.1, 0.5, 0.8]), [120.0, 90.0, 60.0]);
    assert_eq!(masses_after(&[("small_lasts", 1.0.into()), ("small_mass", 40.0.into())], &[0.1, 0.5]), [120.0, 150.0]);
}

#[test]
fn the_rind_is_measured_from_the_original_surface_after_a_second_cut_too() {
    let cases = [
        (solids::blocks(|cell| cell.max_element() < 2), 0.75 * 1.5),
        (solids::torus(24), std::f64::consts::PI * 0.25 * 0.25 / 2.0),
    ];
    for (mesh, expected) in cases {
        let whole = solids::shell(mesh).unwrap();
        let (skin, middle) = (Skin::new(whole.clone()), whole.center());
        let half = whole.cut(&Plane::at(middle, glam::DVec3::X)).unwrap().remove(0);
        let quarter = half.cut(&Plane::at(middle, glam::DVec3::Y)).unwrap().remove(0);
        let caps = quarter.facets().iter().filter(|facet| facet.material.is_none() && facet.shading[0].normal.x > 0.9);
        let deep = caps.flat_map(|facet| skin.divide(quarter.triangle(facet), 0.25)[1].clone());
        let area: f64 =
            deep.filter(|polygon| skin.is_convex() || polygon.center().z > 0.0).map(|polygon| polygon.area()).sum();
        assert!((area / expected - 1.0).abs() < 0.08, "{area} for {expected}");
    }
}

#[test]
fn the_cutter_is_taken_previews_turns_and_cuts_a_melon_whose_flesh_then_shows() {
    let mut yard = Yard::new();
    yard.push("", sun());
    yard.add("", at("cutter", [0.0, 0.0, 8.0]));
    let melon = at("sliceable", [0.0, 1.4, 6.0]).with("model", "starter/models/melon.dse").with("held", "anchored");
    let melon = yard.add("", melon.with("inside", "starter/materials/melon_flesh.material"));
    let mut world = yard.play();
    world.shoot_at(1, [0.0, 1.65, 6.0]);
    world.walk_to(0.0, 8.0);
    world.shoot_at(2, [0.05, 1.65, 6.0]);
    world.step(&Input { shoot: 2, ..Input::default() });
    let mut overlay = transom_core::Overlay::default();
    world.draw_sights(&world.player_camera().unwrap(), &mut overlay);
    let section = Vec::from_iter(overlay.lines.iter().filter(|line| line.width == 3.0));
    assert!(
        section.len() > 20
            && section.iter().all(|line| (line.ends[0].x - 0.05).abs() < 0.02)
            && world.parts().count() == 1
    );
    let reds = |world: &World| {
        let camera = Camera::looking_at(Vec3::new(1.0, 1.65, 6.1), Vec3::new(0.0, 1.65, 6.0));
        let (picture, _) = draw(&world.frame(&ViewSettings::new(camera, 1.0)), &Default::default());
        picture.texels.iter().filter(|[red, green, ..]| red / 2 > *green).count()
    };
    assert_eq!(reds(&world), 0);
    world.step(&Input { shoot: 1, ..Input::default() });
    world.run_for(1.5);
    assert_eq!(Vec::from_iter(parts_of(&world, melon).iter().map(|part| part.is_anchored)), [true, false]);
    assert!(reds(&world) > 1000);
}

#[test]
fn the_end_of_the_blade_cuts_though_its_middle_is_on_nothing() {
    let mut yard = Yard::new();
    let post = yard.module("", &[[[0.15, 0.0, 3.0], [0.6, 3.0, 3.4]]], STEEL);
    let mut world = yard.play_with(&[("cutter", true.into())]);
    world.shoot_at(1, [0.0, 1.6, 3.4]);
    assert_eq!(parts_of(&world, post).len(), 2);
}

#[test]
fn sliceables_and_breakables_hide_no_face_and_close_no_opening() {
    for class in ["sliceable", "breakable"] {
        let mut yard = Yard::new();
        yard.brush([0.0, 1.0, 0.0], [1.0, 2.0, 1.0], STEEL);
        let plain = session(yard.level());
        let cover = yard.module("", &[[[-20.0, 0.0, 1.0], [20.0, 9.0, 2.0]]], WOOD);
        yard.object(cover).entity_mut().unwrap().class = class.into();
        let [plain, covered] = [plain, session(yard.level())].map(|mut session| {
            session.settle();
            session.world().baked().clone()
        });
        assert!(plain.regions.iter().all(|(id, region)| covered.regions.get(id) == Some(region)));
        assert_eq!(plain.visibility, covered.visibility);
    }
}
