//! What the renderer draws, checked by counts and by where colours land.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec2, Vec3, Vec4};
use transom_core::{Id, Overlay, Texture, Transform};
use transom_geometry::Camera;
use transom_level::{Brush, Entity, Kind, Placement};
use transom_render::{Canvas, Gpu, Renderer};
use transom_world::{Piece, Quality, Source, ViewSettings, World};

use crate::support::scenes::*;
use crate::support::*;

const RED: [u8; 3] = [1, 0, 0];
const GREEN: [u8; 3] = [0, 1, 0];

/// With `corner.png`, which is green but for its red top left quarter, and an unlit material of it.
fn world(objects: impl IntoIterator<Item = Kind>) -> World {
    let corner = Texture::from_fn(128, 128, |x, y| if x < 64 && y < 64 { [255, 0, 0, 255] } else { [0, 255, 0, 255] });
    let upright = "maintype a { name a sprite corner.png rendermode solid startsize 32 startangle -45 }";
    let files = [
        ("corner.png", corner.to_png()),
        ("materials/flat.mtl", "[a]\nis_unlit=1\ntexture=corner".into()),
        ("upright.aur", upright.into()),
    ];
    world_with(files, objects)
}

/// The mean place of a colour, from the top left.
fn place_of(picture: &Texture, [red, green, _]: [u8; 3]) -> Vec2 {
    let found = (0..)
        .zip(&picture.texels)
        .filter(|(_, texel)| texel[0].abs_diff(red * 255) < 40 && texel[1].abs_diff(green * 255) < 40);
    let places: Vec<_> =
        found.map(|(index, _)| Vec2::new((index % picture.width) as f32, (index / picture.width) as f32)).collect();
    places.iter().sum::<Vec2>() / places.len() as f32
}

fn is_upright(picture: &Texture) -> bool {
    place_of(picture, RED).cmplt(place_of(picture, GREEN) - 5.0).all()
}

fn unit_brush() -> Kind {
    Kind::Brush(Brush::cuboid(DVec3::ZERO, DVec3::ONE, &"flat".into()))
}

#[test]
fn a_new_brush_shows_its_texture_upright_and_unmirrored_on_every_wall() {
    let world = world([unit_brush()]);
    for eye in [[0.5, 0.5, 3.0], [0.5, 0.5, -2.0], [3.0, 0.5, 0.5], [-2.0, 0.5, 0.5]] {
        assert!(is_upright(&picture(&frame(&world, eye, [0.5; 3]))), "from {eye:?}");
    }
}

#[test]
fn a_particle_is_upright_at_minus_45_degrees_and_its_size_is_the_half_diagonal() {
    let mut world = world([Kind::Entity(Entity::new("emitter", Transform::default()).with("script", "upright.aur"))]);
    world.run_for(0.1);
    let picture = picture(&frame(&world, [0.0, 0.0, 3.0], [0.0; 3]));
    let side = ((count_color(&picture, RED) + count_color(&picture, GREEN)) as f32).sqrt();
    let expected = 2f32.sqrt() / Camera::new(Vec3::Z * 3.0, 0.0, 0.0).pixel_size(Vec3::ZERO, Vec2::splat(160.0));
    assert!(is_upright(&picture) && (side - expected).abs() < 3.0, "{side} pixels, not {expected}");
}

#[test]
fn glass_blends_in_linear_light_at_every_quality() {
    let files = [
        ("black.material", material(r#""color": [0, 0, 0], "unlit": true"#)),
        ("glass.material", material(r#""color": [1, 1, 1], "alpha": 0.5, "opacity": "blend", "unlit": true"#)),
    ];
    let pane = block([-1.0, -1.0, 0.0], [1.0, 1.0, 0.1], "glass.material");
    let world = world_with(files, [pane, block([-9.0, -9.0, -2.0], [9.0, 9.0, -1.0], "black.material")]);
    for quality in Quality::ALL {
        let mut frame = world.frame(&ViewSettings { quality, ..viewing([0.0, 0.0, 3.0], [0.0; 3]) });
        (frame.sky.exposure, frame.sky.fog) = (1.0, 0.0);
        let [red, ..] = color_at(&frame, &picture(&frame), [0.0; 3]);
        assert!(red.abs_diff(188) <= 2, "half of white is 188 in sRGB, not {red}, at {quality:?}");
    }
}

/// The columns are additive, then covering, then both. The upper row is behind a pane of glass, and the lower before one.
#[test]
fn particles_keep_their_look_and_sort_against_glass() {
    let dot =
        |keys| format!("maintype a {{ name a sprite starter/sprites/glow.png startsize 28 {keys} }}").into_bytes();
    let files = [
        ("glow.aur", dot("startgreen 0.5 endgreen 0.5 startblue 0.1 endblue 0.1")),
        ("smoke.aur", dot("rendermode solid startred 0.1 endred 0.1 startblue 0 endblue 0")),
        ("glass.material", material(r#""color": [0.3, 0.4, 0.7], "alpha": 0.5, "opacity": "blend", "unlit": true"#)),
    ];
    let dots = [("glow.aur", -1.2, 0.0), ("smoke.aur", 0.0, 0.0), ("smoke.aur", 1.1, -0.05), ("glow.aur", 1.3, 0.05)];
    let row =
        |y| dots.map(|(script, x, z)| Kind::Entity(entity("emitter", [x, y, z], [0.0; 3]).with("script", script)));
    let panes = [([-2.0, 0.1, 0.5], [2.0, 1.3, 0.52]), ([-2.0, -1.5, -0.62], [2.0, -0.1, -0.6])];
    let panes = panes.map(|(min, max)| block(min, max, "glass.material"));
    let wall = block([-9.0, -9.0, -2.0], [9.0, 9.0, -1.0], GREY);
    let mut world = world_with(files, [row(0.7), row(-0.7)].into_iter().flatten().chain(panes).chain([wall]));
    world.run_for(0.1);
    for quality in [Quality::Low, Quality::High] {
        let frame = world.frame(&ViewSettings { quality, ..viewing([0.0, 0.0, 3.5], [0.0; 3]) });
        assert_looks_like(&format!("particles_and_glass_{}", quality.name()), &picture(&frame));
    }
}

#[test]
fn the_vertex_shader_skins_as_the_cpu_does() {
    let mut world = world([Kind::Model(Placement { clip: "wave".into(), ..model(FIGURE, [0.0; 3]) })]);
    world.run_for(0.3);
    let mut frame = frame(&world, [0.0, 1.0, -3.0], [0.0, 1.0, 0.0]);
    let skinned = picture(&frame);
    let instance = &mut frame.main.copies[0];
    let (model, pose) = (instance.piece.model.clone(), instance.pose.clone().unwrap());
    let mut posed = (*model).clone();
    let mesh = Arc::make_mut(&mut posed.parts[0].mesh);
    for (vertex, influence) in mesh.vertices.iter_mut().zip(std::mem::take(&mut mesh.influences)) {
        let matrix = pose[usize::from(influence.joints[0])];
        (vertex.position, vertex.normal) =
            (matrix.transform_point3(vertex.position), matrix.transform_vector3(vertex.normal));
    }
    let differences =
        |other: &Texture| skinned.texels.iter().zip(&other.texels).filter(|(a, b)| a[1].abs_diff(b[1]) > 3).count();
    instance.pose = Some(model.pose(None, 0.0).into());
    assert!(differences(&picture(&frame)) > 200, "the clip must move it");
    frame.main.copies[0].piece = Arc::new(Piece {
        parts: posed.parts,
        bounds: model.bounds(None),
        model,
        source: Source::Model { level: 0, index: 0 },
    });
    assert!(differences(&picture(&frame)) < 10);
}

#[test]
fn copies_are_one_draw_call_upload_once_and_are_culled() {
    let world = world((0..200).map(|index| Kind::Model(model(CRATE, [f64::from(index) * 2.0, 0.0, 0.0]))));
    let stats = |target| draw(&frame(&world, [-5.0, 3.0, 0.0], target), &Overlay::default()).1;
    let (first, again, away) = (stats([0.0, 2.0, 0.0]), stats([0.0, 2.0, 0.0]), stats([-9.0, 3.0, 0.0]));
    assert_eq!((first.draw_calls, first.uploads, again.uploads), (3, 3, 0), "the crates, the sky and tone mapping");
    let each = world.frame(&ViewSettings::new(Camera::new(Vec3::Z, 0.0, 0.0), 1.0)).main.copies[0]
        .piece
        .model
        .stored_triangles;
    assert_eq!((first.triangles, away.triangles), (200 * each, 0));
}

#[test]
fn a_picture_owes_nothing_to_the_instances_that_earlier_ones_left_on_the_gpu() {
    let crates = |shift: f64| (0..30).map(move |index| model(CRATE, [f64::from(index) * 1.5 + shift, 0.0, 1.0]));
    let mut renderer = Renderer::new(&Gpu::headless().unwrap());
    let canvas = Canvas::new(renderer.gpu(), [160, 160], false);
    // Enough to fill the instance buffer with lists that are gone.
    for shift in 0..6 {
        let frame = frame(&world(crates(shift.into()).map(Kind::Model)), [8.0, 3.0, 9.0], [8.0, 0.0, 0.0]);
        for _ in 0..2 {
            renderer.draw(&frame, &Overlay::default(), &canvas.target, &canvas.view);
            assert!(canvas.read(renderer.gpu()).unwrap() == picture(&frame), "shifted by {shift}");
        }
    }
}

#[test]
fn a_mirrored_model_is_lit_and_faced_as_the_original() {
    let sun = || {
        Kind::Entity(
            Entity::new("sun", Transform { rotation: DVec3::X * -40.0, ..Transform::default() }).with("shadows", false),
        )
    };
    let [plain, mirrored] = [1.0, -1.0].map(|x| {
        let mut barrel = model("starter/models/barrel.dse", [0.0; 3]);
        barrel.transform.scale.x = x;
        picture(&frame(&world([Kind::Model(barrel), sun()]), [0.0, 1.5, 1.5], [0.0, 0.4, 0.0]))
    });
    assert!(plain.texels.iter().zip(&mirrored.texels).filter(|(a, b)| a[2].abs_diff(b[2]) > 3).count() < 20);
}

#[test]
fn the_sun_casts_a_shadow() {
    let ground_under_roof = |shadows: bool| {
        let slab = |y: f64, reach: f64| {
            Kind::Brush(Brush::cuboid(DVec3::new(-reach, y - 0.1, -reach), DVec3::new(reach, y, reach), &GREY.into()))
        };
        let sun = Entity::new("sun", Transform { rotation: DVec3::X * -90.0, ..Transform::default() })
            .with("shadows", shadows);
        let picture = picture(&frame(
            &world([slab(0.0, 9.0), slab(9.0, 1.0), Kind::Entity(sun)]),
            [0.0, 5.0, 0.1],
            [0.1, 0.0, 0.1],
        ));
        [picture.at(80, 80)[0], picture.at(10, 10)[0]]
    };
    let ([shaded, beside], [unshaded, unchanged]) = (ground_under_roof(true), ground_under_roof(false));
    assert!(shaded + 40 < unshaded && beside == unchanged, "{shaded} {unshaded} {beside} {unchanged}");
}

#[test]
fn a_views_clip_plane_scissor_stencil_and_mirroring_all_count() {
    let world = world([unit_brush()]);
    let colors = |change: &dyn Fn(&mut transom_world::View)| {
        let mut frame = frame(&world, [0.5, 0.5, 3.0], [0.5; 3]);
        change(&mut frame.main);
        let picture = picture(&frame);
        [RED, GREEN].map(|color| count_color(&picture, color) > 100)
    };
    let right_half = Some(Vec4::new(1.0, 0.0, 0.0, -0.52));
    assert_eq!(colors(&|_| ()), [true, true]);
    assert_eq!(colors(&|view| view.clip_plane = right_half), [false, true]);
    assert_eq!(colors(&|view| view.copies[0].clip_plane = right_half), [false, true]);
    assert_eq!(colors(&|view| view.scissor = [[0.0; 2].into(), [0.48; 2].into()]), [true, false]);
    assert_eq!(colors(&|view| view.stencil_level = 1), [false, false]);
    let flipped = |view: &mut transom_world::View| {
        view.world_to_clip = glam::DMat4::from_scale(glam::DVec3::new(-1.0, 1.0, 1.0)) * view.world_to_clip;
        (view.mirrored, view.scissor) = (true, [[0.52, 0.0].into(), [1.0, 0.48].into()]);
    };
    assert_eq!(colors(&flipped), [true, false]);
}

#[test]
fn a_missing_model_shows_a_placeholder_and_a_selected_one_an_outline() {
    let frame = frame(&world([Kind::Model(model("lost.dse", [0.0; 3]))]), [0.0, 0.5, 3.0], [0.0, 0.5, 0.0]);
    let count = |outlined: Vec<Id>, test: fn(&&[u8; 4]) -> bool| {
        draw(&frame, &Overlay { outlined, ..Overlay::default() }).0.texels.iter().filter(test).count()
    };
    assert!(count(Vec::new(), |texel| u32::from(texel[0].min(texel[2])) > 3 * u32::from(texel[1])) > 500);
    let amber = |texel: &&[u8; 4]| **texel == [255, 171, 41, 255];
    assert_eq!(count(Vec::new(), amber), 0);
    assert!(count(vec![Id(1)], amber) > 200);
}

#[test]
fn a_large_texture_that_is_preloaded_by_a_job_looks_as_one_uploaded_at_once() {
    let image = Texture::from_fn(1024, 1024, |x, y| [(x / 4) as u8, (y / 4) as u8, 0, 255]);
    let world = world_with([("big.png", image.to_png())], [block([-1.0; 3], [1.0; 3], "big.png"), sun()]);
    let frame = frame(&world, [2.0, 2.0, 3.0], [0.0; 3]);
    let mut renderer = Renderer::new(&Gpu::headless().unwrap());
    assert!(!renderer.preload(&frame, Duration::ZERO));
    wait_until("it has arrived", || renderer.preload(&frame, Duration::ZERO));
    let canvas = Canvas::new(renderer.gpu(), [160, 160], false);
    renderer.draw(&frame, &Overlay::default(), &canvas.target, &canvas.view);
    assert!(canvas.read(renderer.gpu()).unwrap() == draw(&frame, &Overlay::default()).0);
}
