//! Decides whether one role allows an action that another does not.

use super::search::{Answer, Search};
use crate::decide::budget::Budget;
use crate::policy::azure::formula::{Datum, Formula, Resource};
use crate::policy::azure::roles::{Permission, Plane, action_subject, matching};

/// What some permissions allow beyond others.
#[derive(Debug, PartialEq, Eq)]
pub enum Excess {
    Action(String),
    Nothing,
    Undecided,
}

/// Whether a permission allows an action, at least under its condition.
pub fn allows(permissions: &[Permission], plane: Plane, action: &str) -> bool {
    let of_plane = permissions.iter().filter(|permission| permission.plane == plane);
    holds_for(&Formula::any(of_plane.map(|permission| formula(permission, "*"))), action)
}

/// Looks for an action that `own` allows and `other` does not. A permission of `other` that has a
/// condition counts only against the same permission.
pub fn excess(own: &[Permission], other: &[Permission]) -> Excess {
    let mut questions = Vec::new();
    for permission in own.iter().filter(|permission| !other.contains(permission)) {
        for pattern in &permission.allowed {
            let covers =
                other.iter().filter(|one| one.plane == permission.plane && !one.is_conditional);
            let beyond = Formula::all([
                matching([pattern]),
                matching(overlapping(&permission.excepted, pattern)).negated(),
                Formula::any(covers.map(|cover| formula(cover, pattern))).negated(),
            ]);
            if beyond == Formula::FALSE {
                continue;
            }
            if let Some(action) =
                readable_examples(pattern, other).find(|action| holds_for(&beyond, action))
            {
                return Excess::Action(action);
            }
            questions.push(beyond);
        }
    }
    let budget = Budget::default();
    budget.start_phase();
    let search = Search { places: &[], budget: &budget };
    let mut outcome = Excess::Nothing;
    for beyond in questions {
        match search.find(&beyond) {
            Answer::Found(resource) => match resource.get(&action_subject()) {
                Some(Datum::Text(action)) => return Excess::Action(action.clone()),
                _ => outcome = Excess::Undecided,
            },
            Answer::Doubt(_) => outcome = Excess::Undecided,
            Answer::Never => {}
        }
    }
    outcome
}

/// Actions that look real, made from `pattern` and from what the other side leaves out.
fn readable_examples<'a>(
    pattern: &'a String,
    other: &'a [Permission],
) -> impl Iterator<Item = String> {
    let excepted = other.iter().flat_map(|permission| &permission.excepted);
    [pattern].into_iter().chain(excepted).map(|pattern| match pattern.as_str() {
        "*" => "Microsoft.Compute/virtualMachines/write".to_owned(),
        _ if let Some(verb) = pattern.strip_prefix("*/") => {
            format!("Microsoft.Compute/virtualMachines/{verb}")
        }
        _ if let Some(start) = pattern.strip_suffix('*') => {
            format!("{start}write").replace('*', "example")
        }
        _ => pattern.replace('*', "example"),
    })
}

fn holds_for(formula: &Formula, action: &str) -> bool {
    formula.holds(&Resource::from([(action_subject(), Datum::Text(action.to_owned()))]))
}

/// The actions that a permission allows. The formula is right only for those that match `among`.
fn formula(permission: &Permission, among: &str) -> Formula {
    let allowed = matching(overlapping(&permission.allowed, among));
    // Patterns hold all of `among` if they match it with a letter that none names for each `*`.
    let holds_all = holds_for(&allowed, &among.replace('*', "\u{1}"));
    let allowed = if holds_all { Formula::TRUE } else { allowed };
    Formula::all([allowed, matching(overlapping(&permission.excepted, among)).negated()])
}

/// The patterns whose start and end do not rule out a match in common with `other`.
fn overlapping<'a>(
    patterns: &'a [String],
    other: &str,
) -> impl Iterator<Item = &'a String> + use<'a> {
    let ends = |pattern: &str| {
        [pattern.split('*').next(), pattern.rsplit('*').next()]
            .map(|end| end.unwrap_or_default().to_lowercase())
    };
    let [their_start, their_end] = ends(other);
    patterns.iter().filter(move |pattern| {
        let [start, end] = ends(pattern);
        (start.starts_with(&their_start) || their_start.starts_with(&start))
            && (end.ends_with(&their_end) || their_end.ends_with(&end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::azure::roles::built_in;

    fn permissions(role: &str) -> &'static [Permission] {
        built_in(role).unwrap().permissions.as_ref().unwrap()
    }

    #[test]
    fn a_broader_role_leaves_nothing_out() {
        for (narrow, broad) in [
            ("Contributor", "Owner"),
            ("Monitoring Contributor", "Contributor"),
            ("Reader", "Log Analytics Contributor"),
            ("Private DNS Zone Contributor", "Network Contributor"),
        ] {
            assert_eq!(
                excess(permissions(narrow), permissions(broad)),
                Excess::Nothing,
                "{narrow}"
            );
        }
    }

    #[test]
    fn an_excess_is_an_action_that_only_one_role_allows() {
        for (own, other, plane) in [
            ("Owner", "Contributor", Plane::Control),
            ("Security Admin", "Contributor", Plane::Control),
            ("Network Contributor", "Private DNS Zone Contributor", Plane::Control),
            ("Storage Blob Data Reader", "Owner", Plane::Data),
        ] {
            let [own, other] = [own, other].map(permissions);
            let Excess::Action(action) = excess(own, other) else { panic!("{own:?}") };
            assert!(allows(own, plane, &action) && !allows(other, plane, &action), "{action}");
        }
    }
}
