//! Who may use the versions of Lambda layers.

use serde_json::{Value, json};

use crate::service::api::LAMBDA;
use crate::service::model::*;

/// A version is named `LAYER:NUMBER`. Its policy takes only grants of one shape, so it is a share.
pub static LAYER_VERSION: Service = Service {
    kind: "lambda-layer",
    noun: "layer version",
    folder: "lambda-layer",
    extent: Extent::Region,
    arn: ArnShape::new("lambda:{region}:{account}:layer:{name}"),
    holds: Holds::Openings(&USERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(&LAMBDA, "ListLayerVersions", |layer| json!({ "LayerName": layer.name }))
                .missing(&["ResourceNotFoundException"]),
            Items::List("/LayerVersions"),
            |_, version| Item::named_after(":layer:", &version["LayerVersionArn"]),
        )
        .within(&LAYERS)]),
        read: Read::Steps(
            &[Step::new(&LAMBDA, "GetLayerVersionPolicy", about)
                .none_or_missing(&["ResourceNotFoundException"])],
            grants,
        ),
    },
    terraform: &[
        TerraformType::resource("aws_lambda_layer_version", "arn"),
        TerraformType::openings(
            "aws_lambda_layer_version_permission",
            Name::Built(versioned_name, "version_number"),
            &["principal", "organization_id"],
            Stating::Some,
            |own| Vec::from_iter(grant(&own["principal"], &own["organization_id"])),
        ),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::Lambda::LayerVersion", "{LayerName}:{}", RefValue::Arn),
        CloudFormationType::openings(
            "AWS::Lambda::LayerVersionPermission",
            Whose::Property("LayerVersionArn"),
            &["Principal", "OrganizationId"],
            |own| Vec::from_iter(grant(&own["Principal"], &own["OrganizationId"])),
        ),
    ],
    restore: Restore::Openings {
        open,
        close: |layer, _, sid| Some(call("lambda remove-layer-version-permission", layer, sid?)),
    },
    tested: Tested::Moto,
};

static LAYERS: Listing =
    Listing::new(Step::plain(&LAMBDA, "ListLayers"), Items::List("/Layers"), |_, layer| {
        Item::named(&layer["LayerName"])
    });

const ACTION: &str = "lambda:GetLayerVersion";

static USERS: Share = Share::new(r#"{"Principal": "111122223333"}"#, |opening, layer| {
    let mut statement = layer.allow(opening.get("Principal")?, ACTION)?;
    if let Some(id) = opening.get("OrganizationId") {
        statement["Condition"]["StringEquals"]["aws:PrincipalOrgID"] = id.into();
    }
    opening.has_only(&["Principal", "OrganizationId"]).then(|| vec![statement])
});

fn about(layer: &Subject<'_>) -> Value {
    let (name, version) = layer.split(':');
    json!({ "LayerName": name, "VersionNumber": version.parse::<u64>().unwrap_or(0) })
}

fn versioned_name(permission: &Value) -> Option<String> {
    Some(format!(
        "{}:{}",
        permission["layer_name"].as_str()?,
        permission["version_number"].as_u64()?
    ))
}

/// An account is given by its id, and stored as the ARN of its root user.
fn grant(principal: &Value, organization: &Value) -> Option<Opening> {
    let principal = principal.as_str().or(principal["AWS"].as_str())?;
    let account = principal.strip_suffix(":root").and_then(|start| start.rsplit(':').next());
    Some(
        Opening::of("Principal", account.unwrap_or(principal))
            .and_given("OrganizationId", organization),
    )
}

fn grants(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let mut grants = Vec::new();
    for reply in replies.pages("GetLayerVersionPolicy") {
        let policy: Value = serde_json::from_str(reply["Policy"].as_str()?).ok()?;
        for statement in policy["Statement"].as_array()? {
            let organization = &statement["Condition"]["StringEquals"]["aws:PrincipalOrgID"];
            let sid = statement["Sid"].as_str().map(str::to_owned);
            grants.push((grant(&statement["Principal"], organization)?, sid));
        }
    }
    Some(Found::Openings(grants))
}

fn call(words: &'static str, layer: &Subject<'_>, sid: &str) -> Command {
    let (name, version) = layer.split(':');
    Command::new(words)
        .with("layer-name", name)
        .with("version-number", version)
        .with("statement-id", sid)
}

fn open(layer: &Subject<'_>, opening: &Opening) -> Option<Command> {
    let (principal, organization) = (opening.get("Principal")?, opening.get("OrganizationId"));
    let sid = format!("restored-{}", organization.unwrap_or(principal).replace('*', "all"));
    let add = call("lambda add-layer-version-permission", layer, &sid)
        .with("action", ACTION)
        .with("principal", principal);
    Some(organization.into_iter().fold(add, |add, id| add.with("organization-id", id)))
}
