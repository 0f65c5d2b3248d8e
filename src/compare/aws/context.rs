//! What every AWS comparator may consult.

use super::decided::Decided;
use super::own::trust_own;
use super::parser::Parser;
use crate::compare::{Pairing, Settings};
use crate::decide::aws::Trusted;
use crate::inventory::aws::{AwsInventory, Content, Target};
use crate::util::{Pair, Which};

pub struct Context<'a> {
    pub settings: &'a Settings,
    pub pairing: Pairing,
    pub inventories: Pair<&'a AwsInventory>,
    /// Documents that both sides may refer to and neither holds.
    pub library: Option<&'a AwsInventory>,
    /// Those whom the settings trust, and the own organization.
    pub(super) trusted: Trusted,
    pub(super) parser: Parser,
    pub(super) decided: Decided,
    pub(super) effort: Effort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Full,
    /// What would take the solver is left `undecided`.
    QuickProofs,
}

impl<'a> Context<'a> {
    pub fn new(
        settings: &'a Settings,
        pairing: Pairing,
        inventories: Pair<&'a AwsInventory>,
        library: Option<&'a AwsInventory>,
    ) -> Self {
        let mut parser = Parser::default();
        let mut trusted = settings.trusted.clone();
        for inventory in inventories.into_iter().chain(library) {
            trust_own(inventory, &mut trusted);
            parser.principal_ids.extend(inventory.principal_ids.clone());
        }
        Self {
            settings,
            pairing,
            inventories,
            library,
            trusted,
            parser,
            decided: Decided::default(),
            effort: Effort::Full,
        }
    }

    /// Makes copies for other threads. Each has caches of its own.
    pub(super) fn copier(&self) -> impl Fn() -> Self + Sync + Send + '_ {
        let Self { settings, pairing, inventories, library, effort, .. } = *self;
        let (trusted, principal_ids) = (&self.trusted, &self.parser.principal_ids);
        move || Self {
            settings,
            pairing,
            inventories,
            library,
            trusted: trusted.clone(),
            parser: Parser::new(principal_ids.clone()),
            decided: Decided::default(),
            effort,
        }
    }

    /// A side as the subject of a note.
    pub fn side_name(&self, which: Which) -> &'static str {
        let names = match self.pairing {
            Pairing::Check { .. } => ["the declared side", "the live side"],
            Pairing::Diff => ["the first side", "the second side"],
            Pairing::Plan => ["before the apply it", "after the apply it"],
        };
        names[which]
    }

    /// Where to look for what a side refers to: in its own inventory first. What a side does not
    /// declare is whatever was found elsewhere.
    pub fn search_order(&self, which: Which) -> impl Iterator<Item = &'a AwsInventory> {
        [self.inventories[which], self.inventories[which.other()]].into_iter().chain(self.library)
    }

    /// The content of a policy or group that a side refers to.
    pub fn referred(&self, which: Which, target: &Target) -> Option<&'a Content> {
        self.search_order(which)
            .filter_map(|inventory| inventory.entries.get(target))
            .map(|entry| &entry.content)
            .find(|content| **content != Content::Missing)
    }
}
