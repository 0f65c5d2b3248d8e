//! Finds a number, date or address inside some ranges and outside others.

use crate::decide::budget::{Budget, Metered};
use crate::policy::aws::ordered::{Line, Range, UNIT};
use crate::policy::aws::{Family, Matcher};

pub fn find(
    family: Family,
    inside: &[Vec<&Matcher>],
    outside: &[&Matcher],
    budget: &Budget,
) -> Metered<Option<Range>> {
    let (lines, favourites): (&[Line], &[&str]) = match family {
        Family::Ip => (
            &[Line::Ipv4, Line::Ipv6],
            &["203.0.113.10", "198.51.100.10", "192.0.2.10", "2001:db8::10"],
        ),
        Family::Date => (&[Line::Date], &["2030-01-01T00:00:00Z"]),
        Family::Number | Family::Text | Family::Bool | Family::Binary => (&[Line::Number], &["1"]),
    };
    let whole: Vec<_> = lines.iter().copied().map(Range::whole).collect();
    let ranges = |entries: &[&Matcher]| {
        let each = entries.iter().flat_map(|entry| match entry {
            Matcher::Range(range) => std::slice::from_ref(&**range),
            Matcher::Like(_) | Matcher::Folded(_) | Matcher::Open(_) => &whole[..],
        });
        each.copied().collect::<Vec<_>>()
    };
    let mut shunned = ranges(outside);
    for entries in inside {
        shunned.extend(complement(&whole, ranges(entries)));
    }
    budget.spend(20 + 8 * (shunned.len() + inside.iter().map(Vec::len).sum::<usize>()))?;
    let allowed = complement(&whole, shunned);
    let favourites = favourites.iter().filter_map(|text| family.point(text));
    let liked = favourites.clone().find(|point| allowed.iter().any(|range| range.contains(point)));
    Ok(liked.or_else(|| roundest(&allowed, favourites.clone().next()?)))
}

/// What is left of `whole` without `removed`, in order.
fn complement(whole: &[Range], mut removed: Vec<Range>) -> Vec<Range> {
    removed.sort_unstable();
    let mut left = Vec::new();
    for span in whole {
        let mut next = Some(span.low);
        for cut in removed.iter().filter_map(|cut| cut.intersect(span)) {
            let Some(low) = next else { break };
            if low < cut.low {
                left.push(Range { low, high: cut.low - 1, ..*span });
            }
            next = cut.high.checked_add(1).map(|after| after.max(low));
        }
        left.extend(next.filter(|&low| low <= span.high).map(|low| Range { low, ..*span }));
    }
    left
}

/// The point with the fewest decimals, and of those the nearest to `favourite`.
fn roundest(allowed: &[Range], favourite: Range) -> Option<Range> {
    let first = allowed.first()?;
    if matches!(first.line, Line::Ipv4 | Line::Ipv6) {
        // The first address of a network is no host's.
        return Some(Range::point(first.line, first.high.min(first.low.saturating_add(1))));
    }
    [UNIT, UNIT / 2, UNIT / 100, UNIT / 10_000, 1].into_iter().find_map(|step| {
        let candidates = allowed.iter().filter_map(|range| {
            let (low, high) = (range.low.div_ceil(step), range.high / step);
            (low <= high).then(|| (favourite.low / step).clamp(low, high) * step)
        });
        candidates
            .min_by_key(|at| (*at < favourite.low, at.abs_diff(favourite.low)))
            .map(|at| Range::point(first.line, at))
    })
}
