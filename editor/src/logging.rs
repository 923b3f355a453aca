//! Connects `tracing` to the Log panel and to the command line.

use std::fmt::{Debug, Write};

use tracing::field::Field;
use tracing::{Dispatch, Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

struct Messages<F>(F);

impl<S: Subscriber, F: Fn(Level, String) + 'static> Layer<S> for Messages<F> {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut text = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "message" {
                write!(text, "{value:?}").ok();
            }
        });
        self.0(*event.metadata().level(), text);
    }
}

/// Passes on the messages that Transom's own crates have for the user: those of level info and above.
pub(crate) fn subscriber(sink: impl Fn(Level, String) + Send + Sync + 'static) -> Dispatch {
    let ours = Targets::new().with_target("transom", Level::INFO);
    tracing_subscriber::registry().with(ours).with(Messages(sink)).into()
}
