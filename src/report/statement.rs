//! Lays a changed statement out in lines, with the words that changed marked.

use serde_json::Value;
use similar::{Algorithm, ChangeTag, capture_diff_slices};

use super::story::{Line, Tone};
use crate::compare::Change;

/// Of a longer run of like words, the rest is counted.
const MAX_UNCHANGED_WORDS: usize = 4;
const MAX_CHANGED_WORDS: usize = 20;
const MAX_DEPTH: usize = 24;

/// A label, such as `Action` or `Condition StringLike aws:SourceArn`, and its values.
type Row = (String, Vec<String>);

pub fn lines(change: &Change) -> Vec<Line> {
    let (sign, tone) = match (&change.first, &change.second) {
        (Some(_), Some(_)) => ("~ ", Tone::Plain),
        (Some(_), None) => ("- ", Tone::Removed),
        _ => ("+ ", Tone::Added),
    };
    let within = change.source.as_ref().map(|source| format!("  in {source}")).unwrap_or_default();
    let Some(shown) = change.second.as_ref().or(change.first.as_ref()) else { return Vec::new() };
    if !shown.is_object() {
        let head = Line::new(2, tone, sign);
        let head = match (&change.first, &change.second) {
            (Some(first), Some(second)) => marked(head, &[word(first)], &[word(second)]),
            _ => head.and(tone, word(shown)),
        };
        return vec![head.and(Tone::Faint, within)];
    }
    let [first, second] =
        [&change.first, &change.second].map(|side| rows(side.as_ref().unwrap_or(shown)));
    let effect = |side: &Option<Value>| {
        Vec::from_iter(side.as_ref().unwrap_or(shown).get("Effect").map(word))
    };
    let mut head = Line::new(2, tone, sign);
    head = if tone == Tone::Plain {
        marked(head, &effect(&change.first), &effect(&change.second))
    } else {
        head.and(tone, effect(&None).concat())
    };
    let sid = shown
        .get("Sid")
        .map(word)
        .filter(|sid| !sid.is_empty())
        .map(|sid| format!(" ({sid})"))
        .unwrap_or_default();
    let mut lines = vec![head.and(tone, sid).and(Tone::Faint, within)];

    let find = |rows: &'_ [Row], label: &str| {
        rows.iter()
            .find(|(other, _)| other.eq_ignore_ascii_case(label))
            .map(|(_, words)| words.clone())
    };
    for (label, words) in first.iter().filter(|(label, _)| find(&second, label).is_none()) {
        lines.push(Line::new(
            6,
            Tone::Removed,
            format!("[-{}{}-]", heading(label), listed(words, MAX_CHANGED_WORDS)),
        ));
    }
    for (label, words) in &second {
        lines.push(match find(&first, label) {
            _ if tone != Tone::Plain => Line::new(
                6,
                tone,
                format!("{}{}", heading(label), listed(words, MAX_CHANGED_WORDS)),
            ),
            Some(old) => marked(Line::new(6, Tone::Plain, heading(label)), &old, words),
            None => Line::new(
                6,
                Tone::Added,
                format!("{{+{}{}+}}", heading(label), listed(words, MAX_CHANGED_WORDS)),
            ),
        });
    }
    lines
}

fn heading(label: &str) -> String {
    format!("{label:<9}  ")
}

fn word(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn rows(statement: &Value) -> Vec<Row> {
    fn flatten(label: String, value: &Value, depth: usize, rows: &mut Vec<Row>) {
        match value {
            Value::Object(members) if depth < MAX_DEPTH => {
                for (name, value) in members
                    .iter()
                    .filter(|(name, _)| depth > 0 || !matches!(name.as_str(), "Sid" | "Effect"))
                {
                    let label = if depth == 0 {
                        name.clone()
                    } else {
                        format!(
                            "{}{name}",
                            if depth == 1 { heading(&label) } else { format!("{label} ") }
                        )
                    };
                    flatten(label, value, depth + 1, rows);
                }
            }
            Value::Array(items) => rows.push((label, items.iter().map(word).collect())),
            other => rows.push((label, vec![word(other)])),
        }
    }
    let mut rows = Vec::new();
    flatten(String::new(), statement, 0, &mut rows);
    // Terraform sorts elements by name; people read who, what, where and when.
    let order = ["Principal", "Action", "Resource", "Condition"];
    rows.sort_by_key(|(label, _)| {
        order.iter().position(|element| label.trim_start_matches("Not").starts_with(element))
    });
    rows
}

fn listed(words: &[String], most: usize) -> String {
    match words.split_at_checked(most).filter(|(_, rest)| rest.len() > 1) {
        Some((shown, rest)) => format!("{}, … {} more", shown.join(", "), rest.len()),
        None => words.join(", "),
    }
}

/// Appends the words of `new`, with what it lacks of `old` and what it adds marked.
fn marked(mut line: Line, old: &[String], new: &[String]) -> Line {
    // Order means nothing in a list, and case nothing in an action, so neither is marked.
    let folds = line.text().contains("Action ");
    let [old, new] = [old, new].map(|words| {
        let mut keyed: Vec<_> = words
            .iter()
            .map(|word| (if folds { word.to_ascii_lowercase() } else { word.clone() }, word))
            .collect();
        keyed.sort();
        keyed.dedup_by(|a, b| a.0 == b.0);
        keyed.into_iter().unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let mut groups = [Vec::new(), Vec::new(), Vec::new()];
    for operation in capture_diff_slices(Algorithm::Patience, &old.0, &new.0) {
        for change in operation.iter_changes(&old.1, &new.1) {
            let group = [ChangeTag::Equal, ChangeTag::Delete]
                .iter()
                .position(|&tag| tag == change.tag())
                .unwrap_or(2);
            groups[group].push(change.value().clone());
        }
    }
    let forms = [
        (Tone::Plain, "", "", MAX_UNCHANGED_WORDS),
        (Tone::Removed, "[-", "-]", MAX_CHANGED_WORDS),
        (Tone::Added, "{+", "+}", MAX_CHANGED_WORDS),
    ];
    let mut separator = "";
    for (words, (tone, open, close, most)) in
        groups.iter().zip(forms).filter(|(words, _)| !words.is_empty())
    {
        line = line
            .and(Tone::Plain, separator)
            .and(tone, format!("{open}{}{close}", listed(words, most)));
        separator = " ";
    }
    line
}
