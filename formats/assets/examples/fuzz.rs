//! Feeds one reader mutated files until it panics or stalls, or its time is up.
//!
//!     cargo run --example fuzz -- ENDING SECONDS [MORE_SEEDS...]
//!
//! A file that reads well becomes a seed in turn, and so does one that is refused for a new reason, which leads deeper.
//! The dev profile keeps its overflow checks. Each finding is written to the system's folder for temporary files.
#![allow(clippy::unwrap_used)]

#[path = "../tests/formats/fixtures.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod fixtures;
#[path = "../tests/formats/reading.rs"]
mod reading;

use std::collections::HashSet;
use std::io::{Cursor, Read, Write};
use std::time::Duration;

use cpu_time::ProcessTime;
use fastrand::Rng;
use serde_json::Value;

#[global_allocator]
static ALLOCATOR: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, 3 << 30);

const MAX_SEEDS: usize = 2000;
const STALL: Duration = Duration::from_secs(5);
const NUMBERS: [&str; 12] = [
    "0",
    "-1",
    "1e38",
    "-1e308",
    "1e-320",
    "nan",
    "inf",
    "255",
    "65536",
    "2147483648",
    "4294967295",
    "18446744073709551615",
];
const WORDS: [u32; 10] = [0, 1, 255, 256, 1 << 14, 65_535, i32::MAX as u32, u32::MAX, 0x7fc0_0000, 0x7f7f_ffff];

fn mutate(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let at = random.usize(..=bytes.len());
    let span = |length: usize| at..(at + length).min(bytes.len());
    let (place, filling): (_, Vec<u8>) = match random.u8(..8) {
        0 => (span(1), vec![random.u8(..)]),
        1 => (span(1), bytes.get(at).map(|byte| byte ^ 1 << random.u8(..8)).into_iter().collect()),
        2 | 3 => (span(4), WORDS[random.usize(..WORDS.len())].to_le_bytes().into()),
        4 => (span(random.usize(..40)), Vec::new()),
        5 => (span(0), donor.iter().skip(random.usize(..=donor.len())).take(random.usize(..200)).copied().collect()),
        _ => {
            let is_number = |byte: &&u8| byte.is_ascii_digit() || b".-".contains(byte);
            let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let end = start + bytes[start..].iter().take_while(is_number).count();
            (start..end, NUMBERS[random.usize(..NUMBERS.len())].into())
        }
    };
    bytes.splice(place, filling);
}

/// Changes an entry of a pack's level and mends the manifest, since the checksums would turn all else away.
fn mutate_pack(bytes: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut read = |name: &str| {
        let mut contents = Vec::new();
        zip.by_name(name).ok()?.read_to_end(&mut contents).ok().map(|_| contents)
    };
    let mut manifest: Value = serde_json::from_slice(&read("manifest.json")?).ok()?;
    let entries = manifest["entries"].as_array_mut()?;
    entries.truncate(2);
    let (mut written, target) = (zip::ZipWriter::new(Cursor::new(Vec::new())), random.usize(..2));
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (index, entry) in entries.iter_mut().enumerate() {
        let mut contents = read(entry["name"].as_str()?)?;
        if index == target {
            mutate(&mut contents, bytes, random);
        }
        (entry["size"], entry["xxh3"]) =
            (contents.len().into(), format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&contents)).into());
        written.start_file(entry["name"].as_str()?, options).ok().and_then(|()| written.write_all(&contents).ok())?;
    }
    written
        .start_file("manifest.json", options)
        .ok()
        .and_then(|()| written.write_all(manifest.to_string().as_bytes()).ok())?;
    Some(written.finish().ok()?.into_inner())
}

/// A GLB's lengths are mended for the same reason.
fn mend_glb(bytes: &mut [u8], old_length: usize) {
    if old_length < 20 {
        return;
    }
    let growth = bytes.len().wrapping_sub(old_length) as u32;
    for field in [8, 12] {
        if let Some(word) = bytes.get_mut(field..).and_then(<[u8]>::first_chunk_mut) {
            *word = u32::from_le_bytes(*word).wrapping_add(growth).to_le_bytes();
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [ending, seconds, more @ ..] = &arguments[..] else {
        return Err("usage: fuzz ENDING SECONDS [MORE_SEEDS...]".into());
    };
    let (names, mut seeds): (Vec<_>, Vec<_>) =
        fixtures::every_kind().into_iter().filter(|fixture| fixture.0.ends_with(ending)).unzip();
    let name = *names.first().ok_or("no reader has that ending")?;
    seeds.extend(more.iter().map(std::fs::read).collect::<Result<Vec<_>, _>>()?);
    let (mut random, mut outcomes, given) = (Rng::new(), HashSet::new(), seeds.len());
    let (start, limit, mut runs, mut findings) = (ProcessTime::now(), Duration::from_secs(seconds.parse()?), 0u64, 0);
    while start.elapsed() < limit && findings < 5 {
        let [seed, donor] =
            [(); 2].map(|()| &seeds[if random.bool() { random.usize(..given) } else { random.usize(..seeds.len()) }]);
        let repacked = (ending == "tpack" && random.u8(..8) > 0).then(|| mutate_pack(seed, &mut random)).flatten();
        let bytes = repacked.unwrap_or_else(|| {
            let mut bytes = seed.clone();
            (0..random.usize(1..4)).for_each(|_| mutate(&mut bytes, donor, &mut random));
            if ending == "glb" {
                mend_glb(&mut bytes, seed.len());
            }
            bytes
        });
        let began = ProcessTime::now();
        match std::panic::catch_unwind(|| reading::read(name, &bytes)) {
            Ok(outcome) if began.elapsed() < STALL => {
                let is_new = outcomes.insert(
                    outcome
                        .as_ref()
                        .err()
                        .map(|message| String::from_iter(message.chars().filter(char::is_ascii_alphabetic).take(24))),
                );
                if outcome.is_ok() && random.u8(..16) == 0 || is_new {
                    seeds.push(bytes);
                }
                if seeds.len() > given + MAX_SEEDS {
                    seeds.swap_remove(random.usize(given..seeds.len()));
                }
            }
            _ => {
                let file = std::env::temp_dir().join(format!("finding-{runs}.{ending}"));
                std::fs::write(&file, &bytes)?;
                println!("finding: {}", file.display());
                findings += 1;
            }
        }
        runs += 1;
    }
    println!(
        "{ending}: {runs} files in {:.0?} of CPU time, {} kinds of outcome, {findings} findings",
        start.elapsed(),
        outcomes.len()
    );
    if findings == 0 { Ok(()) } else { Err("a reader panicked or stalled".into()) }
}
