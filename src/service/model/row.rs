//! One row of the service table.

use super::{ArnShape, CloudFormationType, Fetch, Restore, Share, TerraformType};
use crate::policy::aws::Kind;

pub struct Service {
    /// The `kind` of its findings, which `--kind` selects.
    pub kind: &'static str,
    /// What one target is called in a sentence.
    pub noun: &'static str,
    /// Its place in a policy folder.
    pub folder: &'static str,
    pub extent: Extent,
    pub arn: ArnShape,
    pub holds: Holds,
    /// The kind of its documents, if they are in the IAM language.
    pub policy: Option<Kind>,
    pub fetch: Fetch,
    pub terraform: &'static [TerraformType],
    /// Empty where CloudFormation has no type for it, or another row's type declares it.
    pub cloudformation: &'static [CloudFormationType],
    pub restore: Restore,
    #[cfg_attr(not(test), expect(dead_code, reason = "a test writes the coverage page"))]
    pub tested: Tested,
}

/// The most real server that a row's calls have met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tested {
    Moto,
    /// Moto lacks the calls, so replies are scripted and held against botocore's models.
    Scripted,
}

/// What a name is unique within.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Region,
    Account,
    Organization,
}

/// The form of a target's content, which decides how it is stored and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// One document in the IAM language.
    Policy,
    /// Inline and attached policies, and a boundary.
    Identity,
    /// The SCPs or RCPs that are attached to a root, OU or account.
    Guardrails,
    /// An ACL and a public access block.
    BucketAccess,
    OidcClients,
    /// One document in another language, which is compared as JSON.
    PlainJson,
    /// A set of shares, grants, access entries or blocks.
    Openings(&'static Share),
}
