//! Invariant 6: no prefix or mutation of a valid file makes a reader panic, hang or allocate without bound.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use transom_formats::{AssetKind, AssetRef, level, map, pack, replay, wad};

use crate::fixtures::{assets, every_kind};

/// Reads a file and uses what comes of it. Gives the message if it is refused.
fn read(name: &str, bytes: &[u8]) -> Result<(), String> {
    let refused = |error: transom_formats::ReadError| error.in_file(name).to_string();
    let Some(kind) = AssetKind::of(&name.into()) else {
        return match name {
            "a.green" => transom_formats::skyx::read_green(bytes).map(drop).map_err(refused),
            "a.json" | "b.json" => level::read(bytes).map(|level| drop(level::write(&level))).map_err(refused),
            "a.setup" => transom_formats::model::Setup::read(bytes).map(drop).map_err(refused),
            "a.map" => map::read_map(bytes).map(|map| drop(map::write_map(&map.entities))).map_err(refused),
            "a.vmf" => map::read_vmf(bytes).map(drop).map_err(refused),
            "a.wad" | "b.wad" => wad::read(bytes).map(drop).map_err(refused),
            "a.tpack" => pack::Pack::read(bytes).map(drop).map_err(refused),
            _ => replay::Replay::read(bytes).map(drop).map_err(refused),
        };
    };
    let assets = assets([(name, bytes.to_vec())]);
    match kind {
        AssetKind::Model => {
            let model = assets.model(&name.into());
            for clip in (0..model.clips.len()).map(Some).chain([None]) {
                model.bounds(clip);
                model.triangles(&model.pose(clip, 0.3));
            }
        }
        AssetKind::Sprite => {
            let sprite = assets.sprite(&name.into());
            assert!(sprite.image_index(1.5, 0.2) < sprite.images.len());
        }
        _ => {}
    }
    let report = assets.report(&AssetRef::new(kind, &name.into()));
    report
        .problems
        .iter()
        .find(|problem| problem.kind.starts_with("broken"))
        .map_or(Ok(()), |it| Err(it.message.clone()))
}

#[test]
fn every_prefix_is_read_or_refused_by_name() {
    for (name, bytes) in every_kind() {
        assert_eq!(read(name, &bytes), Ok(()));
        // These formats have counts or an end, so a file that is cut off can always be told.
        let is_delimited =
            [".dse", ".glb", ".spr", ".dds", ".tpack", ".replay", ".wad"].iter().any(|ending| name.ends_with(ending));
        for length in 0..bytes.len() {
            match read(name, &bytes[..length]) {
                Ok(()) => assert!(!is_delimited, "{name} was accepted with {length} of {} bytes", bytes.len()),
                Err(message) => assert!(message.starts_with(name), "{message}"),
            }
        }
    }
}

fn damage() -> impl Strategy<Value = Vec<u8>> {
    let extremes = [u32::MAX, i32::MAX as u32, 1 << 31, 0, 1 << 14, f32::NAN.to_bits(), f32::MAX.to_bits()];
    prop_oneof![
        proptest::collection::vec(any::<u8>(), 1..4),
        proptest::sample::select(extremes.to_vec()).prop_map(|word| word.to_le_bytes().to_vec()),
        "[-0-9e.\"{}]{1,3}".prop_map(String::into_bytes),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn mutations_are_read_or_refused_by_name(edits in proptest::collection::vec((any::<Index>(), damage(), any::<bool>()), 1..4)) {
        for (name, mut bytes) in every_kind() {
            for (place, damage, inserted) in &edits {
                let at = place.index(bytes.len());
                let end = if *inserted { at } else { (at + damage.len()).min(bytes.len()) };
                bytes.splice(at..end, damage.iter().copied());
            }
            if let Err(message) = read(name, &bytes) {
                prop_assert!(message.starts_with(name), "{}", message);
            }
        }
    }
}
