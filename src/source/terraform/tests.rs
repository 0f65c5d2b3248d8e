//! The reader, on small plans.

use serde_json::{Value, json};

use super::{Options, declared, timeline};
use crate::inventory::aws::{Content, TargetType};
use crate::inventory::{Inventory, Timeline};
use crate::source::input::Input;

/// A change whose actions follow from its sides. The value `?` is unknown, and refers to `refers`.
fn change(address: &str, before: Value, mut after: Value, refers: &str) -> (Value, Value) {
    let (resource_type, name) = address.split_once('.').unwrap();
    let (mut unknown, mut expressions) = (json!({}), json!({}));
    for (attribute, value) in after.as_object_mut().into_iter().flatten() {
        expressions[attribute] = json!({ "constant_value": value });
        if value == "?" {
            (unknown[attribute], *value) = (true.into(), Value::Null);
            expressions[attribute] = json!({ "references": [refers] });
        }
    }
    let action = match (&before, &after) {
        (Value::Null, _) => "create",
        (_, Value::Null) => "delete",
        _ if before == after => "no-op",
        _ => "update",
    };
    let change =
        json!({ "actions": [action], "before": before, "after": after, "after_unknown": unknown });
    (
        json!({ "address": address, "mode": "managed", "type": resource_type, "name": name, "change": change }),
        json!({ "address": address, "expressions": expressions }),
    )
}

fn plan(changes: &[(Value, Value)]) -> String {
    let (changes, resources): (Vec<_>, Vec<_>) = changes.iter().cloned().unzip();
    let configuration = json!({ "root_module": { "resources": resources } });
    json!({ "format_version": "1.2", "resource_changes": changes, "configuration": configuration })
        .to_string()
}

fn input(text: impl ToString) -> Input {
    Input { label: "plan.json".to_owned(), text: text.to_string() }
}

fn sides(changes: &[(Value, Value)]) -> Timeline {
    timeline(&input(plan(changes)), &Options::default(), false).unwrap().0
}

fn contents(side: &Inventory, target_type: TargetType) -> Vec<(&str, &Content)> {
    side.aws
        .of_type(target_type)
        .map(|(target, entry)| (target.name.as_str(), &entry.content))
        .collect()
}

#[test]
fn a_policy_finds_its_new_parent_by_reference() {
    let policy = json!({ "queue_url": "?", "policy": "{\"Statement\":[]}" });
    let Timeline { before, after, .. } = sides(&[
        change("aws_sqs_queue.jobs", Value::Null, json!({ "name": "jobs" }), ""),
        change("aws_sqs_queue_policy.p", Value::Null, policy, "aws_sqs_queue.jobs.id"),
    ]);
    assert_eq!(contents(&before, TargetType::Queue), []);
    assert!(matches!(contents(&after, TargetType::Queue)[..], [("jobs", Content::Policy(_))]));
}

#[test]
fn a_second_plan_is_refused_however_it_is_joined() {
    let one = plan(&[]);
    let indented = format!("{:#}", serde_json::from_str::<Value>(&one).unwrap());
    for text in [
        format!("{one}{one}"),
        format!("{indented}\n{indented}"),
        format!("[a] {one}\n[b] {one}\n"),
    ] {
        let error = declared(&input(text), &Options::default()).unwrap_err().to_string();
        assert!(error.starts_with("plan.json holds several plans"), "{error}");
    }
    assert!(declared(&input(format!("[a] {one}\ndone\n")), &Options::default()).is_ok());
}

#[test]
fn skip_destroy_leaves_the_resource_in_place() {
    let after = |skips: bool| {
        let block = json!({ "bucket": "b", "block_public_policy": true, "skip_destroy": skips });
        let Timeline { before, after, .. } =
            sides(&[change("aws_s3_bucket_public_access_block.b", block, Value::Null, "")]);
        contents(&before, TargetType::BucketAccess) == contents(&after, TargetType::BucketAccess)
    };
    assert_eq!([after(true), after(false)], [true, false]);
}

#[test]
fn each_side_has_its_tree_and_a_move_that_cannot_be_placed_is_unchecked() {
    let account = |parent: &str| json!({ "id": "111122223333", "name": "a", "parent_id": parent });
    let moved = |refers| {
        sides(&[
            change("aws_organizations_account.a", account("ou-old"), account("?"), refers),
            change(
                "aws_organizations_organizational_unit.new",
                Value::Null,
                json!({ "id": "?", "parent_id": "r-1" }),
                "",
            ),
        ])
    };
    let parents = |side: &Inventory| {
        Vec::from_iter(
            side.aws.tree.0.iter().map(|member| member.parent.clone().unwrap_or_default()),
        )
    };
    let placed = moved("aws_organizations_organizational_unit.new.id");
    assert_eq!(parents(&placed.before), ["ou-old"]);
    assert_eq!(parents(&placed.after), ["aws_organizations_organizational_unit.new", "r-1"]);
    assert_eq!((placed.other_changes.len(), moved("local.parent").other_changes.len()), (0, 1));
}

#[test]
fn only_a_url_without_authorization_adds_statements() {
    let statements = |authorization: &str| {
        let url = json!({ "function_name": "f", "authorization_type": authorization });
        let after = sides(&[change("aws_lambda_function_url.u", Value::Null, url, "")]).after;
        let mut count = 0;
        for (_, content) in contents(&after, TargetType::Function) {
            content.each_document(&mut |_| count += 1);
        }
        count
    };
    assert_eq!([statements("NONE"), statements("AWS_IAM")], [2, 0]);
}

#[test]
fn a_state_is_declared_but_has_no_timeline() {
    let instance = json!({ "attributes": { "name": "t", "policy": "{\"Statement\":[]}" } });
    let resource =
        json!({ "mode": "managed", "type": "aws_sns_topic", "name": "t", "instances": [instance] });
    let state = input(json!({ "version": 4, "lineage": "l", "resources": [resource] }));
    let inventory = declared(&state, &Options::default()).unwrap();
    assert!(matches!(contents(&inventory, TargetType::Topic)[..], [("t", Content::Policy(_))]));
    assert!(
        timeline(&state, &Options::default(), false)
            .is_err_and(|error| error.to_string().contains("is a state"))
    );
}
