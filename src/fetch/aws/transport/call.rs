//! One request with all its attempts.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::error::Error;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use indicatif::ProgressBar;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::body::Body;
use super::lane::Lane;
use crate::fetch::aws::failure::{Class, Failure, Reply, Subject};
use crate::service::api::Presence;

/// How many calls may be between their start and their first reply. The rest wait unsigned, since a
/// signature expires.
const MAX_STARTING: usize = 96;
/// How many attempts, first or later, may be on the wire.
const MAX_ON_WIRE: usize = 128;
const MAX_TIMEOUTS: u32 = 2;
/// A host that may not exist is tried only so often.
const MAX_ATTEMPTS_IF_IN_DOUBT: u32 = 4;

tokio::task_local! {
    /// The SDK crates have no way to hand a value of ours to their HTTP client or retry classifier.
    static CURRENT: Arc<Call>;
}

/// What all calls of a run share.
pub struct Traffic {
    pub progress: ProgressBar,
    /// For one attempt.
    pub timeout: Duration,
    starting: Arc<Semaphore>,
    on_wire: Arc<Semaphore>,
    warnings: RefCell<BTreeSet<String>>,
}

impl Traffic {
    pub fn new(timeout: Duration) -> Self {
        Self {
            progress: crate::fetch::progress_bar("AWS"),
            timeout,
            starting: Semaphore::new(MAX_STARTING).into(),
            on_wire: Semaphore::new(MAX_ON_WIRE).into(),
            warnings: RefCell::default(),
        }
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
    starting: Arc<Semaphore>,
    on_wire: Arc<Semaphore>,
    /// The call's place among those that are starting, for as long as it has one.
    place: Mutex<Option<OwnedSemaphorePermit>>,
}

impl Call {
    pub fn new(
        subject: Subject,
        body: Body,
        lane: Arc<Lane>,
        timeout: Duration,
        traffic: &Traffic,
    ) -> Self {
        Self {
            subject,
            body,
            lane,
            timeout,
            attempts: AtomicU32::new(0),
            timeouts: AtomicU32::new(0),
            starting: Arc::clone(&traffic.starting),
            on_wire: Arc::clone(&traffic.on_wire),
            place: Mutex::default(),
        }
    }

    /// The call that AWS's runtime is working on.
    pub fn current() -> Option<Arc<Self>> {
        CURRENT.try_with(Arc::clone).ok()
    }

    fn set_place(&self, place: Option<OwnedSemaphorePermit>) {
        *self.place.lock().unwrap_or_else(PoisonError::into_inner) = place;
    }

    /// Waits for the lane's rate, and then for room on the wire. While a call waits for a rate, it
    /// holds nothing that another lane needs.
    pub async fn start_attempt(&self) -> Option<SemaphorePermit<'_>> {
        if self.lane.is_slowed() {
            self.set_place(None);
        }
        self.lane.turn().await;
        let number = self.attempts.fetch_add(1, Ordering::Relaxed) + 1;
        if number > 1 {
            tracing::info!("retrying {} (attempt {number})", self.subject.action);
        }
        self.on_wire.acquire().await.ok()
    }

    /// Counts a timeout, or tells the lane how the service answered.
    pub fn end_attempt(&self, reply: &Reply<HttpResponse>) {
        self.set_place(None);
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

    pub fn may_connect_again(&self) -> bool {
        self.subject.presence == Presence::Present
            || self.lane.has_answered()
            || self.attempts.load(Ordering::Relaxed) < MAX_ATTEMPTS_IF_IN_DOUBT
    }

    /// Waits for room, and then has AWS's runtime make the attempts.
    pub async fn run<T, E, F>(self, send: impl FnOnce() -> F) -> Reply<T>
    where
        E: Error + 'static,
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    {
        let call = Arc::new(self);
        let _room_in_lane = call.lane.enter().await;
        call.set_place(Arc::clone(&call.starting).acquire_owned().await.ok());
        if let Some(failure) = call.lane.closed_by() {
            return Err(failure);
        }
        let started = Instant::now();
        let reply = CURRENT.scope(Arc::clone(&call), Box::pin(send())).await;
        reply.map_err(|error| {
            let mut failure = Failure::of(&error, &call.subject);
            let is_absent = call.subject.presence == Presence::Absent && !call.lane.has_answered();
            if failure.class == Class::Unreachable && is_absent {
                failure.class = Class::NotInRegion;
            }
            if matches!(failure.class, Class::TimedOut | Class::Unreachable | Class::NotInRegion) {
                call.lane.unanswered(started, &failure);
            }
            failure
        })
    }
}
