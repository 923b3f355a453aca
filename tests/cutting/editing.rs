use egui::{Key, PointerButton};
use transom_document::ops;

use super::*;
use crate::support::driver::*;

#[test]
fn a_small_salvage_level_is_built_with_the_pointer_saved_reopened_and_played() {
    let mut editor = Driver::with_block();
    editor.click("Organise");
    editor.click("Make sliceable");
    assert_eq!(editor.selected().entity().unwrap().class, "sliceable");
    editor.chord(CTRL, Key::Z);
    assert!(editor.selected().brush().is_some());
    editor.command("Pre-cut");
    assert_eq!(editor.selected().entity().unwrap().properties["pieces"], 8.0);
    editor.fill("Pre-cut pieces", "1");
    editor.keys(&[Key::Escape]);
    let places = [
        ("Salvage volume", [-3.0, 0.0, -3.0]),
        ("Air volume", [3.0, 0.0, -3.0]),
        ("Valve", [3.5, 0.0, 3.0]),
        ("Element source", [2.5, 0.0, 3.0]),
        ("Explosion", [-3.0, 0.0, 3.0]),
        ("Cutter", [0.25, 0.0, 2.25]),
    ];
    for (class, place) in places {
        editor.fill("Find entity class", class);
        editor.drag_in(&format!("{class} class"), place);
    }
    editor.click("Level Settings tab");
    editor.fill("Gravity", "0");
    editor.command("Show joints");
    let (world, mut overlay) = (editor.app().session().world(), transom_core::Overlay::default());
    let viewing = transom_world::ViewSettings::new(world.player_camera().unwrap(), 1.0);
    transom_overlays::draw_marks(
        world,
        &viewing,
        transom_overlays::Marks { joints: true, ..Default::default() },
        &[],
        &mut overlay,
    );
    assert_eq!((overlay.lines.len(), editor.document().problems()), (4, vec![]));

    editor.save_as("yard/small");
    let built = editor.document().level().clone();
    editor.command("Templates and recent");
    editor.click("small");
    assert!(*editor.document().level() == built);
    editor.keys(&[Key::F5]);
    editor.settle();
    editor.button(PointerButton::Primary, true);
    editor.button(PointerButton::Primary, false);
    editor.settle();
    let world = editor.app().session().world();
    assert!(editor.shows("of 100 kg") && world.sim.destruction.salvaged > 100.0, "the top reaches into the volume");
    assert!((mass(world) + world.sim.destruction.salvaged - 2400.0).abs() < 0.1);
}

#[test]
fn an_open_model_that_is_marked_is_a_named_problem_and_stays_solid() {
    let (folder, mut open) = (tempfile::tempdir().unwrap(), solids::blocks(|cell| cell.max_element() < 2));
    open.indices.truncate(open.indices.len() - 3);
    let model = transom_core::Model::from_meshes([(open.into(), transom_core::Material::placeholder())]);
    write(&folder.path().join("open.glb"), transom_codecs::gltf::write(&model));
    let mut yard = Yard::new();
    let placement =
        transom_level::Placement::new(&"open.glb".into(), transom_core::Transform::at([-1.0, 0.0, 5.0].into()));
    let id = yard.push("Urn", transom_level::Kind::Model(placement));
    let mut session = session_in(yard.level(), folder.path());
    session.document.select([id]);
    session.document.transact(ops::make_selected_sliceable).unwrap();
    let problem = session.document.problems().into_iter().find(|problem| problem.kind.name() == "not-closed").unwrap();
    assert!(problem.object == Some(id) && problem.message.contains("open.glb cannot be cut: it is open at the edge"));
    session.sync();
    session.play(None);
    session.world_mut().walk_to(0.0, 3.0);
    assert!(session.world().me().feet.z > 7.0 && session.world().parts().count() == 0);
}
