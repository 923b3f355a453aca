//! The fixed time step.

/// The length of a step, in seconds.
pub const TICK: f32 = 1.0 / 64.0;

/// After a longer stall than this many ticks the world slows down instead of catching up.
const MAX_TICKS_A_FRAME: f32 = 32.0;

#[derive(Clone, Copy, Default)]
pub struct Clock {
    pub ticks: u64,
    /// Seconds that have passed and not yet been stepped.
    pub(crate) owed: f32,
}

impl Clock {
    pub(crate) fn accumulate(&mut self, seconds: f32) {
        if seconds > 0.0 {
            self.owed = (self.owed + seconds).min(MAX_TICKS_A_FRAME * TICK);
        }
    }

    /// In seconds, at the last tick.
    pub fn time(&self) -> f64 {
        self.ticks as f64 * f64::from(TICK)
    }

    /// How far the picture lies between the last two ticks. A world that is only ever stepped shows the last.
    pub(crate) fn blend(&self) -> f32 {
        if self.owed > 0.0 { (self.owed / TICK).min(1.0) } else { 1.0 }
    }

    pub(crate) fn shown_time(&self) -> f64 {
        self.time() - f64::from((1.0 - self.blend()) * TICK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stall_is_not_made_up_for_and_the_picture_lies_between_ticks() {
        let mut clock = Clock { ticks: 2, owed: 0.0 };
        assert_eq!(clock.shown_time(), clock.time());
        clock.accumulate(TICK / 4.0);
        assert_eq!(clock.shown_time(), f64::from(TICK) * 1.25);
        [f32::NAN, -1.0, 60.0].into_iter().for_each(|seconds| clock.accumulate(seconds));
        assert_eq!(clock.owed, MAX_TICKS_A_FRAME * TICK);
    }
}
