//! One target to restore.

use super::script::{Call, Hold};
use crate::compare::{Comparer, Settings};
use crate::inventory::Inventory;
use crate::inventory::aws::{Entry, Target};
use crate::service::{Command, Subject};
use crate::util::{Pair, Which};

pub struct Repair<'a> {
    pub target: &'a Target,
    pub arn: &'a str,
    pub declared: &'a Entry,
    pub live: &'a Entry,
    /// Whether to remove what no source declares.
    pub prune: bool,
    /// Declared, and live.
    pub inventories: Pair<&'a Inventory>,
    pub comparer: &'a Comparer<'a>,
    pub settings: &'a Settings,
}

impl Repair<'_> {
    pub fn subject(&self) -> Subject<'_> {
        let account = self.target.owner().unwrap_or_default();
        let partition = self.inventories[Which::Second].aws.home.partition();
        let region = self.target.region.as_deref().unwrap_or_default();
        Subject { name: &self.target.name, arn: self.arn, partition, region, account }
    }

    /// A call in the target's region.
    pub fn call(&self, words: &str) -> Call {
        let region = self.target.region.as_deref().or(self.declared.home_region.as_deref());
        Call::new(words).maybe("region", region)
    }

    pub fn command(&self, command: &Command) -> Call {
        let options = command.options.iter();
        options.fold(self.call(command.words), |call, (option, value)| call.with(option, value))
    }

    /// Holds a call that removes something undeclared, unless `--prune` was given.
    pub fn removal(&self, call: Call) -> Call {
        if self.prune { call } else { call.held(Hold::Undeclared) }
    }
}
