//! What a player gets: the HUD, the game's own look, and a folder or a zip that runs by itself.

use std::path::Path;

use egui::Key;
use serde_json::json;
use transom_core::{Overlay, Texture};
use transom_render::{Canvas, Gpu};
use transom_runtime::{Camera, Entity, Game, Input, Mixer, Pack, Quality, Renderer};
use transom_world::{PLAYER, World};

use crate::command_line::json_of;
use crate::support::driver::Driver;
use crate::support::yard::{Yard, at, level_with, play};
use crate::support::*;

/// It begins as a program does, and is much smaller than the real one.
const PROGRAM: &[u8] = b"\x7fELF stands in for the player";
const GREEN: [u8; 3] = [0, 1, 0];

fn write_level(folder: &Path, settings: &[(&str, transom_core::Value)]) {
    write(&folder.join("p/yard.level.json"), transom_level::write(&level_with(&Yard::new(), settings)));
}

fn project(settings: &[(&str, transom_core::Value)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("player"), PROGRAM);
    write_level(folder.path(), settings);
    folder
}

fn ship(output: &str) -> String {
    format!("ship p/yard.level.json --player player -o {output}")
}

#[track_caller]
fn refusal(folder: &Path, arguments: &str) -> String {
    let output = transom(folder, arguments);
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8_lossy(&output.stderr).into()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn picture(renderer: &mut Renderer, gpu: &Gpu, game: &Game) -> Texture {
    let canvas = Canvas::new(gpu, [480, 270], false);
    renderer.draw(game, canvas.view.texture()).unwrap();
    canvas.read(gpu).unwrap()
}

#[test]
fn a_folder_is_named_after_its_game_and_shipping_again_replaces_only_its_own_files() {
    let folder = project(&[("game_title", "Deep: Six".into())]);
    let (home, out) = (folder.path(), folder.path().join("out"));
    let report = json_of(home, &ship("out"));
    let names = names_in(&out);
    assert_eq!(names, ["Deep Six", "LICENSES.txt", "game.tpack", "shipment.json"]);
    let bytes: u64 = names.iter().map(|name| std::fs::metadata(out.join(name)).unwrap().len()).sum();
    assert_eq!([&report["files"], &report["bytes"], &report["problems"]], [&json!(4), &json!(bytes), &json!([])]);
    assert_eq!(Pack::open(out.join("game.tpack")).unwrap().title(), "Deep: Six");
    let licenses = std::fs::read_to_string(out.join("LICENSES.txt")).unwrap();
    let notices = ["SIL OPEN FONT LICENSE", "Roblox Corporation", "Redistribution and use", "Mozilla Public License"];
    assert!(
        ["Permission is hereby granted", "\nrapier3d |"].iter().chain(&notices).all(|part| licenses.contains(part))
    );

    write(&out.join("Seven"), "the designer's own");
    write_level(home, &[("game_title", "Seven".into())]);
    assert!(refusal(home, &ship("out")).contains("Seven: it is no file of the game"));
    write_level(home, &[]);
    json_of(home, &ship("out"));
    assert_eq!(names_in(&out), ["LICENSES.txt", "Seven", "game.tpack", "shipment.json", "yard"]);
    assert_eq!(std::fs::read_to_string(out.join("Seven")).unwrap(), "the designer's own");
}

#[test]
fn a_zip_holds_one_folder_whose_program_can_be_run() {
    let folder = project(&[]);
    let read = || {
        json_of(folder.path(), &ship("game.ZIP"));
        std::fs::read(folder.path().join("game.ZIP")).unwrap()
    };
    let bytes = read();
    assert!(read() == bytes);
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    let mut mode = |name| zip.by_name(name).unwrap().unix_mode().unwrap() & 0o777;
    assert_eq!([mode("yard/yard"), mode("yard/game.tpack")], [0o755, 0o644]);

    let file = std::fs::File::options().read(true).write(true).open(folder.path().join("game.ZIP")).unwrap();
    let mut added = zip::ZipWriter::new_append(file).unwrap();
    added.start_file("yard/manual.txt", zip::write::SimpleFileOptions::default()).unwrap();
    added.finish().unwrap();
    assert!(refusal(folder.path(), &ship("game.ZIP")).contains("not just a shipped game"));
}

#[test]
fn nothing_is_shipped_over_other_work_or_without_a_player_or_with_an_error() {
    let folder = project(&[]);
    let home = folder.path();
    write(&home.join("notes.zip"), "notes");
    write(
        &home.join("odd/shipment.json"),
        r#"{"format": "transom-shipment", "format_version": 1, "files": ["../player"]}"#,
    );
    let before = names_in(home);
    for output in ["p", ".", "odd", "notes.zip", "player"] {
        assert!(refusal(home, &ship(output)).contains("not written"), "{output}");
    }
    assert!(
        refusal(home, "ship p/yard.level.json -o out --player none").contains("none: the player program is missing")
    );
    assert!(refusal(home, "ship p/yard.level.json -o out --player notes.zip").contains("not a program"));
    write_level(home, &[("player_model", "gone.dse".into())]);
    assert!(refusal(home, &ship("out")).contains("gone.dse"));
    assert_eq!(Vec::from_iter(names_in(home).into_iter().filter(|name| name != ".home")), before);
}

#[test]
fn a_pack_carries_the_games_picture_font_and_words_and_no_file_that_is_no_font() {
    let settings = [
        ("game_picture", "title.png".into()),
        ("game_font", "own.ttf".into()),
        ("game_accent", json!([0, 1, 0])),
        ("health_bar", "always".into()),
    ];
    let folder = project(&settings);
    let home = folder.path();
    write(&home.join("p/title.png"), built_in(GREY));
    let export = |font: &[u8]| {
        write(&home.join("p/own.ttf"), font);
        let problems = json_of(home, "export p/yard.level.json -o a.tpack")["problems"].clone();
        let files = json_of(home, "inspect a.tpack")["files"].as_array().unwrap().clone();
        assert!(files.contains(&"title.png".into()));
        json_of(home, "render a.tpack --play --size 480x270 -o a.png");
        let picture = Texture::read(&std::fs::read(home.join("a.png")).unwrap(), "png").unwrap();
        assert!(count_color(&picture, GREEN) > 200, "the health bar has the accent");
        (problems[0]["kind"].clone(), files.contains(&"own.ttf".into()), picture)
    };
    let (own, broken) = (export(damascene_fonts_inter::INTER_VARIABLE_ITALIC), export(b"a private note"));
    assert_eq!([(own.0, own.1), (broken.0, broken.1)], [(json!(null), true), (json!("broken-font"), false)]);
    assert!(own.2 != broken.2);
}

#[test]
fn a_game_reads_its_players_health_and_chooses_what_is_drawn() {
    let mut game = Game::new(&pack_of(&level_with(&Yard::new(), &[("game_accent", json!([0, 1, 0]))])));
    let gpu = Gpu::headless().unwrap();
    let renderer = &mut Renderer::new(&gpu.device, &gpu.queue).unwrap();
    assert_eq!(count_color(&picture(renderer, &gpu, &game), GREEN), 0);
    game.send(Entity::PLAYER, "hurt", "40").unwrap();
    assert_eq!((game.health(), game.max_health(), game.is_dead()), (60.0, 100.0, false));
    assert!(count_color(&picture(renderer, &gpu, &game), GREEN) > 100);
    renderer.set_hud(false);
    let mut last = picture(renderer, &gpu, &game);
    assert_eq!(count_color(&last, GREEN), 0);

    let above = Camera::looking_at([9.0, 9.0, 9.0], game.player_position());
    type Change<'a> = &'a dyn Fn(&mut Renderer, &mut Game);
    let changes: [Change; 3] = [
        &|_, game| game.set_camera(Some(above)).unwrap(),
        &|renderer, _| renderer.set_antialiasing(false),
        &|renderer, _| renderer.set_quality(Some(if gpu.is_software() { Quality::Medium } else { Quality::Low })),
    ];
    for change in changes {
        change(renderer, &mut game);
        assert!(std::mem::replace(&mut last, picture(renderer, &gpu, &game)) != last);
    }
    let mut flat = above;
    flat.field_of_view = f32::NAN;
    assert!(game.set_camera(Some(flat)).is_err() && game.camera().pose.position == [9.0; 3]);
    game.send(Entity::PLAYER, "hurt", "60").unwrap();
    assert!(game.is_dead());
}

#[test]
fn the_hud_holds_what_the_player_has_and_is_told_in_the_games_words() {
    let mut yard = Yard::new();
    yard.add("", at("turning_door", [0.0, 0.0, 8.8]));
    let level = level_with(&yard, &[("word_open", "開ける".into()), ("word_you_died", "<b>{0}</b>".into())]);
    let mut world = play(&level, session(level.clone()).document.assets());
    world.context().give_item("Fuse", 2).unwrap();
    world.context().set_objective("Get out", false).unwrap();
    world.context().show_message("Hurry", 1.0).unwrap();
    let hud_after = |world: &mut World, seconds| {
        let mut overlay = Overlay::default();
        world.run_for(seconds);
        world.draw_hud(None, &mut overlay);
        overlay.hud
    };
    let hud = hud_after(&mut world, 0.5);
    assert_eq!((hud.items, hud.objectives), (vec![("Fuse".into(), 2)], vec![("Get out".into(), false)]));
    assert_eq!((hud.prompt.as_deref(), hud.messages, hud.health), (Some("開ける"), vec!["Hurry".into()], None));
    world.send(PLAYER, "hurt", "100");
    let hud = hud_after(&mut world, 1.0);
    assert_eq!((hud.prompt, hud.messages, hud.health), (None, vec!["<b>{0}</b>".into()], Some([0.0, 100.0])));
}

#[test]
fn a_games_own_loop_gets_sound() {
    let mut yard = Yard::new();
    yard.add("Voice", at("voice_line", [0.0; 3]).with("sound", "starter/sounds/chime.wav"));
    let mut game = Game::new(&pack_of(&yard.level()));
    game.send(game.find("Voice")[0], "play", "").unwrap();
    game.advance(0.05, &Input::default());
    let peak = |volume| {
        let (mut mixer, mut frames) = (Mixer::default(), vec![[0.0; 2]; Mixer::RATE as usize / 10]);
        mixer.follow(Some(&game), volume);
        mixer.fill(&mut frames);
        frames.as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    };
    assert!(peak(1.0) > 0.02 && peak(0.1) < peak(1.0) / 5.0 && peak(f32::NAN) == 0.0);
}

#[test]
fn a_game_is_named_reworded_and_shipped_by_mouse() {
    let mut editor = Driver::with_floor();
    write(&editor.path("player"), PROGRAM);
    editor.command("Ship");
    editor.click("Title and look…");
    editor.fill("Title", "Deep Six");
    editor.click("The game's words");
    editor.fill("“You died”", "Vorbei");
    assert_eq!(editor.document().level().settings.properties["word_you_died"], "Vorbei");

    editor.command("Ship");
    editor.fill("Player program", editor.path("player").to_str().unwrap());
    editor.enter(editor.path("out"));
    editor.wait_until("it is shipped", |editor| editor.shows("LICENSES.txt"));
    editor.keys(&[Key::Escape]);
    assert_eq!(std::fs::read(editor.path("out/Deep Six")).unwrap(), PROGRAM);
    assert_eq!(Pack::open(editor.path("out/game.tpack")).unwrap().title(), "Deep Six");
}
