use egui::{Key, Modifiers, PointerButton};
use transom_document::{Document, query, storage};
use transom_scene::SceneKind;

use crate::support::driver::{CTRL, Driver};
use crate::support::{SETUP, count_color, write};

const SHIFT: Modifiers = Modifiers::SHIFT;
const NONE: Modifiers = Modifiers::NONE;
const TOP: [f32; 3] = [0.0, 2.0, 0.0];

/// The block and a crate, both selected.
fn with_pair() -> Driver {
    let mut editor = Driver::with_block();
    editor.drag_in("crate.dse", [2.0, 0.0, 2.0]);
    editor.pick(CTRL, TOP);
    editor
}

#[test]
fn a_group_selects_moves_and_copies_as_one_until_it_is_opened() {
    let mut editor = with_pair();
    editor.chord(CTRL, Key::G);
    editor.keys(&[Key::Escape]);
    editor.pick(NONE, TOP);
    editor.keys(&[Key::PageUp]);
    assert_eq!(
        (
            editor.selected().name.as_str(),
            editor.document().shapes().extent_of(editor.document().affected()).unwrap()[0].y
        ),
        ("Group", 0.25)
    );
    editor.chord(CTRL, Key::D);
    assert_eq!((editor.selected().name.as_str(), editor.document().affected().len()), ("Group 2", 3));
    editor.keys(&[Key::Delete]);

    editor.double_click(TOP);
    assert!(editor.selected().brush().is_some());
    editor.keys(&[Key::Delete]);
    editor.click("Close group or prefab");
    editor.chord(CTRL | SHIFT, Key::G);
    assert_eq!((editor.selected().parent, editor.document().level().objects.size()), (None, 4));
}

#[test]
fn brushes_are_tied_to_an_entity_with_keys_and_untied() {
    let mut editor = Driver::with_block();
    editor.chord(CTRL, Key::T);
    editor.enter("func_door");
    editor.fill("New key", "speed");
    editor.fill("Value of speed", "200");
    editor.pick(NONE, [3.0, 0.0, 3.0]);
    editor.pick(NONE, TOP);
    assert_eq!(editor.selected().entity().unwrap().properties["speed"], "200");
    editor.command("Export .map");
    editor.enter(editor.path("door"));
    let text = std::fs::read_to_string(editor.path("door.map")).unwrap();
    assert!(text.contains("\"func_door\"\n\"_pivot\" \"0 0 32\"\n\"speed\" \"200\"\n{\n("), "{text}");
    editor.chord(CTRL | SHIFT, Key::T);
    assert_eq!((editor.selected().parent, editor.document().level().objects.size()), (None, 4));
}

#[test]
fn hiding_locking_and_excluding_are_separate() {
    let mut editor = Driver::with_block();
    write(&editor.document().file().project().join("materials/red.mtl"), "[a]\nis_unlit=1\ntexture=red");
    write(
        &editor.document().file().project().join("red.png"),
        transom_core::Texture::from_fn(1, 1, |_, _| [255, 0, 0, 255]).to_png(),
    );
    editor.wait_until("it is listed", |editor| editor.document().assets().list().contains(&"materials/red.mtl".into()));
    editor.click("Material");
    editor.enter("red.mtl");
    editor.click("Models");
    editor.command("New layer");
    editor.click("Move to current layer");
    editor.click("Default layer");
    let block = query::selected_brushes(editor.document())[0];
    // Whether it is drawn, can be clicked, and is in Play.
    let state = |editor: &mut Driver| {
        editor.pick(NONE, TOP);
        let (is_drawn, is_picked) =
            (count_color(&editor.picture(), [1, 0, 0]) > 500, editor.document().is_affected(block));
        editor.keys(&[Key::F5]);
        let is_played = editor.app().session().world().baked().objects.contains_key(&block);
        editor.keys(&[Key::Escape]);
        [is_drawn, is_picked, is_played]
    };
    for (switch, expected) in
        [("Hide", [false, false, true]), ("Lock", [true, false, true]), ("Exclude from export", [true, true, false])]
    {
        editor.click(&format!("{switch}: Layer"));
        assert_eq!(state(&mut editor), expected, "{switch}");
        editor.chord(CTRL, Key::Z);
    }
    editor.pick(NONE, TOP);
    editor.keys(&[Key::H]);
    assert_eq!(state(&mut editor), [false, false, true]);
    editor.keys(&[Key::U]);
    assert_eq!(state(&mut editor), [true; 3]);
    editor.chord(SHIFT, Key::H);
    editor.chord(CTRL, Key::A);
    assert_eq!(editor.document().selection().len(), 1);
}

#[test]
fn outliner_rows_fold_and_are_dragged_into_groups() {
    let mut editor = Driver::with_floor();
    editor.drag_in("crate.dse", [2.0, 0.0, 2.0]);
    editor.chord(CTRL, Key::G);
    editor.drag_in("barrel.dse", [-2.0, 0.0, 2.0]);
    editor.drag(editor.find("barrel"), editor.find("Fold Group") + egui::vec2(60.0, 0.0));
    assert_eq!(editor.document().tree().children(editor.selected().parent.unwrap()).count(), 2);
    let rows = |editor: &Driver| egui_kittest::kittest::Queryable::query_all_by_label(&editor.harness, "crate").count();
    editor.click("Fold Group");
    assert_eq!(rows(&editor), 1);
    editor.click("Fold Group");
    assert_eq!(rows(&editor), 0);
}

#[test]
fn what_uses_a_material_model_or_class_is_found_and_replaced() {
    let mut editor = with_pair();
    editor.click("Find and Replace tab");
    editor.click("starter/materials/measure_grey.png");
    assert_eq!(editor.document().selected_faces().len(), 12);
    editor.pick(NONE, TOP);
    editor.click("Replace starter/materials/measure_grey.png");
    editor.enter("brick");
    editor.chord(CTRL | SHIFT, Key::A);
    editor.click("Replace starter/models/crate.dse");
    editor.enter("barrel");
    editor.click("Replace sun");
    editor.enter("moon");
    let used: Vec<_> = editor
        .document()
        .indexes()
        .usage
        .used_assets()
        .iter()
        .map(|(asset, users)| (asset.path.stem(), users.len()))
        .collect();
    assert_eq!(used, [("barrel", 1), ("brick", 1), ("measure_grey", 1)]);
    editor.click("moon");
    assert_eq!(editor.selected().entity().unwrap().class, "moon");
}

#[test]
fn copies_of_a_prefab_follow_its_file_in_every_level_and_keep_their_overrides() {
    let mut editor = Driver::with_block();
    editor.click("Light and sky");
    editor.drag_in("Sun class", [0.5, 2.0, 0.5]);
    editor.pick(CTRL, [0.0, 1.0, 1.0]);
    editor.click("Make prefab…");
    editor.enter("lamp");
    editor.drag_in("lamp.prefab", [-2.5, 0.0, 2.5]);
    editor.fill("Brightness", "3");
    editor.chord(CTRL | SHIFT, Key::D);
    editor.click("Revert brightness");
    editor.save_as("p/first");
    let state = |document: &Document| {
        let scene = transom_bake::bake(document.level(), document.schemas(), document.assets());
        let (mut tall, mut bright) = (0, 0);
        for object in scene.objects.values() {
            match &object.kind {
                SceneKind::Collider(collider) => {
                    tall += usize::from(collider.points.iter().any(|point| point.y == 3.0))
                }
                SceneKind::Entity(entity) => {
                    bright += usize::from(entity.properties.get("brightness").is_some_and(|value| value == 3.0))
                }
                _ => {}
            }
        }
        (tall, bright)
    };
    let saved =
        |editor: &Driver| state(&storage::open(&editor.path("p/first.level.json"), &SETUP.environment).unwrap());
    assert_eq!(saved(&editor), (0, 1));

    editor.double_click([1.0, 1.0, 0.0]);
    editor.drag_with(SHIFT, [-0.5, 2.0, -0.5], [-0.5, 3.0, -0.5]);
    editor.click("Close group or prefab");
    assert_eq!((state(editor.document()), saved(&editor)), ((3, 1), (3, 1)));
    let live = editor.app().session().world().baked();
    assert_eq!(
        transom_scene::Scene { lighting: None, ..live.clone() },
        transom_bake::bake(editor.document().level(), editor.document().schemas(), editor.document().assets())
    );
    editor.click("Unlink prefab");
    assert_eq!((editor.extents().len(), editor.selected().name.as_str()), (1, "lamp"));
    (0..4).for_each(|_| editor.chord(CTRL, Key::Z));
    assert_eq!((state(editor.document()), saved(&editor), editor.shows("Unsaved")), ((0, 1), (0, 1), false));

    editor.double_click([1.0, 1.0, 0.0]);
    editor.drag_in("lamp.prefab", [3.0, 0.0, -2.0]);
    editor.click("Close group or prefab");
    assert!(editor.shows("goes round in a circle") && saved(&editor) == (0, 1));
}

#[test]
fn keys_are_rebound_and_bookmarks_come_back_with_their_level() {
    let mut editor = Driver::with_block();
    editor.chord(egui::Modifiers::SHIFT, Key::F1);
    editor.fill("Find a command or a key", "duplicate");
    editor.click("Key of Duplicate");
    editor.keys(&[Key::H]);
    editor.click("Done");
    editor.move_to(editor.at(TOP));
    editor.chord(CTRL, Key::D);
    editor.keys(&[Key::H]);
    assert_eq!(
        (editor.document().level().objects.size(), editor.document().indexes().visibility.hidden_count()),
        (5, 0)
    );

    let stored = editor.app().view().camera;
    editor.chord(CTRL | SHIFT, Key::Num3);
    editor.begin_drag(PointerButton::Middle, editor.at(TOP), editor.at([2.0; 3]));
    editor.button(PointerButton::Middle, false);
    let left = editor.app().view().camera;
    editor.save_as("a");
    editor.chord(CTRL, Key::N);
    editor.drop_file("a.level.json");
    assert!(left != stored && editor.app().view().camera == left);
    editor.command("Go to bookmark 3");
    assert_eq!(editor.app().view().camera, stored);
}

#[test]
fn a_dropped_map_is_reported_and_seen_from_its_start_and_its_problems_lead_to_the_spot() {
    let mut editor = Driver::with("Empty");
    let spoilt = crate::maps::MAP.replacen("( 0 0 64 ) ( 0 32 64 ) ( 32 32 64 ) wall 0 0 0 1 1\n", "", 1);
    write(&editor.path("yard.map"), spoilt);
    editor.drop_file("yard.map");
    editor.wait_until("it is imported", |editor| editor.shows("3 brushes, 1 mesh, 3 entities"));
    editor.settle();
    assert!(editor.app().view().camera.position.distance([0.0, 1.61, 4.0].into()) < 0.01);
    editor.click("Show problems");
    editor.wait_until("its leak is listed first", |editor| editor.shows("The level leaks"));
    // Past the leak and the missing WAD.
    editor.keys(&[Key::F4; 3]);
    assert!(editor.shows("yard.map, line") && editor.at([0.0; 3]).distance(editor.find("Level view")) < 1.0);
}
