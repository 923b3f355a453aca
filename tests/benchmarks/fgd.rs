//! Reading an FGD of 5 MB from disk, and resolving all that its classes inherit.

use std::fmt::Write;

use divan::Bencher;
use transom_interop::game::LoadedDefinitions;

const BYTES: usize = 5_000_000;
const BASES: usize = 200;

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

#[divan::bench(args = [false, true], sample_count = 9)]
fn read_with_inherited_keys(bencher: Bencher, resolves: bool) {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let files = [folder.path().join("large.fgd")];
    std::fs::write(&files[0], fgd().expect("a string takes any text")).expect("the folder is writable");
    bencher.bench_local(|| {
        let loaded = LoadedDefinitions::read(&files, None, &Default::default());
        assert_eq!((loaded.errors.len(), loaded.classes.classes().len()), (0, 6617));
        let keys: usize = loaded.classes.classes().iter().filter(|_| resolves).map(|class| class.keys().len()).sum();
        (loaded, keys)
    });
}

fn main() {
    divan::main();
}
