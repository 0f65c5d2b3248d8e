//! One account in one region: its clients, and requests that are paced, retried and paged.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::error::Error;
use std::rc::Rc;
use std::time::Duration;

use aws_config::SdkConfig;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use indicatif::ProgressBar;
use tokio::sync::Semaphore;

use super::failure::{Class, Failure, Reply};
use super::pace::Pace;
use crate::fetch::MAX_PAGES;
use crate::inventory::aws::{Content, Document};

const MAX_IN_FLIGHT: usize = 48;
const MAX_ATTEMPTS: u32 = 12;
const MAX_TIMEOUTS: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(25);

/// What all sites share.
pub struct Traffic {
    pub progress: ProgressBar,
    permits: Semaphore,
    timeout: Duration,
}

impl Traffic {
    pub fn new(timeout: Duration) -> Self {
        Self {
            progress: crate::fetch::progress_bar("AWS"),
            permits: Semaphore::new(MAX_IN_FLIGHT),
            timeout,
        }
    }
}

pub struct RegionClient {
    pub config: SdkConfig,
    /// Whose credentials these are, for messages.
    caller: String,
    traffic: Rc<Traffic>,
    pace: Pace,
    clients: RefCell<foldhash::HashMap<TypeId, Box<dyn Any>>>,
}

/// A name that a listing gave.
pub struct Listed {
    pub name: String,
    pub arn: Option<String>,
    /// Where a bucket is.
    pub region: Option<String>,
    pub aws_owned: bool,
}

impl Listed {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), arn: None, region: None, aws_owned: false }
    }
}

impl RegionClient {
    pub fn new(config: SdkConfig, caller: String, traffic: Rc<Traffic>) -> Self {
        Self { config, caller, traffic, pace: Pace::default(), clients: RefCell::default() }
    }

    pub fn client<C: Clone + 'static>(&self, new: fn(&SdkConfig) -> C) -> C {
        let mut clients = self.clients.borrow_mut();
        let held =
            clients.get(&TypeId::of::<C>()).and_then(|client| client.downcast_ref()).cloned();
        held.unwrap_or_else(|| {
            let client = new(&self.config);
            clients.insert(TypeId::of::<C>(), Box::new(client.clone()));
            client
        })
    }

    /// Sends a request until it has an answer. The SDK's own retries are off, since they would not
    /// keep to the rates, and give up early when many requests fail at once.
    pub async fn call<T, E, F>(&self, action: &'static str, send: impl Fn() -> F) -> Reply<T>
    where
        E: ProvideErrorMetadata + Error + 'static,
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    {
        let region = self.config.region().map_or("", AsRef::as_ref);
        // IAM assembles a page of the bulk read slowly.
        let timeout = self.traffic.timeout
            * if action == "iam:GetAccountAuthorizationDetails" { 3 } else { 1 };
        self.traffic.progress.inc_length(1);
        let (mut attempts, mut timeouts) = (0, 0);
        let reply = loop {
            let permit = self.traffic.permits.acquire().await;
            self.pace.wait(action, region).await;
            let failure = match tokio::time::timeout(timeout, Box::pin(send())).await {
                Ok(Ok(output)) => break Ok(output),
                Ok(Err(error)) => {
                    Failure::of(&error, action, &self.caller, self.config.endpoint_url())
                }
                Err(_) => Failure::timed_out(action),
            };
            drop(permit);
            attempts += 1;
            timeouts += u32::from(failure.class == Class::TimedOut);
            let longest = match failure.class {
                _ if attempts == MAX_ATTEMPTS || timeouts == MAX_TIMEOUTS => break Err(failure),
                Class::Throttled => Duration::from_secs(3),
                Class::Transient | Class::TimedOut => Duration::from_millis(400),
                _ => break Err(failure),
            };
            tokio::time::sleep(
                (FIRST_BACKOFF * (1 << attempts)).min(longest).mul_f32(0.5 + fastrand::f32() / 2.0),
            )
            .await;
        };
        self.traffic.progress.inc(1);
        reply
    }

    /// The items of all pages. `split` gives those of one, or `None` if it is malformed, and the
    /// token of the next. An empty page may have a next one.
    pub async fn pages<I, T, E, F>(
        &self,
        action: &'static str,
        send: impl Fn(Option<String>) -> F,
        split: impl Fn(T) -> (Option<Vec<I>>, Option<String>),
    ) -> Reply<Vec<I>>
    where
        E: ProvideErrorMetadata + Error + 'static,
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    {
        let (mut items, mut token, mut seen) = (Vec::new(), None, foldhash::HashSet::default());
        while seen.len() < MAX_PAGES && seen.insert(token.clone()) {
            let (page, next) = split(self.call(action, || send(token.clone())).await?);
            items.extend(page.ok_or_else(|| Failure::malformed(action))?);
            token = next.filter(|next| !next.is_empty());
            if token.is_none() {
                return Ok(items);
            }
        }
        Err(Failure::new(
            Class::Final,
            format!("the pages of {action} do not end; check AWS_ENDPOINT_URL and any proxy"),
        ))
    }
}

pub fn policy(text: &str) -> Content {
    Content::Policy(Document::new(text, "the live policy"))
}

/// The policy that a reply must hold.
pub fn required(text: Option<&str>, action: &str) -> Reply<Content> {
    text.filter(|text| !text.trim().is_empty())
        .map(policy)
        .ok_or_else(|| Failure::malformed(action))
}

/// The policy that a reply may hold.
pub fn optional(text: Option<&str>) -> Content {
    text.filter(|text| !text.trim().is_empty()).map_or(Content::NoPolicy, policy)
}

/// A resource's own policy and those that a share added, as the one document that they amount to.
pub fn with_shares(own: Content, shares: Vec<(String, String)>) -> crate::inventory::aws::Entry {
    let notes = shares
        .iter()
        .map(|(name, _)| {
            format!(
                "the live side includes the read-only policy {name}, which sharing the resource \
                 adds"
            )
        })
        .collect();
    let own_text = if let Content::Policy(document) = &own { Some(&*document.text) } else { None };
    let texts = own_text.into_iter().chain(shares.iter().map(|(_, text)| text.as_str()));
    let statements = texts.map(|text| {
        Some(crate::util::json::Node::parse(text).ok()?.get("Statement")?.one_or_many())
    });
    let content = match statements.collect::<Option<Vec<_>>>() {
        _ if shares.is_empty() => own,
        Some(statements) => {
            let statements: Vec<_> =
                statements.concat().iter().map(|statement| statement.text()).collect();
            policy(&format!(r#"{{"Version":"2012-10-17","Statement":[{}]}}"#, statements.join(",")))
        }
        None => Content::ReadFailed("one of its live policies is not a policy document".to_owned()),
    };
    crate::inventory::aws::Entry { notes, ..content.into() }
}
