//! Who makes a request: one principal, or a class of principals that policies cannot tell apart.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::estate::{Estate, Found, Holdings};
use super::policies::Held;
use crate::decide::aws::STRANGER_ACCOUNT;
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::Principal;
use crate::policy::aws::arn::Arn;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Who {
    /// An anonymous caller, a service, a token's holder, a root user, a user, a role or a session.
    Named(Principal),
    /// Any identity of this account that no `Principal` element names.
    Member(String),
    /// Any identity of any account but these.
    Stranger(Rc<BTreeSet<String>>),
    /// Any service that no `Principal` element names.
    OtherService,
}

/// What a caller's own account lets it do.
#[derive(Clone)]
pub enum Rights {
    /// The caller has no account, so only the resource's policy can grant it anything.
    NoAccount,
    /// A root user, or an outsider whose administrators can grant it what they like.
    Everything,
    Policies(Rc<Holdings>),
    /// The account was listed, and has no such user or role.
    NoSuchIdentity,
}

#[derive(Clone)]
pub struct Caller {
    pub who: Who,
    /// The user or role that the caller is, or is a session of.
    pub identity: Option<Target>,
    /// The value of `aws:PrincipalArn`.
    pub arn: Option<String>,
    pub rights: Rights,
}

impl Caller {
    pub fn account(&self) -> Option<&str> {
        match &self.who {
            Who::Named(principal) => principal.account(),
            Who::Member(account) => Some(account),
            Who::Stranger(_) => Some(STRANGER_ACCOUNT),
            Who::OtherService => None,
        }
    }

    pub fn principal(&self) -> Option<&Principal> {
        if let Who::Named(principal) = &self.who { Some(principal) } else { None }
    }

    pub fn is_service(&self) -> bool {
        matches!(self.who, Who::OtherService | Who::Named(Principal::Service(_)))
    }

    pub fn is_root(&self) -> bool {
        matches!(self.who, Who::Named(Principal::Account(_)))
    }

    pub fn is_service_linked(&self) -> bool {
        self.arn.as_ref().is_some_and(|arn| is_service_linked(arn))
    }

    pub fn holdings(&self) -> Option<&Holdings> {
        if let Rights::Policies(holdings) = &self.rights { Some(holdings) } else { None }
    }

    /// The caller as it would be with other policies.
    pub fn with_holdings(&self, holdings: Holdings) -> Self {
        Self { rights: Rights::Policies(Rc::new(holdings)), ..self.clone() }
    }

    /// The principal that an answer names. An account stands for its members.
    pub fn spell(&self, partition: &str) -> String {
        match &self.who {
            Who::Named(principal) => principal.spell(partition),
            Who::Member(account) => Principal::Account(account.clone()).spell(partition),
            Who::Stranger(_) => "*".to_owned(),
            Who::OtherService => "*.amazonaws.com".to_owned(),
        }
    }
}

impl Estate<'_> {
    pub(super) fn caller(&self, who: Who) -> Caller {
        let identity = if let Who::Named(principal) = &who { identity_of(principal) } else { None };
        if let (Some(identity), Who::Named(principal)) = (&identity, &who) {
            return self.signed_by(identity, principal);
        }
        let (arn, rights) = match &who {
            Who::Named(root @ Principal::Account(_)) => {
                (Some(root.spell(self.partition())), Rights::Everything)
            }
            // A federated user's rights are those of whoever made its session.
            Who::Named(other @ Principal::Aws(arn)) if other.account().is_some() => {
                (Some(arn.clone()), unread_rights(arn, "was not read"))
            }
            Who::Member(_) | Who::Stranger(_) => (None, Rights::Everything),
            Who::Named(_) | Who::OtherService => (None, Rights::NoAccount),
        };
        Caller { who, identity: None, arn, rights }
    }

    pub(super) fn caller_of(&self, identity: &Target) -> Caller {
        self.signed_by(identity, &Principal::Aws(self.arn_of(identity).unwrap_or_default()))
    }

    fn signed_by(&self, identity: &Target, principal: &Principal) -> Caller {
        let given = principal.spell(self.partition());
        let is_session = is_session(principal);
        let derived = identity.arn(self.partition());
        let stored = self.arn_of(identity);
        // Only a snapshot's manifest, or the caller, knows an identity's path.
        let arn = if stored == derived && !is_session { Some(given.clone()) } else { stored };
        let rights = match self.find(identity) {
            Found::Entry(entry) if entry.content.as_identity().is_some() => {
                Rights::Policies(self.holdings(identity))
            }
            Found::Absent if self.has_identity(identity) => Rights::Policies(Rc::default()),
            Found::Absent => Rights::NoSuchIdentity,
            found @ (Found::Entry(_) | Found::Failed(_) | Found::NotCovered) => {
                unread_rights(&given, &found.why_unread())
            }
        };
        let name = if is_session { given } else { arn.clone().unwrap_or(given) };
        Caller {
            who: Who::Named(Principal::Aws(name)),
            identity: Some(identity.clone()),
            arn,
            rights,
        }
    }
}

fn unread_rights(arn: &str, why: &str) -> Rights {
    let unread = Held::unread(format!("what {arn} may do"), why);
    let holdings =
        Holdings { grants: vec![unread.clone()], boundary: Some(unread), groups: Vec::new() };
    Rights::Policies(Rc::new(holdings))
}

pub fn is_service_linked(arn: &str) -> bool {
    arn.contains(":role/aws-service-role/")
}

pub fn is_session(principal: &Principal) -> bool {
    principal.arn().is_some_and(|arn| arn.resource.starts_with("assumed-role/"))
}

/// The user or role that a principal is, or is a session of. Names are unique whatever the path.
pub fn identity_of(principal: &Principal) -> Option<Target> {
    let arn: Arn<'_> = principal.arn()?;
    let mut parts = arn.resource.split('/');
    let (target_type, name) = match parts.next()? {
        "role" => (TargetType::Role, arn.name()),
        "user" => (TargetType::User, arn.name()),
        "assumed-role" => (TargetType::Role, parts.next()?),
        _ => return None,
    };
    Some(Target::new(target_type, name, Some(principal.account()?), None))
}
