//! Templates against stacks that are deployed to moto.

use serde_json::{Value, json};

use crate::support::moto::Account;
use crate::support::{Room, allow, grant, policy};

const PARTNER: &str = "444455556666";

fn template() -> Value {
    let send = |resource: Value| {
        policy(
            json!([{ "Effect": "Allow", "Principal": { "AWS": { "Ref": "Partner" } }, "Action": "sqs:SendMessage", "Resource": resource }]),
        )
    };
    let read = json!({ "Effect": "Allow", "Principal": { "AWS": { "Ref": "Partner" } }, "Action": "s3:GetObject", "Resource": { "Fn::Sub": "${Files.Arn}/*" } });
    let consume = json!({ "Effect": "Allow", "Action": "sqs:ReceiveMessage", "Resource": { "Fn::GetAtt": ["Work", "Arn"] } });
    json!({
        "Parameters": { "Partner": { "Type": "String", "Default": "999999999999" } },
        "Resources": {
            "Files": { "Type": "AWS::S3::Bucket" },
            "FilesPolicy": { "Type": "AWS::S3::BucketPolicy", "Properties": { "Bucket": { "Ref": "Files" }, "PolicyDocument": policy(json!([read])) } },
            "Work": { "Type": "AWS::SQS::Queue" },
            "WorkPolicy": { "Type": "AWS::SQS::QueuePolicy", "Properties": { "Queues": [{ "Ref": "Work" }], "PolicyDocument": send(json!({ "Fn::GetAtt": ["Work", "Arn"] })) } },
            "News": { "Type": "AWS::SNS::Topic" },
            "Worker": { "Type": "AWS::IAM::Role", "Properties": { "RoleName": "worker", "AssumeRolePolicyDocument": Account::trust() } },
            "Grants": { "Type": "AWS::IAM::RolePolicy", "Properties": { "RoleName": { "Ref": "Worker" }, "PolicyName": "grants", "PolicyDocument": policy(json!([consume])) } },
        },
    })
}

/// moto skips the resources that are policies, so each is written through its own service.
fn deploy(account: &Account) -> Room {
    let parameters = json!([{ "ParameterKey": "Partner", "ParameterValue": PARTNER }]);
    let stack = json!({ "StackName": "shop", "TemplateBody": template().to_string(), "Parameters": parameters, "Capabilities": ["CAPABILITY_NAMED_IAM"] });
    account.call("cloudformation.create_stack", stack);
    let listed =
        account.call("cloudformation.list_stack_resources", json!({ "StackName": "shop" }));
    let physical = |id: &str| {
        let mut rows = listed["StackResourceSummaries"].as_array().unwrap().iter();
        rows.find(|row| row["LogicalResourceId"] == id).unwrap()["PhysicalResourceId"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let (bucket, url) = (physical("Files"), physical("Work"));
    let queue = format!("arn:aws:sqs:us-east-1:{}:{}", account.id, url.rsplit('/').next().unwrap());
    let read = grant(PARTNER, "s3:GetObject", &format!("arn:aws:s3:::{bucket}/*"));
    account.call("s3.put_bucket_policy", json!({ "Bucket": bucket, "Policy": read.to_string() }));
    let send = grant(PARTNER, "sqs:SendMessage", &queue);
    account.call(
        "sqs.set_queue_attributes",
        json!({ "QueueUrl": url, "Attributes": { "Policy": send.to_string() } }),
    );
    account.inline(
        "worker",
        "grants",
        &policy(json!([{ "Effect": "Allow", "Action": "sqs:ReceiveMessage", "Resource": queue }])),
    );
    let room = account.room();
    room.write("shop.json", template());
    let artifact = json!({ "type": "aws:cloudformation:stack", "environment": "aws://unknown-account/unknown-region", "properties": { "templateFile": "shop.json" } });
    room.write(
        "cdk.out/manifest.json",
        json!({ "version": "55.0.0", "artifacts": { "shop": artifact } }),
    );
    room.write("cdk.out/shop.json", template());
    room
}

#[test]
fn a_deployed_stack_has_no_drift_and_then_exactly_one() {
    let account = Account::new();
    let room = deploy(&account);
    let commands = ["check cdk.out", "check shop.json --stack shop", "check --stack shop"];
    for command in commands {
        assert!(room.json(command).finds(&[]).exits(0).findings().len() >= 6);
    }
    account.inline("worker", "added", &allow("sns:Publish"));
    for command in commands {
        room.json(command).finds(&["identity worker wider"]).exits(1);
    }
    room.json("check --stack other").exits(2).says("the stack other is not deployed");
    room.json("check shop.json").exits(1).says("--stack NAME");
}

#[test]
fn a_plan_is_judged_against_the_deployed_template_with_its_parameters() {
    let account = Account::new();
    let room = deploy(&account);
    room.json("plan cdk.out --live").finds(&[]).exits(0);
    let run = room.json("plan cdk.out --live --parameter Partner=777788889999").exits(1);
    assert_eq!(run.finding("sqs", "WorkPolicy")["tags"], json!(["external"]));

    let document = allow("sns:Publish").to_string();
    let arn = account.get(
        "iam.create_policy",
        json!({ "PolicyName": "elsewhere", "PolicyDocument": document }),
        "/Policy/Arn",
    );
    let mut changed = template();
    changed["Resources"]["Worker"]["Properties"]["ManagedPolicyArns"] = json!([arn]);
    room.write("shop.json", changed);
    room.json("plan shop.json --live --stack shop").finds(&["identity worker wider"]).exits(1);
    room.json("plan shop.json --live --stack new").exits(1).says("all its resources are new");
    room.json("plan shop.json --live").exits(2).says("--stack NAME");
}

#[test]
fn an_import_is_read_from_the_stack_that_exports_it() {
    let account = Account::new();
    let exporter = json!({
        "Resources": { "Work": { "Type": "AWS::SQS::Queue", "Properties": { "QueueName": "work" } } },
        "Outputs": { "Arn": { "Value": { "Fn::GetAtt": ["Work", "Arn"] }, "Export": { "Name": "work" } } },
    });
    account.call(
        "cloudformation.create_stack",
        json!({ "StackName": "base", "TemplateBody": exporter.to_string() }),
    );
    account.role("reader");
    let own = |resource: Value| {
        policy(json!([{ "Effect": "Allow", "Action": "sqs:ReceiveMessage", "Resource": resource }]))
    };
    account.inline(
        "reader",
        "own",
        &own(format!("arn:aws:sqs:us-east-1:{}:work", account.id).into()),
    );
    let room = account.room();
    for reference in [
        json!({ "Fn::ImportValue": "work" }),
        json!({ "Fn::GetStackOutput": { "StackName": "base", "OutputName": "Arn" } }),
    ] {
        let properties =
            json!({ "RoleName": "reader", "PolicyName": "own", "PolicyDocument": own(reference) });
        room.write("reader.json", json!({ "Resources": { "Own": { "Type": "AWS::IAM::RolePolicy", "Properties": properties } } }));
        room.json("check reader.json").finds(&[]).exits(0);
    }
}
