//! The read-only role that `poldrift permissions` prints is deployed, and is what was printed.

use serde_json::json;

use crate::support::moto::Account;
use crate::support::{Room, Run};
use crate::{PROVIDER, shell, terraform_room};

const FLAGS: &str = "--assume-role audit/Reader --format";
const READER: &str = "arn:aws:iam::444455556666:role/ci";

/// Holds the deployed role against the printed policy, and against a trust of the reader alone.
fn check_role(room: &Room) -> Run {
    let trust =
        json!({ "Effect": "Allow", "Principal": { "AWS": READER }, "Action": "sts:AssumeRole" });
    room.write("expected/iam/role/Reader/trust.json", json!({ "Statement": trust }));
    room.write("expected/iam/role/Reader/inline/poldrift.json", room.run("permissions").stdout);
    room.json("check expected").says("role/audit/Reader")
}

#[test]
fn terraform_applies_the_snippet() {
    let room = terraform_room(&Account::new());
    room.write("provider.tf", PROVIDER);
    room.write("role.tf", room.run(&format!("permissions {FLAGS} terraform")).exits(0).stdout);
    let apply = format!("terraform apply -auto-approve -var poldrift_reader_arn={READER}");
    shell(&room, &format!("terraform fmt -check role.tf && terraform init && {apply}")).exits(0);
    check_role(&room).finds(&[]).exits(0);
}

#[test]
fn cloudformation_deploys_the_template() {
    let account = Account::new();
    let room = account.room();
    let template = room.run(&format!("permissions {FLAGS} stackset")).exits(0).report();
    account.call(
        "cloudformation.create_stack",
        json!({
            "StackName": "reader",
            "TemplateBody": template.to_string(),
            "Parameters": [{ "ParameterKey": "ReaderArn", "ParameterValue": READER }],
            "Capabilities": ["CAPABILITY_NAMED_IAM"],
        }),
    );
    // moto stores a stack's inline policy as Python's text of it, so it is written again as JSON.
    let inline = &template["Resources"]["PoldriftRole"]["Properties"]["Policies"][0];
    let (name, document) = (&inline["PolicyName"], inline["PolicyDocument"].to_string());
    account.call(
        "iam.put_role_policy",
        json!({ "RoleName": "Reader", "PolicyName": name, "PolicyDocument": document }),
    );
    check_role(&room).finds(&[]).exits(0);
}
