//! Applies one of each later kind that moto serves, opens each out of band, and finds exactly that.

use crate::support::moto::Account;
use crate::support::{Run, fixture, repository};
use crate::{PROVIDER, shell, terraform_room};

/// moto can be slow to answer while other tests run Terraform.
const CHECK: &str = "poldrift check plan.json --unmanaged --format json --timeout 300";

/// Each verdict without its name, since moto makes most names up.
fn verdicts(run: &Run) -> Vec<String> {
    let without_name = |line: &String| {
        let words: Vec<_> = line.split(' ').collect();
        [&words[..1], &words[2..]].concat().join(" ")
    };
    let mut verdicts: Vec<_> = run.verdicts().iter().map(without_name).collect();
    verdicts.sort();
    verdicts
}

#[test]
fn each_opening_out_of_band_is_found_and_a_script_closes_it() {
    let mut room = terraform_room(&Account::new());
    room.copy_in(fixture("services"), "");
    room.copy_in(fixture("terraform/aws/estate/fn.zip"), "fn.zip");
    room.copy_in(repository().join("tests/support/run_calls.py"), "run_calls.py");
    room.write("provider.tf", PROVIDER);
    // Python holds this list against the end of a host, and S3 Control's must reach the proxy.
    room.set("NO_PROXY", "");
    let plan = "terraform plan -out plan.bin && terraform show -json plan.bin > plan.json";
    shell(&room, &format!("python prepare.py > terraform.tfvars.json && terraform init && {plan}"))
        .exits(0);
    shell(&room, "poldrift plan plan.json --fail-on public --allow-unknown").exits(0);

    let apply = "terraform apply -parallelism 30 plan.bin";
    shell(&room, &format!("{apply} && {plan}")).exits(0);
    shell(&room, CHECK).finds(&[]).exits(0);
    shell(&room, "python open.py").exits(0);
    assert_eq!(verdicts(&shell(&room, &format!("{CHECK} --fix-script fix.sh --prune"))), OPENED);

    shell(&room, "python run_calls.py fix.sh").exits(0);
    // The script deletes no resource.
    let left = ["saml unmanaged external admin"];
    assert_eq!(verdicts(&shell(&room, CHECK)), left);
}

const OPENED: [&str; 29] = [
    "ami wider external",
    "apigateway wider public external",
    "dynamodb wider public external",
    "ebs-snapshot wider public external",
    "ecr-registry wider external",
    "events wider public external",
    "glue wider public external",
    "kinesis wider public external",
    "kms-grant wider external",
    "lambda-layer wider public external",
    "lambda-url wider public external",
    "logs wider public external",
    "logs-destination wider public external",
    "msk wider public external",
    "opensearch wider public external",
    "ram wider external",
    "rds-snapshot wider external",
    "rds-snapshot wider public external",
    "s3-access-point wider public external",
    "s3-account-block wider deny-lifted",
    "s3-multi-region wider public external",
    "saml incomparable admin",
    "saml unmanaged external admin",
    "ses wider public external",
    "ssm-document wider external",
    "sso wider admin escalation broad-data",
    "sso-assignment wider admin escalation broad-data",
    "vpc-endpoint wider deny-lifted",
    "vpc-endpoint-service wider public external",
];
