//! Splits an anchor's actions into action groups: sets of actions that the same rules name, so that
//! one query settles each.

use foldhash::HashMap;

use super::rules::{Anchor, Rule, Rules};
use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::catalog::Level;
use crate::policy::aws::{Matcher, Pattern, S3Level, Scope, Statement, catalog};

/// An action that the catalog knows, or that a policy names in full.
#[derive(Clone, Copy, Debug)]
pub struct NamedAction<'a> {
    pub name: &'a str,
    pub known: Option<catalog::Action>,
}

impl<'a> NamedAction<'a> {
    pub fn manages_permissions(&self) -> bool {
        self.known.is_some_and(|known| known.level == Level::PermissionsManagement)
    }

    pub fn is_admin(&self) -> bool {
        self.manages_permissions() || TAKEOVERS.contains(&self.name)
    }

    /// The action called `name`, which is in lower case.
    pub fn called(name: &'a str) -> Self {
        let known = catalog::action(name);
        Self { name: known.map_or(name, |known| known.name), known }
    }
}

/// Actions that AWS files under "Write", and that hand out an identity or its permissions.
const TAKEOVERS: [&str; 24] = [
    "iam:AddClientIDToOpenIDConnectProvider",
    "iam:AddUserToGroup",
    "iam:CreateAccessKey",
    "iam:CreateLoginProfile",
    "iam:CreateServiceSpecificCredential",
    "iam:DeactivateMFADevice",
    "iam:PassRole",
    "iam:RemoveUserFromGroup",
    "iam:ResetServiceSpecificCredential",
    "iam:UpdateAccessKey",
    "iam:UpdateLoginProfile",
    "iam:UpdateOpenIDConnectProviderThumbprint",
    "iam:UpdateSAMLProvider",
    "iam:UploadSSHPublicKey",
    "iam:UploadSigningCertificate",
    "identitystore:CreateGroupMembership",
    "sso-directory:AddMemberToGroup",
    "sso-directory:UpdatePassword",
    "sso:AssociateProfile",
    "sso:CreateAccountAssignment",
    "sso:DeleteInlinePolicyFromPermissionSet",
    "sso:ProvisionPermissionSet",
    "sso:PutInlinePolicyToPermissionSet",
    "sts:AssumeRoot",
];

pub enum Subject<'a> {
    Named(Vec<NamedAction<'a>>, Option<S3Level>),
    /// All that the anchor's wildcards match, actions yet to be invented included: within one
    /// service, given as the pattern `service:*`, or everywhere.
    Open(Option<Matcher>),
}

pub struct ActionGroup<'a> {
    pub anchor: Rule<'a>,
    /// The rules that name these actions, or some of them if the subject is open.
    pub live: Vec<Rule<'a>>,
    pub subject: Subject<'a>,
}

/// A part of an anchor's actions that the other side does not simply repeat.
pub struct ChangedActions<'a> {
    /// The service and its colon, if there is just one.
    prefix: Option<Vec<u8>>,
    entries: Vec<&'a Matcher>,
    negated: bool,
}

impl<'a> ChangedActions<'a> {
    pub fn all_of(anchor: &Anchor<'a>, scope: &Scope, budget: &Budget) -> Metered<Vec<Self>> {
        let statement = anchor.rule.statement;
        let with_colon = |service: &[u8]| [service, b":"].concat();
        let own = scope.service().map(|service| with_colon(service.as_bytes()));
        if statement.action.negated || !statement.broad_actions().is_empty() {
            let entries = statement.action.entries.iter().collect();
            return Ok(vec![Self { prefix: own, entries, negated: statement.action.negated }]);
        }
        let mut changes = Vec::new();
        for entries in anchor.uncancelled(budget)?.chunk_by(|a, b| a.service() == b.service()) {
            let prefix = entries[0].service().map(with_colon);
            if own.is_none() || own == prefix {
                changes.push(Self { prefix, entries: entries.to_vec(), negated: false });
            }
        }
        Ok(changes)
    }

    fn patterns(&self) -> impl Iterator<Item = &'a Pattern> {
        self.entries.iter().filter_map(|entry| entry.pattern())
    }

    /// The action group for the wildcards among the entries, if there are any.
    pub fn open_group(
        &self,
        anchor: Rule<'a>,
        rules: &Rules<'a>,
        budget: &Budget,
    ) -> Metered<Option<ActionGroup<'a>>> {
        if !self.negated && self.patterns().all(Pattern::is_literal) {
            return Ok(None);
        }
        let Some(prefix) = &self.prefix else {
            return Ok(Some(ActionGroup {
                anchor,
                live: rules.all.clone(),
                subject: Subject::Open(None),
            }));
        };
        let live =
            touching(rules, prefix, budget)?.iter().map(|&(index, _)| rules.all[index]).collect();
        let service = Matcher::Like(Pattern::starting_with(&String::from_utf8_lossy(prefix)));
        Ok(Some(ActionGroup { anchor, live, subject: Subject::Open(Some(service)) }))
    }

    /// The actions that the entries name in full.
    pub fn literals(&self) -> impl Iterator<Item = NamedAction<'a>> {
        let listed = if self.negated { &[] } else { &self.entries[..] };
        let names = listed.iter().filter_map(|entry| entry.pattern()?.as_literal());
        let in_scope = names
            .filter(|name| name.as_bytes().starts_with(self.prefix.as_deref().unwrap_or_default()));
        in_scope.map(NamedAction::called)
    }

    /// The known actions that the wildcards among the entries match.
    pub fn expansion(&self, anchor: &Statement, budget: &Budget) -> Metered<Vec<NamedAction<'a>>> {
        let within = self.prefix.as_deref().unwrap_or_default();
        let mut actions = Vec::new();
        let mut lower = String::new();
        let mut scan = |prefix: &[u8], keep: &mut dyn FnMut(&str) -> Metered<bool>| {
            for known in catalog::actions_starting(prefix) {
                budget.spend(2)?;
                if keep(lower_case(known.name, &mut lower))? {
                    actions.push(NamedAction { name: known.name, known: Some(known) });
                }
            }
            Ok(())
        };
        if self.negated {
            // The catalog keeps a service's actions together, so one look-up serves them all.
            let (mut service, mut entries) = (Vec::new(), &[][..]);
            scan(within, &mut |name| {
                if service != service_prefix(name) {
                    service_prefix(name).clone_into(&mut service);
                    entries = anchor.actions_starting(&service);
                }
                names(anchor, entries, name, budget)
            })?;
            return Ok(actions);
        }
        for entry in &self.entries {
            let Some(prefix) =
                entry.pattern().filter(|pattern| !pattern.is_literal()).map(Pattern::prefix)
            else {
                continue;
            };
            if prefix.starts_with(within) || within.starts_with(prefix) {
                let longer = if prefix.len() > within.len() { prefix } else { within };
                scan(longer, &mut |name| budget.any_accepts([*entry], name))?;
            }
        }
        Ok(actions)
    }
}

/// Groups named actions by the rules that name them.
pub fn group<'a>(
    anchor: Rule<'a>,
    actions: &[NamedAction<'a>],
    rules: &Rules<'a>,
    budget: &Budget,
) -> Metered<Vec<ActionGroup<'a>>> {
    let mut groups: Vec<ActionGroup<'a>> = Vec::new();
    let mut group_of: HashMap<Signature, usize> = HashMap::default();
    let (mut lower, mut signature) = (String::new(), Signature::default());
    for same_service in actions.chunk_by(|a, b| service_prefix(a.name) == service_prefix(b.name)) {
        let candidates = touching(rules, service_prefix(same_service[0].name), budget)?;
        // A layer's scope may hold one service and not another.
        if rules.has_scoped_layer {
            group_of.clear();
        }
        for action in same_service {
            budget.spend(3)?;
            let name = lower_case(action.name, &mut lower);
            signature.level = action.known.and_then(|known| known.s3_level());
            signature.rules.clear();
            for &(index, entries) in &candidates {
                if names(rules.all[index].statement, entries, name, budget)? {
                    signature.rules.push(index);
                }
            }
            let index = match group_of.get(&signature) {
                Some(&index) => index,
                None => {
                    let live = signature.rules.iter().map(|&index| rules.all[index]).collect();
                    let subject = Subject::Named(Vec::new(), signature.level);
                    groups.push(ActionGroup { anchor, live, subject });
                    *group_of.entry(signature.clone()).or_insert(groups.len() - 1)
                }
            };
            if let Subject::Named(members, _) = &mut groups[index].subject {
                members.push(*action);
            }
        }
    }
    Ok(groups)
}

/// What the actions of one group have in common.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Signature {
    /// The places, among all rules, of those that name the actions.
    rules: Vec<usize>,
    level: Option<S3Level>,
}

/// Those of `actions` that `statement` names.
pub fn named_by<'a>(
    statement: &Statement,
    actions: &[NamedAction<'a>],
    budget: &Budget,
) -> Metered<Vec<NamedAction<'a>>> {
    let (mut named, mut lower) = (Vec::new(), String::new());
    for action in actions {
        let name = lower_case(action.name, &mut lower);
        if names(statement, statement.actions_starting(service_prefix(name)), name, budget)? {
            named.push(*action);
        }
    }
    Ok(named)
}

/// The rules that may name an action of the service `prefix`, with their entries for it.
fn touching<'a>(
    rules: &Rules<'a>,
    prefix: &[u8],
    budget: &Budget,
) -> Metered<Vec<(usize, &'a [Matcher])>> {
    budget.spend(2 * rules.all.len())?;
    let touched = rules.all.iter().enumerate().filter_map(|(index, &Rule { statement, .. })| {
        let entries = statement.actions_starting(prefix);
        let is_broad = statement.action.negated || !statement.broad_actions().is_empty();
        (is_broad || !entries.is_empty()).then_some((index, entries))
    });
    Ok(touched.collect())
}

/// Whether `statement`, whose entries for the action's service are `entries`, names the action.
fn names(statement: &Statement, entries: &[Matcher], name: &str, budget: &Budget) -> Metered<bool> {
    Ok(budget.any_accepts(entries.iter().chain(statement.broad_actions()), name)?
        != statement.action.negated)
}

fn service_prefix(action: &str) -> &[u8] {
    let bytes = action.as_bytes();
    &bytes[..bytes.iter().position(|&byte| byte == b':').map_or(bytes.len(), |colon| colon + 1)]
}

fn lower_case<'b>(name: &str, buffer: &'b mut String) -> &'b str {
    name.clone_into(buffer);
    buffer.make_ascii_lowercase();
    buffer
}
