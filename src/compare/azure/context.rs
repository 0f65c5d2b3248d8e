//! The two sides of a comparison, and where the definitions that they refer to are looked up.

use crate::compare::comparison::Comparison;
use crate::compare::{Pairing, Settings};
use crate::finding::Finding;
use crate::inventory::Origin;
use crate::inventory::azure::{AzureInventory, Item};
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
        self.sources(side).find_map(|inventory| inventory.definition(id, pin))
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
