//! Stepping particles, the time from a save to the new effect, and editing real scripts.

#[path = "../support/timing.rs"]
mod timing;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use timing::{Spread, on_thread};
use transom::{Session, Setup, Watcher};
use transom_assets::{Folder, Source as _};
use transom_codecs::aurora::{self, Effect, Script};
use transom_core::{Dialect, Transform, text};
use transom_document::Document;
use transom_level::{Entity, Kind, Level, Object};
use transom_world::particles::{ParticleSimulation, Sampler, Source, Void};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn step(name: &str, script: Script, copies: u64) {
    let mut swarm = ParticleSimulation::new(Arc::new(Effect { script, sprites: Vec::new() }));
    for seed in 0..copies {
        // Out of step with one another, as in a level.
        if seed % 100 == 0 {
            swarm.step(&Void);
        }
        swarm.add(Sampler::seeded(seed), Source::AT_ORIGIN, &Void);
    }
    (0..256).for_each(|_| swarm.step(&Void));
    let run = |_| on_thread(|| (0..128).for_each(|_| swarm.step(&Void))).0;
    let median = Spread::of((0..9).map(run)).median().as_nanos() as f64;
    println!("{name}, {} particles: {:.2} ns a particle a step", swarm.count(), median / 128.0 / swarm.count() as f64);
}

fn reload() -> Outcome {
    let (folder, setup) = (tempfile::tempdir()?, Setup::new(&[]));
    let save = |count: usize| {
        std::fs::write(
            folder.path().join("a.aur"),
            format!("maintype a a {{ spraytype b sprayburst {count} }} b {{ lifetime 9 }}"),
        )
    };
    save(1)?;
    let level = Level::from_objects([Object::new(
        "",
        Kind::Entity(Entity::new("emitter", Transform::default()).with("script", "a.aur")),
    )]);
    let mut session =
        Session::new(Document::new(level, folder.path(), &setup.environment), &setup.registry, Default::default());
    let (sender, woken) = std::sync::mpsc::channel();
    let _watcher = Watcher::new(vec![folder.path().into()], move || sender.send(()).unwrap_or_default());
    let mut times = Vec::new();
    for count in 2..23 {
        std::thread::sleep(Duration::from_millis(200));
        // A wake left from before would skip the debounce.
        woken.try_iter().for_each(drop);
        save(count)?;
        let start = Instant::now();
        while session.world().particle_count() != count + 1 {
            woken.recv_timeout(Duration::from_secs(5))?;
            session.document.reload_assets();
            session.sync();
            session.world_mut().step(&Default::default());
        }
        times.push(start.elapsed());
    }
    println!("from a save to the new effect running: {}", Spread::of(times));
    Ok(())
}

/// Changes each value of each script as the form does, and checks that no other byte changes.
fn edit_all(files: &[PathBuf]) -> Outcome {
    let mut count = 0;
    for file in files {
        let bytes = std::fs::read(file)?;
        let (script, layout) = (text::decode(&bytes), aurora::study(&text::decode(&bytes), Dialect::Spirit).layout);
        for setting in &layout.settings {
            let edited = text::encode_like(&bytes, &setting.changed(&script, "7..8").applied_to(&script));
            if edited != [&bytes[..setting.value.start], b"7..8", &bytes[setting.value.end..]].concat() {
                return Err(format!("{}: changing line {} changes more", file.display(), setting.line).into());
            }
            count += 1;
        }
    }
    println!("{count} values in {} scripts: each change is of one token", files.len());
    Ok(())
}

fn main() -> Outcome {
    reload()?;
    let folder = std::env::var("TRANSOM_SCRIPTS")
        .map_err(|_| "TRANSOM_SCRIPTS must name a folder of scripts, with blacksmoke.aur")?;
    let listing = Folder(folder.clone().into()).list();
    let files = Vec::from_iter(
        listing.iter().filter(|path| path.extension() == "aur").map(|path| Path::new(&folder).join(path.as_str())),
    );
    let smoke = aurora::read(
        &std::fs::read(
            files.iter().find(|file| file.ends_with("blacksmoke.aur")).ok_or("blacksmoke.aur is not there")?,
        )?,
        Dialect::Spirit,
    );
    let smoke = smoke.map_err(|error| error.in_file("blacksmoke.aur"))?;
    step("5,200 emitters in steady state", smoke.clone(), 5200);
    let mut filled = Script { pool: 100_000, ..smoke };
    for kind in &mut filled.types {
        kind.lifetime = aurora::Range::fixed(1e6);
        (kind.sprays[0].burst, kind.sprays[0].rate) = (Some(aurora::Range::fixed(1e5)), Default::default());
    }
    step("one full system", filled, 1);
    edit_all(&files)
}
