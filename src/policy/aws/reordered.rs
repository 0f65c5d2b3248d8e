//! Tells from their texts that two policies have the same statements, which spares parsing one.
//!
//! AWS hands a policy back with its lists in another order, and with a list of one as its item.

use smallvec::SmallVec;

use crate::util::json::{Branch, JsonText, Outline};

/// Matching is quadratic. Beyond this size, parsing is quicker.
const MAX_BYTES: usize = 4 << 10;

/// `true` proves that `other` parses to the statements of `valid`, a policy that has been parsed.
/// They may stand in another order and at other places. `false` proves nothing.
pub(super) fn is_reordered(valid: Branch<'_>, other: &JsonText) -> bool {
    valid.text().len().max(other.len()) <= MAX_BYTES
        && other.root().is_ok_and(|other| matches(valid, Outline::default().read(other)))
}

fn matches(valid: Branch<'_>, other: Branch<'_>) -> bool {
    if valid.is_array() {
        // Wherever a policy may have a list, it may have one item in its place. The reverse is
        // not so, as for `Effect`.
        let mut unmatched: SmallVec<[_; 16]> = other.one_or_many().collect();
        valid.one_or_many().count() == unmatched.len()
            && valid.one_or_many().all(|item| {
                let twin = unmatched.iter().position(|&twin| matches(item, twin));
                twin.map(|position| unmatched.swap_remove(position)).is_some()
            })
    } else if valid.is_object() {
        // A valid policy has no key twice, so as many members and the same keys are all of them.
        let mut in_order = other.members();
        other.is_object()
            && valid.members().all(|(key, value)| {
                let is_twin = |(twin, _): &(Branch<'_>, _)| twin.text() == key.text();
                let next = in_order.next();
                let twin = next.and_then(|next| {
                    Some(next).filter(is_twin).or_else(|| other.members().find(is_twin))
                });
                twin.is_some_and(|(_, twin)| matches(value, twin))
            })
            && in_order.next().is_none()
    } else {
        valid.text() == other.text()
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value, json};

    use super::*;
    use crate::policy::aws::Policy;

    fn policy() -> Value {
        json!({ "Version": "2012-10-17", "Statement": [
            { "Sid": "a", "Effect": "Allow", "Principal": "*", "Action": ["s3:Get*", "s3:List*"], "Resource": ["*"] },
            { "Effect": "Allow", "Principal": { "*": ["*"] }, "Action": ["s3:Get*"], "Resource": ["a", "b", "a"] },
            { "Effect": "Deny", "Principal": { "AWS": ["1", "2"], "Service": ["a"] }, "NotAction": "s3:Get*",
              "Condition": { "Null": { "a": [true], "b": false }, "StringLike": { "a": ["a", "${b}"], "c": [] } } },
        ]})
    }

    /// Respells as AWS does. Each value is also edited, with a chance of one in `calm`.
    fn respelled(value: &Value, random: &mut Rng, calm: usize) -> String {
        let (mut parts, [open, close]) = match value {
            Value::Array(items) => {
                (Vec::from_iter(items.iter().map(|item| respelled(item, random, calm))), ["[", "]"])
            }
            Value::Object(members) => {
                let each = members.iter();
                let each =
                    each.map(|(key, own)| format!("{key:?}:{}", respelled(own, random, calm)));
                (each.collect(), ["{", "}"])
            }
            scalar => (vec![scalar.to_string()], ["", ""]),
        };
        random.shuffle(&mut parts);
        if random.usize(..calm) == 0 && !parts.is_empty() {
            match (random.u8(..3), open) {
                (0, "") => return format!("[{}]", parts[0]),
                (_, "") => {
                    return random.choice(["\"a\"", "\"b\"", "\"*\"", "true"]).unwrap().into();
                }
                (0, _) => drop(parts.pop()),
                (1, _) => parts.push(parts[0].clone()),
                _ => parts[0] = parts[parts.len() - 1].clone(),
            }
        }
        match &parts[..] {
            [only] if open == "[" && random.bool() => only.clone(),
            _ => format!("{open}{}{close}", parts.join(", ")),
        }
    }

    #[test]
    fn what_it_accepts_parses_to_the_same_statements() {
        let mut random = Rng::with_seed(1);
        let valid = JsonText::from(policy().to_string());
        let digest = Policy::parse(&valid, None).unwrap().digest();
        let is_reordered =
            |other: &str| Policy::parse_before(&valid, &other.into(), None).unwrap().1;
        let mut refused = 0;
        for _ in 0..5000 {
            let unedited = respelled(&policy(), &mut random, usize::MAX);
            assert!(is_reordered(&unedited), "{unedited}");
            for other in [unedited, respelled(&policy(), &mut random, 30)] {
                if is_reordered(&other) {
                    let parsed = Policy::parse(&other, None).ok();
                    assert_eq!(parsed.map(|policy| policy.digest()), Some(digest), "{other}");
                } else {
                    refused += 1;
                }
            }
        }
        assert!(refused > 2000, "{refused}");
    }
}
