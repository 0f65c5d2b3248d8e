//! Finds a text that some patterns match and others do not.
//!
//! Nearly always a pattern with its wildcards filled in will do, or one pattern plainly covers
//! another. Only what is left goes to the automata.

use super::examples::Filler;
use super::product;
use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::{Matcher, Pattern};

/// A text that some entry of each list of `inside` accepts, and no entry of `outside`.
pub fn find(
    inside: &[Vec<&Matcher>],
    outside: &[&Matcher],
    filler: &Filler<'_>,
    budget: &Budget,
) -> Metered<Option<String>> {
    let fits = |text: &str| -> Metered<bool> {
        for options in inside {
            if !budget.any_accepts(options.iter().copied(), text)? {
                return Ok(false);
            }
        }
        Ok(!budget.any_accepts(outside.iter().copied(), text)?)
    };
    // A list of plain texts settles the matter alone, so try the shortest such list first.
    let mut lists: Vec<_> = inside.iter().collect();
    lists.sort_by_cached_key(|options| {
        (options.iter().any(|entry| only_text(entry).is_none()), options.len())
    });
    let mut undecided: Vec<Vec<&Matcher>> = Vec::new();
    for options in lists {
        let mut patterns = Vec::new();
        for &entry in options {
            match only_text(entry) {
                Some(text) if fits(text)? => return Ok(Some(text.to_owned())),
                Some(_) => {}
                None if budget.any_includes(outside.iter().copied(), entry)? => {}
                None => {
                    for text in
                        entry.pattern().into_iter().flat_map(|pattern| filler.instances(pattern))
                    {
                        budget.spend(8 + text.len() / 2)?;
                        if fits(&text)? {
                            return Ok(Some(text));
                        }
                    }
                    patterns.push(entry);
                }
            }
        }
        if patterns.is_empty() {
            return Ok(None);
        }
        undecided.push(patterns);
    }
    // The automata of many patterns multiply, while their pieces can simply be put in a row.
    let firsts: Vec<_> =
        undecided.iter().filter_map(|patterns| patterns.first()?.pattern()).collect();
    if firsts.len() > 1
        && let Some(text) = filler.joint_instance(&firsts)
    {
        budget.spend(8 + text.len() / 2)?;
        if fits(&text)? {
            return Ok(Some(text));
        }
    }
    let Some(mut text) = combine(&undecided, &mut Vec::new(), outside, budget)? else {
        return Ok(None);
    };
    for improve in Filler::IMPROVEMENTS {
        if let Some(better) = improve(filler, &text)
            && fits(&better)?
        {
            text = better;
        }
    }
    Ok(Some(text))
}

/// Whether some text matches both patterns.
pub fn overlap(a: &Matcher, b: &Matcher, budget: &Budget) -> Metered<bool> {
    Ok(may_meet(a, b) && product::find(&[a, b], &[], budget)?.is_some())
}

fn only_text(entry: &Matcher) -> Option<&str> {
    if let Matcher::Like(pattern) = entry { pattern.as_literal() } else { None }
}

/// Tries each way to take one pattern from every list.
fn combine<'m>(
    lists: &[Vec<&'m Matcher>],
    taken: &mut Vec<&'m Matcher>,
    outside: &[&Matcher],
    budget: &Budget,
) -> Metered<Option<String>> {
    // One iterator for each list that has been entered: there may be too many lists to recurse.
    let mut pending: Vec<_> = lists.first().map(|first| first.iter()).into_iter().collect();
    while let Some(options) = pending.last_mut() {
        let Some(&entry) = options.next() else {
            pending.pop();
            taken.pop();
            continue;
        };
        budget.spend(1 + taken.len())?;
        if !taken.iter().all(|other| may_meet(entry, other)) {
            continue;
        }
        taken.push(entry);
        if let Some(next) = lists.get(taken.len()) {
            pending.push(next.iter());
            continue;
        }
        budget.spend(outside.len() * taken.len())?;
        let in_the_way =
            outside.iter().copied().filter(|other| taken.iter().all(|own| may_meet(own, other)));
        if let Some(text) = product::find(taken, &in_the_way.collect::<Vec<_>>(), budget)? {
            return Ok(Some(text));
        }
        taken.pop();
    }
    Ok(None)
}

/// `false` if the two differ before their first wildcards.
fn may_meet(a: &Matcher, b: &Matcher) -> bool {
    let (Matcher::Like(a), Matcher::Like(b)) = (a, b) else { return true };
    let [a, b] = [a, b].map(Pattern::prefix);
    a.starts_with(b) || b.starts_with(a)
}
