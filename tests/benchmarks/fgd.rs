//! Reading an FGD of 5 MB from disk, and resolving all that its classes inherit.

use std::fmt::Write;
use std::time::Instant;

use transom_interop::game::LoadedDefinitions;

const BYTES: usize = 5_000_000;
const BASES: usize = 200;
const RUNS: usize = 9;

/// Shaped as Source's are: bases that build on each other, with help, choices, flags, inputs and outputs.
fn fgd() -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for class in 0.. {
        let bases = [class / 2, class / 7, class * 31 % 97].map(|base| format!("class_{}", base % BASES)).join(", ");
        let kind = if class < BASES { "Base" } else { "Point" };
        writeln!(
            text,
            "@{kind}Class base({bases}) size(-16 -16 0, 16 16 72) color(0 200 200) \
             model({{{{ spawnflags & 2 -> {{ \"path\": \"models/{class}.mdl\", \"skin\": 1 }}, \"models/a.mdl\" }}}}) \
             = class_{class} : \"A class that stands \" + \"in for a real one.\"\n["
        )?;
        for key in 0..4 {
            writeln!(
                text,
                "\tkey_{class}_{key}(integer) : \"Key {key}\" : {key} : \"What this key does, in a sentence.\""
            )?;
        }
        writeln!(text, "\tmood(choices) : \"Mood\" : 0 = [ 0 : \"Calm\" 1 : \"Wary\" 2 : \"Angry\" ]")?;
        writeln!(text, "\tspawnflags(flags) = [ {} : \"Flag of {class}\" : 0 ]", 1u32 << (class % 32))?;
        writeln!(text, "\tinput Do{class}(void) : \"Does it.\"\n\toutput OnDone{class}(void) : \"It is done.\"\n]\n")?;
        if text.len() >= BYTES {
            break;
        }
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let files = [folder.path().join("large.fgd")];
    std::fs::write(&files[0], fgd()?)?;
    let (mut times, mut counts) = (Vec::new(), (0, 0));
    for _ in 0..RUNS {
        let start = Instant::now();
        let loaded = LoadedDefinitions::read(&files, None, &Default::default());
        let (classes, read) = (loaded.classes.classes(), start.elapsed());
        counts = (classes.len(), classes.iter().map(|class| class.keys().len()).sum());
        times.push([start.elapsed(), read].map(|time| time.as_secs_f64() * 1e3));
        if let Some(error) = loaded.errors.first() {
            return Err(error.clone().into());
        }
    }
    times.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let ((classes, keys), [resolved, read]) = (counts, times[RUNS / 2]);
    println!(
        "5 MB, {classes} classes: loaded in {read:.0} ms; with all {keys} inherited keys, {resolved:.0} ms (median)"
    );
    Ok(())
}
