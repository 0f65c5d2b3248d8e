//! What the steps of one read share.

use serde_json::Value;

use super::client::Client;
use super::failure::{Failure, Reply};
use super::request::FetchRequest;
use crate::inventory::Origin;
use crate::inventory::aws::PLACEHOLDER;
use crate::inventory::azure::{AzureInventory, ReadCoverage, add};
use crate::policy::azure::{Kind, Object, text};

pub struct Reader<'a> {
    pub client: Client<'a>,
    pub request: &'a FetchRequest<'a>,
    pub inventory: AzureInventory,
    pub coverage: ReadCoverage,
}

impl<'a> Reader<'a> {
    /// The declared objects whose ids are known.
    pub fn declared(&self) -> impl Iterator<Item = &'a Object> + use<'a> {
        let items = self.request.sources.iter().flat_map(|source| source.declared());
        items
            .map(|item| &item.object)
            .filter(|object| !object.id.is_empty() && !object.id.contains(PLACEHOLDER))
    }

    pub fn add_all(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            add(&mut self.inventory, value, &Origin::default());
        }
    }

    pub fn record(&mut self, key: String, failure: &Failure) {
        self.coverage.failed.insert(key, failure.to_string());
    }

    /// Keeps the reply to a request for the object with this key.
    pub fn keep(&mut self, key: String, reply: Reply<Value>) {
        match reply {
            Ok(Some(value)) if Kind::split(text(&value, "id")).is_none() => {
                self.record(key, &Failure::Malformed)
            }
            Ok(value) => self.add_all(value),
            Err(failure) => self.record(key, &failure),
        }
    }
}
