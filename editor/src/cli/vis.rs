use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::Args;
use csv::{ReaderBuilder, StringRecord, Trim};
use glam::{DVec3, Vec3};
use serde_json::json;
use transom_codecs::map::{UNITS_PER_METRE, Z_UP_TO_Y_UP};
use transom_core::{FileError, ReadError, read_file};
use transom_scene::visibility::TooComplex;

use super::scene::Loaded;
use super::{Outcome, Report, numbers, print_problems};
use crate::setup::{FileKind, Setup};

#[derive(Args)]
pub(super) struct Vis {
    /// A level, a map, or a pack, whose own is reported
    scene: PathBuf,
    /// How many threads to use (default: one for each core)
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
    /// Pairs of points to ask about: the columns ax,ay,az,bx,by,bz, in the scene's own units and axes
    #[arg(long, value_name = "CSV")]
    query: Option<PathBuf>,
}

const COLUMNS: [&str; 6] = ["ax", "ay", "az", "bx", "by", "bz"];

fn pairs(path: &Path) -> Result<Vec<[DVec3; 2]>, FileError> {
    let text = transom_core::text::decode(&read_file(path)?).into_owned();
    read_pairs(&text).map_err(|error| error.in_file(path.display()))
}

fn coordinate(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|number: &f64| number.is_finite())
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // Text that is in memory, in rows of any length, cannot fail to be read.
    builder.from_reader(text.as_bytes()).into_records().flatten().filter(|row| !row.iter().all(str::is_empty))
}

/// Where each of `COLUMNS` is, if the row names each once.
fn columns_named(header: &StringRecord) -> Option<[usize; 6]> {
    let place = |name: &str| {
        let mut places = (0..header.len()).filter(|index| header[*index].eq_ignore_ascii_case(name));
        if let (Some(place), None) = (places.next(), places.next()) { Some(place) } else { None }
    };
    COLUMNS.into_iter().map(place).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn read_pairs(text: &str) -> Result<Vec<[DVec3; 2]>, ReadError> {
    for delimiter in [b',', b';', b'\t'] {
        let Some(first) = rows(text, delimiter).next() else { return Err(ReadError::new("the table is empty")) };
        let (columns, headers) = match columns_named(&first) {
            Some(columns) => (columns, 1),
            None if first.len() == 6 && first.iter().all(|cell| coordinate(cell).is_some()) => ([0, 1, 2, 3, 4, 5], 0),
            None => continue,
        };
        let pair =
            |row| read_pair(&row, columns, first.len()).map_err(|cause| ReadError::at_line(line_of(&row, text), cause));
        return rows(text, delimiter).skip(headers).map(pair).collect();
    }
    Err(ReadError::new("the first row must name each of the columns ax, ay, az, bx, by and bz once, or be six numbers"))
}

fn read_pair(row: &StringRecord, columns: [usize; 6], width: usize) -> Result<[DVec3; 2], String> {
    // Decimal commas would shift every column.
    if row.iter().skip(width).any(|cell| coordinate(cell).is_some()) {
        return Err(format!("it has {} cells, and the first row {width}; write numbers as in 1234.5", row.len()));
    }
    let mut numbers = [0.0; 6];
    for ((number, name), column) in numbers.iter_mut().zip(COLUMNS).zip(columns) {
        let cell = row.get(column).unwrap_or_default();
        *number = coordinate(cell)
            .ok_or_else(|| format!("{name} is \"{cell}\", but a row needs six numbers, written as in -1234.5"))?;
    }
    Ok([DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..])])
}

/// A row's own position lies before any line ends and blank lines that precede it.
fn line_of(row: &StringRecord, text: &str) -> u32 {
    let Some(position) = row.position() else { return 1 };
    let skipped = text.bytes().skip(position.byte() as usize).take_while(|byte| b"\r\n".contains(byte));
    position.line() as u32 + skipped.filter(|byte| *byte == b'\n').count() as u32
}

impl Vis {
    pub fn run(self, setup: &Setup) -> Outcome {
        let pairs = self.query.as_deref().map(pairs).transpose()?.unwrap_or_default();
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, |threads| threads.get().into()))
            .build()?;
        let visibility = match Loaded::open(&self.scene, None, setup)? {
            Loaded::Level(document) => {
                let (level, schemas, assets) = (&document.playable(), document.schemas(), document.assets());
                threads.install(|| transom_bake::visibility(level, schemas, assets))
            }
            Loaded::Pack(pack) => pack.levels[0].1.visibility.clone(),
        };
        let is_map = FileKind::of(&self.scene) == FileKind::Map;
        let to_metres = if is_map { Z_UP_TO_Y_UP * UNITS_PER_METRE.recip() } else { glam::DMat3::IDENTITY };
        let sees = |[a, b]: [Vec3; 2]| visibility.as_ref().is_none_or(|pvs| pvs.may_see(a, b));
        let visible = Vec::from_iter(pairs.iter().map(|pair| sees(pair.map(|point| (to_metres * point).as_vec3()))));
        let own = |point: &Vec3| numbers(&(to_metres.inverse() * point.as_dvec3()).as_vec3().to_array());
        let trail = visibility
            .as_ref()
            .and_then(|pvs| pvs.leak.as_ref())
            .map(|leak| Vec::from_iter(leak.trail.iter().map(own)));
        let [cells, openings] = visibility.as_ref().map_or([0; 2], |pvs| [pvs.count(), pvs.cells.openings.len()]);
        let mut lines = vec![format!("{cells} cells, {openings} openings")];
        lines.extend(trail.iter().map(|trail| format!("It leaks along {}", json!(trail))));
        let count = visible.iter().filter(|is_seen| **is_seen).count();
        lines.extend(self.query.map(|_| format!("{count} of {} pairs may see each other", visible.len())));
        let too_complex = visibility.as_ref().and_then(|visibility| visibility.too_complex.as_ref());
        print_problems(&Vec::from_iter(too_complex.map(TooComplex::problem)));
        let too_complex = too_complex.map(|TooComplex { brushes }| json!({ "mark_as_detail": brushes }));
        let leak = trail.map(|trail| json!({ "trail": trail }));
        Ok(Report::new(
            json!({ "cells": cells, "openings": openings, "leak": leak, "too_complex": too_complex, "visible": visible }),
            lines.join("\n"),
        ))
    }
}
