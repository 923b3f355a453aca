//! Source's `func_instance`: finding the file, and fitting its keys to the map that places it.

use std::path::{Path, PathBuf};

use transom_assets::{Folder, Source};
use transom_codecs::map::{MapEntity, MapFile};
use transom_core::AssetPath;

/// The keys that hold the name of an entity.
const NAME_KEYS: [&str; 8] =
    ["targetname", "target", "parentname", "filtername", "damagefilter", "lightingorigin", "linkedname", "nextkey"];

/// Beside the map that names it, or in a folder above that.
pub(super) fn locate(referrer: &Path, name: &str) -> Option<PathBuf> {
    let mut path = AssetPath::new(name);
    if path.extension() != "vmf" {
        path = format!("{path}.vmf").into();
    }
    let find = |folder: &Path| Some(folder.join(Folder(folder.to_owned()).find(&path)?.as_str()));
    referrer.ancestors().skip(1).find_map(find)
}

/// In any letter case, as Valve's compiler does.
fn replaced(text: &str, variable: &str, with: &str) -> String {
    let (folded, mut result, mut copied) = (text.to_ascii_lowercase(), String::new(), 0);
    for (at, _) in folded.match_indices(&variable.to_ascii_lowercase()) {
        result.extend([&text[copied..at], with]);
        copied = at + variable.len();
    }
    result + &text[copied..]
}

/// Replaces the instance's variables, and makes the names of its entities its own.
pub(super) fn fit(map: &mut MapFile, instance: &MapEntity, name: &str) {
    let replacements = instance.keys.iter().filter(|(key, _)| key.to_lowercase().starts_with("replace"));
    let mut variables: Vec<_> = replacements.filter_map(|(_, text)| text.split_once(' ')).collect();
    variables.retain(|(variable, _)| variable.starts_with('$'));
    // Longest first, so that $door is not taken for the start of $door_name.
    variables.sort_by_key(|(variable, _)| std::cmp::Reverse(variable.len()));
    let own = |target: &str| match instance.get("fixup_style") {
        _ if target.is_empty() || target.starts_with(['@', '!']) => target.to_owned(),
        Some("2") => target.to_owned(),
        Some("1") => format!("{target}-{name}"),
        _ => format!("{name}-{target}"),
    };
    for entity in &mut map.entities {
        for (_, value) in entity.keys.iter_mut().chain(&mut entity.connections).filter(|(_, value)| value.contains('$'))
        {
            *value = variables.iter().fold(value.clone(), |value, (variable, with)| replaced(&value, variable, with));
        }
        let names = entity.keys.iter_mut().filter(|(key, _)| NAME_KEYS.contains(&key.to_lowercase().as_str()));
        names.for_each(|(_, value)| *value = own(value));
        for (_, value) in &mut entity.connections {
            let (target, rest) = value.split_at(value.find('\x1b').or(value.find(',')).unwrap_or(0));
            *value = own(target) + rest;
        }
    }
}
