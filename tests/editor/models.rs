//! Placing and dressing models with the pointer.

use serde_json::json;
use transom_level::Kind;

use crate::artists::quad_file;
use crate::support::driver::Driver;
use crate::support::write;

#[test]
fn a_large_model_with_a_lamp_is_placed_with_it_in_one_step_and_the_camera_stays() {
    let mut editor = Driver::with_floor();
    let file = quad_file(|json| {
        json["extensions"] =
            json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 4291.4, "range": 900 }] } });
        json["nodes"] = json!([
            { "mesh": 0, "translation": [0, 90, 0], "scale": [1, 90, 1] },
            { "name": "Bulb", "translation": [0, 3, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ]);
        json["scenes"][0]["nodes"] = json!([0, 1]);
    });
    write(&editor.path("library/mast.glb"), file);
    editor.command("Add asset root");
    editor.enter(editor.path("library"));
    let (camera, count) = (editor.app().view().camera, editor.document().level().objects.size());
    editor.drag_in("mast.glb", [2.0, 0.0, 1.0]);
    let bulb = editor.document().level().objects.values().find(|object| object.name == "Bulb").unwrap().clone();
    let lamp = bulb.entity().unwrap();
    assert_eq!(
        (lamp.transform.position, &lamp.properties["range"], &lamp.properties["brightness"]),
        ([2.0, 3.0, 1.0].into(), &json!(500.0), &json!(2.0))
    );
    assert!(editor.selected().name == "mast" && bulb.parent.is_some() && editor.app().view().camera == camera);
    editor.click("Undo");
    assert_eq!(editor.document().level().objects.size(), count);
}

#[test]
fn a_dropped_material_dresses_one_copy() {
    let mut editor = Driver::with_floor();
    editor.fill("Find asset", "crate");
    [-2.0, 2.0].into_iter().for_each(|x| editor.drag_in("crate.dse", [x, 0.0, 0.0]));
    editor.fill("Find asset", "measure_grey");
    editor.drag_in("measure_grey.png", [2.0, 0.3, 0.0]);
    let worn = |editor: &Driver| {
        let kinds = editor.document().level().objects.values().map(|object| &object.kind);
        let mut all =
            Vec::from_iter(kinds.filter_map(|kind| if let Kind::Model(own) = kind { Some(own) } else { None }));
        all.sort_by_key(|own| own.transform.position.x as i32);
        Vec::from_iter(all.iter().map(|own| own.material.is_some()))
    };
    assert_eq!(worn(&editor), [false, true]);
    editor.click("Undo");
    assert_eq!(worn(&editor), [false, false]);
}
