//! Terraform itself says whether our evaluation of its source is right.

use serde_json::Value;

use crate::support::fixture;
use crate::support::moto::Account;
use crate::{PROVIDER, shell, terraform_room};

#[test]
fn what_a_first_plan_predicts_is_what_the_apply_stores() {
    let room = terraform_room(&Account::new());
    room.copy_in(fixture("terraform/predicted"), "");
    room.write("provider.tf", PROVIDER);
    shell(
        &room,
        "terraform init && terraform plan -out plan.bin && terraform show -json plan.bin > \
         plan.json",
    )
    .exits(0);
    let blind = room.json("plan plan.json --no-module").verdicts();
    assert!(blind.iter().filter(|verdict| verdict.contains(" unknown")).count() >= 6, "{blind:#?}");
    shell(&room, "terraform apply plan.bin").exits(0);
    assert!(room.json("check plan.json").finds(&[]).exits(0).findings().len() >= 8);

    // A tag makes the documents unknown again. Only the source tells that from a leak.
    let gate = |flags: &str| {
        shell(
            &room,
            &format!(
                "terraform plan {flags} -out plan.bin >&2 && terraform show -json plan.bin > \
                 plan.json; poldrift plan plan.json --format json"
            ),
        )
    };
    gate("-var owner=other").finds(&[]).exits(0);
    room.run("plan plan.json --no-module").exits(1).says("UNKNOWN");
    gate("-var owner=other -var reader='*'")
        .exits(1)
        .finds(&["s3 predicted-assets wider public external"]);
}

#[test]
fn each_function_agrees_with_terraform_console() {
    let room = terraform_room(&Account::new());
    let table = std::fs::read_to_string(fixture("terraform/expressions.txt")).unwrap();
    let encoded: Vec<_> =
        table.lines().map(|expression| format!("jsonencode([{expression}])")).collect();
    let policies = encoded.iter().enumerate().map(|(index, encoded)| {
        let policy = format!(
            r#"replace(data.aws_iam_policy_document.later.json, "SLOT", base64encode({encoded}))"#
        );
        format!("resource \"aws_iam_policy\" \"p{index}\" {{\n  policy = {policy}\n}}\n")
    });
    let deferred = r#"
resource "terraform_data" "first" {}
data "aws_iam_policy_document" "later" {
  depends_on = [terraform_data.first]
  statement {
    actions   = ["s3:GetObject"]
    resources = ["SLOT"]
  }
}
locals {
  people = [{ name = "a", teams = ["x", "y"] }, { name = "b", teams = ["x"] }]
  indented = <<-EOT
    one ${1 + 1}
      %{ for team in ["x", "y"] ~}
      - ${team}
      %{ endfor ~}
    $${kept} %%{kept}
  EOT
}
"#;
    room.write("main.tf", format!("{PROVIDER}{deferred}{}", policies.collect::<String>()));
    room.write(
        "list.tftpl",
        "%{ for index, name in names ~}\n  ${index}: ${upper(name)}%{ if index == 0 } first%{ \
         else } later%{ endif }\n\n%{~ endfor ~}\n",
    );
    room.write(
        "console.txt",
        format!(
            "jsonencode([{}])\n",
            encoded
                .iter()
                .map(|encoded| format!("base64encode({encoded})"))
                .collect::<Vec<_>>()
                .join(", ")
        ),
    );
    shell(
        &room,
        "terraform init && terraform plan -out plan.bin && terraform show -json plan.bin > \
         plan.json",
    )
    .exits(0);
    let answers: String =
        serde_json::from_str(&shell(&room, "terraform console < console.txt").exits(0).stdout)
            .unwrap();
    let answers: Vec<Value> = serde_json::from_str(&answers).unwrap();
    let run = room.json("plan plan.json");
    let decoded = |value: &Value| {
        base64::Engine::decode(
            &base64::prelude::BASE64_STANDARD,
            value.as_str().unwrap_or_default(),
        )
        .ok()
        .map(String::from_utf8)
    };
    let wrong =
        table.lines().zip(&answers).enumerate().filter_map(|(index, (expression, theirs))| {
            let finding = run.finding("identity", &format!("aws_iam_policy.p{index}"));
            let ours = &finding["second"]["Statement"][0]["Resource"];
            (ours != theirs).then(|| {
                format!(
                    "{expression}: {:?} {}, not {:?}",
                    decoded(ours),
                    finding["notes"],
                    decoded(theirs)
                )
            })
        });
    assert_eq!(
        (answers.len(), wrong.collect::<Vec<_>>().join("\n")),
        (encoded.len(), String::new())
    );
}
