//! Role assignments.

/// A role assignment. A part that is `None` is not known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Grant {
    /// An id in lower case, or the Terraform address of the resource whose identity it will be.
    pub principal: Option<String>,
    /// Whether the principal is only a guess from equal `for_each` keys.
    pub is_guess: bool,
    /// The role's GUID.
    pub role: Option<String>,
    /// The scope's key.
    pub scope: Option<String>,
    pub is_conditional: bool,
}
