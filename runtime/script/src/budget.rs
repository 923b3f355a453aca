//! What the scripts of one game may use.
//!
//! A step is a call, a return or a turn of a loop, and the API charges steps for its work. Steps repeat from run to run.
//! The clock does not: it is there for what no step counts, such as joining huge strings.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const STEPS_A_CALL: u64 = 1_000_000;
const TIME_A_CALL: Duration = Duration::from_millis(400);
/// All scripts draw on one reserve, which each tick tops up. So a burst is fine, and a steady load cannot stall frames.
const STEP_RESERVE: u64 = 5_000_000;
const STEPS_A_TICK: u64 = 250_000;
const TIME_RESERVE: Duration = Duration::from_millis(1500);
const TIME_A_TICK: Duration = Duration::from_millis(50);
const STEPS_BETWEEN_CHECKS: u64 = 32;
const LINES_A_TICK: u32 = 100;
pub const CLASS_MEMORY: usize = 32 << 20;
/// Of all VMs and all entities' state.
const GAME_MEMORY: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overrun {
    Steps,
    Time,
    Memory,
    SharedTime,
    SharedMemory,
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps => write!(f, "it ran too long: over {STEPS_A_CALL} steps in one call. Is a loop endless?"),
            Self::Time => write!(f, "it ran too long: over {} ms in one call", TIME_A_CALL.as_millis()),
            Self::Memory => write!(f, "it ran out of memory: a class may use {} MiB", CLASS_MEMORY >> 20),
            Self::SharedTime => write!(f, "the scripts together ran too long: they have {STEPS_A_TICK} steps a tick"),
            Self::SharedMemory => {
                write!(f, "the scripts together ran out of memory: they have {} MiB", GAME_MEMORY >> 20)
            }
        }
    }
}

impl std::error::Error for Overrun {}

/// One call runs at a time. The atomics spare each step a lock, and order nothing.
pub struct Budget {
    /// Of the running call.
    steps: AtomicU64,
    next_check: AtomicU64,
    memory: AtomicUsize,
    account: Mutex<Account>,
}

struct Account {
    tick: u64,
    steps_left: u64,
    time_left: Duration,
    lines: u32,
    call_began: Instant,
    /// It lasts to the end of the call, so that catching the error gains nothing.
    overrun: Option<Overrun>,
}

impl Default for Budget {
    fn default() -> Self {
        let (steps_left, time_left, call_began) = (STEP_RESERVE, TIME_RESERVE, Instant::now());
        let account = Account { tick: 0, steps_left, time_left, lines: 0, call_began, overrun: None };
        Self { steps: 0.into(), next_check: 0.into(), memory: 0.into(), account: account.into() }
    }
}

impl Budget {
    fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An overrun outranks whatever the call made of it.
    pub fn call<T>(&self, tick: u64, run: impl FnOnce() -> T) -> Result<T, Overrun> {
        self.begin(tick)?;
        let result = run();
        let mut account = self.account();
        account.time_left = account.time_left.saturating_sub(account.call_began.elapsed());
        // An endless loop is stopped for good, so the others need not pay for it.
        if account.overrun != Some(Overrun::Steps) {
            account.steps_left = account.steps_left.saturating_sub(self.steps.load(Relaxed));
        }
        account.overrun.map_or(Ok(result), Err)
    }

    fn begin(&self, tick: u64) -> Result<(), Overrun> {
        let mut account = self.account();
        if tick > account.tick {
            let ticks = (tick - account.tick).min(1000) as u32;
            account.steps_left = STEP_RESERVE.min(account.steps_left + STEPS_A_TICK * u64::from(ticks));
            account.time_left = TIME_RESERVE.min(account.time_left + TIME_A_TICK * ticks);
            (account.tick, account.lines) = (tick, 0);
        }
        if account.steps_left == 0 || account.time_left.is_zero() {
            return Err(Overrun::SharedTime);
        }
        if self.memory.load(Relaxed) > GAME_MEMORY {
            return Err(Overrun::SharedMemory);
        }
        (account.call_began, account.overrun) = (Instant::now(), None);
        self.steps.store(0, Relaxed);
        self.next_check.store(STEPS_BETWEEN_CHECKS, Relaxed);
        Ok(())
    }

    pub fn spend(&self, steps: u64) -> Result<(), Overrun> {
        let steps = self.steps.load(Relaxed).saturating_add(steps);
        self.steps.store(steps, Relaxed);
        if steps < self.next_check.load(Relaxed) { Ok(()) } else { self.check(steps) }
    }

    fn check(&self, steps: u64) -> Result<(), Overrun> {
        let mut account = self.account();
        let time = account.call_began.elapsed();
        account.overrun = account.overrun.or(match () {
            _ if steps > STEPS_A_CALL => Some(Overrun::Steps),
            _ if time > TIME_A_CALL => Some(Overrun::Time),
            _ if steps > account.steps_left || time > account.time_left => Some(Overrun::SharedTime),
            _ => None,
        });
        account.overrun.map_or(Ok(()), Err)?;
        self.next_check.store(steps + STEPS_BETWEEN_CHECKS, Relaxed);
        Ok(())
    }

    /// The VM enforces this limit itself.
    pub fn note_out_of_memory(&self) {
        self.account().overrun.get_or_insert(Overrun::Memory);
        self.next_check.store(0, Relaxed);
    }

    /// Counts a line of `print`, and gives how many more this tick takes. None if it takes not even that one.
    pub fn take_line(&self) -> Option<u32> {
        let mut account = self.account();
        account.lines = account.lines.saturating_add(1);
        LINES_A_TICK.checked_sub(account.lines)
    }
}

/// Memory that counts against the game's until this is dropped.
pub struct MemoryUse {
    budget: Arc<Budget>,
    bytes: AtomicUsize,
}

impl MemoryUse {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { budget: budget.clone(), bytes: 0.into() }
    }

    pub fn set(&self, bytes: usize) {
        let before = self.bytes.load(Relaxed);
        if before != bytes {
            self.bytes.store(bytes, Relaxed);
            self.budget.memory.fetch_add(bytes.wrapping_sub(before), Relaxed);
        }
    }
}

impl Drop for MemoryUse {
    fn drop(&mut self) {
        self.set(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spend(budget: &Budget, tick: u64, steps: u64) -> Result<(), Overrun> {
        budget.call(tick, || budget.spend(steps))?
    }

    #[test]
    fn a_burst_draws_on_the_reserve_and_ticks_top_it_up() {
        let budget = Budget::default();
        (0..5).for_each(|_| assert_eq!(spend(&budget, 1, STEPS_A_CALL), Ok(())));
        assert_eq!(spend(&budget, 1, 1), Err(Overrun::SharedTime));
        assert_eq!(spend(&budget, 2, STEPS_A_TICK), Ok(()));
        assert_eq!(spend(&budget, 3, STEPS_A_TICK + 1), Err(Overrun::SharedTime));
    }

    #[test]
    fn an_endless_loop_leaves_the_reserve_to_the_others() {
        let budget = Budget::default();
        (0..10).for_each(|_| assert_eq!(spend(&budget, 1, STEPS_A_CALL + 1), Err(Overrun::Steps)));
        assert_eq!(spend(&budget, 1, STEPS_A_CALL), Ok(()));
    }

    #[test]
    fn no_call_begins_while_the_game_holds_too_much() {
        let budget = Arc::new(Budget::default());
        let held = MemoryUse::new(&budget);
        held.set(GAME_MEMORY + 1);
        assert_eq!(spend(&budget, 1, 1), Err(Overrun::SharedMemory));
        drop(held);
        assert_eq!(spend(&budget, 1, 1), Ok(()));
    }
}
