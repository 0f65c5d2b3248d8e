//! Policies that are known only after apply: what can be told of them, and how wide they can be.

use serde_json::{Value, json};

use super::infer;
use crate::inventory::aws::{Bounds, Content, Document, Guess, PLACEHOLDER, SOME_ACCOUNT};
use crate::policy::aws::Policy;
use crate::source::terraform::eval::{self, ANYTHING, Evaluated, Obstacle};
use crate::source::terraform::plan::InstanceId;
use crate::source::terraform::policy_document;
use crate::source::terraform::stage::{PlanStage, StageReader};

/// The policy in an attribute that the plan does not know. A dot in `path` leads into a block.
pub fn late_policy(plan: &StageReader<'_, '_>, id: InstanceId, path: &str) -> Content {
    let (attribute, inner) =
        path.split_once('.').map_or((path, None), |(own, inner)| (own, Some(inner)));
    let is_marked = plan.instance(id).after.as_ref().is_some_and(|own| own.is_sensitive(attribute));
    let evaluated = plan.evaluated(id, attribute).map(|evaluated| {
        let mut evaluated = evaluated?;
        evaluated.is_sensitive |= is_marked;
        let pointer = inner.map(|inner| format!("/0/{inner}")).unwrap_or_default();
        evaluated_policy(plan, id, attribute, &evaluated, &pointer)
    });
    let (obstacle, hint) = match evaluated {
        Some(Ok(content)) => return content,
        Some(Err(obstacle)) => (format!(", because of {obstacle}"), ""),
        None => (
            String::new(),
            "\nhint: pass --module DIR so that poldrift can evaluate your .tf files",
        ),
    };
    let guess = infer::guess(plan.file, plan.references, id, attribute).map(Box::new);
    let mut inputs = plan.inputs(id, attribute);
    let mut basis = "";
    if let Some(guess) = &guess {
        basis = "; what is shown is inferred from its aws_iam_policy_document";
        guess.content.each_document(&mut |document| inputs.push_str(&document.text));
    }
    Content::Unknown {
        reason: format!("the policy is known only after apply{obstacle}{basis}{hint}"),
        guess,
        bounds: Some(Box::new(Bounds { widest: None, inputs })),
    }
}

/// The policy at `pointer` in what an attribute evaluates to.
pub fn evaluated_policy(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    attribute: &str,
    Evaluated { value, outline, gap, is_sensitive }: &Evaluated,
    pointer: &str,
) -> Result<Content, Obstacle> {
    let [text, outline] = [value, outline]
        .map(|own| own.pointer(pointer).and_then(Value::as_str).unwrap_or_default());
    if matches!(text.trim(), "" | "{}") {
        return Ok(Content::NoPolicy);
    }
    let place = format!("the policy that {} evaluates to", plan.instance(id).address);
    let document = Document { sensitive: *is_sensitive, ..Document::new(text, place) };
    if !text.contains(PLACEHOLDER) {
        return Ok(Content::Policy(document));
    }
    if Policy::parse(text, None).is_err() {
        let why = gap.as_deref().unwrap_or("an id stands where the policy cannot take one");
        return Err(Obstacle(why.to_owned()));
    }
    // Whose a principal or a source is decides the tags, and without the account that is open.
    let statements = statements_of(text);
    let any_holds = |elements: &[&str], part: &str| {
        let mut values = statements.iter().flat_map(|own| elements.iter().map(|name| &own[name]));
        values.any(|value| value.to_string().contains(part))
    };
    let lacks_account =
        any_holds(&["Principal", "NotPrincipal", "Condition"], &eval::some_account());
    let is_misplaced = any_holds(&["Action", "NotAction"], PLACEHOLDER);
    let reason = match gap {
        Some(gap) => format!("the policy is known only in part: {gap}"),
        None if lacks_account => {
            "the policy names a new resource, whose account the plan does not tell\n\
             hint: pass --account"
                .to_owned()
        }
        None => "the policy names something whose id is known only after apply".to_owned(),
    };
    let widest: Vec<_> = statements_of(outline).into_iter().filter_map(widest_statement).collect();
    let widest = json!({ "Version": "2012-10-17", "Statement": widest }).to_string();
    let bounds = Bounds {
        widest: Policy::parse(&widest, None)
            .is_ok()
            .then(|| Document { text: widest.into(), ..document.clone() }),
        inputs: if gap.is_some() { plan.inputs(id, attribute) + outline } else { text.to_owned() },
    };
    let guess = Guess {
        content: Content::Policy(document),
        partial: false,
        // The cloud may have the real ids by now.
        only_ids: gap.is_none()
            && !lacks_account
            && !is_misplaced
            && plan.stage != PlanStage::Declared,
    };
    Ok(Content::Unknown { reason, guess: Some(Box::new(guess)), bounds: Some(Box::new(bounds)) })
}

fn statements_of(text: &str) -> Vec<Value> {
    policy_document::statements_of(&serde_json::from_str(text).unwrap_or_default()).to_vec()
}

fn entries(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        single => vec![single],
    }
}

/// A statement that lets through all that this one can, whatever stands for [`ANYTHING`] in it.
/// Returns `None` for a Deny that cannot be counted on.
pub fn widest_statement(statement: Value) -> Option<Value> {
    let text = statement.to_string().replace(&eval::some_account(), SOME_ACCOUNT);
    let mut statement: serde_json::Map<_, _> = serde_json::from_str(&text).ok()?;
    let is_open = |value: &Value| value.to_string().contains(ANYTHING);
    if statement.get("Sid").is_some_and(is_open) {
        statement.remove("Sid");
    }
    for element in ["Action", "NotAction"] {
        // An id holds no wildcard, but in an action it may spell any.
        if let Some(actions) = statement.get_mut(element)
            && actions.to_string().contains(PLACEHOLDER)
        {
            *actions = ANYTHING.to_string().into();
        }
    }
    if statement.get("Effect").is_some_and(|effect| effect == "Deny") {
        for element in ["Action", "Resource"] {
            if let Some(listed) = statement.get_mut(element).filter(|listed| is_open(listed)) {
                let known: Vec<_> =
                    entries(listed.take()).into_iter().filter(|entry| !is_open(entry)).collect();
                *listed = Some(known).filter(|known| !known.is_empty())?.into();
            }
        }
        return Some(Value::Object(statement)).filter(|statement| !is_open(statement));
    }
    statement.insert("Effect".to_owned(), "Allow".into());
    for element in ["Action", "Resource", "Principal"] {
        let negated = format!("Not{element}");
        if statement.get(&negated).is_some_and(is_open) {
            statement.remove(&negated);
            statement.insert(element.to_owned(), "*".into());
        } else if let Some(listed) = statement.get_mut(element).filter(|listed| is_open(listed)) {
            *listed =
                if element == "Principal" { "*".into() } else { widest_patterns(listed.take()) };
        }
    }
    if let Some(Value::Object(operators)) = statement.get_mut("Condition") {
        operators.retain(|operator, keys| {
            let takes_patterns =
                matches!(operator.as_str(), "ArnEquals" | "ArnLike" | "StringLike");
            let Value::Object(keys) = keys else { return false };
            keys.retain(|key, values| {
                if takes_patterns && is_open(values) {
                    *values = widest_patterns(values.take());
                }
                !key.contains(ANYTHING) && !is_open(values)
            });
            !keys.is_empty() && !operator.contains(ANYTHING)
        });
    }
    Some(statement.into())
}

/// Each pattern as far as it is known, and then a star: a gap may hold colons too.
fn widest_patterns(patterns: Value) -> Value {
    let widest = |pattern: Value| match pattern.as_str().and_then(|text| text.split_once(ANYTHING))
    {
        Some((known, _)) if known.contains(':') => format!("{known}*").into(),
        Some(_) => "*".into(),
        None => pattern,
    };
    entries(patterns).into_iter().map(widest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn widest(statement: Value) -> Option<Value> {
        let text = statement.to_string().replace('?', &ANYTHING.to_string());
        widest_statement(serde_json::from_str(&text).unwrap())
    }

    #[test]
    fn a_gap_in_an_allow_lets_through_all_that_it_could() {
        let statement = json!({
            "Effect": "Allow", "Principal": { "AWS": ["arn:aws:iam::?:root"] }, "NotAction": "?",
            "Resource": ["arn:aws:s3:::logs-?/a", "arn:aws:s3:::b"],
            "Condition": { "StringEquals": { "a": "?", "b": "c" }, "ArnLike": { "d": "arn:aws:sns:?" } },
        });
        let expected = json!({
            "Effect": "Allow", "Principal": "*", "Action": "*",
            "Resource": ["arn:aws:s3:::logs-*", "arn:aws:s3:::b"],
            "Condition": { "StringEquals": { "b": "c" }, "ArnLike": { "d": ["arn:aws:sns:*"] } },
        });
        assert_eq!(widest(statement), Some(expected));
    }

    #[test]
    fn a_deny_counts_only_as_far_as_it_is_known() {
        let deny = |resource: Value, value: &str| {
            json!({
                "Effect": "Deny", "Action": "s3:*", "Resource": resource,
                "Condition": { "Bool": { "a": value } },
            })
        };
        assert_eq!(widest(deny(json!(["?", "b"]), "true")), Some(deny(json!(["b"]), "true")));
        assert_eq!(widest(deny(json!("?"), "true")), None);
        assert_eq!(widest(deny(json!("b"), "?")), None);
    }
}
