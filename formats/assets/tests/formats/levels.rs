use transom_core::write_file;
use transom_level::{read, write};
use transom_scene::pack::Pack;

use crate::fixtures::*;

fn refusal(text: &str) -> String {
    read(text.as_bytes()).unwrap_err().in_file("a").to_string()
}

#[test]
fn an_object_is_a_line_and_defaults_are_left_out() {
    let text = String::from_utf8(write(&small_level())).unwrap();
    let model = r#"    {"id": "0000000000000002", "kind": "model", "model": "arm.dse", "position": [1.0,0.0,0.0]},"#;
    assert!(text.lines().any(|line| line == model), "{text}");
    assert_eq!(text.lines().filter(|line| line.contains("\"points\"")).count(), 6);
}

#[test]
fn unknown_classes_and_fields_are_saved_again() {
    let text = String::from_utf8(write(&small_level())).unwrap();
    let text = (text
        .replace("\"sun\"", "\"moon\"")
        .replace("[1.0,0.0,0.0]},\n    {\"id", "[1.0,0.0,0.0], \"tint\": [1,2]},\n    {\"id"))
    .replace("  \"objects\"", "  \"settings\": {\"weather\": \"rain\"},\n  \"notes\": \"mine\",\n  \"objects\"");
    assert!(text.contains("tint"));
    assert_eq!(String::from_utf8(write(&read(text.as_bytes()).unwrap())).unwrap(), text);
}

#[test]
fn a_bad_level_is_refused_with_its_reason() {
    let with = |objects: &str| {
        refusal(&format!("{{\"format\": \"transom-level\", \"format_version\": 1,\n\"objects\": [{objects}]}}"))
    };
    let newer = refusal(r#"{"format": "transom-level", "format_version": 3, "objects": [{"kind": "hologram"}]}"#);
    assert_eq!(newer, "a: saved in format version 3 by a newer Transom; this one reads up to version 2");
    assert!(refusal("{}").contains("not a transom-level file"));
    assert!(with(r#"{"id": "1", "kind": "model"}"#).starts_with("a, line 2: missing field `model`"));
    assert!(
        with(r#"{"id": "1", "kind": "model", "model": "a", "scale": [0,1,1]}"#).contains("0000000000000001: a scale")
    );
    assert!(with(&[r#"{"id": "1", "kind": "entity", "class": "a"}"#; 2].join(",")).contains("two objects have the id"));
}

#[test]
fn a_pack_reads_back_and_a_damaged_entry_is_named() {
    let mut bytes = small_pack().write();
    assert_eq!(Pack::read(&bytes).unwrap(), small_pack());
    let name = bytes.windows(15).position(|window| window == b"assets/grey.png").unwrap();
    bytes[name + 25] ^= 0x55;
    assert!(Pack::read(&bytes).unwrap_err().cause.starts_with("entry assets/grey.png:"));
}

#[test]
fn no_path_leads_out_of_a_pack_or_a_root() {
    let escaping = Pack { files: [("../evil.png".into(), png([0; 4]).into())].into(), ..small_pack() };
    assert!(Pack::read(&escaping.write()).unwrap_err().cause.contains("leads outside"));
    let folder = tempfile::tempdir().unwrap();
    write_file(&folder.path().join("root/inside.png"), &png([0; 4])).unwrap();
    write_file(&folder.path().join("outside.png"), &png([0; 4])).unwrap();
    let assets =
        transom_assets::Assets::new(vec![std::sync::Arc::new(transom_assets::Folder(folder.path().join("root")))]);
    assert_eq!(
        ["a\\..\\Inside.PNG", "../outside.png"].map(|path| assets.find(&path.into())),
        [Some("inside.png".into()), None]
    );
}
