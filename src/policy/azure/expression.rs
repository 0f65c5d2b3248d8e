//! Template expressions, such as `[concat('tags[', parameters('name'), ']')]`.
//!
//! They are evaluated as far as the parameters allow. What is left comes back as an expression in
//! one spelling, so that equal ones have equal text.

use serde_json::Value;

use super::{canonical, get, get_at};

const MAX_DEPTH: usize = 64;
/// Past this, a call is left unevaluated rather than let a value grow.
const MAX_VALUE_BYTES: usize = 1 << 20;

/// Gives the value of a function whose result depends on where the expression stands, such as
/// `parameters('name')`. A function without an argument is asked for with an empty name. The value
/// may itself be an expression.
pub type Lookup<'a> = &'a dyn Fn(&str, &str) -> Option<Value>;

#[derive(Clone, Debug)]
enum Term {
    Known(Value),
    /// What could not be evaluated, without its outer brackets.
    Open(String),
}

pub fn is_expression(text: &str) -> bool {
    text.starts_with('[') && text.ends_with(']') && !text.starts_with("[[")
}

/// Whether any part of a value is still an expression.
pub fn is_open(value: &Value) -> bool {
    match value {
        Value::String(text) => is_expression(text),
        Value::Array(items) => items.iter().any(is_open),
        Value::Object(members) => members.values().any(is_open),
        _ => false,
    }
}

/// The text that a string which is no expression stands for.
pub fn literal(text: &str) -> &str {
    if text.starts_with("[[") && text.ends_with(']') { &text[1..] } else { text }
}

/// `value` with each string that looks like an expression marked as plain text.
fn escaped(mut value: Value) -> Value {
    each_string(&mut value, &|text| {
        if text.starts_with('[') && text.ends_with(']') {
            text.insert(0, '[');
        }
    });
    value
}

/// Calls `change` on every string in `value`.
pub fn each_string(value: &mut Value, change: &dyn Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => {
            for item in items {
                each_string(item, change);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                each_string(member, change);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// An expression for a value of which only a name is known.
pub fn symbol(function: &str, name: &str) -> Value {
    format!("[{function}({})]", Term::of_text(name.to_lowercase()).spelled()).into()
}

/// `value`, with each expression in it evaluated.
pub fn resolve(value: &Value, lookup: Lookup<'_>) -> Value {
    match value {
        Value::String(text) if is_expression(text) => {
            let mut reader = Reader { rest: &text[1..text.len() - 1], lookup };
            match reader.whole() {
                Some(Term::Known(value)) => value,
                Some(Term::Open(text)) => format!("[{text}]").into(),
                None => value.clone(),
            }
        }
        Value::Array(items) => items.iter().map(|item| resolve(item, lookup)).collect(),
        Value::Object(members) => {
            members.iter().map(|(name, member)| (name.clone(), resolve(member, lookup))).collect()
        }
        other => other.clone(),
    }
}

impl Term {
    fn of(value: Value) -> Self {
        match value {
            Value::String(text) if is_expression(&text) => {
                Self::Open(text[1..text.len() - 1].to_owned())
            }
            known => Self::Known(known),
        }
    }

    fn of_text(text: String) -> Self {
        Self::Known(
            if text.starts_with('[') && text.ends_with(']') { format!("[{text}") } else { text }
                .into(),
        )
    }

    fn spelled(&self) -> String {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', "''"));
        match self {
            Self::Open(text) => text.clone(),
            Self::Known(Value::String(text)) => quoted(literal(text)),
            Self::Known(Value::Number(number)) if number.is_i64() => number.to_string(),
            Self::Known(other) => {
                format!("json({})", quoted(&canonical(other).to_string()))
            }
        }
    }
}

struct Reader<'a> {
    rest: &'a str,
    lookup: Lookup<'a>,
}

impl<'a> Reader<'a> {
    /// Reads all of the text as one term. Returns `None` if it is not well formed.
    fn whole(&mut self) -> Option<Term> {
        let term = self.term(MAX_DEPTH)?;
        self.rest.trim().is_empty().then_some(term)
    }

    /// Moves past `sign` if it comes next.
    fn takes(&mut self, sign: char) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(sign) else { return false };
        self.rest = rest;
        true
    }

    fn word(&mut self) -> Option<&'a str> {
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) = rest.split_at(
            rest.find(|letter: char| !(letter.is_alphanumeric() || "_-$".contains(letter)))
                .unwrap_or(rest.len()),
        );
        Some(word).filter(|word| !word.is_empty())
    }

    fn string(&mut self) -> Option<Term> {
        let mut text = String::new();
        loop {
            let piece;
            (piece, self.rest) = self.rest.split_once('\'')?;
            text.push_str(piece);
            let Some(rest) = self.rest.strip_prefix('\'') else { return Some(Term::of_text(text)) };
            text.push('\'');
            self.rest = rest;
        }
    }

    /// Reads one term. Returns `None` if it is not well formed.
    fn term(&mut self, depth: usize) -> Option<Term> {
        let depth = depth.checked_sub(1)?;
        if self.takes('\'') {
            return self.string();
        }
        let name = self.word()?.to_lowercase();
        if !self.takes('(') {
            return serde_json::from_str(&name).ok().map(Term::Known);
        }
        let mut arguments = Vec::new();
        while !self.takes(')') {
            if !arguments.is_empty() && !self.takes(',') {
                return None;
            }
            arguments.push(self.term(depth)?);
        }
        let mut term = self.call(&name, arguments);
        loop {
            let key = if self.takes('.') {
                Term::Known(self.word()?.into())
            } else if self.takes('[') {
                let key = self.term(depth)?;
                if !self.takes(']') {
                    return None;
                }
                key
            } else {
                return Some(term);
            };
            term = index(&term, &key);
        }
    }

    fn call(&self, name: &str, mut arguments: Vec<Term>) -> Term {
        match (name, &mut arguments[..]) {
            (
                "parameters" | "current" | "field" | "variables" | "copyindex",
                [Term::Known(Value::String(key))],
            ) => {
                *key = key.to_lowercase();
                if let Some(value) = (self.lookup)(name, key) {
                    return Term::of(value);
                }
            }
            ("current", []) => {
                if let Some(value) = (self.lookup)(name, "default") {
                    return Term::of(value);
                }
            }
            (_, []) if let Some(value) = (self.lookup)(name, "") => return Term::of(value),
            // These take the deployment's own scope where they are given only a type and a name.
            ("resourceid" | "subscriptionresourceid" | "managementgroupresourceid", [_, _]) => {
                if let Some(scope) = (self.lookup)(name, "") {
                    arguments.insert(0, Term::of(scope));
                    return self.call("extensionresourceid", arguments);
                }
            }
            ("if", [Term::Known(Value::Bool(holds)), yes, no]) => {
                return if *holds { yes } else { no }.clone();
            }
            _ => {}
        }
        let known = arguments.iter().map(|argument| {
            if let Term::Known(value) = argument {
                Some(value).filter(|value| !is_open(value))
            } else {
                None
            }
        });
        let result = known.collect::<Option<Vec<_>>>().and_then(|known| apply(name, &known));
        result.unwrap_or_else(|| {
            Term::Open(format!(
                "{name}({})",
                arguments.iter().map(Term::spelled).collect::<Vec<_>>().join(",")
            ))
        })
    }
}

fn index(holder: &Term, key: &Term) -> Term {
    let found = match (holder, key) {
        (Term::Known(holder), Term::Known(Value::String(name))) => {
            Some(get(holder, name)).filter(|member| !member.is_null())
        }
        (Term::Known(holder), Term::Known(position)) => {
            position.as_u64().and_then(|position| holder.get(position as usize))
        }
        _ => None,
    };
    let key = if let Term::Known(Value::String(name)) = key {
        &Term::Known(name.to_lowercase().into())
    } else {
        key
    };
    found.map_or_else(
        || Term::Open(format!("{}[{}]", holder.spelled(), key.spelled())),
        |member| Term::of(member.clone()),
    )
}

/// Calls a function. Returns `None` if it is not covered, or the arguments do not fit it.
fn apply(name: &str, arguments: &[&Value]) -> Option<Term> {
    let texts = || {
        arguments
            .iter()
            .map(|value| {
                value
                    .as_str()
                    .map(|text| literal(text).to_owned())
                    .or_else(|| Some(value.as_i64()?.to_string()))
            })
            .collect::<Option<Vec<_>>>()
    };
    let truths = || arguments.iter().map(|value| value.as_bool()).collect::<Option<Vec<_>>>();
    let length = |value: &Value| {
        value
            .as_array()
            .map(Vec::len)
            .or(value.as_object().map(serde_json::Map::len))
            .or(value.as_str().map(|text| literal(text).chars().count()))
    };
    let value: Value = match (name, arguments) {
        ("true" | "false", []) => (name == "true").into(),
        ("equals", [a, b]) => (a == b).into(),
        ("not", [value]) => (!value.as_bool()?).into(),
        ("and", _) => truths()?.iter().all(|&holds| holds).into(),
        ("or", _) => truths()?.contains(&true).into(),
        ("empty", [value]) => (value.is_null() || length(value)? == 0).into(),
        ("length", [value]) => length(value)?.into(),
        ("int", [value]) => value.as_i64().or_else(|| value.as_str()?.parse().ok())?.into(),
        ("json", [value]) => escaped(serde_json::from_str(literal(value.as_str()?)).ok()?),
        ("createarray", _) => arguments.iter().copied().cloned().collect(),
        ("null", []) => Value::Null,
        ("coalesce", _) => {
            arguments.iter().copied().find(|value| !value.is_null()).cloned().unwrap_or_default()
        }
        ("tryget", [holder, names @ ..]) => {
            get_at(holder, &names.iter().map(|name| name.as_str()).collect::<Option<Vec<_>>>()?)
                .clone()
        }
        ("createobject", _) => {
            let member =
                |[name, value]: &[&Value; 2]| Some((name.as_str()?.to_owned(), (*value).clone()));
            arguments.as_chunks().0.iter().map(member).collect::<Option<_>>()?
        }
        ("contains", [Value::Array(items), item]) => items.contains(item).into(),
        ("first", [Value::Array(items)]) => items.first()?.clone(),
        ("last", [Value::Array(items)]) => items.last()?.clone(),
        ("concat", [Value::Array(_), ..]) => arguments
            .iter()
            .map(|list| list.as_array().cloned())
            .collect::<Option<Vec<_>>>()?
            .concat()
            .into(),
        _ => return apply_to_text(name, &texts()?),
    };
    Some(Term::of(value))
}

fn apply_to_text(name: &str, texts: &[String]) -> Option<Term> {
    let total: usize = texts.iter().map(String::len).sum();
    let fits = |repeats: usize| total.saturating_mul(repeats + 1) <= MAX_VALUE_BYTES;
    Some(Term::of_text(match (name, texts) {
        ("concat", _) if fits(0) => texts.concat(),
        ("tenantresourceid", [resource_type, name]) => format!("/providers/{resource_type}/{name}"),
        ("extensionresourceid", [scope, resource_type, name]) => {
            format!("{scope}/providers/{resource_type}/{name}")
        }
        ("tolower", [text]) => text.to_lowercase(),
        ("toupper", [text]) => text.to_uppercase(),
        ("trim", [text]) => text.trim().to_owned(),
        ("string", [text]) => text.clone(),
        ("replace", [text, old, new]) if !old.is_empty() && fits(text.matches(old).count()) => {
            text.replace(old, new)
        }
        ("split", [text, separator]) if !separator.is_empty() && !text.contains('[') => {
            return Some(Term::Known(text.split(separator).collect()));
        }
        ("format", [pattern, values @ ..]) if fits(pattern.matches('{').count()) => {
            let mut pieces = pattern.split('{');
            let start = pieces.next()?.to_owned();
            let filled = pieces.map(|piece| {
                piece.split_once('}').and_then(|(slot, rest)| {
                    Some(values.get(slot.parse::<usize>().ok()?)?.clone() + rest)
                })
            });
            start + &filled.collect::<Option<String>>()?
        }
        _ => return None,
    }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn evaluates_what_is_known_and_spells_the_rest_one_way() {
        let parameters = json!({
            "zones": { "blob": "{region}.blob" },
            "region": "EU",
            "open": "[unknown('x')]",
        });
        let lookup = |function: &str, name: &str| {
            parameters.get(name).filter(|_| function == "parameters").cloned()
        };
        for (text, expected) in [
            (
                "[format('/{0}/{1}', toLower(Parameters('Region')), \
                 replace(parameters('zones').Blob, '{region}', 'it''s'))]",
                json!("/eu/it's.blob"),
            ),
            (
                "[if(equals(parameters('region'), ''), parameters('open'), split('a/b', '/')[1])]",
                json!("b"),
            ),
            ("[ Concat( 'tags[', parameters('region'), ']' ) ]", json!("tags[EU]")),
            ("[concat('[', 'a', ']')]", json!("[[a]")),
            (
                "[concat(ResourceGroup().Name, parameters('open'), parameters('region'))]",
                json!("[concat(resourcegroup()['name'],unknown('x'),'EU')]"),
            ),
            ("[[parameters('region')]", json!("[[parameters('region')]")),
            ("[broken(]", json!("[broken(]")),
        ] {
            assert_eq!(resolve(&text.into(), &lookup), expected);
            assert_eq!(resolve(&expected, &lookup), expected);
        }
    }
}
