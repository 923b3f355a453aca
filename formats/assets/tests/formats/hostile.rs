//! Invariant 6: no prefix or mutation of a valid file makes a reader panic, hang or allocate without bound.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::fixtures::every_kind;
use crate::reading::read;

#[test]
fn every_prefix_is_read_or_refused_by_name() {
    for (name, bytes) in every_kind() {
        assert_eq!(read(name, &bytes), Ok(()));
        // These formats have counts or an end, so a file that is cut off can always be told.
        let is_delimited = [".dse", ".glb", ".spr", ".dds", ".tpack", ".replay", ".wad", ".wal", ".pak", ".pk3"]
            .iter()
            .any(|ending| name.ends_with(ending));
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
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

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
