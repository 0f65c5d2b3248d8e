//! A policy object, and what its source says about it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::inventory::Origin;
use crate::policy::azure::Object;
use crate::policy::azure::needs::Need;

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
    /// Whether those properties hold placeholders. Where the other side holds the very same
    /// placeholder, the two agree.
    pub has_placeholders: bool,
    pub tooling: Tooling,
    /// The Terraform addresses that stand for the object's principal until that exists.
    pub principals: Vec<String>,
    pub sensitive: bool,
}

/// What the tool that deploys an object adds to the text in its file.
#[derive(Clone, Debug, Default)]
pub struct Tooling {
    /// The properties that the tool works out by itself. Any value is as declared, but for a
    /// user-assigned identity, which no tool chooses unasked.
    pub derived: Vec<PropertyPath>,
    /// The non-compliance messages that the tool may write in place of those in the file.
    pub other_messages: Option<Value>,
    pub effects: Option<EffectTable>,
    /// Whether it is open if the tool deploys the object at all.
    pub is_tentative: bool,
    /// For an object of a template: the expressions that decide whether and where the object is
    /// deployed, as far as they could not be evaluated. Two templates agree only if these do.
    pub open_terms: Option<Vec<String>>,
    /// For an assignment of EPAC: the roles that the tool grants to the identity, besides those
    /// that the definitions list.
    pub added_roles: Option<BTreeSet<Need>>,
}

impl Tooling {
    /// Takes in that a template deploys the same object once more, perhaps to another scope.
    pub(super) fn add_deployment(&mut self, other: Self) {
        let (Some(own), Some(theirs)) = (&mut self.open_terms, other.open_terms) else { return };
        const START: &str = "a deployment with ";
        // Each deployment becomes one term, so that a condition stays with its own scope.
        let as_terms = |terms: &[String]| match terms {
            [first, ..] if first.starts_with(START) => terms.to_vec(),
            _ => vec![format!("{START}{}", terms.join(" and "))],
        };
        if *own != theirs {
            *own = [as_terms(own), as_terms(&theirs)].concat();
            own.sort();
            own.dedup();
        }
    }
}

/// Effects for the members of an initiative, by the names of their definitions. EPAC keeps these
/// in a CSV file, and turns them into parameters and overrides.
#[derive(Clone, Debug, Default)]
pub struct EffectTable {
    pub rows: Vec<EffectRow>,
    /// The ids of the initiatives that are assigned first, with the same table. A definition that
    /// one of them has is only audited here, so that a request is not denied twice.
    pub earlier_initiatives: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct EffectRow {
    pub definition: String,
    /// Tells apart the members that share a definition. It is empty where there is only one.
    pub reference_id: String,
    pub effect: String,
}

impl Item {
    pub fn new(object: Object, origin: Origin) -> Self {
        Self {
            is_declared: !object.is_built_in(),
            object,
            origin,
            unknown: Vec::new(),
            has_placeholders: false,
            tooling: Tooling::default(),
            principals: Vec::new(),
            sensitive: false,
        }
    }

    /// The same item, to be referred to only.
    pub fn undeclared(self) -> Self {
        Self { is_declared: false, ..self }
    }

    /// Every name that an assignment's principal goes by.
    pub fn all_principals(&self) -> Vec<String> {
        [self.object.principals(), self.principals.clone()].concat()
    }
}

/// A path of property names.
pub fn path(names: &[&str]) -> PropertyPath {
    names.iter().map(|&name| name.to_owned()).collect()
}
