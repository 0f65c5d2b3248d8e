//! The hops by which a caller comes to act as another identity, and who is an administrator.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::caller::{Caller, Who};
use super::case::{Case, Given};
use super::estate::Estate;
use super::identity::named;
use super::place::Place;
use super::policies::Held;
use super::skim::Skim;
use super::weigh::{Layer, Weighing};
use super::who_can::{Admitted, assuming_action};
use crate::decide::aws::{Predicate, launchers};
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::{
    ContextValue, Effect, Element, Key, Matcher, Pattern, Principal, Statement,
};

/// No statement names this action but by a wildcard that covers every service.
const ANY_ACTION: &str = "unrelated:Unrelated";
const TAKE_OVER_USER: [&str; 3] =
    ["iam:CreateAccessKey", "iam:CreateLoginProfile", "iam:UpdateLoginProfile"];
const REWRITE_TRUST: &str = "iam:UpdateAssumeRolePolicy";
const PASS_ROLE: &str = "iam:PassRole";
pub const NEW_VERSION: &str = "iam:CreatePolicyVersion";
pub const JOIN_GROUP: &str = "iam:AddUserToGroup";

#[derive(Clone)]
pub struct Hop {
    pub from: Caller,
    /// The identity that the caller then acts as. It is the caller itself where that raises itself.
    pub to: Target,
    /// The roles that it assumes on the way there.
    pub via: Vec<Target>,
    pub actions: Vec<&'static str>,
    /// What the first action is done to.
    pub object: Target,
    /// Such as `assuming role deploy`.
    pub words: String,
    pub conditions: Vec<String>,
}

/// Which hops count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Certainty {
    /// Those that work in some context.
    Possible,
    /// Those that work in every context.
    Always,
}

/// Finds the hops within one account, and into it.
pub struct Climb<'a> {
    pub estate: &'a Estate<'a>,
    pub account: &'a str,
    /// The identities that may be allowed an IAM action of a hop. No other can take one.
    pub iam_users: Vec<Caller>,
    certainty: Certainty,
    assumers: RefCell<BTreeMap<Target, Rc<[Admitted]>>>,
    /// The ARNs of the account's own policies that allow every action.
    own_full_policies: OnceCell<Vec<String>>,
}

/// The actions that write a policy of an identity.
pub fn writing_actions() -> impl Iterator<Item = &'static str> {
    let holders = [TargetType::Role, TargetType::User, TargetType::Group];
    holders.into_iter().flat_map(raising_actions).chain([NEW_VERSION])
}

/// The actions with which a hop within an account starts.
fn starting_actions() -> impl Iterator<Item = &'static str> {
    writing_actions().chain(TAKE_OVER_USER).chain([REWRITE_TRUST, PASS_ROLE, JOIN_GROUP])
}

pub fn may_allow_any<'a>(grants: &[Held], actions: impl IntoIterator<Item = &'a str>) -> bool {
    let mut actions = actions.into_iter().map(str::to_ascii_lowercase);
    actions.any(|action| grants.iter().any(|policy| policy.may_allow(&action)))
}

/// When a request gets past the barriers of some layers.
fn passes_layers(weighing: &Weighing, layers: [Layer; 2]) -> Predicate {
    let barriers = weighing.barriers.iter().filter(|own| layers.contains(&own.layer));
    Predicate::all(barriers.map(|barrier| barrier.passes.clone()))
}

fn allows_everything(statement: &Statement) -> bool {
    let is_everything = |list: &Element<Matcher>| {
        !list.negated
            && list.entries.iter().any(|own| own.pattern().is_some_and(Pattern::is_everything))
    };
    statement.conditions.is_empty()
        && is_everything(&statement.action)
        && statement.resource.as_ref().is_some_and(is_everything)
}

/// The actions that give a user, role or group any policy: a managed one, and an inline one.
pub fn raising_actions(target_type: TargetType) -> [&'static str; 2] {
    if target_type == TargetType::Role {
        ["iam:AttachRolePolicy", "iam:PutRolePolicy"]
    } else if target_type == TargetType::User {
        ["iam:AttachUserPolicy", "iam:PutUserPolicy"]
    } else {
        ["iam:AttachGroupPolicy", "iam:PutGroupPolicy"]
    }
}

impl<'a> Climb<'a> {
    pub fn new(estate: &'a Estate<'a>, account: &'a str, certainty: Certainty) -> Self {
        let mut skim = Skim::new(estate);
        let identities = estate.identities_of(account).iter().filter(|own| skim.may_name_iam(own));
        let iam_users = identities
            .filter(|own| may_allow_any(&estate.holdings(own).grants, starting_actions()));
        let mut iam_users: Vec<_> = iam_users.map(|own| estate.caller_of(own)).collect();
        // Only its own service can act as a service-linked role.
        iam_users.retain(|caller| !caller.is_service_linked());
        Self {
            estate,
            account,
            iam_users,
            certainty,
            assumers: RefCell::default(),
            own_full_policies: OnceCell::new(),
        }
    }

    fn counts(&self, conditions: &[String]) -> bool {
        self.certainty == Certainty::Possible || conditions.is_empty()
    }

    fn own_full_policies(&self) -> &[String] {
        self.own_full_policies.get_or_init(|| {
            let allows_all = |policy: &&Target| {
                let held = self.estate.managed("policy", policy, policy);
                let statements = held.statements();
                statements.iter().all(|own| own.effect == Effect::Allow)
                    && statements.iter().any(|own| allows_everything(own))
            };
            let policies = self.estate.targets(TargetType::ManagedPolicy).into_iter();
            let own = policies.filter(|policy| policy.owner() == Some(self.account));
            own.filter(allows_all).filter_map(|policy| self.estate.arn_of(policy)).collect()
        })
    }

    /// The conditions under which `caller` is an administrator. `None` if it is none.
    pub fn administers(&self, caller: &Caller) -> Option<Vec<String>> {
        let (place, given) = (Place::in_account(self.account), Given::doing(ANY_ACTION, "*"));
        let weighing = Case { estate: self.estate, caller, place: &place, given: &given }.weigh();
        // An SCP that lists the allowed services leaves an administrator one.
        let passes = passes_layers(&weighing, [Layer::Identity, Layer::Boundary]);
        if weighing.granted.surely().and(passes).is_impossible() {
            return None;
        }
        let any_role = Target::new(TargetType::Role, "unrelated", Some(self.account), None);
        self.may(caller, "iam:AttachRolePolicy", &any_role, &[])
    }

    /// The conditions under which `caller` may do an action to `object`. `None` if it may not.
    fn may(
        &self,
        caller: &Caller,
        action: &str,
        object: &Target,
        context: &[(&str, &str)],
    ) -> Option<Vec<String>> {
        if !may_allow_any(&caller.holdings()?.grants, [action]) {
            return None;
        }
        let arn = self.estate.arn_of(object)?;
        let place = self.estate.locate(action, &arn, Some(self.account));
        let with_policy = |policy: &str| {
            let mut given = Given::doing(action, &arn);
            for (key, value) in context.iter().chain(&[("iam:PolicyARN", policy)]) {
                given.context.insert(Key::new(key), ContextValue::One((*value).to_owned()));
            }
            let case = Case { estate: self.estate, caller, place: &place, given: &given };
            case.granted_on().filter(|conditions| self.counts(conditions))
        };
        let of_aws = |name| format!("arn:{}:iam::aws:policy/{name}", self.estate.partition());
        // The key always has a value here, so that a grant for some other policy does not count.
        let granted = with_policy(&of_aws("AdministratorAccess"));
        if !action.starts_with("iam:Attach") {
            return granted;
        }
        // These make an administrator too, at once or in one more step.
        granted
            .or_else(|| with_policy(&of_aws("IAMFullAccess")))
            .or_else(|| self.own_full_policies().iter().find_map(|policy| with_policy(policy)))
    }

    /// A hop by the first of `actions` that `caller` may do to `object`.
    pub fn by_any(
        &self,
        caller: &Caller,
        actions: &[&'static str],
        object: &Target,
        to: &Target,
    ) -> Option<Hop> {
        actions.iter().find_map(|&action| {
            let conditions = self.may(caller, action, object, &[])?;
            let words = format!("calling {action} on {}", named(object));
            Some(Hop {
                from: caller.clone(),
                to: to.clone(),
                via: Vec::new(),
                object: object.clone(),
                actions: vec![action],
                words,
                conditions,
            })
        })
    }

    fn assumers_of(&self, identity: &Target) -> Rc<[Admitted]> {
        if identity.target_type != TargetType::Role {
            return Rc::default();
        }
        let mut known = self.assumers.borrow_mut();
        let find = |role: &Target| self.estate.assumers(role, &Given::default()).into();
        Rc::clone(known.entry(identity.clone()).or_insert_with_key(find))
    }

    /// The hops that assume `identity`, if it is a role, of the callers that `is_wanted` picks.
    fn assumptions_of(&self, identity: &Target, is_wanted: impl Fn(&Caller) -> bool) -> Vec<Hop> {
        let assumers = self.assumers_of(identity);
        let granted = assumers.iter().filter(|own| {
            !own.caller.is_service() && own.is_granted && self.counts(&own.conditions)
        });
        let hop = |assumer: &Admitted| Hop {
            actions: vec![assuming_action(&assumer.caller)],
            from: assumer.caller.clone(),
            to: identity.clone(),
            via: Vec::new(),
            object: identity.clone(),
            words: format!("assuming {}", named(identity)),
            conditions: assumer.conditions.clone(),
        };
        granted.filter(|own| is_wanted(&own.caller)).map(hop).collect()
    }

    /// For each other caller that can reach `goal` by assuming roles, the first of its fewest hops.
    pub fn chains_to(&self, goal: &Target) -> BTreeMap<Who, Hop> {
        let mut chains = BTreeMap::new();
        let mut queue = VecDeque::from([goal.clone()]);
        while let Some(role) = queue.pop_front() {
            let is_new = |caller: &Caller| {
                caller.identity.as_ref() != Some(goal) && !chains.contains_key(&caller.who)
            };
            for hop in self.assumptions_of(&role, is_new) {
                // A session of a role has that role's rights, and would only repeat its chains.
                let own = hop.from.identity.as_ref();
                queue.extend(
                    own.filter(|own| self.estate.caller_of(own).who == hop.from.who).cloned(),
                );
                chains.insert(hop.from.who.clone(), hop);
            }
        }
        chains
    }

    /// The hops by which the callers that `is_wanted` picks come to act as `identity`.
    pub fn hops_to(&self, identity: &Target, is_wanted: impl Fn(&Caller) -> bool) -> Vec<Hop> {
        let is_role = identity.target_type == TargetType::Role;
        let assumers = self.assumers_of(identity);
        let services = assumers.iter().filter(|own| own.caller.is_service());
        let services: Vec<_> = services.map(|own| own.caller.who.clone()).collect();
        let mut hops = self.assumptions_of(identity, &is_wanted);
        // IAM's actions work within one account, and the hop may lead into another.
        let elsewhere;
        let climb = match identity.owner() {
            Some(account) if account != self.account => {
                elsewhere = Climb::new(self.estate, account, self.certainty);
                &elsewhere
            }
            Some(_) | None => self,
        };
        for caller in climb.iam_users.iter().filter(|own| is_wanted(own)) {
            hops.extend(if is_role {
                climb
                    .passes(caller, identity, &services)
                    .or_else(|| climb.rewrites_trust(caller, identity))
            } else {
                climb.by_any(caller, &TAKE_OVER_USER, identity, identity)
            });
        }
        hops
    }

    fn rewrites_trust(&self, caller: &Caller, role: &Target) -> Option<Hop> {
        let mut hop = self.by_any(caller, &[REWRITE_TRUST], role, role)?;
        let (place, arn) =
            (self.estate.place(&role.as_type(TargetType::Trust)), self.estate.arn_of(role)?);
        let given = Given::doing("sts:AssumeRole", &arn);
        let weighing = Case { estate: self.estate, caller, place: &place, given: &given }.weigh();
        // The new trust policy names the caller, so only the organization can still stop it.
        if passes_layers(&weighing, [Layer::Scp, Layer::Rcp]).is_impossible() {
            return None;
        }
        hop.actions.push("sts:AssumeRole");
        hop.words.push_str(" and assuming it");
        Some(hop)
    }

    /// Passes the role to a service that it trusts, and that then runs the caller's code.
    fn passes(&self, caller: &Caller, role: &Target, trusted: &[Who]) -> Option<Hop> {
        let place = Place::in_account(self.account);
        launchers().find_map(|(service, actions)| {
            let is_it = |who: &Who| {
                *who == Who::OtherService
                    || matches!(who, Who::Named(Principal::Service(name)) if name == service)
            };
            if !trusted.iter().any(is_it) {
                return None;
            }
            let passing = self.may(caller, PASS_ROLE, role, &[("iam:PassedToService", service)])?;
            actions.iter().find_map(|&lower| {
                let given = Given { action: Some(lower.to_owned()), ..Given::default() };
                let weighing =
                    Case { estate: self.estate, caller, place: &place, given: &given }.weigh();
                if weighing.granted.surely().and(weighing.passes()).is_impossible() {
                    return None;
                }
                let action =
                    crate::policy::aws::catalog::action(lower).map_or(lower, |known| known.name);
                Some(Hop {
                    from: caller.clone(),
                    to: role.clone(),
                    via: Vec::new(),
                    object: role.clone(),
                    actions: vec![PASS_ROLE, action],
                    words: format!("passing {} to {action}", named(role)),
                    conditions: passing.clone(),
                })
            })
        })
    }
}
