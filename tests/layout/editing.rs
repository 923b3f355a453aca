use egui::{Key, vec2};

use super::*;
use crate::support::driver::*;

#[test]
fn a_patrol_is_placed_its_grid_painted_and_asked_for_a_path_and_it_is_saved_reopened_and_played() {
    let mut editor = Driver::with_block();
    editor.keys(&[Key::Escape]);
    editor.click("AI grid");
    assert!(editor.shows("No AI grid yet"));
    for (class, place) in [("Walker", [-3.0, 0.0, 3.0]), ("Path point", [3.0, 0.0, 3.0])] {
        editor.fill("Find entity class", class);
        editor.drag_in(&format!("{class} class"), place);
    }
    editor.click("Connect entities");
    let [walker, point] = ["walker", "path_point"]
        .map(|name| editor.document().indexes().entities().find(|entity| entity.1.name == name).unwrap().0);
    let [from, to] = [walker, point].map(|id| editor.at(editor.document().indexes().center_of(id).unwrap()));
    editor.drag(from, to);
    editor.click("AI grid");
    [[-3.0, 0.0, 2.0], [3.0, 0.0, 2.0]].into_iter().for_each(|end| editor.click_at(editor.at(end)));
    assert!(editor.shows("1 island") && editor.shows("Path: 6."));

    editor.click("Paint cells out");
    editor.drag(editor.at([1.75, 0.0, -3.9]), editor.at([1.75, 0.0, 3.9]));
    assert!(editor.app().session().problems()[0].kind.name() == "unreachable-point");
    editor.chord(CTRL, Key::Z);
    assert_eq!(editor.app().session().problems(), []);
    editor.click("Paint cells in");
    editor.click_at(editor.at([0.3, 2.0, 0.3]));
    // It is joined to the floor by no step.
    let way = |from: [f32; 3], to: [f32; 3]| {
        editor.app().session().world().find_path(from.into(), to.into(), transom_world::Doors::AllOpen).is_some()
    };
    let grid = editor.app().session().world().walk_grid().unwrap();
    assert!(grid.cells.iter().any(|cell| cell.center.y == 2.0) && !way([3.0, 0.0, 2.0], [0.3, 2.0, 0.3]));

    editor.save_as("patrol/small");
    let built = editor.document().level().clone();
    editor.command("Templates and recent");
    editor.click("small");
    assert!(*editor.document().level() == built);
    editor.keys(&[Key::F5]);
    editor.harness.run_steps(48);
    assert!(now(editor.app().session().world(), walker).position.distance(Vec3::new(3.0, 0.0, 3.0)) < 0.6);
}

#[test]
fn the_sight_marker_is_dragged_in_the_viewport_and_in_its_panel_whose_figures_follow() {
    let mut editor = Driver::with_block();
    editor.click("Place the sight marker");
    editor.drag(editor.at([2.0, 0.0, 3.0]), editor.at([0.0, 0.0, 1.5]));
    editor.drag_with(egui::Modifiers::SHIFT, [3.0, 0.0, 3.0], [0.0, 1.0, 1.0]);
    let lookout = |editor: &Driver| editor.app().tools().options.sight_marker.unwrap();
    assert!(
        lookout(&editor).feet.distance(Vec3::Z * 1.5) < 0.05 && lookout(&editor).yaw.abs() < 0.2,
        "{:?}",
        lookout(&editor)
    );
    assert!(editor.shows("Visible area: 0 m²") && editor.shows("In view: 0 entities"));
    let plan = editor.find("Plan of the rays");
    editor.drag(plan, plan + vec2(0.0, 50.0));
    assert!(lookout(&editor).feet.z > 2.5 && editor.shows("Longest line: over") && editor.shows("In view: 1 entity"));
    let (view, before) = (editor.find("Ray-cast view"), lookout(&editor).yaw);
    editor.drag(view, view + vec2(60.0, 0.0));
    assert!(lookout(&editor).yaw < before - 0.1);
}
