//! VPC endpoints, and the endpoint services that other accounts may connect to.

use serde_json::{Value, json};

use crate::service::api::EC2;
use crate::service::model::*;

pub static ENDPOINT: Service = Service {
    kind: "vpc-endpoint",
    noun: "VPC endpoint",
    folder: "vpc-endpoint",
    extent: Extent::Region,
    arn: ArnShape::new("ec2:{region}:{account}:vpc-endpoint/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Endpoint),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&EC2, "DescribeVpcEndpoints"),
            Items::List("/VpcEndpoints"),
            endpoint,
        )]),
        read: Read::Listed,
    },
    terraform: &[
        TerraformType::with_inline("aws_vpc_endpoint", "id", "policy"),
        TerraformType::policy("aws_vpc_endpoint_policy", "vpc_endpoint_id"),
    ],
    cloudformation: &[CloudFormationType::with_inline(
        "AWS::EC2::VPCEndpoint",
        "{}",
        RefValue::Name,
        "PolicyDocument",
    )],
    restore: Restore::Policy {
        put: |own, policy| {
            Command::new("ec2 modify-vpc-endpoint")
                .with("vpc-endpoint-id", own.name)
                .with("policy-document", policy)
        },
        delete: |own| {
            Command::new("ec2 modify-vpc-endpoint --reset-policy").with("vpc-endpoint-id", own.name)
        },
    },
    tested: Tested::Moto,
};

fn endpoint(_: &Subject<'_>, endpoint: &Value) -> Option<Item> {
    if endpoint["State"].as_str().is_some_and(|state| state.eq_ignore_ascii_case("deleted")) {
        return Some(Item::Other);
    }
    let item = Item::with_policy(&endpoint["VpcEndpointId"], &endpoint["PolicyDocument"])?;
    Some(item.aws_owned_if(endpoint["RequesterManaged"] == true))
}

pub static ENDPOINT_SERVICE: Service = Service {
    kind: "vpc-endpoint-service",
    noun: "endpoint service",
    folder: "vpc-endpoint-service",
    extent: Extent::Region,
    arn: ArnShape::new("ec2:{region}:{account}:vpc-endpoint-service/{name}"),
    holds: Holds::Openings(&ALLOWED),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&EC2, "DescribeVpcEndpointServiceConfigurations"),
            Items::List("/ServiceConfigurations"),
            |_, service| Item::named(&service["ServiceId"]),
        )]),
        read: Read::Steps(
            &[Step::new(&EC2, PERMISSIONS, |service| json!({ "ServiceId": service.name }))
                .missing(&["InvalidVpcEndpointServiceId.NotFound"])],
            allowed_principals,
        ),
    },
    terraform: &[
        TerraformType::resource("aws_vpc_endpoint_service", "id"),
        TerraformType::openings(
            "aws_vpc_endpoint_service",
            Name::Attribute("id"),
            &["allowed_principals"],
            Stating::AllIfSet,
            |service| Opening::each("Principal", &service["allowed_principals"]),
        ),
        TerraformType::openings(
            "aws_vpc_endpoint_service_allowed_principal",
            Name::Attribute("vpc_endpoint_service_id"),
            &["principal_arn"],
            Stating::Some,
            |allowed| Opening::each("Principal", &allowed["principal_arn"]),
        ),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::EC2::VPCEndpointService", "{}", RefValue::Name),
        CloudFormationType::openings(
            "AWS::EC2::VPCEndpointServicePermissions",
            Whose::Property("ServiceId"),
            &["AllowedPrincipals"],
            |own| Opening::each("Principal", &own["AllowedPrincipals"]),
        ),
    ],
    restore: Restore::Openings {
        open: |service, opening| modify(service, "add-allowed-principals", opening),
        close: |service, opening, _| modify(service, "remove-allowed-principals", opening),
    },
    tested: Tested::Moto,
};

const PERMISSIONS: &str = "DescribeVpcEndpointServicePermissions";

static ALLOWED: Share =
    Share::new(r#"{"Principal": "arn:aws:iam::111122223333:root"}"#, |opening, service| {
        Some(vec![service.allow(opening.just("Principal")?, "ec2:CreateVpcEndpoint")?])
    });

fn allowed_principals(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let allowed = replies.items(PERMISSIONS, Items::List("/AllowedPrincipals"))?;
    Found::openings(&allowed, |one| Some(Opening::of("Principal", one["Principal"].as_str()?)))
}

fn modify(service: &Subject<'_>, option: &'static str, opening: &Opening) -> Option<Command> {
    let command = Command::new("ec2 modify-vpc-endpoint-service-permissions");
    Some(command.with("service-id", service.name).with(option, opening.get("Principal")?))
}
