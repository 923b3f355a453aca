//! Emitters in a level, and the workbench.

use egui::{Event, Key, Modifiers, vec2};
use glam::Vec3;
use transom_core::{ClassSchema, Id, Overlay};
use transom_document::query;
use transom_document::storage::import_map;
use transom_interop::ImportRequest;
use transom_level::{Entity, Kind};
use transom_world::{Quality, ViewSettings, World};

use crate::support::driver::Driver;
use crate::support::scenes::{
    assets_with, block, color_at, entity, floor, frame, level_of, picture, viewing, world_with,
};
use crate::support::yard::{Yard, at, boxed, play};
use crate::support::{draw, session_in, template, write};

const GLOW: &str = "starter/sprites/glow.png";

/// One lasting particle where the emitter is.
fn dot(keys: &str) -> Vec<u8> {
    format!("maintype a {{ name a sprite {GLOW} startsize 32 {keys} }}").into()
}

fn emitter(script: &str, position: [f64; 3]) -> Entity {
    at("emitter", position).with("script", script)
}

fn quads(world: &World) -> Vec<transom_world::Quad> {
    let all = world.frame(&ViewSettings { culling: false, ..viewing([0.0, 1.0, 9.0], [0.0; 3]) });
    all.main.particles.iter().flat_map(|batch| &batch.quads).map(|quad| quad.1).collect()
}

#[test]
fn an_emitter_turns_with_its_carrier_and_takes_on_off_and_burst() {
    let script = format!(
        "maintype a {{ name a spraytype b sprayrate 8 sprayforce 32 sprayinherit 0 }} {{ name b sprite {GLOW} \
         startsize 1 lifetime 0.25 }}"
    );
    let mut yard = Yard::new();
    let rotator = yard.add("", at("rotator", [0.0, 2.0, 0.0]).with("speed", 90.0));
    let id = yard.add("", emitter("a.aur", [0.0, 2.0, 0.0]).with(ClassSchema::FOLLOWS, rotator.to_value()));
    let mut world = play(&yard.level(), &assets_with([("a.aur", script.into_bytes())]));
    world.run_for(1.2);
    let heading = quads(&world).last().unwrap().position - Vec3::Y * 2.0;
    assert!(heading.normalize().dot(Vec3::NEG_Z) > 0.95, "{heading}");
    let mut count_after = |input, value, seconds| {
        world.send(id, input, value);
        world.run_for(seconds);
        quads(&world).len()
    };
    assert_eq!(
        [
            count_after("disable", "", 0.5),
            count_after("burst", "30", 0.1),
            count_after("burst", "", 0.2),
            count_after("enable", "", 0.2)
        ],
        [0, 30, 8, 1]
    );
}

#[test]
fn draw_conditions_and_lighting_follow_the_level() {
    let shown = |keys: &str, more: Option<Kind>| {
        let script = [b"lightmodel 1 ", &dot(keys)[..]].concat();
        let mut world = world_with(
            [("a.aur", script)],
            [Kind::Entity(emitter("a.aur", [0.0; 3]).with("dialect", "xash"))].into_iter().chain(more),
        );
        world.run_for(0.1);
        quads(&world).first().map(|quad| quad.color.x)
    };
    let spot = || Kind::Entity(entity("spot_light", [0.0, 2.0, 0.0], [-90.0, 0.0, 0.0]));
    let zone = Kind::Entity(boxed("particle_zone", [-1.0; 3], [1.0; 3]).with("zone", "2"));
    for (condition, place) in
        [("water", block([-1.0; 3], [1.0; 3], "starter/tools/water.png")), ("special2", zone), ("spotlight", spot())]
    {
        let keys = format!("drawcondition {condition}");
        assert!(
            shown(&keys, None).is_none()
                && shown("drawcondition special3", Some(place.clone())).is_none()
                && shown(&keys, Some(place)).is_some(),
            "{condition}"
        );
    }
    assert!(shown("", Some(spot())).unwrap() > shown("", None).unwrap() + 0.2);
}

#[test]
fn particles_of_different_emitters_sort_by_depth_and_share_draw_calls() {
    let files = [
        ("red.aur", dot("rendermode solid startgreen 0 endgreen 0 startblue 0 endblue 0")),
        ("blue.aur", dot("rendermode solid startgreen 0 endgreen 0 startred 0 endred 0")),
    ];
    let row =
        (0..40).map(|index| Kind::Entity(emitter(["red.aur", "blue.aur"][index % 2], [0.0, 0.0, index as f64 * -0.1])));
    let (mut world, nothing) = (world_with(files, row), world_with([], []));
    world.run_for(0.1);
    let [front, back] = [5.0, -9.0].map(|z| frame(&world, [0.0, 0.0, z], [0.0, 0.0, -2.0]));
    assert_eq!(
        [&front, &back].map(|frame| color_at(frame, &picture(frame), [0.0, 0.0, -2.0]).map(|channel| channel > 128)),
        [[true, false, false], [false, false, true]]
    );
    let calls = |frame| draw(frame, &Overlay::default()).1.draw_calls;
    assert_eq!(calls(&front), calls(&frame(&nothing, [0.0, 0.0, 5.0], [0.0; 3])) + 1);
}

#[test]
fn a_particle_fades_softly_into_a_surface() {
    let red = |height: f64| {
        let mut world = world_with(
            [("a.aur", dot("startgreen 0 endgreen 0"))],
            [floor(), Kind::Entity(emitter("a.aur", [0.0, height, 0.0]))],
        );
        world.run_for(0.1);
        let frame = world.frame(&ViewSettings { quality: Quality::Medium, ..viewing([0.0, 6.0, 0.1], [0.0; 3]) });
        let [red, green, _] = color_at(&frame, &picture(&frame), [0.0, height as f32, 0.0]);
        i32::from(red) - i32::from(green)
    };
    let [near, middle, clear] = [0.02, 0.15, 1.0].map(red);
    assert!(near + 20 < middle && middle + 20 < clear, "{near} {middle} {clear}");
}

#[test]
fn extensions_are_problems_only_for_a_classic_emitter_as_imported_ones_are() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("aurora/a.aur"), dot("\naccelx 1"));
    let flagged = |document: &transom_document::Document| {
        Vec::from_iter(
            document
                .problems()
                .into_iter()
                .filter(|problem| problem.kind.name() == "script-extension")
                .map(|problem| problem.message),
        )
    };
    assert!(
        flagged(&session_in(level_of([Kind::Entity(emitter("aurora/a.aur", [0.0; 3]))]), folder.path()).document)
            .is_empty()
    );
    let entities = [
        r#""classname" "worldspawn""#,
        r#""classname" "env_particle" "message" "aurora\a.aur" "origin" "32 0 0" "angles" "0 90 0" "targetname" "fx""#,
        r#""classname" "trigger_relay" "target" "fx""#,
    ];
    write(
        &folder.path().join("a.map"),
        entities.map(|keys| format!("{{\n{}\n}}\n", keys.replace("\" \"message", "\"\n\"message"))).concat(),
    );
    let (document, _) = import_map(&ImportRequest::new(
        &folder.path().join("a.map"),
        folder.path(),
        &crate::support::SETUP.environment,
    ))
    .unwrap();
    let (id, imported) = document
        .indexes()
        .entities()
        .find(|entity| entity.1.name == "emitter")
        .map(|entity| (entity.0, document.indexes().entity(entity.0).unwrap()))
        .unwrap();
    assert!(
        (imported.transform.orientation() * glam::DVec3::X).abs_diff_eq(glam::DVec3::NEG_Z, 1e-6)
            && imported.properties["on"] == false
    );
    assert!(
        document.indexes().links.drivers(id)[0].1.input == "switch"
            && flagged(&document)[0].contains("a.aur, line 2: \"accelx\" is an extension"),
        "{:?}",
        flagged(&document)
    );
}

#[test]
fn every_exhibit_of_the_gallery_plays_and_has_no_problem() {
    let session = crate::support::session(template("gallery"));
    assert_eq!(session.document.problems(), []);
    let (mut world, mut seen) =
        (play(session.document.level(), session.document.assets()), std::collections::BTreeSet::<Id>::new());
    world.run_for(3.0);
    for _ in 0..12 {
        world.run_for(0.25);
        seen.extend(
            world
                .frame(&ViewSettings::new(world.player_camera().unwrap(), 1.8))
                .main
                .particles
                .iter()
                .map(|batch| batch.emitter),
        );
    }
    assert_eq!(seen.len(), 12);
}

#[test]
fn a_game_builds_and_fires_an_effect() -> Result<(), Box<dyn std::error::Error>> {
    let mut game = transom_runtime::Game::new(&crate::support::pack_of(&Yard::new().level()));
    let builder = transom_runtime::Effect::builder()
        .set("maintype", "a")
        .particle("a")
        .set("spraytype", "b")
        .set("sprayburst", 40);
    assert_eq!(
        builder.clone().set("sprayspeed", 1).build(None).err().unwrap().to_string(),
        "\"sprayspeed\" is no key of a particle type"
    );
    let effect = builder.particle("b").range("lifetime", 0.5, 0.6).build(None)?;
    assert!(game.play_effect(&effect, [f32::NAN; 3], [0.0, 1.0, 0.0], 0.0).is_err());
    game.play_effect(&effect, [0.0, 1.0, 0.0], [0.0, 1.0, 0.0], 0.0)?;
    let counts = [0.25, 0.5].map(|seconds| (game.advance(seconds, &Default::default()), game.particle_count()).1);
    assert_eq!(counts, [40, 0]);
    Ok(())
}

fn script(editor: &Driver) -> String {
    std::fs::read_to_string(editor.document().assets().location(&"effects/new.aur".into()).unwrap()).unwrap()
}

/// With the script's text and its file.
fn with_new_script() -> (Driver, String, std::path::PathBuf) {
    let mut editor = Driver::with_floor();
    editor.command("New particle script");
    let (fresh, file) = (script(&editor), editor.document().assets().location(&"effects/new.aur".into()).unwrap());
    (editor, fresh, file)
}

fn type_at_line(editor: &mut Driver, advice: &str, text: &str) {
    editor.click(advice);
    editor.send(Event::Text(text.into()));
}

#[test]
fn an_effect_is_made_in_the_form_placed_saved_reopened_and_played() {
    let mut editor = Driver::with_floor();
    editor.command("New particle script");
    let (fresh, slider) = (script(&editor), editor.find("Slider for sprayforce of source"));
    editor.drag(slider, slider + vec2(200.0, 0.0));
    assert_eq!(script(&editor), fresh.replace("40..70", "40..500"));
    editor.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!(script(&editor), fresh);
    editor.click("Add a spray key of source");
    editor.enter("sprayburst");
    editor.wait_until("the need is known", |editor| editor.shows("It needs a pool of"));
    assert!(editor.shows("too small") && editor.shows("Refused"));
    editor.click("Use 501");
    assert!(
        !editor.shows("too small")
            && script(&editor) == fresh.replace("100", "501").replace("0..360\n", "0..360\n    sprayburst 20\n")
    );
    let timeline = editor.find("Timeline");
    let pictures = [0.0, 40.0, 0.0].map(|offset| {
        (editor.click_at(timeline + vec2(offset, 0.0)), editor.move_to(timeline - vec2(0.0, 120.0)), editor.picture()).2
    });
    assert!(pictures[0] == pictures[2] && pictures[0] != pictures[1]);

    editor.click("Viewport tab");
    editor.drag_in("new.aur", [0.0, 0.25, 0.0]);
    editor.save_as("gallery/small");
    editor.command("Templates and recent");
    editor.click("small");
    editor.keys(&[Key::F5]);
    editor.wait_until("it sprays", |editor| editor.app().session().world().particle_count() > 40);
}

#[test]
fn typing_completes_warns_and_stays_a_draft_that_an_outside_change_does_not_replace() {
    let (mut editor, fresh, file) = with_new_script();
    editor.click("Text");
    editor.click("Script text");
    editor.chord(crate::support::driver::CTRL, Key::End);
    editor.send(Event::Text("x { sprite nothing.spr winds".into()));
    editor.settle();
    editor.keys(&[Key::Tab]);
    editor.send(Event::Text("5 }".into()));
    editor.settle();

    assert!(
        editor.shows("wind does nothing")
            && editor.shows("nothing.spr is in none")
            && script(&editor) == fresh
            && editor.document().is_unsaved()
    );
    editor.click("Use a glow");
    type_at_line(&mut editor, "Line 28: wind does nothing without \"drag\"", "//");
    editor.click("Form");
    editor.fill("sprayrate of source", "7");
    write(&file, fresh.replace("1.5", "3"));
    editor.wait_until("it asks", |editor| editor.shows("was changed outside Transom"));
    editor.click("Save mine over it");
    assert_eq!(
        script(&editor),
        fresh.replace("sprayrate 20", "sprayrate 7") + &format!("//x {{ sprite {GLOW} windstrength 5 }}")
    );
    editor.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!(script(&editor), fresh.replace("1.5", "3"));

    write(&file, "particles 5");
    editor.command("Redo");
    assert!(editor.shows("left alone: new.aur") && std::fs::read_to_string(&file).unwrap() == "particles 5");
}

#[test]
fn a_problem_leads_to_its_line_and_a_long_warning_wraps() {
    use egui_kittest::kittest::Queryable;
    let (mut editor, fresh, file) = with_new_script();
    editor.click("Viewport tab");
    editor.drag_in("new.aur", [0.0, 0.25, 0.0]);
    write(&file, format!("{fresh}x {{ rendermode glowing }}"));
    editor.click("Problems tab");
    editor.wait_until("it warns", |editor| editor.shows("the choices are"));
    editor.click("Edit");
    editor.settle();
    let warning = editor.harness.get_by_label_contains("Line 28: \"glowing\"").rect();
    assert!(warning.height() > 30.0, "{warning}");
    editor.send(Event::Text("//".into()));
    let draft = query::script_text(editor.document(), &"effects/new.aur".into()).unwrap();
    assert_eq!(draft, format!("{fresh}//x {{ rendermode glowing }}"));
}
