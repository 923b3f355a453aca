//! Files as people save them, and files beyond the limits.

use super::*;

const OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n";
const MATERIAL: &str = "{\"format\": \"transom-material\",\n \"format_version\": 1, \"color_map\": \"art/wall.png\"}\n";
const SETUP_FILE: &str = "{\"format\": \"transom-model-setup\",\n \"format_version\": 1, \"scale\": 2}\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

/// A way of saving text.
type Manner = fn(&str) -> Vec<u8>;

/// Each with its name. The first is clean.
fn manners() -> [(&'static str, Manner); 7] {
    [
        ("clean", |text| text.into()),
        ("mark", |text| format!("\u{feff}{text}").into()),
        ("UTF-16LE", |text| utf16(text, u16::to_le_bytes)),
        ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("tabs", |text| text.replace("\n  ", "\n\t").replace("\nv ", "\nv\t").into()),
    ]
}

/// A project in which a level uses a text file of each kind, all saved in one manner.
fn project(folder: &Path, save: Manner, spell: fn(&str) -> String) {
    let mut yard = Yard::new();
    yard.brush([0.0; 3], [1.0; 3], &spell("art/wall.material"));
    yard.push("Стена", transom_level::Kind::Model(scenes::model(&spell("art/shard.obj"), [3.0, 0.0, 0.0])));
    yard.add("", at("emitter", [0.0, 2.0, 0.0]).with("script", spell("art/blob.aur")));
    let level = String::from_utf8(transom_level::write(&yard.level())).unwrap();
    let (script, replay) = (
        format!("// Дым\n{}", blob_script([1, 0, 0])),
        transom_starter::Template::named("works").unwrap().solution.unwrap(),
    );
    let (map, vmf) = (include_str!("../data/dialects.map"), include_str!("../data/hammer.vmf"));
    let files = [
        ("a.level.json", &*level),
        ("art/wall.material", MATERIAL),
        ("art/shard.obj", OBJ),
        ("art/shard.obj.setup", SETUP_FILE),
    ];
    let more = [("art/blob.aur", &*script), ("a.replay.json", replay), ("a.map", map), ("a.vmf", vmf)];
    files.into_iter().chain(more).for_each(|(name, text)| write(&folder.join(name), save(&text.replace('\r', ""))));
    write(&folder.join("art/wall.png"), built_in(GREY));
}

fn results(folder: &Path) -> Vec<(Option<i32>, Value)> {
    let commands = [
        "check a.level.json",
        "simulate a.level.json --replay a.replay.json --seconds 1",
        "inspect a.map",
        "inspect a.vmf",
        "inspect art/shard.obj",
    ];
    commands.iter().map(|arguments| json(folder, arguments)).collect()
}

#[test]
fn encodings_line_ends_letter_case_backslashes_and_odd_folders_change_nothing() {
    let root = tempfile::tempdir().unwrap();
    project(root.path(), manners()[0].1, str::to_owned);
    let clean = results(root.path());
    assert!(
        clean.iter().all(|result| result.0 == Some(0)) && clean[0].1["problems"] == serde_json::json!([]),
        "{clean:?}"
    );
    let spellings: [fn(&str) -> String; 3] = [str::to_owned, str::to_uppercase, |path| path.replace('/', "\\")];
    for ((name, save), spell) in manners().into_iter().zip(spellings.into_iter().cycle()) {
        let folder = root.path().join(format!("Мои уровни/tëst {name}"));
        project(&folder, save, spell);
        assert_eq!(results(&folder), clean, "{name}");
        assert_eq!(read_level(&folder.join("a.level.json")).get(Id(4)).unwrap().name, "Стена");
    }
    for (name, same) in [("a.map", 2), ("a.vmf", 3), ("a.level.json", 0)] {
        std::fs::rename(root.path().join(name), root.path().join(name.to_uppercase())).unwrap();
        let command = if same == 0 { "check" } else { "inspect" };
        assert_eq!(json(root.path(), &format!("{command} {}", name.to_uppercase())), clean[same]);
    }
}

#[test]
fn what_is_beyond_a_limit_or_no_number_is_refused_with_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let level = |object: &str| {
        format!("{{\"format\": \"transom-level\", \"format_version\": 1, \"objects\": [{{\"id\": \"1\", {object}}}]}}")
    };
    let entity = |fields: &str| level(&format!("\"kind\": \"entity\", \"class\": \"sun\", {fields}"));
    let mut huge_image = built_in(GREY);
    huge_image[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    let cases: [(&str, Vec<u8>, &str); 8] = [
        ("far.level.json", entity("\"position\": [1e9, 0, 0]").into(), "100 km"),
        ("infinite.level.json", entity("\"position\": [1e999, 0, 0]").into(), "out of range"),
        ("nan.level.json", entity("\"scale\": [NaN, 1, 1]").into(), "expected"),
        (
            "deep.level.json",
            entity(&format!("\"x\": {}{}", "[".repeat(9999), "]".repeat(9999))).into(),
            "recursion limit",
        ),
        ("circle.level.json", level("\"kind\": \"group\", \"parent\": \"1\"").into(), "its own ancestor"),
        ("nan.obj", OBJ.replace("v 1 1", "v nan inf").into(), "not a usable number"),
        ("deep.vmf", "world{".repeat(99_999).into(), "deep"),
        ("huge.png", huge_image, "huge.png"),
    ];
    for (name, bytes, cause) in cases {
        write(&folder.path().join(name), bytes);
        let (status, report) = json(folder.path(), &format!("inspect {name}"));
        let message = report["error"].to_string();
        assert!(status == Some(1) && message.contains(name) && message.contains(cause), "{name}: {report}");
    }
    std::fs::File::create(folder.path().join("vast.glb")).unwrap().set_len(3 << 30).unwrap();
    assert!(json(folder.path(), "inspect vast.glb").1["error"].to_string().contains("2 GiB"));
}
