//! Tags: each is a further question about the groups that gain, answered by its own witness.

use foldhash::HashSet;

use super::action_groups::{ActionGroup, NamedAction};
use super::external_principals::{ExternalPrincipal, Trusted};
use super::one_way::{Gains, OneWaySearch, Proof};
use super::rules::RuleKind;
use super::solve::{Answer, Formula, Query, STRANGER_ACCOUNT};
use super::witness::{best_action, polish};
use super::{caller_conditions, external_principals};
use crate::policy::aws::{Kind, Matcher, Outcome, Pattern, Principal, Reach};
use crate::verdict::Tag;

/// The tags of a wider change, and the witnesses that show them, the most dangerous first.
#[derive(Default)]
pub struct Tagged {
    pub tags: Vec<Tag>,
    /// Tags that were neither shown nor ruled out.
    pub possible: Vec<Tag>,
    pub proofs: Vec<Proof>,
    /// The outside outsiders that are new, for people.
    pub outsiders: Vec<String>,
}

/// What a tag asks of a gain.
#[derive(Clone, Copy)]
enum Question<'a> {
    Any,
    Admin,
    DenyLifted,
    Public,
    Outsider(ExternalPrincipal<'a>),
}

type Confirmation<'a> = &'a dyn Fn(&Proof) -> bool;

pub struct Tagger<'t, 'a> {
    pub search: &'t OneWaySearch<'a>,
    pub gains: &'t Gains<'a>,
}

impl<'a> Tagger<'_, 'a> {
    /// The best witness of the change, with no tag in mind.
    pub fn witness(&self) -> Option<Proof> {
        self.search.context.budget.start_phase();
        self.best(Question::Any).found()
    }

    pub fn tag(&self, trusted: &Trusted) -> Tagged {
        let mut tagged = Tagged::default();
        let plain = self.witness();
        if self.has_callers() {
            let is_public =
                tagged.record(&[Tag::Public, Tag::External], self.best(Question::Public));
            for outsider in self.new_external_principals(trusted) {
                // Each outsider's question is put together from all the rules.
                if self.search.charge_passes(8).is_err() {
                    tagged.possible.push(Tag::External);
                    break;
                }
                let mut answer = Tagged::default();
                if answer.record(&[Tag::External], self.best(Question::Outsider(outsider))) {
                    tagged.outsiders.push(outsider.to_string());
                }
                tagged.tags.extend(answer.tags);
                tagged.possible.extend(answer.possible);
                if !is_public && tagged.outsiders.len() == 1 {
                    tagged.proofs.extend(answer.proofs);
                }
            }
        }
        if tagged.proofs.is_empty() {
            tagged.proofs.extend(plain);
        }
        let is_admin = |proof: &Proof| {
            let name = &proof.request.action;
            let known = crate::policy::aws::catalog::action(&name.to_ascii_lowercase());
            proof.new == Outcome::Allow && NamedAction { name, known }.is_admin()
        };
        let checks: [(Tag, Question<'_>, Confirmation<'_>); 2] = [
            (Tag::Admin, Question::Admin, &is_admin),
            (Tag::DenyLifted, Question::DenyLifted, &|proof| proof.old == Outcome::Deny),
        ];
        for (tag, question, shows) in checks {
            if tagged.proofs.iter().any(shows) {
                tagged.tags.push(tag);
            } else {
                tagged.record(&[tag], self.best(question));
            }
        }
        if self.gains.cut_short {
            tagged.possible.extend([Tag::Admin, Tag::DenyLifted]);
            if self.has_callers() {
                tagged.possible.extend([Tag::Public, Tag::External]);
            }
        }
        tagged.normalized()
    }

    /// Whether the policy grants to callers that it names, unlike a role's or an organization's.
    fn has_callers(&self) -> bool {
        let is_guardrail = matches!(self.search.context.scope.kind(), Some(Kind::Scp | Kind::Rcp));
        !is_guardrail && self.search.new.all().any(|statement| statement.principal.is_some())
    }

    /// The outsiders that either side names, and that neither the old side nor the settings let in.
    fn new_external_principals(&self, trusted: &Trusted) -> Vec<ExternalPrincipal<'a>> {
        let OneWaySearch { old, new, context, .. } = self.search;
        let welcomed =
            old.all().flat_map(external_principals::named_by).filter(|(_, welcomed)| *welcomed);
        let shut_out: HashSet<_> = old
            .all()
            .flat_map(external_principals::named_by)
            .filter(|(_, welcomed)| !welcomed)
            .collect();
        let mut seen: HashSet<_> = welcomed
            .map(|(outsider, _)| outsider)
            .filter(|&outsider| !shut_out.contains(&(outsider, false)))
            .collect();
        let named = new
            .all()
            .chain(old.all())
            .flat_map(external_principals::named_by)
            .map(|(outsider, _)| outsider);
        named
            .filter(|&outsider| {
                !outsider.is_trusted(context.scope.owner(), trusted) && seen.insert(outsider)
            })
            .collect()
    }

    /// Asks `question` of each group, the most dangerous first, until one answers it.
    fn best(&self, question: Question<'a>) -> Answer<Proof> {
        let scope = self.search.context.scope;
        let mut ranked: Vec<_> = self
            .gains
            .action_groups
            .iter()
            .filter(|gain| question.concerns(&gain.group))
            .map(|gain| {
                let outcome = gain.proof.as_ref().map_or(Outcome::None, |proof| proof.new);
                let eligible = |action: &NamedAction<'_>| {
                    !matches!(question, Question::Admin) || action.is_admin()
                };
                (best_action(&gain.group, outcome, scope, eligible), gain)
            })
            .collect();
        ranked.sort_by_key(|((rank, _), _)| std::cmp::Reverse(*rank));
        let mut answer = Answer::Impossible;
        for ((_, action), gain) in ranked {
            let outcome = match (question, &gain.proof) {
                (Question::Any, None) => continue,
                (Question::Any | Question::DenyLifted, Some(proof)) => proof.new,
                (Question::DenyLifted, None) => Outcome::None,
                (Question::Outsider(_), _) if scope.owner().is_none() => Outcome::Delegated,
                _ => Outcome::Allow,
            };
            let query = || {
                let mut query = self.search.query(&gain.group, outcome);
                question.restrict(&mut query, &gain.group, self.search);
                query
            };
            let found = match &gain.proof {
                Some(proof) if proof.new >= outcome && !question.restricts() => {
                    Answer::Found(proof.clone())
                }
                _ => self.search.ask(&query(), action, outcome),
            };
            match found {
                Answer::Found(proof) => {
                    return Answer::Found(polish(self.search, query, action, proof));
                }
                Answer::Unsure(_) => answer = found,
                Answer::Impossible => {}
            }
        }
        answer
    }
}

impl<'a> Question<'a> {
    fn concerns(self, group: &ActionGroup<'_>) -> bool {
        let anchor = group.anchor.statement;
        match self {
            Self::Any | Self::Public => true,
            Self::DenyLifted => group.anchor.kind != RuleKind::NewAllow,
            Self::Outsider(outsider) if group.anchor.kind == RuleKind::NewAllow => {
                external_principals::named_by(anchor).any(|(named, _)| named == outsider)
            }
            Self::Outsider(_) => true,
            Self::Admin => {
                let everything = anchor
                    .broad_actions()
                    .iter()
                    .filter_map(Matcher::pattern)
                    .any(Pattern::is_everything);
                let every_action =
                    everything && !anchor.action.negated && group.is_open_to_all_services();
                every_action || group.named_actions().iter().any(NamedAction::is_admin)
            }
        }
    }

    fn restricts(self) -> bool {
        matches!(self, Self::Public | Self::Outsider(_))
    }

    fn restrict<'p>(
        self,
        query: &mut Query<'p>,
        group: &'p ActionGroup<'a>,
        search: &OneWaySearch<'_>,
    ) {
        let lists = group.live.iter().filter_map(|rule| rule.statement.principal.as_ref());
        let principals = lists.flat_map(|list| list.entries.chunks(1));
        let is = |entry: &'p [Principal]| Formula::caller_in(entry, Reach::Members);
        let goal = match self {
            Self::Public => {
                query.examples.account = STRANGER_ACCOUNT;
                let budget = &search.context.budget;
                let named = principals.filter(|entry| {
                    entry[0] != Principal::Anyone && !caller_conditions::is_shared_issuer(&entry[0])
                });
                // With the budget gone, the search that follows says so.
                let caller_conditions = query.key_entries().filter(|(key, entry, _)| {
                    caller_conditions::limits_callers(key, entry, budget).unwrap_or(false)
                });
                !Formula::any(named.map(is).chain(caller_conditions.map(|(.., matches)| matches)))
            }
            Self::Outsider(outsider) => {
                let named = principals
                    .clone()
                    .filter(|entry| ExternalPrincipal::of_principal(&entry[0]) == Some(outsider));
                let caller_conditions = query.key_entries().filter(|(key, entry, _)| {
                    ExternalPrincipal::of_entry(key, entry) == Some(outsider)
                });
                // A condition on a caller from a named account narrows that grant; it lets nobody in.
                let from_named_account =
                    Formula::any(principals.filter(|entry| entry[0].account().is_some()).map(is));
                let by_condition = Formula::all([
                    Formula::any(caller_conditions.map(|(.., matches)| matches)),
                    !from_named_account,
                ]);
                Formula::any(named.map(is).chain([by_condition]))
            }
            Self::Any | Self::Admin | Self::DenyLifted => return,
        };
        query.require(goal);
    }
}

impl Tagged {
    /// `true` if the answer shows the tags.
    fn record(&mut self, tags: &[Tag], answer: Answer<Proof>) -> bool {
        match answer {
            Answer::Found(proof) => {
                self.tags.extend(tags);
                if !self.proofs.contains(&proof) {
                    self.proofs.push(proof);
                }
                return true;
            }
            Answer::Unsure(_) => self.possible.extend(tags),
            Answer::Impossible => {}
        }
        false
    }

    fn normalized(mut self) -> Self {
        self.possible.retain(|tag| !self.tags.contains(tag));
        for list in [&mut self.tags, &mut self.possible] {
            list.sort_unstable();
            list.dedup();
        }
        self
    }
}
