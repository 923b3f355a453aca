use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom::Session;
use transom_bake::{BakeMode, Effort};
use transom_core::{Id, Role};
use transom_document::{EditError, Motion, ops};
use transom_geometry::{Ray, Solid};
use transom_level::{Kind, Level, Object};
use transom_scene::Visibility;
use transom_scene::pack::Pack;

use super::*;
use crate::support::yard::{at, boxed};
use crate::support::{session, transom, wait_until, write};

fn visibility(level: &Level) -> Arc<Visibility> {
    world(level).baked().visibility.clone().unwrap()
}

fn solids(level: &Level) -> Vec<Solid> {
    level.objects.values().filter_map(|object| Solid::new(object.brush()?.planes()).ok()).collect()
}

/// How far a ray goes, or None from inside a brush.
fn reach(solids: &[Solid], origin: Vec3, direction: Vec3) -> Option<f32> {
    let holds = |solid: &Solid| solid.sides().all(|(_, plane)| plane.height_of(origin.as_dvec3()) < 1e-3);
    let hits = solids.iter().filter_map(|solid| solid.cast(&Ray { origin, direction }));
    (!solids.iter().any(holds)).then(|| hits.map(|(hit, _)| hit.distance).fold(60.0, f32::min))
}

/// Follows each ray both ways to its ends, where a mistake is likeliest.
fn assert_no_ray_is_cut(level: &Level, visibility: &Visibility, random: &mut fastrand::Rng) {
    let (solids, mut asked) = (solids(level), 0);
    for _ in 0..1500 {
        let (origin, toward) = (point_in_maze(random), point_in_maze(random));
        let direction = (toward - origin).normalize();
        let [Some(from), Some(to)] =
            [-direction, direction].map(|way| Some(origin + way * (reach(&solids, origin, way)? - 0.001)))
        else {
            continue;
        };
        asked += usize::from(visibility.cell_at(from).and(visibility.cell_at(to)).is_some());
        assert!(visibility.may_see(from, to) && visibility.may_see(origin, to), "{from} to {to}");
    }
    assert!(asked > 700, "only {asked} rays had both ends in cells");
}

#[test]
fn no_clear_ray_joins_cells_that_are_kept_apart_before_or_after_edits() -> Result<(), EditError> {
    for seed in 0..6 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut session = session(maze(random));
        for edit in 0..6 {
            session.settle();
            let found = session.world().baked().visibility.clone().unwrap();
            assert_no_ray_is_cut(session.document.level(), &found, random);
            let pairs: usize = (0..found.count()).map(|cell| found.count_seen_from(cell)).sum();
            assert!(edit > 0 || pairs * 2 < found.count().pow(2), "it hides too little");
            let brushes = Vec::from_iter(
                session.document.level().objects.iter().filter(|entry| entry.1.brush().is_some()).map(|entry| *entry.0),
            );
            let id = brushes[random.usize(..brushes.len())];
            session.document.edit("Edit", |tx| match random.u8(..3) {
                0 => tx.add([Object::new("", rubble(random))]).map(drop),
                1 => ops::apply_motion(tx, [id], Motion::Move(DVec3::new(random.f64(), 0.0, random.f64()))),
                _ => (tx.select([id]), ops::delete_selected(tx)).1,
            })?;
        }
    }
    Ok(())
}

#[test]
fn an_edit_to_structure_is_answered_safely_at_once_and_then_refined_in_part() -> Result<(), EditError> {
    let random = &mut fastrand::Rng::with_seed(11);
    let mut session =
        Session::new(session(maze(random)).document, &SETUP.registry, BakeMode::Background { cache: None });
    session.settle();
    let whole = session.baker_status().effort;
    session.document.edit("Add", |tx| tx.add([Object::new("", block([1.0, 0.0, 22.0], [2.0, 3.0, 23.0], WALL))]))?;
    let mut last = session.world().baked().visibility.clone();
    wait_until("it is refined", || {
        session.sync();
        let now = session.world().baked().visibility.clone();
        assert!(
            now.as_ref().is_none_or(|visibility| visibility.cell_at(Vec3::new(1.5, 1.0, 22.5)).is_none()),
            "a stale answer is in use"
        );
        now.iter()
            .filter(|visibility| last.as_ref() != Some(visibility))
            .for_each(|visibility| assert_no_ray_is_cut(session.document.level(), visibility, random));
        last = now;
        !session.is_baking()
    });
    let Effort { tiles, rows } = session.baker_status().effort;
    assert!(
        last.unwrap().is_refined && tiles > 0 && tiles * 4 < whole.tiles && rows > 0 && rows * 3 < whole.rows,
        "{tiles} {rows} {whole:?}"
    );
    Ok(())
}

#[test]
fn other_edits_redo_nothing() -> Result<(), EditError> {
    let mut session = session(built(zigzag(), [Kind::Model(model("starter/models/barrel.dse", [4.0, 0.0, 4.0]))]));
    session.settle();
    let before = session.world().baked().visibility.clone().unwrap();
    session.document.edit("Edit", |tx| {
        let mut detail = Object::new("", block([1.0; 3], [2.0; 3], WALL));
        detail.brush_mut().unwrap().detail = true;
        tx.add([detail, Object::new("", block([3.0; 3], [2.0; 3], "starter/tools/glass.png"))])?;
        tx.change([Id(3)], |object| {
            object.brush_mut().unwrap().faces[0].paint(&"starter/materials/panel_dark.png".into(), Role::Solid)
        })?;
        ops::apply_motion(tx, [Id(2)], Motion::Move(DVec3::X))
    })?;
    session.settle();
    assert!(Arc::ptr_eq(&before, session.world().baked().visibility.as_ref().unwrap()));
    session.document.edit("Move the start", |tx| ops::apply_motion(tx, [Id(1)], Motion::Move(DVec3::X * 8.0)))?;
    session.settle();
    assert_eq!(session.baker_status().effort, Effort::default());
    Ok(())
}

#[test]
fn nodraw_occludes_and_a_hint_face_forces_a_split() {
    let ends = [Vec3::new(1.0, 1.0, 4.0), Vec3::new(7.0, 1.0, 4.0)];
    let with = |material| {
        visibility(&built(
            rooms([1, 1], |_, _| None),
            [Kind::Entity(lamp([7.0, 1.0, 4.0], 1.0)), block([2.5, 0.0, 0.0], [2.75, 3.0, 8.0], material)],
        ))
    };
    assert!(!with("starter/tools/nodraw.png").may_see(ends[0], ends[1]));
    let is_split = |visibility: &Visibility| {
        visibility.cell_at(Vec3::new(2.4, 1.0, 3.0)) != visibility.cell_at(Vec3::new(2.6, 1.0, 3.0))
    };
    let [hinted, clipped] = ["starter/tools/hint.png", "starter/tools/clip.png"].map(with);
    assert!(hinted.may_see(ends[0], ends[1]) && is_split(&hinted) && !is_split(&clipped));
}

/// With a gap in the far wall, a quarter of a metre wide.
pub fn leaking() -> Vec<[[f64; 3]; 2]> {
    let mut boxes = zigzag();
    boxes.last_mut().unwrap()[0][2] = 0.5;
    boxes
}

#[test]
fn a_leak_has_a_clear_and_short_trail_and_the_level_still_bakes() {
    let level = built(leaking(), []);
    let found = visibility(&level);
    let (leak, solids) = (found.leak.as_ref().unwrap(), solids(&level));
    assert!(
        leak.entity == Id(1)
            && leak.trail[0].distance(Vec3::new(2.0, 0.0, 4.0)) < 0.1
            && leak.trail.last().unwrap().x > 40.25
    );
    for ends in leak.trail.windows(2) {
        assert!(
            reach(&solids, ends[0], (ends[1] - ends[0]).normalize()).unwrap() > ends[0].distance(ends[1]),
            "{ends:?}"
        );
    }
    let length: f32 = leak.trail.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
    assert!(length < 46.0, "{length}");
    assert!(!found.may_see(Vec3::new(2.0, 1.0, 4.0), Vec3::new(36.0, 1.0, 4.0)));
}

#[test]
fn logic_stored_things_open_ground_and_outdoor_levels_raise_no_leak() -> Result<(), EditError> {
    let outside = [
        at("relay", [-5.0, 1.0, 0.0]),
        boxed("storage_box", [-9.0, 0.0, 4.0], [-5.0, 3.0, 8.0]),
        at("prop", [-7.0, 0.0, 6.0]),
    ];
    let sealed = visibility(&built(zigzag(), outside.map(Kind::Entity)));
    assert!(sealed.leak.is_none() && !sealed.cells.is_open);
    assert!(visibility(&built(zigzag()[..1].to_vec(), [])).leak.is_none());
    let mut session = session(built(leaking(), []));
    session.settle();
    let problem = session.leak().unwrap().problem("");
    session.document.transact(|tx| ops::fix_problem(tx, &problem, DVec3::ZERO))?;
    session.settle();
    assert!(session.leak().is_none());
    session.document.undo()?;
    session.settle();
    assert!(session.leak().is_some());
    Ok(())
}

#[test]
fn the_command_line_answers_queries_and_a_leaking_level_exports_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("a.level.json"), transom_level::write(&built(leaking(), [])));
    write(&folder.path().join("q.csv"), "ax,ay,az,bx,by,bz\r\n2,1,4,6,1,4,more\r\n2,1,4,36,1,4\r\n");
    write(&folder.path().join("bad.csv"), "header\n1,2,3,4,5,nan\n");
    let export = transom(folder.path(), "export a.level.json -o a.tpack");
    assert!(
        export.status.success() && String::from_utf8_lossy(&export.stderr).contains("The level leaks: Player start")
    );
    let answers = ["a.level.json --threads 1", "a.level.json --threads 3", "a.tpack"]
        .map(|arguments| transom(folder.path(), &format!("vis {arguments} --query q.csv --json")).stdout);
    let json: serde_json::Value = serde_json::from_slice(&answers[0]).unwrap();
    assert!(
        answers.iter().all(|answer| *answer == answers[0])
            && json["visible"] == serde_json::json!([true, false])
            && json["leak"]["trail"].is_array()
    );
    assert!(
        String::from_utf8_lossy(&transom(folder.path(), "vis a.tpack --query bad.csv").stderr).contains("six numbers")
    );
    let pack = Pack::read(&std::fs::read(folder.path().join("a.tpack")).unwrap()).unwrap();
    assert_eq!(pack.levels[0].1.visibility, Some(visibility(&built(leaking(), []))));
}

#[test]
fn cells_that_do_not_fit_together_are_refused() {
    let good = visibility(&built(zigzag(), []));
    let spoilers: [fn(&mut transom_scene::visibility::Cells); 4] = [
        |cells| cells.splits[0].sides[0] = cells.root,
        |cells| cells.splits.last_mut().unwrap().sides = [transom_scene::visibility::Link::to_split(0); 2],
        |cells| cells.corners.clear(),
        |cells| cells.bounds.truncate(1),
    ];
    for spoil in spoilers {
        let mut cells = good.cells.clone();
        spoil(&mut cells);
        assert!(Visibility::new(cells, good.rows.clone(), None).is_err());
    }
}

#[test]
fn rubble_is_taken_for_detail_and_the_level_has_the_pvs_that_it_would_without() {
    let (random, assets) = (&mut fastrand::Rng::with_seed(3), assets_with([]));
    let mut turned = |half: DVec3, spread: f64| {
        let at = DVec3::new(20.0 + (random.f64() - 0.5) * spread, 1.5, 20.0 + (random.f64() - 0.5) * spread);
        let axis = DVec3::new(random.f64(), random.f64(), random.f64()).normalize();
        let upright = Object::new("", block((at - half).into(), (at + half).into(), WALL));
        Motion::Turn { pivot: at, axis, degrees: random.f64() * 180.0 }.applied_to(&upright, true).kind
    };
    let cubes = Vec::from_iter((0..500).map(|_| turned(DVec3::splat(0.5), 34.0)));
    let crossing = Vec::from_iter((0..900).map(|_| turned(DVec3::new(1.0, 0.001, 1.0), 0.5)));
    let hall =
        Vec::from_iter(rooms([5, 5], |_, _| None).into_iter().filter(|[min, max]| {
            [0, 2].iter().any(|axis| max[*axis] < 1.0 || min[*axis] > 39.0) || max[1] - min[1] < 1.0
        }));
    let with =
        |clutter| transom_bake::visibility(&built(hall.clone(), clutter), &SETUP.environment.schemas, &assets).unwrap();
    let bare = with(Vec::new());
    assert!(bare.too_complex.is_none() && !bare.rows.is_empty() && bare.leak.is_none());
    assert!(with(cubes) == bare && with(crossing) == bare);
}

#[test]
fn rubble_that_stops_a_hole_still_seals() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cube = |at: DVec3, half: DVec3, degrees: f64| {
        let (upright, axis) =
            (Object::new("", block((at - half).into(), (at + half).into(), WALL)), DVec3::ONE.normalize());
        Motion::Turn { pivot: at, axis, degrees: degrees * (0.5 + random.f64()) }.applied_to(&upright, true).kind
    };
    let plugs = [0.0, 1.0, 2.0, 3.0].map(|y| cube(DVec3::new(40.0, y, 0.4), DVec3::splat(0.8), 5.0));
    let loose = (0..30).map(|index| {
        cube(DVec3::new(34.0 + f64::from(index % 5), 1.0, 1.5 + f64::from(index / 5)), DVec3::splat(0.2), 40.0)
    });
    let loose = Vec::from_iter(loose);
    assert!(visibility(&built(leaking(), loose.clone())).leak.is_some());
    let sealed = visibility(&built(leaking(), loose.into_iter().chain(plugs)));
    assert!(sealed.leak.is_none() && !sealed.cells.is_open && sealed.cell_at(Vec3::new(34.0, 1.0, 1.5)).is_some());
}

#[test]
fn a_level_that_is_opened_again_has_its_pvs_from_the_cache_unless_that_is_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let mut level = built(rooms([16, 16], |[x, z], _| Some(f64::from((x * 3 + z) % 6) + 0.5)), []);
    Arc::make_mut(&mut level.settings).properties.insert("lighting".into(), "flat".into());
    let open = || {
        let mode = BakeMode::Background { cache: Some(folder.path().into()) };
        let mut session = Session::new(session(level.clone()).document, &SETUP.registry, mode);
        session.settle();
        (session.world().baked().visibility.clone().unwrap(), session.baker_status().effort.rows > 0)
    };
    let file = || {
        std::fs::read_dir(folder.path())
            .unwrap()
            .flatten()
            .map(|file| file.path())
            .find(|file| file.extension().is_some_and(|own| own == "pvs"))
    };
    let (baked, has_worked) = open();
    wait_until("it is kept", || file().is_some());
    assert!(has_worked && open() == (baked.clone(), false));
    let mut bytes = std::fs::read(file().unwrap()).unwrap();
    *bytes.iter_mut().nth_back(100).unwrap() ^= 1;
    write(&file().unwrap(), bytes);
    assert!(open() == (baked, true));
}
