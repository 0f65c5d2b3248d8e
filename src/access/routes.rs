//! Who is an administrator of an account, and who can become one.
//!
//! An *administrator* is a user or role whose own policies allow every action, and that no barrier
//! keeps from attaching policies to roles. A *route* leads from a caller to an administrator in
//! *hops*: assuming a role, taking over an identity, passing a role to a service, or raising one's
//! own rights. Every action of a hop is weighed through all layers.

use std::collections::{BTreeMap, VecDeque};
use std::sync::LazyLock;

use super::caller::{Caller, Who};
use super::case::{Case, Given};
use super::estate::Estate;
use super::identity::named;
use super::place::Place;
use super::policies::Held;
use super::skim::Skim;
use super::weigh::Layer;
use crate::decide::aws::{Predicate, launchers};
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::{ContextValue, Key, Principal};

/// No statement names this action but by a wildcard that covers every service.
const ANY_ACTION: &str = "unrelated:Unrelated";
const TAKE_OVER_USER: [&str; 3] =
    ["iam:CreateAccessKey", "iam:CreateLoginProfile", "iam:UpdateLoginProfile"];
const REWRITE_TRUST: &str = "iam:UpdateAssumeRolePolicy";
const PASS_ROLE: &str = "iam:PassRole";
const NEW_VERSION: &str = "iam:CreatePolicyVersion";
const JOIN_GROUP: &str = "iam:AddUserToGroup";

#[derive(Clone)]
pub struct Hop {
    pub from: Caller,
    /// The identity that the caller then acts as. It is the caller itself where that raises itself.
    pub to: Target,
    pub actions: Vec<&'static str>,
    /// What the first action is done to.
    pub object: Target,
    /// Such as `assuming role deploy`.
    pub words: String,
    pub conditions: Vec<String>,
}

#[derive(Clone)]
pub struct Route {
    pub caller: Caller,
    /// Empty for an administrator.
    pub hops: Vec<Hop>,
    /// The identity at the end.
    pub administrator: Target,
    /// What its own rights depend on.
    pub conditions: Vec<String>,
}

impl Route {
    pub fn is_conditional(&self) -> bool {
        !self.conditions.is_empty() || self.hops.iter().any(|hop| !hop.conditions.is_empty())
    }
}

/// Finds the routes into one account.
struct Climb<'a> {
    estate: &'a Estate<'a>,
    account: &'a str,
    /// The identities that may be allowed an IAM action of a hop. No other can take one.
    iam_users: Vec<Caller>,
}

impl Estate<'_> {
    /// The shortest route of each caller that has one into `account`.
    pub(super) fn routes(&self, account: &str) -> BTreeMap<Who, Route> {
        self.trim();
        Climb::new(self, account).routes()
    }
}

/// Whether the policies may allow an action with which a hop within an account starts.
fn may_use_iam(grants: &[Held]) -> bool {
    static ACTIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let raising = [TargetType::Role, TargetType::User, TargetType::Group].map(raising_actions);
        let others = [REWRITE_TRUST, PASS_ROLE, NEW_VERSION, JOIN_GROUP];
        let all = raising.as_flattened().iter().chain(&TAKE_OVER_USER).chain(&others);
        all.map(|action| action.to_ascii_lowercase()).collect()
    });
    grants.iter().any(|policy| ACTIONS.iter().any(|action| policy.may_allow(action)))
}

/// The actions that give a user, role or group any policy.
fn raising_actions(target_type: TargetType) -> [&'static str; 2] {
    if target_type == TargetType::Role {
        ["iam:AttachRolePolicy", "iam:PutRolePolicy"]
    } else if target_type == TargetType::User {
        ["iam:AttachUserPolicy", "iam:PutUserPolicy"]
    } else {
        ["iam:AttachGroupPolicy", "iam:PutGroupPolicy"]
    }
}

impl<'a> Climb<'a> {
    fn new(estate: &'a Estate<'a>, account: &'a str) -> Self {
        let mut skim = Skim::new(estate);
        let identities = estate.identities_of(account).iter().filter(|own| skim.may_name_iam(own));
        let iam_users = identities.filter(|own| may_use_iam(&estate.holdings(own).grants));
        let mut iam_users: Vec<_> = iam_users.map(|own| estate.caller_of(own)).collect();
        // Only its own service can act as a service-linked role.
        iam_users.retain(|caller| !caller.is_service_linked());
        Self { estate, account, iam_users }
    }

    fn routes(&self) -> BTreeMap<Who, Route> {
        let mut routes = BTreeMap::new();
        let mut queue = VecDeque::new();
        let mut others = Vec::new();
        for caller in &self.iam_users {
            match (self.administers(caller), caller.identity.clone()) {
                (Some(conditions), Some(administrator)) => {
                    queue.push_back(Route {
                        caller: caller.clone(),
                        hops: Vec::new(),
                        administrator,
                        conditions,
                    });
                }
                _ => others.push(caller),
            }
        }
        for caller in others {
            if let Some(hop) = self.raises_itself(caller).or_else(|| self.raises_another(caller)) {
                let administrator = hop.to.clone();
                queue.push_back(Route {
                    caller: caller.clone(),
                    hops: vec![hop],
                    administrator,
                    conditions: Vec::new(),
                });
            }
        }
        for route in &queue {
            routes.insert(route.caller.who.clone(), route.clone());
        }
        while let Some(next) = queue.pop_front() {
            let Some(identity) = &next.caller.identity else { continue };
            for hop in self.hops_to(identity, |caller| !routes.contains_key(&caller.who)) {
                if !routes.contains_key(&hop.from.who) {
                    let caller = hop.from.clone();
                    let route =
                        Route { caller, hops: [&[hop], &next.hops[..]].concat(), ..next.clone() };
                    routes.insert(route.caller.who.clone(), route.clone());
                    queue.push_back(route);
                }
            }
        }
        routes
    }

    fn administers(&self, caller: &Caller) -> Option<Vec<String>> {
        let (place, given) = (Place::in_account(self.account), Given::doing(ANY_ACTION, "*"));
        let weighing = Case { estate: self.estate, caller, place: &place, given: &given }.weigh();
        // An SCP that lists the allowed services leaves an administrator one.
        let own = weighing
            .barriers
            .iter()
            .filter(|own| matches!(own.layer, Layer::Identity | Layer::Boundary));
        let passes = Predicate::all(own.map(|barrier| barrier.passes.clone()));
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
        let lower = action.to_ascii_lowercase();
        if !caller.holdings()?.grants.iter().any(|policy| policy.may_allow(&lower)) {
            return None;
        }
        let arn = self.estate.arn_of(object)?;
        let mut given = Given::doing(action, &arn);
        let full_access =
            format!("arn:{}:iam::aws:policy/AdministratorAccess", self.estate.partition());
        for (key, value) in context.iter().chain(&[("iam:PolicyARN", full_access.as_str())]) {
            given.context.insert(Key::new(key), ContextValue::One((*value).to_owned()));
        }
        let place = self.estate.locate(action, &arn, Some(self.account));
        Case { estate: self.estate, caller, place: &place, given: &given }.granted_on()
    }

    /// A hop by the first of `actions` that `caller` may do to `object`.
    fn by_any(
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
                object: object.clone(),
                actions: vec![action],
                words,
                conditions,
            })
        })
    }

    /// Whether nothing but its grants keeps an identity from being an administrator.
    fn could_administer(&self, caller: &Caller) -> bool {
        let text = self.estate.library.built_in("AdministratorAccess");
        let raised =
            caller.with_grants(vec![Held { label: String::new(), through: Vec::new(), text }]);
        self.administers(&raised).is_some()
    }

    fn raises_itself(&self, caller: &Caller) -> Option<Hop> {
        let (own, holdings) = (caller.identity.as_ref()?, caller.holdings()?);
        let mut holders = std::iter::once(own).chain(&holdings.groups);
        let mut policies = holdings.grants.iter().flat_map(|policy| &policy.through);
        let hop = holders
            .find_map(|holder| {
                self.by_any(caller, &raising_actions(holder.target_type), holder, own)
            })
            .or_else(|| {
                policies.find_map(|policy| {
                    let is_editable =
                        policy.target_type == TargetType::ManagedPolicy && !policy.is_aws_managed();
                    is_editable.then(|| self.by_any(caller, &[NEW_VERSION], policy, own))?
                })
            })
            .or_else(|| self.joins_group(caller, own))?;
        self.could_administer(caller).then_some(hop)
    }

    fn joins_group(&self, caller: &Caller, own: &Target) -> Option<Hop> {
        if own.target_type != TargetType::User {
            return None;
        }
        let groups = self.estate.targets(TargetType::Group);
        groups.into_iter().filter(|group| group.account == own.account).find_map(|group| {
            let hop = self.by_any(caller, &[JOIN_GROUP], group, own)?;
            let mut grants = Vec::new();
            self.estate.add_grants(group, &mut grants);
            self.administers(&caller.with_grants(grants)).map(|_| hop)
        })
    }

    /// Gives another identity every right, and then acts as it.
    fn raises_another(&self, caller: &Caller) -> Option<Hop> {
        self.estate.identities_of(self.account).iter().find_map(|other| {
            let raise = self.by_any(caller, &raising_actions(other.target_type), other, other)?;
            let raised = self.estate.caller_of(other);
            if raised.is_service_linked() || !self.could_administer(&raised) {
                return None;
            }
            let hops = self.hops_to(other, |from| from.who == caller.who);
            let hop = hops.into_iter().next()?;
            Some(Hop {
                actions: [raise.actions, hop.actions].concat(),
                words: format!("{} and {}", raise.words, hop.words),
                conditions: [raise.conditions, hop.conditions].concat(),
                ..hop
            })
        })
    }

    /// The hops by which the callers that `is_wanted` picks come to act as `identity`.
    fn hops_to(&self, identity: &Target, is_wanted: impl Fn(&Caller) -> bool) -> Vec<Hop> {
        let mut hops = Vec::new();
        let mut services = Vec::new();
        let is_role = identity.target_type == TargetType::Role;
        if is_role {
            for assumer in self.estate.assumers(identity, &Given::default()) {
                if assumer.caller.is_service() {
                    services.push(assumer.caller.who);
                } else if assumer.is_granted && is_wanted(&assumer.caller) {
                    hops.push(Hop {
                        actions: vec![super::who_can::assuming_action(&assumer.caller)],
                        from: assumer.caller,
                        to: identity.clone(),
                        object: identity.clone(),
                        words: format!("assuming {}", named(identity)),
                        conditions: assumer.conditions,
                    });
                }
            }
        }
        // IAM's actions work within one account, and the hop may lead into another.
        let elsewhere;
        let climb = match identity.owner() {
            Some(account) if account != self.account => {
                elsewhere = Climb::new(self.estate, account);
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
                    object: role.clone(),
                    actions: vec![PASS_ROLE, action],
                    words: format!("passing {} to {action}", named(role)),
                    conditions: passing.clone(),
                })
            })
        })
    }
}
