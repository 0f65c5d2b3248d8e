//! How the resources of a CloudFormation template declare a target.

use serde_json::Value;

use super::{Opening, PermissionSet};

pub struct CloudFormationType {
    /// Such as `AWS::SQS::Queue`.
    pub name: &'static str,
    pub states: States,
}

/// What a resource states. A *name pattern* has properties in braces, as in `{Domain}/{Name}`.
/// CloudFormation makes up a part whose property is not set, and so always one written `{}`.
#[derive(Clone, Copy)]
pub enum States {
    /// The target itself, by a name pattern, and the property that may hold its policy. A property
    /// inside another is written `Outer.Inner`.
    Resource { name: &'static str, reference: RefValue, policy: Option<&'static str> },
    /// The policy of other targets.
    Policy { targets: Whose, policy: &'static str },
    /// One statement of the policy of a target. `build` gets the `properties` that are set,
    /// and the target's ARN.
    Statement {
        target: Whose,
        properties: &'static [&'static str],
        build: fn(&Value, &str) -> Value,
    },
    /// Openings of a target, from the `properties` that are set.
    Openings {
        target: Whose,
        properties: &'static [&'static str],
        read: fn(&Value) -> Vec<Opening>,
    },
    /// The policies of the permission set that the resource is.
    PermissionSet { properties: &'static [&'static str], read: fn(&Value) -> PermissionSet },
    /// Something irregular, which `source/cloudformation/` reads from these properties.
    Code(&'static [&'static str]),
}

/// Which targets a resource speaks of.
#[derive(Clone, Copy)]
pub enum Whose {
    /// The resource itself.
    Own,
    /// A property has their names or ARNs, be it one or a list.
    Property(&'static str),
    /// The same, with the name that applies if the property is not set.
    PropertyOr(&'static str, &'static str),
    /// A property names a function, and another may name its alias.
    Qualified(&'static str, &'static str),
    /// There is one target in an account and region.
    Fixed(&'static str),
}

impl Whose {
    fn properties(self) -> Vec<&'static str> {
        match self {
            Self::Own | Self::Fixed(_) => Vec::new(),
            Self::Property(property) | Self::PropertyOr(property, _) => vec![property],
            Self::Qualified(function, qualifier) => vec![function, qualifier],
        }
    }
}

/// What `Ref` gives for a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefValue {
    Name,
    Arn,
    QueueUrl,
}

impl CloudFormationType {
    /// A resource whose policy only another resource can declare.
    pub const fn resource(
        type_name: &'static str,
        name: &'static str,
        reference: RefValue,
    ) -> Self {
        Self { name: type_name, states: States::Resource { name, reference, policy: None } }
    }

    pub const fn with_inline(
        type_name: &'static str,
        name: &'static str,
        reference: RefValue,
        policy: &'static str,
    ) -> Self {
        Self { name: type_name, states: States::Resource { name, reference, policy: Some(policy) } }
    }

    pub const fn policy(type_name: &'static str, targets: Whose, policy: &'static str) -> Self {
        Self { name: type_name, states: States::Policy { targets, policy } }
    }

    pub const fn statement(
        type_name: &'static str,
        target: Whose,
        properties: &'static [&'static str],
        build: fn(&Value, &str) -> Value,
    ) -> Self {
        Self { name: type_name, states: States::Statement { target, properties, build } }
    }

    pub const fn openings(
        type_name: &'static str,
        target: Whose,
        properties: &'static [&'static str],
        read: fn(&Value) -> Vec<Opening>,
    ) -> Self {
        Self { name: type_name, states: States::Openings { target, properties, read } }
    }

    pub const fn irregular(type_name: &'static str, properties: &'static [&'static str]) -> Self {
        Self { name: type_name, states: States::Code(properties) }
    }

    /// The properties that get a verdict.
    pub fn properties(&self) -> Vec<&'static str> {
        match self.states {
            States::Resource { policy, .. } => Vec::from_iter(policy),
            States::Policy { targets, policy } => [targets.properties(), vec![policy]].concat(),
            States::Statement { target, properties, .. }
            | States::Openings { target, properties, .. } => {
                [&target.properties(), properties].concat()
            }
            States::Code(properties) | States::PermissionSet { properties, .. } => {
                properties.to_vec()
            }
        }
    }
}
