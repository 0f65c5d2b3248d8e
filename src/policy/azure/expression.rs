//! Template expressions, such as `[concat('tags[', parameters('name'), ']')]`.
//!
//! They are evaluated as far as the parameters allow. What is left comes back as an expression in
//! one spelling, so that equal ones have equal text.

use serde_json::Value;

use super::functions::{apply, of_text};
use super::strings::{is_expression, literal};
use super::{canonical, entries};

const MAX_DEPTH: usize = 64;

/// Gives the value of a function whose result depends on where the expression stands, such as
/// `parameters('name')`. A function without an argument is asked for with an empty name. The value
/// may itself be an expression.
pub type Lookup<'a> = &'a dyn Fn(&str, &str) -> Option<Value>;

/// Gives the part of a parameter or variable that some keys lead to, without copying the whole.
/// The arguments are the function, the name and the keys.
pub type PartLookup<'a> = &'a dyn Fn(&str, &str, &[Value]) -> Option<Value>;

#[derive(Clone, Debug)]
enum Term {
    Known(Value),
    /// What could not be evaluated, without its outer brackets.
    Open(String),
}

/// An expression for a value of which only a name is known.
pub fn symbol(function: &str, name: &str) -> Value {
    format!("[{function}({})]", Term::of_text(name.to_lowercase()).spelled()).into()
}

/// `value`, with each expression in it evaluated.
pub fn resolve(value: &Value, lookup: Lookup<'_>) -> Value {
    resolve_by_parts(value, lookup, &|_, _, _| None)
}

/// The same as [`resolve`], for a template whose variables may be large.
pub fn resolve_by_parts(value: &Value, lookup: Lookup<'_>, part: PartLookup<'_>) -> Value {
    let inner = |value: &Value| resolve_by_parts(value, lookup, part);
    match value {
        Value::String(text) if is_expression(text) => {
            let body = &text[1..text.len() - 1];
            match (Reader { rest: body, lookup, part }).whole() {
                Some(term) => term.into_value(),
                None => unparsed(body, lookup).into_value(),
            }
        }
        Value::Array(items) => items.iter().map(inner).collect(),
        Value::Object(members) => {
            let name_of = |name: &str| match inner(&name.into()) {
                Value::String(evaluated) => evaluated,
                _ => name.to_owned(),
            };
            members.iter().map(|(name, member)| (name_of(name), inner(member))).collect()
        }
        other => other.clone(),
    }
}

/// An expression that is not well formed, or that calls a function of the user's. Its result still
/// depends on the parameters and variables that it names, so their values become a part of it.
fn unparsed(body: &str, lookup: Lookup<'_>) -> Term {
    let lower = body.to_lowercase();
    let pieces: Vec<_> = lower.split('\'').collect();
    let mut values = Vec::new();
    for [before, name] in pieces.array_windows() {
        let call = before.trim_end().trim_end_matches('(').trim_end();
        for function in ["parameters", "variables"].into_iter().filter(|own| call.ends_with(own)) {
            values.extend(lookup(function, name).map(|value| Term::of(value).spelled()));
        }
    }
    if values.is_empty() {
        return Term::Open(body.to_owned());
    }
    let text = Term::of_text(body.to_owned()).spelled();
    Term::Open(format!("unparsed({text},{})", values.join(",")))
}

/// The member or item of `holder` that `key` names.
pub fn child<'a>(holder: &'a Value, key: &Value) -> Option<&'a Value> {
    match key {
        Value::String(name) => holder.get(name).or_else(|| {
            let mut members = entries(holder);
            members.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, member)| member)
        }),
        position => holder.get(usize::try_from(position.as_u64()?).ok()?),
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
        Self::Known(of_text(text))
    }

    fn into_value(self) -> Value {
        match self {
            Self::Known(value) => value,
            Self::Open(text) => format!("[{text}]").into(),
        }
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
    part: PartLookup<'a>,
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
        let keys = self.keys(depth)?;
        if let [Term::Known(Value::String(own))] = &arguments[..] {
            let keys: Vec<_> = keys.iter().cloned().map(Term::into_value).collect();
            if let Some(part) = (self.part)(&name, &own.to_lowercase(), &keys) {
                return Some(Term::of(part));
            }
        }
        Some(keys.iter().fold(self.call(&name, arguments), |holder, key| index(&holder, key)))
    }

    /// Reads each `.name` and `[key]` that comes next.
    fn keys(&mut self, depth: usize) -> Option<Vec<Term>> {
        let mut keys = Vec::new();
        loop {
            if self.takes('.') {
                keys.push(Term::Known(self.word()?.into()));
            } else if self.takes('[') {
                keys.push(self.term(depth)?);
                if !self.takes(']') {
                    return None;
                }
            } else {
                return Some(keys);
            }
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
            // The last argument is added to the index.
            ("copyindex", [name @ .., Term::Known(Value::Number(offset))]) if name.len() < 2 => {
                if let Term::Known(index) = self.call("copyindex", name.to_vec())
                    && let Some(sum) =
                        index.as_i64().zip(offset.as_i64()).and_then(|(a, b)| a.checked_add(b))
                {
                    return Term::Known(sum.into());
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
        let values: Vec<_> = arguments.into_iter().map(Term::into_value).collect();
        if let Some(result) = apply(name, &values) {
            return Term::of(result);
        }
        let spelled: Vec<_> = values.into_iter().map(|value| Term::of(value).spelled()).collect();
        Term::Open(format!("{name}({})", spelled.join(",")))
    }
}

fn index(holder: &Term, key: &Term) -> Term {
    let found = match (holder, key) {
        (Term::Known(holder), Term::Known(key)) => child(holder, key),
        (Term::Open(_), _) | (_, Term::Open(_)) => None,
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
            (
                "[our.f(parameters('region'))]",
                json!("[unparsed('our.f(parameters(''region''))','EU')]"),
            ),
            ("[length(createArray(parameters('open'), 1))]", json!(2)),
            (
                "[union(json('{\"a\": {\"b\": 1}}'), json('{\"A\": {\"c\": 2}}')).a]",
                json!({ "b": 1, "c": 2 }),
            ),
        ] {
            assert_eq!(resolve(&text.into(), &lookup), expected);
            assert_eq!(resolve(&expected, &lookup), expected);
        }
    }
}
