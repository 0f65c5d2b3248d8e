//! The library's one comparison.

use std::fmt;

use crate::decide::aws;
use crate::decide::aws::Proof;
use crate::finding::Status;
use crate::policy::aws::{Policy, Ruleset, Scope};
use crate::util::json::TextError;

/// How one policy stands to another.
#[derive(Clone, Debug)]
pub struct Verdict {
    status: Status,
    proofs: Vec<Proof>,
}

impl Verdict {
    /// Equivalent, wider, narrower, incomparable or undecided.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Requests that the two policies answer differently, in words for people. Gains come first.
    pub fn examples(&self) -> impl Iterator<Item = String> {
        self.proofs
            .iter()
            .map(|proof| format!("{} on {}", proof.request.action, proof.request.resource))
    }
}

/// A text that is not a policy. Its message says which, where, and how to mend it.
#[derive(Clone, Debug)]
pub struct InvalidPolicy {
    side: &'static str,
    error: TextError,
}

impl fmt::Display for InvalidPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} policy, {}", self.side, self.error)
    }
}

impl std::error::Error for InvalidPolicy {}

/// Decides how the AWS policy `second` stands to `first`, not knowing what they are attached to.
///
/// # Errors
///
/// If either text is not a policy.
pub fn compare(first: &str, second: &str) -> Result<Verdict, InvalidPolicy> {
    let parse =
        |text, side| Policy::parse(text, None).map_err(|error| InvalidPolicy { side, error });
    let (first, second) = (parse(first, "first")?, parse(second, "second")?);
    let options = aws::Options::default();
    let decision =
        aws::decide(&Ruleset::of(&first), &Ruleset::of(&second), &Scope::default(), options);
    let status = decision.status();
    Ok(Verdict {
        status,
        proofs: decision.wider.proofs.into_iter().chain(decision.narrower.proofs).collect(),
    })
}
