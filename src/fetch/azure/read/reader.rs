//! What the steps of one read share.

use serde_json::Value;

use super::client::Client;
use super::failure::{Failure, Reply};
use crate::fetch::azure::request::FetchRequest;
use crate::inventory::Origin;
use crate::inventory::aws::PLACEHOLDER;
use crate::inventory::azure::{AzureInventory, ReadCoverage, add};
use crate::policy::azure::member::{Parameters, members};
use crate::policy::azure::needs::Needs;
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

    /// What was read, then `--definitions`, then the sources.
    pub fn inventories(&self) -> impl Iterator<Item = &AzureInventory> {
        [&self.inventory, self.request.library]
            .into_iter()
            .chain(self.request.sources.iter().copied())
    }

    /// Each assignment that was read, with the roles that its identity needs.
    pub fn needs(&self) -> Vec<(&Object, Needs)> {
        let library = |id: &str, pin: &str| {
            Some(&self.inventories().find_map(|inventory| inventory.definition(id, pin))?.object)
        };
        let objects = self.inventory.items.values().map(|item| &item.object);
        let each = objects.filter(|object| object.kind == Kind::Assignment).map(|assignment| {
            let mut needs =
                Needs::of(assignment, &members(assignment, Parameters::new(), &library));
            let declared = self
                .request
                .sources
                .iter()
                .filter_map(|source| source.items.get(&assignment.key()));
            needs
                .grants
                .extend(declared.filter_map(|item| item.tooling.added_roles.clone()).flatten());
            (assignment, needs)
        });
        each.collect()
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
