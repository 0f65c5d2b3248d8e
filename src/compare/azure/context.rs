//! The two sides of a comparison, and where the definitions that they refer to are looked up.

use crate::compare::comparison::Comparison;
use crate::compare::{Pairing, Settings};
use crate::finding::Finding;
use crate::inventory::Origin;
use crate::inventory::azure::{AzureInventory, Grant, Item};
use crate::policy::azure::roles::{self, Permission, Role};
use crate::policy::azure::{Object, scope};
use crate::util::{Pair, Which};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub settings: &'a Settings,
    pub pairing: Pairing,
    pub inventories: Pair<&'a AzureInventory>,
    /// The definitions that neither side holds.
    pub library: Option<&'a AzureInventory>,
}

impl<'a> Context<'a> {
    /// Whether what only the second side has gets a finding.
    pub(super) fn lists_extras(&self) -> bool {
        self.pairing != Pairing::Check { unmanaged: false }
    }

    /// The inventories in which a side looks things up, in that order.
    pub(super) fn sources(&self, side: Which) -> impl Iterator<Item = &'a AzureInventory> {
        let sides = [self.inventories[side], self.inventories[side.other()]];
        sides.into_iter().chain(self.library).chain([&*self.settings.definitions])
    }

    /// The definition or initiative that a side means by an id and a version pin.
    pub(super) fn definition(&self, side: Which, id: &str, pin: &str) -> Option<&'a Item> {
        let pinned = self.sources(side).find_map(|inventory| inventory.pinned_definition(id, pin));
        pinned.or_else(|| self.sources(side).find_map(|inventory| inventory.definition(id, pin)))
    }

    /// The role with this GUID, name or Terraform address.
    pub(super) fn role(&self, side: Which, named: &str) -> Option<&'a Role> {
        self.sources(side)
            .find_map(|inventory| inventory.role(named))
            .or_else(|| roles::built_in(named))
    }

    pub(super) fn role_name(&self, side: Which, named: Option<&str>) -> String {
        let Some(named) = named else { return "a role".to_owned() };
        self.role(side, named).map_or(named, |role| &role.name).to_owned()
    }

    /// The GUID of a grant's role, or the address of a role that has none yet. Returns `None` if it
    /// is not known which role the grant names.
    pub(super) fn role_guid(&self, side: Which, grant: &Grant) -> Option<String> {
        let named = grant.role.as_ref()?;
        match self.role(side, named) {
            Some(role) if !role.guid.is_empty() => Some(role.guid.clone()),
            Some(_) => Some(named.clone()),
            None => scope::is_guid(named).then(|| named.clone()),
        }
    }

    /// `own` is on `side`, and `other` on the other side.
    pub(super) fn is_same_role(&self, side: Which, own: &Grant, other: &Grant) -> bool {
        let guid = self.role_guid(side, own);
        (own.role.is_some() && own.role == other.role)
            || (guid.is_some() && guid == self.role_guid(side.other(), other))
    }

    /// What a grant's role allows. Returns `None` if that is not known.
    pub(super) fn permissions(&self, side: Which, grant: &Grant) -> Option<&'a [Permission]> {
        self.role(side, grant.role.as_ref()?)?.permissions.as_deref()
    }

    /// The definitions and the initiative that an object comes down to, as far as a source has them.
    pub(super) fn referred(&self, side: Which, object: &Object) -> Vec<&'a Item> {
        let look_up = |(id, pin)| self.definition(side, id, pin);
        let direct: Vec<_> = object.references().filter_map(look_up).collect();
        let members = direct.iter().flat_map(|item| item.object.references()).filter_map(look_up);
        members.chain(direct.iter().copied()).collect()
    }
}

/// The finding about the resource or scope with this id.
pub(super) fn finding(comparison: Comparison, id: &str, kind: &str, origin: &Origin) -> Finding {
    let account = scope::subscription(&scope::key(id)).map(str::to_owned);
    Finding { origin: origin.clone(), account, ..comparison.into_finding(id, kind) }
}
