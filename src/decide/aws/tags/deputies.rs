//! The `external` tag for a *confused deputy*: a caller that is trusted, and that acts for anyone.
//!
//! An AWS service acts for the resources of every account, unless a source condition says whose. A
//! vendor's account acts for all the vendor's customers, unless `sts:ExternalId` says which.

use std::sync::LazyLock;

use super::asker::Question;
use super::caller_conditions::{self, About};
use super::outsiders::{Callers, TRUE, caller_is, meets_none, principals_of};
use crate::decide::aws::action_groups::ActionGroup;
use crate::decide::aws::one_way::Gain;
use crate::decide::aws::rules::RuleKind;
use crate::decide::aws::solve::{Formula, Query, STRANGER_ACCOUNT};
use crate::policy::aws::{Key, Kind, Matcher, Outcome, Pattern, Principal, Statement};

/// Services that only deliver AWS's own logs and events, by the start of their names.
const DELIVERY_SERVICES: [&str; 9] = [
    "budgets.",
    "cloudtrail.",
    "cloudwatch.",
    "config.",
    "delivery.logs.",
    "events.",
    "logdelivery.",
    "logs.",
    "sqs.",
];

/// What a delivery service calls to check its destination. The caller never sees the answer.
const DESTINATION_CHECKS: [&str; 3] = ["kms:DescribeKey", "s3:GetBucketAcl", "s3:ListBucket"];

/// Which services are asked about, besides any that had a source condition and lost it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Services {
    /// A role can be passed to a service only within its own account.
    NoOthers,
    /// Stock policies for a new bucket, queue, topic or key leave the source of deliveries open.
    AllButDelivery,
    All,
}

impl Services {
    pub fn for_target(kind: Option<Kind>, is_new: bool) -> Self {
        let Some(kind) = kind.filter(|&kind| kind != Kind::Trust) else { return Self::NoOthers };
        let runs_code = kind.service() == Some("lambda");
        if is_new && !runs_code { Self::AllButDelivery } else { Self::All }
    }
}

/// Can a service make a newly allowed request for a stranger's resource?
pub struct ThroughService<'t> {
    pub callers: Callers<'t>,
    pub services: Services,
}

impl ThroughService<'_> {
    fn counts(&self, principal: &Principal, group: &ActionGroup<'_>) -> bool {
        let Principal::Service(name) = principal else { return false };
        let is_source = |key: &Key| {
            matches!(caller_conditions::about(key), Some(About::Source | About::ClaimedSource))
        };
        if had_condition(group, principal, is_source) {
            return true;
        }
        let delivers = DELIVERY_SERVICES.iter().any(|start| name.starts_with(start));
        let actions = group.named_actions();
        let only_checks = !actions.is_empty()
            && actions.iter().all(|action| DESTINATION_CHECKS.contains(&action.name));
        match self.services {
            Services::NoOthers => false,
            Services::AllButDelivery => !delivers,
            Services::All => !(delivers && only_checks),
        }
    }
}

impl Question for ThroughService<'_> {
    fn concerns(&self, group: &ActionGroup<'_>) -> bool {
        group.live.iter().any(|rule| {
            let mut keys = rule.statement.conditions.iter().map(|condition| &condition.key);
            principals_of(rule.statement).any(|principal| self.counts(principal, group))
                || (self.services != Services::NoOthers
                    && keys.any(|key| caller_conditions::about(key) == Some(About::Service)))
        })
    }

    fn restrict<'q>(&'q self, query: &mut Query<'q>, group: &'q ActionGroup<'_>) {
        static LOG_PATHS: LazyLock<[Matcher; 3]> = LazyLock::new(|| {
            ["*/AWSLogs/*", &format!("*/AWSLogs/{STRANGER_ACCOUNT}/*"), "*/AWSLogs/*/AWSLogs/*"]
                .map(|text| Matcher::Like(Pattern::glob(text)))
        });
        query.examples.account = STRANGER_ACCOUNT;
        let conditions = self.callers.conditions(query);
        let mut is_service = vec![caller_is(group, |principal| self.counts(principal, group))];
        let mut by_key = vec![!meets_none(&conditions, |condition| {
            condition.about == About::Service && condition.keeps_strangers_out
        })];
        for tested in query.keys() {
            match tested.key.id() {
                "aws:sourceaccount" | "aws:sourceowner" | "aws:sourcearn" => {
                    query.require(!tested.is_absent());
                }
                "aws:principalisawsservice" => {
                    query.require(tested.is_in(&*TRUE));
                    by_key.push(Formula::TRUE);
                }
                _ => {}
            }
        }
        if self.services != Services::NoOthers {
            let is_unnamed = !caller_is(group, |principal| *principal != Principal::Anyone);
            is_service.push(Formula::all([is_unnamed, Formula::any(by_key)]));
        }
        query.require(Formula::any(is_service));
        query.require(meets_none(&conditions, |condition| {
            condition.keeps_strangers_out && condition.about != About::Service
        }));
        // A service writes logs under the id of the account that they come from.
        let [any_logs, strangers_logs, nested] =
            LOG_PATHS.each_ref().map(|path| Formula::resource_in(std::slice::from_ref(path)));
        query.require(Formula::any([!any_logs, Formula::all([strangers_logs, !nested])]));
    }
}

/// Can another account, which had to send an `sts:ExternalId`, now do without?
pub struct WithoutExternalId<'t>(pub Callers<'t>);

impl WithoutExternalId<'_> {
    fn counts(&self, principal: &Principal, group: &ActionGroup<'_>) -> bool {
        principal.account().is_some_and(|account| Some(account) != self.0.owner)
            && had_condition(group, principal, is_external_id)
    }
}

impl Question for WithoutExternalId<'_> {
    fn concerns(&self, group: &ActionGroup<'_>) -> bool {
        let mut principals = group.live.iter().flat_map(|rule| principals_of(rule.statement));
        principals.any(|principal| self.counts(principal, group))
    }

    fn outcome(&self, _gain: &Gain<'_>) -> Option<Outcome> {
        Some(if self.0.owner.is_none() { Outcome::Delegated } else { Outcome::Allow })
    }

    fn restrict<'q>(&'q self, query: &mut Query<'q>, group: &'q ActionGroup<'_>) {
        static MADE_UP: LazyLock<[Matcher; 1]> =
            LazyLock::new(|| [Matcher::exactly("another-customer")]);
        query.require(caller_is(group, |principal| self.counts(principal, group)));
        for tested in query.keys().into_iter().filter(|tested| is_external_id(tested.key)) {
            query.require(Formula::any([tested.is_absent(), tested.is_in(&*MADE_UP)]));
        }
    }
}

fn is_external_id(key: &Key) -> bool {
    key.id() == "sts:externalid"
}

/// Whether the old side let `principal` do the group's actions only under a condition on a key
/// that `is_wanted` picks: in the Allow that names it, or in a Deny.
fn had_condition(
    group: &ActionGroup<'_>,
    principal: &Principal,
    is_wanted: impl Fn(&Key) -> bool,
) -> bool {
    let names_it = |statement: &Statement| principals_of(statement).any(|own| own == principal);
    group.live.iter().any(|rule| {
        let applies = rule.kind == RuleKind::OldDeny
            || (rule.kind == RuleKind::OldAllow && names_it(rule.statement));
        applies && rule.statement.conditions.iter().any(|condition| is_wanted(&condition.key))
    })
}
