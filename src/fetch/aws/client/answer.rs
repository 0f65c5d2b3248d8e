//! A reply, or a part of one, whose readers treat a missing field as an error.

use serde_json::Value;

use crate::fetch::aws::failure::{Failure, Reply};
use crate::service::Items;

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

    pub fn items(&self, items: Items) -> Reply<Vec<Self>> {
        let items = items.of(&self.value).ok_or_else(|| self.malformed())?;
        Ok(items.into_iter().map(|value| Self { value, action: self.action }).collect())
    }
}
