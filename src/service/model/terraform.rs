//! How the resources of Terraform's AWS provider declare a target.

pub struct TerraformType {
    pub name: &'static str,
    pub declares: Declares,
}

#[derive(Clone, Copy)]
pub enum Declares {
    /// The target itself: the attribute that names it, and the one that may hold its policy.
    Resource { name: &'static str, policy: Option<&'static str> },
    /// The policy of the target that `parent` names.
    Policy { parent: &'static str },
    /// Something irregular, which `source/terraform/aws/` reads with code of its own.
    Code,
}

impl TerraformType {
    /// A resource whose policy only another resource can declare.
    pub const fn resource(type_name: &'static str, name: &'static str) -> Self {
        Self { name: type_name, declares: Declares::Resource { name, policy: None } }
    }

    pub const fn with_inline(
        type_name: &'static str,
        name: &'static str,
        policy: &'static str,
    ) -> Self {
        Self { name: type_name, declares: Declares::Resource { name, policy: Some(policy) } }
    }

    pub const fn policy(type_name: &'static str, parent: &'static str) -> Self {
        Self { name: type_name, declares: Declares::Policy { parent } }
    }

    pub const fn irregular(type_name: &'static str) -> Self {
        Self { name: type_name, declares: Declares::Code }
    }
}
