//! A step with its variables filled in, which is exactly what will be done.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;
use transom_assets::absolute;
use transom_codecs::expression::Expression;

use super::Step;

/// Quake's paths hold 63 bytes, `maps/` and `.bsp` included.
const MAX_NAME: usize = 54;

pub struct Variables<'a> {
    pub programs: &'a BTreeMap<String, PathBuf>,
    /// A [`plain_name`].
    pub map_name: &'a str,
    pub map_folder: &'a Path,
    /// The folder that it is compiled in.
    pub work: &'a Path,
    /// Empty if it is not known.
    pub game_folder: &'a Path,
    /// The game's base folder, and then its mods.
    pub mods: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Export(PathBuf),
    Tool { command: Command, may_fail: bool },
    Copy { from: PathBuf, to: PathBuf },
    Launch(Command),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// Absolute, or a bare name for the system to find.
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PlanError {
    #[error("no program is chosen for \"{0}\"")]
    NoProgram(String),
    #[error("the game's folder is not set")]
    NoGameFolder,
    #[error("{text}: {cause}")]
    BadText { text: String, cause: String },
}

/// Games join their arguments into console commands, so a map's name must be one word there too, and no option.
pub fn plain_name(name: &str) -> String {
    let letter = |(at, letter): (usize, char)| {
        if letter.is_ascii_alphanumeric() || letter == '-' && at > 0 { letter } else { '_' }
    };
    if name.is_empty() { "_".into() } else { name.chars().take(MAX_NAME).enumerate().map(letter).collect() }
}

fn bad(text: &str, cause: impl fmt::Display) -> PlanError {
    PlanError::BadText { text: text.into(), cause: cause.to_string() }
}

/// At white space, but not within double quotes or a variable. A backslash is plain, as Windows' paths need.
fn split(text: &str) -> Result<Vec<String>, PlanError> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let (mut is_quoted, mut in_variable) = (false, false);
    for letter in text.chars() {
        match letter {
            '"' if !in_variable => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            _ if letter.is_whitespace() && !is_quoted && !in_variable => words.extend(word.take()),
            _ => {
                let word = word.get_or_insert_default();
                word.push(letter);
                in_variable = in_variable && letter != '}' || word.ends_with("${");
            }
        }
    }
    words.extend(word);
    if is_quoted { Err(bad(text, "a quote is not closed")) } else { Ok(words) }
}

impl Variables<'_> {
    fn value(&self, name: &str) -> Result<Value, PlanError> {
        let path = |path: &Path| Value::from(path.to_string_lossy());
        Ok(match name {
            "MAP_BASE_NAME" => self.map_name.into(),
            "MAP_FULL_NAME" => format!("{}.map", self.map_name).into(),
            "MAP_DIR_PATH" => path(self.map_folder),
            "WORK_DIR_PATH" => path(self.work),
            "GAME_DIR_PATH" if self.game_folder.as_os_str().is_empty() => return Err(PlanError::NoGameFolder),
            "GAME_DIR_PATH" => path(self.game_folder),
            "APP_DIR_PATH" => path(std::env::current_exe().unwrap_or_default().parent().unwrap_or(self.work)),
            "CPU_COUNT" => std::thread::available_parallelism().map_or(1, usize::from).into(),
            "MODS" => self.mods.clone().into(),
            _ => {
                let program = self.programs.get(name).filter(|program| !program.as_os_str().is_empty());
                path(program.ok_or_else(|| PlanError::NoProgram(name.into()))?)
            }
        })
    }

    /// What a variable gives is never expanded again.
    fn expand(&self, text: &str) -> Result<String, PlanError> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("${") {
            let (inner, after) = after.split_once('}').ok_or_else(|| bad(text, "a variable is not closed"))?;
            let failure = Cell::new(None);
            let look_up = |name: &str| self.value(name).map_err(|error| failure.set(Some(error))).unwrap_or_default();
            let value = Expression::parse(inner).and_then(|expression| expression.evaluate(&look_up));
            failure.take().map_or(Ok(()), Err)?;
            expanded += before;
            match value.map_err(|error| bad(text, error.cause))? {
                Some(Value::String(value)) => expanded += &value,
                Some(Value::Number(number)) => expanded += &number.as_f64().unwrap_or_default().to_string(),
                _ => return Err(bad(text, format!("{inner} is no text and no number"))),
            }
            rest = after;
        }
        Ok(expanded + rest)
    }

    fn path(&self, text: &str) -> Result<PathBuf, PlanError> {
        Ok(absolute(&self.work.join(self.expand(text)?)))
    }

    fn command(&self, program: &str, arguments: &str, folder: &Path) -> Result<Command, PlanError> {
        let argument = |word: &String| {
            let expanded = self.expand(word)?;
            match word.starts_with("${") && expanded.starts_with(['-', '+']) {
                true => Err(bad(word, format!("it gives \"{expanded}\", which would be taken for an option"))),
                false => Ok(expanded),
            }
        };
        let name = PathBuf::from(self.expand(program.trim())?);
        let program = match name.components().count() {
            0 => return Err(bad("a step", "it names no program")),
            1 => name,
            _ => absolute(&self.work.join(name)),
        };
        let arguments = split(arguments)?.iter().map(argument).collect::<Result<_, _>>()?;
        Ok(Command { program, arguments, folder: folder.to_owned() })
    }

    pub fn plan(&self, step: &Step) -> Result<Action, PlanError> {
        Ok(match step {
            Step::Export { to } => Action::Export(self.path(to)?),
            Step::Tool { program, arguments, may_fail } => {
                Action::Tool { command: self.command(program, arguments, self.work)?, may_fail: *may_fail }
            }
            Step::Copy { from, to } => Action::Copy { from: self.path(from)?, to: self.path(to)? },
            Step::Launch { program, arguments } => {
                let folder = if self.game_folder.as_os_str().is_empty() { self.work } else { self.game_folder };
                Action::Launch(self.command(program, arguments, folder)?)
            }
        })
    }
}

/// In quotes if it is not one plain word, with what cannot be seen spelt out.
fn shown(word: &str) -> String {
    let escaped = word.split('\\').map(|part| part.escape_debug().to_string()).collect::<Vec<_>>().join("\\");
    if escaped != word || word.is_empty() || word.contains(' ') { format!("\"{escaped}\"") } else { escaped }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shown(&self.program.to_string_lossy()))?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {}", shown(argument)))
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = |path: &Path| shown(&path.to_string_lossy());
        match self {
            Self::Export(to) => write!(f, "Export to {}", path(to)),
            Self::Tool { command, .. } => write!(f, "Run {command}"),
            Self::Copy { from, to } => write!(f, "Copy {} into {}", path(from), path(to)),
            Self::Launch(command) => write!(f, "Launch {command}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Engine;
    use crate::game::compile::{Settings, program_names};

    fn planned(arguments: &str, last_mod: &str) -> Result<Vec<String>, PlanError> {
        let variables = Variables {
            programs: &BTreeMap::from([("qbsp".into(), "qbsp".into())]),
            map_name: &plain_name("-my map;quit"),
            map_folder: Path::new("my \"maps\" ${qbsp}"),
            work: Path::new("work"),
            game_folder: Path::new(""),
            mods: vec!["id1".into(), last_mod.into()],
        };
        Ok(variables.command("${qbsp}", arguments, variables.work)?.arguments)
    }

    #[test]
    fn arguments_are_split_before_they_are_expanded() {
        let text = r#"-path ${MAP_DIR_PATH}  "C:\my tools\" "" ${MODS[-1] + " x"}/${MAP_FULL_NAME}"#;
        let expected = ["-path", "my \"maps\" ${qbsp}", r"C:\my tools\", "", "ad x/_my_map_quit.map"];
        assert_eq!(planned(text, "ad"), Ok(expected.map(str::to_owned).into()));
    }

    #[test]
    fn what_cannot_be_expanded_is_refused_with_its_cause() {
        let cases = [
            ("${vis}", "no program is chosen for \"vis\""),
            ("${GAME_DIR_PATH}", "the game's folder is not set"),
            ("${MODS", "a variable is not closed"),
            ("\"a", "a quote is not closed"),
            ("${MODS}", "no text and no number"),
            ("${MODS[-1]}", "would be taken for an option"),
        ];
        for (text, cause) in cases {
            assert!(planned(text, "+quit").is_err_and(|error| error.to_string().ends_with(cause)), "{text}");
        }
    }

    #[test]
    fn the_usual_steps_need_only_their_programs_and_the_games_folder() {
        for presets in Engine::ALL.map(|engine| Settings::default().presets_for(engine)) {
            let programs = &program_names(&presets).into_iter().map(|name| (name.clone(), name.into())).collect();
            let folder = Path::new("folder");
            let variables = Variables {
                programs,
                map_name: "a",
                map_folder: folder,
                work: folder,
                game_folder: folder,
                mods: vec!["id1".into()],
            };
            assert!(presets.iter().flat_map(|preset| &preset.steps).all(|step| variables.plan(step).is_ok()));
        }
    }
}
