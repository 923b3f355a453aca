use egui::{Key, Modifiers, PointerButton};
use glam::{DVec3, Vec3};
use transom_document::tools::Handle;
use transom_document::{Facing, query, storage};

use crate::support::driver::{CTRL, Driver};

const SHIFT: Modifiers = Modifiers::SHIFT;
const NONE: Modifiers = Modifiers::NONE;
const BLOCK: [[f64; 3]; 2] = [[-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]];

fn corners(editor: &Driver) -> Vec<DVec3> {
    editor.document().shapes().solid(query::selected_brushes(editor.document())[0]).unwrap().vertices.clone()
}

fn labels(editor: &Driver) -> Vec<String> {
    let overlay = editor.app().tools().overlay(editor.document(), &editor.app().view(), &[]);
    overlay.labels.into_iter().map(|(_, text)| text).collect()
}

#[test]
fn every_shape_is_drawn_into_its_footprint() {
    let mut editor = Driver::with_floor();
    let shapes = [
        ("Draw box", 1, 16.0),
        ("Draw wedge", 1, 8.0),
        ("Draw cylinder", 1, 12.86),
        ("Draw arch", 8, 5.36),
        ("Draw stairs", 8, 9.0),
        ("Draw cone", 1, 12.86 / 3.0),
    ];
    for (shape, count, volume) in shapes {
        editor.draw(shape, [-2.0, 0.0, -1.0], [2.0, 0.0, 1.0], "2");
        let (shapes, affected) = (editor.document().shapes(), editor.document().affected());
        let volumes = Vec::from_iter(affected.iter().filter_map(|id| Some(shapes.solid(*id)?.volume())));
        assert_eq!(
            (volumes.len(), shapes.extent_of(affected)),
            (count, Some([DVec3::new(-2.0, 0.0, -1.0), DVec3::new(2.0, 2.0, 1.0)])),
            "{shape}"
        );
        assert!((volumes.iter().sum::<f64>() - volume).abs() < 0.01, "{shape}: {volumes:?}");
        assert_eq!(labels(&editor), ["4", "2", "2"]);
        editor.chord(CTRL, Key::Z);
        assert_eq!(editor.document().level().objects.size(), 3);
    }
}

#[test]
fn a_brush_is_drawn_on_a_wall_and_in_each_orthographic_view() {
    let mut editor = Driver::with_block();
    editor.draw("Draw box", [-0.5, 0.5, 1.0], [0.5, 1.5, 1.0], "0.5");
    assert_eq!(editor.extents(), [[[-0.5, 0.5, 1.0], [0.5, 1.5, 1.5]]]);
    editor.click("Draw brush");
    editor.click("Four views");
    let cases = [
        (Facing::Top, [[2.0, 0.5, -3.0], [4.0, 1.5, -1.0]]),
        (Facing::Front, [[-4.0, 1.0, -3.0], [-2.0, 3.0, -1.0]]),
        (Facing::Side, [[-4.0, 0.0, 1.0], [-2.0, 2.0, 3.0]]),
    ];
    for (facing, extent) in cases {
        let [from, to] = extent.map(|corner| editor.app().in_pane(facing, DVec3::from(corner).as_vec3()).unwrap());
        editor.drag(from, to);
        assert_eq!(editor.extents(), [extent], "as deep as the brush before it");
    }
}

#[test]
fn an_orthographic_view_picks_the_smallest_moves_it_and_pulls_its_edges() {
    let mut editor = Driver::with_block();
    editor.click("Top view");
    editor.pick(NONE, [3.0, 0.0, 3.0]);
    editor.pick(NONE, [0.5, 0.0, -0.5]);
    editor.drag_with(NONE, [0.5, 0.0, -0.5], [1.5, 0.0, -2.5]);
    editor.drag_with(SHIFT, [2.1, 0.0, -2.0], [3.6, 0.0, -2.0]);
    editor.keys(&[Key::ArrowUp]);
    assert_eq!(editor.extents(), [[[0.0, 0.0, -3.25], [3.5, 2.0, -1.25]]]);

    let before = editor.at([0.0; 3]);
    editor.begin_drag(PointerButton::Secondary, before, before + egui::vec2(50.0, 20.0));
    editor.button(PointerButton::Secondary, false);
    assert!(editor.at([0.0; 3]).distance(before) > 30.0 && editor.app().view().is_flat());
}

#[test]
fn faces_are_pushed_pulled_and_extruded_several_at_once() {
    let mut editor = Driver::with_block();
    editor.drag_with(SHIFT, [1.0, 1.0, 0.0], [2.05, 1.0, 0.0]);
    editor.drag_with(SHIFT, [-1.1, 1.0, 1.0], [-2.1, 1.0, 1.0]);
    assert_eq!(editor.extents(), [[[-2.0, 0.0, -1.0], [2.0, 2.0, 1.0]]], "the far face is taken by its edge");
    editor.drag_with(CTRL | SHIFT, [2.0, 1.0, 0.0], [3.0, 1.0, 0.0]);
    assert_eq!(editor.extents(), [[[2.0, 0.0, -1.0], [3.0, 2.0, 1.0]]]);
    editor.pick(CTRL, [0.0, 2.0, 0.0]);
    editor.hold(SHIFT);
    editor.begin_drag(PointerButton::Primary, editor.at([0.0, 2.0, 0.0]), editor.at([0.0, -1.0, 0.0]));
    assert!(editor.shows("no volume"));
    editor.hold(NONE);
    editor.type_keys("0.6");
    editor.keys(&[Key::Enter]);
    editor.button(PointerButton::Primary, false);
    assert_eq!(editor.extents().iter().map(|extent| extent[1][1]).collect::<Vec<_>>(), [2.6, 2.6]);
}

#[test]
fn clipping_keeps_either_side_or_both_by_two_or_three_points() {
    let mut editor = Driver::with_block();
    editor.keys(&[Key::C]);
    let mut volumes = Vec::new();
    for _ in 0..3 {
        editor.drag_with(NONE, [0.5, 2.0, -0.75], [0.5, 2.0, 0.75]);
        editor.keys(&[Key::Enter]);
        volumes.push((editor.extents().len(), editor.volume()));
        editor.chord(CTRL, Key::Z);
        editor.chord(CTRL, Key::Enter);
    }
    volumes.sort_by(|a, b| a.1.total_cmp(&b.1));
    assert_eq!(volumes, [(1, 2.0), (1, 6.0), (2, 8.0)]);

    editor.click("Keep both");
    [[0.0, 2.0, 0.95], [0.95, 2.0, 0.0], [0.95, 1.0, 1.0]].into_iter().for_each(|point| editor.pick(NONE, point));
    editor.click("Cut along the plane");
    assert_eq!((editor.extents()[1], editor.volume()), ([[0.0, 1.0, 0.0], [1.0, 2.0, 1.0]], 8.0));
}

#[test]
fn vertices_and_edges_move_merge_and_stay_convex() {
    let mut editor = Driver::with_block();
    editor.keys(&[Key::V]);
    editor.drag_with(NONE, [1.0, 2.0, 1.0], [1.52, 2.0, 1.5]);
    assert!(corners(&editor).contains(&DVec3::new(1.5, 2.0, 1.5)) && corners(&editor).len() == 8);
    editor.keys(&[Key::Delete]);
    assert_eq!((corners(&editor).len(), editor.volume()), (7, 6.666667));
    (0..2).for_each(|_| editor.chord(CTRL, Key::Z));

    editor.keys(&[Key::Escape]);
    editor.pick(NONE, [1.0, 2.0, 1.0]);
    editor.keys(&[Key::PageDown, Key::PageDown]);
    editor.drag_with(NONE, [1.0, 1.5, 1.0], [-0.5, 1.5, -0.5]);
    assert_eq!((editor.shows("concave"), editor.volume()), (true, 6.666667), "it stays at its last convex shape");
    editor.click("History tab");
    editor.click("Step 2: Draw brush");

    editor.click("Edge handles");
    editor.pick(NONE, [1.0, 2.0, 0.0]);
    let grip = editor.grip(Handle::Axis(1), 0.7);
    editor.drag_with(NONE, grip, grip - Vec3::Y * 2.0);
    assert_eq!((corners(&editor).len(), editor.volume()), (6, 4.0), "the edge has merged with the one below");
}

#[test]
fn a_room_with_a_doorway_and_stairs_is_built_saved_reopened_and_walked() {
    let mut editor = Driver::with_floor();
    editor.draw("Draw box", [-2.0, 0.0, -4.0], [2.0, 0.0, -1.0], "3");
    editor.click("Hollow");
    assert_eq!((editor.extents().len(), editor.volume()), (6, 36.0 - 3.5 * 2.5 * 2.5));
    editor.draw("Draw box", [-0.75, 0.25, -1.0], [0.75, 2.5, -1.0], "-0.5");
    editor.click("Subtract");
    assert_eq!(editor.extents().len(), 3, "two jambs and a lintel");
    editor.click("Merge");
    assert_eq!(editor.extents().len(), 1);
    editor.click("Undo");
    editor.draw("Draw stairs", [-0.5, 0.0, 1.0], [0.5, 0.0, -1.0], "0.5");

    editor.save_as("room");
    let reopened = storage::open(&editor.path("room.level.json"), &crate::support::SETUP.environment).unwrap();
    assert_eq!(reopened.level(), editor.document().level());
    editor.drop_file("room.level.json");
    editor.keys(&[Key::F5]);
    editor.key_state(Key::W, true);
    editor.harness.run_steps(14);
    let feet = editor.app().session().world().player().unwrap().feet;
    assert!(feet.z < -3.0 && (feet.y - 0.25).abs() < 0.05, "{feet}");
}

#[test]
fn objects_are_mirrored_repeated_aligned_distributed_and_dropped() {
    let mut editor = Driver::with_floor();
    editor.draw("Draw wedge", [1.0, 0.0, -0.5], [3.0, 0.0, 0.5], "1");
    editor.click("Mirror along X");
    assert!(corners(&editor).contains(&DVec3::new(1.0, 1.0, 0.5)) && editor.volume() == 1.0);
    editor.click("Place pivot");
    editor.pick(NONE, [-1.0, 0.0, 0.0]);
    editor.chord(SHIFT, Key::R);
    assert_eq!(editor.extents(), [[[-1.5, 0.0, 2.0], [-0.5, 1.0, 4.0]]]);

    editor.keys(&[Key::Q]);
    editor.drag_with(CTRL, [-1.0, 0.5, 3.0], [0.5, 0.5, 3.0]);
    editor.keys(&[Key::PageUp]);
    editor.chord(CTRL, Key::R);
    editor.keys(&[Key::ArrowRight, Key::ArrowRight]);
    assert_eq!(editor.extents(), [[[2.0, 0.5, 2.0], [3.0, 1.5, 4.0]]]);
    editor.pick(CTRL, [0.5, 0.75, 3.0]);
    editor.pick(CTRL, [-1.0, 0.5, 3.0]);
    let least =
        |editor: &Driver, axis: usize| editor.extents().iter().map(|extent| extent[0][axis]).collect::<Vec<_>>();
    editor.command("Distribute along X");
    editor.command("Align greatest Y");
    assert_eq!((least(&editor, 0), least(&editor, 1)), (vec![-1.5, 0.25, 2.0], vec![0.5; 3]));
    editor.keys(&[Key::End]);
    assert_eq!(least(&editor, 1), [0.0; 3]);
}

#[test]
fn the_tape_measures_and_v_snaps_to_corners() {
    let mut editor = Driver::with_block();
    editor.keys(&[Key::Escape, Key::M]);
    editor.drag_with(NONE, [1.0, 2.0, 1.0], [1.0, 0.0, 2.5]);
    assert_eq!(labels(&editor), ["1.5 m", "2 m", "2.5 m"]);
    editor.keys(&[Key::Q]);
    editor.pick(NONE, [0.0, 2.0, 0.0]);
    editor.begin_drag(PointerButton::Primary, editor.at([0.9, 0.2, 1.0]), editor.at([3.9, 0.0, -3.9]));
    editor.key_state(Key::V, true);
    editor.button(PointerButton::Primary, false);
    assert_eq!(editor.extents(), [[[2.0, 0.0, -6.0], [4.0, 2.0, -4.0]]]);
}

#[test]
fn undo_delete_save_and_play_in_the_middle_of_any_drag_cancel_it_or_are_ignored() {
    let (side, pulled) = ([1.0, 1.0, 0.0], [2.5, 1.2, -1.0]);
    let drags = [
        (Key::Q, NONE, side, true),
        (Key::Q, CTRL, side, true),
        (Key::Q, NONE, [-3.0, 0.0, 3.0], false),
        (Key::Q, SHIFT, side, true),
        (Key::Q, CTRL | SHIFT, side, true),
        (Key::E, NONE, [0.9, 0.1, 1.0], true),
        (Key::R, NONE, [0.9, 0.1, 1.0], true),
        (Key::B, NONE, [-3.0, 0.0, 3.0], true),
        (Key::C, NONE, side, false),
        (Key::V, NONE, [1.0, 2.0, 1.0], true),
        (Key::T, NONE, side, true),
        (Key::M, NONE, side, false),
        (Key::O, NONE, side, false),
    ];
    let mut editor = Driver::with_block();
    editor.click("Materials");
    editor.click("brick.png");
    let before = editor.document().level().clone();
    for (tool, modifiers, from, edits) in drags {
        editor.move_to(editor.at(from));
        editor.keys(&[tool]);
        editor.hold(modifiers);
        editor.begin_drag(PointerButton::Primary, editor.at(from), editor.at(pulled));
        let during = editor.document().level().clone();
        assert_eq!(during != before, edits, "{tool:?} {modifiers:?}");
        editor.hold(NONE);
        editor.keys(&[Key::Delete, Key::F5]);
        editor.chord(CTRL, Key::S);
        assert!(
            *editor.document().level() == during && !editor.app().session().is_playing() && !editor.shows("Save level")
        );
        editor.chord(CTRL, Key::Z);
        editor.button(PointerButton::Primary, false);
        assert_eq!(
            (editor.document().level(), editor.extents(), editor.document().history().steps().1),
            (&before, vec![BLOCK], 2),
            "{tool:?}"
        );
        assert!(!editor.app().tools().can_cut() && query::custom_pivot(editor.document()).is_none());
    }
}
