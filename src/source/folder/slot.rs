//! The content of a file whose path names its target.

use std::collections::BTreeSet;

use crate::inventory::aws::{
    Attached, BucketAccess, Content, DeclaredSet, Guardrails, Holds, Identity, Openings, Target,
    TargetType,
};
use crate::source::aws::policy_file;
use crate::source::input::{Input, without_comments};
use crate::source::layout::Part;
use crate::util::Problem;

pub fn content(input: &Input, target: &Target, part: &Part) -> Result<Content, Problem> {
    match target.target_type.row().holds {
        Holds::Policy | Holds::PlainJson => policy_file::content(input),
        Holds::Identity => Ok(Content::Identity(Box::new(identity(input, target, part)?))),
        Holds::Guardrails => {
            let policy_type = target.target_type.guardrail().unwrap_or(TargetType::Scp);
            let attached = named(input, &target.as_type(policy_type))?;
            Ok(Content::Guardrails(Guardrails { attached, ..Guardrails::default() }))
        }
        Holds::BucketAccess => {
            let private = || BucketAccess {
                grants: Some(BTreeSet::new()),
                public_access_block: Some(Default::default()),
            };
            Ok(Content::BucketAccess(input.parse::<Option<_>>()?.unwrap_or_else(private)))
        }
        Holds::OidcClients => oidc_clients(input),
        Holds::Openings(share) => match input.parse::<Option<Vec<_>>>() {
            Ok(openings) => Ok(Content::Openings(Openings::exactly(openings.unwrap_or_default()))),
            Err(_) if input.parse::<serde_json::Value>().is_ok() => Err(Problem::about(
                &input.label,
                "is not a list of objects whose values are strings",
                format!("write one such as [{}]", share.example),
            )),
            Err(problem) => Err(problem),
        },
    }
}

/// Any one file of an identity also declares that it has no inline policy without a file.
fn identity(input: &Input, target: &Target, part: &Part) -> Result<Identity, Problem> {
    let mut identity = Identity { inline: DeclaredSet::exactly([]), ..Identity::default() };
    match part {
        Part::Whole => {}
        Part::Inline(name) => {
            if let Some(document) = policy_file::read(input)? {
                identity.inline.items.insert(name.clone(), Content::Policy(document));
            }
        }
        Part::Attached => identity.attached = policies(input, names(input)?)?,
        Part::Groups => identity.groups = named(input, &target.as_type(TargetType::Group))?,
        Part::Boundary => {
            let arn = input
                .parse::<Option<String>>()
                .or_else(|error| input.parse::<[String; 0]>().map(|_| None).or(Err(error)))?;
            identity.boundary = policies(input, arn.into_iter().collect())?;
        }
    }
    Ok(identity)
}

fn names(input: &Input) -> Result<BTreeSet<String>, Problem> {
    Ok(input.parse::<Option<_>>()?.unwrap_or_default())
}

/// The targets that a list names, each of the type, account and region of `like`.
fn named(input: &Input, like: &Target) -> Result<DeclaredSet<Target>, Problem> {
    Ok(DeclaredSet::exactly(
        names(input)?.into_iter().map(|name| (Target { name: name.into(), ..like.clone() }, ())),
    ))
}

fn policies(input: &Input, arns: BTreeSet<String>) -> Result<Attached, Problem> {
    let each =
        arns.into_iter().map(|arn| match Target::from_arn(TargetType::ManagedPolicy, &arn) {
            Some(policy) => Ok((policy, Some(arn))),
            None => Err(Problem::at(
                &input.label,
                format!("{arn:?} is not a policy's ARN"),
                "write arn:aws:iam::ACCOUNT:policy/NAME",
            )),
        });
    each.collect::<Result<Vec<_>, _>>().map(DeclaredSet::exactly)
}

/// A list of client ids, bare or as `aws iam get-open-id-connect-provider` prints it.
fn oidc_clients(input: &Input) -> Result<Content, Problem> {
    #[derive(serde::Deserialize)]
    struct Provider {
        #[serde(rename = "ClientIDList")]
        clients: BTreeSet<String>,
    }
    let clients = if without_comments(&input.text).trim_start().starts_with('{') {
        input.parse::<Provider>()?.clients
    } else {
        input.parse::<Option<_>>()?.unwrap_or_default()
    };
    Ok(Content::OidcClients(clients))
}
