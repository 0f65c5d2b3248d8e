//! The sending policies of SES identities.

use serde_json::{Value, json};

use crate::service::api::SESV2;
use crate::service::model::*;

/// An identity has several named policies. Each is a target, named `IDENTITY/POLICY`.
pub static IDENTITY_POLICY: Service = Service {
    kind: "ses",
    noun: "identity",
    folder: "ses",
    extent: Extent::Region,
    arn: ArnShape::new("ses:{region}:{account}:identity/{name}").with(Naming::Unrelated),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::new("ses", "ses", Sees::Service))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(&SESV2, POLICIES, |identity| json!({ "EmailIdentity": identity.name }))
                .missing(NOT_FOUND),
            Items::Map("/Policies"),
            listed_policy,
        )
        .within(&IDENTITIES)]),
        read: Read::Steps(
            &[Step::new(&SESV2, POLICIES, |own| json!({ "EmailIdentity": own.split('/').0 }))
                .missing(NOT_FOUND)],
            |own, replies| {
                Found::optional_policy(&replies.one(POLICIES)["Policies"][own.split('/').1])
            },
        ),
    },
    terraform: &[
        TerraformType::named_policy(
            "aws_ses_identity_policy",
            Name::Built(|own| name(&own["identity"], &own["name"]), "identity"),
            "policy",
        ),
        TerraformType::named_policy(
            "aws_sesv2_email_identity_policy",
            Name::Built(|own| name(&own["email_identity"], &own["policy_name"]), "email_identity"),
            "policy",
        ),
    ],
    cloudformation: &[],
    restore: Restore::Commands(restore),
    tested: Tested::Moto,
};

const POLICIES: &str = "GetEmailIdentityPolicies";
const NOT_FOUND: &[&str] = &["NotFoundException"];

static IDENTITIES: Listing = Listing::new(
    Step::plain(&SESV2, "ListEmailIdentities"),
    Items::List("/EmailIdentities"),
    |_, identity| Item::named(&identity["IdentityName"]),
);

fn listed_policy(identity: &Subject<'_>, pair: &Value) -> Option<Item> {
    Some(Item::holding(name(&identity.name.into(), &pair[0])?, Found::optional_policy(&pair[1])?))
}

/// Terraform may give the identity by its ARN.
fn name(identity: &Value, policy: &Value) -> Option<String> {
    let identity = identity.as_str()?.rsplit(":identity/").next()?;
    Some(format!("{identity}/{}", policy.as_str()?))
}

fn restore(own: &Subject<'_>, change: PolicyChange<'_>) -> Vec<Command> {
    let (identity, name) = own.split('/');
    let command =
        |words| Command::new(words).with("email-identity", identity).with("policy-name", name);
    vec![match (change.live, change.declared) {
        (_, None) => command("sesv2 delete-email-identity-policy"),
        (None, Some(text)) => command("sesv2 create-email-identity-policy").with("policy", text),
        (Some(_), Some(text)) => command("sesv2 update-email-identity-policy").with("policy", text),
    }]
}
