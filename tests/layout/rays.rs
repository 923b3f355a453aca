use transom_world::{Scan, Scanning};

use super::*;

/// Of 100 columns over 90 degrees, so that the focal length is 50.
fn scan(world: &World, [x, z]: [f32; 2], yaw: f32) -> Scan {
    let field_of_view = 90f32.to_radians();
    world.scan(Scanning { eye: Vec3::new(x, 1.6, z), yaw: yaw.to_radians(), field_of_view, columns: 100, limit: 50.0 })
}

fn edges(scan: &Scan) -> Vec<usize> {
    (0..100).filter(|column| scan.columns[*column].is_edge).collect()
}

#[track_caller]
fn assert_near(found: f32, expected: f32) {
    assert!((found / expected - 1.0).abs() < 1e-3, "{found} for {expected}");
}

#[test]
fn a_wall_seen_square_on_has_a_level_top_of_the_formulas_height_and_no_edge_at_its_seam() {
    let mut yard = Yard::new();
    yard.partition(false);
    let world = yard.play();
    for distance in [2.0, 5.0, 12.5] {
        let scan = scan(&world, [0.3, distance], 0.0);
        scan.columns
            .iter()
            .for_each(|column| assert_near(scan.strip_height(column.distance.unwrap()), 50.0 * 3.0 / distance));
        assert_eq!(edges(&scan), [0; 0]);
        assert_near(scan.visible_area(), distance * distance);
        assert_near(scan.longest_line().unwrap().1, distance * 0.99f32.hypot(1.0));
    }
    let slanted = scan(&world, [0.0, 4.0], 20.0);
    for (index, column) in slanted.columns.iter().enumerate() {
        assert_near(column.distance.unwrap(), 4.0 / -slanted.scanning.ray(index).y);
    }
    assert_eq!((edges(&slanted), scan(&world, [0.0, 4.0], 180.0).columns[50].distance), (vec![], None));
}

#[test]
fn edges_show_at_the_corners_of_a_room_and_of_a_pillar() {
    let mut yard = Yard::new();
    yard.partition(false);
    [-5.0, 4.0].into_iter().for_each(|x| _ = yard.brush([x, 0.0, 0.0], [x + 1.0, 4.0, 12.0], GREY));
    assert_eq!(edges(&scan(&yard.play(), [0.0, 8.0], 0.0)), [24, 75]);
    yard.brush([0.4, 0.0, 3.0], [1.2, 4.0, 4.0], GREY);
    // Its far corner, its near one, and its other end.
    let found = edges(&scan(&yard.play(), [0.0, 8.0], 0.0));
    assert_eq!(found, [24, 54, 55, 64, 75]);
}

#[test]
fn a_door_shows_as_it_is_a_trigger_tints_the_floor_and_only_entities_in_sight_have_markers() {
    let mut yard = Yard::new();
    yard.partition(true);
    let door = yard.add("Door", at("sliding_door", [0.0, 0.0, -0.125]));
    yard.add("Behind", at("relay", [0.2, 1.0, -3.0]));
    yard.add("", boxed("trigger", [-1.0, 0.0, 2.0], [1.0, 2.0, 3.0]));
    let mut world = yard.play();
    let seen = |world: &World| {
        let scan = scan(world, [0.0, 6.0], 0.0);
        (
            scan.columns[50].entity,
            scan.columns[50].distance.is_some(),
            Vec::from_iter(scan.markers.into_iter().map(|marker| marker.label)),
        )
    };
    assert_eq!(seen(&world), (Some(door), true, vec!["Door".into()]));
    world.send(door, "open", "");
    world.run_for(2.0);
    assert_eq!(seen(&world), (None, false, vec!["Door".into(), "Behind".into()]));
    let columns = scan(&world, [0.0, 6.0], 0.0).columns;
    assert_eq!((columns[50].tints[0].0.clone(), columns[10].tints.len()), (3.0..4.0, 0));
}

#[test]
fn rays_go_on_through_a_portal() {
    let mut yard = Yard::new();
    yard.partition(false);
    yard.portals();
    yard.brush([23.0, 0.0, -5.0], [24.0, 4.0, 5.0], GREY);
    yard.add("Beyond", at("relay", [27.0, 1.0, 0.0]));
    let scan = scan(&yard.play(), [0.0, 4.0], 0.0);
    assert_near(scan.columns[50].distance.unwrap(), 10.0);
    assert_near(scan.columns[30].distance.unwrap(), 4.0);
    assert_eq!((scan.columns.iter().filter(|column| column.portal.is_some()).count(), scan.direct(50)), (16, 4.0));
    assert!(scan.markers.iter().any(|marker| marker.label == "Beyond" && (marker.distance - 7.0).abs() < 0.01));
}

#[test]
fn a_frame_has_its_size_is_plain_when_asked_and_lets_no_name_steer_the_terminal() {
    let (folder, mut yard) = (tempfile::tempdir().unwrap(), Yard::new());
    yard.partition(true);
    yard.add("\x1b[2Jé\u{9b}x", at("trigger", [0.0, 9.0, 0.0]));
    yard.add("\x1b[2Jé\u{9b}x", at("relay", [0.0, 1.0, 5.0]));
    write(&folder.path().join("a.level.json"), transom_level::write(&yard.level()));
    transom(folder.path(), "export a.level.json -o a.tpack");
    let [level, pack] = ["level.json", "tpack"]
        .map(|ending| transom(folder.path(), &format!("walk a.{ending} --frame --size 60x20 --ascii")));
    let text = String::from_utf8(level.stdout.clone()).unwrap();
    assert!(
        text.lines().count() == 20 && text.lines().all(|line| line.len() == 60) && text.contains("@?[2J??x"),
        "{text}"
    );
    assert!(text.contains('|') && text.contains('^') && level.stdout == pack.stdout);
    assert!(!level.stderr.is_empty() && !level.stderr.contains(&0x1b));
    let piped = transom(folder.path(), "walk a.level.json");
    assert!(piped.status.code() == Some(1) && String::from_utf8_lossy(&piped.stderr).contains("needs a terminal"));
    assert!(transom(folder.path(), "walk a.level.json --frame --size 1x1").status.success());
}
