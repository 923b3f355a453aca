//! Another engine gets a level's meshes, light, colliders and entities, from a pack or a .glb.

use glam::{Mat4, UVec2, Vec2, Vec3};
use transom::export::Format;
use transom_codecs::links::gltf_json;
use transom_core::Overlay;
use transom_level::{Kind, Level};
use transom_runtime::data::{self, ColliderKind, Target};
use transom_world::World;

use crate::support::scenes::*;
use crate::support::*;

/// A sealed room, with a pillar's shadow on its floor.
fn room() -> Level {
    let walls = (0..6).map(|side| {
        let (mut min, mut max) = ([-5.0, -1.0, -5.0], [5.0, 4.0, 5.0]);
        if side < 3 {
            max[side] = min[side] + 1.0
        } else {
            min[side - 3] = max[side - 3] - 1.0
        }
        block(min, max, GREY)
    });
    let lamp = entity("point_light", [-2.0, 2.0, 0.0], [0.0; 3]).with("range", 12.0).with("brightness", 1.5);
    let things = [
        block([-0.5, 0.0, -0.5], [0.5, 3.0, 0.5], GREY),
        Kind::Entity(entity("player_start", [-3.0, 0.0, 3.0], [0.0; 3])),
    ];
    level_of(walls.chain(things).chain([Kind::Entity(lamp)]))
}

/// Of the floor that lies at a point.
fn lightmap_at(level: &data::Level, point: Vec2) -> Vec3 {
    let lightmap = level.lightmap.as_ref().unwrap();
    let mut triangles = level.meshes.iter().flat_map(|mesh| mesh.triangles.iter().map(move |corners| (mesh, corners)));
    let uv = triangles.find_map(|(mesh, corners)| {
        let points = corners.map(|corner| Vec3::from(mesh.positions[corner as usize]));
        let [a, b, c] = points.map(|at| Vec2::new(at.x, at.z) - point);
        let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let uvs =
            (0..3).map(|at| Vec2::from(mesh.lightmap_uvs[corners[at] as usize]) * areas[at] / areas.element_sum());
        (points.iter().all(|at| at.y == 0.0) && areas.cmple(Vec3::ZERO).all()).then(|| uvs.sum::<Vec2>())
    });
    let texel = (uv.unwrap() * UVec2::from(lightmap.size).as_vec2()).as_uvec2();
    lightmap.texels[(texel.y * lightmap.size[0] + texel.x) as usize].into()
}

#[test]
fn the_lightmap_has_the_light_that_is_drawn_and_a_glb_has_it_too() {
    let (level, assets) = (data::Level::read(&pack_of(&room()), None).unwrap(), assets_with([]));
    let scene =
        transom_bake::bake_with_light(&room(), &SETUP.environment.schemas, &assets, &Default::default()).unwrap();
    let world = World::new(&scene.shipped(), &assets, &SETUP.registry);
    let plain = Overlay { light_view: transom_core::LightView::LightOnly, ..Overlay::default() };
    let lights = [Vec2::new(-2.1, 1.3), Vec2::new(2.2, 0.1), Vec2::new(1.3, 3.2)].map(|at| {
        // That view shows the light on a grey of 0.8.
        let drawn =
            Vec3::from(draw_light(&frame(&world, [at.x, 1.0, at.y + 0.01], [at.x, 0.0, at.y]), &plain)[80 * 160 + 80])
                / 0.8;
        let mapped = lightmap_at(&level, at);
        assert!(mapped.abs_diff_eq(drawn, drawn.x * 0.1), "{mapped} for {drawn} at {at}");
        mapped.x
    });
    assert!(lights[0] > lights[1] * 3.0 && lights[1] > 0.0, "{lights:?}");

    let glb = gltf_json(&exported(&session(room()).document, Format::Glb)).unwrap();
    let drawn = glb["meshes"].as_array().unwrap().iter().flat_map(|mesh| mesh["primitives"].as_array().unwrap());
    let drawn =
        Vec::from_iter(drawn.filter_map(|primitive| Some((primitive, primitive["material"].as_u64()? as usize))));
    assert!(!drawn.is_empty());
    for (primitive, material) in drawn {
        let lightmap = &glb["materials"][material]["extensions"]["MOZ_lightmap"];
        assert!(
            lightmap["texCoord"] == 1
                && lightmap["index"].is_number()
                && primitive["attributes"]["TEXCOORD_1"].is_number()
        );
    }
}

#[test]
fn no_two_triangles_share_a_texel_of_the_lightmap() {
    let level = data::Level::read(&pack_of(&template("room")), None).unwrap();
    let size = UVec2::from(level.lightmap.as_ref().unwrap().size);
    let mut is_covered = vec![false; size.element_product() as usize];
    for mesh in level.meshes.iter().filter(|mesh| !mesh.lightmap_uvs.is_empty()) {
        for corners in &mesh.triangles {
            let [a, b, c] = corners.map(|corner| Vec2::from(mesh.lightmap_uvs[corner as usize]) * size.as_vec2());
            let [low, high] = [a.min(b).min(c), a.max(b).max(c)].map(Vec2::as_uvec2);
            assert!(low.min_element() >= 1 && high.cmplt(size).all());
            for texel in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| UVec2::new(x, y))) {
                let [a, b, c] = [a, b, c].map(|at| at - texel.as_vec2() - Vec2::new(0.51, 0.537));
                let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
                if areas.min_element() > 1e-3 || areas.max_element() < -1e-3 {
                    assert!(
                        !std::mem::replace(&mut is_covered[(texel.y * size.x + texel.x) as usize], true),
                        "{texel}"
                    );
                }
            }
        }
    }
    assert!(is_covered.iter().filter(|is_covered| **is_covered).count() * 3 > is_covered.len());
}

#[test]
fn a_packs_plain_data_has_its_models_colliders_wires_and_cells() {
    let mut yard = yard::Yard::new();
    let (door, trigger) = (
        yard.add("Door", yard::at("sliding_door", [0.0, 0.0, -4.0])),
        yard.add("", yard::boxed("trigger", [2.0, 0.0, 2.0], [4.0, 2.0, 3.0])),
    );
    yard.wire(trigger, "entered", door, "open");
    yard.add("Box", yard::at("prop", [3.0, 0.0, 0.0]));
    yard.store("Spare", "prop");
    yard.push(
        "",
        Kind::Model(transom_level::Placement { material: Some(GREY.into()), ..model(CRATE, [-3.0, 0.0, 0.0]) }),
    );
    let pack = pack_of(&yard.level());
    let level = data::Level::read(&pack, None).unwrap();
    assert!(data::Level::read(&pack, Some("other")).is_err() && pack.file(CRATE).is_some());

    let named = |name: &str| level.entities.iter().position(|entity| entity.name == name).unwrap();
    let kinds = |entity| {
        Vec::from_iter(level.colliders.iter().filter(|own| own.entity == Some(entity)).map(|own| own.kind))
            .first()
            .copied()
    };
    assert_eq!(
        ["Door", "Box", "Spare"].map(named).map(kinds),
        [Some(ColliderKind::Kinematic), Some(ColliderKind::Dynamic), None]
    );
    let trigger = level.colliders.iter().find(|own| own.kind == ColliderKind::Trigger).unwrap();
    let corners = level.shapes[trigger.shape]
        .points
        .iter()
        .map(|at| Mat4::from_cols_array_2d(&trigger.transform).transform_point3((*at).into()));
    assert_eq!(corners.fold(Vec3::MIN, Vec3::max), Vec3::new(4.0, 2.0, 3.0));
    assert_eq!(
        level.entities[trigger.entity.unwrap()].wires[0].to,
        Target::Id(level.entities[named("Door")].id.clone())
    );

    let copy = level.instances.iter().find(|own| own.transform[3] == [-3.0, 0.0, 0.0, 1.0]).unwrap();
    let material = &level.materials[copy.material];
    let image = &level.images[material.color_map.unwrap().image];
    assert!(material.name == GREY && image.texels().len() as u32 == image.size().into_iter().product::<u32>());

    let pvs = data::Level::read(&pack_of(&room()), None).unwrap().pvs.unwrap();
    let [here, there] = [-3.0, 3.0].map(|x| pvs.cell_at([x, 1.0, 3.0]).unwrap());
    assert!(pvs.may_see(here, there) && pvs.cell_at([0.0, -0.5, 0.0]).is_none());
}
