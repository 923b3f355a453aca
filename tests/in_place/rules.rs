//! What each game and its compiler make of a map's classes, flags and tool textures.

use glam::DVec3;
use serde_json::json;
use transom_core::Role;
use transom_level::Entity;

use super::*;
use crate::support::pilot::Pilot;
use crate::support::write;

/// A WAD3 with no textures, which makes it Half-Life's.
const WAD3: &[u8] = b"WAD3\0\0\0\0\x0c\0\0\0";

fn opened(name: &str, text: &str) -> (Document, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("valve.wad"), WAD3);
    write(&folder.path().join("sound/ambience/drip1.wav"), crate::support::built_in("starter/sounds/hum.wav"));
    (open(&folder.path().join(name), text), folder)
}

fn all(document: &Document, class: &str) -> Vec<Entity> {
    let resolved = |entity: &Entity| Entity {
        properties: document.schemas().class(class).unwrap().resolve(&entity.properties).0,
        ..entity.clone()
    };
    document
        .playable()
        .objects
        .values()
        .filter_map(|object| object.entity())
        .filter(|entity| entity.class == class)
        .map(resolved)
        .collect()
}

fn content(document: &Document, texture: &str) -> Role {
    let mut brushes = document.level().objects.values().filter_map(|object| object.brush());
    brushes.find(|brush| brush.faces[0].material.as_str() == texture).unwrap().content()
}

fn leaks(name: &str, text: &str) -> bool {
    let (document, _folder) = opened(name, text);
    transom_bake::leak(&document.playable(), document.schemas(), document.assets()).is_some()
}

fn vmf(entities: &[(&str, &str)]) -> String {
    let solid = |text: &str| {
        let side = |line: &str| {
            format!("side {{ \"plane\" \"{}\" \"material\" \"wall\" }}\n", &line[..=line.rfind(')').unwrap()])
        };
        format!("solid {{\n{}}}\n", text.lines().filter(|line| line.starts_with('(')).map(side).collect::<String>())
    };
    let block = |(index, (pairs, brushes)): (usize, &(&str, &str))| {
        let solids: String = brushes.split_terminator("}\n").map(solid).collect();
        format!("{} {{\n{}{solids}}}\n", if index == 0 { "world" } else { "entity" }, keys(pairs))
    };
    entities.iter().enumerate().map(block).collect()
}

#[test]
fn half_life_has_its_own_water_glass_pushes_buttons_cones_and_origin_brushes() {
    let (slab, origin) = (brush([0, 0, 0], [8, 64, 96], "door"), brush([0, 24, 40], [8, 40, 56], "ORIGIN"));
    let text = [
        entity("classname=worldspawn, wad=valve.wad", ""),
        entity("classname=func_water, skin=-3", &brush([0, 0, 0], [8, 8, 8], "ripple")),
        entity("classname=func_wall, rendermode=2, renderamt=80", &brush([0, 0, 0], [8, 8, 8], "pane")),
        entity("classname=trigger_push, speed=100", &slab),
        entity("classname=func_button", &slab),
        entity("classname=func_button, spawnflags=256", &slab),
        entity("classname=func_door_rotating", &(slab.clone() + &origin)),
        entity("classname=func_rotating, spawnflags=5", &(slab.clone() + &origin)),
        entity("classname=light_spot, origin=0 0 0, _light=255 255 255 200, _cone=20, _cone2=45", ""),
        entity("classname=multi_manager, origin=0 0 0, lamp=0.5, lamp#1=1, lamp=2", ""),
        entity("classname=light, origin=0 0 0, targetname=lamp", ""),
    ];
    let (document, _folder) = opened("a.map", &text.concat());
    assert_eq!([content(&document, "ripple"), content(&document, "pane")], [Role::Water, Role::Glass]);
    assert_eq!(all(&document, "push")[0].properties["speed"], 3.125);
    assert_eq!(
        Vec::from_iter(all(&document, "wall_button").iter().map(|button| button.properties["moved_by"].clone())),
        ["use", "touch"]
    );
    let (door, fan) = (&all(&document, "turning_door")[0], &all(&document, "rotator")[0]);
    assert_eq!((&door.properties["hinge"], door.transform.position), (&json!("origin"), DVec3::new(0.125, 1.5, -1.0)));
    assert!(
        fan.transform.position == door.transform.position
            && (fan.transform.orientation() * DVec3::Y).abs_diff_eq(DVec3::X, 1e-6)
    );
    assert_eq!(all(&document, "spot_light")[0].properties["cone"], 90.0);
    assert_eq!(Vec::from_iter(all(&document, "relay")[0].wires.iter().map(|wire| wire.delay)), [0.5, 2.0, 1.0]);
}

#[test]
fn source_doors_are_locked_pitch_and_stay_by_their_flags_and_variables_ignore_case() {
    let slab = brush([0, 0, 0], [8, 64, 96], "");
    let (_, folder) =
        opened("in.vmf", &vmf(&[("classname=worldspawn", ""), ("classname=logic_relay, targetname=$Door", "")]));
    let text = vmf(&[
        ("classname=worldspawn", ""),
        ("classname=func_door, spawnflags=3072, movedir=-90 0 0", &slab),
        ("classname=func_door_rotating, origin=200 0 4, spawnflags=384", &slab),
        ("classname=func_button, spawnflags=1025", &slab),
        ("classname=func_instance, file=in.vmf, fixup_style=2, replace01=$door gate", ""),
    ]);
    let document = open(&folder.path().join("a.vmf"), text);
    let door = &all(&document, "sliding_door")[0];
    assert_eq!((&door.properties["enabled"], &door.properties["direction"]), (&json!(false), &json!("up")));
    assert!((all(&document, "turning_door")[0].transform.orientation() * DVec3::Y).abs_diff_eq(DVec3::NEG_Z, 1e-6));
    assert_eq!(all(&document, "wall_button")[0].properties["distance"], 0.0001);
    assert_eq!(document.indexes().entity(named(&document, "gate")).unwrap().class, "logic_relay");
}

#[test]
fn play_starts_at_the_unnamed_start_that_the_compiler_gets() {
    let text = [
        entity("classname=worldspawn", ""),
        entity("classname=func_group, _tb_type=_tb_layer, _tb_name=Old, _tb_id=1, _tb_layer_omit_from_export=1", ""),
        entity("classname=info_player_start, origin=0 0 232, _tb_layer=1", ""),
        entity("classname=info_player_start, origin=128 128 24, targetname=from_next", ""),
        entity("classname=info_player_start, origin=-128 0 24", ""),
    ];
    let (document, _folder) = opened("a.map", &text.concat());
    assert_eq!(
        Vec::from_iter(all(&document, "player_start").iter().map(|start| start.transform.position)),
        [DVec3::X * -4.0]
    );
    assert!(document.problems().iter().all(|problem| problem.kind.name() != "no-player-start"));
}

#[test]
fn a_key_door_opens_only_once_its_key_is_taken_and_ambient_sounds_play() {
    let text = room("wall", "")
        + &entity("classname=func_door, angle=-1, spawnflags=16", &brush([0, -256, 0], [16, 256, 192], "door"))
        + &entity("classname=item_key1, origin=-128 128 24", "")
        + &entity("classname=ambient_drip, origin=0 0 64", "");
    let (document, _folder) = opened("a.map", &text);
    assert_eq!(all(&document, "sound")[0].properties["sound"], "sound/ambience/drip1.wav");
    let scene = transom_bake::bake(&document.playable(), document.schemas(), document.assets()).shipped();
    let mut world =
        transom_world::World::new(&scene, document.assets(), &crate::support::SETUP.registry).into_play(None);
    let push_on = |world: &mut transom_world::World| {
        world.walk_to(-1.0, 0.0);
        (0..192).for_each(|_| {
            world.step(&transom_level::replay::Input { walk: glam::Vec2::Y * 0.3, ..Default::default() })
        });
        world.me().feet.x
    };
    assert!(push_on(&mut world) < 0.0);
    world.walk_to(-4.0, -4.0);
    world.walk_to(-4.0, 0.0);
    assert!(push_on(&mut world) > 1.0);
}

#[test]
fn tool_textures_stop_the_player_only_where_their_game_does() {
    let stops = [
        "common/clip",
        "common/weapclip",
        "common/slick",
        "common/ladder",
        "common/caulk",
        "tools/toolsplayerclip",
        "e1u1/clip",
    ];
    let passes = [
        "common/clusterportal",
        "common/donotenter",
        "common/botclip",
        "common/nobuild",
        "common/nodrawnonsolid",
        "common/subtlehint",
        "tools/toolsnpcclip",
        "e1u1/clip_mon",
    ];
    for (names, collides) in [(&stops[..], true), (&passes[..], false)] {
        for role in names.iter().map(|name| (name, Role::of_material(name))) {
            assert!(role.1.collides() == collides && !role.1.is_drawn_in_game(), "{role:?}");
        }
    }
    let monster_clip = brush([0, 0, 0], [8, 8, 8], "e1u1/wall").replace(" 1 1\n", " 1 1 131072 0 0\n");
    assert_eq!(content(&opened("a.map", &entity("classname=worldspawn", &monster_clip)).0, "e1u1/wall"), Role::Skip);
}

#[test]
fn slopes_that_meet_to_an_eighth_of_a_unit_leave_no_leak() {
    // An outline in X and Z, counter-clockwise, drawn out along Y.
    let prism = |outline: &[[f64; 2]], [near, far]: [i32; 2]| {
        let sides = outline.iter().zip(outline.iter().cycle().skip(1));
        let sides = sides
            .map(|([x, z], [to_x, to_z])| format!("( {x} {far} {z} ) ( {x} {near} {z} ) ( {to_x} {near} {to_z} )"));
        let ends = [
            format!("( 1 {near} 0 ) ( 0 {near} 0 ) ( 0 {near} 1 )"),
            format!("( 0 {far} 1 ) ( 0 {far} 0 ) ( 1 {far} 0 )"),
        ];
        format!("{{\n{}}}\n", String::from_iter(sides.chain(ends).map(|plane| plane + " wall 0 0 0 1 1\n")))
    };
    let with_wall = |step: f64| {
        let wall = [
            prism(&[[-256.0, 0.0], [256.0, 0.0], [256.0, 144.0]], [256, 264]),
            prism(&[[-256.0, 0.0], [step, 16.0], [-256.0, 16.0]], [264, 272]),
            prism(&[[-256.0, 16.0], [256.0, 16.0], [256.0, 192.0], [-256.0, 192.0]], [264, 272]),
        ];
        room("wall", "")
            .replace(&crate::support::map_text::brush([-256, 256, 0], [256, 272, 192], "wall"), &wall.concat())
    };
    assert!(!leaks("a.map", &with_wall(-199.125)) && leaks("a.map", &with_wall(-204.0)));
}

#[test]
fn a_map_that_its_compiler_seals_does_not_leak() {
    assert!(leaks("a.map", &room("*water", "")));
    assert!(!leaks("a.map", &room("{fence", "")));
    assert!(!leaks(
        "a.map",
        &room("sky1", "").replace("( 1 0 192 ) ( 0 1 192 ) sky1", "( 1 0 192 ) ( 0 1 192 ) *water")
    ));
    assert!(!leaks("a.map", &room("base/grate", "").replace(" 1 1\n", " 1 1 0 0 0\n")));
    let walls = room("wall", "");
    let walls = &walls[walls.find("{\n(").unwrap()..walls.find("}\n}\n").unwrap() + 2];
    let outside = |class: &str| {
        let keys = format!("classname={class}, origin=900 0 0");
        leaks(
            "a.vmf",
            &vmf(&[("classname=worldspawn", walls), ("classname=info_player_start, origin=0 0 8", ""), (&keys, "")]),
        )
    };
    assert_eq!(["logic_case", "logic_script", "logic_relay", "npc_crow"].map(outside), [false, false, false, true]);
}
