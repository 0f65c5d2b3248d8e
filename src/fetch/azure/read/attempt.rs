//! One attempt at one request. The Azure SDK's pipeline calls this, and does the retrying.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use azure_core::error::{Error, ErrorKind};
use azure_core::http::headers::{Headers, RETRY_AFTER};
use azure_core::http::policies::{Policy, PolicyResult, RetryPolicyCount};
use azure_core::http::{AsyncRawResponse, Context, Request, Url};

use super::failure::Failure;
use super::login::Login;
use crate::fetch::MAX_REPLY_BYTES;

/// A longer `Retry-After` is not waited for.
const MAX_WAIT_SECONDS: u64 = 120;
/// An endpoint that has never answered is more likely mistyped than busy.
const RETRIES_BEFORE_FIRST_ANSWER: u32 = 2;

#[derive(Debug)]
pub struct Attempt {
    pub http: reqwest::Client,
    pub login: Login,
    pub has_answered: AtomicBool,
    /// Set once a request has used up its retries, and cleared by the next success. Meanwhile no
    /// request is retried, so that an outage costs the wait once, and not for every request.
    pub has_given_up: AtomicBool,
}

/// An error that the pipeline does not retry.
fn last(failure: Failure) -> Error {
    Error::new(ErrorKind::Other, failure)
}

impl Attempt {
    /// Sends the request, and once more with a new token if ARM refuses the first.
    async fn signed(&self, url: &Url) -> Result<reqwest::Response, Failure> {
        let send = async |token: &str| {
            self.http
                .get(url.clone())
                .bearer_auth(token)
                .send()
                .await
                .map_err(|error| lost(&error, url))
        };
        let token = self.login.token().await?;
        let reply = send(token.secret()).await?;
        if reply.status() == reqwest::StatusCode::UNAUTHORIZED && self.login.discard(&token).await {
            tracing::info!("ARM refused the token, so it is renewed");
            return send(self.login.token().await?.secret()).await;
        }
        Ok(reply)
    }

    async fn exchange(&self, url: &Url) -> Result<AsyncRawResponse, Failure> {
        let mut reply = self.signed(url).await?;
        self.has_answered.store(true, Ordering::Relaxed);
        let status = reply.status();
        tracing::debug!("GET {url}: {status}");
        let mut headers = Headers::new();
        if let Some(wait) = reply.headers().get("retry-after").and_then(|value| value.to_str().ok())
        {
            if !status.is_success()
                && wait.trim().parse::<u64>().is_ok_and(|seconds| seconds > MAX_WAIT_SECONDS)
            {
                return Err(Failure::Throttled);
            }
            headers.insert(RETRY_AFTER, wait.trim().to_owned());
        }
        if status.is_success() {
            self.has_given_up.store(false, Ordering::Relaxed);
        } else if status.is_server_error() && self.has_given_up.load(Ordering::Relaxed) {
            return Err(Failure::Server);
        }
        let mut bytes = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(|error| lost(&error, url))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(Failure::TooLarge);
            }
        }
        Ok(AsyncRawResponse::from_bytes(status.as_u16().into(), headers, bytes))
    }
}

fn lost(error: &reqwest::Error, url: &Url) -> Failure {
    if error.is_timeout() {
        Failure::Timeout
    } else {
        Failure::Unreachable(format!("{}/", url.origin().ascii_serialization()))
    }
}

#[async_trait::async_trait]
impl Policy for Attempt {
    async fn send(
        &self,
        context: &Context,
        request: &mut Request,
        _: &[Arc<dyn Policy>],
    ) -> PolicyResult {
        let retries = context.value::<RetryPolicyCount>().map_or(0, |count| **count);
        if retries > 0 {
            tracing::info!("retry {retries} of GET {}", request.url().path());
        }
        self.exchange(request.url()).await.map_err(|failure| {
            let is_worth_retrying = match failure {
                Failure::Timeout => retries == 0,
                Failure::Unreachable(_) => {
                    self.has_answered.load(Ordering::Relaxed)
                        || retries < RETRIES_BEFORE_FIRST_ANSWER
                }
                _ => false,
            };
            if is_worth_retrying && !self.has_given_up.load(Ordering::Relaxed) {
                Error::new(ErrorKind::Io, failure)
            } else {
                last(failure)
            }
        })
    }
}
