//! The doors, buttons and connections of other editors' maps.

use transom_codecs::map;
use transom_document::Document;
use transom_document::storage::import_map;
use transom_interop::ImportRequest;

use super::*;
use crate::support::pilot::Pilot;

fn import(folder: &std::path::Path, name: &str, text: &[u8]) -> Document {
    write(&folder.join(name), text);
    import_map(&ImportRequest::new(&folder.join(name), folder, &SETUP.environment)).unwrap().0
}

fn wires(document: &Document) -> Vec<String> {
    let of = |id: Id, wire: &Wire| {
        let to: Vec<_> = document
            .indexes()
            .links
            .receivers(id, wire)
            .into_iter()
            .map(|id| document.indexes().label_of(id))
            .collect();
        format!(
            "{}.{} {}.{} {} {} {}",
            document.indexes().label_of(id),
            wire.output,
            to.concat(),
            wire.input,
            wire.value,
            wire.delay,
            wire.limit
        )
    };
    let all = document.level().objects.iter().filter_map(|(id, object)| Some((*id, object.entity()?)));
    all.flat_map(|(id, entity)| entity.wires.iter().map(move |wire| of(id, wire))).collect()
}

/// In the map's units and axes.
fn quake(keys: &str, brush: Option<[[i32; 3]; 2]>) -> String {
    let keys: String = keys
        .split(',')
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| format!("\"{key}\" \"{value}\"\n"))
        .collect();
    let brush = brush.map(|[[x, y, z], [a, b, c]]| {
        let faces = [
            [[x, 0, 0], [x, 1, 0], [x, 0, 1]],
            [[a, 0, 0], [a, 0, 1], [a, 1, 0]],
            [[0, y, 0], [0, y, 1], [1, y, 0]],
            [[0, b, 0], [1, b, 0], [0, b, 1]],
            [[0, 0, z], [1, 0, z], [0, 1, z]],
            [[0, 0, c], [0, 1, c], [1, 0, c]],
        ];
        let face =
            |points: [[i32; 3]; 3]| points.map(|[x, y, z]| format!("( {x} {y} {z} ) ")).concat() + "wall 0 0 0 1 1\n";
        format!("{{\n{}}}\n", faces.map(face).concat())
    });
    format!("{{\n{keys}{}}}\n", brush.unwrap_or_default())
}

#[test]
fn a_quake_map_has_working_doors_buttons_lifts_and_teleports_and_exports_as_it_came() {
    let text = [
        quake("classname=worldspawn", Some([[-999, -999, -16], [999, 999, 0]])),
        quake("classname=info_player_start,origin=0 0 24,angle=90", None),
        quake("classname=func_door,angle=180", Some([[-64, 128, 0], [0, 144, 96]])),
        quake("classname=func_door", Some([[0, 128, 0], [64, 144, 96]])),
        quake("classname=func_button,angle=90,target=relay", Some([[-16, 320, 16], [16, 336, 48]])),
        quake("classname=trigger_relay,origin=8 8 8,targetname=relay,target=gate,delay=0.5", None),
        quake("classname=func_door,targetname=gate,angle=-1,wait=-1", Some([[64, 200, 0], [80, 400, 96]])),
        quake("classname=func_plat", Some([[128, 200, 0], [256, 400, 136]])),
        quake("classname=trigger_teleport,target=out", Some([[128, 200, 180], [256, 400, 300]])),
        quake("classname=info_teleport_destination,targetname=out,origin=-320 0 0", None),
    ];
    let folder = tempfile::tempdir().unwrap();
    let document = import(folder.path(), "a.map", text.concat().as_bytes());
    let mut world = play(document.level(), document.assets());
    world.walk_to(0.0, -2.0);
    world.run_for(0.5);
    world.walk_to(0.0, -10.0);
    world.run_for(2.0);
    assert_eq!(events(&world).last().unwrap(), "relay.triggered gate.open");
    world.walk_to(6.0, -9.5);
    world.run_for(2.0);
    assert!(world.me().feet.distance([-10.0, 0.0, 0.0].into()) < 0.1, "{:?}", world.me());

    let exported = crate::support::map_text::exported(&document);
    let keys = |bytes: &[u8]| {
        Vec::from_iter(
            map::read_map(bytes)
                .unwrap()
                .entities
                .iter()
                .skip(1)
                .map(|entity| transom_interop::map_keys::properties(entity, &[])),
        )
    };
    assert_eq!(keys(&exported), keys(text.concat().as_bytes()));
}

#[test]
fn an_imported_door_names_the_way_that_it_slides() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("angle=-1", "up", DVec3::Y),
        ("angle=-2", "down", DVec3::NEG_Y),
        ("angle=-2,lip=99", "up", DVec3::Y),
        ("angle=270", "forward", DVec3::Z),
        ("angles=-45 0 0", "forward", DVec3::new(1.0, 1.0, 0.0).normalize()),
    ];
    for (keys, word, way) in cases {
        let door = quake(&format!("classname=func_door,{keys}"), Some([[0, 0, 0], [64, 64, 64]]));
        let document = import(folder.path(), "a.map", (quake("classname=worldspawn", None) + &door).as_bytes());
        let (id, class) = document.indexes().entities().find(|(_, class)| class.name == "sliding_door").unwrap();
        let door = document.indexes().entity(id).unwrap();
        assert_eq!(class.resolve(&door.properties).text("direction"), word);
        let own = if word == "forward" { DVec3::NEG_Z } else { way };
        assert!((door.transform.orientation() * own).abs_diff_eq(way, 1e-6), "{keys}: {:?}", door.transform);
    }
}

#[test]
fn source_connections_become_wires_also_through_instances() {
    let world = "world { \"classname\" \"worldspawn\" }\n";
    let entity = |keys: &str, connections: &str| {
        format!("entity {{ {keys} connections {{ {connections} }} }}\n").replace('\'', "\"")
    };
    let folder = tempfile::tempdir().unwrap();
    write(
        &folder.path().join("part.vmf"),
        world.to_owned() + &entity("'classname' 'logic_relay' 'targetname' 'inner'", ""),
    );
    let text = [
        world.into(),
        entity(
            "'classname' 'logic_auto' 'targetname' 'auto'",
            "'OnMapSpawn' 'part,instance:inner;Trigger,,0,-1' 'OnMapSpawn' 'fog,Bloom,,0,-1'",
        ),
        entity(
            "'classname' 'func_instance' 'targetname' 'part' 'file' 'part.vmf'",
            "'instance:inner;OnTrigger' 'COUNT*\x1bAdd\x1b2\x1b1.5\x1b1'",
        ),
        entity("'classname' 'math_counter' 'targetname' 'counter' 'max' '2'", "'OnHitMax' '!self,Kill,,0,-1'"),
    ];
    let document = import(folder.path(), "a.vmf", text.concat().as_bytes());
    let expected = [
        "auto.started part-inner.trigger  0 0",
        "part-inner.triggered counter.add 2 1.5 1",
        "counter.reached counter.remove  0 0",
    ];
    assert_eq!(wires(&document), expected);
    assert!(
        document
            .problems()
            .iter()
            .any(|problem| problem.kind.name() == "import-connections" && problem.message.ends_with(": 1"))
    );
}

#[test]
fn skyx_connections_become_wires_and_parents_are_followed() {
    let folder = tempfile::tempdir().unwrap();
    let entities = "[a]\nclassname = trigger\nname = mat\nOnTouchStart = \
                    lamp:turnOn:0:,lamp:turnOff:2-3:<none>:1,cart:in_start:0:\n[b]\nclassname = light_point\nname = \
                    lamp\nparent = cart\n[c]\nclassname = func_train\nname = cart\nstart = stop\n[d]\nclassname = \
                    path_corner\nname = stop\n";
    write(&folder.path().join("a.ent"), entities);
    let document = import(folder.path(), "a.lvl", b"[level]\n");
    assert_eq!(
        wires(&document),
        ["mat.enter lamp.enable  0 0", "mat.enter lamp.disable  2 1", "mat.enter cart.enable  0 0"]
    );
    assert_eq!(
        [document.indexes().links.namers(Id(3)), document.indexes().links.namers(Id(4))],
        [[(Id(2), "follows")], [(Id(3), "path")]]
    );
}
