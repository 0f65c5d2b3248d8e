//! GET requests to ARM: with an api-version that it accepts, retried by the SDK, and paged.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use azure_core::http::{
    ClientOptions, Context, Method, Pipeline, PipelineSendOptions, Request, Transport, Url,
};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::api_versions::Collection;
use super::attempt::Attempt;
use super::failure::{Failure, Reply, without_addresses};
use super::login::Login;
use crate::fetch::azure::request::Access;
use crate::fetch::{MAX_PAGES, progress_bar};
use crate::policy::azure::{get, text};
use crate::util::Problem;
use crate::util::text::suggest;

const MAX_IN_FLIGHT: usize = 12;
/// The codes with which ARM refuses an api-version.
const VERSION_REFUSALS: [&str; 4] = [
    "InvalidApiVersionParameter",
    "NoRegisteredProviderFound",
    "InvalidResourceType",
    "UnsupportedApiVersion",
];

pub struct Client<'a> {
    access: &'a Access,
    endpoint: Url,
    pipeline: Pipeline,
    attempt: Arc<Attempt>,
    /// For each collection, how many of its api-versions ARM has refused.
    refused_versions: RefCell<BTreeMap<Collection, usize>>,
    permits: Semaphore,
    progress: indicatif::ProgressBar,
}

impl<'a> Client<'a> {
    pub async fn connect(access: &'a Access) -> Result<Self, Problem> {
        let names: Vec<_> = Collection::all().map(Collection::name).collect();
        if let Some(name) = access.api_versions.keys().find(|name| !names.contains(&name.as_str()))
        {
            let cause = format!("names the collection {name:?}, which poldrift does not read");
            return Err(Problem::about("`api_versions` in [azure]", cause, suggest(name, &names)));
        }
        let written = access
            .endpoint
            .clone()
            .unwrap_or_else(|| format!("https://{}", access.cloud.arm_host()));
        let endpoint = Url::parse(&written).map_err(|_| {
            Problem::about(format!("{written:?}"), "is not a URL", "check --azure-endpoint")
        })?;
        let host = endpoint.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost"
            || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback());
        if endpoint.scheme() != "https" && !is_local {
            return Err(Problem::about(endpoint, "would get the token unencrypted", "use https"));
        }
        let builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(access.timeout);
        let http = builder
            .build()
            .map_err(|error| Problem::read("Azure", std::io::Error::other(error)))?;
        let unreadable = |failure| Problem::read("Azure", std::io::Error::other(failure));
        let login = Login::new(access, &http).map_err(unreadable)?;
        login.token().await.map_err(unreadable)?;
        let attempt = Arc::new(Attempt {
            http,
            login,
            has_answered: AtomicBool::new(false),
            has_given_up: AtomicBool::new(false),
        });
        let options = ClientOptions {
            transport: Some(Transport::with_policy(attempt.clone())),
            ..ClientOptions::default()
        };
        Ok(Self {
            access,
            endpoint,
            pipeline: Pipeline::new(None, None, options, Vec::new(), Vec::new(), None),
            attempt,
            refused_versions: RefCell::default(),
            permits: Semaphore::new(MAX_IN_FLIGHT),
            progress: progress_bar("Azure"),
        })
    }

    /// An id goes in as path segments, so that it cannot change the host or the query.
    fn url(&self, path: &str, query: &[(&str, &str)]) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/').filter(|step| !step.is_empty()));
        }
        let pairs =
            query.iter().map(|(name, value)| format!("{name}={}", value.replace(['&', '#'], "")));
        url.set_query(Some(&pairs.collect::<Vec<_>>().join("&")));
        url
    }

    pub async fn get(&self, collection: Collection, path: &str) -> Reply<Value> {
        self.first_page(collection, path, None).await
    }

    pub async fn list(
        &self,
        collection: Collection,
        path: &str,
        filter: Option<&str>,
    ) -> Reply<Vec<Value>> {
        let Some(mut page) = self.first_page(collection, path, filter).await? else {
            return Ok(None);
        };
        let (mut items, mut seen) = (Vec::new(), BTreeSet::new());
        loop {
            items.append(
                page.get_mut("value").and_then(Value::as_array_mut).ok_or(Failure::Malformed)?,
            );
            let link = text(&page, "nextLink");
            if link.is_empty() {
                return Ok(Some(items));
            }
            // The token goes only to the endpoint that it is for.
            let next = Url::parse(link).ok().filter(|next| next.origin() == self.endpoint.origin());
            let next = next.ok_or(Failure::ForeignLink)?;
            if seen.len() == MAX_PAGES || !seen.insert(next.clone()) {
                return Err(Failure::EndlessList);
            }
            page = self.send(next).await?.ok_or(Failure::PageGone)?;
        }
    }

    fn versions(&self, collection: Collection) -> Vec<&str> {
        match self.access.api_versions.get(collection.name()) {
            Some(chosen) => vec![chosen.as_str()],
            None => collection.versions(self.access.cloud),
        }
    }

    fn refusals(&self, collection: Collection) -> usize {
        self.refused_versions.borrow().get(&collection).copied().unwrap_or(0)
    }

    /// The newest api-version that ARM has not refused.
    pub fn version(&self, collection: Collection) -> &str {
        self.versions(collection)[self.refusals(collection)]
    }

    async fn first_page(
        &self,
        collection: Collection,
        path: &str,
        filter: Option<&str>,
    ) -> Reply<Value> {
        let versions = self.versions(collection);
        loop {
            let position = self.refusals(collection);
            let mut query = vec![("api-version", versions[position])];
            query.extend(filter.map(|filter| ("$filter", filter)));
            if collection.expands_versions(versions[position]) {
                query.push(("$expand", "EffectiveDefinitionVersion"));
            }
            match self.send(self.url(path, &query)).await {
                Err(Failure::ApiVersion(_)) if position + 1 < versions.len() => {
                    tracing::info!(
                        "ARM refuses api-version {} of {}",
                        versions[position],
                        collection.name()
                    );
                    let mut refused = self.refused_versions.borrow_mut();
                    let count = refused.entry(collection).or_default();
                    *count = (*count).max(position + 1);
                }
                reply => return reply,
            }
        }
    }

    async fn send(&self, url: Url) -> Reply<Value> {
        // The permit is held while waiting, so that a throttled run slows down as a whole.
        let _permit = self.permits.acquire().await;
        self.progress.inc_length(1);
        let options = PipelineSendOptions { skip_checks: true, ..PipelineSendOptions::default() };
        let response = self
            .pipeline
            .send(&Context::new(), &mut Request::new(url, Method::Get), Some(options))
            .await;
        self.progress.inc(1);
        let reply = match response {
            Ok(response) => interpret(response.status().into(), response.body()),
            Err(error) => Err(failure_in(&error)),
        };
        if matches!(reply, Err(Failure::Server | Failure::Unreachable(_))) {
            self.attempt.has_given_up.store(true, Ordering::Relaxed);
        }
        reply
    }
}

/// The failure of the last attempt, which the pipeline has wrapped in errors of its own.
fn failure_in(error: &(dyn std::error::Error + 'static)) -> Failure {
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    causes.find_map(|cause| cause.downcast_ref::<Failure>().cloned()).unwrap_or(Failure::Malformed)
}

fn interpret(status: u16, bytes: &[u8]) -> Reply<Value> {
    let body = serde_json::from_slice::<Value>(bytes).unwrap_or_default();
    let code = without_addresses(text(get(&body, "error"), "code"));
    Err(match status {
        200 if body.is_object() => return Ok(Some(body)),
        200 => Failure::Malformed,
        400 | 404 if VERSION_REFUSALS.contains(&code.as_str()) => Failure::ApiVersion(code),
        404 if code.contains("NotFound") => return Ok(None),
        401 => Failure::Token(code),
        403 => Failure::Denied(code),
        429 => Failure::Throttled,
        408 | 500.. => Failure::Server,
        _ => Failure::Other {
            status,
            code,
            message: without_addresses(text(get(&body, "error"), "message")),
        },
    })
}
