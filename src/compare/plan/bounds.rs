//! The tags that a finding could earn, whatever its unknown values turn out to be.
//!
//! Each unknown policy is replaced by the widest that it can be, and the target is compared again.
//! A tag that this comparison does not earn, no value can earn.

use std::collections::BTreeSet;

use crate::compare::{Comparer, Pairing, Settings, aws};
use crate::finding::{Finding, Status};
use crate::inventory::Inventory;
use crate::inventory::aws::{AwsInventory, Content, Document, Home, SOME_ACCOUNT, Target};
use crate::policy::aws::Kind;
use crate::util::Pair;

/// Whether the statements of a policy name their principals.
#[derive(Clone, Copy)]
pub enum Principals {
    Named,
    Implied,
}

/// The policy that allows everything.
pub fn everything(principals: Principals) -> Content {
    let principal = match principals {
        Principals::Named => r#""Principal":"*","#,
        Principals::Implied => "",
    };
    let statement = format!(r#"{{"Effect":"Allow",{principal}"Action":"*","Resource":"*"}}"#);
    let text = format!(r#"{{"Version":"2012-10-17","Statement":[{statement}]}}"#);
    Content::Policy(Document::new(text, "the policy that allows everything"))
}

/// Replaces each unknown policy in `content` whose source has bounded it.
pub fn widen(content: &mut Content, principals: Principals) {
    let parts = match content {
        Content::Unknown { bounds: Some(bounds), .. } => {
            *content = bounds.widest.take().map_or_else(|| everything(principals), Content::Policy);
            return;
        }
        Content::Identity(identity) => &mut identity.inline.items,
        Content::Statements(statements) => &mut statements.items,
        _ => return,
    };
    for part in parts.values_mut() {
        widen(part, principals);
    }
}

/// Takes over the tags of `widest`, which is the same comparison with the widest values.
pub fn bound_by(finding: &mut Finding, widest: &Finding) {
    let is_open = widest.status == Status::Undecided && !widest.not_wider && !widest.tags_bounded;
    if is_open || matches!(widest.status, Status::Unknown | Status::Error) {
        return;
    }
    let possible: BTreeSet<_> = widest.tags.iter().chain(&widest.possible_tags).copied().collect();
    finding.possible_tags =
        possible.into_iter().filter(|tag| !finding.tags.contains(tag)).collect();
    finding.tags_bounded = true;
    let names: Vec<_> = finding.possible_tags.iter().map(|tag| tag.name()).collect();
    if !names.is_empty() {
        finding.notes.push(format!(
            "the values that are not known could earn these tags: {}",
            names.join(", ")
        ));
    } else if finding.tags.is_empty() {
        finding.notes.push("no value of what is not known could earn a tag".to_owned());
    }
}

/// Makes the fingerprint cover what the unknown values are made from.
pub fn cover_inputs(finding: &mut Finding, inputs: String) {
    if !inputs.is_empty() {
        let former = std::mem::take(&mut finding.fingerprint);
        finding.seal(&[former.into_bytes(), inputs.into_bytes()]);
    }
}

/// Bounds the `unknown` findings of AWS targets.
pub fn bound_unknown(
    findings: &mut [Finding],
    sides: Pair<&Inventory>,
    settings: &Settings,
    library: Option<&Inventory>,
) {
    let is_unknown =
        |finding: &Finding| finding.status == Status::Unknown && finding.subject.is_some();
    if !findings.iter().any(is_unknown) {
        return;
    }
    let [before, mut widest] =
        sides.map(|side| Inventory { aws: side.aws.clone(), ..Inventory::default() });
    for (target, entry) in &mut widest.aws.entries {
        let principals = match target.target_type.row().policy {
            Some(Kind::Identity | Kind::Scp) => Principals::Implied,
            _ => Principals::Named,
        };
        widen(&mut entry.content, principals);
    }
    // A first plan may not tell its account, and what it creates is in that one all the same.
    let home = Home { account: Some(SOME_ACCOUNT.to_owned()), ..Home::default() };
    let mut located = [before, widest];
    for side in &mut located {
        side.aws.locate(&home, &AwsInventory::default());
    }
    let comparer = Comparer::new(settings, Pairing::Plan, located.each_ref(), library);
    for finding in findings.iter_mut().filter(|finding| is_unknown(finding)) {
        let Some(target) = finding.subject.clone() else { continue };
        let Target { target_type, name, account, region } = &target;
        let account = account.as_deref().or(Some(SOME_ACCOUNT));
        let own = Target::new(*target_type, name, account, region.as_deref());
        // A moved account has a finding, and may have no entry.
        if located.iter().any(|side| side.aws.entries.contains_key(&own)) && !is_moved(sides, name)
        {
            bound_by(finding, &aws::finding(&comparer.aws, &own));
        }
        let [_, after] = sides;
        cover_inputs(finding, inputs_of(&after.aws, &target));
    }
}

fn is_moved([before, after]: Pair<&Inventory>, id: &str) -> bool {
    before.aws.tree.moved_accounts(&after.aws.tree).iter().any(|account| account.id == id)
}

/// What the unknown policies of a target, and those that it refers to, are made from.
fn inputs_of(inventory: &AwsInventory, target: &Target) -> String {
    let (mut inputs, mut seen, mut pending) =
        (String::new(), BTreeSet::new(), vec![target.clone()]);
    while let Some(target) = pending.pop() {
        let Some(entry) = inventory.entries.get(&target) else { continue };
        if seen.insert(target) {
            add_inputs(&entry.content, &mut inputs);
            pending.extend(entry.content.references().map(|(referred, _)| referred));
            let level = entry.content.as_guardrails();
            pending
                .extend(level.into_iter().flat_map(|level| level.attached.items.keys().cloned()));
        }
    }
    inputs
}

pub fn add_inputs(content: &Content, inputs: &mut String) {
    let parts = match content {
        Content::Unknown { bounds: Some(bounds), .. } => return inputs.push_str(&bounds.inputs),
        Content::Identity(identity) => {
            inputs.extend(identity.unknown.iter().map(String::as_str));
            &identity.inline.items
        }
        Content::Statements(statements) => &statements.items,
        _ => return,
    };
    for part in parts.values() {
        add_inputs(part, inputs);
    }
}
