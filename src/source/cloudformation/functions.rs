//! The intrinsic functions that compute with their arguments, and the conditions.

use base64::Engine;
use serde_json::{Value, json};

use super::app::StackId;
use super::evaluator::{Evaluated, Evaluator, Fault, Named};
use super::symbol::{ENVIRONMENT, derived, has_unknown, is_open, may_be_empty};
use super::template::{members, scalar};

fn form(function: &'static str, form: &'static str) -> Fault {
    Fault::Form { function, form }
}

/// Whether a value that should be a list or an object is an unknown instead.
fn is_unknown(value: &Value) -> bool {
    value.as_str().is_some_and(has_unknown)
}

/// `AWS::NoValue` is empty inside a text.
fn text_of(value: &Value) -> Option<String> {
    if value.is_null() { Some(String::new()) } else { scalar(value) }
}

impl Evaluator<'_> {
    pub fn call(&mut self, stack: StackId, function: &str, argument: &Value) -> Evaluated {
        let items = argument.as_array().map_or(&[][..], Vec::as_slice);
        match function {
            "Ref" => {
                let name = scalar(&self.value(stack, argument)?).ok_or(form("Ref", "a name"))?;
                self.reference(stack, &name)
            }
            "Fn::GetAtt" => self.get_att(stack, argument),
            "Fn::ImportValue" => self.import(stack, argument),
            "Fn::GetStackOutput" => self.stack_output(stack, argument),
            "Fn::Sub" => self.sub(stack, argument),
            "Fn::Join" => self.join(stack, items),
            "Fn::Split" => self.split(stack, items),
            "Fn::Select" => self.select(stack, items),
            "Fn::FindInMap" => self.find_in_map(stack, items),
            "Fn::If" => self.choose(stack, items),
            "Fn::Equals" => self.equals(stack, items),
            "Fn::And" => self.connect(stack, items, false),
            "Fn::Or" => self.connect(stack, items, true),
            "Fn::Not" => {
                let [operand] = items else {
                    return Err(form("Fn::Not", "a list of one condition"));
                };
                Ok(match self.truth(stack, operand)? {
                    Value::Bool(truth) => Value::Bool(!truth),
                    open => derived(ENVIRONMENT, &json!([function, open])),
                })
            }
            _ => {
                let value = self.value(stack, argument)?;
                self.spend(value.to_string().len())?;
                Ok(match (function, &value) {
                    ("Fn::ToJsonString", Value::Array(_) | Value::Object(_)) => {
                        value.to_string().into()
                    }
                    ("Fn::Length", Value::Array(items)) => items.len().into(),
                    ("Fn::Base64", Value::String(text)) if !is_open(text) => {
                        base64::engine::general_purpose::STANDARD.encode(text).into()
                    }
                    _ => derived(&format!("the result of {function}"), &json!([function, value])),
                })
            }
        }
    }

    fn get_att(&mut self, stack: StackId, argument: &Value) -> Evaluated {
        let path = match self.value(stack, argument)? {
            Value::Array(parts) => {
                parts.iter().map(scalar).collect::<Option<Vec<_>>>().map(|parts| parts.join("."))
            }
            other => scalar(&other),
        };
        let parts = path.as_deref().and_then(|path| path.split_once('.'));
        let (resource, attribute) =
            parts.ok_or(form("Fn::GetAtt", "a logical id and an attribute"))?;
        self.attribute(stack, resource, attribute)
    }

    fn sub(&mut self, stack: StackId, argument: &Value) -> Evaluated {
        let wrong =
            || form("Fn::Sub", "a text whose variables are texts, and perhaps a map of those");
        let (text, variables) = match argument.as_array().map(Vec::as_slice) {
            Some([text, variables]) => (text, variables),
            Some([text]) => (text, &Value::Null),
            _ => (argument, &Value::Null),
        };
        let text = scalar(&self.value(stack, text)?).ok_or_else(wrong)?;
        let (mut result, mut rest) = (String::new(), text.as_str());
        while let Some((before, after)) = rest.split_once("${") {
            result.push_str(before);
            if let Some(literal) = after.strip_prefix('!') {
                result.push_str("${");
                rest = literal;
                continue;
            }
            let (name, after) =
                after.split_once('}').ok_or(form("Fn::Sub", "a } after each ${"))?;
            let name = name.trim();
            let value = match (variables.get(name), name.split_once('.')) {
                (Some(written), _) => self.value(stack, written)?,
                (None, Some((resource, attribute))) => {
                    self.attribute(stack, resource, attribute)?
                }
                (None, None) => self.reference(stack, name)?,
            };
            let piece = text_of(&value).ok_or_else(wrong)?;
            self.spend(piece.len())?;
            result.push_str(&piece);
            rest = after;
        }
        Ok((result + rest).into())
    }

    fn join(&mut self, stack: StackId, items: &[Value]) -> Evaluated {
        let wrong = || form("Fn::Join", "a delimiter and a list of texts");
        match &self.values(stack, items)?[..] {
            [delimiter, Value::Array(parts)] => {
                let delimiter = text_of(delimiter).ok_or_else(wrong)?;
                let parts: Option<Vec<_>> = parts.iter().map(scalar).collect();
                let parts = parts.ok_or_else(wrong)?;
                self.spend(delimiter.len().saturating_mul(parts.len()))?;
                Ok(parts.join(&delimiter).into())
            }
            all @ [_, list] if is_unknown(list) => {
                Ok(derived(ENVIRONMENT, &json!(["Fn::Join", all])))
            }
            _ => Err(wrong()),
        }
    }

    fn split(&mut self, stack: StackId, items: &[Value]) -> Evaluated {
        let texts: Option<Vec<_>> = self.values(stack, items)?.iter().map(scalar).collect();
        let Some([delimiter, text]) =
            texts.as_deref().filter(|texts| texts.first().is_some_and(|own| !own.is_empty()))
        else {
            return Err(form("Fn::Split", "a delimiter and a text"));
        };
        if has_unknown(delimiter) || has_unknown(text) {
            return Ok(derived(ENVIRONMENT, &json!(["Fn::Split", delimiter, text])));
        }
        let inside = self.secrets.iter().filter(|secret| text.contains(*secret));
        let pieces = inside.flat_map(|secret| secret.split(delimiter.as_str()));
        let pieces: Vec<_> = pieces.filter(|piece| !piece.is_empty()).map(str::to_owned).collect();
        self.secrets.extend(pieces);
        let mut parts = Vec::new();
        for part in text.split(delimiter.as_str()) {
            self.spend(0)?;
            parts.push(Value::from(part));
        }
        Ok(parts.into())
    }

    fn select(&mut self, stack: StackId, items: &[Value]) -> Evaluated {
        let wrong = || form("Fn::Select", "an index and a list");
        let [index, list] = items else { return Err(wrong()) };
        let index = scalar(&self.value(stack, index)?).ok_or_else(wrong)?;
        let list = match list {
            Value::Array(written) => self.values(stack, written)?.into(),
            other => self.value(stack, other)?,
        };
        if !(list.is_array() || is_unknown(&list)) {
            return Err(wrong());
        }
        // A stand-in may split into fewer parts than the real value does.
        let item = index.parse().ok().and_then(|index: usize| list.get(index)).cloned();
        Ok(item.unwrap_or_else(|| derived("the result of Fn::Select", &json!([index, list]))))
    }

    fn find_in_map(&mut self, stack: StackId, items: &[Value]) -> Evaluated {
        let wrong = || form("Fn::FindInMap", "the name of a mapping and two keys");
        let (keys, options) = items.split_at_checked(3).ok_or_else(wrong)?;
        let keys: Option<Vec<_>> = self.values(stack, keys)?.iter().map(scalar).collect();
        let keys = keys.ok_or_else(wrong)?;
        let default = options.first().and_then(|options| options.get("DefaultValue"));
        let body = self.body(stack);
        // A key that is not known may be any, so the result depends on all that it could select.
        let mut found = vec![(String::new(), &body["Mappings"])];
        let (mut is_certain, mut is_included) = (true, false);
        for key in &keys {
            let mut next = Vec::new();
            for (path, level) in found {
                is_included |= level.get("Fn::Transform").is_some();
                if is_open(key) || is_included {
                    is_certain = false;
                    next.extend(
                        members(level).map(|(own, inner)| (format!("{path}/{own}"), inner)),
                    );
                } else {
                    next.extend(level.get(key).map(|inner| (path, inner)));
                }
            }
            self.spend(next.iter().map(|(path, _)| path.len() + 1).sum())?;
            found = next;
        }
        match (&found[..], default) {
            ([], Some(default)) => return self.value(stack, default),
            ([], None) if is_certain && !self.app[stack].template.has_transform() => {
                return Err(Fault::undefined("entry of a mapping", &keys.join(".")));
            }
            ([(_, only)], _) if is_certain => return self.value(stack, only),
            ([(_, first), others @ ..], None)
                if others.iter().all(|(_, other)| other == first) && !is_included =>
            {
                return self.value(stack, first);
            }
            _ => {}
        }
        let default = self.value(stack, default.unwrap_or(&Value::Null))?;
        let inputs =
            self.copy(&json!([keys, found, default, body["Mappings"]["Fn::Transform"]]))?;
        Ok(derived(ENVIRONMENT, &inputs))
    }

    fn choose(&mut self, stack: StackId, items: &[Value]) -> Evaluated {
        let wrong = || form("Fn::If", "the name of a condition and two values");
        let [condition, when_true, when_false] = items else { return Err(wrong()) };
        let name = scalar(&self.value(stack, condition)?).ok_or_else(wrong)?;
        match self.condition(stack, &name)? {
            Value::Bool(true) => self.value(stack, when_true),
            Value::Bool(false) => self.value(stack, when_false),
            open => {
                let [one, other] = [self.value(stack, when_true)?, self.value(stack, when_false)?];
                Ok(if one == other {
                    one
                } else {
                    derived(ENVIRONMENT, &json!([open, one, other]))
                })
            }
        }
    }

    /// A Boolean, or an unknown where the condition cannot be decided.
    pub fn condition(&mut self, stack: StackId, name: &str) -> Evaluated {
        self.remembered(stack, Named::Condition, name, |this| match this.body(stack)["Conditions"]
            .get(name)
        {
            Some(written) => this.truth(stack, written),
            None => this.undefined(stack, "condition", name),
        })
    }

    fn truth(&mut self, stack: StackId, written: &Value) -> Evaluated {
        if let Some(name) = written.get("Condition") {
            let name = scalar(&self.value(stack, name)?).ok_or(form("Condition", "a name"))?;
            return self.condition(stack, &name);
        }
        let value = self.value(stack, written)?;
        match scalar(&value).as_deref() {
            Some("true") => Ok(true.into()),
            Some("false") => Ok(false.into()),
            _ if is_unknown(&value) => Ok(value),
            _ => Err(form("a condition", "Fn::Equals, Fn::And, Fn::Or, Fn::Not or Condition")),
        }
    }

    /// `Fn::And`, which one false operand decides, or `Fn::Or`, which one true operand does.
    fn connect(&mut self, stack: StackId, operands: &[Value], deciding: bool) -> Evaluated {
        let mut open = Vec::new();
        for operand in operands {
            match self.truth(stack, operand)? {
                Value::Bool(truth) if truth == deciding => return Ok(deciding.into()),
                Value::Bool(_) => {}
                unknown => open.push(unknown),
            }
        }
        Ok(if open.is_empty() {
            Value::Bool(!deciding)
        } else {
            derived(ENVIRONMENT, &json!([deciding, open]))
        })
    }

    fn equals(&mut self, stack: StackId, items: &[Value]) -> Evaluated {
        let texts = self.values(stack, items)?;
        let mut texts: Vec<_> =
            texts.iter().map(|value| text_of(value).unwrap_or_else(|| value.to_string())).collect();
        texts.sort();
        let [one, other] = &texts[..] else { return Err(form("Fn::Equals", "two values")) };
        let is_decided = one == other
            || !(is_open(one) || is_open(other))
            || (one.is_empty() && !may_be_empty(other));
        Ok(if is_decided { Value::Bool(one == other) } else { derived(ENVIRONMENT, &json!(texts)) })
    }
}
