//! Pairs the targets of two inventories and makes a finding of each pair. Nothing here touches the
//! network, the clock or a file.

pub mod aws;
pub mod azure;
pub mod plan;

use std::collections::BTreeSet;

use self::aws::resource;
use crate::finding::fault;
use crate::finding::{Direction, Finding, Status};

use self::aws::side::Parser;
use crate::inventory::aws::{Claim, Content, Entry, Guardrails, Target, TargetType};
use crate::inventory::{Inventory, Origin};
use crate::policy::aws::{Policy, Scope};

#[derive(Default)]
pub struct Settings {
    pub grants_only: bool,
    pub show_spelling: bool,
    pub trusted: crate::decide::aws::Trusted,
    /// The policy of `--within`.
    pub ceiling: Option<Policy>,
    /// The Azure definitions of `--definitions`.
    pub definitions: std::rc::Rc<crate::inventory::azure::AzureInventory>,
    /// In seconds since 1970, for exemptions that expire.
    pub now: i64,
    pub scp_quota: Option<usize>,
    pub rcp_quota: Option<usize>,
}

impl Settings {
    /// How many policies of a type can be attached to one root, OU or account.
    pub fn quota(&self, of: TargetType) -> usize {
        if of == TargetType::Rcp {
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

pub struct Comparer<'a> {
    settings: &'a Settings,
    pairing: Pairing,
    inventories: [&'a Inventory; 2],
    /// Documents that both sides may refer to and neither holds.
    library: Option<&'a Inventory>,
    /// The names of the sides, for notes.
    sides: [&'static str; 2],
    parser: Parser,
}

impl<'a> Comparer<'a> {
    pub fn new(
        settings: &'a Settings,
        pairing: Pairing,
        inventories: [&'a Inventory; 2],
        library: Option<&'a Inventory>,
    ) -> Self {
        let sides = match pairing {
            Pairing::Check { .. } => ["the declared side", "the live side"],
            Pairing::Diff => ["the first side", "the second side"],
            Pairing::Plan => ["before the apply it", "after the apply it"],
        };
        let mut parser = Parser::default();
        parser.principal_ids.extend(
            inventories
                .into_iter()
                .chain(library)
                .flat_map(|inventory| inventory.aws.principal_ids.clone()),
        );
        Self { settings, pairing, inventories, library, sides, parser }
    }

    /// A finding for each declared target, each unmanaged one if asked for, and each fault.
    pub fn findings(&self) -> Vec<Finding> {
        let [first, second] = self.inventories;
        let lists_extras = self.pairing != Pairing::Check { unmanaged: false };
        let extras = second.aws.declared().filter(|(target, entry)| {
            lists_extras && !self.is_declared(target) && !entry.aws_owned
        });
        let targets: BTreeSet<_> =
            first.aws.declared().chain(extras).map(|(target, _)| target).collect();
        let found = targets.into_iter().filter_map(|target| {
            let finding = self.finding(target);
            (self.pairing == Pairing::Plan
                || self.is_declared(target)
                || finding.status != Status::Equivalent)
                .then_some(finding)
        });
        let unlisted = [first, second]
            .into_iter()
            .take(1 + usize::from(lists_extras))
            .flat_map(|side| side.aws.listed.iter().flatten());
        let unlisted = unlisted.filter_map(|(area, error)| {
            Some(fault(&area.to_string(), area.target_type.row().kind, error.as_ref()?))
        });
        let faults = first
            .faults
            .iter()
            .chain(&second.faults)
            .map(|(place, error)| fault(place, "file", error));
        found.chain(unlisted).chain(faults).chain(self.azure().findings()).collect()
    }

    pub fn azure(&self) -> azure::Comparer<'a> {
        let (estates, library) =
            (self.inventories.map(|side| &side.azure), self.library.map(|library| &library.azure));
        azure::Comparer { settings: self.settings, pairing: self.pairing, estates, library }
    }

    fn is_declared(&self, target: &Target) -> bool {
        self.inventories[0]
            .aws
            .entries
            .get(target)
            .is_some_and(|entry| entry.claim != Claim::Reference)
    }

    pub fn finding(&self, target: &Target) -> Finding {
        let entries = self.inventories.map(|inventory| inventory.aws.lookup(target));
        let [first, second] = [&*entries[0], &*entries[1]];
        let is_unmanaged = self.pairing != Pairing::Plan && !self.is_declared(target);
        let (mut finding, scope) = self.blank_finding(target, [first, second]);
        let canonical = match (&first.content, &second.content) {
            (Content::ReadFailed(error), _) if is_unmanaged && self.pairing == Pairing::Diff => {
                finding.fail(error);
                Default::default()
            }
            _ if is_unmanaged => self.unmanaged(target, &second.content, &scope, &mut finding),
            (declared, Content::Missing) if self.pairing != Pairing::Plan => {
                self.missing(target, declared, &scope, &mut finding)
            }
            (before, after) => self.contents(target, [before, after], &scope, &mut finding),
        };
        if matches!(target.target_type, TargetType::Scp | TargetType::Rcp)
            && !matches!(finding.status, Status::Equivalent | Status::Error)
        {
            finding.notes.extend(self.reach_of_policy(target));
        }
        finding.notes.extend(
            first.notes.iter().chain(&second.notes).collect::<BTreeSet<_>>().into_iter().cloned(),
        );
        finding.seal(&canonical);
        finding
    }

    /// Compares two bare documents.
    pub fn documents(&self, name: &str, pair: [&Content; 2], scope: &Scope) -> Finding {
        let kind = scope.kind().map_or("identity", |kind| kind.name());
        let origin = Origin::file(name);
        let mut finding = Finding {
            target: name.to_owned(),
            kind: kind.to_owned(),
            origin,
            ..Finding::default()
        };
        let canonical = self.resource(pair, scope, &mut finding);
        finding.seal(&canonical);
        finding
    }

    fn blank_finding(&self, target: &Target, [first, second]: [&Entry; 2]) -> (Finding, Scope) {
        let row = target.target_type.row();
        let partition = self
            .inventories
            .iter()
            .find_map(|side| side.aws.home.partition.as_deref())
            .unwrap_or("aws");
        let unnamed = second.unnamed || (first.unnamed && second.content == Content::Missing);
        let arn = second
            .arn
            .clone()
            .or_else(|| first.arn.clone())
            .or_else(|| target.arn(partition))
            .filter(|_| !unnamed);
        let origin = [second, first]
            .map(|entry| &entry.origin)
            .into_iter()
            .skip((self.pairing != Pairing::Plan).into());
        let origin = origin
            .chain([&second.origin])
            .find(|origin| **origin != Origin::default())
            .cloned()
            .unwrap_or_default();
        let by_name = || {
            let parts = [
                target.account.as_deref(),
                Some(row.folder),
                target.region.as_deref(),
                Some(&target.name),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join("/")
        };
        let by_address = || {
            origin.address.clone().filter(|_| {
                self.pairing == Pairing::Plan && target.target_type.guardrail().is_none()
            })
        };
        let finding = Finding {
            target: if unnamed {
                target.name.clone()
            } else {
                arn.clone().or_else(by_address).unwrap_or_else(by_name)
            },
            kind: row.kind.to_owned(),
            account: target.owner().map(str::to_owned),
            region: target.region.clone(),
            origin,
            subject: Some(target.clone()),
            ..Finding::default()
        };
        (finding, Scope::new(row.policy, arn.as_deref(), target.owner()))
    }

    fn missing(
        &self,
        target: &Target,
        declared: &Content,
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        // The comparison with nothing still finds faults in what is declared.
        let mut scratch = finding.clone();
        let canonical = self.contents(target, [declared, &Content::Missing], scope, &mut scratch);
        (finding.first, finding.second, finding.sensitive) =
            (scratch.first, scratch.second, scratch.sensitive);
        (finding.status, finding.notes) = match scratch.status {
            Status::Error | Status::Unknown => (scratch.status, scratch.notes),
            _ if self.inventories[0].aws.lookup(target).unnamed => {
                (Status::Unknown, vec!["its name is known only after apply".to_owned()])
            }
            _ => (Status::Missing, Vec::new()),
        };
        finding.notes.push(format!(
            "{} has no such {}",
            self.sides[1],
            target.target_type.row().noun
        ));
        canonical
    }

    /// Compares a target that nobody declares with what it would be if nobody had touched it.
    fn unmanaged(
        &self,
        target: &Target,
        found: &Content,
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        let untouched = match target.target_type {
            TargetType::ScpTarget | TargetType::RcpTarget => {
                let attached = crate::inventory::aws::DeclaredSet::exactly([]);
                Content::Guardrails(Guardrails {
                    attached,
                    implies_full_access: true,
                    unknown: Vec::new(),
                })
            }
            TargetType::Topic | TargetType::Key => Content::NoPolicy,
            _ => Content::Missing,
        };
        let canonical = self.contents(target, [&untouched, found], scope, finding);
        let is_default = match found {
            Content::NoPolicy | Content::Missing => true,
            _ => {
                finding.status == Status::Equivalent
                    && (untouched != Content::Missing
                        || target.target_type == TargetType::BucketAccess)
            }
        };
        if is_default {
            finding.status = Status::Equivalent;
        } else if finding.status != Status::Error {
            finding.status = Status::Unmanaged;
            finding.witnesses.retain(|witness| {
                witness.direction == Direction::Wider || target.target_type.guardrail().is_some()
            });
        }
        canonical
    }

    fn contents(
        &self,
        target: &Target,
        pair: [&Content; 2],
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        if !(target.target_type.is_identity()
            || target.target_type.guardrail().is_some()
            || target.target_type.row().policy.is_none())
        {
            return self.resource(pair, scope, finding);
        }
        let mut unknown = Vec::new();
        let known = pair.map(|content| match content {
            Content::Unknown { reason, guess } => {
                unknown.push(reason.clone());
                guess.as_ref().map(|guess| &guess.content)
            }
            other => Some(other),
        });
        let mut canonical = Default::default();
        if let Some(Content::ReadFailed(error)) =
            pair.into_iter().find(|content| matches!(content, Content::ReadFailed(_)))
        {
            finding.fail(error);
        } else if let [Some(first), Some(second)] = known {
            canonical = self.composites(target, [first, second], scope, finding);
        }
        if !unknown.is_empty() && finding.status != Status::Error {
            finding.status = Status::Unknown;
            finding.notes.splice(0..0, unknown);
        }
        canonical
    }

    fn composites(
        &self,
        target: &Target,
        pair: [&Content; 2],
        scope: &Scope,
        finding: &mut Finding,
    ) -> [Vec<u8>; 2] {
        match target.target_type {
            TargetType::BucketAccess => {
                self.bucket_access(target, pair.map(Content::as_bucket_access), scope, finding)
            }
            TargetType::OidcProvider => {
                Self::oidc_provider(target, pair.map(Content::as_oidc_clients), finding)
            }
            TargetType::OrgPolicy => resource::plain_json(pair, finding),
            TargetType::ScpTarget | TargetType::RcpTarget => {
                let untouched = Guardrails { implies_full_access: true, ..Guardrails::default() };
                self.guardrails(
                    target,
                    pair.map(|content| content.as_guardrails().unwrap_or(&untouched)),
                    scope,
                    finding,
                )
            }
            _ => self.identity(pair.map(Content::as_identity), scope, finding),
        }
    }
}
