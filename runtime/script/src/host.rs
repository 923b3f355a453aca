//! What the scripts of one game share.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use transom_core::class_script::{ClassScript, ScriptError};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::budget::{Budget, Overrun};
use crate::program::Program;
use crate::sandbox::Output;
use crate::state::GameValues;

/// Then a class is stopped whole, or a thousand entities with one endless loop would each have to run it.
const MAX_OVERRUNS: u32 = 3;

#[derive(Default)]
pub struct Host {
    pub budget: Arc<Budget>,
    pub values: Mutex<GameValues>,
    /// Whether a callback is running. Callbacks never nest.
    pub is_busy: AtomicBool,
    classes: Mutex<BTreeMap<String, Arc<Class>>>,
}

/// One version of a class. It gets its VM when an entity first needs it, so the editor's view has none.
pub struct Class {
    pub script: Arc<ClassScript>,
    /// A hash of its code.
    pub version: u64,
    program: OnceLock<Result<Program, ScriptError>>,
    overruns: AtomicU32,
}

impl Host {
    fn classes(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Class>>> {
        self.classes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn class(&self, name: &str) -> Option<Arc<Class>> {
        self.classes().get(name).cloned()
    }

    /// A class that is as it was keeps its VM, unless that has gone over a budget.
    pub fn update(&self, script: &Arc<ClassScript>) -> Arc<Class> {
        let is_current = |class: &Arc<Class>| {
            class.script == *script
                && class.overruns.load(Relaxed) == 0
                && class.program.get().is_none_or(Result::is_ok)
        };
        self.class(&script.schema.name).filter(is_current).unwrap_or_else(|| {
            let version = script.sources.values().fold(0, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed));
            let class =
                Arc::new(Class { script: script.clone(), version, program: OnceLock::new(), overruns: 0.into() });
            self.classes().insert(script.schema.name.clone(), class.clone());
            class
        })
    }
}

impl Class {
    pub fn program(&self, budget: &Arc<Budget>, tick: u64) -> Result<&Program, &ScriptError> {
        let load = || {
            let ClassScript { path, sources, .. } = &*self.script;
            let mut source = |file: &_| sources.get(file).cloned().ok_or_else(|| "there is no such file".into());
            Program::load(path, &mut source, budget, tick, Output::Logged)
        };
        self.program.get_or_init(load).as_ref()
    }

    pub fn note_overrun(&self, overrun: Overrun) {
        if matches!(overrun, Overrun::Steps | Overrun::Time | Overrun::Memory) {
            self.overruns.fetch_add(1, Relaxed);
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.overruns.load(Relaxed) >= MAX_OVERRUNS
    }
}
