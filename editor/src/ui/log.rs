use std::collections::VecDeque;
use std::time::Instant;

const MAX_ENTRIES: usize = 2000;

pub(super) struct Entry {
    pub at: Instant,
    pub text: String,
    pub is_error: bool,
}

/// What happened, for the Log panel. The status bar shows the newest entry for a while.
pub(super) struct Log {
    pub started: Instant,
    pub entries: VecDeque<Entry>,
}

impl Default for Log {
    fn default() -> Self {
        Self { started: Instant::now(), entries: VecDeque::new() }
    }
}

impl Log {
    pub fn info(&mut self, text: impl ToString) {
        self.push(text.to_string(), false);
    }

    pub fn error(&mut self, text: impl ToString) {
        let text = text.to_string();
        // A drag that is refused is refused at every step.
        self.entries.pop_back_if(|last| last.text == text);
        self.push(text, true);
    }

    fn push(&mut self, text: String, is_error: bool) {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
        }
        self.entries.push_back(Entry { at: Instant::now(), text, is_error });
    }
}
