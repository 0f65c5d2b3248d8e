//! The inventories that a plan gives: before the apply, and after it.

use serde_json::Value;

use super::aws::Content;
use super::{Inventory, Origin};
use crate::util::Pair;

/// The states of the world that one plan tells of.
#[derive(Default)]
pub struct Timeline {
    /// Before the apply, but without the drift that the apply leaves in place.
    pub before: Inventory,
    pub after: Inventory,
    /// As of the last apply, and as refreshed, if the plan records drift.
    pub drift: Option<[Inventory; 2]>,
    pub other_changes: Vec<OtherChange>,
}

impl Timeline {
    pub fn sides(&mut self) -> impl Iterator<Item = &mut Inventory> {
        [&mut self.before, &mut self.after].into_iter().chain(self.drift.iter_mut().flatten())
    }
}

/// A change that bears on access, and belongs to no target of the inventories.
pub struct OtherChange {
    /// The resource's address, and its attribute too where the resource can have several changes.
    pub name: String,
    pub resource_type: String,
    pub origin: Origin,
    /// The AWS account of the resource, if that is known.
    pub account: Option<String>,
    pub attributes: Vec<Attribute>,
    pub bearing: Bearing,
}

/// An attribute of a resource, before the apply and after it.
#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    /// Null where it is not set.
    pub values: Pair<Value>,
    pub is_sensitive: bool,
    /// What a value that is known only after apply is made from. Empty if the plan knows the value.
    pub inputs: String,
}

impl Attribute {
    pub fn differs(&self) -> bool {
        let [before, after] = &self.values;
        before != after
    }
}

/// How a change bears on access.
pub enum Bearing {
    /// The one attribute holds a policy, which can be compared.
    Policy { used_as: PolicyUse, contents: Box<Pair<Content>> },
    /// It gets no verdict.
    Unchecked { reason: String, risks: Vec<Risk> },
    /// It only removes a grant, or adds a restriction.
    Closes,
    /// It neither grants nor restricts.
    Inert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyUse {
    /// It names who may use a resource.
    Resource,
    /// It says what its holder may do.
    Identity,
    /// It caps what is granted elsewhere, as the policy of an endpoint or a session does.
    Limit,
}

/// The worst that an unchecked change can do.
pub enum Risk {
    /// It reaches only those who are inside already.
    Inside,
    /// It lets in the accounts and principals among these values. If there are none, it may be anyone.
    Grantees(Vec<String>),
    /// It lifts a block or a restriction.
    Unblocks,
    /// It hands out permissions.
    Permissions,
    Anything,
}
