//! The policy of a VPC endpoint. It caps what passes through, as an SCP does, and grants nothing:
//! what it does not allow is denied, and allowing more only lifts that.

use super::context::Context;
use super::judge::judge;
use super::side::Side;
use crate::compare::comparison::Comparison;
use crate::finding::{Status, Tag};
use crate::inventory::aws::{Content, Document};
use crate::policy::aws::{Outcome, Scope};
use crate::util::{Pair, Which};

/// What an endpoint has until it is given a policy.
const DEFAULT: &str = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"*","Resource":"*"}]}"#;

/// A cap delegates to nobody, so no account that it names may count as its owner.
const NO_OWNER: &str = "000000000000";

pub fn compare_endpoint(cx: &Context<'_>, pair: Pair<&Content>, scope: &Scope) -> Comparison {
    let default = Content::Policy(Document::new(DEFAULT, "the default policy"));
    let contents = Which::BOTH.map(|which| match (pair[which], which) {
        // Traffic that takes a new endpoint had no cap before. A destroyed one lets nothing through.
        (Content::NoPolicy, _) | (Content::Missing, Which::First) => default.clone(),
        (Content::Unknown { reason, guess: Some(guess), .. }, _)
            if guess.content == Content::NoPolicy =>
        {
            default.clone().into_guess(reason)
        }
        (content, _) => content.clone(),
    });
    let is_default = contents.each_ref().map(|content| *content == default);
    let sides = Which::BOTH.map(|which| {
        // Against nothing only grants count, and so `none` and `deny` are one outcome.
        let mut side = Side { is_nothing: true, ..Side::default() };
        let counterpart =
            if is_default[which.other()] { None } else { Some(&contents[which.other()]) };
        side.add(None, &contents[which], counterpart);
        side
    });
    let mut comparison =
        judge(cx, sides.each_ref(), &Scope::new(scope.kind(), None, Some(NO_OWNER)));
    let evidence = &mut comparison.evidence;
    evidence.tags = if evidence.shows_gain() { vec![Tag::DenyLifted] } else { Vec::new() };
    evidence.possible_tags.clear();
    // Nothing lets more through than the default.
    evidence.not_wider |= is_default[Which::First]
        && matches!(comparison.status, Status::Unknown | Status::Undecided);
    if comparison.status == Status::Undecided && !evidence.not_wider {
        evidence.possible_tags.push(Tag::DenyLifted);
    }
    for witness in &mut evidence.witnesses {
        for outcome in [&mut witness.from, &mut witness.to] {
            if outcome == Outcome::None.name() {
                *outcome = Outcome::Deny.name().to_owned();
            }
        }
    }
    if pair.contains(&&Content::NoPolicy) {
        evidence.spelling_only = false;
        evidence.stored.clear();
        if comparison.differs() {
            comparison.note("an endpoint with no policy of its own lets everything through");
        }
    }
    comparison
}
