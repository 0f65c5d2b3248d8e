//! Apply, edit out of band, and see exactly that.

use serde_json::json;

use crate::support::moto::Account;
use crate::support::{fixture, grant};
use crate::{PROVIDER, shell, terraform_room};

/// moto can be slow to answer while other tests run Terraform.
const CHECK: &str = "terraform plan -out plan.bin >&2 && terraform show -json plan.bin | poldrift \
                     check - --format json --timeout 300";

#[test]
fn an_edit_out_of_band_is_the_only_drift() {
    let account = Account::new();
    let room = terraform_room(&account);
    let resources = r#"
resource "aws_s3_bucket" "b" {
  for_each = toset(["tf-edited", "tf-untouched"])
  bucket   = each.key
}
resource "aws_s3_bucket_policy" "b" {
  for_each = aws_s3_bucket.b
  bucket   = each.value.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { AWS = ["444455556666"] }, Action = "s3:GetObject", Resource = "${each.value.arn}/*" }]
  })
}"#;
    room.write("main.tf", format!("{PROVIDER}{resources}"));
    shell(&room, "terraform init && terraform apply -auto-approve").exits(0);
    for (bucket, principal) in
        [("tf-edited", "*"), ("tf-untouched", "arn:aws:iam::444455556666:root")]
    {
        let policy = grant(principal, "S3:getobject", &format!("arn:aws:s3:::{bucket}/*"));
        account.call(
            "s3.put_bucket_policy",
            json!({ "Bucket": bucket, "Policy": policy.to_string() }),
        );
    }
    shell(&room, CHECK).exits(1).finds(&["s3 tf-edited wider public external"]);
}

/// The edits of `drift.py`, of which Terraform's own plan misses eleven.
#[test]
fn all_twenty_edits_to_the_estate_are_named_and_a_script_undoes_them() {
    let room = terraform_room(&Account::with_id("123456789012"));
    for name in ["main.tf", "modules", "fn.zip", "drift.py"] {
        room.copy_in(fixture(&format!("terraform/aws/estate/{name}")), name);
    }
    room.write(
        "main.tf",
        room.read("main.tf").replace("max_retries                 = 1", "max_retries = 3"),
    );
    shell(&room, "terraform init && terraform apply -auto-approve").exits(0);
    shell(&room, &format!("{CHECK} --unmanaged")).finds(&[]).exits(0);
    shell(&room, "python drift.py").exits(0);

    let run = shell(&room, &format!("{CHECK} --unmanaged --fix-script fix.sh --prune")).exits(1);
    let edits = [
        ("s3", "example-assets", "wider public", ""),
        ("s3", "example-logs", "wider deny-lifted", ""),
        ("efs", ".shared", "incomparable", ""),
        ("trust", "role/ci", "wider", "repo:example/*"),
        ("scp", "scp[\"keep-trail\"]", "wider", "StopLogging"),
        ("sns", "eu-west-1:123456789012:alerts", "narrower", "Subscribe"),
        ("identity", "role/locked", "wider admin", "inline policy extra"),
        ("identity", "role/locked", "wider admin", "AdministratorAccess"),
        ("identity", "role/ci", "wider admin", "inline policy extra"),
        ("identity", "role/ci", "wider admin", "AdministratorAccess"),
        ("s3", "example-bare", "wider public", ""),
        ("sns", ":default-policy", "public", ""),
        ("identity", "user/bot", "wider admin", "inline policy extra"),
        ("identity", "group/devs", "wider admin", "AdministratorAccess"),
        ("identity", "user/bot", "wider admin", "membership of group devs"),
        ("lambda", ":fn", "wider public", "Extra"),
        ("trust", "role/stray", "unmanaged public", ""),
    ];
    for (kind, end, verdict, detail) in edits {
        let finding = run.finding(kind, end);
        assert!(
            crate::support::verdict(&finding).contains(verdict)
                && finding["changes"].to_string().contains(detail),
            "{finding:#}"
        );
    }
    let unit = run
        .findings()
        .into_iter()
        .find(|finding| {
            finding["target"].as_str().unwrap().contains(":ou/") && finding["kind"] == "scp"
        })
        .unwrap();
    for change in [
        json!({ "first": "SCP no-leave", "second": null }),
        json!({ "first": "SCP FullAWSAccess", "second": null }),
        json!({ "first": null, "second": "SCP extra" }),
    ] {
        assert!(unit["changes"].as_array().unwrap().contains(&change), "{unit:#}");
    }
    assert!(
        unit["notes"].to_string().contains("allows nothing")
            && !run.finding("identity", "user/bot")["changes"].to_string().contains("logs:")
    );
    // Fourteen targets above, the OU, and the stray role's and the extra SCP's own findings.
    assert_eq!(run.verdicts().len(), 17, "{:#?}", run.verdicts());

    shell(&room, "sh fix.sh").exits(0);
    shell(&room, CHECK).finds(&[]).exits(0);
}
