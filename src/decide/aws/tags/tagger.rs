//! Asks the question of each tag, and collects the answers.

use super::admin::Admin;
use super::asker::{Asker, Question};
use super::deputies::{Services, ThroughService, WithoutExternalId};
use super::escalation::{ACTIONS, IsWeak, PowerSearch};
use super::external_principals::Trusted;
use super::outsiders::{Callers, Public, caller_is};
use crate::decide::aws::action_groups::{ActionGroup, NamedAction};
use crate::decide::aws::one_way::{Gain, OneWaySearch, Proof};
use crate::decide::aws::rules::RuleKind;
use crate::decide::aws::solve::{Answer, Query, SearchContext};
use crate::policy::aws::{Kind, Outcome, Principal, Ruleset, Scope};
use crate::verdict::Tag;

/// What the tags depend on besides the two sides.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub trusted: &'a Trusted,
    pub is_weak: IsWeak<'a>,
    /// Whether the old side is a resource that does not exist.
    pub target_is_new: bool,
}

impl Default for Surroundings<'_> {
    /// Nobody is trusted, and every identity may be strong.
    fn default() -> Self {
        static NOBODY: Trusted = Trusted {
            accounts: Vec::new(),
            organizations: Vec::new(),
            providers: Vec::new(),
            tenants: Vec::new(),
        };
        Self { trusted: &NOBODY, is_weak: &|_| false, target_is_new: false }
    }
}

/// The tags of a wider change, and the witnesses that show them, the most dangerous first.
#[derive(Default)]
pub struct Tagged {
    pub tags: Vec<Tag>,
    /// Tags that were neither shown nor ruled out.
    pub possible: Vec<Tag>,
    pub proofs: Vec<Proof>,
    /// Why the tags were given, for people.
    pub notes: Vec<String>,
}

/// The best witness of the change, with no tag in mind.
pub fn witness(asker: Asker<'_, '_>) -> Option<Proof> {
    asker.search.context.budget.start_phase();
    asker.best(&AnyGain).found()
}

pub fn tag(asker: Asker<'_, '_>, surroundings: Surroundings<'_>) -> Tagged {
    let mut tagged = Tagged::default();
    let plain = witness(asker);
    let OneWaySearch { new, context, .. } = asker.search;
    let kind = context.scope.kind();
    let grants = !matches!(kind, Some(Kind::Scp | Kind::Rcp | Kind::Endpoint));
    let names_callers = new.all().any(|statement| statement.principal.is_some());
    let mut asked = vec![Tag::Admin, Tag::DenyLifted];
    if grants && names_callers {
        asked.extend([Tag::Public, Tag::External]);
        tagged.ask_about_callers(asker, surroundings);
    }
    if tagged.proofs.is_empty() {
        tagged.proofs.extend(plain);
    }
    tagged.record_unless_shown(Tag::Admin, asker, &Admin, |proof| {
        let name = proof.request.action.to_ascii_lowercase();
        proof.new == Outcome::Allow && NamedAction::called(&name).is_admin()
    });
    tagged.record_unless_shown(Tag::DenyLifted, asker, &DenyLifted, |proof| {
        proof.old == Outcome::Deny
    });
    if kind == Some(Kind::Trust) {
        asked.push(Tag::Escalation);
        // The caller of `decide` takes the tag away if it knows the role to be weak.
        for outcome in [Outcome::Allow, Outcome::Delegated] {
            tagged.record_unless_shown(Tag::Escalation, asker, &NewAssumer(outcome), |proof| {
                proof.new >= Outcome::Delegated
                    && NewAssumer::is_assuming(&proof.request.action)
                    && !matches!(proof.request.principal, Principal::Service(_))
            });
        }
    } else if grants && !names_callers {
        let powers = PowerSearch { asker, is_weak: surroundings.is_weak };
        for tag in [Tag::Escalation, Tag::BroadData] {
            asked.push(tag);
            tagged.record_power(tag, powers.find(tag));
        }
    }
    if asker.gains.cut_short {
        tagged.possible.extend(asked);
    }
    tagged.normalized()
}

/// Whether an identity with these policies could earn `escalation` or `broad-data`.
pub fn is_strong(policies: &Ruleset<'_>, scope: &Scope, is_weak: IsWeak<'_>) -> bool {
    let context = SearchContext::new(scope, policies.all());
    let nothing = Ruleset::default();
    let search = OneWaySearch::new(&context, &nothing, policies, true);
    context.budget.start_phase();
    let gains = search.gains_in(&ACTIONS);
    let powers = PowerSearch { asker: Asker { search: &search, gains: &gains }, is_weak };
    let may_earn = |tag| !matches!(powers.find(tag), Answer::Impossible);
    gains.cut_short || may_earn(Tag::BroadData) || may_earn(Tag::Escalation)
}

impl Tagged {
    fn ask_about_callers(&mut self, asker: Asker<'_, '_>, surroundings: Surroundings<'_>) {
        let OneWaySearch { old, new, context, .. } = asker.search;
        let callers = Callers::new(asker, surroundings.trusted);
        let public = self.record(&[Tag::Public, Tag::External], asker.best(&Public(callers)));
        self.proofs.extend(public);
        let is_public = !self.proofs.is_empty();
        for outsider in callers.suspects(old, new) {
            // Where anyone gains, so does everybody who was there before.
            if is_public && !outsider.is_new {
                continue;
            }
            // Each outsider's question is put together from all the rules.
            if asker.search.charge_passes(8).is_err() {
                self.possible.push(Tag::External);
                break;
            }
            let change = if outsider.is_new {
                "is not trusted, and is newly let in"
            } else {
                "is not trusted, and gains access"
            };
            self.record_external(asker.best(&outsider), |_| {
                format!("{} {change}", outsider.principal)
            });
        }
        if is_public {
            return;
        }
        let services = Services::for_target(context.scope.kind(), surroundings.target_is_new);
        let describe = |proof: &Proof| {
            let principal = &proof.request.principal;
            let name =
                if let Principal::Service(name) = principal { name } else { "any AWS service" };
            format!(
                "{name} may act for any account\n\
                 hint: add a condition on aws:SourceAccount or aws:SourceArn"
            )
        };
        let is_open =
            self.record_external(asker.best(&ThroughService { callers, services }), describe);
        if !is_open && services == Services::AllButDelivery {
            let delivery = asker.best(&ThroughService { callers, services: Services::All });
            self.notes.extend(delivery.found().as_ref().map(describe));
        }
        self.record_external(asker.best(&WithoutExternalId(callers)), |proof| {
            let account = proof.request.principal.account().unwrap_or_default();
            format!("account {account} no longer needs its sts:ExternalId, so it may act for any of its customers")
        });
    }

    /// Notes the tags that `answer` shows or leaves open, and returns its proof.
    fn record(&mut self, tags: &[Tag], answer: Answer<Proof>) -> Option<Proof> {
        match answer {
            Answer::Found(_) => self.tags.extend(tags),
            Answer::Unsure(_) => self.possible.extend(tags),
            Answer::Impossible => {}
        }
        answer.found()
    }

    /// `true` if the answer shows the tag. One witness serves for all outsiders.
    fn record_external(
        &mut self,
        answer: Answer<Proof>,
        note: impl FnOnce(&Proof) -> String,
    ) -> bool {
        let Some(proof) = self.record(&[Tag::External], answer) else { return false };
        self.notes.push(note(&proof));
        if self.proofs.is_empty() {
            self.proofs.push(proof);
        }
        true
    }

    fn record_power(&mut self, tag: Tag, answer: Answer<Proof>) {
        let Some(proof) = self.record(&[tag], answer) else { return };
        let action = &proof.request.action;
        self.notes.push(if tag == Tag::Escalation {
            format!("{action} lets the caller get more access than it was granted")
        } else {
            format!("{action} reads the data of any resource of its service")
        });
        if !self.proofs.contains(&proof) {
            self.proofs.push(proof);
        }
    }

    /// Asks `question` unless a witness that is there already `shows` the tag.
    fn record_unless_shown(
        &mut self,
        tag: Tag,
        asker: Asker<'_, '_>,
        question: &dyn Question,
        shows: impl Fn(&Proof) -> bool,
    ) {
        if self.proofs.iter().any(shows) {
            self.tags.push(tag);
        } else if let Some(proof) = self.record(&[tag], asker.best(question))
            && !self.proofs.contains(&proof)
        {
            self.proofs.push(proof);
        }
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

struct AnyGain;

impl Question for AnyGain {
    fn outcome(&self, gain: &Gain<'_>) -> Option<Outcome> {
        gain.proof.as_ref().map(|proof| proof.new)
    }

    fn is_restricted(&self) -> bool {
        false
    }
}

struct DenyLifted;

impl Question for DenyLifted {
    fn concerns(&self, group: &ActionGroup<'_>) -> bool {
        group.anchor.kind != RuleKind::NewAllow
    }

    fn outcome(&self, gain: &Gain<'_>) -> Option<Outcome> {
        Some(gain.proof.as_ref().map_or(Outcome::None, |proof| proof.new))
    }

    fn is_restricted(&self) -> bool {
        false
    }
}

/// Can somebody newly assume the role? A service does not count: it acts for whoever passes the
/// role to it. The outcome is the one that the caller rises to.
struct NewAssumer(Outcome);

impl NewAssumer {
    fn is_assuming(action: &str) -> bool {
        action.starts_with("sts:AssumeRole")
    }
}

impl Question for NewAssumer {
    fn concerns(&self, group: &ActionGroup<'_>) -> bool {
        group.named_actions().iter().any(|action| self.accepts(action))
    }

    fn accepts(&self, action: &NamedAction<'_>) -> bool {
        Self::is_assuming(action.name)
    }

    fn outcome(&self, _gain: &Gain<'_>) -> Option<Outcome> {
        Some(self.0)
    }

    fn restrict<'q>(&'q self, query: &mut Query<'q>, group: &'q ActionGroup<'_>) {
        query.require(!caller_is(group, |principal| matches!(principal, Principal::Service(_))));
    }
}
