//! Saved games that have been changed, and given valid checksums again.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ciborium::Value;
use transom_level::replay::Input;
use transom_scene::saved_game::{SavedGame, SigningKey};
use transom_world::{ViewSettings, saving};

use super::saved_games::{begun, busy_yard, solutions};
use super::*;
use crate::support::pilot::{FORWARD, Pilot};

/// Its file, with one entry changed.
fn forged(file: &[u8], entry: &str, change: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let (mut file, mut bytes) = (old.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        let name = file.name().unwrap().to_string();
        if name == entry {
            change(&mut bytes);
        }
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        new.start_file(name, stored).unwrap();
        new.write_all(&bytes).unwrap();
    }
    new.finish().unwrap().into_inner()
}

fn load(file: &[u8], key: &SigningKey, world: &World) -> Result<World, String> {
    let saved = SavedGame::from_bytes(file, key).map_err(|error| error.cause)?;
    saving::load(&saved, world.baked(), &world.scene.assets, &SETUP.registry).map_err(|error| error.to_string())
}

/// With all that the player can do, and all that a window asks of a world.
fn play_on(mut world: World) {
    for input in [FORWARD, Input { interact: true, ..FORWARD }, Input { shoot: 1, jump: true, ..FORWARD }] {
        world.hold(input, 0.07);
        if let Some(camera) = world.player_camera() {
            world.frame(&ViewSettings::new(camera, 1.0));
            world.heard(&camera);
            world.draw_hud(None, &mut Default::default());
        }
    }
    world.state_hash();
    saving::save(&world).unwrap();
}

#[test]
fn the_exact_part_is_used_only_as_this_user_wrote_it() {
    let (mut world, key, mut random) = (busy_yard().0.play(), SigningKey::random(), fastrand::Rng::with_seed(2));
    world.hold(FORWARD, 0.7);
    let file = saving::save(&world).unwrap().to_bytes(&key);
    let is_exact = |file: &[u8], key| SavedGame::from_bytes(file, key).is_ok_and(|saved| saving::is_exact(&saved));
    assert!(is_exact(&forged(&file, "", |_| {}), &key));
    let stranger = SigningKey::random();
    assert!(!is_exact(&file, &stranger));
    for entry in ["exact.msgpack", "state.cbor", "save.json"].repeat(20) {
        let (at, bits) = (random.usize(..), random.u8(1..));
        let changed = forged(&file, entry, |bytes| {
            let at = at % bytes.len();
            bytes[at] ^= bits;
        });
        assert!(!is_exact(&changed, &key), "{entry}");
        let loaded = load(&changed, &key, &world);
        assert!(loaded.is_ok() || entry != "exact.msgpack");
        loaded.into_iter().for_each(play_on);
    }
}

/// The ways to each value in a state, by the names of the fields on the way.
fn gather(value: &Value, name: String, way: &mut Vec<usize>, all: &mut BTreeMap<String, Vec<Vec<usize>>>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().map(|item| ("[]".into(), item)).collect(),
        Value::Map(fields) => Vec::from_iter(fields.iter().map(|(key, value)| {
            let is_name = |text: &&str| !text.contains(|letter: char| letter.is_ascii_digit());
            (format!(".{}", key.as_text().filter(is_name).unwrap_or("*")), value)
        })),
        _ => Vec::new(),
    };
    for (index, (step, child)) in children.into_iter().enumerate() {
        way.push(index);
        gather(child, format!("{name}{step}"), way, all);
        way.pop();
    }
    all.entry(name).or_default().push(way.clone());
}

fn at_end_of<'a>(value: &'a mut Value, way: &[usize]) -> &'a mut Value {
    way.iter().fold(value, |value, index| match value {
        Value::Array(items) => &mut items[*index],
        Value::Map(fields) => &mut fields[*index].1,
        _ => unreachable!(),
    })
}

/// Something of the same type, so that the forgery gets past the parser. `other` is from the same field elsewhere.
fn mutate(value: &mut Value, other: Value, ids: &[Value], random: &mut fastrand::Rng) {
    const FLOATS: [f64; 11] = [f64::NAN, f64::INFINITY, 3e38, -1e14, 1e14, 9e7, -9e7, 1e5, 1e-30, 0.0, -1.0];
    const WHOLE: [u64; 8] = [0, 1, 7, 255, 70_000, u32::MAX as u64, 1 << 45, u64::MAX];
    fn reshape<T: Clone>(items: &mut Vec<T>, random: &mut fastrand::Rng) {
        let (one, other) = (random.usize(..items.len()), random.usize(..items.len()));
        match random.u8(..4) {
            0 => items.clear(),
            1 => drop(items.remove(one)),
            2 => items.push(items[one].clone()),
            _ => items[one] = items[other].clone(),
        }
    }
    match value {
        _ if *value != other && random.u8(..4) == 0 => *value = other,
        Value::Float(number) => *number = random.choice(FLOATS).unwrap(),
        Value::Integer(number) => *number = random.choice(WHOLE).unwrap().into(),
        Value::Bool(flag) => *flag ^= true,
        Value::Array(items) if !items.is_empty() => reshape(items, random),
        Value::Map(fields) if !fields.is_empty() => reshape(fields, random),
        Value::Null | Value::Text(_) if random.u8(..4) > 0 => *value = random.choice(ids).unwrap().clone(),
        Value::Text(text) => *text = random.choice(["", "00000000000000ff", "prop"]).unwrap().into(),
        _ => *value = Value::Null,
    }
}

/// `FORGERIES` sets how many are tried of each saved game.
#[test]
fn a_forged_plain_part_is_refused_or_plays_on() {
    let count = std::env::var("FORGERIES").map_or(60, |count| count.parse().unwrap());
    let (folder, key, mut yard) = (tempfile::tempdir().unwrap(), SigningKey::random(), busy_yard().0.play());
    yard.hold(FORWARD, 0.7);
    let halfway = solutions().map(|(template, inputs)| {
        let mut world = begun(template, folder.path());
        inputs[..inputs.len() / 2].iter().for_each(|input| world.step(input));
        (template.name, world)
    });
    let (mut random, mut outcomes, mut crashes) = (fastrand::Rng::with_seed(count), [0; 2], Vec::new());
    for (level, world) in [("yard", yard)].into_iter().chain(halfway) {
        let saved = saving::save(&world).unwrap();
        let (mut state, mut fields) = (ciborium::from_reader::<Value, _>(&saved.state[..]).unwrap(), BTreeMap::new());
        gather(&state, String::new(), &mut Vec::new(), &mut fields);
        let ids = Vec::from_iter(fields[".entities[].id"].iter().map(|way| at_end_of(&mut state, way).clone()));
        let (file, fields) = (saved.to_bytes(&key), Vec::from_iter(fields));
        for _ in 0..count {
            let (name, ways) = random.choice(&fields).unwrap();
            let [way, other] = [(); 2].map(|()| random.choice(ways).unwrap());
            let (old, other) = (at_end_of(&mut state, way).clone(), at_end_of(&mut state, other).clone());
            mutate(at_end_of(&mut state, way), other, &ids, &mut random);
            let changed = forged(&file, "state.cbor", |bytes| {
                bytes.clear();
                ciborium::into_writer(&state, bytes).unwrap();
            });
            let new = std::mem::replace(at_end_of(&mut state, way), old);
            let case = format!("{level}: {name} = {:.80}", format!("{new:?}"));
            println!("{case}");
            match catch_unwind(AssertUnwindSafe(|| load(&changed, &key, &world).map(play_on))) {
                Ok(outcome) => outcomes[usize::from(outcome.is_ok())] += 1,
                Err(_) => crashes.push(case),
            }
        }
    }
    assert!(crashes.is_empty() && outcomes.iter().all(|some| *some > count), "{outcomes:?} {crashes:#?}");
}
