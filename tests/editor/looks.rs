//! Lights, decals, materials and model setups, made with the pointer.

use egui::Key;
use glam::Vec3;
use transom_core::model::setup::Physics;
use transom_document::query;
use transom_level::Kind;

use crate::support::count_color;
use crate::support::driver::{CTRL, Driver};

fn place(editor: &mut Driver, class: &str, point: [f32; 3]) {
    editor.fill("Find entity class", class);
    editor.drag_in(&format!("{class} class"), point);
}

#[test]
fn a_lit_yard_with_a_decal_and_clouds_is_built_saved_reopened_and_played() {
    let mut editor = Driver::with_floor();
    place(&mut editor, "Point light", [2.0, 0.0, -2.0]);
    editor.fill("Range", "5");
    place(&mut editor, "Spot light", [-2.0, 0.0, -2.0]);
    place(&mut editor, "Sky clouds", [3.0, 0.0, 3.0]);
    place(&mut editor, "Sky box", [-3.0, 0.0, 3.0]);
    editor.click("Decals");
    editor.drag_in("arrow.png", [0.0, 0.0, -1.0]);
    assert!(editor.transform().orientation().mul_vec3(glam::DVec3::NEG_Z).y < -0.99, "it must face the floor");

    let built = editor.document().level().clone();
    editor.save_as("yard/lit");
    editor.command("Templates and recent");
    editor.click("lit");
    assert_eq!(editor.document().level().objects, built.objects);
    editor.keys(&[Key::F5]);
    let frame = crate::support::scenes::frame(editor.app().session().world(), [0.0, 6.0, 6.0], [0.0; 3]);
    assert!(!frame.editing && frame.clouds.is_some() && frame.skybox.is_some());
    assert!(frame.main.lights.len() == 2 && frame.main.lights.iter().any(|light| light.lamp.range == 5.0));
    let decal =
        frame.main.copies.iter().find(|copies| matches!(copies.piece.source, transom_world::Source::Decal)).unwrap();
    assert!(decal.piece.parts[0].mesh.vertices.iter().all(|vertex| vertex.position.distance(Vec3::NEG_Z) < 1.2));
}

#[test]
fn a_hollowed_room_is_offered_a_lamp_and_the_views_of_light_say_what_they_show() {
    let mut editor = Driver::with_block();
    editor.click("Hollow");
    editor.wait_until("a lamp is offered", |editor| editor.shows("This room has no light"));
    editor.click("Add a lamp");
    let lamp = editor.transform().position;
    assert!(lamp.x.abs() < 0.75 && (0.25..1.75).contains(&lamp.y), "{lamp}");
    editor.wait_until("the room is lit", |editor| {
        editor.app().session().lighting().is_some_and(|light| light.dark_rooms.is_empty())
    });
    editor.command("Bounce only");
    assert!(editor.shows("Showing the bounced light only") && !editor.shows("Add a lamp"));
}

#[test]
fn a_material_is_made_edited_live_and_undone() {
    let mut editor = Driver::with_floor();
    editor.save_as("a");
    editor.click("Window");
    editor.click("Material");

    editor.click("Make a material from this");
    // Thumbnails come when they are ready, and some are white.
    editor.click("Log tab");
    let white = |editor: &mut Driver| count_color(&editor.picture(), [1; 3]);
    let before = white(&mut editor);
    editor.fill("Glow", "9");
    assert!(white(&mut editor) > before + 20_000, "the level and the preview must glow");
    let file = editor
        .document()
        .assets()
        .list()
        .iter()
        .find(|path| path.to_string().ends_with("measure_grey.material"))
        .unwrap()
        .clone();
    let text = |editor: &Driver| std::fs::read_to_string(editor.path(file.as_str())).unwrap();
    assert!(text(&editor).contains(r#""glow": 9"#));
    editor.click("Undo");
    assert!(!text(&editor).contains("glow"), "{}", text(&editor));
    assert!(white(&mut editor) < before + 2000);
}

#[test]
fn a_model_gets_a_lod_and_a_physics_shape_which_undo_takes_away() {
    let mut editor = Driver::with_floor();
    editor.drag_in("barrel.dse", [0.0, 0.0, -1.0]);
    editor.click("Add a level of detail");
    editor.click("Physics");
    editor.click("Convex hull");
    editor.wait_until("it is baked", |editor| !editor.app().session().is_baking());
    let barrel = "starter/models/barrel.dse".into();
    let baked = editor.app().session().world().baked().models.get(&barrel).unwrap().clone();
    assert_eq!((baked.lods.len(), baked.shapes.len()), (2, 1));
    editor.click("Open in the Model panel");
    assert!(editor.shows("Model preview"));
    editor.chord(CTRL, Key::Z);
    let setup = query::setup_of(editor.document(), &barrel).unwrap();
    assert_eq!((setup.physics, setup.lods.unwrap()[0].from), (Physics::Own, 35.0));
    editor.chord(CTRL, Key::Z);
    assert_eq!(query::setup_of(editor.document(), &barrel).unwrap(), Default::default());
}

#[test]
fn a_clip_is_renamed_with_its_users_and_the_model_is_saved_as_a_dse() {
    let mut editor = Driver::with_floor();
    editor.drag_in("figure.dse", [0.0, 0.0, -1.0]);
    editor.click("Clip");
    editor.click("walk");
    editor.save_as("a");
    editor.click("Open in the Model panel");
    editor.click("walk clip");
    editor.fill("Clip name", "march");
    assert!(matches!(editor.selected().kind, Kind::Model(placement) if placement.clip == "march"));
    editor.click("Save as DSE…");
    editor.enter(editor.path("soldier.dse"));
    let saved = transom_codecs::dse::read(&std::fs::read(editor.path("soldier.dse")).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(saved.animations.iter().map(|animation| animation.name.as_str())),
        ["idle", "march", "wave", "jump"]
    );
}

#[test]
fn a_material_dropped_on_a_model_goes_to_it_and_not_to_the_brush_behind() {
    let mut editor = Driver::with_floor();
    editor.drag_in("barrel.dse", [2.0, 0.0, -1.0]);
    let (before, barrel) = (editor.document().level().clone(), "starter/models/barrel.dse".into());
    editor.click("Materials");
    editor.drag_in("brass.material", [2.0, 0.6, -1.0]);
    let level = editor.document().level();
    let changed = Vec::from_iter(level.objects.iter().filter(|(id, object)| before.get(**id) != Some(object)));
    let brass = Some("starter/materials/brass.material".into());
    assert!(matches!(&changed[..], [(_, one)] if matches!(&one.kind, Kind::Model(own) if own.material == brass)));
    editor.chord(CTRL, Key::Z);
    assert!(*editor.document().level() == before && editor.document().assets().model(&barrel).skins[0][0].metal == 0.0);
}
