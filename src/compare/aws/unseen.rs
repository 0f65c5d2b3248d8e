//! Changes that a comparison cannot see: those to statements and entries that match no request in
//! the target's scope, and to statements that the service ignores. Each is named in a warning.

use serde_json::Value;

use super::context::Context;
use super::side::{ParsedSide, Source};
use crate::compare::comparison::{Comparison, Evidence};
use crate::decide::aws::{self, Options, Surroundings, sight};
use crate::finding::{Change, Status};
use crate::policy::aws::{Layer, Matcher, Ruleset, Scope, Statement};
use crate::util::{Pair, Which};

/// Returns whether there is such a change. An `equivalent` that rests on leaving out a statement
/// about something else becomes `undecided`, since the document may be meant for that something.
pub fn account_for_unseen(
    cx: &Context<'_>,
    sides: Pair<&ParsedSide<'_>>,
    scope: &Scope,
    comparison: &mut Comparison,
) -> bool {
    let is_equivalent = comparison.status == Status::Equivalent;
    if !is_equivalent && scope.actions().is_none() && scope.resources().is_none() {
        return false;
    }
    let changed = Which::BOTH.map(|which| only_in(sides[which], sides[which.other()]));
    let unseen = changed.each_ref().map(|statements| {
        let is_unseen =
            |(_, statement): &&(&Source, &Statement)| !sight::sees_statement(scope, statement);
        statements.iter().filter(is_unseen).copied().collect::<Vec<_>>()
    });
    let subject = scope.resource().map_or_else(
        || format!("a policy of the kind {}", scope.kind().map_or("identity", |kind| kind.name())),
        |arn| format!("the policy of {arn}"),
    );
    let mut warnings = Vec::new();
    for (source, statement) in unseen.iter().flatten() {
        let place = place(source, statement.span.start);
        warnings.push(format!("{place} matches no request that {subject} is asked about"));
    }
    if is_equivalent && unseen.iter().any(|statements| !statements.is_empty()) {
        judge_without_scope(cx, &unseen, scope, comparison);
    } else if is_equivalent {
        for which in Which::BOTH {
            for (source, statement) in &changed[which] {
                if has_new_unseen_entry(statement, sides[which.other()], scope) {
                    let place = place(source, statement.span.start);
                    warnings.push(format!(
                        "{place} names an action or resource that {subject} is never asked about"
                    ));
                }
            }
        }
    }
    warnings.dedup();
    let has_any = !warnings.is_empty();
    comparison.evidence.warnings.extend(warnings);
    has_any
}

fn only_in<'s>(
    own: &'s ParsedSide<'_>,
    other: &ParsedSide<'_>,
) -> Vec<(&'s Source, &'s Statement)> {
    let is_shared =
        |statement: &Statement| other.statements().any(|(_, theirs)| theirs == statement);
    own.statements()
        .filter(|(source, statement)| source.built_in.is_none() && !is_shared(statement))
        .collect()
}

fn place(source: &Source, offset: usize) -> String {
    let line = source.document.text[..offset].matches('\n').count() + 1;
    format!("the statement at line {line} of {}", source.document.place)
}

/// Compares the unseen statements as if the target could be anything.
fn judge_without_scope(
    cx: &Context<'_>,
    unseen: &Pair<Vec<(&Source, &Statement)>>,
    scope: &Scope,
    comparison: &mut Comparison,
) {
    let [old, new] = unseen.each_ref().map(|statements| Ruleset {
        grants: vec![Layer::new(statements.iter().map(|(_, statement)| *statement))],
        limits: Vec::new(),
    });
    let surroundings = Surroundings { trusted: &cx.trusted, ..Surroundings::default() };
    let options = Options { grants_only: cx.settings.grants_only, surroundings };
    let decision = aws::decide(&old, &new, &scope.retargeted(None, None), options);
    if decision.status() == Status::Equivalent {
        return;
    }
    comparison.status = Status::Undecided;
    comparison.note(
        "the statements that differ are about something else\nhint: if the document is meant for that, \
         correct the name of its file, or --resource and --kind",
    );
    let evidence = &mut comparison.evidence;
    evidence.not_wider = decision.wider.is_ruled_out();
    evidence.may_earn(&[decision.tagged.tags, decision.tagged.possible].concat());
    for which in Which::BOTH {
        for (source, statement) in &unseen[which] {
            let mut versions = [None, None];
            versions[which] = Some(source.json_of(statement));
            let [first, second] = versions;
            evidence.changes.push(Change { source: source.label(), first, second });
        }
    }
}

/// Whether `statement` lists an action or resource that is out of sight, and that no such
/// statement of `other` lists.
fn has_new_unseen_entry(statement: &Statement, other: &ParsedSide<'_>, scope: &Scope) -> bool {
    fn resources(statement: &Statement) -> &[Matcher] {
        statement.resource.as_ref().map_or(&[], |list| &list.entries)
    }
    let theirs = || other.statements().map(|(_, theirs)| theirs);
    let is_new_action = |entry: &Matcher| {
        !theirs()
            .any(|theirs| theirs.is_twin_of(statement) && theirs.action.entries.contains(entry))
    };
    let differs_in_resources_only = |theirs: &Statement| {
        (theirs.effect, &theirs.principal, &theirs.action, &theirs.conditions)
            == (statement.effect, &statement.principal, &statement.action, &statement.conditions)
    };
    let is_new_resource = |entry: &Matcher| {
        !theirs()
            .any(|theirs| differs_in_resources_only(theirs) && resources(theirs).contains(entry))
    };
    statement
        .action
        .entries
        .iter()
        .any(|entry| !sight::sees_action(scope, entry) && is_new_action(entry))
        || resources(statement)
            .iter()
            .any(|entry| !sight::sees_resource(scope, entry) && is_new_resource(entry))
}

/// Warns of each statement that the service ignores and that only one side has. Returns whether
/// there is one.
pub fn account_for_ignored(sides: Pair<&ParsedSide<'_>>, evidence: &mut Evidence) -> bool {
    let ignored = sides.map(|side| {
        let mut all = Vec::new();
        for (source, parsed) in side.side.sources.iter().zip(&side.parsed) {
            for ignored in &parsed.policy.ignored {
                let text = &source.document.text[ignored.span.clone()];
                all.push((serde_json::from_str::<Value>(text).ok(), source, ignored));
            }
        }
        all
    });
    let mut has_any = false;
    for which in Which::BOTH {
        for (statement, source, own) in &ignored[which] {
            if !ignored[which.other()].iter().any(|(theirs, ..)| theirs == statement) {
                let place = place(source, own.span.start);
                evidence.warnings.push(format!("{place} has no {}, so AWS ignores it", own.lacks));
                has_any = true;
            }
        }
    }
    has_any
}
