//! Shapes, bevels, arrays, splines, patches, UVs, blends and roads: each is made with the pointer, changed afterwards,
//! saved, reopened and played.

use egui::{Key, Modifiers, PointerButton, vec2};
use glam::{DVec3, Vec2, Vec3};
use transom_document::{query, storage};
use transom_interop::map::patch_size;
use transom_level::{Face, Kind, Spline};

use crate::support::SETUP;
use crate::support::driver::{CTRL, Driver};

const NONE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;

/// Gives the height at which the running game stops a ray from above, at each X and Z.
#[track_caller]
fn saved_and_played<const N: usize>(mut editor: Driver, places: [[f32; 2]; N]) -> [f32; N] {
    editor.save_as("art");
    let reopened = storage::open(&editor.path("art.level.json"), &SETUP.environment).unwrap();
    assert!(reopened.level() == editor.document().level());
    assert_eq!(reopened.problems(), []);
    editor.drop_file("art.level.json");
    editor.keys(&[Key::F5]);
    editor.harness.run_steps(3);
    assert!(editor.app().session().is_playing());
    let physics = &editor.app().session().world().sim.physics;
    places.map(|[x, z]| {
        let hit = physics.cast(Vec3::new(x, 20.0, z), Vec3::NEG_Y, 99.0);
        hit.map_or(f32::NAN, |(_, distance)| ((20.0 - distance) * 100.0).round() / 100.0)
    })
}

fn extent(editor: &Driver) -> [[f64; 3]; 2] {
    editor.document().shapes().extent_of(editor.document().affected()).unwrap().map(|corner| corner.to_array())
}

fn spline(editor: &Driver) -> Spline {
    editor.selected().spline().unwrap().clone()
}

fn face(editor: &Driver) -> Face {
    editor.document().indexes().face(*editor.document().selected_faces().first().unwrap()).unwrap().clone()
}

#[test]
fn a_shape_keeps_its_handles_and_parameters_until_it_is_made_plain() {
    let mut editor = Driver::with_floor();
    for shape in ["Draw spiral stairs", "Draw dome", "Draw cone", "Draw cylinder", "Draw stairs", "Draw arch"] {
        editor.draw(shape, [-1.0, 0.0, -2.0], [1.0, 0.0, -1.0], "1.5");
        editor.drag_with(NONE, [0.0, 1.5, -1.5], [0.0, 2.0, -1.5]);
        editor.drag_with(NONE, [1.0, 1.0, -1.5], [2.0, 1.0, -1.5]);
        assert_eq!(
            (editor.transform().scale, editor.transform().position.x),
            (DVec3::new(3.0, 2.0, 1.0), 0.5),
            "{shape}"
        );
        if shape != "Draw arch" {
            editor.keys(&[Key::Delete]);
        }
    }
    editor.fill("Segments", "4");
    editor.drag_with(NONE, [0.5, 1.5, -1.0], [0.5, 1.75, -1.0]);
    assert_eq!(
        (editor.extents().len(), &editor.selected().shape().unwrap().properties["thickness"]),
        (4, &0.25.into())
    );
    let before = editor.extents();
    editor.command("Make plain");
    assert_eq!((query::selected_brushes(editor.document()).len(), editor.extents()), (4, before));
    editor.chord(CTRL, Key::Z);
    assert!(editor.selected().shape().is_some());
    assert_eq!(saved_and_played(editor, [[0.5, -1.5]]), [2.0]);
}

#[test]
fn edges_and_corners_are_bevelled_and_a_face_is_inset_by_dragging() {
    let mut editor = Driver::with_block();
    let drag = |editor: &mut Driver, from: [f32; 3], width: &str| {
        editor.begin_drag(PointerButton::Primary, editor.at(from), editor.at(from) + vec2(12.0, 0.0));
        editor.type_keys(width);
        editor.button(PointerButton::Primary, false);
        editor.settle();
    };
    editor.click("Bevel and inset");
    drag(&mut editor, [1.0, 2.0, 0.0], "0.5");
    assert_eq!(editor.volume(), 8.0 - 0.25);
    editor.click("Bevel corners");
    drag(&mut editor, [1.0, 0.0, 1.0], "0.6");
    assert_eq!(editor.volume(), 7.714);
    editor.click("Bevel edges");
    drag(&mut editor, [-1.0, 2.0, 0.5], "9");
    assert!(editor.shows("wider than the faces beside it"));
    editor.chord(CTRL, Key::Z);

    editor.fill("Segments", "4");
    editor.drag(editor.at([-1.0, 1.0, 1.0]), editor.at([-1.0, 1.0, 1.0]) + vec2(12.0, 0.0));
    assert!(matches!(editor.selected().brush(), Some(brush) if brush.faces.len() == 12 && brush.smooth == 40.0));
    editor.click("Inset faces");
    drag(&mut editor, [0.0, 2.0, 0.0], "0.25");
    assert_eq!(face(&editor).normal(), DVec3::Y);
    editor.keys(&[Key::Q]);
    editor.drag_with(SHIFT, [0.0, 2.0, 0.0], [0.0, 1.5, 0.0]);
    assert_eq!(saved_and_played(editor, [[0.0, 0.0], [0.0, -0.9], [0.9, 0.0]]), [1.5, 2.0, 1.6]);
}

#[test]
fn arrays_follow_their_handles_and_their_source() {
    let mut editor = Driver::with_floor();
    editor.draw("Draw box", [-3.0, 0.0, -1.0], [-2.5, 0.0, -0.5], "1");
    editor.command("Array round a centre");
    editor.fill("Count", "4");
    assert_eq!(extent(&editor), [[-4.0, 0.0, -3.0], [-1.5, 1.0, -0.5]]);
    editor.command("Ungroup");
    editor.click("Array along a line");
    editor.keys(&[Key::Q]);
    editor.drag_with(NONE, [-2.25, 0.0, -0.75], [-1.75, 0.0, -0.75]);
    editor.drag_with(NONE, [0.75, 0.0, -0.75], [1.75, 0.0, -0.75]);
    assert_eq!((editor.extents().len(), extent(&editor)[1]), (5, [1.5, 1.0, -0.5]));

    // Any copy leads to the source.
    editor.double_click([0.25, 0.5, -0.5]);
    assert_eq!(extent(&editor)[0], [-3.0, 0.0, -1.0]);
    editor.fill("Size Y", "2");
    editor.keys(&[Key::Escape]);
    assert_eq!(extent(&editor)[1], [1.5, 2.0, -0.5]);
    editor.command("Make plain");
    assert_eq!(query::selected_brushes(editor.document()).len(), 5);
    editor.chord(CTRL, Key::Z);
    assert_eq!(saved_and_played(editor, [[1.25, -0.75], [0.75, -0.75]]), [2.0, 0.0]);
}

#[test]
fn one_tool_edits_sweeps_rows_of_models_and_the_paths_of_arrays() {
    let mut editor = Driver::with_floor();
    editor.click("Edit splines");
    editor.pick(NONE, [-3.0, 0.0, -2.0]);
    editor.pick(NONE, [3.0, 0.0, -2.0]);
    editor.drag_with(NONE, [0.0, 0.0, -2.0], [0.0, 0.0, -3.0]);
    editor.drag_with(SHIFT, [0.0, 0.0, -3.0], [0.0, 1.0, -3.0]);
    assert_eq!(spline(&editor).points[1].position, DVec3::new(0.0, 1.0, -3.0));
    assert!(editor.extents().len() > 4);
    editor.pick(CTRL, [0.0, 1.0, -3.0]);
    assert_eq!(editor.extents().len(), 2);
    editor.keys(&[Key::Delete]);
    editor.click("Profile");
    editor.click("Beam or wall");
    editor.fill("Height", "0.5");
    assert_eq!(editor.extents(), [[[-3.0, 0.0, -2.125], [3.0, 0.5, -1.875]]]);

    editor.click("Draw a row of models");
    editor.pick(NONE, [-3.0, 0.0, -3.5]);
    editor.pick(NONE, [3.0, 0.0, -3.5]);
    editor.fill("Spacing", "2");
    assert_eq!(editor.document().affected().len(), 1 + 4);

    editor.click("Draw a path");
    editor.pick(NONE, [-3.0, 0.0, 0.0]);
    editor.pick(NONE, [1.0, 0.0, 0.0]);
    editor.draw("Draw box", [-3.25, 0.0, 0.5], [-2.75, 0.0, 1.0], "0.25");
    editor.pick(CTRL, [0.0, 0.0, 0.0]);
    editor.command("Array along a spline");
    editor.fill("Count", "3");
    editor.pick(NONE, [0.0, 0.0, 0.0]);
    editor.click("Edit splines");
    editor.drag_with(NONE, [1.0, 0.0, 0.0], [3.0, 0.0, 0.0]);
    assert_eq!(saved_and_played(editor, [[1.0, -2.0], [3.0, 0.75], [1.0, 0.75]]), [0.5, 0.25, 0.0]);
}

#[test]
fn a_face_is_swept_and_another_becomes_a_patch() {
    let mut editor = Driver::with_floor();
    editor.draw("Draw box", [-3.0, 0.0, -3.0], [-2.0, 0.0, -2.0], "0.5");
    editor.pick(SHIFT, [-2.5, 0.25, -2.0]);
    editor.command("Sweep faces");
    assert_eq!(editor.extents(), [[[-3.0, 0.0, -2.0], [-2.0, 0.5, 0.0]]]);

    editor.draw("Draw box", [0.0, 0.0, -2.0], [2.0, 0.0, 0.0], "0.5");
    editor.pick(SHIFT, [1.0, 0.5, -1.0]);
    editor.command("Patch over faces");
    editor.click("Edit vertices");
    editor.pick(NONE, [1.0, 1.5, -1.0]);
    (0..4).for_each(|_| editor.keys(&[Key::PageUp]));
    editor.click("More patch columns");
    assert!(matches!(&editor.selected().kind, Kind::Mesh(sheet) if patch_size(sheet) == Some([5, 3])));
    assert_eq!(saved_and_played(editor, [[1.0, -1.0], [-2.5, -1.0]]), [1.0, 0.5]);
}

#[test]
fn the_uv_view_slides_scales_shears_and_turns_and_a_face_takes_a_marked_trim() {
    let mut editor = Driver::with_block();
    let texels = |editor: &Driver| {
        let corners = [[-1.0, 2.0, 1.0], [1.0, 2.0, 1.0], [1.0, 0.0, 1.0]];
        corners.map(|corner| face(editor).texel_at(corner.into()).round().to_array())
    };
    editor.pick(SHIFT, [0.0, 1.0, 1.0]);
    editor.click("UV");
    editor.click("Justify left");
    editor.click("Justify top");
    assert_eq!(texels(&editor), [[0.0, 0.0], [256.0, 0.0], [256.0, 256.0]]);
    // Selecting it again frames it, on seven tenths of the view.
    editor.keys(&[Key::Escape]);
    editor.pick(SHIFT, [0.0, 1.0, 1.0]);
    let view = editor.rect("UV view");
    let at = |x: f32, y: f32| view.center() + vec2(x - 128.0, y - 128.0) * view.size().min_elem() * 0.7 / 256.0;
    let drags = [
        (NONE, at(128.0, 128.0), at(160.0, 128.0), [[32.0, 0.0], [288.0, 0.0], [288.0, 256.0]]),
        (NONE, at(256.0, 256.0), at(128.0, 64.0), [[0.0, 0.0], [128.0, 0.0], [128.0, 64.0]]),
        (CTRL, at(128.0, 256.0), at(160.0, 256.0), [[0.0, 0.0], [256.0, 0.0], [288.0, 256.0]]),
        (NONE, at(128.0, 0.0) - vec2(0.0, 26.0), at(250.0, 128.0), [[256.0, 0.0], [256.0, 256.0], [0.0, 256.0]]),
    ];
    for (modifiers, from, to, expected) in drags {
        editor.hold(modifiers);
        editor.drag(from, to);
        editor.hold(NONE);
        assert_eq!(texels(&editor), expected);
        editor.chord(CTRL, Key::Z);
    }
    editor.fill("Texel density", "64");
    assert_eq!(texels(&editor), [[64.0, 64.0], [192.0, 64.0], [192.0, 192.0]]);

    editor.click("Material tab");
    editor.click("Make a material from this");
    editor.click("Mark trims");
    editor.drag(at(2.0, 32.0), at(254.0, 64.0));
    editor.drag(at(32.0, 96.0), at(192.0, 254.0));
    assert_eq!(editor.document().assets().material(&face(&editor).material).trims.len(), 2);
    editor.click("Fit trim");
    assert_eq!(texels(&editor), [[32.0, 96.0], [192.0, 96.0], [192.0, 256.0]]);
    assert_eq!(saved_and_played(editor, [[0.0, 0.0]]), [2.0]);
}

#[test]
fn a_blend_is_painted_and_wiped_and_goes_with_its_brush() {
    let mut editor = Driver::with_block();
    let share = |editor: &Driver, point: [f64; 3]| {
        let front = editor.selected().brush().unwrap().faces.iter().find(|face| face.normal().z > 0.9).unwrap().clone();
        front.blend.map_or(0.0, |blend| blend.share_at(blend.place_of(point.into())))
    };
    editor.click("Paint a blend");
    editor.fill("Radius", "0.5");
    editor.drag_with(NONE, [-0.5, 1.0, 1.0], [0.5, 1.0, 1.0]);
    let painted = share(&editor, [0.0, 1.0, 1.0]);
    assert!(painted > 0.5 && share(&editor, [0.0, 1.75, 1.0]) == 0.0, "{painted}");
    editor.pick(SHIFT, [0.0, 1.0, 1.0]);
    let wiped = share(&editor, [0.0, 1.0, 1.0]);
    assert!(wiped > 0.0 && wiped < painted * 0.7);
    editor.keys(&[Key::Q, Key::PageUp]);
    assert_eq!(share(&editor, [0.0, 1.25, 1.0]), wiped);
    assert_eq!(saved_and_played(editor, [[0.0, 0.0]]), [2.25]);
}

#[test]
fn terrain_takes_held_brushes_ramps_rules_woods_a_road_and_a_river() {
    let mut editor = Driver::with("Empty");
    let terrain = |editor: &Driver| editor.document().indexes().landscape.terrains().next().unwrap().1.clone();
    let height = |editor: &Driver, x: f32, z: f32| terrain(editor).surface(Vec2::new(x, z)).unwrap().0;
    editor.click("Sculpt terrain");
    editor.click("128 m");
    editor.fill("Radius", "3");
    editor.fill("Strength", "100");
    editor.move_to(editor.at([-4.0, 0.0, -6.0]));
    editor.button(PointerButton::Primary, true);
    let first = height(&editor, -4.0, -6.0);
    editor.harness.run_steps(14);
    editor.button(PointerButton::Primary, false);
    let peak = height(&editor, -4.0, -6.0);
    assert!(peak > first * 4.0 && terrain(&editor).share_of(2, Vec2::new(-5.0, -5.0)) > 0.5, "{first} {peak}");
    editor.click("Erode terrain");
    editor.pick(NONE, [-4.0, peak - 0.2, -6.0]);
    assert!(
        terrain(&editor).bounds().max.y <= peak && editor.document().history().steps().0.ends_with(&["Erode terrain"])
    );
    editor.chord(CTRL, Key::Z);
    editor.click("Make a ramp");
    let top = height(&editor, -4.0, -5.0);
    editor.drag_with(NONE, [2.0, 0.0, -5.0], [-4.0, top, -5.0]);
    let shares = [0.0, -2.0].map(|x| (height(&editor, x, -5.0) / top * 30.0).round());
    assert_eq!(shares, [10.0, 20.0]);
    (0..4).for_each(|_| editor.click("Add a layer"));
    assert_eq!(terrain(&editor).layers.len(), 8);

    editor.click("Paint foliage");
    editor.fill("Add a species", "plants/bush");
    editor.click("Fill by rules");
    let planted = editor.selected().foliage().unwrap().stem_count();
    assert!(planted > 100, "{planted}");

    editor.click("Edit splines");
    editor.click("Draw a road");
    editor.pick(NONE, [-3.0, 0.0, 0.0]);
    editor.pick(NONE, [2.0, 0.0, 0.0]);
    assert!(terrain(&editor).share_of(1, Vec2::ZERO) > 0.9);
    editor.click("Use");
    editor.click("River");
    editor.fill("Depth", "1");
    assert_eq!(saved_and_played(editor, [[0.0, 0.0]]), [-1.0]);
}
