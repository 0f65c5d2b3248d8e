//! Maps the AWS provider's resources to targets.

pub mod accounts;
pub mod bucket_access;
pub mod evaluated;
pub mod guardrails;
pub mod identities;
pub mod infer;
pub mod lambda;
pub mod types;
