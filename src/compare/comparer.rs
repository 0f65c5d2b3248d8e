//! Compares two inventories, over both clouds.

use super::{Pairing, Settings, aws, azure};
use crate::finding::Finding;
use crate::inventory::Inventory;
use crate::util::Pair;

pub struct Comparer<'a> {
    pub aws: aws::Context<'a>,
    pub inventories: Pair<&'a Inventory>,
    library: Option<&'a Inventory>,
}

impl<'a> Comparer<'a> {
    pub fn new(
        settings: &'a Settings,
        pairing: Pairing,
        inventories: Pair<&'a Inventory>,
        library: Option<&'a Inventory>,
    ) -> Self {
        let aws = aws::Context::new(
            settings,
            pairing,
            inventories.map(|side| &side.aws),
            library.map(|library| &library.aws),
        );
        Self { aws, inventories, library }
    }

    /// A finding for each declared target, each unmanaged one if asked for, and each unusable file.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = aws::findings(&self.aws);
        for (file, error) in self.inventories.iter().flat_map(|side| &side.faults) {
            findings.push(Finding::file_error(file, error));
        }
        findings.extend(self.azure().findings());
        findings
    }

    pub fn azure(&self) -> azure::Context<'a> {
        azure::Context {
            settings: self.aws.settings,
            pairing: self.aws.pairing,
            inventories: self.inventories.map(|side| &side.azure),
            library: self.library.map(|library| &library.azure),
        }
    }
}
