//! The URLs of Lambda functions.

use serde_json::{Value, json};

use super::lambda::FUNCTION;
use crate::service::api::LAMBDA;
use crate::service::model::*;

/// A function or an alias has at most one URL. A published version has none.
pub static URL: Service = Service {
    kind: "lambda-url",
    noun: "function",
    folder: "lambda-url",
    extent: Extent::Region,
    arn: ArnShape::new("lambda:{region}:{account}:function:{name}"),
    holds: Holds::Openings(&AUTH),
    policy: None,
    fetch: Fetch::Table {
        list: List::SideOf(&FUNCTION.fetch, |name| !is_version(name)),
        read: Read::Steps(
            &[Step::new(&LAMBDA, "GetFunctionUrlConfig", about)
                .none(&["ResourceNotFoundException"])],
            auth_type,
        ),
    },
    terraform: &[TerraformType::openings(
        "aws_lambda_function_url",
        Name::Built(qualified_name, "function_name"),
        &["authorization_type"],
        Stating::All,
        |url| Opening::each("AuthType", &url["authorization_type"]),
    )],
    cloudformation: &[CloudFormationType::openings(
        "AWS::Lambda::Url",
        Whose::Qualified("TargetFunctionArn", "Qualifier"),
        &["AuthType"],
        |url| Opening::each("AuthType", &url["AuthType"]),
    )],
    restore: Restore::AllOpenings(set_auth_type),
    tested: Tested::Moto,
};

static AUTH: Share = Share::new(r#"{"AuthType": "AWS_IAM"}"#, |opening, function| {
    let caller = match opening.just("AuthType")? {
        "NONE" => "all",
        "AWS_IAM" => function.owner,
        _ => return None,
    };
    Some(vec![function.allow(caller, "lambda:InvokeFunctionUrl")?])
});

fn is_version(name: &str) -> bool {
    let qualifier = name.split_once(':').map(|(_, qualifier)| qualifier);
    qualifier.is_some_and(|own| own.starts_with('$') || own.parse::<u64>().is_ok())
}

fn about(function: &Subject<'_>) -> Value {
    match function.split(':') {
        (name, "") => json!({ "FunctionName": name }),
        (name, alias) => json!({ "FunctionName": name, "Qualifier": alias }),
    }
}

fn auth_type(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let urls = replies.pages("GetFunctionUrlConfig");
    Found::openings(urls, |url| Some(Opening::of("AuthType", url["AuthType"].as_str()?)))
}

fn qualified_name(url: &Value) -> Option<String> {
    let function = url["function_name"].as_str()?;
    Some(match texts(&url["qualifier"]).next() {
        Some(alias) => format!("{function}:{alias}"),
        None => function.to_owned(),
    })
}

fn set_auth_type(
    function: &Subject<'_>,
    declared: &[&Opening],
    live: &[&Opening],
) -> Option<Command> {
    let mut command = match (declared, live) {
        ([], _) => Command::new("lambda delete-function-url-config"),
        ([url], []) => Command::new("lambda create-function-url-config")
            .with("auth-type", url.get("AuthType")?),
        ([url], _) => Command::new("lambda update-function-url-config")
            .with("auth-type", url.get("AuthType")?),
        _ => return None,
    };
    let (name, alias) = function.split(':');
    if !alias.is_empty() {
        command = command.with("qualifier", alias);
    }
    Some(command.with("function-name", name))
}
