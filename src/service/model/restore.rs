//! How the fix script restores a target.

use super::{Opening, Subject};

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
    /// The commands depend on what is live, as where a service wants the present revision.
    Commands(fn(&Subject<'_>, PolicyChange<'_>) -> Vec<Command>),
    /// No command removes a policy that was put.
    PutOnly(fn(&Subject<'_>, &str) -> Command),
    /// AWS has no call that will do, for this reason.
    ByHand(&'static str),
    /// Openings are added and removed one by one. `close` also gets the service's id for the
    /// opening, if it has one. Either returns `None` where no command will do.
    Openings {
        open: fn(&Subject<'_>, &Opening) -> Option<Command>,
        close: fn(&Subject<'_>, &Opening, Option<&str>) -> Option<Command>,
    },
    /// One command sets the whole set. It gets the declared openings, and the live ones.
    AllOpenings(fn(&Subject<'_>, &[&Opening], &[&Opening]) -> Option<Command>),
    /// The rest take several calls, which `fix/` works out.
    Queue,
    Function,
    BucketAccess,
    IamDocument,
    Identity,
    PermissionSet,
    OidcClients,
    OrganizationPolicy,
    Guardrails,
}

/// The text of a target's policy on each side. `None` is no policy.
#[derive(Clone, Copy)]
pub struct PolicyChange<'a> {
    pub live: Option<&'a str>,
    pub declared: Option<&'a str>,
}

/// A call of the AWS CLI, without its region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// What follows `aws`, such as `ecr set-repository-policy`.
    pub words: &'static str,
    /// Each option, without its dashes, and its value. The script quotes the values.
    pub options: Vec<(&'static str, String)>,
    /// An option whose value another command prints when the script runs.
    pub looked_up: Option<(&'static str, Box<Command>)>,
    /// What the reader of the script must know of the command.
    pub remark: Option<&'static str>,
}

impl Command {
    pub fn new(words: &'static str) -> Self {
        Self { words, options: Vec::new(), looked_up: None, remark: None }
    }

    pub fn with_output_of(self, option: &'static str, command: Self) -> Self {
        Self { looked_up: Some((option, Box::new(command))), ..self }
    }

    pub fn remarking(self, remark: &'static str) -> Self {
        Self { remark: Some(remark), ..self }
    }

    pub fn with(mut self, option: &'static str, value: impl ToString) -> Self {
        self.options.push((option, value.to_string()));
        self
    }
}
