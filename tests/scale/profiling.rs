use transom_core::Id;
use transom_level::Kind;

use crate::command_line::json_of;
use crate::support::driver::Driver;
use crate::support::scenes::{floor, level_of, model};
use crate::support::yard::at;
use crate::support::{FIGURE, write};

fn level() -> Vec<u8> {
    let far_fire = at("emitter", [0.0, -900.0, 0.0]);
    transom_level::write(&level_of([floor(), Kind::Model(model(FIGURE, [0.0; 3])), Kind::Entity(far_fire)]))
}

#[test]
fn the_command_line_times_frames_by_pass_and_names_the_costliest_object() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("a.level.json"), level());
    let json = json_of(folder.path(), "render a.level.json --frames 3 --size 64x64 --eye 0,2,5 --target 0,1,0");
    let time = |key: &str| json["cpu_ms"][key].as_f64().unwrap();
    assert!(time("median") > 0.0 && time("worst") >= time("median"));
    let scene = json["passes"].as_array().unwrap().iter().find(|pass| pass["name"] == "scene").unwrap();
    assert!(scene["cpu_ms"].as_f64().unwrap() > 0.0 && scene["gpu_ms"].is_null() == json["gpu_ms"].is_null());
    assert!(json["counts"]["emitters_asleep"] == 1 && json["memory"]["gpu"]["meshes"].as_u64().unwrap() > 0);
    assert_eq!(json["costliest"][0]["id"], Id(2).to_string());
}

#[test]
fn the_profiler_leads_to_the_costliest_object_and_an_unseen_emitter_leaves_the_editor_idle() {
    let mut editor = Driver::with("Empty");
    write(&editor.path("a.level.json"), level());
    editor.drop_file("a.level.json");
    editor.wait_until("it is baked", |editor| editor.document().owns(Id(3)) && !editor.app().session().is_baking());
    editor.app_mut().document_mut().select([Id(1)]);
    editor.command("Frame selection");
    editor.command("Profiler");
    editor.wait_until("it has a profile", |editor| editor.shows("Emitters asleep: 1") && editor.shows("Culling: "));
    let triangles = editor
        .document()
        .indexes()
        .model_of(Id(2))
        .unwrap()
        .parts
        .iter()
        .map(|part| part.triangle_count())
        .sum::<usize>();
    editor.click(&format!(
        "{}: {},{:03} triangles",
        editor.document().indexes().label_of(Id(2)),
        triangles / 1000,
        triangles % 1000
    ));
    assert_eq!(*editor.document().selection(), [Id(2)].into());
    editor.harness.run_steps(10);
    let repaints = editor.app().repaints();
    editor.harness.run_steps(10);
    assert_eq!(editor.app().repaints(), repaints);
}
