use std::collections::BTreeSet;
use std::path::Path;

use transom_bake::Exported;
use transom_document::{Document, Refusal};
use transom_formats::pack::Pack;
use transom_formats::{AssetPath, FileError, Model, write_file};

pub(crate) struct Summary {
    pub levels: usize,
    pub files: usize,
    pub bytes: usize,
}

/// With the levels that they lead to, and whatever problems any of them have.
pub(crate) fn pack(documents: &[&Document]) -> Result<Pack, Refusal> {
    pack_of(&documents.iter().copied().chain(&reached_from(documents)?).collect::<Vec<_>>())
}

/// The other levels that these lead to, however indirectly. One that is missing has a warning already.
fn reached_from(documents: &[&Document]) -> Result<Vec<Document>, Refusal> {
    let (mut known, mut reached): (BTreeSet<_>, Vec<Document>) =
        (documents.iter().map(|it| it.name()).collect(), Vec::new());
    let mut next = 0;
    while let Some(from) = documents.iter().copied().chain(&reached).nth(next) {
        let names = from.next_levels().into_iter().filter(|name| known.insert(name.clone()));
        let opened: Result<Vec<_>, _> = names.filter_map(|name| from.open_sibling(&name)).collect();
        reached.extend(opened?);
        next += 1;
    }
    Ok(reached)
}

fn pack_of(documents: &[&Document]) -> Result<Pack, Refusal> {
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
    let reached = reached_from(documents)?;
    let all: Vec<_> = documents.iter().copied().chain(&reached).collect();
    check(&all)?;
    let pack = pack_of(&all)?;
    let bytes = pack.write();
    write_file(path, &bytes)?;
    Ok(Summary { levels: all.len(), files: pack.files.len(), bytes: bytes.len() })
}

pub(crate) fn is_map_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map"))
}

/// Gives a warning if anything had to be left out.
pub(crate) fn write_map(document: &Document, path: &Path) -> Result<Option<String>, Refusal> {
    let transom_bake::MapExport { bytes, left_out, unwired } = transom_bake::map(document.level(), document.assets());
    write_file(path, &bytes)?;
    let losses = [("meshes, terrain and foliage", left_out), ("the wires of entities", unwired)]
        .into_iter()
        .filter(|it| it.1 > 0);
    let losses = losses.map(|(what, count)| format!("{what} have no place in a .map, and are left out: {count}"));
    Ok(losses.reduce(|one, other| format!("{one}; {other}")))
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
