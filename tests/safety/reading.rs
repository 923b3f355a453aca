//! Files that are mistyped, oddly encoded or too large.

use std::path::Path;

use serde_json::{Value, json};
use transom_codecs::map;
use transom_codecs::sound::Sound;
use transom_core::{AssetKind, AssetRef, Id, Role, Transform, text};
use transom_document::Document;
use transom_level::{Instance, Kind, Level, Names};

use crate::support::scenes::*;
use crate::support::yard::*;
use crate::support::*;

/// As "kind: message".
fn problems(document: &Document) -> Vec<String> {
    document.problems().iter().map(|problem| format!("{}: {}", problem.kind, problem.message)).collect()
}

fn document(level: Level, project: &Path) -> Document {
    Document::new(level, project, &SETUP.environment)
}

/// A yard with a lamp and a wire, changed as JSON.
fn typed(change: impl FnOnce(&mut Value)) -> Level {
    let mut yard = Yard::new();
    let lamp = yard.add("Lamp", at("point_light", [0.0, 2.0, 0.0]));
    let relay = yard.add("Relay", at("relay", [0.0, 2.0, 0.0]));
    yard.wire(relay, "triggered", lamp, "enable");
    let mut file = serde_json::from_slice(&transom_level::write(&yard.level())).unwrap();
    change(&mut file);
    transom_level::read(file.to_string().as_bytes()).unwrap()
}

#[test]
fn a_byte_that_is_not_utf8_is_an_error_with_its_line_and_the_file_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mut yard = Yard::new();
    yard.add("Дверь \u{fffd}", at("relay", [0.0; 3]));
    yard.add("Caf?", at("relay", [0.0; 3]));
    let bytes =
        Vec::from_iter(transom_level::write(&yard.level()).iter().map(|byte| if *byte == b'?' { 0xe9 } else { *byte }));
    let line = bytes.split(|byte| *byte == b'\n').position(|line| line.contains(&0xe9)).unwrap() + 1;
    write(&folder.path().join("a.level.json"), &bytes);
    for command in ["check a.level.json", "merge a.level.json a.level.json a.level.json"] {
        let output = transom(folder.path(), command);
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(errors.contains(&format!("a.level.json, line {line}: a byte here is not UTF-8: retype")), "{errors}");
        assert_eq!(
            (output.status.code(), std::fs::read(folder.path().join("a.level.json")).unwrap()),
            (Some(1), bytes.clone())
        );
    }
}

#[test]
fn any_bytes_of_a_games_file_go_out_as_they_came_in() {
    let random = &mut fastrand::Rng::with_seed(1);
    let parts: [&[u8]; 8] = [b"a", b"\n", b"\xe9", b"\xd0", b"\x94", b"\xf4\x8f\xbf", "門".as_bytes(), b"\xbf"];
    for _ in 0..2000 {
        let bytes = Vec::from_iter((0..random.usize(..12)).flat_map(|_| parts[random.usize(..8)]).copied());
        assert_eq!(text::encode(&text::decode(&bytes)), bytes);
    }
    let folder = tempfile::tempdir().unwrap();
    let message = [b"\"message\" \"\x90\xe7\xef\xec\xe4\x91 ", "Дверь\"".as_bytes()].concat();
    write(&folder.path().join("a.map"), [b"{\n\"classname\" \"worldspawn\"\n", &message[..], b"\n}\n"].concat());
    for command in ["import a.map -o a.level.json", "export a.level.json -o b.map"] {
        assert!(transom(folder.path(), command).status.success(), "{command}");
    }
    let exported = std::fs::read(folder.path().join("b.map")).unwrap();
    assert!(exported.windows(message.len()).any(|window| window == message));
    assert!(map::read_map(&exported).unwrap().entities[0].get("message").unwrap().ends_with(" Дверь"));
}

#[test]
fn only_tool_materials_and_the_conventions_of_games_give_roles() {
    let own = [
        "textures/water_tank_rust.png",
        "materials/glass_cabinet.material",
        "walls/sky_night.png",
        "weapons/clip.png",
        "common/origin.png",
        "!floor.png",
        "skyscraper.material",
        "metal/metalfence001a",
        "nature/waterfall_rock",
        "paperclip",
    ];
    assert_eq!(own.map(Role::of_material), [Role::Solid; 10]);
    let conventional = [
        ("*water1", Role::Water),
        ("wad/*WATER.tga", Role::Water),
        ("CLIP", Role::Clip),
        ("sky4", Role::Sky),
        ("{grate", Role::Cutout),
        ("skip", Role::Nodraw),
        ("e1u1/skip", Role::Skip),
        ("common/fullclip", Role::Clip),
        ("textures/common/caulk.tga", Role::Nodraw),
        ("TOOLS/TOOLSPLAYERCLIP", Role::Clip),
        ("tools/toolsskybox", Role::Sky),
        ("starter/tools/glass.png", Role::Glass),
        ("starter/tools/water.png", Role::Water),
    ];
    assert_eq!(conventional.map(|(name, _)| (name, Role::of_material(name))), conventional);
    let stored = typed(|file| {
        file["objects"][0]["faces"][0]["material"] = "textures/water_tank_rust.png".into();
        file["objects"][0]["faces"][0]["role"] = "water".into();
    });
    assert_eq!(stored.get(Id(1)).unwrap().brush().unwrap().faces[0].role, Role::Water);
}

#[test]
fn a_key_close_to_a_known_one_is_kept_and_reported() {
    let places = [
        ("/objects/2", "properties", json!({"Range": 3}), "Range", "range"),
        ("/objects/2", "postion", json!([1, 2, 3]), "postion", "position"),
        ("/objects/2", "Parent", json!("1"), "Parent", "parent"),
        ("/objects/3/wires/0", "dealy", json!(1), "dealy", "delay"),
        ("/objects/0", "detial", json!(true), "detial", "detail"),
        ("/objects/0/faces/1", "portable", json!(true), "portable", "portalable"),
        ("/objects/0/faces/1/u", "ofset", json!(4), "ofset", "offset"),
        ("", "settings", json!({"gravty": 1}), "gravty", "gravity"),
        ("", "setings", json!({}), "setings", "settings"),
    ];
    assert_eq!(problems(&document(typed(|file| file["notes"] = "mine".into()), "none".as_ref())), [""; 0]);
    for (place, key, value, typo, meant) in places {
        let level = typed(|file| file.pointer_mut(place).unwrap()[key] = value.clone());
        let saved: Value = serde_json::from_slice(&transom_level::write(&level)).unwrap();
        assert_eq!(saved.pointer(place).unwrap()[key], value);
        let [problem] = &problems(&document(level, "none".as_ref()))[..] else { panic!("{typo}") };
        assert!(problem.starts_with("misspelt-key") && problem.contains(typo), "{problem}");
        assert!(problem.ends_with(&format!("did you mean \"{meant}\"?")), "{problem}");
    }
}

#[test]
fn so_is_one_in_a_material_a_setup_or_a_class_file() {
    let classes = r#"{"format": "transom-classes", "format_version": 1, "classes": [{"name": "coin", "notes": "",
        "properties": [{"name": "worth", "type": "number", "defualt": 5}]}]}"#;
    let assets = assets_with([
        ("a.material", material(r#""colour_map": "a.png""#)),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n".into()),
        ("a.obj.setup", setup(r#""clips": {"Take 1": {"sped": 2}}"#)),
        ("classes.json", classes.into()),
    ]);
    for (kind, path, place, meant) in [
        (AssetKind::Material, "a.material", "a.material, line 1", "color_map"),
        (AssetKind::Model, "a.obj", "a.obj.setup, line 1", "speed"),
        (AssetKind::Classes, "classes.json", "classes.json, line 2", "default"),
    ] {
        let report = assets.report(&AssetRef::new(kind, &path.into()));
        let [problem] = Vec::from_iter(&report.problems)[..] else { panic!("{:?}", report.problems) };
        assert!(report.failure.is_none() && problem.message.starts_with(place), "{problem}");
        assert!(problem.message.ends_with(&format!("\"{meant}\"?")), "{problem}");
    }
    assert_eq!(assets.classes()[0].name, "coin");
}

#[test]
fn a_missing_parent_and_a_missing_asset_of_the_settings_are_reported() {
    let orphan = document(typed(|file| file["objects"][2]["parent"] = "00000000000000ff".into()), "none".as_ref());
    assert_eq!(problems(&orphan), ["missing-parent: Lamp: its parent 00000000000000ff does not exist"]);
    let level = level_with(&Yard::new(), &[("blast_effect", "gone.aur".into())]);
    let document = document(level, "none".as_ref());
    assert_eq!(
        problems(&document),
        ["missing-script: gone.aur: this script is in none of the asset roots (\"Blast\" in Level Settings)"]
    );
    assert!(transom::export::Exporter::new(&[&document], transom::export::Format::Pack).is_err());
}

#[test]
fn a_path_finds_its_file_in_either_unicode_form() {
    let folder = tempfile::tempdir().unwrap();
    for (stored, named) in [("a/caf\u{e9}.png", "a/Cafe\u{301}.png"), ("u\u{308}/b.png", "\u{fc}/b.png")] {
        write(&folder.path().join(stored), built_in(GREY));
        assert_eq!(document(Level::default(), folder.path()).assets().find(&named.into()), Some(stored.into()));
    }
}

#[test]
fn an_error_in_an_obj_file_has_its_line() {
    for (text, line) in
        [("v 0 0 0\nv 1 x 0\nv 1 1 0\nf 1 2 3\n", 2), ("v 0 0 0\nv 1 0 0\nf 1 2 7\nv 1 1 0\n# end\n", 3)]
    {
        let report = assets_with([("a.obj", text.into())]).report(&AssetRef::new(AssetKind::Model, &"a.obj".into()));
        assert_eq!(report.failure.as_ref().unwrap().line, Some(line));
    }
}

#[test]
fn sounds_keep_their_length_whatever_odd_chunks_or_outer_length_a_wav_file_has() {
    let sound = Sound::new(8000, 1, (0..800).collect());
    let mut bytes = sound.to_wav();
    bytes.splice(36..36, *b"iXML\x05\0\0\0<a/>\n\0");
    for length in [bytes.len() as u32 - 8, 1600] {
        bytes[4..8].copy_from_slice(&length.to_le_bytes());
        assert_eq!(Sound::read(&bytes).as_ref(), Ok(&sound));
    }
    assert_eq!(Sound::read(include_bytes!("../data/tone.ogg")).unwrap().seconds(), 0.125);
}

#[test]
fn mp3_and_flac_keep_their_length_and_a_long_sound_is_streamed_to_the_same_samples() {
    for bytes in [&include_bytes!("../data/tone.mp3")[..], include_bytes!("../data/tone.flac")] {
        let sound = Sound::read(bytes).unwrap();
        assert_eq!((sound.rate, sound.frames()), (22_050, 5512));
        // A crest of the tone, which has 50 frames a period.
        let [crest, _] = transom_codecs::sound::Reader::new(&sound.into()).frame(1012);
        assert!(crest.abs_diff(12_000) < 900, "{crest}");
    }
    let sample = |index: usize| (index * 7 % 30_011) as i16;
    let wav = Sound::new(8000, 2, (0..1_200_000).map(sample).collect()).to_wav();
    let long = std::sync::Arc::new(Sound::read(&wav).unwrap());
    assert!(long.is_streamed() && long.frames() == 600_000);
    let mut reader = transom_codecs::sound::Reader::new(&long);
    for frame in (400_000..410_000).chain([599_999]).chain(0..10_000) {
        assert_eq!(reader.frame(frame), [sample(frame * 2), sample(frame * 2 + 1)], "{frame}");
    }
}

fn instances(prefab: &str, count: usize) -> impl Iterator<Item = Kind> {
    std::iter::repeat_n(Kind::Prefab(Instance::new(&prefab.into(), Transform::default())), count)
}

/// `p0.prefab` holds ten objects, and each later one ten of the one before.
fn nested_prefabs() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("p0.prefab"), transom_level::write(&level_of(vec![floor(); 10])));
    for depth in 1..8 {
        let prefab = level_of(instances(&format!("p{}.prefab", depth - 1), 10));
        write(&folder.path().join(format!("p{depth}.prefab")), transom_level::write(&prefab));
    }
    folder
}

#[test]
fn an_instance_over_the_limit_is_an_error_and_is_not_expanded() {
    let folder = nested_prefabs();
    let document = document(level_of(instances("p7.prefab", 2).chain(instances("p1.prefab", 1))), folder.path());
    assert_eq!(document.tree().count(), 3 + 110);
    let problem = &document.problems()[1];
    assert!(problem.is_error() && problem.object == Some(Id(2)), "{problem}");
    assert!(problem.message.contains("p7") && problem.message.contains("200,000"), "{problem}");
}

#[test]
fn members_that_an_instance_puts_out_of_range_are_an_error() {
    let folder = nested_prefabs();
    let far = Instance::new(&"p0.prefab".into(), Transform::at([99_999.0, 0.0, 0.0].into()));
    let found = problems(&document(level_of([Kind::Prefab(far)]), folder.path()));
    assert!(found[0].starts_with("incomplete-prefab") && found[0].contains("100 km"), "{found:?}");
}

#[test]
fn a_pattern_finds_the_same_names_as_trying_each() {
    let random = &mut fastrand::Rng::with_seed(2);
    let word = |random: &mut fastrand::Rng, letters: &[&str], most: usize| {
        String::from_iter((0..random.usize(1..most)).map(|_| letters[random.usize(..letters.len())]))
    };
    let (mut names, mut all) = (Names::default(), Vec::<(Id, String)>::new());
    let mut matches = 0;
    for id in (0..1500).map(Id) {
        let name = word(random, &["a", "B", "_", "é", "long_part_of_a_name_"], 5);
        names.set(&name, id, true);
        all.push((id, name));
        if random.u8(..3) == 0 {
            let (id, name) = all.swap_remove(random.usize(..all.len()));
            names.set(&name, id, false);
        }
        let pattern = word(random, &["a", "b", "_", "É", "*", "*", "long_part_of_a_name_"], 6);
        let mut expected = Vec::from_iter(all.iter().filter(|(_, name)| Names::fits(&pattern, name)));
        expected.sort_by_key(|(id, name)| (name.to_lowercase(), *id));
        assert_eq!(names.matching(&pattern), Vec::from_iter(expected.iter().map(|(id, _)| *id)), "{pattern}");
        matches += expected.len();
    }
    assert!(matches > 1000);
}

#[test]
fn the_command_line_reports_a_mistyped_replay_and_refuses_too_many_objects() {
    let folder = nested_prefabs();
    let run = |arguments: &str| {
        let output = transom(folder.path(), arguments);
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let replay = r#"{"format": "transom-replay", "format_version": 1, "inputs": [{"ticks": 1, "wlak": [0, 1]}]}"#;
    write(&folder.path().join("a.replay.json"), replay);
    write(&folder.path().join("yard.level.json"), transom_level::write(&Yard::new().level()));
    let (succeeds, errors) = run("simulate yard.level.json --replay a.replay.json");
    assert!(succeeds && errors.contains("a.replay.json, line 1") && errors.contains("\"walk\"?"), "{errors}");

    write(&folder.path().join("one.level.json"), transom_level::write(&level_of(instances("p5.prefab", 1))));
    write(&folder.path().join("many.level.json"), transom_level::write(&level_of(instances("p4.prefab", 60))));
    for (arguments, limit) in [
        ("export one.level.json -o out.map", "200,000"),
        ("export one.level.json -o out.tpack", "200,000"),
        ("check many.level.json", "5 million"),
        ("simulate many.level.json", "5 million"),
    ] {
        let (succeeds, errors) = run(arguments);
        assert!(!succeeds && errors.contains(limit), "{arguments}: {errors}");
    }
    assert!(!folder.path().join("out.map").exists() && !folder.path().join("out.tpack").exists());
}

#[test]
fn an_edit_that_would_make_too_many_objects_is_refused() {
    let folder = nested_prefabs();
    let mut document = document(Level::default(), folder.path());
    let objects = instances("p4.prefab", 60).map(|kind| transom_level::Object::new("", kind));
    assert!(document.edit("Add", |tx| tx.add(objects)).unwrap_err().to_string().contains("5 million"));
    assert_eq!(document.tree().count(), 0);
}

#[test]
fn a_property_out_of_range_is_clamped() {
    let level = typed(|file| file["objects"][2]["properties"] = json!({"range": 501, "color": [2, 0.5, -1]}));
    let session = session(level);
    let lamp = session.world().baked().objects.get(&Id(3)).unwrap().entity().unwrap().clone();
    assert_eq!((&lamp.properties["range"], &lamp.properties["color"]), (&json!(500.0), &json!([1.0, 0.5, 0.0])));
    let found = problems(&session.document);
    assert!(found.len() == 2 && found.iter().any(|problem| problem.ends_with("so 500.0 is used")), "{found:?}");
}
