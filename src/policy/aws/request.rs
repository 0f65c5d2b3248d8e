//! One request: who does what to which resource, in what context.

use std::collections::BTreeMap;

use super::key::Key;
use super::principal::Principal;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub principal: Principal,
    pub action: String,
    pub resource: String,
    /// A key that is not here is absent.
    pub context: BTreeMap<Key, ContextValue>,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
pub enum ContextValue {
    One(String),
    Many(Vec<String>),
}

impl ContextValue {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [String] {
        match self {
            Self::One(value) => std::slice::from_mut(value),
            Self::Many(values) => values,
        }
    }
}

impl Request {
    /// The values of the key whose lower-case name is `id`; none if it is absent.
    pub fn values(&self, id: &str) -> &[String] {
        self.context.get(id).map_or(&[], ContextValue::as_slice)
    }
}
