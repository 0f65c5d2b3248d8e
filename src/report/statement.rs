//! Lays a changed statement out in lines, with the words that changed marked.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;

use super::line::{Line, Tone};
use crate::finding::Change;

/// Of a longer run of like words, the rest is counted.
const MAX_UNCHANGED_WORDS: usize = 4;
const MAX_CHANGED_WORDS: usize = 20;
const MAX_DEPTH: usize = 24;

/// A label, such as `Action` or `Condition StringLike aws:SourceArn`, and its values.
type Row = (String, Vec<String>);

pub fn lines(change: &Change) -> Vec<Line> {
    let [old, new] = change.values();
    let (sign, tone) = match (&old, &new) {
        (Some(_), Some(_)) => ("~ ", Tone::Plain),
        (Some(_), None) => ("- ", Tone::Removed),
        _ => ("+ ", Tone::Added),
    };
    let within = change.source.as_ref().map(|source| format!("  in {source}")).unwrap_or_default();
    let Some(shown) = new.as_ref().or(old.as_ref()) else { return Vec::new() };
    if !shown.is_object() {
        let head = Line::new(2, tone, sign);
        let head = match (&old, &new) {
            (Some(first), Some(second)) => marked(head, &[word(first)], &[word(second)]),
            _ => head.and(tone, word(shown)),
        };
        return vec![head.and(Tone::Faint, within)];
    }
    let [first, second] = [&old, &new].map(|side| rows(side.as_ref().unwrap_or(shown)));
    let effect = |side: &Option<Value>| {
        Vec::from_iter(side.as_ref().unwrap_or(shown).get("Effect").map(word))
    };
    let mut head = Line::new(2, tone, sign);
    head = if tone == Tone::Plain {
        marked(head, &effect(&old), &effect(&new))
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

    let [in_first, in_second] = [&first, &second].map(|rows| {
        rows.iter()
            .map(|(label, words)| (label.to_ascii_lowercase(), words))
            .collect::<HashMap<_, _>>()
    });
    for (label, words) in
        first.iter().filter(|(label, _)| !in_second.contains_key(&label.to_ascii_lowercase()))
    {
        lines.push(Line::new(
            6,
            Tone::Removed,
            format!("[-{}{}-]", heading(label), listed(words, MAX_CHANGED_WORDS)),
        ));
    }
    for (label, words) in &second {
        lines.push(match in_first.get(&label.to_ascii_lowercase()) {
            _ if tone != Tone::Plain => Line::new(
                6,
                tone,
                format!("{}{}", heading(label), listed(words, MAX_CHANGED_WORDS)),
            ),
            Some(old) => marked(Line::new(6, Tone::Plain, heading(label)), old, words),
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
        let key = |word: &String| if folds { word.to_ascii_lowercase() } else { word.clone() };
        words.iter().rev().map(|word| (key(word), word)).collect::<BTreeMap<_, _>>()
    });
    let groups = [(&old, &new, true), (&old, &new, false), (&new, &old, false)].map(
        |(own, other, is_shared)| {
            let chosen = own.iter().filter(|(key, _)| other.contains_key(*key) == is_shared);
            chosen.map(|(_, &word)| word.clone()).collect::<Vec<_>>()
        },
    );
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
