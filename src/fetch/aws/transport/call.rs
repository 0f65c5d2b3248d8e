//! One request with all its attempts.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use indicatif::ProgressBar;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::body::Body;
use super::lane::Lane;
use crate::fetch::aws::failure::{Class, Failure, Reply, Subject};

const MAX_CALLS: usize = 96;
const MAX_TIMEOUTS: u32 = 2;

tokio::task_local! {
    /// The SDK crates have no way to hand a value of ours to their HTTP client or retry classifier.
    static CURRENT: Arc<Call>;
}

/// What all calls of a run share.
pub struct Traffic {
    pub progress: ProgressBar,
    /// For one attempt.
    pub timeout: Duration,
    calls: Semaphore,
    warnings: RefCell<BTreeSet<String>>,
}

impl Traffic {
    pub fn new(timeout: Duration) -> Self {
        let progress = crate::fetch::progress_bar("AWS");
        Self { progress, timeout, calls: Semaphore::new(MAX_CALLS), warnings: RefCell::default() }
    }

    /// Notes something that the user should know. The same text is told once.
    pub fn warn(&self, warning: String) {
        self.warnings.borrow_mut().insert(warning);
    }

    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take().into_iter().collect()
    }
}

#[derive(Debug)]
pub struct Call {
    pub subject: Subject,
    pub body: Body,
    pub lane: Arc<Lane>,
    /// For one attempt.
    pub timeout: Duration,
    attempts: AtomicU32,
    timeouts: AtomicU32,
}

impl Call {
    pub fn new(subject: Subject, body: Body, lane: Arc<Lane>, timeout: Duration) -> Self {
        Self {
            subject,
            body,
            lane,
            timeout,
            attempts: AtomicU32::new(0),
            timeouts: AtomicU32::new(0),
        }
    }

    /// The call that AWS's runtime is working on.
    pub fn current() -> Option<Arc<Self>> {
        CURRENT.try_with(Arc::clone).ok()
    }

    pub fn start_attempt(&self) {
        let number = self.attempts.fetch_add(1, Ordering::Relaxed) + 1;
        if number > 1 {
            tracing::info!("retrying {} (attempt {number})", self.subject.action);
        }
    }

    /// Counts a timeout, or tells the lane how the service answered.
    pub fn end_attempt(&self, reply: &Reply<HttpResponse>) {
        let is_throttled =
            |reply| Failure::of_reply(reply, &self.subject).class == Class::Throttled;
        match reply {
            Ok(reply) if is_throttled(reply) => self.lane.throttled(self.subject.action),
            Ok(_) => self.lane.accepted(),
            Err(failure) if failure.class == Class::TimedOut => {
                self.timeouts.fetch_add(1, Ordering::Relaxed);
            }
            Err(_) => {}
        }
    }

    pub fn may_time_out_again(&self) -> bool {
        self.timeouts.load(Ordering::Relaxed) < MAX_TIMEOUTS
    }

    /// Waits for room, and then has AWS's runtime make the attempts.
    pub async fn run<T, E, F>(self, traffic: &Traffic, send: impl FnOnce() -> F) -> Reply<T>
    where
        E: Error + 'static,
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    {
        let call = Arc::new(self);
        let _room = (call.lane.enter().await, traffic.calls.acquire().await);
        if let Some(failure) = call.lane.closed_by() {
            return Err(failure);
        }
        let started = Instant::now();
        let reply = CURRENT.scope(Arc::clone(&call), Box::pin(send())).await;
        reply.map_err(|error| {
            let failure = Failure::of(&error, &call.subject);
            if matches!(failure.class, Class::TimedOut | Class::Unreachable) {
                call.lane.unanswered(started, &failure);
            }
            failure
        })
    }
}
