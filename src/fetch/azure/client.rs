//! GET requests to Azure Resource Manager: signed in, retried and paged.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use azure_core::cloud::{CloudConfiguration, CustomConfiguration};
use azure_core::credentials::{Secret, TokenCredential};
use azure_core::http::ClientOptions;
use azure_identity as identity;
use reqwest::Url;
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::fetch::{AzureAccess, MAX_PAGES, MAX_REPLY_BYTES};
use crate::policy::azure::{get, text};

const MAX_IN_FLIGHT: usize = 12;
const MAX_ATTEMPTS: u32 = 10;
const MAX_TIMEOUTS: u32 = 2;
const MAX_WAIT: Duration = Duration::from_mins(2);

/// `None` is "not there". An error is a message that names no caller.
pub type Reply<T> = Result<Option<T>, String>;

pub struct Client {
    endpoint: Url,
    token: String,
    http: reqwest::Client,
    permits: Semaphore,
    pub progress: indicatif::ProgressBar,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn without_addresses(message: &str) -> String {
    static ADDRESS: LazyLock<Option<regex::Regex>> =
        LazyLock::new(|| regex::Regex::new(r#"[^\s'"<>(]+@[^\s'"<>),]+"#).ok());
    crate::util::text::shortened(
        &ADDRESS
            .as_ref()
            .map(|address| address.replace_all(message, "(address)"))
            .unwrap_or_default(),
        400,
    )
}

async fn sign_in(access: &AzureAccess) -> Result<String> {
    if let Some(token) = variable("AZURE_ACCESS_TOKEN") {
        return Ok(token.trim().to_owned());
    }
    let (arm, sign_in) = access.cloud.hosts();
    let mut cloud = CustomConfiguration::default();
    cloud.authority_host =
        variable("AZURE_AUTHORITY_HOST").unwrap_or_else(|| format!("https://{sign_in}"));
    let client_options = ClientOptions {
        cloud: Some(Arc::new(CloudConfiguration::Custom(cloud))),
        ..ClientOptions::default()
    };
    let credential: Arc<dyn TokenCredential> = match [
        "AZURE_TENANT_ID",
        "AZURE_CLIENT_ID",
        "AZURE_CLIENT_SECRET",
        "AZURE_FEDERATED_TOKEN_FILE",
    ]
    .map(variable)
    {
        // This contacts the instance metadata address, so it is never tried unasked.
        [_, client, ..] if access.managed_identity => {
            let options = identity::ManagedIdentityCredentialOptions {
                user_assigned_id: client.map(identity::UserAssignedId::ClientId),
                ..Default::default()
            };
            identity::ManagedIdentityCredential::new(Some(options))?
        }
        [Some(tenant), Some(client), Some(secret), _] => identity::ClientSecretCredential::new(
            &tenant,
            client,
            Secret::new(secret),
            Some(identity::ClientSecretCredentialOptions { client_options }),
        )?,
        [Some(_), Some(_), _, Some(_)] => {
            let credential_options = identity::ClientAssertionCredentialOptions { client_options };
            identity::WorkloadIdentityCredential::new(Some(
                identity::WorkloadIdentityCredentialOptions {
                    credential_options,
                    ..Default::default()
                },
            ))?
        }
        _ => identity::AzureCliCredential::new(None)?,
    };
    let token = tokio::time::timeout(
        access.timeout * 2,
        credential.get_token(&[&format!("https://{arm}/.default")], None),
    )
    .await??;
    Ok(token.token.secret().to_owned())
}

impl Client {
    pub async fn connect(access: &AzureAccess) -> Result<Self> {
        let endpoint = access
            .endpoint
            .clone()
            .unwrap_or_else(|| format!("https://{}", access.cloud.hosts().0));
        let endpoint = Url::parse(&endpoint)
            .with_context(|| format!("{endpoint:?} is not a URL; check --azure-endpoint"))?;
        let host = endpoint.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost"
            || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback());
        ensure!(
            endpoint.scheme() == "https" || is_local,
            "{endpoint} would get the token unencrypted; use https"
        );
        let token = sign_in(access).await.map_err(|error| {
            let cause = without_addresses(error.to_string().lines().next().unwrap_or_default());
            anyhow!(
                "cannot sign in to Azure ({cause}); run `az login`, or set AZURE_ACCESS_TOKEN, or \
                 AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"
            )
        })?;
        let http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(access.timeout)
            .build()?;
        Ok(Self {
            endpoint,
            token,
            http,
            permits: Semaphore::new(MAX_IN_FLIGHT),
            progress: crate::fetch::progress_bar("Azure"),
        })
    }

    /// An id goes in as path segments, so that it cannot change the host or the query.
    fn url(&self, path: &str, query: &[(&str, &str)]) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/').filter(|step| !step.is_empty()));
        }
        let encoded =
            query.iter().map(|(name, value)| format!("{name}={}", value.replace(['&', '#'], "")));
        url.set_query(Some(&encoded.collect::<Vec<_>>().join("&")));
        url
    }

    pub async fn get(&self, path: &str, query: &[(&str, &str)]) -> Reply<Value> {
        self.fetch(self.url(path, query)).await
    }

    pub async fn list(&self, path: &str, query: &[(&str, &str)]) -> Reply<Vec<Value>> {
        let (mut url, mut items, mut seen) =
            (self.url(path, query), Vec::new(), std::collections::BTreeSet::new());
        while seen.len() < MAX_PAGES && seen.insert(url.clone()) {
            let Some(mut page) = self.fetch(url).await? else {
                return if seen.len() == 1 {
                    Ok(None)
                } else {
                    Err("a later page of a list was not found; try again".to_owned())
                };
            };
            items.append(
                page.get_mut("value")
                    .and_then(Value::as_array_mut)
                    .ok_or("ARM's reply is not a list; check --azure-endpoint and any proxy")?,
            );
            let Some(next) = Some(text(&page, "nextLink")).filter(|next| !next.is_empty()) else {
                return Ok(Some(items));
            };
            // The token goes only to the endpoint that it is for.
            url = Url::parse(next)
                .ok()
                .filter(|next| next.origin() == self.endpoint.origin())
                .ok_or("a nextLink leads to another host, and was not followed")?;
        }
        Err("the pages of a list do not end; check --azure-endpoint and any proxy".to_owned())
    }

    async fn fetch(&self, url: Url) -> Reply<Value> {
        // The permit is held while waiting, so that a throttled run slows down as a whole.
        let _permit = self.permits.acquire().await;
        self.progress.inc_length(1);
        let (mut attempts, mut timeouts) = (0, 0);
        let reply = loop {
            let (message, wait) = match self.attempt(url.clone()).await {
                Ok(Ok(reply)) => break reply,
                Ok(Err(busy)) => busy,
                Err(error) if error.is_timeout() => {
                    timeouts += 1;
                    (
                        "a request to ARM timed out; check the network, or raise --timeout"
                            .to_owned(),
                        None,
                    )
                }
                Err(_) => (
                    format!(
                        "cannot reach {}; check the network and --azure-endpoint",
                        self.endpoint
                    ),
                    None,
                ),
            };
            attempts += 1;
            if attempts == MAX_ATTEMPTS
                || timeouts == MAX_TIMEOUTS
                || wait.is_some_and(|wait| wait > MAX_WAIT)
            {
                break Err(message);
            }
            tokio::time::sleep(wait.unwrap_or_else(|| {
                Duration::from_millis(20 << attempts.min(4)).mul_f32(0.5 + fastrand::f32())
            }))
            .await;
        };
        self.progress.inc(1);
        reply
    }

    /// The inner error asks for another try: a message, and how long ARM says to wait.
    async fn attempt(
        &self,
        url: Url,
    ) -> reqwest::Result<Result<Reply<Value>, (String, Option<Duration>)>> {
        let mut reply = self.http.get(url).bearer_auth(&self.token).send().await?;
        let status = reply.status().as_u16();
        let wait = reply
            .headers()
            .get("retry-after")
            .and_then(|seconds| seconds.to_str().ok()?.trim().parse().ok())
            .map(Duration::from_secs);
        let mut bytes = Vec::new();
        while let Some(chunk) = reply.chunk().await? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Ok(Ok(Err(format!(
                    "a reply is larger than {} MiB; check --azure-endpoint and any proxy",
                    MAX_REPLY_BYTES >> 20
                ))));
            }
        }
        let body = serde_json::from_slice::<Value>(&bytes).unwrap_or_default();
        let code = without_addresses(text(get(&body, "error"), "code"));
        Ok(Ok(match status {
            200 if body.is_object() => Ok(Some(body)),
            200 => Err("ARM's reply is malformed; check --azure-endpoint and any proxy".to_owned()),
            404 if code.contains("NotFound") => Ok(None),
            401 => Err(format!(
                "Azure does not accept the token ({code}); run `az login`, or renew \
                 AZURE_ACCESS_TOKEN"
            )),
            // Its own text names the caller, and it never proves that the thing is absent.
            403 => Err(format!("access denied ({code}); grant the Reader role at that scope")),
            429 => {
                return Ok(Err((
                    "ARM throttles the requests, and stayed so; try again later".to_owned(),
                    wait,
                )));
            }
            408 | 500.. => {
                return Ok(Err((
                    "ARM keeps failing with a server error; try again later".to_owned(),
                    wait,
                )));
            }
            _ => Err(format!(
                "ARM answered HTTP {status} {code}: {}",
                without_addresses(text(get(&body, "error"), "message"))
            )),
        }))
    }
}
