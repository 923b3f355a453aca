//! Terrain and foliage, made with the pointer.

use egui::{Key, Modifiers, PointerButton};
use glam::{Vec2, Vec3};
use transom_level::Terrain;

use crate::support::driver::{CTRL, Driver};

fn with_terrain() -> Driver {
    let mut editor = Driver::with("Empty");
    editor.click("Sculpt terrain");
    editor.click("128 m");
    editor.fill("Radius", "4");
    editor.save_as("wood/small");
    editor
}

fn terrain(editor: &Driver) -> Terrain {
    editor.document().indexes().landscape.terrains().next().unwrap().1.clone()
}

fn height(editor: &Driver) -> f32 {
    terrain(editor).surface(Vec2::new(0.0, -3.0)).map_or(f32::NAN, |surface| surface.0)
}

/// Checks that what `act` does is one step, exact both ways, which leaves the level unsaved and survives its file.
#[track_caller]
fn one_step(editor: &mut Driver, act: impl FnOnce(&mut Driver)) {
    let (before, steps) = (editor.document().level().clone(), editor.document().history().steps().1);
    act(editor);
    let after = editor.document().level().clone();
    assert!(after != before && editor.document().history().steps().1 == steps + 1 && editor.document().is_unsaved());
    editor.chord(CTRL, Key::Z);
    assert!(*editor.document().level() == before);
    editor.chord(CTRL | Modifiers::SHIFT, Key::Z);
    editor.chord(CTRL, Key::S);
    assert!(transom_level::read(&std::fs::read(editor.path("wood/small.level.json")).unwrap()).unwrap() == after);
}

#[track_caller]
fn stroke(editor: &mut Driver, modifiers: Modifiers) {
    one_step(editor, |editor| editor.drag_with(modifiers, [-2.0, 0.0, -3.0], [2.0, 0.0, -3.0]));
}

#[test]
fn every_stroke_on_terrain_is_one_exact_step_and_escape_cancels_one() {
    let mut editor = with_terrain();
    stroke(&mut editor, Modifiers::NONE);
    let raised = height(&editor);
    stroke(&mut editor, Modifiers::SHIFT);
    assert!(raised > 0.3 && height(&editor) < raised - 0.2, "{raised}");
    for mode in ["Roughen terrain", "Smooth terrain", "Flatten terrain", "Paint layer 2", "Cut a hole in terrain"] {
        editor.click(mode);
        stroke(&mut editor, Modifiers::NONE);
    }
    assert!(height(&editor).is_nan() && terrain(&editor).sample([64, 61].into()).weights[1] > 200);
    stroke(&mut editor, Modifiers::SHIFT);
    assert!(height(&editor).is_finite());

    let before = terrain(&editor);
    editor.begin_drag(PointerButton::Primary, editor.at(Vec3::ZERO), editor.at(Vec3::X));
    editor.keys(&[Key::Escape]);
    editor.button(PointerButton::Primary, false);
    assert!(terrain(&editor) == before);
}

#[test]
fn a_small_wood_is_planted_saved_reopened_and_played() {
    let mut editor = with_terrain();
    editor.click("Paint foliage");
    editor.fill("Add a species", "plants/grass");
    editor.fill("Add a species", "plants/bush");
    editor.fill("Strength", "60");
    let bushes = |editor: &Driver| {
        let all = editor
            .document()
            .indexes()
            .landscape
            .species()
            .flat_map(|(_, foliage)| foliage.saplings([Vec2::splat(-99.0), Vec2::splat(99.0)]));
        all.map(|sapling| sapling.at).collect::<Vec<_>>()
    };
    let cover = |editor: &Driver| {
        editor
            .document()
            .indexes()
            .landscape
            .species()
            .map(|(_, foliage)| foliage.cover([0, -3].into()).share)
            .sum::<u32>()
    };
    editor.fill("Radius", "30");
    editor.click("Paint grass");
    stroke(&mut editor, Modifiers::NONE);
    assert!(bushes(&editor).len() > 10 && cover(&editor) == 0);
    editor.fill("Radius", "45");
    stroke(&mut editor, Modifiers::SHIFT);
    editor.click("Paint grass");
    editor.click("Paint bush");
    editor.fill("Radius", "2");
    stroke(&mut editor, Modifiers::NONE);
    let painted = cover(&editor);
    stroke(&mut editor, CTRL);
    assert!(bushes(&editor).is_empty() && painted == 153 && (1..painted).contains(&cover(&editor)));

    editor.click("Paint bush");
    editor.click("Place and move single trees");
    one_step(&mut editor, |editor| editor.click_at(editor.at([-2.0, 0.0, -1.0])));
    one_step(&mut editor, |editor| editor.drag(editor.at([-2.0, 0.0, -1.0]), editor.at([2.0, 0.0, -4.0])));
    assert!(matches!(bushes(&editor)[..], [at] if at.distance(Vec2::new(2.0, -4.0)) < 0.1));

    let built = editor.document().level().clone();
    editor.command("Templates and recent");
    editor.click("small");
    assert!(*editor.document().level() == built);
    editor.keys(&[Key::F5]);
    editor.harness.run_steps(4);
    let world = editor.app().session().world();
    let [near, .., grass] =
        world.frame(&transom_world::ViewSettings::new(world.player_camera().unwrap(), 1.5)).main.plant_counts;
    assert!(near == 1 && grass > 20 && world.player().unwrap().grounded);
}

#[test]
fn a_click_on_a_tree_selects_its_species_and_leads_to_moving_it() {
    let mut editor = with_terrain();
    editor.click("Paint foliage");
    editor.fill("Add a species", "plants/oak");
    editor.click("Place and move single trees");
    editor.click_at(editor.at([3.0, 0.0, -2.0]));
    editor.keys(&[Key::Q]);
    editor.click_at(editor.at([-3.0, 0.0, 4.0]));
    assert!(editor.selected().terrain().is_some());
    editor.click_at(editor.at([3.0, 1.0, -2.0]));
    assert_eq!(editor.selected().name, "oak");
    editor.pick(CTRL, [3.0, 1.0, -2.0]);
    assert!(editor.document().selection().is_empty());
    editor.pick(CTRL, [3.0, 1.0, -2.0]);
    editor.click("Move or remove single trees");
    // Held high on its trunk, it stays as far below the pointer.
    let (grip, foot) = (editor.at([3.0, 2.0, -2.0]), editor.at([3.0, 0.0, -2.0]));
    editor.drag(grip, grip + (editor.at([2.0, 0.0, 3.0]) - foot));
    let tree = editor.selected().foliage().unwrap().saplings([Vec2::splat(-9.0), Vec2::splat(9.0)]).next().unwrap();
    assert!(tree.at.distance(Vec2::new(2.0, 3.0)) < 0.1, "{}", tree.at);
    editor.pick(Modifiers::SHIFT, [2.0, 1.0, 3.0]);
    assert_eq!(editor.selected().foliage().unwrap().stem_count(), 0);
}

#[test]
fn the_wheel_scrolls_the_page_past_a_preview() {
    let mut editor = with_terrain();
    editor.click("Paint foliage");
    editor.fill("Add a species", "plants/pine");
    let before = editor.find("Species preview");
    editor.move_to(before);
    editor.scroll(-2.0);
    editor.harness.run_steps(30);
    assert!(editor.find("Species preview").y < before.y - 10.0);
}

#[test]
fn new_terrain_lies_under_a_floor_and_takes_an_imported_model_for_a_species() {
    let mut editor = Driver::with_floor();
    editor.click("Sculpt terrain");
    editor.click("128 m");
    assert!((-0.25..-0.01).contains(&height(&editor)));
    editor.click("Paint foliage");
    for name in ["fir", "ash"] {
        crate::support::write(&editor.path(&format!("trees/{name}.obj")), "v 0 0 0\nv 1 0 0\nv 0 5 0\nf 1 2 3\n");
    }
    editor.command("Import…");
    editor.enter(editor.path("trees/fir.obj"));
    editor.click("Copy into project");
    editor.command("Import…");
    // Its name is enough, since the dialog opens where the last import came from.
    editor.send(egui::Event::Text("ash.obj".into()));
    editor.click("Import file");
    editor.click("Copy into project");
    assert_eq!(editor.document().indexes().landscape.species().count(), 2);
}

#[test]
fn framing_from_the_ground_lifts_the_camera_over_the_grass() {
    let mut editor = with_terrain();
    let wall = transom_level::Brush::cuboid([-8.0, -2.0, -1.0].into(), [8.0, 1.0, 1.0].into(), &"wall".into());
    let wall = transom_level::Object::new("Wall", transom_level::Kind::Brush(wall));
    let mut level = editor.document().level().clone();
    level.objects.insert_mut(transom_core::Id(7), wall.into());
    crate::support::write(&editor.path("wood/walled.level.json"), transom_level::write(&level));
    editor.drop_file("wood/walled.level.json");
    editor.wait_until("it opens", |editor| editor.shows("Wall"));
    editor.click("Wall");
    let middle = editor.find("Level view");
    editor.begin_drag(PointerButton::Secondary, middle, middle - egui::vec2(0.0, 250.0));
    editor.button(PointerButton::Secondary, false);
    assert!(editor.app().view().camera.forward().y > 0.0);
    editor.command("Frame selection");
    let height = editor.app().view().camera.position.y;
    assert!((2.0..2.5).contains(&height), "{height}");
}
