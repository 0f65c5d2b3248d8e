//! IAM's SAML providers.

use std::collections::BTreeSet;

use quick_xml::Reader;
use quick_xml::events::Event;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::service::api::IAM;
use crate::service::model::*;

/// Whoever holds a signing key can become any role that trusts the provider.
pub static PROVIDER: Service = Service {
    kind: "saml",
    noun: "SAML provider",
    folder: "iam/saml",
    extent: Extent::Account,
    arn: ArnShape::new("iam::{account}:saml-provider/{name}"),
    holds: Holds::Openings(&SIGNERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&IAM, "ListSAMLProviders"),
            Items::List("/SAMLProviderList"),
            |_, own| Item::named_after(":saml-provider/", &own["Arn"]),
        )]),
        read: Read::Steps(
            &[Step::new(&IAM, "GetSAMLProvider", |own| json!({ "SAMLProviderArn": own.arn }))
                .missing(&["NoSuchEntity"])],
            |_, replies| {
                Some(Found::set(signers(
                    replies.one("GetSAMLProvider")["SAMLMetadataDocument"].as_str()?,
                )))
            },
        ),
    },
    terraform: &[
        TerraformType::resource("aws_iam_saml_provider", "name"),
        TerraformType::openings(
            "aws_iam_saml_provider",
            Name::Attribute("name"),
            &["saml_metadata_document"],
            Stating::All,
            |own| texts(&own["saml_metadata_document"]).flat_map(signers).collect(),
        ),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::IAM::SAMLProvider", "{Name}", RefValue::Arn),
        CloudFormationType::openings(
            "AWS::IAM::SAMLProvider",
            Whose::Own,
            &["SamlMetadataDocument"],
            |own| texts(&own["SamlMetadataDocument"]).flat_map(signers).collect(),
        ),
    ],
    restore: Restore::AllOpenings(put_metadata),
    tested: Tested::Moto,
};

static SIGNERS: Share = Share {
    is_admin: |_| true,
    ..Share::new(r#"{"Issuer": "https://idp.example.com", "KeySha256": "9f86d0…"}"#, statements)
};

fn statements(opening: &Opening, provider: &Shared<'_>) -> Option<Vec<Value>> {
    let mut statement = provider.allow(provider.owner, "sts:AssumeRoleWithSAML")?;
    statement["Principal"] = json!({ "Federated": provider.arn });
    let conditions = &mut statement["Condition"]["StringEquals"];
    conditions["saml:signing-key"] = opening.get("KeySha256")?.into();
    if let Some(issuer) = opening.get("Issuer") {
        conditions["saml:iss"] = issuer.into();
    }
    opening.has_only(&["Issuer", "KeySha256"]).then(|| vec![statement])
}

/// An opening for each certificate. Metadata in which none is found counts as one key, as a whole.
fn signers(metadata: &str) -> Vec<Opening> {
    let (issuer, mut keys) = issuer_and_certificates(metadata).unwrap_or_default();
    if keys.is_empty() {
        keys.push(metadata.to_owned());
    }
    let opening = |key: &String| {
        let digest = Sha256::digest(key.split_whitespace().collect::<String>());
        let signer = Opening::of("KeySha256", &hex::encode(digest));
        let signer = signer.and_given("Issuer", &issuer.as_str().into());
        Opening { document: Some(metadata.to_owned()), ..signer }
    };
    keys.iter().map(opening).collect()
}

/// `None` unless the declared keys come with metadata that holds just those keys.
fn put_metadata(provider: &Subject<'_>, declared: &[&Opening], _: &[&Opening]) -> Option<Command> {
    let metadata = declared.iter().find_map(|signer| signer.document.as_deref())?;
    if BTreeSet::from_iter(&signers(metadata)) != declared.iter().copied().collect() {
        return None;
    }
    // As JSON, the metadata takes one line.
    let input = json!({ "SAMLProviderArn": provider.arn, "SAMLMetadataDocument": metadata });
    Some(Command::new("iam update-saml-provider").with("cli-input-json", input))
}

fn issuer_and_certificates(metadata: &str) -> Option<(String, Vec<String>)> {
    let mut reader = Reader::from_str(metadata);
    let (mut issuers, mut certificates) = (Vec::new(), Vec::new());
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) if tag.local_name().as_ref() == "EntityDescriptor" => {
                issuers.push(tag.try_get_attribute("entityID").ok()??.value.into_owned());
            }
            Event::Start(tag) if tag.local_name().as_ref() == "X509Certificate" => {
                certificates.push(reader.read_text(tag.name()).ok()?.to_string());
            }
            Event::Eof => return Some((issuers.join(" "), certificates)),
            _ => {}
        }
    }
}
