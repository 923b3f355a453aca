use std::path::Path;

use transom_bake::Exported;
use transom_document::{Document, Refusal};
use transom_formats::pack::Pack;
use transom_formats::{AssetPath, FileError, Model, write_file};

pub(crate) struct Summary {
    pub files: usize,
    pub bytes: usize,
}

/// Whatever problems the levels have.
pub(crate) fn pack(documents: &[&Document]) -> Result<Pack, Refusal> {
    let levels: Vec<_> =
        documents.iter().map(|it| Exported { name: it.name(), level: it.level(), assets: it.assets() }).collect();
    let first = documents.first().ok_or_else(|| Refusal("There is no level to export".into()))?;
    Ok(transom_bake::pack(&levels, first.schemas())?)
}

/// Errors block an export; warnings do not.
pub(crate) fn check(documents: &[&Document]) -> Result<(), Refusal> {
    let errors: Vec<_> =
        documents.iter().flat_map(|document| document.problems()).filter(|problem| problem.is_error()).collect();
    if let Some(first) = errors.first() {
        let more = if errors.len() > 1 { format!(" (and {} more)", errors.len() - 1) } else { String::new() };
        return Err(Refusal(format!("Not exported, because of an error: {}{more}", first.message)));
    }
    Ok(())
}

pub(crate) fn write_pack(documents: &[&Document], path: &Path) -> Result<Summary, Refusal> {
    check(documents)?;
    let pack = pack(documents)?;
    let bytes = pack.write();
    write_file(path, &bytes)?;
    Ok(Summary { files: pack.files.len(), bytes: bytes.len() })
}

pub(crate) fn is_map_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map"))
}

/// Gives a warning if anything had to be left out.
pub(crate) fn write_map(document: &Document, path: &Path) -> Result<Option<String>, Refusal> {
    let transom_bake::MapExport { bytes, left_out } = transom_bake::map(document.level(), document.assets());
    write_file(path, &bytes)?;
    Ok((left_out > 0)
        .then(|| format!("meshes, terrain and foliage have no place in a .map, and are left out: {left_out}")))
}

/// Writes a model as a `.dse` or a `.glb`, with the files that go beside it. Gives a warning if anything was lost.
pub(crate) fn write_model(model: &Model, path: &Path) -> Result<Option<String>, Refusal> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let converted = match AssetPath::new(&name).extension().as_str() {
        "dse" => transom_bake::to_dse(model, &name).map_err(|error| FileError::new(path.display(), error))?,
        "glb" => transom_bake::to_glb(model, &name),
        _ => return Err(FileError::new(path.display(), "a model is written as .dse or .glb").into()),
    };
    converted.files.iter().try_for_each(|(name, bytes)| write_file(&path.with_file_name(name), bytes))?;
    Ok((!converted.losses.is_empty()).then(|| format!("{name} cannot hold: {}", converted.losses.join("; "))))
}
