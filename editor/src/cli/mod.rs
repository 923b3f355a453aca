//! The command line. Its names, flags and JSON keys are a contract; see `docs/command-line.md`.

mod compile;
mod convert;
mod export;
mod fgd;
mod inspect;
mod levels;
mod light;
mod merge;
mod particles;
mod render;
mod scene;
mod ship;
mod simulate;
mod slice;
mod vis;
mod walk;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde_json::{Value, json};
use tracing::Level;
use transom_core::{AssetPath, Problem};
use transom_interop::game::Games;

use crate::Setup;

/// A level editor whose viewport is the running game.
#[derive(Parser)]
#[command(name = "transom", version)]
struct Arguments {
    /// A level, map, model or particle script to open in the editor
    path: Option<PathBuf>,
    /// Open the editor on an untitled copy of a template
    #[arg(long, value_name = "NAME", value_parser = levels::template, conflicts_with = "path")]
    template: Option<&'static transom_starter::Template>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Search this folder for assets too (repeatable)
    #[arg(long = "assets", global = true, value_name = "DIR")]
    roots: Vec<PathBuf>,
    /// Read maps for this game: a profile, a GameConfig.cfg, an FGD or the game's folder
    #[arg(long, global = true, value_name = "PATH")]
    game: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Start a project from a template
    New(levels::New),
    /// Describe a model, sprite, image, sound, script, FGD, map, prefab, level or pack
    Inspect(inspect::Inspect),
    /// Make a level from a .map, a .vmf or a .lvl, or one that shows a model or a particle script
    Import(levels::Import),
    /// List a scene's problems; fail if any is an error
    Check(levels::Check),
    /// Write levels and their assets into a .tpack, or a level into a .glb or a .map
    Export(export::Export),
    /// Compile a map with the programs of its game's profile
    Compile(compile::Compile),
    /// Write a game that runs by itself, as a folder or a .zip
    Ship(ship::Ship),
    /// Play a scene in a window
    Play(levels::Play),
    /// Draw a scene into a PNG, or its linear light into an HDR
    Render(render::Render),
    /// Play a scene with no window
    Simulate(simulate::Simulate),
    /// Run an Aurora script, and report on its particles
    Particles(particles::Particles),
    /// Bake the potentially visible set, and report on it
    Vis(vis::Vis),
    /// Bake the light from nothing, and report on it
    Light(light::Light),
    /// Write a model as a DSE or a GLB
    Convert(convert::Convert),
    /// Write Transom's and a project's entity classes as an FGD, for other editors
    Fgd(fgd::Fgd),
    /// Cut a model by planes, and write its pieces as a GLB
    Slice(slice::Slice),
    /// Play a scene in the terminal, ray-cast
    Walk(walk::Walk),
    /// Merge two versions of a level into OURS, as a git merge driver
    Merge(merge::Merge),
}

type Outcome = Result<Report, Box<dyn std::error::Error>>;

/// What a command has to say: `json` for scripts, `text` for people.
struct Report {
    json: Value,
    text: String,
    /// Why the status is 1.
    failure: Option<String>,
}

impl Report {
    fn new(json: Value, text: impl ToString) -> Self {
        Self { json, text: harmless(text), failure: None }
    }

    /// For people, a line for each key.
    fn table(json: Value) -> Self {
        let rows = json.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {value}"));
        let text = rows.collect::<Vec<_>>().join("\n");
        Self::new(json, text)
    }
}

/// An `f32` as its shortest decimal, not as the `f64` next to it.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}

fn print_problems<'a>(problems: impl IntoIterator<Item = &'a Problem>) {
    for problem in problems {
        eprintln!("{}", harmless(problem));
    }
}

/// Names come from files, and must not steer the terminal.
fn harmless(text: impl ToString) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && letter != '\n', "?")
}

fn size_within<const MOST: u32>(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MOST).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("it must be two numbers from 1 to {MOST}, with an x between them"))
}

/// For a file to write, so that a slip does not replace one of another kind.
fn ending_in(endings: &'static [&str]) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |text| match endings.contains(&AssetPath::new(text).extension().as_str()) {
        true => Ok(text.into()),
        false => Err(format!("the name must end in .{}", endings.join(" or ."))),
    }
}

/// A duration on the command line.
fn seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..=86_400.0).contains(seconds)).ok_or("it must be from 0 to 86400 seconds")
}

fn print_log_message(level: Level, text: String) {
    let prefix = match level {
        Level::ERROR => "error: ",
        Level::WARN => "warning: ",
        _ => "",
    };
    eprintln!("{prefix}{}", harmless(text));
}

pub fn main() -> ExitCode {
    // A program that calls this may have set its own.
    tracing::dispatcher::set_global_default(crate::logging::subscriber(print_log_message)).ok();
    let arguments = Arguments::parse();
    let json = arguments.json;
    let mut report = run(arguments)
        .unwrap_or_else(|error| Report { failure: Some(error.to_string()), ..Report::new(json!({}), "") });
    if let Some(failure) = &report.failure {
        eprintln!("error: {}", harmless(failure));
        report.json["error"] = failure.as_str().into();
    }
    let output = if json { report.json.to_string() } else { report.text };
    if !output.is_empty() {
        // A reader that has gone away is no failure of ours.
        writeln!(std::io::stdout(), "{output}").ok();
    }
    if report.failure.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn run(arguments: Arguments) -> Outcome {
    if let Some(root) = arguments.roots.iter().find(|root| !root.is_dir()) {
        return Err(format!("{}: --assets needs a folder", root.display()).into());
    }
    let mut setup = Setup::new(&arguments.roots);
    setup.environment.games = Games::new(crate::setup::home().ok().as_deref(), arguments.game.as_deref())?;
    match arguments.command {
        Some(Command::New(command)) => command.run(&setup),
        Some(Command::Inspect(command)) => command.run(&setup),
        Some(Command::Import(command)) => command.run(&setup),
        Some(Command::Check(command)) => command.run(&setup),
        Some(Command::Export(command)) => command.run(&setup),
        Some(Command::Compile(command)) => command.run(&setup),
        Some(Command::Ship(command)) => command.run(&setup),
        Some(Command::Play(command)) => command.run(&setup),
        Some(Command::Render(command)) => command.run(&setup),
        Some(Command::Simulate(command)) => command.run(&setup),
        Some(Command::Vis(command)) => command.run(&setup),
        Some(Command::Light(command)) => command.run(&setup),
        Some(Command::Convert(command)) => command.run(&setup),
        Some(Command::Fgd(command)) => command.run(&setup),
        Some(Command::Slice(command)) => command.run(&setup),
        Some(Command::Walk(command)) => command.run(&setup, arguments.json),
        Some(Command::Merge(command)) => command.run(),
        Some(Command::Particles(command)) => command.run(),
        None => {
            if let Some(path) = arguments.path.as_ref().filter(|path| !path.is_file()) {
                return Err(format!("{}: no such file or command; see transom --help", path.display()).into());
            }
            crate::ui::run(setup, arguments.path, arguments.template)?;
            Ok(Report::new(json!({}), ""))
        }
    }
}
