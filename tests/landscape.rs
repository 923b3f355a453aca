//! Terrain and foliage: what is drawn, what is stood on, and what painting does.

use std::collections::HashMap;

use glam::{DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use transom::Session;
use transom_core::{Id, Properties, Texture, Value};
use transom_document::{Dab, EditError, Sculpt, ops};
use transom_level::foliage::{Footing, Sapling};
use transom_level::replay::Input;
use transom_level::{Foliage, Kind, Terrain};
use transom_world::{Source, ViewSettings, World};

use crate::support::scenes::*;
use crate::support::*;

const EVERYWHERE: [Vec2; 2] = [Vec2::splat(-1e4), Vec2::splat(1e4)];

fn one_plant(properties: &[(&str, Value)]) -> Kind {
    let properties: Properties = properties.iter().map(|(key, value)| ((*key).to_owned(), value.clone())).collect();
    let mut foliage = Foliage { properties, ..Foliage::default() };
    foliage.add(Sapling { at: Vec2::ZERO, footing: Footing::at(0.0), normal: Vec3::Y, scale: 1.0, yaw: 0.0 });
    Kind::Foliage(foliage)
}

/// Boards of 4 by 4 m, in red, green and blue.
fn boards() -> Vec<File> {
    let board = |name| still_model(name, [boxes([[[-2.0, 0.0, -0.01], [2.0, 4.0, 0.01]]])]);
    let paint = |color| material(&format!(r#""color": {color}, "unlit": true"#));
    vec![
        ("red.dse", board("red")),
        ("green.dse", board("green")),
        ("blue.dse", board("blue")),
        ("red.material", paint("[1, 0, 0]")),
        ("green.material", paint("[0, 1, 0]")),
        ("blue.material", paint("[0, 0, 1]")),
    ]
}

/// Through a lens that shows 8 m at the plant, however far away it is.
fn telephoto(world: &World, metres: f32) -> Texture {
    let mut viewing = viewing([0.0, 0.0, metres], [0.0, 2.0, 0.0]);
    viewing.camera.field_of_view = 2.0 * (4.0 / metres).atan();
    picture(&world.frame(&viewing))
}

fn rows_of_red(picture: &Texture) -> Vec<u32> {
    (0..picture.height).filter(|y| matches!(picture.at(picture.width / 2, *y), [200..=255, 0..40, 0..40, _])).collect()
}

#[test]
fn a_tuft_is_whole_at_30_m_half_at_40_m_and_gone_at_50_m() {
    let world = world_with(boards(), [one_plant(&[("kind", "grass".into()), ("model", "red.dse".into())])]);
    let [whole, half, gone] = [30.0, 40.0, 50.0].map(|metres| rows_of_red(&telephoto(&world, metres)));
    assert!(
        whole.len().abs_diff(80) <= 1 && half.len().abs_diff(40) <= 1 && gone.is_empty(),
        "{}, {}, {}",
        whole.len(),
        half.len(),
        gone.len()
    );
    assert!(whole.last().unwrap().abs_diff(*half.last().unwrap()) <= 1, "it shrinks toward its root");
}

fn tricolour() -> Kind {
    one_plant(&[("model", "red.dse".into()), ("middle", "green.dse".into()), ("far", "blue.dse".into())])
}

fn model_shown(world: &World, metres: f32) -> Vec<usize> {
    let picture = telephoto(world, metres);
    (0..3).filter(|band| count_color(&picture, [0, 1, 2].map(|channel| u8::from(channel == *band))) > 5000).collect()
}

#[test]
fn a_tree_has_one_model_for_each_band_and_holds_it_on_a_border() {
    let world = world_with(boards(), [tricolour()]);
    assert_eq!([45.0, 55.0, 95.0, 105.0, 900.0].map(|metres| model_shown(&world, metres)), [[0], [1], [1], [2], [2]]);
    assert_eq!([99.5, 100.5, 96.0, 100.5, 99.5].map(|metres| model_shown(&world, metres)), [[2], [2], [1], [1], [1]]);
    assert_eq!([49.5, 50.5, 48.0, 50.5].map(|metres| model_shown(&world, metres)), [[1], [1], [0], [0]]);
}

#[test]
fn missing_lods_are_generated_and_the_impostor_keeps_the_trees_outline() {
    let world = world_with([], [one_plant(&[("model", "starter/models/pillar.dse".into())])]);
    let triangles = |metres| {
        frame(&world, [0.0, 1.0, metres], [0.0; 3])
            .main
            .plants
            .iter()
            .flat_map(|planted| &planted.copies.piece.parts)
            .map(|part| part.mesh.triangle_count())
            .collect::<Vec<_>>()
    };
    let ([far, near], [_, middle], [only]) = (&triangles(20.0)[..], &triangles(70.0)[..], &triangles(200.0)[..]) else {
        panic!()
    };
    assert!(*middle < near / 2 && (*far, *only) == (6, 6), "{near}, {middle}, {far}");

    let world = world_with([], [one_plant(&[("model", "starter/plants/oak.dse".into())]), sun()]);
    let [model, impostor] = [0, 2].map(|level| {
        picture(&world.frame(&ViewSettings { level: Some(level), ..viewing([0.0, 5.0, 11.0], [0.0, 5.0, 0.0]) }))
    });
    let is_leaf = |texel: &[u8; 4]| texel[1] > texel[2].saturating_add(10);
    let agreeing = model.texels.iter().zip(&impostor.texels).filter(|(a, b)| is_leaf(a) == is_leaf(b)).count();
    assert!(agreeing > 22_500 && impostor.texels.iter().filter(|texel| is_leaf(texel)).count() > 3000, "{agreeing}");
}

#[test]
fn wind_moves_a_crown_and_not_a_root_and_a_tree_casts_a_shadow() {
    let mut world = world_with(boards(), [one_plant(&[("kind", "grass".into()), ("model", "red.dse".into())])]);
    let before = telephoto(&world, 20.0);
    world.run_for(1.0);
    let after = telephoto(&world, 20.0);
    let moved = |row: u32| (0..160).filter(|x| before.at(*x, row)[1].abs_diff(after.at(*x, row)[1]) > 40).count();
    assert!(moved(46) > 4 && moved(118) == 0, "{} and {}", moved(46), moved(118));

    let world = world_with([], [floor(), sun(), one_plant(&[("model", "starter/plants/bush.dse".into())])]);
    assert_looks_like("bush", &picture(&frame(&world, [-1.0, 2.2, 2.4], [-0.4, 0.3, 0.0])));
}

#[test]
fn a_grass_shader_on_a_tree_and_the_reverse_are_named_problems() {
    for (kind, shader, complaint) in
        [("tree", "grass", Some("shrinks it")), ("grass", "tree", Some("does not shrink")), ("grass", "grass", None)]
    {
        let plant =
            one_plant(&[("kind", kind.into()), ("shader", format!("starter/shaders/mtrlgreen/{shader}.wgsl").into())]);
        let problems = session(level_of([plant])).document.problems();
        let found = problems.iter().find(|problem| problem.kind.name() == "wrong-shader");
        assert_eq!(found.map(|problem| problem.message.contains(complaint.unwrap())), complaint.map(|_| true));
    }
}

fn hilly(chunks: u32) -> Terrain {
    let mut terrain = Terrain::flat(chunks, 1.0);
    terrain.change_all(|_, at, sample| sample.set_height((at.x * 0.11).sin() * 2.0 + (at.y * 0.07).cos() * 3.0));
    terrain
}

#[test]
fn chunks_at_different_levels_of_detail_share_every_edge() {
    let world = world_with([], [Kind::Terrain(hilly(8))]);
    let frame = world.frame(&ViewSettings { culling: false, ..viewing([-250.0, 9.0, -250.0], [0.0; 3]) });
    let (mut edges, mut levels) = (HashMap::<_, i32>::new(), std::collections::BTreeSet::new());
    for piece in frame.main.copies.iter().map(|copies| &copies.piece) {
        let (Source::Terrain { level }, mesh) = (&piece.source, &piece.parts[0].mesh) else { panic!() };
        levels.insert(*level);
        for [a, b, c] in mesh.triangles().map(|triangle| {
            triangle.map(|index| (mesh.vertices[index as usize].position * 1024.0).as_ivec3().to_array())
        }) {
            [[a, b], [b, c], [c, a]].into_iter().for_each(|[from, to]| {
                *edges.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 }
            });
        }
    }
    assert_eq!((levels.len(), edges.values().filter(|uses| **uses != 0).count()), (4, 4 * 512), "only the rim is open");
}

#[test]
fn sculpting_beside_a_chunks_border_shades_its_neighbour_as_a_fresh_world_would() -> Result<(), EditError> {
    let normals = |session: &Session| {
        let frame =
            session.world().frame(&ViewSettings { culling: false, ..viewing([0.0, 9.0, 0.0], [9.0, 0.0, 0.0]) });
        let vertices = frame.main.copies.iter().flat_map(|copies| &copies.piece.parts[0].mesh.vertices);
        Vec::from_iter(vertices.map(|vertex| vertex.normal))
    };
    let mut edited = session(level_of([Kind::Terrain(hilly(2))]));
    let before = normals(&edited);
    edited.document.edit("Raise", |tx| ops::sculpt(tx, Id(1), Sculpt::Raise, dab(2.0, 20.0, 1.9), 1.0))?;
    edited.sync();
    assert!(normals(&edited) != before && normals(&edited) == normals(&session(edited.document.level().clone())));
    Ok(())
}

#[test]
fn the_fullest_mesh_of_a_chunk_is_let_go_once_the_camera_is_far_away() {
    let world = world_with([], [Kind::Terrain(hilly(8))]);
    let fullest = {
        let frame = frame(&world, [-250.0, 9.0, -250.0], [0.0; 3]);
        let near = frame.main.copies.iter().find(|copies| matches!(copies.piece.source, Source::Terrain { level: 0 }));
        std::sync::Arc::downgrade(&near.unwrap().piece)
    };
    assert!(fullest.upgrade().is_some());
    frame(&world, [250.0, 9.0, 250.0], [300.0, 9.0, 300.0]);
    assert!(fullest.upgrade().is_none());
}

fn dab(x: f32, z: f32, radius: f32) -> Dab {
    Dab { center: Vec3::new(x, 0.0, z), radius, strength: 1.0 }
}

#[test]
fn the_player_walks_on_terrain_as_it_is_drawn_and_falls_through_a_hole() -> Result<(), EditError> {
    let start = Kind::Entity(entity("player_start", [3.0, 5.0, 20.0], [0.0; 3]));
    let mut session = session(level_of([Kind::Terrain(hilly(2)), start]));
    session.document.edit("Hole", |tx| ops::sculpt(tx, Id(1), Sculpt::CutHole, dab(3.0, -10.0, 4.0), 0.0))?;
    session.sync();
    session.play(None);
    session.world_mut().run_for(1.0);
    let (terrain, mut feet) = (hilly(2), Vec3::ZERO);
    for _ in 0..460 {
        session.world_mut().step(&Input { walk: Vec2::Y, ..Input::default() });
        feet = session.world().player().unwrap().feet;
        assert!(feet.z < -6.0 || (feet.y - terrain.surface(feet.xz()).unwrap().0).abs() < 0.2, "{feet}");
    }
    assert!(feet.y < -3.0, "{feet}");
    Ok(())
}

#[test]
fn a_trunk_stops_the_player_only_if_it_has_a_radius() {
    let reached = |trunk: f64| {
        let start = Kind::Entity(entity("player_start", [0.0, 0.0, 3.0], [0.0; 3]));
        let mut world = world_with([], [floor(), start, one_plant(&[("trunk", trunk.into())])]).into_play(None);
        (0..70).for_each(|_| world.step(&Input { walk: Vec2::Y, ..Input::default() }));
        world.player().unwrap().feet.z
    };
    assert!(reached(0.5) > 0.7 && reached(0.0) < -1.0);
    let is_outlined = |trunk: f64, is_hidden: bool| {
        let world = world_with([], [floor(), one_plant(&[("trunk", trunk.into())])]);
        let mut overlay = transom_core::Overlay::default();
        if is_hidden {
            overlay.hidden = std::sync::Arc::new(world.scene.foliage.iter().map(|(id, _)| *id).collect());
        }
        transom_overlays::draw_hulls(&world, &viewing([0.0, 2.0, 9.0], [0.0; 3]), &mut overlay);
        !overlay.lines.is_empty()
    };
    assert!(is_outlined(0.5, false) && !is_outlined(0.0, false) && !is_outlined(0.5, true));
}

#[test]
fn a_trunk_stops_a_prop_far_from_the_player() {
    let reached = |trunk: f64| {
        let far = [
            block([98.0, -1.0, -2.0], [102.0, 0.0, 2.0], GREY),
            Kind::Entity(entity("player_start", [100.0, 0.0, 0.0], [0.0; 3])),
        ];
        let prop = Kind::Entity(entity("prop", [0.0, 0.5, 2.0], [0.0; 3]));
        let all = [prop, floor(), one_plant(&[("trunk", trunk.into())])].into_iter().chain(far);
        let (mut world, id) = (world_with([], all).into_play(None), Id(1));
        world.send(id, "launch", "8");
        world.run_for(1.0);
        world.inspect(id)[0].position.z
    };
    assert!(reached(0.5) > 0.5 && reached(0.0) < -0.5);
}

/// Level terrain with a roof 3 m up over its corner toward +X and +Z, a species of pine, and one of grass.
fn nursery() -> Result<(Session, [Id; 2]), EditError> {
    let mut session =
        session(level_of([Kind::Terrain(Terrain::flat(2, 1.0)), block([20.0, 2.5, 20.0], [30.0, 3.0, 30.0], GREY)]));
    let [pine, grass] = ["pine", "grass"]
        .map(|name| session.document.transact(|tx| ops::add_species(tx, &format!("starter/plants/{name}.dse").into())));
    Ok((session, [pine?, grass?]))
}

fn trees(session: &Session, id: Id) -> Vec<Sapling> {
    session.document.object(id).unwrap().foliage().unwrap().saplings(EVERYWHERE).collect()
}

fn roots(session: &mut Session, eye: [f32; 3]) -> Vec<Vec3> {
    session.sync();
    let frame = session.world().frame(&ViewSettings { culling: false, ..viewing(eye, [0.0; 3]) });
    frame
        .main
        .plants
        .iter()
        .filter(|planted| planted.is_lasting)
        .flat_map(|planted| planted.plants.iter().map(|plant| plant.root))
        .collect()
}

#[test]
fn painting_twice_adds_nothing_and_erasing_takes_only_the_species_named() -> Result<(), EditError> {
    let (mut session, both @ [pine, grass]) = nursery()?;
    session.document.edit("Plant", |tx| ops::plant(tx, &both, dab(-20.0, -20.0, 40.0)))?;
    let (once, planted) = (session.document.level().clone(), trees(&session, pine));
    let nearest = |tree: &Sapling| {
        planted.iter().filter(|other| *other != tree).map(|other| other.at.distance(tree.at)).fold(f32::MAX, f32::min)
    };
    assert!((55..110).contains(&planted.len()) && planted.iter().all(|tree| nearest(tree) > 2.49), "{}", planted.len());
    session.document.edit("Plant", |tx| ops::plant(tx, &both, dab(-20.0, -20.0, 40.0)))?;
    assert!(*session.document.level() == once);
    session.document.edit("Erase", |tx| ops::thin(tx, &[pine], dab(-20.0, -20.0, 41.0), 1.0))?;
    assert!(trees(&session, pine).is_empty() && session.document.level().get(grass) == once.get(grass));
    Ok(())
}

#[test]
fn plants_follow_the_ground_and_come_back_exactly() -> Result<(), EditError> {
    let (mut session, both) = nursery()?;
    session.document.edit("Plant", |tx| ops::plant(tx, &both, dab(0.0, 0.0, 18.0)))?;
    let before = roots(&mut session, [0.0, 2.0, 9.0]);
    session.document.edit("Raise", |tx| ops::sculpt(tx, Id(1), Sculpt::Raise, dab(0.0, 0.0, 30.0), 0.0))?;
    let (raised, terrain) = (
        roots(&mut session, [0.0, 2.0, 9.0]),
        session.document.indexes().landscape.terrains().next().unwrap().1.clone(),
    );
    assert!(
        raised.len() > 3000
            && raised.iter().all(|root| root.y > 0.5 && root.y == terrain.surface(root.xz()).unwrap().0)
    );
    session.document.undo()?;
    assert_eq!(roots(&mut session, [0.0, 2.0, 9.0]), before);
    Ok(())
}

#[test]
fn grass_grows_on_a_roof_or_under_it_and_keeps_to_its_limits() -> Result<(), EditError> {
    let (mut session, [_, grass]) = nursery()?;
    for height in [0.0, 3.0] {
        session.document.edit("Plant", |tx| {
            ops::plant(tx, &[grass], Dab { center: Vec3::new(25.0, height, 25.0), ..dab(0.0, 0.0, 3.0) })
        })?;
        let roots = roots(&mut session, [20.0, 6.0, 20.0]);
        assert!(roots.len() > 50 && roots.iter().all(|root| (root.y - height).abs() < 0.01), "{height}");
        session.document.undo()?;
    }
    session.document.edit("Limit", |tx| {
        ops::change_foliage(tx, grass, |foliage| drop(foliage.properties.insert("min_height".into(), 1.0.into())))
    })?;
    session.document.edit("Plant", |tx| ops::plant(tx, &[grass], dab(0.0, 0.0, 9.0)))?;
    assert!(roots(&mut session, [0.0, 2.0, 9.0]).is_empty());
    Ok(())
}

#[test]
fn a_mask_plants_where_it_is_light_and_heights_survive_a_heightmap() -> Result<(), EditError> {
    let ((mut session, [pine, _]), folder) = (nursery()?, tempfile::tempdir().unwrap());
    let file = folder.path().join("a.png");
    write(&file, Texture::from_fn(2, 2, |x, y| if (x, y) == (0, 0) { [255; 4] } else { [0, 0, 0, 255] }).to_png());
    session.document.transact(|tx| ops::fill_from_mask(tx, &[pine], &file))?;
    assert!(trees(&session, pine).len() > 50 && trees(&session, pine).iter().all(|tree| tree.at.max_element() < 0.0));

    session.document.edit("Hills", |tx| ops::change_terrain(tx, Id(1), |terrain| *terrain = hilly(2)))?;
    let range = ops::export_heights(&session.document, Id(1), &file)?;
    session.document.undo()?;
    session.document.transact(|tx| ops::import_heights(tx, Id(1), &file, range))?;
    let (imported, original) = (session.document.indexes().landscape.terrains().next().unwrap().1, hilly(2));
    let mut places = (0..129 * 129).map(|index| UVec2::new(index % 129, index / 129));
    assert!(places.all(|place| imported.sample(place).height() == original.sample(place).height()));
    write(&file, "no image");
    assert!(
        session
            .document
            .transact(|tx| ops::import_heights(tx, Id(1), &file, range))
            .unwrap_err()
            .to_string()
            .contains("a.png")
    );
    Ok(())
}

#[test]
fn a_green_file_becomes_a_species_with_a_stand_in_for_its_missing_model() -> Result<(), EditError> {
    let (mut session, folder) = (session(level_of([])), tempfile::tempdir().unwrap());
    write(&folder.path().join("a.green"), include_bytes!("data/tufts.green"));
    assert_eq!(
        session.document.transact(|tx| ops::import_green(tx, &folder.path().join("a.green")))?,
        (2, vec!["meshes/green/tuft.dse".into()])
    );
    assert_eq!(roots(&mut session, [0.0, 2.0, 9.0]), [Vec3::new(1.0, 2.0, -3.0), Vec3::new(4.0, 0.5, -6.0)]);
    Ok(())
}

#[test]
fn the_forest_template_has_a_line_for_each_chunk_and_plays_from_its_pack() {
    let (forest, folder) = (template("forest"), tempfile::tempdir().unwrap());
    let text = transom_level::write(&forest);
    assert!(
        text.split(|byte| *byte == b'\n').all(|line| line.len() < 20_000)
            && session(forest).document.problems().is_empty()
    );
    write(&folder.path().join("a.level.json"), text);
    assert!(transom(folder.path(), "export a.level.json -o a.tpack").status.success());
    let json = |arguments: String| serde_json::from_slice::<Value>(&transom(folder.path(), &arguments).stdout).unwrap();
    let [from_level, from_pack] =
        ["a.level.json", "a.tpack"].map(|file| json(format!("render {file} -o {file}.png --size 48x32 --json")));
    assert!(
        from_level == from_pack
            && ["near", "middle", "far", "grass"].iter().all(|kind| from_pack["foliage"][kind].as_u64() > Some(100))
    );
    let picture = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    assert!(picture("a.level.json.png") == picture("a.tpack.png"));
    let feet: DVec3 =
        serde_json::from_value(json("simulate a.tpack --seconds 1 --json".into())["player"].clone()).unwrap();
    assert!(feet.distance(DVec3::new(2.5, 0.0, 6.5)) < 0.1, "{feet}");
}

#[test]
fn a_start_that_a_hill_has_buried_is_lifted_unless_it_is_in_a_cave() {
    let height = |cave: Option<Kind>| {
        let objects = [Kind::Terrain(hilly(1)), Kind::Entity(entity("player_start", [0.0; 3], [0.0; 3]))];
        let mut world = world_with([], objects.into_iter().chain(cave)).into_play(None);
        world.run_for(1.0);
        world.player().unwrap().feet.y.round()
    };
    assert_eq!([height(None), height(Some(floor()))], [3.0, 0.0]);
}
