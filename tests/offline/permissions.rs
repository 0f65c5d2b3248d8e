//! `poldrift permissions` for an organization.

use serde_json::json;

use crate::support::Room;

#[test]
fn the_policy_covers_reaching_other_accounts() {
    let room = Room::new();
    let policy = room
        .run("permissions --kind s3 --organization --assume-role audit/Reader")
        .exits(0)
        .report();
    let actions = policy["Statement"][0]["Action"].as_array().unwrap();
    assert!(actions.contains(&"organizations:ListAccountsForParent".into()));
    assert_eq!(policy["Statement"][1]["Resource"], json!(["arn:*:iam::*:role/audit/Reader"]));
    room.run("permissions --kind s3").never_says("organizations:").never_says("sts:");
    room.run("permissions --assume-role '${x}' --format terraform").exits(2).says("a role's name");
}

#[test]
fn both_templates_make_a_role_that_only_reads() {
    let room = Room::new();
    let policy = room.run("permissions").report();
    let flags = "--organization --assume-role audit/Reader --format";
    let template = room.run(&format!("permissions {flags} stackset")).exits(0).report();
    let role = &template["Resources"]["PoldriftRole"]["Properties"];
    assert_eq!([&role["Path"], &role["RoleName"]], ["/audit/", "Reader"]);
    assert_eq!(role["Policies"][0]["PolicyDocument"], policy);

    let terraform = room.run(&format!("permissions {flags} terraform")).exits(0).stdout;
    let body = hcl::parse(&terraform).unwrap();
    let attributes = body.blocks().flat_map(|block| block.body.attributes());
    let text = attributes.last().unwrap().expr.clone();
    let text = hcl::eval::Evaluate::evaluate(&text, &hcl::eval::Context::new()).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(text.as_str().unwrap()).unwrap(), policy);

    for action in policy["Statement"][0]["Action"].as_array().unwrap() {
        let name = action.as_str().unwrap().split_once(':').unwrap().1;
        assert!(
            ["Get", "GET", "List", "Describe", "Lookup"].iter().any(|verb| name.starts_with(verb)),
            "{action}"
        );
    }
}

#[test]
fn the_policy_covers_who_and_reveals_no_api_key() {
    let room = Room::new();
    room.run("permissions").says("cloudtrail:LookupEvents").says("cloudformation:GetTemplate");
    room.write("policies/sqs/jobs.json", "null");
    room.run("permissions policies").never_says("cloudtrail:");
    room.run("permissions policies --who").says("cloudtrail:LookupEvents");

    let policy = room.run("permissions --kind apigateway").exits(0).report();
    let statements = policy["Statement"].as_array().unwrap().iter();
    let of_gateway = statements.filter(|one| one["Action"].to_string().contains("apigateway:"));
    let resources: Vec<_> = of_gateway.map(|one| &one["Resource"]).collect();
    assert_eq!(resources, ["arn:*:apigateway:*::/restapis"]);
}
