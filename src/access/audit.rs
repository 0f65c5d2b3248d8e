//! `audit`: what is public, what outsiders can reach, and who is or can become an administrator.
//!
//! A resource is compared with nothing, so its tags are those that a plan would give for creating
//! it. Only the resources whose policies could let an outsider in are compared.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::effect::effect;
use super::estate::Estate;
use super::identity::named;
use super::place::has_resource_policy;
use super::policies::{Held, Library, Text};
use super::routes::Route;
use crate::compare::{Comparer, Pairing, Settings, aws};
use crate::finding::{Direction, Finding, Status, Tag, Witness};
use crate::inventory::Inventory;
use crate::inventory::aws::{Claim, Content, Target, TargetType};
use crate::policy::aws::{Effect, Outcome, Principal};
use crate::util::text::some_of;

pub fn findings(found: &Inventory, settings: &Settings) -> Vec<Finding> {
    let library = Library::new([&found.aws]);
    let estate = Estate::new(&library, &found.aws);
    let nothing = Inventory::default();
    let comparer = Comparer::new(settings, Pairing::Plan, [&nothing, found], None);

    let mut findings = Vec::new();
    // Many roles of an account trust one service in the same words.
    let mut closed_trusts = HashSet::default();
    for (target, entry) in found.aws.declared() {
        estate.trim();
        if let Content::ReadFailed(error) = &entry.content {
            findings.push(estate.about(target, Status::Error, error));
            continue;
        }
        let trust = trust_text(target, &entry.content);
        if trust.is_some_and(|own| closed_trusts.contains(&own))
            || !estate.may_admit_outsiders(target)
        {
            continue;
        }
        match estate.exposure(aws::finding(&comparer.aws, target), target) {
            Some(finding) => findings.push(finding),
            None => closed_trusts.extend(trust),
        }
    }
    estate.add_administrators(&mut findings);
    for (area, error) in found.aws.listed.iter().flatten() {
        if let Some(error) = error {
            findings.push(Finding::error(&area.to_string(), area.target_type.row().kind, error));
        }
    }
    findings.extend(found.faults.iter().map(|(file, error)| Finding::file_error(file, error)));
    findings
}

/// The account and the text of a trust policy.
fn trust_text<'a>(target: &'a Target, content: &'a Content) -> Option<(&'a str, &'a str)> {
    if let (TargetType::Trust, Content::Policy(document)) = (target.target_type, content) {
        Some((target.owner()?, &document.text))
    } else {
        None
    }
}

impl Estate<'_> {
    /// The finding, if it shows that an outsider is let in, or may be.
    fn exposure(&self, mut finding: Finding, target: &Target) -> Option<Finding> {
        let is_external =
            finding.tags.iter().chain(&finding.possible_tags).any(|tag| *tag == Tag::External);
        if !is_external
            && !matches!(finding.status, Status::Error | Status::Unknown | Status::Undecided)
        {
            return None;
        }
        if finding.has_witness(Direction::Wider) {
            finding.effect = effect([&self.lacking(target), self], &[], &finding);
        }
        // Whoever accepts a finding that a block holds back must hear when the block is lifted.
        let masked = finding.tags.iter().filter(|&&tag| finding.masks(tag));
        let masked: String = masked.map(|tag| tag.name()).collect();
        if !masked.is_empty() {
            finding.seal(&[finding.fingerprint.clone().into_bytes(), masked.into_bytes()]);
        }
        // Nothing has changed, and the witness says what matters. `second` holds the whole policy.
        finding.changes.clear();
        finding.differences.clear();
        finding.unchanged_statements = 0;
        if finding.status == Status::Wider && has_resource_policy(target.target_type) {
            // A comparison's notes speak of what is new.
            finding.notes = self.notes_on_outsiders(target, &finding.witnesses);
        }
        if target.target_type == TargetType::Trust && is_external {
            let holdings = self.holdings(&target.as_type(TargetType::Role));
            let labels: Vec<_> =
                holdings.grants.iter().map(|policy| policy.label.as_str()).collect();
            if !labels.is_empty() {
                finding.notes.push(format!("whoever assumes the role has {}", some_of(&labels)));
            }
        }
        Some(finding)
    }

    fn notes_on_outsiders(&self, target: &Target, witnesses: &[Witness]) -> Vec<String> {
        let place = self.place(target);
        let statements =
            place.policy.iter().filter(|policy| !policy.is_share()).flat_map(Held::statements);
        let lists = statements
            .filter(|own| own.effect == Effect::Allow)
            .filter_map(|own| own.principal.as_ref());
        let mut parties = BTreeSet::new();
        for entry in lists.filter(|list| !list.negated).flat_map(|list| &list.entries) {
            match (entry, entry.account()) {
                (Principal::Federated(name) | Principal::CanonicalUser(name), _) => {
                    parties.insert(name.clone())
                }
                (_, Some(id)) if target.owner() != Some(id) && !self.is_member(id) => {
                    parties.insert(format!("account {id}"))
                }
                (_, Some(_) | None) => continue,
            };
        }
        let mut notes = Vec::new();
        if parties.len() > 1 {
            notes.push(format!(
                "the resource's policy lets in {}",
                Vec::from_iter(parties).join(", ")
            ));
        }
        for witness in witnesses {
            if let Principal::Service(name) = Principal::caller(&witness.principal)
                && witness.context.is_empty()
            {
                notes.push(format!(
                    "{name} may act for any account\n\
                     hint: add a condition on aws:SourceAccount or aws:SourceArn"
                ));
            }
        }
        notes
    }

    fn add_administrators(&self, findings: &mut Vec<Finding>) {
        // An insider's routes are told with the insider, and an outsider's with the role it enters.
        let mut routes = BTreeMap::<Target, Vec<(&str, Route)>>::new();
        let mut doubts = Vec::new();
        for (account, identities) in self.identities() {
            for route in self.routes(account).into_values() {
                let own = route.caller.identity.clone().filter(|own| self.has_identity(own));
                let entered = route.hops.first().map(|hop| hop.to.as_type(TargetType::Trust));
                if let Some(target) = own.or(entered).filter(|target| self.is_selected(target)) {
                    routes.entry(target).or_default().push((account, route));
                }
            }
            for identity in identities {
                let why = self.holdings(identity).grants.iter().find_map(unread);
                doubts.extend(why.map(|why| (identity, why)));
            }
        }
        for (identity, why) in doubts {
            let is_reported = matches!(self.find(identity).content(), Some(Content::ReadFailed(_)));
            if self.is_selected(identity) && !is_reported && !routes.contains_key(identity) {
                let note = format!("{} may be an administrator, since {why}", named(identity));
                findings.push(self.about(identity, Status::Undecided, &note));
            }
        }
        let subjects = findings.iter().enumerate();
        let places: BTreeMap<_, _> =
            subjects.filter_map(|(place, own)| Some((own.subject.clone()?, place))).collect();
        for (target, routes) in routes {
            let paths: Vec<_> =
                routes.iter().map(|(account, route)| self.path(account, route)).collect();
            // The fingerprint must change when a role that outsiders enter becomes more powerful.
            let accounts: BTreeSet<_> =
                routes.iter().map(|(account, route)| (*account, route.hops.is_empty())).collect();
            let reach: String =
                accounts.iter().map(|(id, is_own)| format!("{id} {is_own}\n")).collect();
            let place = places.get(&target).copied().unwrap_or_else(|| {
                findings.push(self.powerful(&target, &routes[0].1));
                findings.len() - 1
            });
            let finding = &mut findings[place];
            finding.paths = paths;
            finding.tag(Tag::Escalation);
            finding.seal(&[finding.fingerprint.clone().into_bytes(), reach.into_bytes()]);
        }
    }

    /// Filters leave what they do not select as mere references.
    fn is_selected(&self, target: &Target) -> bool {
        self.find(target).entry().is_some_and(|entry| entry.claim != Claim::Reference)
    }

    /// A finding whose witness is the first request of the route.
    fn powerful(&self, target: &Target, route: &Route) -> Finding {
        let hop = route.hops.first();
        let any_role = Target::new(TargetType::Role, "example", target.owner(), None);
        let mut finding = self.about(target, Status::Wider, "");
        finding.notes.clear();
        finding.witnesses.push(Witness {
            direction: Direction::Wider,
            principal: route.caller.spell(self.partition()),
            action: hop
                .and_then(|hop| hop.actions.first())
                .map_or("iam:AttachRolePolicy", |action| action)
                .to_owned(),
            resource: self.arn_of(hop.map_or(&any_role, |hop| &hop.object)).unwrap_or_default(),
            context: BTreeMap::new(),
            from: Outcome::None.name().to_owned(),
            to: Outcome::Allow.name().to_owned(),
            scope: None,
            source: None,
        });
        if target.target_type.is_identity() {
            finding.tag(Tag::Admin);
        }
        finding
    }

    fn about(&self, target: &Target, status: Status, note: &str) -> Finding {
        let name = self.arn_of(target).unwrap_or_else(|| target.name.to_string());
        let mut finding = Finding {
            account: target.owner().map(str::to_owned),
            region: target.region.as_deref().map(str::to_owned),
            origin: self.find(target).entry().map(|entry| entry.origin.clone()).unwrap_or_default(),
            subject: Some(target.clone()),
            notes: vec![note.to_owned()],
            ..Finding::new(name, target.target_type.row().kind, status)
        };
        finding.seal(&Default::default());
        finding
    }
}

fn unread(policy: &Held) -> Option<String> {
    if let Text::Unread(why) = &policy.text {
        Some(format!("{} {why}", policy.label))
    } else {
        None
    }
}
