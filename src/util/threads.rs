//! Spreads offline work over the cores. Results keep their order, so the number of threads never
//! changes a report.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// As much as a main thread has, since the limits on nesting were chosen for that.
const STACK_BYTES: usize = 8 << 20;

static JOBS: OnceLock<NonZeroUsize> = OnceLock::new();
static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();

/// Sets the number of threads for this process. The default is one for each core.
pub fn set_jobs(jobs: NonZeroUsize) {
    JOBS.get_or_init(|| jobs);
}

/// The pool starts when it is first needed, so a small run starts no thread.
fn pool(items: usize) -> Option<&'static ThreadPool> {
    // Under `-v`, one thread keeps the log in order.
    if items < 2 || tracing::enabled!(tracing::Level::INFO) {
        return None;
    }
    let start = || {
        let jobs = JOBS.get().copied().or_else(|| std::thread::available_parallelism().ok())?.get();
        if jobs == 1 {
            return None;
        }
        ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES).build().ok()
    };
    POOL.get_or_init(start).as_ref()
}

pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    match pool(items.len()) {
        Some(pool) => pool.install(|| items.into_par_iter().with_max_len(1).map(work).collect()),
        None => items.into_iter().map(work).collect(),
    }
}

/// Frees a large value while the caller goes on, and perhaps ends the process first.
pub fn free_later(value: impl Send + 'static) {
    match POOL.get().and_then(Option::as_ref) {
        Some(pool) => pool.spawn(move || drop(value)),
        None => drop(value),
    }
}

/// Like [`map`], but gives up as soon as any work returns `None`.
pub fn map_while<T: Send, R: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> Option<R> + Sync + Send,
) -> Option<Vec<R>> {
    match pool(items.len()) {
        Some(pool) => pool.install(|| items.into_par_iter().with_max_len(1).map(work).collect()),
        None => items.into_iter().map(work).collect(),
    }
}
