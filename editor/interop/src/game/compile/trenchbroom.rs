//! TrenchBroom's `CompilationProfiles.cfg`, with the `GameEngineProfiles.cfg` beside it.

use std::path::Path;

use serde_json::Value;
use transom_codecs::expression::Expression;
use transom_core::{FileError, read_file, text};

use super::{Preset, Step};

const ENGINES: &str = "GameEngineProfiles.cfg";

fn profiles(file: &Path) -> Result<Vec<Value>, FileError> {
    let value = Expression::parse(&text::decode(&read_file(file)?)).and_then(|all| all.evaluate(&|_| Value::Null));
    let value = value.map_err(|error| error.in_file(file.display()))?.unwrap_or_default();
    value["profiles"].as_array().cloned().ok_or_else(|| FileError::new(file.display(), "it has no list of profiles"))
}

fn text_of(record: &Value, key: &str) -> String {
    record[key].as_str().unwrap_or_default().into()
}

/// Gives its profiles, and what was left out of them.
pub fn import_trenchbroom(file: &Path) -> Result<(Vec<Preset>, Vec<String>), FileError> {
    let beside = file.with_file_name(ENGINES);
    let engines = if beside.is_file() { profiles(&beside)? } else { Vec::new() };
    let launch =
        |engine: &Value| Step::Launch { program: text_of(engine, "path"), arguments: text_of(engine, "parameters") };
    let (mut presets, mut notes) = (Vec::new(), Vec::new());
    for profile in profiles(file)? {
        let Some(tasks) = profile["tasks"].as_array() else { continue };
        let (name, mut steps) = (text_of(&profile, "name"), Vec::new());
        for task in tasks.iter().filter(|task| task["enabled"] != false) {
            let engine = engines.iter().find(|engine| engine["id"] == task["engineProfileId"]);
            match (text_of(task, "type").as_str(), engine) {
                ("export", _) => steps.push(Step::Export { to: text_of(task, "target") }),
                ("tool", _) => steps.push(Step::Tool {
                    program: text_of(task, "tool"),
                    arguments: text_of(task, "parameters"),
                    may_fail: task["treatNonZeroResultCodeAsError"] != true,
                }),
                ("copy", _) => steps.push(Step::Copy { from: text_of(task, "source"), to: text_of(task, "target") }),
                ("launchEngine", Some(engine)) => steps.push(launch(engine)),
                (other, _) => notes.push(format!("{name}: a \"{other}\" task is left out")),
            }
        }
        // TrenchBroom's tools may read the saved map, where ours always get the level as it is now.
        if !steps.iter().any(|step| matches!(step, Step::Export { .. })) {
            steps.insert(0, Step::Export { to: "${MAP_FULL_NAME}".into() });
            for step in &mut steps {
                if let Step::Tool { arguments: text, .. } | Step::Copy { from: text, .. } = step {
                    *text = text.replace("${MAP_DIR_PATH}/${MAP_", "${WORK_DIR_PATH}/${MAP_");
                }
            }
        }
        if !steps.iter().any(|step| matches!(step, Step::Launch { .. })) {
            steps.extend(engines.first().map(launch));
        }
        presets.push(Preset { name, steps });
    }
    if presets.is_empty() {
        return Err(FileError::new(file.display(), "it has no profile with tasks; choose CompilationProfiles.cfg"));
    }
    Ok((presets, notes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profiles_get_an_export_and_the_engine_and_name_what_they_lose() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("CompilationProfiles.cfg");
        let tasks = r#"{ "type": "tool", "tool": "${qbsp}", "parameters": "\"${MAP_DIR_PATH}/${MAP_FULL_NAME}\"" }, // one
            { "type": "tool", "tool": "vis", "enabled": false }, { "type": "delete", "target": "*.prt" }"#;
        std::fs::write(&file, format!("\u{feff}{{ \"profiles\": [{{ \"name\": \"Fast\", \"tasks\": [{tasks}] }}] }}"))
            .unwrap();
        let engines = r#"{ "profiles": [{ "name": "QS", "path": "C:\\qs.exe", "parameters": "+map a" }] }"#;
        std::fs::write(folder.path().join(ENGINES), engines).unwrap();
        let steps = vec![
            Step::Export { to: "${MAP_FULL_NAME}".into() },
            Step::Tool {
                program: "${qbsp}".into(),
                arguments: "\"${WORK_DIR_PATH}/${MAP_FULL_NAME}\"".into(),
                may_fail: true,
            },
            Step::Launch { program: "C:\\qs.exe".into(), arguments: "+map a".into() },
        ];
        let expected =
            (vec![Preset { name: "Fast".into(), steps }], vec!["Fast: a \"delete\" task is left out".into()]);
        assert_eq!(import_trenchbroom(&file).unwrap(), expected);
        assert!(import_trenchbroom(&folder.path().join(ENGINES)).is_err());
    }
}
