use egui::Key;
use glam::{DVec3, Vec3};
use transom_document::tools::Handle;
use transom_render::{Canvas, Gpu};
use transom_runtime::{Game, Input, Pack, Renderer};

use crate::support::driver::{CTRL, Driver};
use crate::support::{blob_script, count_color, write};

const GREEN: [u8; 3] = [0, 1, 0];
const BLUE: [u8; 3] = [0, 0, 1];

#[test]
fn from_an_empty_level_to_a_pack_that_plays_without_its_project() {
    let mut editor = Driver::with("Empty");
    editor.click("Draw brush");
    editor.drag(editor.at([-4.0, 0.0, -4.0]), editor.at([4.0, 0.0, 4.0]));
    editor.click_at(editor.at([4.0, -0.5, 4.0]));
    assert_eq!(editor.extents(), [[[-4.0, -0.5, -4.0], [4.0, 0.0, 4.0]]]);

    editor.click("Move");
    editor.drag_in("figure.dse", [2.0, 0.0, -1.0]);
    editor.click("Clip");
    editor.click("walk");
    let grip = editor.grip(Handle::Axis(0), 0.7);
    editor.drag(editor.at(grip), editor.at(grip + Vec3::X));
    assert_eq!(editor.transform().position, DVec3::new(3.0, 0.0, -1.0));

    editor.click("New particle script");
    editor.click("Viewport tab");
    editor.drag_in("new.aur", [0.0, 0.0, -3.0]);
    for _ in 0..2 {
        let grip = editor.grip(Handle::Axis(1), 0.7);
        editor.drag(editor.at(grip), editor.at(grip + Vec3::Y * 1.5));
    }
    editor.chord(CTRL, Key::Z);
    assert_eq!(editor.transform().position, DVec3::new(0.0, 1.5, -3.0));

    write(&editor.document().file().project().join("effects/new.aur"), blob_script(GREEN));
    editor.wait_until("the script reloads", |editor| count_color(&editor.picture(), GREEN) > 200);

    let unplayed = editor.document().level().clone();
    editor.keys(&[Key::F5]);
    editor.key_state(Key::W, true);
    editor.harness.run_steps(2);
    editor.key_state(Key::W, false);
    editor.harness.run_steps(6);
    let feet = |editor: &Driver| editor.app().session().world().player().unwrap().feet;
    let walked = feet(&editor);
    assert!(walked.z < 1.0 && walked.y.abs() < 0.05, "{walked}");
    write(&editor.document().file().project().join("effects/new.aur"), blob_script(BLUE));
    editor.wait_until("the script reloads in Play", |editor| count_color(&editor.picture(), BLUE) > 200);
    assert!(feet(&editor).distance(walked) < 0.01, "a reload must not restart Play");
    editor.keys(&[Key::Escape]);
    assert!(!editor.app().session().is_playing() && *editor.document().level() == unplayed);

    editor.chord(CTRL, Key::S);
    editor.enter(editor.path("yard/first"));
    editor.chord(CTRL, Key::E);
    editor.keys(&[Key::Enter]);
    editor.enter(editor.path("first.tpack"));
    editor.wait_until("it is exported", |editor| editor.shows("Level: first"));
    editor.keys(&[Key::Escape]);
    editor.command("Export glTF");
    editor.click("Choose the file…");
    editor.enter(editor.path("first.glb"));
    editor.wait_until("it is exported", |editor| editor.shows("Done"));
    editor.keys(&[Key::Escape]);
    std::fs::remove_file(editor.path("first.tpack")).unwrap();
    editor.chord(CTRL, Key::E);
    editor.wait_until("the pack is what is written again", |editor| editor.path("first.tpack").exists());
    editor.settle();
    editor.command("Templates and recent");
    editor.click("first");
    assert_eq!((editor.document().level(), editor.document().problems()), (&unplayed, Vec::new()));
    editor.command("Templates and recent");
    std::fs::rename(editor.path("yard"), editor.path("renamed")).unwrap();

    let mut game = Game::new(&Pack::open(editor.path("first.tpack")).unwrap());
    (0..4).for_each(|_| game.advance(0.25, &Input::default()));
    assert!(Vec3::from(game.player_position()).distance(Vec3::Z * 2.0) < 0.05);
    let gpu = Gpu::headless().unwrap();
    let canvas = Canvas::new(&gpu, [320, 200], false);
    Renderer::new(&gpu.device, &gpu.queue).unwrap().draw(&game, canvas.view.texture()).unwrap();
    assert!(count_color(&canvas.read(&gpu).unwrap(), BLUE) > 200);
}
