//! `-v` and `-vv`: what the run is doing, on standard error.

use std::fmt;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::debug_fn;
use tracing_subscriber::layer::SubscriberExt;

use crate::util::hint;
use crate::util::text::printable;

/// Logs until the guard is dropped. Only this crate's events are shown, since those of the clouds'
/// SDKs hold headers and bodies.
pub fn start(verbosity: u8) -> Option<tracing::subscriber::DefaultGuard> {
    let level = match verbosity {
        0 => return None,
        1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    let fields = debug_fn(|out, field, value: &dyn fmt::Debug| {
        let text = printable(&hint::on_one_line(&format!("{value:?}")));
        match field.name() {
            "message" => write!(out, "{text}"),
            name => write!(out, "{name}={text}"),
        }
    });
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .without_time()
        .with_target(false)
        .fmt_fields(fields.delimited(" "))
        .finish()
        .with(Targets::new().with_target(env!("CARGO_CRATE_NAME"), level));
    Some(tracing::subscriber::set_default(subscriber))
}
