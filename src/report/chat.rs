//! The report as a message for Slack or Microsoft Teams. Both get users' text only in fields that
//! they show as it is, and both refuse a message that is too large.

use serde_json::{Value, json};

use super::groups::groups;
use super::wording;
use crate::finding::Report;
use crate::util::hint;
use crate::util::text::{count, printable, shortened};

/// Slack takes 50 blocks, and folds a long message well before that.
const MAX_ITEMS: usize = 20;
/// Slack takes 3,000 characters in a block, after each `&` has become five.
const MAX_PART_LETTERS: usize = 500;
/// Teams takes 28 kB, counted in UTF-16, and the card's own JSON needs some of that.
const MAX_TEXT_BYTES: usize = 8_000;

/// One change, or one finding that is resolved.
struct Item {
    label: String,
    headline: String,
    details: String,
}

struct Message {
    title: String,
    /// Worst first.
    items: Vec<Item>,
    /// Counts what did not fit.
    rest: Option<String>,
}

impl Message {
    fn of(report: &Report) -> Self {
        let groups = groups(report, false);
        let changes = groups.iter().map(|group| {
            let lead = &group.lead;
            let facts = [
                Some(wording::subject(lead)),
                lead.changed_by.as_ref().map(wording::changed_by),
                lead.notes.first().map(|note| hint::on_one_line(note)),
                Some(format!("Fingerprint {}", lead.short_fingerprint())),
            ];
            let details: Vec<_> = facts
                .iter()
                .flatten()
                .map(|fact| shortened(&printable(fact), MAX_PART_LETTERS / 2))
                .collect();
            Item {
                label: wording::verdict(lead),
                headline: group.headline(report).text(),
                details: details.join("\n"),
            }
        });
        let resolved = wording::resolved(report).map(|gone| Item {
            label: "RESOLVED".to_owned(),
            headline: gone,
            details: String::new(),
        });
        let (mut items, mut bytes) = (Vec::new(), 0);
        for item in changes.chain(resolved).take(MAX_ITEMS) {
            let [headline, details] =
                [item.headline, item.details].map(|text| shortened(&text, MAX_PART_LETTERS));
            bytes += json!([&headline, &details]).to_string().len();
            if bytes > MAX_TEXT_BYTES {
                break;
            }
            items.push(Item { label: item.label, headline, details });
        }
        let left = groups.len() + report.resolved.len() - items.len();
        Self {
            title: format!("poldrift: {}", wording::summary(report)),
            items,
            rest: (left > 0).then(|| format!("… and {}", count(left, "more finding"))),
        }
    }
}

/// Block Kit. `text` is what notifications show.
pub fn slack(report: &Report) -> Value {
    // Angle brackets are how Slack writes links and mentions.
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let plain = |text: &str| json!({ "type": "plain_text", "text": escaped(text), "emoji": false });
    let Message { title, items, rest } = Message::of(report);
    let mut blocks = vec![json!({ "type": "header", "text": plain(&shortened(&title, 150)) })];
    let mut lines = vec![title];
    for Item { label, headline, details } in items {
        let line = format!("{label}  {headline}");
        blocks.push(json!({ "type": "section", "text": plain(&line) }));
        if !details.is_empty() {
            blocks.push(json!({ "type": "context", "elements": [plain(&details)] }));
        }
        lines.push(line);
    }
    blocks.extend(rest.as_deref().map(|rest| json!({ "type": "section", "text": plain(rest) })));
    lines.extend(rest);
    json!({
        "text": escaped(&lines.join("\n")),
        "blocks": blocks,
        "mrkdwn": false,
        "parse": "none",
        "unfurl_links": false,
        "unfurl_media": false,
    })
}

/// An Adaptive Card. A `TextRun` shows its text as it is, where a `TextBlock` would read Markdown.
pub fn teams(report: &Report) -> Value {
    // Two braces start one of the card's date functions.
    let run = |text: &str, weight: &str| json!({ "type": "TextRun", "text": text.replace("{{", "{ {"), "weight": weight });
    let block = |runs: Vec<Value>| json!({ "type": "RichTextBlock", "inlines": runs });
    let Message { title, items, rest } = Message::of(report);
    let mut body = vec![block(vec![run(&title, "Bolder")])];
    for Item { label, headline, details } in items {
        body.push(block(vec![
            run(&format!("{label}  "), "Bolder"),
            run(&format!("{headline}\n{details}"), "Default"),
        ]));
    }
    body.extend(rest.map(|rest| block(vec![run(&rest, "Default")])));
    let card = json!({
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "msteams": { "width": "Full" },
        "body": body,
    });
    json!({
        "type": "message",
        "attachments": [{ "contentType": "application/vnd.microsoft.card.adaptive", "content": card }],
    })
}
