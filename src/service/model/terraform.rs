//! How the resources of Terraform's AWS provider declare a target.
//!
//! The functions here get a resource's attributes as a JSON object. One that is not set is null.

use serde_json::Value;

use super::{Opening, PermissionSet};

pub struct TerraformType {
    pub name: &'static str,
    pub declares: Declares,
    /// For a type that serves two rows: whether a resource is this row's. The row without a test
    /// gets the others.
    pub only_if: Option<fn(&Value) -> bool>,
}

#[derive(Clone, Copy)]
pub enum Declares {
    /// The target itself, and the attribute that may hold its policy.
    Resource { name: Name, policy: Option<&'static str> },
    /// The policy of a target. `attribute` is `block.attribute` for one in a nested block.
    Policy { target: Name, attribute: &'static str, creation: Creation },
    /// One statement of a target's policy, from the attributes and the target's ARN.
    Statement {
        target: Name,
        attributes: &'static [&'static str],
        build: fn(&Value, &str) -> Value,
    },
    /// Openings of a target, from these attributes.
    Openings {
        target: Name,
        attributes: &'static [&'static str],
        stating: Stating,
        read: fn(&Value) -> Vec<Opening>,
    },
    /// The one inline policy of a permission set.
    InlinePolicy { target: Name, attribute: &'static str },
    /// Managed policies of a permission set, from the value of one attribute.
    Attachments { target: Name, attribute: &'static str, read: fn(&Value) -> PermissionSet },
    /// Something irregular, which `source/terraform/aws/` reads with code of its own.
    Code,
}

/// How a resource names a target.
#[derive(Clone, Copy, Debug)]
pub enum Name {
    /// An attribute has its name, id or ARN. While that is unknown, its reference is followed.
    Attribute(&'static str),
    /// There is one target in an account and region.
    Fixed(&'static str),
    /// The name is made of several attributes. While one is unknown, the reference of the
    /// attribute given here is followed.
    Built(fn(&Value) -> Option<String>, &'static str),
}

/// What creating a policy resource does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Creation {
    /// It overwrites whatever policy its target has.
    Replaces,
    /// It has a name of its own, so there was nothing before.
    Adds,
}

/// How much of a set of openings a resource states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stating {
    /// Other resources may add more.
    Some,
    All,
    /// All, unless the configuration leaves the attribute out and the provider only copies into it.
    AllIfSet,
    /// All, over whatever settings were there. The text is the strictest attributes, as JSON.
    Overwriting(&'static str),
    /// The same, and destroying the resource leaves the settings as they are.
    Lasting(&'static str),
}

impl Declares {
    /// The attributes that bear on access and get a verdict.
    pub fn attributes(&self) -> &[&'static str] {
        match self {
            Self::Resource { policy, .. } => policy.as_slice(),
            Self::Policy { attribute, .. }
            | Self::InlinePolicy { attribute, .. }
            | Self::Attachments { attribute, .. } => std::slice::from_ref(attribute),
            Self::Statement { attributes, .. } | Self::Openings { attributes, .. } => attributes,
            Self::Code => &[],
        }
    }
}

impl TerraformType {
    pub const fn new(name: &'static str, declares: Declares) -> Self {
        Self { name, declares, only_if: None }
    }

    /// A resource whose policy only another resource can declare.
    pub const fn resource(type_name: &'static str, name: &'static str) -> Self {
        Self::new(type_name, Declares::Resource { name: Name::Attribute(name), policy: None })
    }

    pub const fn with_inline(
        type_name: &'static str,
        name: &'static str,
        policy: &'static str,
    ) -> Self {
        let name = Name::Attribute(name);
        Self::new(type_name, Declares::Resource { name, policy: Some(policy) })
    }

    /// A resource whose attribute `policy` is that of the target which `parent` names.
    pub const fn policy(type_name: &'static str, parent: &'static str) -> Self {
        Self::policy_in(type_name, Name::Attribute(parent), "policy")
    }

    pub const fn policy_in(type_name: &'static str, target: Name, attribute: &'static str) -> Self {
        Self::new(type_name, Declares::Policy { target, attribute, creation: Creation::Replaces })
    }

    pub const fn named_policy(
        type_name: &'static str,
        target: Name,
        attribute: &'static str,
    ) -> Self {
        Self::new(type_name, Declares::Policy { target, attribute, creation: Creation::Adds })
    }

    pub const fn openings(
        type_name: &'static str,
        target: Name,
        attributes: &'static [&'static str],
        stating: Stating,
        read: fn(&Value) -> Vec<Opening>,
    ) -> Self {
        Self::new(type_name, Declares::Openings { target, attributes, stating, read })
    }

    pub const fn irregular(type_name: &'static str) -> Self {
        Self::new(type_name, Declares::Code)
    }

    pub const fn only_if(self, test: fn(&Value) -> bool) -> Self {
        Self { only_if: Some(test), ..self }
    }
}
