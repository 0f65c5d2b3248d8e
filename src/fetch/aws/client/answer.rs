//! A reply, or a part of one, whose readers treat a missing field as an error.

use serde_json::Value;

use crate::fetch::aws::failure::{Failure, Reply};

/// Fields are named by JSON pointers, such as `/Policy/Content`. The pointer `""` is the whole.
#[derive(Clone, Debug)]
pub struct Answer {
    pub value: Value,
    /// The IAM action of the request, for messages.
    pub action: &'static str,
}

impl Answer {
    pub fn malformed(&self) -> Failure {
        Failure::malformed(self.action)
    }

    pub fn text(&self, pointer: &str) -> Reply<&str> {
        let text = self.optional_text(pointer)?;
        text.filter(|text| !text.trim().is_empty()).ok_or_else(|| self.malformed())
    }

    pub fn optional_text(&self, pointer: &str) -> Reply<Option<&str>> {
        match self.value.pointer(pointer) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(self.malformed()),
        }
    }

    pub fn is_true(&self, pointer: &str) -> bool {
        self.value.pointer(pointer) == Some(&Value::Bool(true))
    }

    pub fn items(&self, pointer: &str) -> Reply<Vec<Self>> {
        let items = self.value.pointer(pointer).and_then(Value::as_array);
        let items = items.ok_or_else(|| self.malformed())?;
        Ok(items.iter().map(|item| Self { value: item.clone(), action: self.action }).collect())
    }

    /// The items of a list that the service leaves out when it is empty.
    pub fn sparse_items(&self, pointer: &str) -> Reply<Vec<Self>> {
        match self.value.pointer(pointer) {
            None | Some(Value::Null) => Ok(Vec::new()),
            Some(_) => self.items(pointer),
        }
    }
}
