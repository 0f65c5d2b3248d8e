//! The S3 and EC2 policies of an organization, which can enforce blocks on public access.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde_json::Value;

use super::resource::compare_plain_json;
use crate::compare::comparison::Comparison;
use crate::finding::{Direction, Status, Tag, Witness};
use crate::inventory::aws::Content;
use crate::policy::aws::Outcome;
use crate::util::{Pair, Which};

/// One setting that blocks something.
struct Block {
    /// Where a policy assigns it.
    pointer: &'static str,
    /// Its values, from the most open to the strictest. Unset, it is inherited, and that is stricter
    /// than turning it off.
    values: &'static [Option<&'static str>],
    /// An action that it stops.
    action: &'static str,
}

const BLOCKS: [Block; 4] = [
    Block {
        pointer: "/s3_attributes/public_access_block_configuration/@@assign",
        values: &[Some("none"), None, Some("all")],
        action: "s3:PutBucketPolicy",
    },
    Block {
        pointer: "/ec2_attributes/image_block_public_access/state/@@assign",
        values: &[Some("unblocked"), None, Some("block_new_sharing")],
        action: "ec2:ModifyImageAttribute",
    },
    Block {
        pointer: "/ec2_attributes/snapshot_block_public_access/state/@@assign",
        values: &[Some("unblocked"), None, Some("block_new_sharing"), Some("block_all_sharing")],
        action: "ec2:ModifySnapshotAttribute",
    },
    Block {
        pointer: "/ec2_attributes/vpc_block_public_access/internet_gateway_block/mode/@@assign",
        values: &[Some("off"), None, Some("block_ingress"), Some("block_bidirectional")],
        action: "ec2:AttachInternetGateway",
    },
];

/// Compares an organization's policy that is not in the IAM language. One that is created or
/// destroyed is attached to nothing, and so enforces nothing.
pub fn compare_organization_policy(pair: Pair<&Content>) -> Comparison {
    let mut comparison = compare_plain_json(pair);
    let evidence = &mut comparison.evidence;
    let documents =
        evidence.documents.as_ref().map(|both| both.each_ref().map(|own| own.value().into_owned()));
    let documents = documents.filter(|both| both.iter().all(Value::is_object));
    let Some(mut documents) = documents else { return comparison };
    for block in BLOCKS {
        let [Some(old), Some(new)] = documents.each_ref().map(|document| {
            let value = document.pointer(block.pointer).and_then(Value::as_str);
            block.values.iter().position(|known| *known == value)
        }) else {
            continue;
        };
        for value in documents.iter_mut().filter_map(|own| own.pointer_mut(block.pointer)) {
            value.take();
        }
        let (direction, [from, to]) = match new.cmp(&old) {
            Ordering::Equal => continue,
            Ordering::Less => (Direction::Wider, [Outcome::Deny, Outcome::None]),
            Ordering::Greater => (Direction::Narrower, [Outcome::None, Outcome::Deny]),
        };
        evidence.witnesses.push(Witness {
            direction,
            principal: "*".to_owned(),
            action: block.action.to_owned(),
            resource: "*".to_owned(),
            context: BTreeMap::new(),
            from: from.name().to_owned(),
            to: to.name().to_owned(),
            scope: None,
            source: block.pointer.split('/').nth(2).map(str::to_owned),
        });
    }
    let rest = documents.each_ref().map(other_settings);
    let rest_differs = rest[Which::First] != rest[Which::Second];
    let gains = evidence.shows_gain();
    let loses = evidence.witnesses.iter().any(|own| own.direction == Direction::Narrower);
    if gains {
        evidence.tag(Tag::DenyLifted);
    }
    if rest_differs {
        evidence.may_earn(&[Tag::DenyLifted]);
        evidence.notes.push("a setting differs that may lift what the policy enforces".to_owned());
    }
    comparison.status = match (gains, loses) {
        (true, true) => Status::Incomparable,
        (true, false) => Status::Wider,
        (false, true) if !rest_differs => Status::Narrower,
        (false, _) => comparison.status,
    };
    evidence.not_wider &= comparison.status == Status::Changed && !rest_differs;
    comparison
}

/// What else an S3 or EC2 policy sets, by path.
fn other_settings(document: &Value) -> BTreeMap<String, &Value> {
    let mut settings = BTreeMap::new();
    let mut pending = Vec::from(
        ["s3_attributes", "ec2_attributes"].map(|name| (name.to_owned(), &document[name])),
    );
    while let Some((path, value)) = pending.pop() {
        if let Value::Object(members) = value {
            let own = members.iter().filter(|(name, _)| *name != "exception_message");
            pending.extend(own.map(|(name, member)| (format!("{path}/{name}"), member)));
        } else if !value.is_null() {
            settings.insert(path, value);
        }
    }
    settings
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::inventory::aws::Document;

    /// The status, and whether it may lift a block.
    fn compared(pair: Pair<Value>) -> (Status, bool) {
        let pair = pair.map(|own| Content::Policy(Document::new(own.to_string(), "policy")));
        let Comparison { status, evidence, .. } = compare_organization_policy(pair.each_ref());
        (status, [evidence.tags, evidence.possible_tags].concat() == [Tag::DenyLifted])
    }

    #[test]
    fn a_block_has_a_direction_and_another_setting_may_lift_one() {
        let s3 = |value| json!({ "s3_attributes": { "public_access_block_configuration": { "@@assign": value } } });
        let ec2 = |name: &str, value| json!({ "ec2_attributes": { name: { "@@assign": value } } });
        assert_eq!(compared([s3("all"), s3("none")]), (Status::Wider, true));
        assert_eq!(compared([s3("all"), json!({})]), (Status::Wider, true));
        assert_eq!(compared([s3("none"), s3("all")]), (Status::Narrower, false));
        assert_eq!(compared([s3("all"), s3("some")]), (Status::Changed, true));
        assert_eq!(
            compared([ec2("exception_message", "a"), ec2("exception_message", "b")]),
            (Status::Changed, false)
        );
        assert_eq!(
            compared([json!({ "tags": 1 }), json!({ "tags": 2 })]),
            (Status::Changed, false)
        );
    }
}
