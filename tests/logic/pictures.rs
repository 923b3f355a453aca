//! How logic is drawn by `render --overlay`.

use transom_core::Texture;

use super::*;

/// From left to right: an idle trigger, one that the player stands in, a disabled one, and a storage box.
pub fn showcase() -> Level {
    let mut yard = Yard::new();
    let cube = yard.add("Cube", at("prop", [6.0, 0.0, 10.0]));
    yard.add("Store", boxed("storage_box", [5.0, 0.0, 9.0], [7.0, 2.0, 11.0]));
    let spawner = yard.add("", at("spawner", [0.0, 4.5, 6.0]).with("template", cube.to_value()));
    for (name, x) in [("Idle", -3.0), ("Touched", 0.0), ("Off", 3.0)] {
        let trigger =
            yard.add(name, boxed("trigger", [x - 1.0, 0.0, 9.0], [x + 1.0, 2.0, 11.0]).with("enabled", name != "Off"));
        yard.wire(trigger, "leave", spawner, "spawn");
    }
    yard.push("", sun());
    yard.level()
}

#[test]
fn triggers_storage_and_wires_show_only_when_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("a.level.json"), transom_level::write(&showcase()));
    let render = |flags: &str| {
        let output = transom(
            folder.path(),
            &format!(
                "render a.level.json -o a.png --size 400x240 --eye 1.5,4,19 --target 1.5,1.5,10 --quality low {flags}"
            ),
        );
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        Texture::read(&std::fs::read(folder.path().join("a.png")).unwrap(), "png").unwrap()
    };
    let plain = render("--time 0");
    assert_looks_like("logic_in_play", &render("--play --time 0.5 --overlay triggers,nodraw,wires"));
    assert_looks_like("logic_in_editing", &render("--overlay triggers,nodraw,wires"));
    assert!(
        ["triggers", "nodraw", "wires"]
            .iter()
            .all(|layer| differences(&plain, &render(&format!("--overlay {layer}"))) > 100)
    );
}
