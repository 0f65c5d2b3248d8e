//! Compares two gathered sides and writes the result into a finding.

use std::collections::BTreeSet;

use serde_json::Value;

use super::changes;
use super::side::{ParsedSide, Side};
use crate::compare::Comparer;
use crate::decide::aws;
use crate::decide::aws::{Decision, Proof};
use crate::finding::{Change, Direction, Finding, Status, Stored, Tag, Witness};
use crate::policy::aws::{Effect, Outcome, Principal, Reach, Ruleset, Scope, Statement, Truth};

/// AWS managed policies that let their holder manage permissions, by the start of their names.
const ADMIN_POLICIES: [&str; 6] = [
    "AdministratorAccess",
    "IAMFullAccess",
    "PowerUserAccess",
    "SystemAdministrator",
    "AWSOrganizationsFullAccess",
    "AWSSSOMasterAccountAdministrator",
];

impl Comparer<'_> {
    /// Returns the canonical forms, for the fingerprint.
    pub fn judge(&self, sides: [&Side; 2], scope: &Scope, finding: &mut Finding) -> [Vec<u8>; 2] {
        finding.sensitive =
            sides.iter().flat_map(|side| &side.sources).any(|source| source.document.sensitive);
        let [first, second] = match sides.map(|side| side.parse(&self.parser, scope.kind())) {
            [Ok(first), Ok(second)] => [first, second],
            results => {
                let errors: BTreeSet<_> = results.into_iter().filter_map(Result::err).collect();
                errors.into_iter().for_each(|error| finding.fail(error));
                return Default::default();
            }
        };
        let canonical = [first.canonical(), second.canonical()];
        if canonical[0] != canonical[1] {
            self.decide(&first, &second, scope, finding);
            account_for_links(sides, finding);
        }
        let unknown: BTreeSet<_> = sides.iter().flat_map(|side| &side.unknown).cloned().collect();
        if !unknown.is_empty() {
            (finding.status, finding.not_wider, finding.within_ceiling) =
                (Status::Unknown, false, None);
            finding.notes.splice(0..0, unknown);
        }
        if finding.status == Status::Equivalent {
            self.note_spelling(sides, finding);
        } else {
            [finding.first, finding.second] = sides.map(|side| Some(side.to_json()));
        }
        canonical
    }

    fn decide(
        &self,
        first: &ParsedSide<'_>,
        second: &ParsedSide<'_>,
        scope: &Scope,
        finding: &mut Finding,
    ) {
        let grants_only =
            self.settings.grants_only || first.side.is_nothing || second.side.is_nothing;
        let options = aws::Options { grants_only, trusted: &self.settings.trusted };
        let (old, new) = (first.ruleset(), second.ruleset());
        let decision = aws::decide(&old, &new, scope, options);
        finding.status = decision.status();
        let Decision { wider, narrower, tagged } = decision;
        finding.not_wider = finding.status == Status::Undecided && wider.is_ruled_out();
        for (excess, word) in [(&wider, "more"), (&narrower, "less")] {
            finding.notes.extend(
                excess
                    .doubt
                    .iter()
                    .map(|reason| format!("undecided whether it lets {word} through: {reason}")),
            );
        }
        finding.notes.extend(tagged.outsiders.iter().map(|party| format!("{party} is new")));
        (finding.tags, finding.possible_tags) = (tagged.tags, tagged.possible);
        (finding.gained, finding.lost) = (wider.tally, narrower.tally);
        let gains = wider
            .proofs
            .iter()
            .map(|proof| witness(proof, Direction::Wider, [first, second], scope));
        let losses = narrower
            .proofs
            .iter()
            .map(|proof| witness(proof, Direction::Narrower, [second, first], scope));
        finding.witnesses = gains.chain(losses).collect();
        if finding.status != Status::Equivalent {
            let causes = [&wider.causes[..], &narrower.causes[..]].concat();
            (finding.changes, finding.unchanged_statements) =
                changes::statements(first, second, &causes);
            self.account_for_ids([&old, &new], [&wider.proofs, &narrower.proofs], finding);
        }
        if !wider.is_ruled_out() {
            self.hold_against_ceiling(second, scope, finding);
        }
    }

    /// A principal that is given by id may be the very one that the other side names.
    fn account_for_ids(
        &self,
        sides: [&Ruleset<'_>; 2],
        proofs: [&[Proof]; 2],
        finding: &mut Finding,
    ) {
        let [first, second] = sides.map(|side| {
            side.all()
                .flat_map(|statement| &statement.principal)
                .flat_map(|list| &list.entries)
                .collect::<BTreeSet<_>>()
        });
        for (own, other) in [(&first, &second), (&second, &first)] {
            let has_candidate = other.difference(own).any(|entry| {
                matches!(entry, Principal::Aws(_) | Principal::Account(_)) && !entry.is_opaque_id()
            });
            for entry in own.difference(other).filter(|entry| entry.is_opaque_id()) {
                let id = entry.spell("");
                if self.parser.principal_ids.contains_key(&id) {
                    finding.notes.push(format!(
                        "{id} is a deleted principal: it matches nobody, even if its name is in \
                         use again"
                    ));
                } else if has_candidate && proofs.iter().all(|proofs| !proofs.is_empty()) {
                    finding.status = Status::Undecided;
                    finding.notes.push(format!(
                        "{id} could not be looked up, and may be a principal that the other side \
                         names"
                    ));
                }
            }
        }
    }

    fn hold_against_ceiling(&self, second: &ParsedSide<'_>, scope: &Scope, finding: &mut Finding) {
        let Some(ceiling) = &self.settings.ceiling else { return };
        let options = aws::Options { grants_only: true, trusted: &self.settings.trusted };
        let beyond = aws::decide(&Ruleset::of(ceiling), &second.ruleset(), scope, options).wider;
        let lifts_deny =
            finding.tags.iter().chain(&finding.possible_tags).any(|&tag| tag == Tag::DenyLifted);
        finding.within_ceiling = Some(beyond.is_ruled_out() && !lifts_deny);
        finding.notes.push(match (beyond.proofs.first(), &beyond.doubt) {
            (Some(proof), _) => {
                let outside = Witness {
                    source: Some(Witness::CEILING.to_owned()),
                    ..plain_witness(proof, Direction::Wider, scope)
                };
                finding.witnesses.push(outside);
                "it grants requests outside the ceiling".to_owned()
            }
            (None, Some(reason)) => {
                format!("undecided whether it stays inside the ceiling: {reason}")
            }
            (None, None) if lifts_deny => "its grants lie inside the ceiling, but a ceiling does \
                                           not excuse a lifted Deny"
                .to_owned(),
            (None, None) => "all that it grants lies inside the ceiling".to_owned(),
        });
    }

    fn note_spelling(&self, [first, second]: [&Side; 2], finding: &mut Finding) {
        let json = |text: &str| serde_json::from_str::<Value>(text).ok();
        for source in &second.sources {
            let text = &source.document.text;
            let declared = first
                .sources
                .iter()
                .find(|other| other.label == source.label)
                .map(|other| &other.document.text);
            if declared.is_some_and(|declared| declared != text && json(declared) != json(text)) {
                finding.spelling_only = true;
                if self.settings.show_spelling {
                    finding
                        .stored
                        .push(Stored { source: source.label.clone(), text: text.to_string() });
                }
            }
        }
    }
}

/// Lists the attachments that differ, and says what those with unread texts leave open.
fn account_for_links([first, second]: [&Side; 2], finding: &mut Finding) {
    let (removed, added) = (&first.links - &second.links, &second.links - &first.links);
    let listed = removed
        .iter()
        .cloned()
        .map(Change::removed)
        .chain(added.iter().cloned().map(Change::added));
    let unread: Vec<_> = first.unread.symmetric_difference(&second.unread).collect();
    if !unread.is_empty() {
        // Whatever a first boundary says, it can only take away.
        let only_bounds =
            unread.iter().all(|link| link.starts_with("boundary ") && added.contains(*link))
                && !removed.iter().any(|link| link.starts_with("boundary "));
        let was_harmless =
            matches!(finding.status, Status::Equivalent | Status::Narrower) || finding.not_wider;
        (finding.status, finding.not_wider, finding.within_ceiling) =
            (Status::Undecided, only_bounds && was_harmless, None);
        finding.notes.extend(unread.iter().map(|link| {
            format!("the text of {link} is not at hand; read it with --live, or from a snapshot")
        }));
        if second.unread.difference(&first.unread).any(|link| names_admin_policy(link)) {
            finding.tag(Tag::Admin);
        }
    } else if finding.status == Status::Equivalent && removed.is_empty() == added.is_empty() {
        if !added.is_empty() {
            finding.notes.push("the same access is granted through other policies".to_owned());
        }
        return;
    } else if finding.status == Status::Equivalent {
        if first.is_nothing || second.is_nothing {
            return;
        }
        (finding.status, finding.not_wider) = (Status::Changed, true);
    }
    finding.changes.splice(0..0, listed);
}

fn names_admin_policy(link: &str) -> bool {
    let name = link
        .split_once(":iam::aws:policy/")
        .and_then(|(_, rest)| rest.split(' ').next()?.rsplit('/').next());
    !link.starts_with("boundary ")
        && name.is_some_and(|name| ADMIN_POLICIES.iter().any(|admin| name.starts_with(admin)))
}

fn plain_witness(proof: &Proof, direction: Direction, scope: &Scope) -> Witness {
    let Proof { request, old, new } = proof;
    let holder = scope.arn().filter(|arn| {
        scope.service().is_none()
            && (arn.resource.starts_with("role/") || arn.resource.starts_with("user/"))
    });
    let (from, to) = if direction == Direction::Wider { (*old, *new) } else { (*new, *old) };
    Witness {
        direction,
        principal: holder
            .map_or_else(|| request.principal.spell(scope.partition()), |arn| arn.to_string()),
        action: request.action.clone(),
        resource: request.resource.clone(),
        context: request
            .context
            .iter()
            .map(|(key, value)| (key.spelling().to_owned(), value.clone()))
            .collect(),
        from: from.name().to_owned(),
        to: to.name().to_owned(),
        scope: None,
        source: None,
    }
}

/// `lower` is the side that gives the request the lower outcome.
fn witness(
    proof: &Proof,
    direction: Direction,
    [lower, higher]: [&ParsedSide<'_>; 2],
    scope: &Scope,
) -> Witness {
    let action = proof.request.action.to_ascii_lowercase();
    let applies = |statement: &Statement, effect| {
        statement.effect == effect
            && statement.applies(&proof.request, &action, Reach::Members) == Truth::Yes
    };
    let source_of = |side: &ParsedSide<'_>, effect, bounds: Option<bool>| {
        let mut labelled = side.statements().filter(|(source, _)| {
            source.label.is_some() && bounds.is_none_or(|bounds| bounds == source.is_boundary)
        });
        labelled
            .find(|(_, statement)| applies(statement, effect))
            .and_then(|(source, _)| source.label.clone())
    };
    let source = match proof.old {
        Outcome::Deny => source_of(lower, Effect::Deny, None)
            .or_else(|| source_of(higher, Effect::Allow, Some(true)))
            .or_else(|| lower.side.sources.iter().find(|source| source.is_boundary)?.label.clone()),
        _ => source_of(higher, Effect::Allow, Some(false)),
    };
    let texts = [lower, higher]
        .into_iter()
        .flat_map(|side| &side.side.sources)
        .map(|source| &*source.document.text);
    Witness {
        source,
        action: authors_spelling(&proof.request.action, texts),
        ..plain_witness(proof, direction, scope)
    }
}

/// An action that the catalog lacks comes back in lower case; the documents have its spelling.
fn authors_spelling<'a>(action: &str, texts: impl Iterator<Item = &'a str>) -> String {
    if action.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return action.to_owned();
    }
    let (stem, invented) =
        action.strip_suffix("example").map_or((action, ""), |stem| (stem, "Example"));
    let mut starts =
        texts.flat_map(|text| text.split('"')).filter_map(|piece| piece.get(..stem.len()));
    format!("{}{invented}", starts.find(|start| start.eq_ignore_ascii_case(stem)).unwrap_or(stem))
}
