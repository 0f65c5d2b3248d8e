//! Leads from an attribute to the instances that it refers to.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::configuration::Referent;
use super::file::File;
use super::instance::InstanceId;

/// A reference to a resource with more instances than this says nothing about which is meant.
const MAX_CANDIDATES: usize = 16;

/// The instances of one resource that exist after the apply, by their key as written.
type Resource<'a> = BTreeMap<Option<&'a str>, InstanceId>;

/// Only mapped instances are found.
pub struct References<'f, 'a> {
    file: &'f File<'a>,
    /// The resources, by module instance and address there.
    by_address: HashMap<&'f str, HashMap<String, Resource<'a>>>,
}

impl<'f, 'a> References<'f, 'a> {
    pub fn new(file: &'f File<'a>) -> Self {
        let mut by_address = HashMap::<_, HashMap<_, Resource<'a>>>::default();
        for (id, instance) in file.mapped().filter(|(_, instance)| instance.after.is_some()) {
            let module = by_address.entry(&*instance.module).or_default();
            let resource = module.entry(instance.local_address()).or_default();
            resource.insert(instance.key.map(|key| key.text()), id);
        }
        Self { file, by_address }
    }

    /// All that an attribute's value may come from. A state tells nothing of that.
    pub fn referents(&self, id: InstanceId, attribute: &str) -> Vec<Referent<'a>> {
        match &self.file.configuration {
            Some(configuration) => configuration.referents(&self.file.instances[id], attribute),
            None => Vec::new(),
        }
    }

    /// The instances that an attribute's expression refers to. Of a resource with many, that is
    /// the one with the key given, or else the one with the referring instance's own.
    pub fn referred(&self, id: InstanceId, attribute: &str) -> Vec<InstanceId> {
        let own_key = self.file.instances[id].key.map(|key| key.text());
        let mut referred = Vec::new();
        for referent in self.referents(id, attribute) {
            let Referent::Resource { module, address, key: given } = referent else { continue };
            let Some(all) =
                self.by_address.get(module.as_str()).and_then(|module| module.get(&address))
            else {
                continue;
            };
            let all: &Resource<'_> = all;
            match all.get(&given.as_deref().or(own_key)) {
                Some(&chosen) => referred.push(chosen),
                None if given.is_none() => referred.extend(all.values().take(MAX_CANDIDATES)),
                None => {}
            }
        }
        referred.sort_unstable();
        referred.dedup();
        referred
    }

    /// All that the plan tells of what an attribute is made from, as text to hash.
    pub fn inputs(&self, id: InstanceId, attribute: &str) -> String {
        let mut inputs = String::new();
        for referent in self.referents(id, attribute) {
            match referent {
                Referent::Constant(value) => inputs.extend(value.text().split_whitespace()),
                Referent::Resource { module, address, key } => {
                    inputs.extend([module, address, key.unwrap_or_default()])
                }
                Referent::Computed | Referent::Opaque { .. } => {}
            }
            inputs.push('\n');
        }
        for referred in self.referred(id, attribute).into_iter().map(|id| &self.file.instances[id])
        {
            if let (true, Some(values)) = (referred.is_data, &referred.after) {
                inputs
                    .extend(values.known().flat_map(|(_, value)| value.text().split_whitespace()));
            }
        }
        inputs
    }

    /// The instances of one module instance that exist after the apply.
    pub fn in_module(&self, module: &str) -> Vec<InstanceId> {
        let resources = self.by_address.get(module).into_iter().flat_map(HashMap::values);
        let mut ids: Vec<_> = resources.flat_map(Resource::values).copied().collect();
        ids.sort_unstable();
        ids
    }
}
