//! What poldrift knows of each AWS service, as data and pure functions.
//!
//! - A *target type* is one sort of thing that has a policy, such as a bucket or a role's trust.
//! - Its *row* is a [`Service`] value. The `--kind` names, folders, ARNs, permissions, Terraform
//!   types, restore calls and the coverage page all follow from the rows.
//! - The *registry* lists the rows, and makes a [`TargetType`] of each.
//! - `kinds/` has the rows, one file for each service, and `model/` the types that they are made of.
//! - `api/` is the generated table of operations that the rows' requests name.
//!
//! For example, `kinds/ecr.rs` says that a repository's ARN is `…:repository/NAME`, that
//! `GetRepositoryPolicy` reads its policy, that `aws_ecr_repository_policy` declares it, and that
//! `aws ecr set-repository-policy` restores it. No other file knows of ECR.

pub mod api;
mod kinds;
mod model;
mod registry;
pub mod share;

pub use kinds::lambda::CONDITIONS as LAMBDA_CONDITIONS;
pub use model::*;
#[cfg(feature = "aws")]
pub use registry::is_later_action;
pub use registry::{
    TargetType, judged_attributes, policy_kind_of_actions, policy_kind_of_arn, policy_kinds,
};
