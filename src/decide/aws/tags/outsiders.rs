//! The `public` and `external` tags: who can make the newly allowed requests.
//!
//! A verdict takes context keys to be independent of the caller. These questions also tie the keys
//! to the caller, so that a request which AWS cannot send earns no tag.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::asker::{Asker, Question};
use super::caller_conditions::{About, CallerCondition, Named, Reader};
use super::external_principals::{ExternalPrincipal, Trusted, is_open_to_all};
use super::shared_issuers::{SENTINEL, SharedIssuer};
use crate::decide::aws::action_groups::ActionGroup;
use crate::decide::aws::one_way::Gain;
use crate::decide::aws::rules::RuleKind;
use crate::decide::aws::solve::{Formula, Query, STRANGER_ACCOUNT};
use crate::policy::aws::arn::{Arn, is_account_id};
use crate::policy::aws::{
    Effect, Matcher, Outcome, Pattern, Principal, Reach, Ruleset, Statement, Test,
};

pub static TRUE: LazyLock<[Matcher; 1]> = LazyLock::new(|| [Matcher::exactly("true")]);

/// What the questions about callers share.
#[derive(Clone, Copy)]
pub struct Callers<'t> {
    pub owner: Option<&'t str>,
    trusted: &'t Trusted,
    reader: Reader<'t>,
}

impl<'t> Callers<'t> {
    pub fn new(asker: Asker<'t, '_>, trusted: &'t Trusted) -> Self {
        let is_sentinel = |principal: &Principal| {
            matches!(principal, Principal::Federated(name)
                if SharedIssuer::of_provider(name).is_some_and(|issuer| issuer.host == SENTINEL))
        };
        let admits_sentinel = asker.search.new.all().flat_map(principals_of).any(is_sentinel);
        let context = asker.search.context;
        let reader = Reader { budget: &context.budget, admits_sentinel };
        Self { owner: context.scope.owner(), trusted, reader }
    }

    /// Each caller condition of `query`, with the formula "the request meets it".
    pub fn conditions<'q>(self, query: &Query<'q>) -> Vec<(CallerCondition<'q>, Formula<'q>)> {
        let entries = query.key_entries();
        entries.filter_map(|(key, entry, met)| Some((self.reader.read(key, entry)?, met))).collect()
    }

    /// Each external principal that `statement` names, as a principal or in a condition.
    pub fn named_by<'s>(self, statement: &'s Statement) -> Vec<ExternalPrincipal<'s>> {
        let mut named: Vec<_> =
            principals_of(statement).filter_map(ExternalPrincipal::of).collect();
        for condition in &statement.conditions {
            let Test::Values { values, .. } = &condition.test else { continue };
            for entry in values {
                if let Some(read) = self.reader.read(&condition.key, entry)
                    && let Named::Principal(principal) = read.names
                {
                    named.push(principal);
                }
            }
        }
        named
    }

    /// Whether a request that meets `condition` comes from, or through, somebody who is trusted.
    fn vouches(self, condition: &CallerCondition<'_>) -> bool {
        condition.keeps_strangers_out
            && match condition.names {
                Named::Owner => true,
                Named::Principal(principal) => principal.is_trusted(self.owner, self.trusted),
                Named::Nobody => false,
            }
    }

    /// A question for each external principal that either side names and that is not trusted.
    pub fn suspects<'s>(self, old: &Ruleset<'s>, new: &Ruleset<'s>) -> Vec<Outsider<'s>>
    where
        't: 's,
    {
        let allows = old.all().filter(|statement| statement.effect == Effect::Allow);
        let known: HashSet<_> = allows.flat_map(|statement| self.named_by(statement)).collect();
        let mut seen = HashSet::default();
        let mut suspects = Vec::new();
        for principal in new.all().chain(old.all()).flat_map(|statement| self.named_by(statement)) {
            let is_new = !known.contains(&principal);
            let is_inside = principal.is_trusted(self.owner, self.trusted)
                || (!is_new && self.is_own_provider(principal));
            if !is_inside && seen.insert(principal) {
                suspects.push(Outsider::new(self, principal, is_new));
            }
        }
        suspects
    }

    /// A provider that the owner has set up serves the owner's own users and workloads. Letting it
    /// in is worth a look, and what it may do after that is not an outsider's gain.
    fn is_own_provider(self, principal: ExternalPrincipal<'_>) -> bool {
        let ExternalPrincipal::Provider(name) = principal else { return false };
        Arn::parse(name).is_some_and(|arn| self.owner.is_none_or(|owner| owner == arn.account))
    }
}

pub fn principals_of(statement: &Statement) -> impl Iterator<Item = &Principal> {
    statement.principal.iter().flat_map(|list| &list.entries)
}

/// Holds if the caller is one of the group's principals that `is_wanted` picks.
pub fn caller_is<'q>(
    group: &'q ActionGroup<'_>,
    is_wanted: impl Fn(&Principal) -> bool,
) -> Formula<'q> {
    let principals = group.live.iter().flat_map(|rule| principals_of(rule.statement));
    let wanted = principals.filter(|principal| is_wanted(principal));
    Formula::any(
        wanted.map(|entry| Formula::caller_in(std::slice::from_ref(entry), Reach::Members)),
    )
}

/// Holds if the request meets none of the `conditions` that `is_wanted` picks.
pub fn meets_none<'q>(
    conditions: &[(CallerCondition<'q>, Formula<'q>)],
    is_wanted: impl Fn(&CallerCondition<'q>) -> bool,
) -> Formula<'q> {
    let wanted = conditions.iter().filter(|(condition, _)| is_wanted(condition));
    !Formula::any(wanted.map(|(_, met)| met.clone()))
}

fn require_no_service(query: &mut Query<'_>) {
    for tested in query.keys() {
        if tested.key.id() == "aws:principalisawsservice" {
            query.require(!tested.is_in(&*TRUE));
        }
    }
}

/// Can a stranger make a newly allowed request?
pub struct Public<'t>(pub Callers<'t>);

impl Question for Public<'_> {
    fn restrict<'q>(&'q self, query: &mut Query<'q>, group: &'q ActionGroup<'_>) {
        query.examples.account = STRANGER_ACCOUNT;
        let conditions = self.0.conditions(query);
        query.require(!caller_is(group, |principal| !is_open_to_all(principal)));
        query.require(meets_none(&conditions, |condition| {
            condition.keeps_strangers_out && condition.about != About::ClaimedSource
        }));
        require_no_service(query);
    }
}

/// Can one external principal make a newly allowed request, or have it made?
pub struct Outsider<'t> {
    callers: Callers<'t>,
    pub principal: ExternalPrincipal<'t>,
    /// Whether no Allow of the old side names the principal.
    pub is_new: bool,
    /// For an account: its id, and the ARNs of its identities.
    account: Option<([Matcher; 1], [Matcher; 1])>,
}

impl<'t> Outsider<'t> {
    fn new(callers: Callers<'t>, principal: ExternalPrincipal<'t>, is_new: bool) -> Self {
        let mut account = None;
        if let ExternalPrincipal::Account(id) = principal
            && is_account_id(id)
        {
            let identities = Matcher::Like(Pattern::arn(&format!("arn:*:iam::{id}:*")));
            account = Some(([Matcher::exactly(id)], [identities]));
        }
        Self { callers, principal, is_new, account }
    }

    /// Holds if a `Principal` element names the outsider as the caller.
    fn calls_by_name<'q>(
        &'q self,
        query: &Query<'q>,
        group: &'q ActionGroup<'_>,
        conditions: &[(CallerCondition<'q>, Formula<'q>)],
    ) -> Formula<'q> {
        let mut parts =
            vec![caller_is(group, |entry| ExternalPrincipal::of(entry) == Some(self.principal))];
        if let Some((id, identities)) = &self.account {
            for tested in query.keys() {
                match tested.key.id() {
                    "aws:principalaccount" | "kms:calleraccount" => parts.push(tested.is_in(id)),
                    "aws:principalarn" => parts.push(tested.is_in(identities)),
                    "aws:principalisawsservice" => parts.push(!tested.is_in(&*TRUE)),
                    _ => {}
                }
            }
            // The account may be a member of a trusted organization.
            parts.push(meets_none(conditions, |condition| {
                condition.about == About::Caller && self.callers.vouches(condition)
            }));
        }
        Formula::all(parts)
    }

    /// Holds if the request meets a condition that names the outsider, and that is what lets it in.
    fn calls_by_condition<'q>(
        &self,
        group: &'q ActionGroup<'_>,
        conditions: &[(CallerCondition<'q>, Formula<'q>)],
    ) -> Formula<'q> {
        let mut ways = Vec::new();
        for about in
            [About::Caller, About::Source, About::ClaimedSource, About::Route, About::Token]
        {
            let is_own = |condition: &CallerCondition<'_>| {
                condition.about == about && condition.names == Named::Principal(self.principal)
            };
            if !conditions.iter().any(|(condition, _)| is_own(condition)) {
                continue;
            }
            // A condition on a caller that is named narrows that grant, and lets nobody else in.
            let is_somebody_else = |principal: &Principal| match principal {
                Principal::Service(_) => matches!(about, About::Caller | About::Token),
                Principal::Anyone | Principal::Federated(_) => !is_open_to_all(principal),
                Principal::Account(_) | Principal::Aws(_) | Principal::CanonicalUser(_) => true,
            };
            ways.push(Formula::all([
                !meets_none(conditions, is_own),
                !caller_is(group, is_somebody_else),
                meets_none(conditions, |other| {
                    (other.about == about || other.about == About::Caller)
                        && self.callers.vouches(other)
                }),
            ]));
        }
        Formula::any(ways)
    }

    fn is_named_by(&self, statement: &Statement) -> bool {
        self.callers.named_by(statement).contains(&self.principal)
    }
}

impl Question for Outsider<'_> {
    fn concerns(&self, group: &ActionGroup<'_>) -> bool {
        let anchor = group.anchor.statement;
        let names_all_its_callers = group.anchor.kind == RuleKind::NewAllow
            && anchor.principal.as_ref().is_some_and(|list| !list.negated)
            && principals_of(anchor).all(|principal| principal.account().is_some());
        !names_all_its_callers || self.is_named_by(anchor)
    }

    fn outcome(&self, _gain: &Gain<'_>) -> Option<Outcome> {
        // Without an owner, a grant to any account counts as delegated.
        Some(if self.callers.owner.is_none() { Outcome::Delegated } else { Outcome::Allow })
    }

    fn restrict<'q>(&'q self, query: &mut Query<'q>, group: &'q ActionGroup<'_>) {
        if let ExternalPrincipal::Account(id) = self.principal {
            query.examples.account = id;
        }
        let conditions = self.callers.conditions(query);
        let by_name = self.calls_by_name(query, group, &conditions);
        query.require(Formula::any([by_name, self.calls_by_condition(group, &conditions)]));
        // A new Allow for the own network is not a grant to whomever other statements name.
        if group.anchor.kind == RuleKind::NewAllow && !self.is_named_by(group.anchor.statement) {
            query.require(meets_none(&conditions, |condition| {
                condition.keeps_strangers_out && condition.names != Named::Principal(self.principal)
            }));
        }
    }
}
