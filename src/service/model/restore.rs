//! How the fix script restores a target.

use super::Subject;

pub enum Restore {
    /// One command puts a policy in place, and another removes it.
    Policy {
        put: fn(&Subject<'_>, &str) -> Command,
        delete: fn(&Subject<'_>) -> Command,
    },
    /// The target cannot be without a policy, so "none" is restored by putting the default, whose
    /// `Resource` the second function gives.
    PolicyOrDefault {
        put: fn(&Subject<'_>, &str) -> Command,
        resource: fn(&Subject<'_>) -> String,
    },
    /// The rest take several calls, which `fix/` works out.
    Queue,
    Function,
    BucketAccess,
    IamDocument,
    Identity,
    OidcClients,
    OrganizationPolicy,
    Guardrails,
}

/// A call of the AWS CLI, without its region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// What follows `aws`, such as `ecr set-repository-policy`.
    pub words: &'static str,
    /// Each option, without its dashes, and its value. The script quotes the values.
    pub options: Vec<(&'static str, String)>,
}

impl Command {
    pub fn new(words: &'static str) -> Self {
        Self { words, options: Vec::new() }
    }

    pub fn with(mut self, option: &'static str, value: impl ToString) -> Self {
        self.options.push((option, value.to_string()));
        self
    }
}
