//! The resource that a request acts on, with its owner and its own policy.

use serde_json::{Value, json};

use super::estate::{Estate, Found};
use super::identity::named;
use super::policies::{Held, Text};
use super::shares::{share_kind, shared_types};
use crate::inventory::aws::{Content, Document, Holds, Target, TargetType};
use crate::policy::aws::arn::{Arn, is_account_id};
use crate::policy::aws::{Kind, Scope, defaults};
use crate::service::Naming;

#[derive(Clone, Default)]
pub struct Place {
    /// `None` for a resource of a type that has no policy.
    pub target: Option<Target>,
    /// The requests that its policy sees.
    pub scope: Scope,
    pub owner: Owner,
    /// Its policy, and its grants or shares, as far as it has those.
    pub policy: Vec<Held>,
    /// Whether the estate holds the resource.
    pub exists: bool,
    /// Whether no source covers resources of its type, so that it is taken to have no policy.
    pub is_uncovered: bool,
    /// Whether AWS keeps it, as it does its managed keys.
    pub is_aws_owned: bool,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Owner {
    Account(String),
    /// The ARN names no account, as with `*`, so the request stays in the caller's.
    Caller,
    #[default]
    NotKnown,
}

impl Place {
    /// A resource of `account` that has no policy.
    pub fn in_account(account: &str) -> Self {
        let scope = Scope::new(None, None, Some(account));
        Self { owner: Owner::Account(account.to_owned()), scope, ..Self::default() }
    }

    pub fn account(&self) -> Option<&str> {
        if let Owner::Account(id) = &self.owner { Some(id) } else { None }
    }

    /// Whether nobody gets in unless the resource's own policy lets them.
    pub fn needs_own_policy(&self) -> bool {
        matches!(self.scope.kind(), Some(Kind::Trust | Kind::Kms))
    }
}

/// Whether targets of this type have a policy that grants to the principals that it names.
pub fn has_resource_policy(target_type: TargetType) -> bool {
    let row = target_type.row();
    row.holds == Holds::Policy && row.policy.is_some_and(Kind::grants_to_principals)
}

/// What the policy or the shares of a type of target are asked about.
pub fn kind_of(target_type: TargetType) -> Option<Kind> {
    target_type.row().policy.or_else(|| share_kind(target_type))
}

/// The types with such a policy, or with shares, that a request's resource can name. That leaves
/// out the policies of a whole account or region, such as a registry's.
pub fn resource_types() -> impl Iterator<Item = TargetType> {
    let is_named = |own: &TargetType| own.row().arn.naming != Naming::Unrelated;
    let all = TargetType::ALL.into_iter();
    all.filter(move |own| has_resource_policy(*own) && is_named(own)).chain(shared_types())
}

/// The targets whose policy may be asked about `action` on `resource`, the most specific first.
/// A bucket's target has no account, since its ARN names none.
pub fn targets_at(action: &str, resource: &str) -> Vec<Target> {
    let Some(arn) = Arn::parse(resource) else { return Vec::new() };
    let service = action.split(':').next().unwrap_or_default();
    let mut targets = Vec::new();
    for target_type in resource_types() {
        let row = target_type.row();
        let Some(kind) = kind_of(target_type) else { continue };
        if row.arn.service() != arn.service
            || kind.service().is_some_and(|own| !own.eq_ignore_ascii_case(service))
        {
            continue;
        }
        targets.extend(Target::from_arn(target_type, resource));
        // An object is a part of its bucket, and a version of its function.
        if let Some(separator) = kind.child_separator() {
            let start = resource.len() - arn.resource.len();
            let mut wholes =
                arn.resource.match_indices(separator).map(|(end, _)| &resource[..start + end]);
            targets.extend(wholes.find_map(|whole| Target::from_arn(target_type, whole)));
        }
    }
    targets
}

impl Estate<'_> {
    /// `owner` is the resource's account, for a bucket that the estate does not hold.
    pub(super) fn locate(&self, action: &str, resource: &str, owner: Option<&str>) -> Place {
        let mut targets = targets_at(action, resource);
        for target in targets.iter_mut().filter(|target| target.account.is_none()) {
            match self.namesake(target) {
                Some(held) => held.clone_into(target),
                None => target.account = owner.map(Into::into),
            }
        }
        let held = targets.iter().find(|target| self.find(target).entry().is_some());
        // An image or document that was not read is most often one of AWS's, and has no known owner.
        let unheld = targets.iter().rfind(|target| share_kind(target.target_type).is_none());
        if let Some(target) = held.or(unheld) {
            return self.place(target);
        }
        let named = Arn::parse(resource).map(|arn| arn.account).filter(|id| is_account_id(id));
        named
            .or(owner)
            .map_or(Place { owner: Owner::Caller, ..Place::default() }, Place::in_account)
    }

    pub(super) fn place(&self, target: &Target) -> Place {
        let arn = self.arn_of(target);
        let scope = Scope::new(kind_of(target.target_type), arn.as_deref(), target.owner());
        let found = self.find(target);
        let shares = |holder: &Target| self.shares(holder, arn.as_deref().unwrap_or("*"));
        let mut policy = Vec::new();
        if share_kind(target.target_type).is_some() {
            policy.extend(shares(target));
        } else {
            policy.extend(self.own_policy(target, &scope));
        }
        if target.target_type == TargetType::Key {
            policy.extend(shares(&target.as_type(TargetType::KeyGrants)));
        }
        Place {
            target: Some(target.clone()),
            owner: target.owner().map_or(Owner::NotKnown, |id| Owner::Account(id.to_owned())),
            policy,
            exists: found.entry().is_some(),
            is_uncovered: matches!(found, Found::NotCovered) && target.target_type.is_later(),
            is_aws_owned: found.entry().is_some_and(|entry| entry.aws_owned),
            scope,
        }
    }

    fn own_policy(&self, target: &Target, scope: &Scope) -> Option<Held> {
        let (kind, found) = (scope.kind(), self.find(target));
        let noun = if kind == Some(Kind::Trust) { "trust policy" } else { "policy" };
        let label = format!("{noun} of {}", named(target));
        let parse = |text: String| self.library.parse(&Document::new(text, label.as_str()), kind);
        let text = match (found, found.content()) {
            (Found::Absent, _) => None,
            // A snapshot of release 0.1.0 covers no such type, and most resources have no policy.
            (Found::NotCovered, _) if target.target_type.is_later() => None,
            (_, Some(Content::NoPolicy)) => {
                defaults::documents(scope).into_iter().next().map(parse)
            }
            (_, Some(Content::Statements(_))) => Some(match self.joined_statements(target) {
                Some(text) => parse(text),
                None => Text::Unread("is not known in full".to_owned()),
            }),
            (_, Some(content)) => Some(self.library.text(Some(content), kind)),
            (_, None) => Some(Text::Unread(found.why_unread())),
        }?;
        Some(Held { label, through: vec![target.clone()], text })
    }

    /// A policy whose statements are declared one by one, with those that only the base has.
    fn joined_statements(&self, target: &Target) -> Option<String> {
        let [own, earlier, base] = self.versions(target);
        let Some(Content::Statements(declared)) = own else { return None };
        let mut statements = Vec::new();
        for item in declared.items.values() {
            let Content::Policy(document) = item else { return None };
            statements.push(serde_json::from_str::<Value>(&document.text).ok()?);
        }
        if let Some(Content::Policy(live)) = base
            && !declared.exact
        {
            let is_declared = |sid: &str| {
                declared.items.contains_key(sid)
                    || matches!(earlier, Some(Content::Statements(set)) if set.items.contains_key(sid))
            };
            let live: Value = serde_json::from_str(&live.text).ok()?;
            let others = live["Statement"].as_array()?.iter();
            statements.extend(
                others.filter(|one| !one["Sid"].as_str().is_some_and(is_declared)).cloned(),
            );
        }
        Some(json!({ "Version": "2012-10-17", "Statement": statements }).to_string())
    }
}
