//! Compares two gathered sides.

use std::collections::BTreeSet;

use super::changes;
use super::context::{Context, Effort};
use super::decided::Question;
use super::link::{Link, LinkKind};
use super::regrouped::are_regrouped;
use super::side::{ParsedSide, Side};
use super::strength::is_weak;
use super::unseen::{account_for_ignored, account_for_unseen};
use super::witness::{plain_witness, witness};
use crate::compare::comparison::{Comparison, Evidence};
use crate::decide::aws::{self, Decision, Surroundings, sight};
use crate::finding::{Change, Direction, Status, Stored, Tag, Witness};
use crate::policy::aws::{Principal, Ruleset, Scope};
use crate::util::json::same_value;
use crate::util::{Pair, Which};

/// AWS managed policies that let their holder manage permissions, by the start of their names.
const ADMIN_POLICIES: [&str; 6] = [
    "AdministratorAccess",
    "IAMFullAccess",
    "PowerUserAccess",
    "SystemAdministrator",
    "AWSOrganizationsFullAccess",
    "AWSSSOMasterAccountAdministrator",
];

/// The note on a target whose attachments differ, and whose access does not.
pub const SAME_ACCESS: &str = "the same access is granted through other policies";

pub fn judge(cx: &Context<'_>, sides: Pair<&Side>, scope: &Scope) -> Comparison {
    let needs_no_places = cx.effort == Effort::QuickProofs;
    let [first, second] = sides;
    let first = first.parse(&cx.parser, scope.kind(), needs_no_places.then_some(second));
    let second = second.parse_after(first.as_ref().ok(), &cx.parser, scope.kind());
    let mut comparison = match [first, second] {
        [Ok(first), Ok(second)] => judge_parsed(cx, [&first, &second], scope),
        results => {
            let errors: BTreeSet<_> = results
                .iter()
                .filter_map(|result| Some(result.as_ref().err()?.to_string()))
                .collect();
            let mut failure = Comparison::new(Status::Error);
            failure.evidence.notes.extend(errors.into_iter().rev());
            failure
        }
    };
    let mut sources = sides.iter().flat_map(|side| &side.sources);
    comparison.evidence.sensitive = sources.any(|source| source.document.sensitive);
    comparison
}

fn judge_parsed(cx: &Context<'_>, parsed: Pair<&ParsedSide<'_>>, scope: &Scope) -> Comparison {
    let sides = parsed.map(|parsed| parsed.side);
    let canonical = parsed.map(ParsedSide::canonical);
    let mut comparison = Comparison::new(Status::Equivalent);
    let mut has_unseen_change = false;
    if canonical[Which::First] != canonical[Which::Second] {
        if !are_regrouped(parsed) {
            if cx.effort == Effort::QuickProofs {
                return Comparison::new(Status::Undecided);
            }
            let statements = parsed.iter().flat_map(|side| side.statements().map(|(_, own)| own));
            let fitted = sight::fitted(scope, statements);
            let scope = fitted.as_ref().unwrap_or(scope);
            comparison = decide(cx, parsed, scope);
            has_unseen_change = account_for_unseen(cx, parsed, scope, &mut comparison);
        }
        comparison = with_links(comparison, sides);
        comparison.evidence.notes.extend(built_in_notes(sides));
    }
    has_unseen_change |= account_for_ignored(parsed, &mut comparison.evidence);
    comparison.canonical = canonical;
    let unknown: BTreeSet<_> = sides.iter().flat_map(|side| &side.unknown).cloned().collect();
    if !unknown.is_empty() {
        comparison.status = Status::Unknown;
        comparison.evidence.not_wider = false;
        comparison.evidence.within_ceiling = None;
        comparison.evidence.notes.splice(0..0, unknown);
    }
    if comparison.status != Status::Equivalent {
        comparison.evidence.documents = Some(sides.map(Side::to_json));
        comparison.evidence.differences = changes::links(parsed, &comparison.evidence.witnesses);
    } else if !has_unseen_change {
        note_spelling(cx, sides, &mut comparison.evidence);
    }
    comparison
}

fn decide(cx: &Context<'_>, [first, second]: Pair<&ParsedSide<'_>>, scope: &Scope) -> Comparison {
    let question = Question::new([first, second], scope);
    if let Some(comparison) = question.as_ref().and_then(|question| cx.decided.get(question, scope))
    {
        return comparison;
    }
    let grants_only = cx.settings.grants_only || first.side.is_nothing || second.side.is_nothing;
    let surroundings = Surroundings {
        trusted: &cx.trusted,
        is_weak: &|arn| is_weak(cx, arn),
        target_is_new: first.side.is_nothing,
    };
    let options = aws::Options { grants_only, surroundings };
    let (old, new) = (first.ruleset(), second.ruleset());
    let decision = aws::decide(&old, &new, scope, options);
    let mut comparison = Comparison::new(decision.status());
    let Decision { wider, narrower, tagged, rests_on_holder } = decision;

    let evidence = &mut comparison.evidence;
    evidence.not_wider = comparison.status == Status::Undecided && wider.is_ruled_out();
    for (excess, word) in [(&wider, "more"), (&narrower, "less")] {
        if let Some(reason) = &excess.doubt {
            evidence.notes.push(format!("undecided whether it lets {word} through: {reason}"));
        }
    }
    evidence.notes.extend(tagged.notes);
    evidence.doubts_are_bounded = comparison.status == Status::Undecided;
    (evidence.tags, evidence.possible_tags) = (tagged.tags, tagged.possible);
    (evidence.gained, evidence.lost) = (wider.tally.clone(), narrower.tally.clone());
    for proof in &wider.proofs {
        evidence.witnesses.push(witness(proof, Direction::Wider, first, second, scope));
    }
    for proof in &narrower.proofs {
        evidence.witnesses.push(witness(proof, Direction::Narrower, second, first, scope));
    }
    if comparison.status != Status::Equivalent {
        let causes = [&wider.causes[..], &narrower.causes[..]].concat();
        (evidence.changes, evidence.unchanged_statements) =
            changes::statements(first, second, &causes);
        let gains_and_loses = !wider.proofs.is_empty() && !narrower.proofs.is_empty();
        account_for_ids(cx, [&old, &new], gains_and_loses, &mut comparison);
    }
    if !wider.is_ruled_out() {
        hold_against_ceiling(cx, second, scope, &mut comparison.evidence);
    }
    if let Some(question) = question
        && !rests_on_holder
        && cx.settings.ceiling.is_none()
    {
        cx.decided.insert(question, comparison.clone());
    }
    comparison
}

/// A principal that is given by id may be the very one that the other side names.
fn account_for_ids(
    cx: &Context<'_>,
    sides: Pair<&Ruleset<'_>>,
    gains_and_loses: bool,
    comparison: &mut Comparison,
) {
    let principals = sides.map(|side| {
        side.all()
            .flat_map(|statement| &statement.principal)
            .flat_map(|list| &list.entries)
            .collect::<BTreeSet<_>>()
    });
    for which in Which::BOTH {
        let (own, other) = (&principals[which], &principals[which.other()]);
        let has_candidate = other.difference(own).any(|entry| {
            matches!(entry, Principal::Aws(_) | Principal::Account(_)) && !entry.is_opaque_id()
        });
        for entry in own.difference(other).filter(|entry| entry.is_opaque_id()) {
            let id = entry.spell("");
            if cx.parser.principal_ids.contains_key(&id) {
                comparison.note(format!(
                    "{id} is a deleted principal: it matches nobody, even if its name is in use \
                     again"
                ));
            } else if has_candidate && gains_and_loses {
                comparison.status = Status::Undecided;
                comparison.evidence.doubts_are_bounded = false;
                comparison.note(format!(
                    "{id} could not be looked up, and may be a principal that the other side names"
                ));
            }
        }
    }
}

/// Holds the second side against the policy of `--within`.
fn hold_against_ceiling(
    cx: &Context<'_>,
    second: &ParsedSide<'_>,
    scope: &Scope,
    evidence: &mut Evidence,
) {
    let Some(ceiling) = &cx.settings.ceiling else { return };
    let options = aws::Options { grants_only: true, ..aws::Options::default() };
    let beyond = aws::decide(&Ruleset::of(ceiling), &second.ruleset(), scope, options).wider;
    let lifts_deny = evidence.tags.contains(&Tag::DenyLifted)
        || evidence.possible_tags.contains(&Tag::DenyLifted);
    evidence.within_ceiling = Some(beyond.is_ruled_out() && !lifts_deny);
    let note = match (beyond.proofs.first(), &beyond.doubt) {
        (Some(proof), _) => {
            evidence.witnesses.push(Witness {
                source: Some(Witness::CEILING.to_owned()),
                ..plain_witness(proof, Direction::Wider, scope)
            });
            "it grants requests outside the ceiling".to_owned()
        }
        (None, Some(reason)) => format!("undecided whether it stays inside the ceiling: {reason}"),
        (None, None) if lifts_deny => {
            "its grants lie inside the ceiling, but a ceiling does not excuse a lifted Deny"
                .to_owned()
        }
        (None, None) => "all that it grants lies inside the ceiling".to_owned(),
    };
    evidence.notes.push(note);
}

fn note_spelling(cx: &Context<'_>, [first, second]: Pair<&Side>, evidence: &mut Evidence) {
    for source in &second.sources {
        let Some(declared) = first.sources.iter().find(|other| other.link == source.link) else {
            continue;
        };
        let (declared, text) = (&declared.document.text, &source.document.text);
        if declared != text && !same_value(declared, text) {
            evidence.spelling_only = true;
            if cx.settings.show_spelling {
                evidence.stored.push(Stored { source: source.label(), text: text.to_string() });
            }
        }
    }
}

/// Lists the attachments that differ, and says what those with unread texts leave open.
fn with_links(mut comparison: Comparison, [first, second]: Pair<&Side>) -> Comparison {
    let (removed, added) = (&first.links - &second.links, &second.links - &first.links);
    let unread: Vec<_> = first.unread.symmetric_difference(&second.unread).collect();
    let evidence = &mut comparison.evidence;
    if !unread.is_empty() {
        // Whatever a first boundary says, it can only take away.
        let only_bounds =
            unread.iter().all(|link| link.kind == LinkKind::Boundary && added.contains(link))
                && !removed.iter().any(|link| link.kind == LinkKind::Boundary);
        let was_harmless = matches!(comparison.status, Status::Equivalent | Status::Narrower)
            || evidence.not_wider;
        comparison.status = Status::Undecided;
        evidence.not_wider = only_bounds && was_harmless;
        evidence.within_ceiling = None;
        evidence.doubts_are_bounded = true;
        for link in unread {
            // An identity that is destroyed gains nothing, whatever its policies said.
            if !second.is_nothing && !only_bounds {
                let is_gone = !second.unread.contains(link);
                evidence.may_earn(&[Tag::Admin, Tag::Escalation, Tag::BroadData]);
                if is_gone || link.is_limit() {
                    evidence.may_earn(&[Tag::DenyLifted]);
                }
            }
            evidence.notes.push(format!(
                "the text of {link} is in no source\nhint: read the policy with --live, or from a snapshot"
            ));
        }
        if second.unread.difference(&first.unread).any(grants_admin) {
            evidence.tag(Tag::Admin);
        }
    } else if comparison.status == Status::Equivalent {
        if !removed.is_empty() && !added.is_empty() {
            evidence.notes.push(SAME_ACCESS.to_owned());
        }
        if removed.is_empty() == added.is_empty() || first.is_nothing || second.is_nothing {
            return comparison;
        }
        comparison.status = Status::Changed;
        evidence.not_wider = true;
    }
    let removed = removed.iter().map(|link| Change::removed(link.to_string()));
    let added = added.iter().map(|link| Change::added(link.to_string()));
    evidence.changes.splice(0..0, removed.chain(added));
    comparison
}

/// Says which version of each built-in policy the verdict rests on.
fn built_in_notes(sides: Pair<&Side>) -> BTreeSet<String> {
    let mut notes = BTreeSet::new();
    for source in sides.iter().flat_map(|side| &side.sources) {
        if let (Some(date), Some(link)) = (source.built_in, &source.link)
            && let Some(name) = &link.aws_managed
        {
            notes.insert(format!("{name} is judged by a built-in copy of its version of {date}"));
        }
    }
    notes
}

fn grants_admin(link: &Link) -> bool {
    let is_admin = |name: &String| ADMIN_POLICIES.iter().any(|admin| name.starts_with(admin));
    link.kind == LinkKind::Managed && link.aws_managed.as_ref().is_some_and(is_admin)
}
