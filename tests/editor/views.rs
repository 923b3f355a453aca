//! What the viewport shows, and how much room it has.

use egui::{Key, Modifiers, vec2};
use glam::Vec3;
use transom_document::{Facing, query};
use transom_geometry::Camera;
use transom_level::{Kind, Object};

use crate::support::driver::{CTRL, Driver};
use crate::support::scenes::block;
use crate::support::{GREY, count_color, yard};

fn add(editor: &mut Driver, kind: Kind) -> transom_core::Id {
    let id = editor.app_mut().document_mut().edit("Add", |tx| tx.add([Object::new("", kind)])).unwrap()[0];
    editor.settle();
    id
}

#[test]
fn the_viewport_fills_the_window_and_a_saved_layout_comes_back() {
    let mut editor = Driver::with_floor();
    let usual = editor.rect("Level view");
    editor.chord(CTRL, Key::Space);
    assert!(editor.rect("Level view").width() > 1190.0 && !editor.shows("Outliner tab"));
    editor.click("Maximise the viewport");
    assert_eq!(editor.rect("Level view"), usual);

    editor.command("Wiring");
    editor.command("Saved layouts");
    editor.enter("Logic");
    editor.command("Reset layout");
    assert!(!editor.shows("Wiring tab"));
    editor.command("Saved layouts");
    editor.click("Logic");
    assert!(editor.shows("Wiring tab") && !editor.app().has_dialog());
}

#[test]
fn with_the_roof_cut_away_a_thing_dropped_in_the_top_view_lands_on_the_floor() {
    let mut editor = Driver::with_floor();
    let roof = add(&mut editor, block([-4.0, 3.0, -4.0], [4.0, 3.5, 4.0], GREY));
    editor.command("Top view");
    let dropped_at = |editor: &mut Driver, x: f32| {
        editor.drag_in("crate.dse", [x, 0.0, -2.0]);
        let height = editor.transform().position.y;
        editor.keys(&[Key::Escape]);
        height
    };
    assert_eq!(dropped_at(&mut editor, -2.0), 3.5);
    editor.click("Cut away roofs");
    assert!(!editor.document().is_seen(roof));
    assert_eq!(dropped_at(&mut editor, 2.0), 0.0);
    editor.fill("Cut-away height", "3.25");
    assert!(editor.document().is_seen(roof));
    editor.click("Cut away roofs");
    assert!(editor.document().indexes().visibility.unseen().is_empty());
}

#[test]
fn framing_leaves_the_3d_camera_alone_from_a_drawing_and_never_puts_it_in_a_floor() {
    let mut editor = Driver::with_floor();
    let probe = Vec3::new(1.0, 0.5, 2.0);
    let before = editor.app().in_pane(Facing::Perspective, probe);
    editor.command("Top view");
    editor.command("Frame selection");
    editor.command("3D view");
    assert_eq!(editor.app().in_pane(Facing::Perspective, probe), before);

    // Its middle is below the top of the floor, and the view is level.
    let sunk = add(&mut editor, block([-0.5, -0.75, -0.5], [0.5, 0.25, 0.5], GREY));
    editor.app_mut().set_camera(&Camera::looking_at(Vec3::new(0.0, 1.0, 9.0), Vec3::Y));
    editor.app_mut().document_mut().select([sunk]);
    editor.command("Frame selection");
    assert!(editor.app().view().camera.position.y > 0.0);
}

#[test]
fn icons_are_filtered_by_kind_and_a_selected_one_stays() {
    let mut editor = Driver::with_floor();
    let relay = add(&mut editor, Kind::Entity(yard::at("relay", [1.0, 1.0, 0.0])));
    let has_icon =
        |editor: &Driver| query::markers(editor.document(), &editor.app().view()).iter().any(|icon| icon.id == relay);
    editor.app_mut().document_mut().select([]);
    assert!(has_icon(&editor));
    let kind = editor.document().indexes().class_of(relay).unwrap().group.clone();
    editor.click("Filter icons");
    editor.click(&format!("{kind} (1)"));
    assert!(!has_icon(&editor) && !query::markers(editor.document(), &editor.app().view()).is_empty());
    editor.app_mut().document_mut().select([relay]);
    assert!(has_icon(&editor));
}

#[test]
fn the_selection_is_tinted_only_while_the_pointer_is_over_the_level() {
    let mut editor = Driver::with_block();
    let tints =
        |editor: &Driver| editor.app().tools().overlay(editor.document(), &editor.app().view(), &[]).triangles.len();
    editor.move_to(editor.find("Level view") + vec2(200.0, -100.0));
    let while_picking = tints(&editor);
    editor.move_to(editor.find("Find asset"));
    assert_eq!(while_picking - tints(&editor), 6, "three faces show");
}

#[test]
fn the_player_sees_no_triggers_until_they_are_asked_for() {
    let mut editor = Driver::with_floor();
    add(&mut editor, Kind::Entity(yard::boxed("trigger", [-1.0, 0.5, -3.0], [1.0, 2.5, -2.0])));
    editor.app_mut().document_mut().select([]);
    editor.keys(&[Key::F5]);
    let mut marks = |key: Key| {
        editor.chord(Modifiers::NONE, key);
        let middle = editor.find("Level view");
        let picture = editor.picture();
        picture.texels[middle.y as usize * picture.width as usize + middle.x as usize + 30]
    };
    let [plain, marked, again, in_game_view] = [Key::Num2, Key::Num4, Key::Num4, Key::Num0].map(&mut marks);
    assert!(
        plain != marked && plain == again && plain == in_game_view,
        "{plain:?} {marked:?} {again:?} {in_game_view:?}"
    );
}

#[test]
fn a_selected_camera_previews_what_it_sees() {
    let mut editor = Driver::with_floor();
    let camera = add(&mut editor, Kind::Entity(yard::at("camera", [0.0, 1.0, 30.0])));
    let light = yard::at("point_light", [0.0, 1.0, 28.0]).with("color", vec![0.0, 1.0, 0.0]).with("brightness", 40.0);
    add(&mut editor, Kind::Entity(light));
    add(&mut editor, block([-3.0, -1.0, 26.0], [3.0, 4.0, 27.0], "starter/materials/indicator_green.material"));
    let green = |editor: &mut Driver| {
        editor.settle();
        let (picture, place) =
            (editor.picture(), editor.shows("Camera preview").then(|| editor.find("Camera preview")));
        place.map(|place| picture.texels[place.y as usize * picture.width as usize + place.x as usize])
    };
    assert_eq!(green(&mut editor), None);
    editor.app_mut().document_mut().select([camera]);
    let [red, green, ..] = green(&mut editor).unwrap();
    assert!(green > 200 && green > red, "{red} {green}");
    assert_eq!(count_color(&editor.picture(), [1, 0, 1]), 0, "no material is missing");
}
