use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_core::{Overlay, Texture};
use transom_level::{Kind, Placement};
use transom_render::{Canvas, Gpu, Renderer};
use transom_world::{Quality, ViewSettings};

use crate::support::scenes::{block, differences, entity, frame, material, model, picture, sun, viewing, world_with};
use crate::support::{CRATE, FIGURE, GREY, draw};

#[test]
fn many_regions_are_few_calls_and_a_still_scene_uploads_nothing_and_redraws_no_shadow() {
    let brush = |index: u32| {
        let corner = DVec3::new(f64::from(index % 12), 0.0, f64::from(index / 12)) * 16.0;
        block(corner.into(), (corner + 2.0).into(), GREY)
    };
    let at_rest = Kind::Model(model(FIGURE, [90.0, 0.0, 200.0]));
    let mut world = world_with([], (0..144).map(brush).chain([sun(), at_rest]));
    let gpu = Gpu::headless().unwrap();
    let (mut renderer, canvas) = (Renderer::new(&gpu), Canvas::new(&gpu, [64, 64], false));
    let [first, second] = [(); 2].map(|()| {
        world.run_for(0.1);
        let frame = frame(&world, [90.0, 9.0, 215.0], [90.0, 0.0, 90.0]);
        assert!(frame.main.copies.len() > 100);
        renderer.draw(&frame, &Overlay::default(), &canvas.target, &canvas.view)
    });
    assert!(first.shadows > 0 && (second.shadows, second.uploads) == (0, 0) && second.draw_calls < 12, "{second:?}");
}

#[test]
fn a_far_figure_is_posed_less_often_than_a_near_one() {
    let poses = |distance: f32| {
        let mut world = world_with([], [Kind::Model(Placement { clip: "walk".into(), ..model(FIGURE, [0.0; 3]) })]);
        let mut all = Vec::from_iter((0..64).map(|_| {
            world.step(&Default::default());
            frame(&world, [0.0, 1.0, distance], [0.0; 3]).main.copies[0].pose.clone().unwrap()
        }));
        all.dedup_by(|one, other| Arc::ptr_eq(one, other));
        all.len()
    };
    assert_eq!([5.0, 400.0].map(poses), [64, 9]);
}

#[test]
fn ten_kilometres_from_the_origin_the_picture_is_as_at_it() {
    let bumps = Texture::from_fn(64, 64, |x, y| [128 + (x % 16 * 5) as u8, 128 + (y % 16 * 5) as u8, 230, 255]);
    let files = [
        ("bumps.png", bumps.to_png()),
        ("wall.material", material(&format!(r#""color_map": "{GREY}", "normal_map": "bumps.png", "roughness": 0.3"#))),
    ];
    let [near, far] = [0.0, 9984.0].map(|offset| {
        let moved = |point: [f64; 3]| (DVec3::from(point) + DVec3::new(offset, 0.0, offset)).to_array();
        let objects = [
            block(moved([-4.0, -1.0, -4.0]), moved([4.0, 0.0, 4.0]), "wall.material"),
            Kind::Model(model(CRATE, moved([0.0, 0.0, -1.0]))),
            Kind::Entity(entity("point_light", moved([1.0, 1.5, 0.0]), [0.0; 3])),
            sun(),
        ];
        let [eye, target] = [[0.25, 0.5, 0.75], [0.0, 0.0, -0.25]].map(|point| DVec3::from(moved(point)).as_vec3());
        let (viewing, world) = (viewing(eye.into(), target.into()), world_with(files.clone(), objects));
        let mut frame = world.frame(&ViewSettings { quality: Quality::High, ..viewing });
        // Some pixels are then smaller than a step of single precision there.
        frame.main.world_to_clip =
            glam::DMat4::from_scale(Vec3::new(4.0, 4.0, 1.0).as_dvec3()) * frame.main.world_to_clip;
        [picture(&frame), draw(&world.frame(&viewing), &Overlay::default()).0]
    });
    let different = [0, 1].map(|zoom| differences(&near[zoom], &far[zoom]));
    assert!(different.iter().all(|count| *count < near[0].texels.len() / 100), "{different:?}");
}
