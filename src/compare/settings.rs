//! What a comparison depends on besides its two sides.

use crate::inventory::aws::TargetType;
use crate::policy::aws::Policy;

#[derive(Default)]
pub struct Settings {
    /// The filters of the run. Inventories are narrowed beforehand, but their trees stay whole.
    pub selection: crate::inventory::Selection,
    pub grants_only: bool,
    pub show_spelling: bool,
    pub trusted: crate::decide::aws::Trusted,
    /// The policy of `--within`.
    pub ceiling: Option<Policy>,
    /// The Azure definitions of `--definitions`.
    pub definitions: std::sync::Arc<crate::inventory::azure::AzureInventory>,
    /// In seconds since 1970, for exemptions that expire.
    pub now: i64,
    pub scp_quota: Option<usize>,
    pub rcp_quota: Option<usize>,
}

impl Settings {
    /// How many policies of a type can be attached to one root, OU or account.
    pub fn quota(&self, target_type: TargetType) -> usize {
        if target_type == TargetType::Rcp {
            self.rcp_quota.unwrap_or(5)
        } else {
            self.scp_quota.unwrap_or(10)
        }
    }
}

/// What it means when only one side has a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// Declared against found. What is declared nowhere is listed on request.
    Check { unmanaged: bool },
    /// Two folders. What only the second has is always listed.
    Diff,
    /// Before against after: it is created or destroyed.
    Plan,
}
