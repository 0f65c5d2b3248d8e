//! Reads an attribute of the table on both sides of a plan.

use serde_json::Value;

use crate::inventory::Attribute;
use crate::inventory::aws::PLACEHOLDER;
use crate::source::terraform::plan::{InstanceId, Intent, Time, Values};
use crate::source::terraform::stage::StageReader;

/// Whether a value says nothing. Providers write an unset attribute in all these ways.
pub fn is_unset(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_unset),
        Value::Object(members) => members.values().all(is_unset),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The strings, numbers and Booleans in a value, as text.
pub fn leaves(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(members) => members.values().flat_map(leaves).collect(),
        Value::Bool(_) | Value::Number(_) => vec![value.to_string()],
    }
}

/// The attribute or block of the resource that a path starts with.
pub fn top(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

/// What lies at `path` within the value of its [`top`]. Several blocks give a list.
pub fn inside(value: Value, path: &str) -> Value {
    let mut found = vec![value];
    for step in path.split('.').skip(1) {
        let blocks = found.into_iter().flat_map(|value| match value {
            Value::Array(blocks) => blocks,
            other => vec![other],
        });
        // An unknown block makes all that is in it unknown.
        found = blocks
            .map(|block| if block.is_string() { block } else { block[step].clone() })
            .collect();
    }
    found.retain(|value| !is_unset(value));
    if found.len() > 1 { found.into() } else { found.pop().unwrap_or_default() }
}

/// The value at `path`, with a placeholder for each unknown part. It is null if it is unset.
pub fn value_at(values: &Values<'_>, path: &str) -> Value {
    inside(values.json(top(path), PLACEHOLDER), path)
}

/// One instance, read at the stage after the apply.
#[derive(Clone, Copy)]
pub struct Reader<'r, 'f, 'a> {
    pub plan: &'r StageReader<'f, 'a>,
    pub id: InstanceId,
}

impl Reader<'_, '_, '_> {
    /// What the provider fills in by itself is no change. `may_be_dynamic` says that the attribute
    /// is a block which only the configuration can write.
    pub fn attribute(self, path: &str, may_be_dynamic: bool) -> Attribute {
        let instance = self.plan.instance(self.id);
        let name = top(path);
        let [before, planned] = Time::BOTH
            .map(|time| instance.at(time).map(|values| value_at(values, path)).unwrap_or_default());
        let is_unknown = instance.after.as_ref().is_some_and(|after| after.is_unknown(name))
            && planned.to_string().contains(PLACEHOLDER);
        let mut is_sensitive = Time::BOTH
            .iter()
            .filter_map(|&time| instance.at(time))
            .any(|own| own.is_sensitive(name));
        let mut inputs = String::new();
        let after = if !is_unknown {
            let is_default =
                instance.before.is_none() && !planned.is_array() && !self.is_written(path);
            if is_default { Value::Null } else { planned }
        } else if let Some(Ok(evaluated)) = self.plan.evaluated(self.id, name) {
            is_sensitive |= evaluated.is_sensitive;
            inputs = self.plan.inputs(self.id, name);
            match inside(evaluated.value, path) {
                Value::Null if planned == PLACEHOLDER => before.clone(),
                value => value,
            }
        } else if planned != PLACEHOLDER || may_be_dynamic || self.is_written(path) {
            inputs = self.plan.inputs(self.id, name);
            planned
        } else {
            before.clone()
        };
        Attribute { name: path.to_owned(), values: [before, after], is_sensitive, inputs }
    }

    /// Whether the configuration gives the attribute a value.
    fn is_written(self, path: &str) -> bool {
        let instance = self.plan.instance(self.id);
        let name = top(path);
        let Some(after) = &instance.after else { return false };
        if after.get(name).is_some_and(|value| value.string().is_none()) {
            // Blocks are there only if they are written, and an intent is told only for a text.
            return after.items(name).iter().any(|item| item.is_object())
                || self.plan.file.names(instance, name);
        }
        self.plan.written_intent(self.id, name) != Intent::Undeclared
    }

    /// All attributes that say something, for a resource that is a grant or restriction as a whole.
    pub fn all_attributes(self) -> Vec<Attribute> {
        const COSMETIC: [&str; 9] = [
            "arn",
            "comment",
            "description",
            "id",
            "notes",
            "region",
            "tags",
            "tags_all",
            "timeouts",
        ];
        let instance = self.plan.instance(self.id);
        let sides = Time::BOTH.into_iter().filter_map(|time| instance.at(time));
        let mut names: Vec<_> = sides
            .flat_map(|values| values.known().map(|(name, _)| name).chain(values.unknown_names()))
            .filter(|name| !COSMETIC.contains(name))
            .collect();
        names.sort_unstable();
        names.dedup();
        let each = names.into_iter().map(|name| self.attribute(name, false));
        each.filter(|attribute| !attribute.values.iter().all(Value::is_null)).collect()
    }
}
