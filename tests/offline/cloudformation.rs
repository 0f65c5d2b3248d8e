//! CloudFormation templates and CDK assemblies, without a cloud.

use serde_json::{Value, json};

use crate::support::plans::judge;
use crate::support::{Room, Run, allow, fixture, grant, policy};

const HERE: &str = "--account 111122223333 --region eu-west-1";

fn app(name: &str, variant: &str, flags: &str) -> Run {
    let room = Room::new();
    room.copy_in(fixture(&format!("cdk/{name}")), "app");
    room.json(&format!("diff app/before app/{variant} {flags}"))
}

fn diff(before: impl ToString, after: impl ToString, flags: &str) -> Run {
    let room = Room::new();
    room.write("before", before);
    room.write("after", after);
    room.json(&format!("diff before after {flags}"))
}

/// Compares a template with itself after one replacement.
fn edit(template: &str, old: &str, new: &str, flags: &str) -> Run {
    assert!(template.contains(old), "{old}");
    diff(template, template.replace(old, new), flags)
}

#[track_caller]
fn assert_wider(run: &Run, kind: &str, end: &str, tag: Option<&str>) {
    let finding = run.finding(kind, end);
    assert_eq!(finding["status"], "wider", "{finding:#}");
    assert!(
        tag.is_none_or(|tag| finding["tags"].as_array().unwrap().contains(&tag.into())),
        "{finding:#}"
    );
}

/// What is not `equivalent`, without the tags.
fn statuses(run: &Run) -> Vec<String> {
    run.verdicts()
        .iter()
        .map(|verdict| verdict.split(' ').take(3).collect::<Vec<_>>().join(" "))
        .collect()
}

fn role(statements: Value) -> Value {
    let trust = json!({ "Effect": "Allow", "Principal": { "Service": "ec2.amazonaws.com" }, "Action": "sts:AssumeRole" });
    json!({ "Type": "AWS::IAM::Role", "Properties": {
        "RoleName": "app",
        "AssumeRolePolicyDocument": policy(trust),
        "Policies": [{ "PolicyName": "own", "PolicyDocument": policy(statements) }],
    } })
}

const BUCKET: &str = r#"
Parameters:
  Partner: {Type: String, Default: "444455556666"}
  Shared: {Type: String, Default: "no", AllowedValues: ["yes", "no"]}
Conditions:
  IsShared: !Equals [!Ref Shared, "yes"]
Resources:
  Files:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    Properties: {BucketName: files}
  Policy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Files
      PolicyDocument:
        Version: 2012-10-17
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:DeleteObject
            Resource: !Sub ${Files.Arn}/${!aws:username}/*
          - !If
            - IsShared
            - Effect: Allow
              Principal: {AWS: !Ref Partner}
              Action: s3:GetObject
              Resource: !Join ["", [!GetAtt Files.Arn, /*]]
            - !Ref AWS::NoValue
"#;

#[test]
fn harmless_changes_to_real_apps_pass() {
    for name in ["uploads", "platform"] {
        let run = app(name, "harmless", "--fail-on wider").exits(0);
        assert!(run.findings().len() >= 7);
        assert!(
            statuses(&run)
                .iter()
                .all(|own| own.starts_with("identity") && own.ends_with("changed")),
            "{:?}",
            run.verdicts()
        );
        app(name, "before", "").finds(&[]).exits(0);
    }
}

#[test]
fn harmful_changes_to_an_app_with_generated_names_fail() {
    let run = app("uploads", "harmful", "--fail-on wider").exits(1);
    assert_wider(&run, "s3", "Files8E6940B8(generated)", Some("public"));
    assert_wider(&run, "s3-access", "Files8E6940B8(generated)", None);
    assert_wider(&run, "sqs", "WorkBF636A8B(generated)", Some("deny-lifted"));
    assert_wider(&run, "lambda", "Resize57196AE7(generated)", None);
    assert_eq!(run.verdicts().len(), 4);
    assert_eq!(
        run.finding("sqs", "(generated)")["origin"]["address"],
        "Uploads/Work/Policy/Resource"
    );
}

#[test]
fn harmful_changes_across_stages_and_nested_stacks_fail() {
    let run = app("platform", "harmful", "--fail-on wider").exits(1);
    assert_wider(&run, "ecr", "repository/team/images", Some("public"));
    assert_wider(&run, "trust", "role/release", Some("public"));
    assert_wider(&run, "identity", "role/release", Some("admin"));
    assert_wider(&run, "secret", "TokenPolicy", Some("external"));
    assert_eq!(run.verdicts().len(), 4);
    assert!(
        run.finding("secret", "TokenPolicy")["notes"]
            .to_string()
            .contains("default of the parameter VendorAccess")
    );

    let kept = app("platform", "harmful", "--parameter VendorAccess=false");
    assert_eq!(kept.finding("secret", "TokenPolicy")["status"], "equivalent");
    assert_eq!(app("platform", "harmful", "--stack Prod-Delivery").verdicts().len(), 2);
    app("platform", "harmful", "--stack Prod").exits(2).says("Prod-Shared");
    app("platform", "harmful", "--parameter VendorAcess=false").exits(2).says("VendorAccess");
}

#[test]
fn short_tags_conditions_and_parameters_decide_a_policy() {
    let opened = |flags| edit(BUCKET, r#"Default: "no""#, r#"Default: "yes""#, flags);
    let run = opened("").finds(&["s3 files wider external"]).exits(1);
    let finding = run.finding("s3", "files");
    assert_eq!(finding["origin"]["source"], json!({ "file": "after", "line": 12 }));
    assert!(finding["second"].to_string().contains("arn:aws:s3:::files/${aws:username}/*"));
    opened("--parameter Shared=no").finds(&[]).exits(0);
    opened("--parameter Shared=maybe").exits(2).says("AllowedValues");
    opened("--parameter Partner=111122223333 --account 111122223333").finds(&["s3 files wider"]);
}

#[test]
fn files_of_parameters_are_read_in_each_form() {
    let room = Room::new();
    room.write("a.yaml", BUCKET);
    room.write("b.yaml", BUCKET.replace("s3:GetObject", "s3:*Object"));
    room.json("diff a.yaml b.yaml").finds(&[]);
    for form in [
        json!({ "Shared": "yes" }),
        json!({ "Parameters": { "Shared": "yes" } }),
        json!(["Shared=yes"]),
        json!([{ "ParameterKey": "Shared", "ParameterValue": "yes" }]),
    ] {
        room.write("values.json", form);
        room.json("diff a.yaml b.yaml --parameters values.json --fail-on external").exits(1);
    }
    room.write("values.json", json!({ "SHARED": "yes" }));
    room.run("diff a.yaml b.yaml --parameters values.json")
        .exits(2)
        .says("SHARED is in no template");
}

#[test]
fn a_no_echo_value_is_masked() {
    let template = BUCKET.replace(r#"Default: "444455556666""#, "NoEcho: true");
    let flags = "--parameter Shared=yes --parameter Partner=777788889999";
    edit(&template, "s3:GetObject", "s3:*Object", flags)
        .exits(1)
        .says("(sensitive")
        .never_says("777788889999");
}

#[test]
fn a_retained_bucket_outlives_its_policy() {
    let nothing = json!({ "Resources": {} });
    diff(BUCKET, &nothing, "").finds(&["s3 files wider deny-lifted"]);
    diff(BUCKET.replace("Retain", "Delete"), &nothing, "--fail-on wider").exits(0);
}

#[test]
fn an_unknown_leaves_open_only_what_it_could_change() {
    let imported = |name: &str| json!({ "Effect": "Allow", "Action": "sqs:SendMessage", "Resource": { "Fn::ImportValue": name } });
    let fenced = json!({ "Effect": "Deny", "Action": "*", "Resource": "*", "Condition": { "NotIpAddress": { "aws:SourceIp": "{{resolve:ssm:office}}" } } });
    let verdicts = |before: Value, after: Value| {
        let [before, after] =
            [before, after].map(|own| json!({ "Resources": { "Role": role(own) } }));
        statuses(&diff(before, after, ""))
    };
    let (queue, more) = (imported("queue"), allow("sns:Publish")["Statement"][0].take());
    assert!(verdicts(json!([queue, fenced]), json!([fenced, queue])).is_empty());
    assert_eq!(verdicts(json!([queue]), json!([queue, more])), ["identity app wider"]);
    assert_eq!(verdicts(json!([queue, more]), json!([more])), ["identity app narrower"]);
    assert_eq!(verdicts(json!([queue]), json!([imported("other")])), ["identity app unknown"]);
    assert_eq!(verdicts(json!([more, fenced]), json!([more])), ["identity app unknown"]);
}

#[test]
fn an_undecided_condition_hides_no_change() {
    let template = BUCKET.replace(r#"Default: "no", "#, "");
    diff(&template, &template, "").finds(&[]).exits(0);
    let run = edit(&template, "s3:GetObject", "s3:*Object", "--fail-on public")
        .exits(1)
        .says("parameter Shared");
    assert_eq!(statuses(&run), ["s3 files unknown"]);
    let conditional = edit(
        &template,
        "Type: AWS::S3::BucketPolicy",
        "Type: AWS::S3::BucketPolicy\n    Condition: IsShared",
        "",
    );
    assert_eq!(statuses(&conditional), ["s3 files unknown"]);
}

#[test]
fn an_arn_that_is_spelled_out_may_be_the_resource_with_the_symbol() {
    let template = |document: Value| {
        json!({ "Resources": {
            "Queue": { "Type": "AWS::SQS::Queue", "Properties": { "QueueName": "jobs" } },
            "Policy": { "Type": "AWS::SQS::QueuePolicy", "Properties": { "Queues": [{ "Ref": "Queue" }], "PolicyDocument": document } },
        } })
    };
    let [own, open] = ["111122223333", "*"].map(|who| {
        template(grant(who, "sqs:SendMessage", "arn:aws:sqs:eu-west-1:111122223333:jobs"))
    });
    for flags in ["", HERE] {
        assert_wider(&diff(&own, &open, flags), "sqs", "jobs", Some("public"));
    }
}

#[test]
fn loops_and_mappings_are_written_out() {
    let template = r#"
Transform: AWS::LanguageExtensions
Mappings:
  Teams: {red-1: {Action: sqs:SendMessage}, blue: {Action: sqs:ReceiveMessage}}
Resources:
  Fn::ForEach::Teams:
    - Team
    - [red-1, blue, green]
    - Group&{Team}:
        Type: AWS::IAM::Group
        Properties:
          GroupName: !Sub team-${Team}
          Policies:
            - PolicyName: own
              PolicyDocument:
                Fn::ToJsonString:
                  Statement:
                    Effect: Allow
                    Action: !FindInMap [Teams, !Ref Team, Action, DefaultValue: sqs:GetQueueUrl]
                    Resource: !Select [0, !Split [",", "*,x"]]
"#;
    let run = edit(template, "sqs:SendMessage", "sqs:Send*", "");
    assert_eq!(
        (statuses(&run), run.findings().len()),
        (vec!["identity team-red-1 wider".to_owned()], 3)
    );
    assert_eq!(
        statuses(&edit(template, "sqs:GetQueueUrl", "sqs:Get*", "")),
        ["identity team-green wider"]
    );
}

#[test]
fn what_gets_no_verdict_is_unchecked_when_it_changes() {
    let resource = |type_name: &str, properties: Value| {
        json!({ "Resources": { "It": { "Type": type_name, "Properties": properties } } })
            .to_string()
    };
    let templates = [
        resource("Custom::Grant", json!({ "ServiceToken": "arn", "Who": "old" })),
        resource("AWS::Serverless::Function", json!({ "Policies": ["old"] })),
        resource("AWS::CloudFormation::Stack", json!({ "TemplateURL": "https://example.com/old.json" })),
        resource("AWS::CloudFormation::StackSet", json!({ "TemplateBody": "old" })),
        resource("AWS::LakeFormation::Permissions", json!({ "Resource": "old" })),
        resource("AWS::Oam::Sink", json!({ "Policy": allow("oam:old") })),
        resource("AWS::SQS::Queue", json!({ "Fn::Transform": { "Name": "AWS::Include", "Parameters": { "Location": "old" } } })),
        json!({ "Transform": "Ours", "Resources": { "It": { "Type": "AWS::EC2::VPC", "Metadata": "old" } } }).to_string(),
    ];
    for template in templates {
        diff(&template, &template, "").finds(&[]).exits(0);
        let run = edit(&template, "old", "new", "--fail-on wider").exits(1);
        assert!(matches!(&statuses(&run)[..], [only] if only.ends_with("unchecked")), "{template}");
    }
    edit(&resource("AWS::ApiGateway::Resource", json!({ "ParentId": "old" })), "old", "new", "")
        .finds(&[])
        .exits(0);
}

#[test]
fn two_resources_that_write_one_policy_are_an_error() {
    let twin = BUCKET.split_once("  Policy:").unwrap().1;
    diff(BUCKET, format!("{BUCKET}  Twin:{twin}"), "")
        .exits(2)
        .says("Policy in after and Twin in after both write");
    let inline = json!({ "Type": "AWS::IAM::Policy", "Properties": { "PolicyName": "own", "Roles": ["app"], "PolicyDocument": allow("s3:*") } });
    let both = json!({ "Resources": { "Role": role(allow("sqs:*")["Statement"].take()), "More": inline } });
    diff(&both, &both, "")
        .exits(2)
        .says("Role in after and More in after both write the inline policy own");
}

#[test]
fn cycles_and_expansions_end_with_a_clear_error() {
    let named = |name: &str| {
        format!("Resources:\n  Q: {{Type: AWS::SQS::Queue, Properties: {{QueueName: {name}}}}}\n")
    };
    let mut bomb = "Metadata:\n  a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
    for level in 1..30 {
        bomb += &format!(
            "  a{level}: &a{level} [{}]\n",
            vec![format!("*a{}", level - 1); 9].join(", ")
        );
    }
    let mut joined = json!("x".repeat(1000));
    for _ in 0..8 {
        joined = json!({ "Fn::Join": [joined, vec!["x"; 100]] });
    }
    let huge = json!({ "Resources": { "Q": { "Type": "AWS::SQS::Queue", "Properties": { "QueueName": joined } } } });
    let cases = [
        (named("!GetAtt Q.QueueName"), "Q depends on itself"),
        (named("!If [A, a, b]") + "Conditions: {A: !Not [!Condition B], B: !Not [!Condition A]}", "A depends on itself"),
        (named("!Ref Typo"), "before:2: Q: there is no parameter or resource named Typo"),
        (named("!Join [a]"), "Fn::Join takes"),
        (named("!Ref [a"), "the YAML cannot be read"),
        (bomb + &named("!Ref AWS::Region"), "aliases"),
        (huge.to_string(), "expands to more than"),
        ("Resources:\n  Me: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: before}}".to_owned(), "must not nest itself"),
    ];
    for (template, message) in cases {
        diff(&template, &template, "").exits(2).says(message);
    }
}

#[test]
fn a_folder_of_templates_is_one_app() {
    let room = Room::new();
    let parent = "Resources:\n  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: parts/files.yaml, Parameters: {Shared: 'no'}}}";
    for (side, shared) in [("a", "'no'"), ("b", "'yes'")] {
        room.write(&format!("{side}/main.yaml"), parent.replace("'no'", shared));
        room.write(&format!("{side}/parts/files.yaml"), BUCKET);
    }
    room.json("diff a b").finds(&["s3 files wider external"]);
    room.run("plan a").exits(2).says("--live");
}

#[test]
fn a_template_is_checked_against_a_snapshot() {
    let room = Room::new();
    room.write("stack.yaml", format!("{BUCKET}  Work: {{Type: AWS::SQS::Queue}}"));
    let deny = json!({ "Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": "arn:aws:s3:::files/${aws:username}/*" });
    room.write("live/s3/files.json", policy(json!([deny])));
    room.write("live/s3-access/files.json", json!({ "Grants": [] }));
    let check = |flags: &str| room.json(&format!("check stack.yaml --against live {HERE} {flags}"));
    check("--kind s3").finds(&[]).exits(0);
    assert_eq!(check("").finding("sqs", "Work")["status"], "unknown");
    assert_eq!(statuses(&check("--kind s3 --parameter Shared=yes")), ["s3 files narrower"]);
}

#[test]
fn a_template_inside_a_terraform_plan_is_judged() {
    let stack = |attribute: &str, template: &str, shared: &str| json!({ "name": "files", attribute: template, "parameters": { "Shared": shared } });
    let plan = |before, after| {
        judge(&Room::new(), &[("aws_cloudformation_stack.files", before, after)], "")
    };
    let run = plan(stack("template_body", BUCKET, "no"), stack("template_body", BUCKET, "yes"));
    let finding = run.finds(&["s3 files wider external"]).exits(1).finding("s3", "files");
    assert_eq!(finding["origin"]["address"], "aws_cloudformation_stack.files/files.Policy");
    let respelled = BUCKET.replace("s3:DeleteObject", "[s3:DeleteObject]");
    plan(stack("template_body", BUCKET, "no"), stack("template_body", &respelled, "no"))
        .finds(&[])
        .exits(0);
    let [before, after] =
        ["no", "yes"].map(|shared| stack("template_url", "https://example.com/a.yaml", shared));
    assert!(statuses(&plan(before, after).exits(1))[0].ends_with("unchecked"));
}

/// Each case is a type, and its properties with `WHO` for a principal.
#[test]
fn the_types_of_the_other_services_get_a_verdict() {
    let open = |action| grant("WHO", action, "*");
    let arn = |rest| format!("arn:aws:{rest}");
    let cases = [
        (
            "DynamoDB::Table",
            json!({ "ResourcePolicy": { "PolicyDocument": open("dynamodb:GetItem") } }),
        ),
        (
            "Events::EventBusPolicy",
            json!({ "StatementId": "a", "Principal": "WHO", "Action": "events:PutEvents" }),
        ),
        (
            "Logs::Destination",
            json!({ "DestinationName": "a", "DestinationPolicy": open("logs:PutSubscriptionFilter").to_string() }),
        ),
        ("ApiGateway::RestApi", json!({ "Policy": open("execute-api:Invoke") })),
        ("EFS::FileSystem", json!({ "FileSystemPolicy": open("elasticfilesystem:ClientMount") })),
        ("KMS::Key", json!({ "KeyPolicy": open("kms:Decrypt") })),
        (
            "Kinesis::ResourcePolicy",
            json!({ "ResourceArn": arn("kinesis:eu-west-1:111122223333:stream/a"), "ResourcePolicy": open("kinesis:GetRecords") }),
        ),
        ("OpenSearchService::Domain", json!({ "AccessPolicies": open("es:ESHttpGet") })),
        (
            "Backup::BackupVault",
            json!({ "BackupVaultName": "a", "AccessPolicy": open("backup:CopyIntoBackupVault") }),
        ),
        ("ECR::RegistryPolicy", json!({ "PolicyText": open("ecr:ReplicateImage") })),
        (
            "Lambda::Permission",
            json!({ "FunctionName": "a", "Action": "lambda:InvokeFunction", "Principal": "WHO" }),
        ),
        (
            "Lambda::LayerVersionPermission",
            json!({ "LayerVersionArn": arn("lambda:eu-west-1:111122223333:layer:a:1"), "Principal": "WHO" }),
        ),
        (
            "EC2::VPCEndpointServicePermissions",
            json!({ "ServiceId": "vpce-svc-1", "AllowedPrincipals": ["WHO"] }),
        ),
    ];
    for (type_name, properties) in cases {
        let template = json!({ "Resources": { "It": { "Type": format!("AWS::{type_name}"), "Properties": properties } } }).to_string();
        let run = diff(template.replace("WHO", "444455556666"), template.replace("WHO", "*"), HERE);
        assert!(
            matches!(&run.verdicts()[..], [only] if only.contains(" wider public")),
            "{type_name}: {:#}",
            run.report()
        );
    }
    let url = "Resources:\n  F: {Type: AWS::Lambda::Function}\n  U: {Type: AWS::Lambda::Url, Properties: {TargetFunctionArn: !GetAtt F.Arn, AuthType: AWS_IAM}}";
    assert_wider(&edit(url, "AWS_IAM", "NONE", ""), "lambda-url", "F(generated)", Some("public"));
    let set = "Resources:\n  S: {Type: AWS::SSO::PermissionSet, Properties: {ManagedPolicies: ['arn:aws:iam::aws:policy/AmazonSQSReadOnlyAccess']}}";
    edit(set, "AmazonSQSReadOnlyAccess", "AdministratorAccess", "--fail-on escalation")
        .exits(1)
        .says("escalation");
}

fn only(type_name: &str, properties: Value) -> Value {
    json!({ "Resources": {
        "It": { "Type": type_name, "Properties": properties },
        "Provider": { "Type": "AWS::Lambda::Function" },
    } })
}

#[test]
fn handing_out_an_existing_identity_is_unchecked_and_a_new_one_is_judged_itself() {
    let with = |more: Value| {
        let mut resources = json!({ "User": { "Type": "AWS::IAM::User" } });
        resources.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({ "Resources": resources })
    };
    let key = |user: &str| json!({ "Type": "AWS::IAM::AccessKey", "Properties": { "UserName": { "Ref": user } } });
    let login = json!({ "Type": "AWS::IAM::User", "Properties": { "LoginProfile": { "Password": "hunter2" } } });
    let plain = with(json!({}));
    for opened in [json!({ "Key": key("User") }), json!({ "User": login })].map(with) {
        let run = diff(&plain, &opened, "--fail-on risky").exits(1).never_says("hunter2");
        assert!(statuses(&run)[0].ends_with("unchecked"));
        diff(&opened, &plain, "--fail-on risky").exits(0);
    }
    let new_user = with(json!({ "Other": login, "Key": key("Other") }));
    diff(&plain, new_user, "--fail-on risky").exits(0);
}

#[test]
fn a_cluster_entry_that_gets_another_user_name_is_unchecked() {
    let entry = |name: &str| {
        let role = "arn:aws:iam::111122223333:role/ops";
        let properties = json!({ "ClusterName": "c", "PrincipalArn": role, "Username": name });
        only("AWS::EKS::AccessEntry", properties)
    };
    let run = diff(entry("viewer"), entry("admin"), "--fail-on risky").exits(1);
    assert!(statuses(&run).iter().any(|status| status.ends_with("unchecked")));
    diff(entry("viewer"), entry("viewer"), "").exits(0);
}

#[test]
fn what_cannot_open_anything_passes_the_recommended_gate() {
    let nothing = only("AWS::EC2::VPC", json!({}));
    let mock = json!({ "AuthorizationType": "NONE", "Integration": { "Type": "MOCK" } });
    let embedded = json!({ "Code": { "ZipFile": { "Fn::Rain::Embed": "index.py" } } });
    for (type_name, properties) in [
        ("AWS::IAM::InstanceProfile", json!({ "Roles": ["app"] })),
        ("AWS::ApiGateway::Method", mock),
        ("AWS::Lambda::Function", embedded),
    ] {
        diff(&nothing, only(type_name, properties), "").finds(&[]).exits(0);
    }
    let provider = json!({ "Fn::GetAtt": ["Provider", "Arn"] });
    for (type_name, properties, code) in [
        ("AWS::IAM::InstanceProfile", json!({ "Roles": ["old"] }), 1),
        ("AWS::Lambda::Function", json!({ "Role": "old" }), 1),
        ("AWS::ECS::TaskDefinition", json!({ "TaskRoleArn": "old" }), 1),
        ("Custom::CDKBucketDeployment", json!({ "ServiceToken": provider, "Keys": "old" }), 0),
        (
            "Custom::CDKBucketDeployment",
            json!({ "ServiceToken": provider, "SystemMetadata": { "acl": "old" } }),
            1,
        ),
        ("AWS::Serverless::Function", json!({ "CodeUri": "old" }), 0),
        ("AWS::Serverless::Function", json!({ "Role": "old" }), 1),
        ("Custom::LogRetention", json!({ "ServiceToken": provider, "Days": "old" }), 0),
        ("Custom::LogRetention", json!({ "ServiceToken": "elsewhere", "Days": "old" }), 1),
        ("Custom::AWS", json!({ "ServiceToken": provider, "Create": "old" }), 1),
    ] {
        let run = edit(&only(type_name, properties).to_string(), "old", "new", "--fail-on risky");
        assert!(statuses(&run.exits(code))[0].ends_with("unchecked"), "{type_name}");
    }
    let [open, closed] = ["NONE", "AWS_IAM"]
        .map(|own| only("AWS::ApiGateway::Method", json!({ "AuthorizationType": own })));
    diff(&open, &closed, "--fail-on wider").exits(0);
    diff(&closed, &open, "--fail-on risky").exits(1);
}

#[test]
fn a_policy_on_a_bucket_that_a_parameter_names_gets_its_verdict() {
    let template = BUCKET
        .replace("BucketName: files", "BucketName: !Ref Name")
        .replace("Parameters:", "Parameters:\n  Name: {Type: String}");
    let run = edit(&template, "Default: \"no\"", "Default: \"yes\"", "");
    assert_wider(&run, "s3", "Name›", Some("external"));
    let unnamed = template.replace(", Default: \"444455556666\"", "");
    let run = edit(&unnamed, "Default: \"no\"", "Default: \"yes\"", "").says("--parameter");
    assert_eq!(run.finding("s3", "Name›")["status"], "unknown");
}

#[test]
fn a_boundary_that_spells_out_names_hides_no_grant_on_a_generated_one() {
    let template = |action: &str, bound: &str| {
        let mut app = role(
            json!([{ "Effect": "Allow", "Action": action, "Resource": { "Fn::GetAtt": "Queue.Arn" } }]),
        );
        app["Properties"]["PermissionsBoundary"] = json!({ "Ref": "Edge" });
        let edge = policy(json!({ "Effect": "Allow", "Action": "sqs:*", "Resource": bound }));
        json!({ "Resources": {
            "Role": app,
            "Queue": { "Type": "AWS::SQS::Queue" },
            "Edge": { "Type": "AWS::IAM::ManagedPolicy", "Properties": { "PolicyDocument": edge } },
        } })
    };
    for (bound, status) in [("arn:aws:sqs:*:*:shop-*", "unknown"), ("arn:aws:sqs:*:*:*", "wider")] {
        let run = diff(template("sqs:SendMessage", bound), template("sqs:*", bound), HERE);
        assert_eq!(statuses(&run), [format!("identity app {status}")]);
    }
}

#[test]
fn each_replica_of_a_global_table_has_a_policy_of_its_own() {
    let shared = json!({ "PolicyDocument": grant("444455556666", "dynamodb:Scan", "*") });
    let table = |replica: Value| {
        let replicas = json!([{ "Region": { "Ref": "AWS::Region" } }, replica]);
        only("AWS::DynamoDB::GlobalTable", json!({ "TableName": "orders", "Replicas": replicas }))
    };
    let (before, account) = (table(json!({ "Region": "us-east-2" })), "--account 111122223333");
    let run =
        diff(&before, table(json!({ "Region": "us-east-2", "ResourcePolicy": shared })), account);
    assert_wider(&run, "dynamodb", "us-east-2:111122223333:table/orders", Some("external"));
    assert_eq!(run.verdicts().len(), 1);
    let stream = json!({ "Region": "us-east-2", "ReplicaStreamSpecification": { "ResourcePolicy": shared } });
    assert!(statuses(&diff(&before, table(stream), account))[0].ends_with("unchecked"));
}

#[test]
fn only_a_lookup_that_may_bear_on_access_must_have_been_made() {
    let room = Room::new();
    room.copy_in(fixture("cdk/uploads"), "app");
    let mut manifest: Value =
        serde_json::from_str(&room.read("app/harmless/manifest.json")).unwrap();
    for (provider, code) in [("availability-zones", 0), ("ssm", 2)] {
        manifest["missing"] = json!([{ "key": "key", "provider": provider }]);
        room.write("app/harmless/manifest.json", &manifest);
        room.run("diff app/before app/harmless --fail-on wider").exits(code);
    }
}
