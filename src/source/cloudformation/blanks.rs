//! The content of a target to which the templates add nothing.

use crate::inventory::aws::{Content, DeclaredSet, Guardrails, Identity, Openings};

/// An identity with no policies. If `exact`, any that it turns out to have is a difference.
pub fn identity(exact: bool) -> Identity {
    let mut identity = Identity::none(exact);
    identity.groups.exact = exact;
    identity
}

pub fn guardrails() -> Content {
    Content::Guardrails(Guardrails { implies_full_access: true, ..Guardrails::default() })
}

/// What is left of content that templates only add to, once they add nothing. `None` for content
/// that they replace.
pub fn without_additions(content: &Content) -> Option<Content> {
    match content {
        Content::Identity(_) => Some(Content::Identity(Box::new(identity(false)))),
        Content::Statements(_) => Some(Content::Statements(DeclaredSet::default())),
        Content::Guardrails(_) => Some(guardrails()),
        Content::Openings(_) => Some(Content::Openings(Openings::none(false))),
        _ => None,
    }
}
