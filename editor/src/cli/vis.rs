use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::Args;
use glam::{DVec3, Vec3};
use serde_json::json;
use transom_formats::map::{UNITS_PER_METRE, Z_UP_TO_Y_UP};
use transom_formats::{FileError, ReadError, read_file};

use super::scene::Loaded;
use super::{Outcome, Report, numbers};
use crate::setup::{FileKind, Setup};

#[derive(Args)]
pub(super) struct Vis {
    /// A level, a map, or a pack, whose own is reported
    scene: PathBuf,
    /// How many threads to use (default: one for each core)
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
    /// Pairs of points to ask about: a header, then ax,ay,az,bx,by,bz in the scene's own units and axes
    #[arg(long, value_name = "CSV")]
    query: Option<PathBuf>,
}

fn pairs(path: &Path) -> Result<Vec<[DVec3; 2]>, FileError> {
    let text = transom_formats::text::decode(&read_file(path)?).into_owned();
    let pair = |(line, row): (u32, &str)| {
        let fields = row.split(',').take(6).map(|it| it.trim().parse().ok().filter(|it: &f64| it.is_finite()));
        let found = fields.collect::<Option<Vec<_>>>().filter(|it| it.len() == 6);
        let found =
            found.ok_or_else(|| ReadError::at_line(line, "a row starts with six numbers").in_file(path.display()))?;
        Ok([DVec3::from_slice(&found), DVec3::from_slice(&found[3..])])
    };
    (1..).zip(text.lines()).skip(1).filter(|(_, row)| !row.trim().is_empty()).map(pair).collect()
}

impl Vis {
    pub fn run(self, setup: &Setup) -> Outcome {
        let pairs = self.query.as_deref().map(pairs).transpose()?.unwrap_or_default();
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, |it| it.get().into())).build()?;
        let visibility = match Loaded::open(&self.scene, None, setup)? {
            Loaded::Level(document) => {
                let (level, schemas, assets) = (document.level(), document.schemas(), document.assets());
                threads.install(|| transom_bake::visibility(level, schemas, assets))
            }
            Loaded::Pack(pack) => pack.levels[0].1.visibility.clone(),
        };
        let is_map = FileKind::of(&self.scene) == FileKind::Map;
        let to_metres = if is_map { Z_UP_TO_Y_UP * UNITS_PER_METRE.recip() } else { glam::DMat3::IDENTITY };
        let sees = |[a, b]: [Vec3; 2]| visibility.as_ref().is_none_or(|it| it.may_see(a, b));
        let visible = Vec::from_iter(pairs.iter().map(|pair| sees(pair.map(|it| (to_metres * it).as_vec3()))));
        let own = |point: &Vec3| numbers(&(to_metres.inverse() * point.as_dvec3()).as_vec3().to_array());
        let trail =
            visibility.as_ref().and_then(|it| it.leak.as_ref()).map(|it| Vec::from_iter(it.trail.iter().map(own)));
        let [cells, openings] = visibility.as_ref().map_or([0; 2], |it| [it.count(), it.cells.openings.len()]);
        let mut lines = vec![format!("{cells} cells, {openings} openings")];
        lines.extend(trail.iter().map(|trail| format!("It leaks along {}", json!(trail))));
        let count = visible.iter().filter(|it| **it).count();
        lines.extend(self.query.map(|_| format!("{count} of {} pairs may see each other", visible.len())));
        let leak = trail.map(|trail| json!({ "trail": trail }));
        Ok(Report::new(
            json!({ "cells": cells, "openings": openings, "leak": leak, "visible": visible }),
            lines.join("\n"),
        ))
    }
}
