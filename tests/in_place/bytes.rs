//! What was not edited keeps its bytes.

use glam::DVec3;
use transom_document::{Motion, ops};
use transom_level::{Brush, Kind, Object};

use super::*;
use crate::command_line::json_of;
use crate::maps::MAP;
use crate::support::write;

fn moved(document: &mut Document, id: Id, offset: DVec3) {
    document.edit("Move", |tx| ops::apply_motion(tx, [id], Motion::Move(offset))).unwrap();
}

#[test]
fn an_unedited_map_keeps_every_byte_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let variants = [
        MAP.as_bytes().to_vec(),
        MAP.replace('\n', "\r\n").into_bytes(),
        MAP.replace('\n', "\r").into_bytes(),
        [b"\xef\xbb\xbf", MAP.trim_end().as_bytes()].concat(),
        [0xff, 0xfe].into_iter().chain(MAP.encode_utf16().flat_map(u16::to_le_bytes)).collect(),
        MAP.replace("Yard", "\u{1}").bytes().map(|byte| if byte == 1 { 0x90 } else { byte }).collect(),
        MAP[..MAP.find("wall").unwrap()].into(),
        MAP.replace("( 256 256 0 ) STONE", "( far 256 0 ) STONE").into_bytes(),
    ];
    for bytes in variants {
        write(&folder.path().join("a.map"), &bytes);
        json_of(folder.path(), "convert a.map b.map");
        assert!(std::fs::read(folder.path().join("b.map")).unwrap() == bytes, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn moving_a_brush_and_renaming_a_door_change_only_their_lines_and_undo_gives_the_bytes_back() {
    let (folder, text) = (tempfile::tempdir().unwrap(), gatehouse().replace(" 1 1\n", " 1.000000 1.000000\n"));
    let mut document = open(&folder.path().join("a.map"), &text);
    let (floor, gate) = (Id(1), named(&document, "gate"));
    moved(&mut document, floor, DVec3::NEG_Y);
    // Typed, by way of a name that another has and of none.
    document.begin("Rename");
    for name in ["lamp", "", "portcullis"] {
        document.transaction().change([gate], |door| door.name = name.into()).unwrap();
    }
    let [gone, come] = changed_lines(&text, &saved(&mut document));
    assert_eq!((gone.len(), come.len()), (8, 8), "{gone:?}");
    assert_eq!(come[0], "( 0 0 -32 ) ( 0 1 -32 ) ( 1 0 -32 ) wall 0 0 0 1.000000 1.000000");
    assert_eq!(come[6..], ["\"targetname\" \"portcullis\"", "\"target\" \"portcullis\""]);
    document.go_to_step(0).unwrap();
    assert!(saved(&mut document) == text.as_bytes());
}

#[test]
fn new_things_are_appended_with_the_files_line_ends_and_numbers_and_comments_go_with_their_objects() {
    let cube = brush([0, 0, 0], [32, 32, 32], "wall");
    let text = format!(
        "// Game: Quake\n// entity 0\n{{\n\"classname\" \"worldspawn\"\n// brush 0\n{cube}// brush 7\n// The plinth\n{cube}}}\n\
         // entity 1\n{{\n\"origin\" \"0 0 64\"\n\"classname\" \"light\"\n}}"
    );
    let folder = tempfile::tempdir().unwrap();
    let mut document = open(&folder.path().join("a.map"), text.replace('\n', "\r\n"));
    let new = Object::new("Wall", Kind::Brush(Brush::cuboid(DVec3::ZERO, DVec3::ONE, &"wall".into())));
    document.edit("Add", |tx| tx.add([new])).unwrap();
    document.select([Id(2)]);
    document.transact(|tx| ops::tie_selected(tx, "func_wall")).unwrap();
    let saved = String::from_utf8(saved(&mut document)).unwrap();
    assert_eq!(saved.matches('\n').count(), saved.matches("\r\n").count());
    let outline = Vec::from_iter(saved.lines().filter(|line| !line.starts_with(['(', '{', '}']))).join("|");
    assert_eq!(
        outline,
        "// Game: Quake|// entity 0|\"classname\" \"worldspawn\"|// brush 0|// brush 8|// entity 1|\"origin\" \"0 0 64\"|\
         \"classname\" \"light\"|// entity 2|\"classname\" \"func_wall\"|// brush 7|// The plinth"
    );
    assert!(saved.ends_with('}'));
}

#[test]
fn patches_primitives_hexen_and_quark_faces_are_read_and_moved_in_their_own_form() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.map");
    let quake3 = format!(
        "{{\n\"classname\" \"worldspawn\"\n{}",
        &MAP[MAP.find("{\nbrushDef").unwrap()..MAP.find("{\n\"classname\" \"func_group").unwrap()]
    );
    let mut document = open(&file, &quake3);
    [Id(1), Id(2)].into_iter().for_each(|id| moved(&mut document, id, DVec3::Y));
    let [_, come] = changed_lines(&quake3, &saved(&mut document));
    assert_eq!(
        come[0],
        "( 96 0 64 ) ( 96 32 64 ) ( 128 32 64 ) ( ( 0.03125 0 0 ) ( 0 0.03125 0 ) ) common/caulk 134217728 0 0"
    );
    assert_eq!((come.len(), come[7].as_str()), (9, "( ( -64 0 64 0.5 0 ) ( -64 32 64 0.5 0.5 ) ( -64 64 64 0.5 1 ) )"));

    let plain = entity("classname=worldspawn", &brush([0, 0, 0], [32, 32, 32], "wall"));
    let hexen = plain.replace(" 1 1\n", " 1 1 -1\n");
    let mut document = open(&file, &hexen);
    moved(&mut document, Id(1), DVec3::Y);
    assert_eq!(
        changed_lines(&hexen, &saved(&mut document))[1][0],
        "( 0 0 64 ) ( 0 1 64 ) ( 1 0 64 ) wall 0 0 0 1 1 -1"
    );

    // The top's third point is a unit along X, which is 128 texels.
    let mut document = open(&file, plain.replace(" 1 1\n", " 1 1 //TX1\n"));
    let texel =
        |document: &Document, y| document.indexes().face((Id(1), 0)).unwrap().texel_at(DVec3::new(2.0, y, -3.0) / 32.0);
    assert_eq!(texel(&document, 32.0), [256.0, -384.0].into());
    moved(&mut document, Id(1), DVec3::Y);
    assert_eq!(texel(&open(&file, saved(&mut document)), 64.0), [256.0, -384.0].into());
}

#[test]
fn a_standard_map_gets_the_nearest_alignment_until_it_is_converted() {
    let folder = tempfile::tempdir().unwrap();
    let (file, text) = (folder.path().join("a.map"), "// Format: Standard\n".to_owned() + &gatehouse());
    let mut document = open(&file, &text);
    let shear = |document: &mut Document| {
        document.edit("Shear", |tx| ops::change_faces(tx, vec![(Id(1), 0)], |face, _| face.v.axis.x = 0.5)).unwrap();
        document.indexes().face((Id(1), 0)).unwrap().v.axis.x
    };
    assert_eq!(shear(&mut document), 0.0);
    assert!(document.problems().iter().any(|problem| problem.message.contains("Convert to Valve 220")));
    document.transact(ops::convert_to_valve).unwrap();
    assert_eq!(shear(&mut document), 0.5);
    let saved = String::from_utf8(saved(&mut document)).unwrap();
    assert!(saved.starts_with("// Format: Valve\n") && saved.contains("\"mapversion\" \"220\""), "{saved}");
    assert!(saved.lines().filter(|line| line.starts_with('(')).all(|line| line.contains('[')));
    assert_eq!(open(&file, saved).level(), document.level());
}
