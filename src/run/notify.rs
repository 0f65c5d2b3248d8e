//! Posts news to a webhook. Its URL is a secret, and appears in no message.

use anyhow::Result;
use serde_json::{Value, json};

use crate::finding::Report;
use crate::report::wording;
use crate::util::text::{count, shortened};

/// Slack cuts a message off at 40,000 characters, and folds a long one well before.
const MAX_SLACK_FINDINGS: usize = 15;
const MAX_SLACK_LETTERS: usize = 800;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The JSON report, cut down to the news
    Json,
    Slack,
}

pub fn url(text: &str) -> Result<()> {
    let is_web = text.starts_with("https://") || text.starts_with("http://");
    is_web.then_some(()).ok_or_else(|| {
        anyhow::anyhow!("the webhook of --notify is not a URL; write one that starts with https://")
    })
}

pub fn post(url: &str, style: Option<Style>, report: &Report) -> Result<()> {
    let mut news = Report { findings: report.news().cloned().collect(), ..report.clone() };
    news.sum_up();
    let is_slack = style
        .map_or_else(|| url.starts_with("https://hooks.slack.com/"), |style| style == Style::Slack);
    send(url, &if is_slack { slack(&news) } else { serde_json::to_value(&news)? })
}

fn slack(news: &Report) -> Value {
    let findings = news.notable(false);
    let mut parts = vec![format!("poldrift: {}", wording::summary(news))];
    parts.extend(
        findings
            .iter()
            .take(MAX_SLACK_FINDINGS)
            .map(|finding| shortened(&wording::plain(finding, news.command), MAX_SLACK_LETTERS)),
    );
    if findings.len() > MAX_SLACK_FINDINGS {
        parts.push(format!("… and {}", count(findings.len() - MAX_SLACK_FINDINGS, "more finding")));
    }
    parts.extend(
        wording::resolved(news)
            .take(MAX_SLACK_FINDINGS)
            .map(|gone| format!("RESOLVED  {}", shortened(&gone, MAX_SLACK_LETTERS))),
    );
    // Angle brackets are how Slack writes links and mentions.
    let text = parts.join("\n\n").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    json!({
        "text": text,
        "mrkdwn": false,
        "parse": "none",
        "unfurl_links": false,
        "unfurl_media": false,
    })
}

#[cfg(feature = "webhook")]
fn send(url: &str, body: &Value) -> Result<()> {
    use std::time::Duration;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // A redirect would send the findings to a place that nobody named.
    let client = reqwest::Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .timeout(Duration::from_secs(15))
        .build()?;
    let reply = runtime.block_on(async {
        client
            .post(url)
            .header("content-type", "application/json")
            .body(body.to_string())
            .send()
            .await
    });
    let status = reply.map_err(reqwest::Error::without_url)?.status();
    anyhow::ensure!(status.is_success(), "it answered HTTP {status}");
    Ok(())
}

#[cfg(not(feature = "webhook"))]
fn send(_: &str, _: &Value) -> Result<()> {
    anyhow::bail!(
        "this poldrift was built without the `webhook` feature; install it with the default \
         features"
    )
}
