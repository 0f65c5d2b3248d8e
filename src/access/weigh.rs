//! AWS's rules for deciding a request, over all layers. docs/concepts/effective-access.md lists them.

use std::rc::Rc;

use serde::Serialize;

use super::caller::{Rights, Who, identity_of, is_session};
use super::case::Case;
use super::estate::Level;
use super::place::Owner;
use super::policies::{Held, Parsed, Text};
use crate::decide::aws::Predicate;
use crate::inventory::aws::TargetType;
use crate::policy::aws::{Effect, Kind, Principal, Statement};

/// The services that RCPs bind, and those that they are known not to.
const UNDER_RCPS: [&str; 6] = ["s3:*", "sqs:*", "kms:*", "secretsmanager:*", "ecr:*", "sts:*"];
const NOT_UNDER_RCPS: [&str; 5] =
    ["sns:*", "lambda:*", "elasticfilesystem:*", "iam:*", "kms:RetireGrant"];

/// All that KMS lets another account do with a key.
const KMS_ACROSS_ACCOUNTS: [&str; 17] = [
    "kms:CreateGrant",
    "kms:Decrypt",
    "kms:DeriveSharedSecret",
    "kms:DescribeKey",
    "kms:Encrypt",
    "kms:GenerateDataKey*",
    "kms:GenerateMac",
    "kms:GetKeyRotationStatus",
    "kms:GetPublicKey",
    "kms:ListGrants",
    "kms:ReEncryptFrom",
    "kms:ReEncryptTo",
    "kms:RetireGrant",
    "kms:RevokeGrant",
    "kms:Sign",
    "kms:Verify",
    "kms:VerifyMac",
];

const BUCKET_POLICY_ACTIONS: [&str; 3] =
    ["s3:GetBucketPolicy", "s3:PutBucketPolicy", "s3:DeleteBucketPolicy"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Scp,
    Rcp,
    Resource,
    Identity,
    Boundary,
    PublicAccessBlock,
    /// A rule of the service itself, which no policy changes.
    Service,
}

/// Something that can stop a request.
pub struct Barrier {
    pub layer: Layer,
    /// Such as `SCP deny-regions on Root (r-ab12)`.
    pub name: String,
    /// Whether it stops requests by allowing only others, and not by denying them.
    pub is_allow_list: bool,
    pub passes: Predicate,
}

/// A statement that applies to the case, or may.
pub struct Cited {
    pub layer: Layer,
    pub label: String,
    pub policy: Rc<Parsed>,
    pub statement: Rc<Statement>,
}

pub struct Weighing {
    /// Holds if an identity or resource policy, or both where both are needed, allows the request.
    pub granted: Predicate,
    /// Only those that stop some request.
    pub barriers: Vec<Barrier>,
    pub cited: Vec<Cited>,
}

impl Weighing {
    pub fn passes(&self) -> Predicate {
        Predicate::all(self.barriers.iter().map(|barrier| barrier.passes.clone()))
    }

    pub fn allowed(&self) -> Predicate {
        if self.granted.is_false() {
            Predicate::FALSE
        } else {
            self.granted.clone().and(self.passes())
        }
    }
}

/// How a statement of a resource policy reaches a caller, from the weakest way to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// By its account, which only delegates.
    Account,
    /// By its role. A boundary limits such a grant.
    Role,
    /// By a plain `*`. AWS does not say whether a boundary limits that.
    Everyone,
    /// As a user, a session or through `aws:PrincipalArn`. No boundary limits such a grant.
    Itself,
}

impl Naming {
    pub const ALL: [Self; 4] = [Self::Account, Self::Role, Self::Everyone, Self::Itself];
}

impl Case<'_> {
    pub fn weigh(self) -> Weighing {
        let mut scales = Scales::new(self);
        let granted = scales.grants();
        scales.finish(granted)
    }

    /// `None` if no policy grants the request. That is so for most callers, and cheap to tell.
    pub fn weigh_if_granted(self) -> Option<Weighing> {
        let mut scales = Scales::new(self);
        let granted = scales.grants();
        if granted.is_false() { None } else { Some(scales.finish(granted)) }
    }

    /// `false` if no policy grants the request.
    pub fn may_be_granted(self) -> bool {
        !Scales::new(self).grants().is_false()
    }

    /// Holds if all layers together allow the request.
    pub fn allowed(self) -> Predicate {
        self.weigh_if_granted().map_or(Predicate::FALSE, |weighing| weighing.allowed())
    }

    /// Holds if the statement applies, and reaches the caller in the way `least` or a stronger one.
    pub fn applies(self, statement: &Rc<Statement>, least: Naming) -> Predicate {
        let reaches = self.reaches(statement, least);
        if reaches.is_false() { reaches } else { reaches.and(self.covered_by(statement)) }
    }

    /// Holds if the policies have a statement with this effect that applies.
    pub fn says(self, policies: &[Held], effect: Effect, least: Naming) -> Predicate {
        Predicate::any(policies.iter().map(|policy| match &policy.text {
            Text::Unread(_) if effect == Effect::Deny && policy.is_share() => Predicate::FALSE,
            Text::Unread(why) => Predicate::Unknown(format!("{} {why}", policy.label)),
            Text::Read(parsed) => {
                let own = parsed.statements.iter().filter(|statement| statement.effect == effect);
                Predicate::any(own.map(|statement| self.applies(statement, least)))
            }
        }))
    }

    /// Holds if the statement's principals and conditions cover the caller, whatever the action.
    pub fn is_named_by(self, statement: &Rc<Statement>) -> Predicate {
        self.reaches(statement, Naming::Account).and(self.meets_conditions(statement))
    }

    fn reaches(self, statement: &Statement, least: Naming) -> Predicate {
        let Some(list) = &statement.principal else { return Predicate::TRUE };
        if list.negated {
            return !self
                .is_excepted(&list.entries, statement.effect)
                .or((least > Naming::Everyone).into());
        }
        let by_arn = statement.conditions.iter().any(|one| one.key.id() == "aws:principalarn");
        let mut ways = list.entries.iter().filter_map(|entry| match entry {
            Principal::Anyone if by_arn => Some(Naming::Itself),
            entry => self.naming(entry),
        });
        ways.any(|way| way >= least).into()
    }

    fn naming(self, entry: &Principal) -> Option<Naming> {
        let caller = self.caller;
        // A share is for other accounts, and leaves it to them who may use it.
        if self.is_shared_by_list() && caller.account().is_none_or(|id| Some(id) == self.owner()) {
            return None;
        }
        if *entry == Principal::Anyone {
            return Some(Naming::Everyone);
        }
        if let Principal::Account(id) = entry {
            let is_own = caller.account() == Some(id) && !matches!(caller.who, Who::Stranger(_));
            return is_own.then_some(if caller.is_root() {
                Naming::Itself
            } else {
                Naming::Account
            });
        }
        match &caller.identity {
            Some(identity)
                if !is_session(entry) && identity_of(entry).as_ref() == Some(identity) =>
            {
                Some(if identity.target_type == TargetType::Role {
                    Naming::Role
                } else {
                    Naming::Itself
                })
            }
            Some(_) | None => (caller.principal() == Some(entry)).then_some(Naming::Itself),
        }
    }

    /// Whether a `NotPrincipal` list spares the caller.
    fn is_excepted(self, entries: &[Principal], effect: Effect) -> Predicate {
        let ways: Vec<_> = entries.iter().filter_map(|entry| self.naming(entry)).collect();
        if ways.contains(&Naming::Everyone) {
            return Predicate::TRUE;
        }
        // The account alone stands for its root user, whom a class of members includes.
        let may_be_root = matches!(self.caller.who, Who::Member(_)) && !ways.is_empty();
        if !may_be_root && ways.iter().all(|way| *way == Naming::Account) {
            return Predicate::FALSE;
        }
        let needed: &[Naming] = match self.caller.identity.as_ref().map(|own| own.target_type) {
            Some(TargetType::Role) => &[Naming::Account, Naming::Role, Naming::Itself],
            Some(_) => &[Naming::Account, Naming::Itself],
            None => &[Naming::Itself],
        };
        let is_listed = if needed.iter().all(|way| ways.contains(way)) {
            Predicate::TRUE
        } else {
            Predicate::Unknown("AWS does not document whether NotPrincipal spares a caller that it lists only in part".to_owned())
        };
        match self.caller.holdings().and_then(|holdings| holdings.boundary.as_ref()) {
            Some(Held { text: Text::Unread(why), label, through }) if through.is_empty() => {
                is_listed.and(Predicate::Unknown(format!("{label} {why}")))
            }
            // Such a Deny hits everyone who has a boundary.
            Some(_) if effect == Effect::Deny => Predicate::FALSE,
            Some(_) | None => is_listed,
        }
    }

    /// Holds if the caller and the resource are of one account.
    fn is_one_account(self) -> Predicate {
        match &self.place.owner {
            Owner::Account(id) => (self.caller.account() == Some(id)).into(),
            Owner::Caller => Predicate::TRUE,
            Owner::NotKnown => {
                Predicate::Unknown("the account that owns the resource is not known".to_owned())
            }
        }
    }
}

/// Collects the barriers and citations of one case.
struct Scales<'a> {
    case: Case<'a>,
    barriers: Vec<Barrier>,
    cited: Vec<Cited>,
}

impl<'a> Scales<'a> {
    fn new(case: Case<'a>) -> Self {
        Self { case, barriers: Vec::new(), cited: Vec::new() }
    }

    fn finish(mut self, granted: Predicate) -> Weighing {
        self.organization();
        self.service_rules();
        Weighing { granted, barriers: self.barriers, cited: self.cited }
    }

    /// Like `Case::says`, and cites each statement that may apply.
    fn says(&mut self, layer: Layer, policies: &[Held], effect: Effect) -> Predicate {
        let mut parts = Vec::new();
        for policy in policies {
            let Text::Read(parsed) = &policy.text else {
                parts.push(self.case.says(std::slice::from_ref(policy), effect, Naming::Account));
                continue;
            };
            for statement in parsed.statements.iter().filter(|one| one.effect == effect) {
                let applies = self.case.applies(statement, Naming::Account);
                if !applies.is_false() {
                    let (label, policy) = (policy.label.clone(), Rc::clone(parsed));
                    self.cited.push(Cited {
                        layer,
                        label,
                        policy,
                        statement: Rc::clone(statement),
                    });
                    parts.push(applies);
                }
            }
        }
        Predicate::any(parts)
    }

    fn add_barrier(&mut self, layer: Layer, name: &str, is_allow_list: bool, passes: Predicate) {
        if !passes.is_true() {
            self.barriers.push(Barrier { layer, name: name.to_owned(), is_allow_list, passes });
        }
    }

    /// Adds a barrier for the Denies of each policy, but for the requests that are `spared`.
    fn add_denies(&mut self, layer: Layer, policies: &[Held], spared: &Predicate) {
        if spared.is_true() {
            return;
        }
        for policy in policies {
            let denies = self.says(layer, std::slice::from_ref(policy), Effect::Deny);
            if !denies.is_false() {
                self.add_barrier(layer, &policy.label, false, (!denies).or(spared.clone()));
            }
        }
    }

    /// Weighs the identity's policies, its boundary and the resource's policy.
    fn grants(&mut self) -> Predicate {
        let case = self.case;
        let is_one_account = case.is_one_account();
        let mut spared = Predicate::FALSE;
        if case.bucket().is_some() && case.caller.is_root() {
            // An owner cannot lock its root user out of a bucket's policy.
            spared = is_one_account.clone().and(case.action_is(&BUCKET_POLICY_ACTIONS));
        }
        self.add_denies(Layer::Resource, &case.place.policy, &spared);
        let by_resource = self.says(Layer::Resource, &case.place.policy, Effect::Allow);
        let mut by_resource = by_resource.or(case.acl_grants());
        let by_identity = match &case.caller.rights {
            Rights::NoAccount => return by_resource,
            Rights::NoSuchIdentity => return Predicate::FALSE,
            Rights::Everything => Predicate::TRUE,
            Rights::Policies(holdings) => {
                self.add_denies(Layer::Identity, &holdings.grants, &Predicate::FALSE);
                if let Some(boundary) = &holdings.boundary {
                    self.add_boundary(boundary, &is_one_account);
                }
                self.says(Layer::Identity, &holdings.grants, Effect::Allow)
            }
        };
        if case.place.target.is_none() || case.place.is_uncovered {
            let unread = "the resource may be shared by means that are not read".to_owned();
            by_resource = Predicate::Unknown(unread).and(!case.action_is(&["iam:*"]));
        }
        let by_both = by_identity.clone().and(by_resource);
        if is_one_account.is_false() {
            return by_both.or(case.may_be_shared(&by_identity));
        }
        let direct =
            case.says(&case.place.policy, Effect::Allow, Naming::Role).or(case.acl_grants());
        if case.place.needs_own_policy() {
            by_both.or(is_one_account.and(direct))
        } else if is_one_account.is_true() {
            by_identity.or(direct)
        } else {
            by_both.or(is_one_account.and(by_identity.or(direct)))
        }
    }

    fn add_boundary(&mut self, boundary: &Held, is_one_account: &Predicate) {
        let case = self.case;
        let policies = std::slice::from_ref(boundary);
        self.add_denies(Layer::Boundary, policies, &Predicate::FALSE);
        let granted = |least| case.says(&case.place.policy, Effect::Allow, least);
        let unsettled = Predicate::Unknown(format!(
            "AWS does not document whether the {} limits a direct grant of this kind",
            boundary.label
        ));
        let bypassed = if case.place.needs_own_policy() {
            granted(Naming::Role).and(unsettled)
        } else {
            granted(Naming::Itself).or(granted(Naming::Everyone).and(unsettled))
        };
        let allows = self.says(Layer::Boundary, policies, Effect::Allow);
        let passes = allows.or(is_one_account.clone().and(bypassed));
        self.add_barrier(Layer::Boundary, &boundary.label, true, passes);
    }

    fn organization(&mut self) {
        let case = self.case;
        if case.caller.is_service_linked() {
            return;
        }
        if let Some(account) = case.caller.account()
            && !matches!(case.caller.who, Who::Stranger(_))
        {
            let levels = case.estate.levels(TargetType::ScpTarget, account);
            self.add_scps(&levels, &self.is_management(account));
        }
        if let Some(account) = case.owner()
            && !(case.place.is_aws_owned && case.place.scope.kind() == Some(Kind::Kms))
        {
            for level in case.estate.levels(TargetType::RcpTarget, account).iter() {
                let unlisted = "it is not known whether RCPs bind this service".to_owned();
                let spared = Predicate::any([
                    self.is_management(account),
                    case.action_is(&NOT_UNDER_RCPS),
                    (!case.action_is(&UNDER_RCPS)).and(Predicate::Unknown(unlisted)),
                ]);
                self.add_denies(Layer::Rcp, &level.policies, &spared);
            }
        }
    }

    fn add_scps(&mut self, levels: &[Level], spared: &Predicate) {
        if spared.is_true() {
            return;
        }
        for level in levels {
            self.add_denies(Layer::Scp, &level.policies, spared);
            let allows = self.says(Layer::Scp, &level.policies, Effect::Allow);
            if !allows.is_true() {
                let name = format!("the SCPs on {}", level.name);
                self.add_barrier(Layer::Scp, &name, true, allows.or(spared.clone()));
            }
        }
    }

    fn is_management(&self, account: &str) -> Predicate {
        match &self.case.estate.organization().management_account {
            Some(id) => (id == account).into(),
            None => Predicate::Unknown(
                "the management account, which SCPs and RCPs spare, is not known".to_owned(),
            ),
        }
    }

    fn service_rules(&mut self) {
        let case = self.case;
        for (name, shuts_out) in case.restrictions() {
            self.add_barrier(Layer::PublicAccessBlock, &name, false, !shuts_out);
        }
        if case.caller.is_service() || case.is_one_account().is_true() {
            return;
        }
        // S3 documents its rule for identities only, so a policy that allows anyone is believed.
        if case.bucket().is_some() && case.caller.account().is_some() {
            let passes = case.is_one_account().or(!case.action_is(&BUCKET_POLICY_ACTIONS));
            self.add_barrier(
                Layer::Service,
                "S3's rule that only the owner manages a bucket's policy",
                false,
                passes,
            );
        } else if case.place.scope.kind() == Some(Kind::Kms) {
            let passes = case.action_is(&KMS_ACROSS_ACCOUNTS);
            self.add_barrier(
                Layer::Service,
                "KMS's rule that only the owner manages a key",
                false,
                passes,
            );
        }
    }
}
