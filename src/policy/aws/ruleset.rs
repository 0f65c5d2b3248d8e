//! The layers of statements that together govern one target.

use super::document::{Policy, Statement};
use super::scope::Scope;

/// Statements that count as one policy, such as all the SCPs attached to one organizational unit.
#[derive(Clone, Debug, Default)]
pub struct Layer<'a> {
    pub statements: Vec<&'a Statement>,
    /// The requests that the layer is asked about, if those are fewer than the whole ruleset's.
    /// On any other request the layer neither grants, denies nor limits.
    pub scope: Option<&'a Scope>,
}

impl<'a> Layer<'a> {
    /// A layer that is asked about every request.
    pub fn new(statements: impl IntoIterator<Item = &'a Statement>) -> Self {
        Self { statements: statements.into_iter().collect(), scope: None }
    }
}

/// A request is allowed if one grant and every limit allows it, and no layer denies it.
#[derive(Clone, Debug, Default)]
pub struct Ruleset<'a> {
    /// Identity and resource policies.
    pub grants: Vec<Layer<'a>>,
    /// A permissions boundary, or the SCPs of one level. What a limit does not allow is denied.
    pub limits: Vec<Layer<'a>>,
}

impl<'a> Ruleset<'a> {
    /// One policy by itself.
    pub fn of(policy: &'a Policy) -> Self {
        Self { grants: vec![Layer::new(&policy.statements)], limits: Vec::new() }
    }

    /// The statements of the grants, then those of the limits.
    pub fn all(&self) -> impl Iterator<Item = &'a Statement> {
        self.grants.iter().chain(&self.limits).flat_map(|layer| &layer.statements).copied()
    }
}
