//! Completes a guess at a policy that is known only after apply.
//!
//! Whatever the guess leaves open is assumed to stay as it was. So a difference that remains comes
//! from what the plan does know, and a harmless change raises no alarm.

use serde_json::{Value, json};

use crate::inventory::aws::{Content, Document, Guess, PLACEHOLDER};

/// The document to compare in place of an unknown one, whose other version is `counterpart`.
pub fn document(guess: Option<&Guess>, counterpart: Option<&Content>) -> Option<Document> {
    let other =
        if let Some(Content::Policy(document)) = counterpart { Some(document) } else { None };
    let (guessed, partial) = match guess {
        Some(Guess { content: Content::Policy(guessed), partial, .. }) => (guessed, *partial),
        Some(_) => return None,
        None => return other.cloned(),
    };
    if !partial && !guessed.text.contains(PLACEHOLDER) {
        return Some(guessed.clone());
    }
    let known = other.map(statements).unwrap_or_default();
    let mut completed: Vec<Value> = known.iter().filter(|_| partial).cloned().collect();
    for statement in statements(guessed) {
        let is_open = statement.to_string().contains(PLACEHOLDER);
        let mut alike: Vec<_> =
            known.iter().filter(|other| is_open && could_be(&statement, other)).cloned().collect();
        if alike.is_empty()
            && known.is_empty()
            && statement["Effect"] == "Deny"
            && statement["Condition"].to_string().contains(PLACEHOLDER)
        {
            // A new Deny that hangs on an unknown value is not counted on to fence a grant in.
            continue;
        }
        if alike.is_empty() {
            let same_sid = known.iter().find(|other| {
                is_open && other.get("Sid").is_some() && other.get("Sid") == statement.get("Sid")
            });
            alike.push(same_sid.map_or(statement.clone(), |other| filled(&statement, other)));
        }
        completed.extend(alike);
    }
    for statement in &mut completed {
        // In a resource policy, an unknown resource that is granted is the resource itself.
        if statement["Effect"] == "Allow"
            && statement.get("Principal").is_some()
            && entries(&statement["Resource"]).iter().any(is_placeholder)
        {
            statement["Resource"] = "*".into();
        }
    }
    let text = json!({ "Version": "2012-10-17", "Statement": completed }).to_string();
    let sensitive = guessed.sensitive || other.is_some_and(|other| other.sensitive);
    Some(Document { sensitive, ..Document::new(text, guessed.place.clone()) })
}

fn statements(document: &Document) -> Vec<Value> {
    let mut root: Value = serde_json::from_str(&document.text).unwrap_or_default();
    root.get_mut("Statement")
        .map(|statements| entries(&statements.take()).to_vec())
        .unwrap_or_default()
}

fn entries(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn is_placeholder(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains(PLACEHOLDER))
}

/// Whether some values for the placeholders make `guessed` the same as `known`.
fn could_be(guessed: &Value, known: &Value) -> bool {
    let same =
        |a: &Value, b: &Value| a == b || b.as_str().is_none() && a.as_str() == Some(&b.to_string());
    match (guessed, known) {
        (Value::Object(guessed), Value::Object(known)) => {
            let mut names = guessed.keys().chain(known.keys()).filter(|name| *name != "Sid");
            names.all(|name| {
                guessed.get(name).zip(known.get(name)).is_some_and(|(a, b)| could_be(a, b))
            })
        }
        _ => {
            let (guessed, known) = (entries(guessed), entries(known));
            let is_open = guessed.iter().any(is_placeholder);
            guessed
                .iter()
                .all(|entry| is_placeholder(entry) || known.iter().any(|other| same(entry, other)))
                && (is_open
                    || known.iter().all(|other| guessed.iter().any(|entry| same(entry, other))))
        }
    }
}

/// `guessed`, with the values of `known` wherever it has placeholders.
fn filled(guessed: &Value, known: &Value) -> Value {
    match guessed {
        Value::Object(members) => {
            let fill = |(name, value): (&String, &Value)| {
                (name.clone(), known.get(name).map_or(value.clone(), |other| filled(value, other)))
            };
            Value::Object(members.iter().map(fill).collect())
        }
        _ if entries(guessed).iter().any(is_placeholder) && !known.is_object() => {
            let given = entries(guessed)
                .iter()
                .filter(|entry| !is_placeholder(entry) && !entries(known).contains(entry));
            given.chain(entries(known)).cloned().collect()
        }
        _ => guessed.clone(),
    }
}
