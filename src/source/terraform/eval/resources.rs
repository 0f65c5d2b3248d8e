//! The attributes of resources and data sources: from the plan where it knows them, and otherwise
//! from the source, by prediction, or as placeholders.

use hcl::edit::structure::{Block, Body};
use serde_json::Value as Json;

use super::evaluator::Evaluator;
use super::modules::key_of;
use super::scope::{Frame, Scope};
use super::value::{OPEN, Outcome, Value, placeholder, stuck};
use crate::source::terraform::plan::{Form, InstanceId};
use crate::source::terraform::policy_document::POLICY_DOCUMENT;
use crate::util::json::Node;

/// A value of the plan, with `unknown` wherever `marks` says `true`.
fn overlaid(value: &Json, marks: &Json, unknown: &dyn Fn(&str) -> Value, path: &str) -> Value {
    let inner = |value, marks, step: &dyn std::fmt::Display| {
        overlaid(value, marks, unknown, &format!("{path}.{step}"))
    };
    match (value, marks) {
        (_, Json::Bool(true)) => unknown(path),
        (Json::Array(items), _) => {
            Value::list(items.iter().enumerate().map(|(at, item)| inner(item, &marks[at], &at)))
        }
        (Json::Object(members), Json::Object(marked)) => Value::map(
            members
                .keys()
                .chain(marked.keys())
                .map(|name| (name.clone(), inner(&value[name], &marks[name], name))),
        ),
        _ => value.into(),
    }
}

fn is_identifier(attribute: &str) -> bool {
    ["id", "name", "url", "bucket", "arn"]
        .contains(&attribute.rsplit(['_', '.']).next().unwrap_or(attribute))
}

impl Evaluator<'_, '_> {
    /// A resource's instances are those that the plan has.
    pub(super) fn instances(&self, frame: &Frame, address: &str, block: &Block) -> Outcome {
        let found = self
            .by_address
            .get(&(frame.address.to_string(), address.to_owned()))
            .map_or(&[][..], Vec::as_slice);
        let mut keyed: Vec<_> = found
            .iter()
            .map(|&id| {
                (
                    self.instance(id).key.map_or(Value::Null, |key| key_of(key.text())),
                    Value::Resource(id),
                )
            })
            .collect();
        keyed.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        match keyed.first() {
            None if self.file.form != Form::Plan => stuck("it is not in this partial plan"),
            _ if block.body.has_attribute("count") => {
                Ok(Value::list(keyed.into_iter().map(|(_, instance)| instance)))
            }
            _ if block.body.has_attribute("for_each") => keyed
                .into_iter()
                .map(|(key, instance)| Ok((key.plain()?, instance)))
                .collect::<Outcome<Vec<_>>>()
                .map(Value::map),
            only => only.map_or_else(
                || stuck("it is not in the plan"),
                |(_, instance)| Ok(instance.clone()),
            ),
        }
    }

    /// Runs `work` on an instance's block, in its scope.
    pub(super) fn within<T>(
        &self,
        id: InstanceId,
        work: impl FnOnce(&Body, &Scope<'_>) -> Outcome<T>,
    ) -> Outcome<T> {
        let instance = self.instance(id);
        let (frame, address) = (self.usable_frame(&instance.module)?, instance.local_address());
        let Some((block, text)) = frame.module.blocks.get(&address) else {
            return stuck("it is not in the source");
        };
        let scope = Scope::new(&frame, text);
        work(
            &block.body,
            &scope.with(&self.repetition(
                block,
                &address,
                instance.key.map(|key| key_of(key.text())),
                &scope,
            )?),
        )
    }

    /// What the source sets an attribute to. `None` if it does not.
    pub(super) fn written(&self, id: InstanceId, name: &str) -> Outcome<Option<Value>> {
        self.within(id, |body, scope| {
            body.get_attribute(name)
                .map(|attribute| self.value(&attribute.value, scope))
                .transpose()
        })
    }

    /// A block's attributes, with each type of nested block as a list, dynamic ones included.
    pub(super) fn body(&self, body: &Body, scope: &Scope<'_>) -> Outcome {
        let own = body.attributes().filter(|attribute| {
            !matches!(attribute.key.as_str(), "count" | "for_each" | "depends_on" | "provider")
        });
        let mut members = own
            .map(|attribute| {
                Ok((attribute.key.as_str().to_owned(), self.value(&attribute.value, scope)?))
            })
            .collect::<Outcome<Vec<_>>>()?;
        let mut lists = std::collections::BTreeMap::<_, Vec<_>>::new();
        for block in body.blocks().filter(|block| block.ident.as_str() != "lifecycle") {
            let (Some(label), Some(content), Some(for_each)) = (
                block.labels.first(),
                block.body.get_blocks("content").next(),
                block.body.get_attribute("for_each"),
            ) else {
                lists
                    .entry(block.ident.as_str())
                    .or_default()
                    .push(self.nested(|| self.body(&block.body, scope))?);
                continue;
            };
            let iterator = block
                .body
                .get_attribute("iterator")
                .and_then(|name| name.value.as_variable())
                .map_or(label.as_str(), |name| name.as_str());
            for (key, value) in self.value(&for_each.value, scope)?.entries()? {
                let entry = [(
                    iterator,
                    Value::map([("key".to_owned(), key), ("value".to_owned(), value)]),
                )];
                lists
                    .entry(label.as_str())
                    .or_default()
                    .push(self.nested(|| self.body(&content.body, &scope.with(&entry)))?);
            }
        }
        members
            .extend(lists.into_iter().map(|(name, blocks)| (name.to_owned(), Value::list(blocks))));
        Ok(Value::map(members))
    }

    pub(super) fn attribute(&self, id: InstanceId, name: &str) -> Outcome {
        let instance = self.instance(id);
        let Some(values) = &instance.after else { return stuck("it is not in the plan") };
        self.remembered(&format!("{}/{name}", instance.address), || {
            self.is_sensitive.set(
                self.is_sensitive.get()
                    || (values.is_sensitive(name) && instance.resource_type != POLICY_DOCUMENT),
            );
            let json = |node: Option<Node<'_>>| {
                node.and_then(|node| serde_json::from_str(node.text()).ok()).unwrap_or_default()
            };
            let marks: Json = json(values.unknown_marks(name));
            if !marks.is_null() {
                if let Some(value) = self.written(id, name)?.filter(|own| *own != Value::Null) {
                    return Ok(value);
                } else if let Some(value) = self.predicted(id, name)? {
                    return Ok(self.succeeding(id, name, value));
                }
            }
            let unknown = |path: &str| match format!("{}.{path}", instance.address) {
                address if is_identifier(path) && !path.ends_with("arn") && !instance.is_data => {
                    placeholder(&address).into()
                }
                address => Value::Unknown(format!("{address} is known only after apply").into()),
            };
            match overlaid(&json(values.get(name)), &marks, &unknown, name) {
                Value::Unknown(why) => stuck(&why),
                value => Ok(self.succeeding(id, name, value)),
            }
        })
    }

    /// Notes what a value with a new id was before the apply, and returns it.
    fn succeeding(&self, id: InstanceId, name: &str, value: Value) -> Value {
        if let Value::Text(new) = &value
            && new.contains(OPEN)
            && let Some(old) = self.instance(id).before.as_ref().and_then(|own| own.text(name))
            && !old.contains(['"', '\\'])
        {
            self.predecessors.borrow_mut().insert(new.to_string(), old.into_owned());
        }
        value
    }
}
