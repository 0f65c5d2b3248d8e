//! A policy object, and what its source says about it.

use crate::inventory::Origin;
use crate::policy::azure::Object;

/// The names that lead from an object's properties to a value, such as `parameters`, `effect`.
pub type PropertyPath = Vec<String>;

#[derive(Clone, Debug)]
pub struct Item {
    pub object: Object,
    pub origin: Origin,
    /// Whether the item gets a finding, and is not only referred to.
    pub is_declared: bool,
    /// The properties whose values are not known.
    pub unknown: Vec<PropertyPath>,
    /// Whether those properties hold a library's placeholders, which may be deployed as they are.
    pub has_placeholders: bool,
    /// The Terraform addresses that stand for the object's principal until that exists.
    pub principals: Vec<String>,
    pub sensitive: bool,
}

impl Item {
    pub fn new(object: Object, origin: Origin) -> Self {
        Self {
            is_declared: !object.is_built_in(),
            object,
            origin,
            unknown: Vec::new(),
            principals: Vec::new(),
            has_placeholders: false,
            sensitive: false,
        }
    }
}
