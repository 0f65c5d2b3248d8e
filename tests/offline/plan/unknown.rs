//! What is known only after apply fails a tag gate only if some value of it could earn the tag.

use serde_json::{Value, json};

use crate::support::plans::{Change, kept, plan_of};
use crate::support::{Room, allow, deny};

/// A plan in which each attribute with the value `?` is unknown. `main.tf` sets those that it names.
fn late_plan(changes: &[Change], source: &str) -> Value {
    let mut plan = plan_of(changes);
    for (at, (address, before, after)) in changes.iter().enumerate() {
        let name = address.replace('.', "\" \"");
        let block =
            source.split("\nresource ").find(|block| block.contains(&name)).unwrap_or_default();
        let mut expressions = json!({});
        for (attribute, value) in after.as_object().into_iter().flatten() {
            let change = &mut plan["resource_changes"][at]["change"];
            if value == "?" {
                change["after_unknown"][attribute] = true.into();
                change["after"][attribute].take();
                if attribute == "arn" && !before.is_null() {
                    change["actions"] = json!(["delete", "create"]);
                }
            }
            if block.contains(&format!("\n  {attribute} = ")) {
                expressions[attribute] = json!({ "constant_value": value });
            }
        }
        plan["configuration"]["root_module"]["resources"][at]["expressions"] = expressions;
    }
    plan
}

/// A room with a managed policy whose statements are this expression, beside a new key and suffix.
fn room_with(before: Value, statements: &str) -> Room {
    let source = format!(
        "\nresource \"aws_iam_policy\" \"p\" {{\n  policy = jsonencode({{ Version = \"2012-10-17\", Statement = {statements} }})\n}}\n\
         \nresource \"aws_kms_key\" \"k\" {{\n}}\n\nresource \"random_id\" \"r\" {{\n}}\n\nresource \"terraform_data\" \"d\" {{\n}}\n"
    );
    let named = |text: Value| json!({ "name": "p", "arn": "arn:aws:iam::111122223333:policy/p", "policy": text });
    let key = |arn: &str, id: &str| json!({ "arn": arn, "id": id, "region": "eu-west-1" });
    let changes = [
        ("aws_iam_policy.p", named(before.to_string().into()), named("?".into())),
        ("aws_kms_key.k", key(OLD_KEY, "old"), key("?", "?")),
        ("random_id.r", Value::Null, json!({ "hex": "?" })),
        ("terraform_data.d", Value::Null, json!({ "output": "?" })),
    ];
    let room = Room::new();
    room.write("plan.json", late_plan(&changes, &source));
    room.write("main.tf", source);
    room
}

const OLD_KEY: &str = "arn:aws:kms:eu-west-1:111122223333:key/old";

fn allowing(action: &str, resource: &str) -> Room {
    let statements =
        format!("[{{ Effect = \"Allow\", Action = {action}, Resource = {resource} }}]");
    room_with(allow("sqs:ListQueues"), &statements)
}

#[test]
fn an_id_or_a_random_suffix_earns_no_tag() {
    let room =
        allowing("\"s3:GetObject\"", r#""arn:aws:s3:::${lower("Logs-${random_id.r.hex}")}/*""#);
    room.run("plan plan.json --fail-on risky").exits(0).says("logs-<hex of the new random_id.r>/");
    room.run("plan plan.json").exits(1).says("UNKNOWN");
    room.run("plan plan.json --fail-on risky --no-module").exits(1);
    room.run("plan plan.json --fail-on public --no-module").exits(0);
}

#[test]
fn a_gap_earns_what_its_widest_value_would() {
    let gap = "terraform_data.d.output";
    allowing("\"s3:GetObject\"", gap)
        .run("plan plan.json --fail-on risky")
        .exits(1)
        .says("could earn these tags: broad-data");
    allowing("\"sns:Publish\"", gap).run("plan plan.json --fail-on risky").exits(0);
    allowing(gap, "\"*\"").run("plan plan.json --fail-on escalation").exits(1);
    allowing(gap, "\"*\"").run("plan plan.json --fail-on escalation --allow-unknown").exits(0);
}

#[test]
fn a_deny_follows_a_replacement_and_nothing_else() {
    let mut fence = deny("kms:Decrypt");
    fence["Statement"][0]["Resource"] = OLD_KEY.into();
    let denying = |resource: &str| {
        let statements =
            format!("[{{ Effect = \"Deny\", Action = \"kms:Decrypt\", Resource = {resource} }}]");
        room_with(fence.clone(), &statements).run("plan plan.json --fail-on deny-lifted")
    };
    denying("aws_kms_key.k.arn").exits(0);
    denying("\"arn:aws:kms:eu-west-1:111122223333:key/${random_id.r.hex}\"").exits(1);
    denying("terraform_data.d.output").exits(1);
}

#[test]
fn the_fingerprint_covers_what_the_unknown_is_made_from() {
    let fingerprint = |resource: &str| {
        allowing("\"sqs:ListQueues\"", resource)
            .json("plan plan.json")
            .finding("identity", "policy/p")["fingerprint"]
            .take()
    };
    let [one, same, other] =
        ["terraform_data.d.output.a", "  terraform_data.d.output.a", "terraform_data.d.output.b"]
            .map(fingerprint);
    assert_eq!(one, same);
    assert_ne!(one, other);
}

#[test]
fn a_permission_that_moves_to_the_next_version_is_no_change() {
    let permission = |qualifier: &str, principal: &str| {
        json!({
            "function_name": "f", "qualifier": qualifier, "statement_id": "s",
            "action": "lambda:InvokeFunction", "principal": principal,
        })
    };
    let function =
        json!({ "function_name": "f", "arn": "arn:aws:lambda:eu-west-1:111122223333:function:f" });
    let room = Room::new();
    let run = |after: Value| {
        let changes = [
            kept("aws_lambda_function.f", function.clone()),
            ("aws_lambda_permission.p", permission("7", "444455556666"), after),
        ];
        room.write("plan.json", late_plan(&changes, ""));
        room.json("plan plan.json")
    };
    run(permission("?", "444455556666")).exits(0).finds(&[]);
    run(permission("8", "444455556666")).exits(0).finds(&[]);
    run(permission("?", "*")).exits(1).says("\"public\"");
    run(permission("live", "444455556666")).exits(1).says("\"external\"");
}

#[test]
fn json_syntax_override_files_and_the_workspace_are_read() {
    let room = allowing("\"s3:GetObject\"", "local.resource");
    let resource = || {
        room.json("plan plan.json").finding("identity", "policy/p")["second"]["Statement"][0]["Resource"].take()
    };
    room.write(
        "locals.tf.json",
        json!({ "locals": { "resource": "arn:aws:s3:::${lower(\"A\")}-${terraform.workspace}" } }),
    );
    assert_eq!(resource(), "arn:aws:s3:::a-terraform.workspace(known after apply)");
    room.write(".terraform/environment", "prod");
    assert_eq!(resource(), "arn:aws:s3:::a-prod");
    room.write("a_override.tf", "locals {\n  resource = \"arn:aws:s3:::b\"\n}\n");
    assert_eq!(resource(), "arn:aws:s3:::b");
    let statement = r#"{ Statement = [{ Effect = "Allow", Action = "s3:*", Resource = "*" }] }"#;
    room.write(
        "override.tf",
        format!("resource \"aws_iam_policy\" \"p\" {{\n  policy = jsonencode({statement})\n}}\n"),
    );
    assert_eq!(resource(), "*");
}

#[test]
fn each_terragrunt_unit_has_its_own_source_and_is_annotated_from_the_root() {
    let room = Room::new();
    room.write(".git/HEAD", "");
    for (unit, action) in [("prod/app", "iam:*"), ("app", "sns:Publish")] {
        let own = allowing(&format!("\"{action}\""), "\"*\"");
        let copy = format!("live/{unit}/.terragrunt-cache/a/b/modules/app");
        room.write(&format!("live/{unit}/terragrunt.hcl"), "");
        room.write(&format!("{copy}/terragrunt.hcl"), "");
        room.write(&format!("{copy}/main.tf"), own.read("main.tf"));
        room.write(&format!("live/plans/{unit}/tfplan.json"), own.read("plan.json"));
    }
    let mut command = room.poldrift("plan plans --fail-on risky --format github");
    crate::support::Run::of(command.current_dir(room.path("live")), "")
        .exits(1)
        .says("::error file=live/prod/app/terragrunt.hcl,line=1,")
        .says("2 both wider and narrower")
        .says("1 fails the gate")
        .never_says("UNKNOWN");
}

#[test]
fn a_new_resource_is_in_the_scope_of_its_own_policy() {
    let source = r#"
resource "aws_opensearch_domain" "d" {
}

resource "aws_opensearch_domain_policy" "p" {
  access_policies = jsonencode({ Statement = [{ Effect = "Allow", Principal = "*", Action = "es:ESHttpGet", Resource = "${aws_opensearch_domain.d.arn}/*" }] })
}
"#;
    let named = |late: &str| json!({ "domain_name": "logs", "region": "eu-west-1", late: "?" });
    let changes = [
        ("aws_opensearch_domain.d", Value::Null, named("arn")),
        ("aws_opensearch_domain_policy.p", Value::Null, named("access_policies")),
    ];
    let room = Room::new();
    room.write("plan.json", late_plan(&changes, source));
    room.write("main.tf", source);
    let run = room.run("plan plan.json --account 111122223333");
    run.exits(1).says("WIDER, PUBLIC").says("111122223333:domain/logs/");
}
