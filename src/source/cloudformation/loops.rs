//! Writes out the `Fn::ForEach` loops of the language extensions.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::app::StackId;
use super::evaluator::{Evaluated, Evaluator, Fault};
use super::symbol::has_unknown;
use super::template::{each_member, scalar};

const LOOP: &str = "Fn::ForEach::";

impl Evaluator<'_> {
    /// A loop over an unknown list stays, and is then treated as a macro.
    pub fn expand_loops(&mut self, stack: StackId) -> Evaluated<()> {
        let template = &self.app[stack].template;
        let mut has_loop = false;
        if template.has_transform() {
            each_member(&template.body, &mut |key, _| has_loop |= key.starts_with(LOOP));
        }
        if has_loop {
            let body = self.expand(stack, &template.body)?;
            self.expanded.insert(stack, Rc::new(body));
        }
        Ok(())
    }

    fn expand(&mut self, stack: StackId, written: &Value) -> Evaluated {
        self.deeper(|this| match written {
            Value::Array(items) => items.iter().map(|item| this.expand(stack, item)).collect(),
            Value::Object(object) => {
                let mut expanded = Map::new();
                this.expand_into(stack, object, &mut expanded)?;
                Ok(expanded.into())
            }
            _ => Ok(written.clone()),
        })
    }

    fn expand_into(
        &mut self,
        stack: StackId,
        object: &Map<String, Value>,
        expanded: &mut Map<String, Value>,
    ) -> Evaluated<()> {
        for (key, written) in object {
            if !key.starts_with(LOOP) {
                if expanded.insert(key.clone(), self.expand(stack, written)?).is_some() {
                    return Err(Fault::Form {
                        function: "Fn::ForEach",
                        form: "keys that differ in each round",
                    });
                }
                continue;
            }
            let wrong = || Fault::Form {
                function: "Fn::ForEach",
                form: "an identifier, a list of texts and a map",
            };
            let Some([Value::String(identifier), list, fragment]) =
                written.as_array().map(Vec::as_slice)
            else {
                return Err(wrong());
            };
            let items = match self.value(stack, list)? {
                Value::Array(items) => items,
                Value::String(open) if has_unknown(&open) => {
                    expanded.insert(key.clone(), serde_json::json!([identifier, open, fragment]));
                    continue;
                }
                _ => return Err(wrong()),
            };
            for item in items {
                let item = scalar(&item).ok_or_else(wrong)?;
                let round = self.substituted(fragment, identifier, &item, false)?;
                let round = round.as_object().ok_or_else(wrong)?;
                self.deeper(|this| this.expand_into(stack, round, expanded))?;
            }
        }
        Ok(())
    }

    /// `written` with the loop's item in its keys, its `Ref`s and its `Fn::Sub`s.
    fn substituted(
        &mut self,
        written: &Value,
        identifier: &str,
        item: &str,
        is_in_sub: bool,
    ) -> Evaluated {
        match written {
            Value::String(text) if is_in_sub => Ok(self.filled(text, identifier, item)?.into()),
            Value::Array(items) => {
                self.spend(0)?;
                // Only the first argument of `Fn::Sub` is its text.
                let each = items.iter().enumerate();
                each.map(|(place, own)| {
                    self.substituted(own, identifier, item, is_in_sub && place == 0)
                })
                .collect()
            }
            Value::Object(object) if object.len() == 1 && written["Ref"] == identifier => {
                self.copy(&item.into())
            }
            Value::Object(object) => {
                let mut result = Map::new();
                for (key, member) in object {
                    let member = self.substituted(member, identifier, item, key == "Fn::Sub")?;
                    result.insert(self.filled(key, identifier, item)?, member);
                }
                Ok(result.into())
            }
            _ => self.copy(written),
        }
    }

    /// `${Name}` is the item, and `&{Name}` its letters and digits.
    fn filled(&mut self, text: &str, identifier: &str, item: &str) -> Evaluated<String> {
        let variable = format!("{{{identifier}}}");
        let uses = text.matches(&variable).count();
        self.spend(text.len().saturating_add(uses.saturating_mul(item.len())))?;
        if uses == 0 {
            return Ok(text.to_owned());
        }
        let plain = item.replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
        Ok(text.replace(&format!("&{variable}"), &plain).replace(&format!("${variable}"), item))
    }
}
