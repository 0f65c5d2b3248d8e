//! What a policy is attached to, and so which requests it ever sees.

use std::sync::LazyLock;

use super::arn::{Arn, is_account_id};
use super::catalog;
use super::condition::{Condition, Operator};
use super::key::Key;
use super::kind::{Kind, Sees};
use super::matcher::Matcher;
use super::pattern::Pattern;
use super::s3_level::S3Level;

static EVERY_ROLE: LazyLock<Matcher> =
    LazyLock::new(|| Matcher::Like(Pattern::arn("arn:*:iam::*:role/*")));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    kind: Option<Kind>,
    resource: Option<String>,
    owner: Option<String>,
    /// The pattern of the actions that the policy sees, unless it sees all.
    actions: Option<Matcher>,
    /// The resources that the policy sees; empty if it sees all.
    resources: Vec<Matcher>,
    /// A key that is `"true"` in every request worth comparing.
    assumed: Option<Condition>,
}

impl Scope {
    pub fn new(kind: Option<Kind>, resource: Option<&str>, owner: Option<&str>) -> Self {
        let arn = resource.and_then(Arn::parse);
        let owner = owner.or(arn.map(|arn| arn.account).filter(|account| is_account_id(account)));
        let resources = match (kind, kind.and_then(Kind::service), resource) {
            (Some(kind), ..) if kind.sees() == Sees::Everything => Vec::new(),
            (Some(kind), Some(_), Some(resource)) if kind.sees() != Sees::Service => {
                let children = kind.child_separator().map(|separator| {
                    Matcher::Like(Pattern::starting_with(&format!("{resource}{separator}")))
                });
                std::iter::once(Matcher::exactly(resource)).chain(children).collect()
            }
            (Some(Kind::Trust), ..) => vec![EVERY_ROLE.clone()],
            (Some(Kind::S3), ..) => vec![Matcher::Like(Pattern::arn("arn:*:s3:::*"))],
            (_, Some(service), _) => {
                vec![Matcher::Like(Pattern::arn(&format!("arn:*:{service}:*:*:*")))]
            }
            _ => Vec::new(),
        };
        let service = kind.and_then(Kind::service);
        Self {
            kind,
            actions: service.map(|own| Matcher::Like(Pattern::starting_with(&[own, ":"].concat()))),
            resource: resource.map(str::to_owned),
            owner: owner.map(str::to_owned),
            resources,
            assumed: None,
        }
    }

    /// Narrows a comparison to the requests in which `key` is `"true"`.
    pub fn assuming(self, key: &str) -> Self {
        let key = Key::new(key);
        let test = Operator::parse("Bool").test(&key, &["true"], None);
        Self { assumed: Some(Condition { key, test }), ..self }
    }

    /// The same target, taken to be of another kind or to have another ARN.
    pub fn retargeted(&self, kind: Option<Kind>, resource: Option<&str>) -> Self {
        Self { assumed: self.assumed.clone(), ..Self::new(kind, resource, self.owner()) }
    }

    /// The same target, whose policy sees `resources` and no others.
    pub fn seeing(&self, resources: Vec<Matcher>) -> Self {
        Self { resources, ..self.clone() }
    }

    pub fn assumption(&self) -> Option<&Condition> {
        self.assumed.as_ref()
    }

    pub fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// The prefix of the only actions that the policy sees.
    pub fn service(&self) -> Option<&'static str> {
        self.kind.and_then(Kind::service)
    }

    /// The actions that the policy sees, unless it sees all.
    pub fn actions(&self) -> Option<&[Matcher]> {
        self.actions.as_ref().map(std::slice::from_ref)
    }

    /// The ARN of what the policy is attached to.
    pub fn resource(&self) -> Option<&str> {
        self.resource.as_deref()
    }

    pub fn arn(&self) -> Option<Arn<'_>> {
        self.resource().and_then(Arn::parse)
    }

    pub fn owner(&self) -> Option<&str> {
        self.owner.as_deref()
    }

    pub fn partition(&self) -> &str {
        self.arn().map_or("aws", |arn| arn.partition)
    }

    /// The resources that the policy sees, unless it sees all.
    pub fn resources(&self) -> Option<&[Matcher]> {
        if self.resources.is_empty() { None } else { Some(&self.resources) }
    }

    /// Whether the policy is ever asked about `action`, which is in lower case, on `resource`.
    pub fn sees(&self, action: &str, resource: &str) -> bool {
        let named = |set: &[Matcher]| set.iter().any(|own| own.accepts_text(resource, &mut 0));
        let service = action.split(':').next();
        self.service().is_none_or(|own| service == Some(own))
            && self.resources().is_none_or(named)
            && catalog::s3_level(action).is_none_or(|level| {
                let (buckets_and_objects, objects) = S3Level::resources();
                !named(buckets_and_objects) || named(objects) == (level == S3Level::Object)
            })
    }
}
