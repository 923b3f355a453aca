//! Turns an entity's events into callbacks of its script.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};

use serde::{Deserialize, Serialize};
use transom_core::class_script::{ClassScript, ScriptError};
use transom_core::{Problem, ProblemKind, Severity};
use transom_world::ScriptHost;
use transom_world::api::{Behaviour, Context, Entity, Error, SavedState};

use crate::api::{self, Call};
use crate::budget::MemoryUse;
use crate::data::Data;
use crate::host::{Class, Host};
use crate::program::{Failure, Receiver};
use crate::state::EntityState;

pub fn start_host() -> Arc<dyn ScriptHost> {
    Arc::new(Host::default())
}

impl ScriptHost for Host {
    fn set_class(&self, script: &Arc<ClassScript>) {
        self.update(script);
    }

    fn behaviour(self: Arc<Self>, script: &Arc<ClassScript>) -> Box<dyn Behaviour> {
        Box::new(Scripted {
            class: self.class(&script.schema.name).unwrap_or_else(|| self.update(script)),
            receiver: None,
            state: EntityState::default(),
            memory: MemoryUse::new(&self.budget),
            waiting: Vec::new(),
            phase: Phase::Made,
            is_stopped: false,
            has_tick: false,
            host: self,
        })
    }

    fn state(&self) -> String {
        self.values.lock().map(|values| values.to_string()).unwrap_or_default()
    }

    fn save(&self) -> Result<SavedState, Error> {
        SavedState::of(&*self.values.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn load(&self, state: &SavedState) -> Result<(), Error> {
        state.read().map(|values| *self.values.lock().unwrap_or_else(PoisonError::into_inner) = values)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Phase {
    Made,
    /// Its `begin` is due, or has failed and is tried again after a reload.
    Beginning,
    Begun,
}

/// One that came while another script was running.
#[derive(Clone, Serialize, Deserialize)]
struct Event {
    callback: String,
    values: [Data; 2],
    activator: Option<Entity>,
}

struct Scripted {
    host: Arc<Host>,
    class: Arc<Class>,
    /// In the VM of `class`.
    receiver: Option<Receiver>,
    state: EntityState,
    memory: MemoryUse,
    waiting: Vec<Event>,
    phase: Phase,
    /// By an error, until the next reload.
    is_stopped: bool,
    has_tick: bool,
}

/// What a saved game holds of it.
#[derive(Serialize, Deserialize)]
struct Saved {
    /// Of its class's code.
    version: u64,
    state: EntityState,
    waiting: Vec<Event>,
    phase: Phase,
    is_stopped: bool,
    has_tick: bool,
}

impl Scripted {
    fn handle(&mut self, context: &mut Context, callback: &'static str, values: [Data; 2]) {
        if !self.is_stopped {
            self.waiting.push(Event { callback: callback.into(), values, activator: context.activator() });
            self.catch_up(context);
        }
    }

    /// Does nothing within another script's callback. The entity is then awake, and does it at its next tick.
    fn catch_up(&mut self, context: &mut Context) {
        if self.host.is_busy.load(Relaxed) {
            return;
        }
        if self.phase != Phase::Begun {
            self.phase = Phase::Beginning;
            if self.call(context, "begin", &Default::default()) {
                self.phase = Phase::Begun;
            }
        }
        for Event { callback, values, activator } in std::mem::take(&mut self.waiting) {
            context.set_activator(activator);
            self.call(context, &callback, &values);
        }
    }

    /// False if it has failed, or is stopped or gone.
    fn call(&mut self, context: &mut Context, callback: &str, values: &[Data; 2]) -> bool {
        self.is_stopped |= self.class.is_stopped();
        if self.is_stopped || context.own().is_none() {
            return false;
        }
        self.host.is_busy.store(true, Relaxed);
        let outcome = self.try_call(context, callback, values);
        self.host.is_busy.store(false, Relaxed);
        self.memory.set(self.state.bytes());
        if let Err(Failure { error: ScriptError { file, error }, overrun }) = outcome {
            overrun.into_iter().for_each(|overrun| self.class.note_overrun(overrun));
            context.report(Problem::in_file(Severity::Error, ProblemKind::LuauError, error, &file));
            self.is_stopped = true;
        }
        !self.is_stopped
    }

    fn try_call(&mut self, context: &mut Context, callback: &str, values: &[Data; 2]) -> Result<(), Failure> {
        let Self { host, class, state, .. } = self;
        let program = class.program(&host.budget, context.ticks());
        let program = program.map_err(|error| Failure { error: error.clone(), overrun: None })?;
        if self.receiver.is_none() {
            self.has_tick = program.callbacks.contains_key("tick");
            let properties = context.own().map(|own| api::properties(&own)).unwrap_or_default();
            self.receiver = Some(program.receiver(&context.entity().into(), &properties)?);
        }
        if state.table == Data::Nil {
            (state.table, state.seed) = (program.default_state.clone(), context.seed());
            if program.callbacks.contains_key("used") {
                context.set_prompt(Some("Use".into()));
            }
        }
        let (Some(function), Some(receiver)) = (program.callbacks.get(callback), &self.receiver) else { return Ok(()) };
        let mut call = Call {
            context,
            state,
            budget: &host.budget,
            values: &host.values,
            callbacks: &program.callbacks,
            spawns: &class.script.schema.spawns,
        };
        program.call(function, receiver, values, &mut call)
    }
}

impl Behaviour for Scripted {
    fn begin(&mut self, context: &mut Context) {
        self.phase = Phase::Beginning;
        self.catch_up(context);
    }

    fn tick(&mut self, context: &mut Context) {
        self.catch_up(context);
        context.set_activator(None);
        while !self.is_stopped
            && let Some(timer) = self.state.take_due_timer(context.ticks())
        {
            self.call(context, &timer.callback, &[timer.value, Data::Nil]);
        }
        if self.has_tick && !self.state.is_resting {
            self.call(context, "tick", &[f64::from(Context::TICK).into(), Data::Nil]);
        }
    }

    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        self.handle(context, "receive", [input.into(), value.into()]);
    }

    fn touched(&mut self, context: &mut Context, visitor: Entity, entered: bool) {
        self.handle(context, "touched", [visitor.into(), entered.into()]);
    }

    fn used(&mut self, context: &mut Context) {
        self.handle(context, "used", Default::default());
    }

    fn reloaded(&mut self, context: &mut Context) {
        let Some(class) = self.host.class(&self.class.script.schema.name) else { return };
        (self.receiver, self.is_stopped) = (None, false);
        let old = std::mem::replace(&mut self.class, class);
        if self.phase == Phase::Made {
            return;
        }
        let [old, new] = [&old, &self.class].map(|class| class.program(&self.host.budget, context.ticks()));
        if let (Ok(old), Ok(new)) = (old, new) {
            self.state.add_new_fields(&old.default_state, &new.default_state);
        }
        // One that did not load is called all the same, which reports why.
        self.has_tick = new.map_or(true, |new| new.callbacks.contains_key("tick"));
    }

    fn save(&self) -> Result<SavedState, Error> {
        let (state, waiting, version) = (self.state.clone(), self.waiting.clone(), self.class.version);
        SavedState::of(&Saved {
            version,
            state,
            waiting,
            phase: self.phase,
            is_stopped: self.is_stopped,
            has_tick: self.has_tick,
        })
    }

    fn load(&mut self, state: &SavedState) -> Result<(), Error> {
        let saved: Saved = state.read()?;
        (self.state, self.waiting, self.phase) = (saved.state, saved.waiting, saved.phase);
        (self.is_stopped, self.has_tick) = (saved.is_stopped, saved.has_tick);
        // As after a reload.
        if saved.version != self.class.version && self.phase != Phase::Made {
            let program = self.class.program(&self.host.budget, 0);
            if let Ok(program) = program {
                self.state.add_new_fields(&Data::Nil, &program.default_state);
            }
            (self.is_stopped, self.has_tick) = (false, program.map_or(true, |new| new.callbacks.contains_key("tick")));
        }
        self.memory.set(self.state.bytes());
        Ok(())
    }

    fn is_awake(&self) -> bool {
        let is_due = self.phase == Phase::Beginning || !self.waiting.is_empty() || !self.state.timers.is_empty();
        !self.is_stopped && (is_due || self.has_tick && !self.state.is_resting)
    }

    fn state(&self) -> String {
        match self.phase {
            Phase::Made => String::new(),
            _ if self.is_stopped => format!("stopped by an error, {}", self.state),
            _ => self.state.to_string(),
        }
    }
}
