//! The calls to one service in one account and region.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::fetch::aws::failure::Failure;

/// It also bounds how long a signed attempt waits for its turn.
const MAX_CALLS: usize = 48;
/// After this many calls in a row without any reply, the service is taken to be down.
const MAX_SILENT_CALLS: u32 = 3;
const SECOND: Duration = Duration::from_secs(1);
/// Attempts a second after the first throttling, unless the service has taken more.
const FIRST_RATE: f64 = 20.0;
/// No service takes fewer than SES.
const LOWEST_RATE: f64 = 1.0;
/// Added to the rate for each accepted attempt, so that the rate grows by a fifth each second.
const RATE_STEP: f64 = 0.2;

#[derive(Debug)]
pub struct Lane {
    calls: Semaphore,
    /// When the last attempt was let go. Attempts queue for this lock, in order.
    last_sent: tokio::sync::Mutex<Instant>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// `None` until the service throttles.
    limit: Option<Limit>,
    /// When each attempt of the last second was accepted.
    accepted: VecDeque<Instant>,
    last_reply: Option<Instant>,
    silent_calls: u32,
    closed_by: Option<Failure>,
}

#[derive(Debug)]
struct Limit {
    per_second: f64,
    lowered: Instant,
}

impl Default for Lane {
    fn default() -> Self {
        Self {
            calls: Semaphore::new(MAX_CALLS),
            last_sent: Instant::now().into(),
            state: Mutex::default(),
        }
    }
}

impl Lane {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn enter(&self) -> Option<SemaphorePermit<'_>> {
        self.calls.acquire().await.ok()
    }

    pub fn is_slowed(&self) -> bool {
        self.state().limit.is_some()
    }

    pub fn has_answered(&self) -> bool {
        self.state().last_reply.is_some()
    }

    /// Waits until one more attempt keeps within the rate.
    pub async fn turn(&self) {
        let mut last_sent = self.last_sent.lock().await;
        let per_second = self.state().limit.as_ref().map(|limit| limit.per_second);
        if let Some(per_second) = per_second {
            tokio::time::sleep_until(*last_sent + SECOND.div_f64(per_second)).await;
        }
        *last_sent = Instant::now();
    }

    /// Notes a reply other than throttling.
    pub fn accepted(&self) {
        let mut state = self.state();
        let now = state.note_reply();
        state.accepted.push_back(now);
        if let Some(limit) = &mut state.limit {
            limit.per_second += RATE_STEP;
        }
    }

    /// Lowers the rate to what the service has been taking. Attempts that are under way will be
    /// throttled too, so it is lowered at most once a second, and at most by half.
    pub fn throttled(&self, action: &str) {
        let mut state = self.state();
        let now = state.note_reply();
        let taken = state.accepted.len() as f64;
        let per_second = match &state.limit {
            None => taken.max(FIRST_RATE),
            Some(limit) if now < limit.lowered + SECOND => return,
            Some(limit) => taken.clamp(limit.per_second / 2.0, limit.per_second).max(LOWEST_RATE),
        };
        tracing::info!("{action} is throttled; sending {per_second:.0} requests a second");
        state.limit = Some(Limit { per_second, lowered: now });
    }

    /// Notes a call that got no reply. It counts only if no other call got one since it started.
    pub fn unanswered(&self, started: Instant, failure: &Failure) {
        let mut state = self.state();
        if state.closed_by.is_some() || state.last_reply.is_some_and(|reply| reply > started) {
            return;
        }
        state.silent_calls += 1;
        if state.silent_calls == MAX_SILENT_CALLS {
            tracing::info!("giving up on a service that does not answer: {failure}");
            state.closed_by = Some(failure.clone());
        }
    }

    /// The failure that made the lane give up on the service, if it has.
    pub fn closed_by(&self) -> Option<Failure> {
        self.state().closed_by.clone()
    }
}

impl State {
    fn note_reply(&mut self) -> Instant {
        let now = Instant::now();
        while self.accepted.front().is_some_and(|&oldest| oldest + SECOND < now) {
            self.accepted.pop_front();
        }
        (self.last_reply, self.silent_calls) = (Some(now), 0);
        now
    }
}
