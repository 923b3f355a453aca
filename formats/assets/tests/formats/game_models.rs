//! The models of Quake and its heirs.

use glam::{Vec2, Vec3};
use transom_core::Model;

use crate::fixtures::game_files::*;
use crate::fixtures::{assets, png};

fn color(model: &Model, skin: u32) -> [u8; 4] {
    model.material(&model.parts[0], skin).texture.as_ref().unwrap().texels[0]
}

#[test]
fn each_format_gives_the_same_triangle_in_metres_facing_up_with_its_texture() {
    let files = [
        ("progs/a.mdl", quake(), [235, 235, 235, 255]),
        ("models/a/tris.md2", md2(), [5, 6, 7, 255]),
        ("models/a.md3", md3(), [1, 2, 3, 255]),
        ("maps/b_box.bsp", bsp(), [235, 235, 235, 255]),
        ("models/b.mdl", half_life(), [9, 8, 7, 255]),
    ];
    let images = [("models/a/skin.pcx", pcx()), ("textures/plate.png", png([1, 2, 3, 255]))];
    for (name, bytes, expected) in files {
        let [skin, plate] = images.clone();
        let model = assets([(name, bytes), skin, plate]).model(&name.into());
        let (points, triangles) = model.triangles(&model.pose(None, 0.0));
        let [a, b, c] = triangles[0].map(|corner| points[corner as usize]);
        assert!((a + b + c).distance(Vec3::new(-1.0, 0.0, -2.0)) < 1e-5 && (b - a).cross(c - a).y > 1.99, "{name}");
        assert!(model.parts[0].mesh.vertices.iter().all(|vertex| vertex.normal.y > 0.999), "{name}");
        assert_eq!((triangles.len(), color(&model, 0)), (1, expected), "{name}");
    }
}

#[test]
fn a_quake_model_has_its_seam_its_skins_and_their_glow_and_a_half_life_one_its_sequences() {
    let assets = assets([("a.mdl", quake()), ("b.mdl", half_life())]);
    let [quake, half_life] = ["a.mdl", "b.mdl"].map(|name| assets.model(&name.into()));
    let uvs = Vec::from_iter(quake.parts[0].mesh.vertices.iter().map(|vertex| vertex.uv * Vec2::new(4.0, 1.0) - 0.5));
    assert_eq!(uvs, [Vec2::X * 2.0, Vec2::X, Vec2::ZERO]);
    assert_eq!([0, 1].map(|skin| quake.material(&quake.parts[0], skin).glow_map.is_some()), [false, true]);
    let raised = half_life.pose(half_life.find_clip("lift"), 0.05);
    assert!(half_life.clips[0].looped && half_life.positions(&raised).all(|point| (point.y - 0.5).abs() < 1e-5));
}
