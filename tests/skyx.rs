//! Importing a SkyXEngine level.

use glam::DVec3;
use transom_level::Kind;

use crate::support::scenes::*;
use crate::support::*;

const ENTITIES: &str = "[{1}]\r\nclassname = info_player_spawn\r\norigin = 1 0.5 -2\r\n[{2}]\r\nclassname = \
                        light_point ; a comment\r\norigin = 0 2 3\r\ndist = 4\r\ncolor = 1 0 0 \
                        1\r\n[{3}]\r\nclassname = prop_static\r\nmodel = meshes/box.dse\r\nscale = 2\r\norigin = 4 0 \
                        0\r\n[{4}]\r\nclassname = func_ladder\r\nup_point = 0 3 0\r\norigin = junk\r\n";

#[test]
fn a_level_comes_with_its_geometry_lights_and_props_and_can_be_stood_in() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("game/levels/yard/yard.lvl", "[level]\r\ntype = outdoor\r\n".into()),
        ("game/levels/yard/yard.ent", ENTITIES.into()),
        ("game/levels/yard/xcsg/0.dse", still_model("plaster", [boxes([[[-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]]])])),
        ("game/meshes/box.dse", built_in(CRATE)),
    ];
    files.into_iter().for_each(|(name, bytes)| write(&folder.path().join(name), bytes));
    assert!(transom(folder.path(), "import game/levels/yard/yard.lvl -o a.level.json").status.success());
    let level = transom_level::read(&std::fs::read(folder.path().join("a.level.json")).unwrap()).unwrap();
    let placed = |object: &transom_level::Object| match &object.kind {
        Kind::Entity(entity) => (entity.class.to_string(), entity.transform.position),
        Kind::Model(placement) => {
            (placement.model.to_string(), placement.transform.position * placement.transform.scale)
        }
        _ => panic!("{object:?}"),
    };
    let expected = [
        ("levels/yard/xcsg/0.dse", [0.0; 3]),
        ("player_start", [1.0, 0.5, 2.0]),
        ("point_light", [0.0, 2.0, -3.0]),
        ("meshes/box.dse", [8.0, 0.0, 0.0]),
        ("ladder", [0.0, 1.5, 0.0]),
    ];
    assert_eq!(
        Vec::from_iter(level.objects.values().map(|object| placed(object))),
        expected.map(|(name, at)| (name.to_owned(), DVec3::from(at)))
    );

    let played = transom(folder.path(), "simulate a.level.json --seconds 1 --json");
    let played: serde_json::Value = serde_json::from_slice(&played.stdout).unwrap();
    assert!(played["player"][1].as_f64().unwrap().abs() < 0.05, "{played}");
}

#[test]
fn glass_whose_texture_is_missing_can_still_be_seen_through() {
    let assets = assets_with([("materials/a.mtl", "[a]\nshader = Transparent\ntex.txBase = gone.dds".into())]);
    let glass = assets.material(&"materials/a.mtl".into());
    assert!(glass.texture.is_none() && glass.color.w < 0.5);
}
