//! Baked models on disk. A cache that cannot be read or written only costs time.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use transom_core::model::BakedModel;
use transom_core::{Model, read_file, write_file};

/// Beyond this, those that were used longest ago give way.
const MAX_BYTES: u64 = 1 << 30;
const EXTENSION: &str = "model";

fn file_of(folder: &Path, model: &Model) -> PathBuf {
    folder.join(format!("{:032x}.{EXTENSION}", super::build::key(model)))
}

pub(super) fn read(folder: &Path, model: &Model) -> Option<BakedModel> {
    let file = file_of(folder, model);
    let baked = BakedModel::read(&read_file(&file).ok()?).ok()?;
    File::options().write(true).open(file).and_then(|file| file.set_modified(SystemTime::now())).ok();
    Some(baked)
}

pub(super) fn keep(folder: &Path, model: &Model, baked: &BakedModel) {
    write_file(&file_of(folder, model), &baked.write()).ok();
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut kept = Vec::from_iter(files.filter_map(|file| {
        let metadata = std::fs::metadata(&file).ok()?;
        (file.extension()? == EXTENSION).then_some((metadata.modified().ok()?, metadata.len(), file))
    }));
    kept.sort();
    let mut total = 0;
    for (_, bytes, file) in kept.iter().rev() {
        total += bytes;
        if total > MAX_BYTES {
            std::fs::remove_file(file).ok();
        }
    }
}
