//! Posts news to a webhook. Its URL is a secret, and appears in no message.

use anyhow::Result;
use serde_json::Value;

use crate::finding::Report;
use crate::report::{chat, json_value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The JSON report, cut down to the news.
    Json,
    Slack,
    Teams,
}

impl Style {
    pub const NAMED: [(&str, Self); 3] =
        [("json", Self::Json), ("slack", Self::Slack), ("teams", Self::Teams)];

    /// Teams answers any JSON with success, and drops what is not a card.
    fn of_url(url: &str) -> Self {
        const TEAMS: [&str; 3] =
            [".webhook.office.com", ".logic.azure.com", ".api.powerplatform.com"];
        let host = url.split('/').nth(2).unwrap_or_default().split(':').next().unwrap_or_default();
        if host == "hooks.slack.com" {
            Self::Slack
        } else if TEAMS.iter().any(|end| host.ends_with(end)) {
            Self::Teams
        } else {
            Self::Json
        }
    }
}

pub fn post(url: &str, style: Option<Style>, news: &Report) -> Result<()> {
    let body = match style.unwrap_or_else(|| Style::of_url(url)) {
        Style::Json => json_value(news)?,
        Style::Slack => chat::slack(news),
        Style::Teams => chat::teams(news),
    };
    send(url, &body)
}

pub fn url(text: &str) -> Result<()> {
    let is_web = text.starts_with("https://") || text.starts_with("http://");
    is_web.then_some(()).ok_or_else(|| {
        anyhow::anyhow!(
            "the webhook of --notify is not a URL\nhint: write one that starts with https://"
        )
    })
}

#[cfg(feature = "webhook")]
fn send(url: &str, body: &Value) -> Result<()> {
    use std::time::Duration;

    const ATTEMPTS: u64 = 4;
    const MAX_WAIT_SECONDS: u64 = 60;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // A redirect would send the findings to a place that nobody named.
    let client = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .timeout(Duration::from_secs(15))
        .build()?;
    let mut attempt = 1;
    loop {
        let request =
            client.post(url).header("content-type", "application/json").body(body.to_string());
        let reply = runtime
            .block_on(async { request.send().await })
            .map_err(reqwest::Error::without_url)?;
        let status = reply.status();
        if status != reqwest::StatusCode::TOO_MANY_REQUESTS || attempt == ATTEMPTS {
            anyhow::ensure!(status.is_success(), "it answered HTTP {status}");
            return Ok(());
        }
        let asked = reply
            .headers()
            .get("retry-after")
            .and_then(|value| value.to_str().ok()?.trim().parse().ok());
        let seconds = asked.unwrap_or(attempt).min(MAX_WAIT_SECONDS);
        tracing::info!("the webhook is throttled; trying again in {seconds} s");
        std::thread::sleep(Duration::from_secs(seconds));
        attempt += 1;
    }
}

#[cfg(not(feature = "webhook"))]
fn send(_: &str, _: &Value) -> Result<()> {
    anyhow::bail!(
        "this poldrift was built without the `webhook` feature\n\
         hint: install it with the default features"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_tells_the_style() {
        for (url, style) in [
            ("https://hooks.slack.com/services/x", Style::Slack),
            ("https://contoso.webhook.office.com/webhookb2/x", Style::Teams),
            ("https://prod-01.westus.logic.azure.com:443/workflows/x", Style::Teams),
            ("https://example.com/hooks.slack.com/", Style::Json),
        ] {
            assert!(Style::of_url(url) == style, "{url}");
        }
    }
}
