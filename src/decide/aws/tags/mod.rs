//! Tags and witnesses. Each tag is a further *question* about the gains, answered by its own proof.
//!
//! - A *stranger* is a caller that no statement names and that meets no caller condition.
//! - An *outsider* is an external principal that a statement names.
//! - A *power* is an action that earns `escalation` or `broad-data` on certain resources.
//! - An identity is *strong* if it has a power, or its policies are not known. Otherwise it is *weak*.
//!
//! For example, a bucket policy newly allows `"*"` where `aws:PrincipalAccount` is 444455556666. The
//! question of `public` asks for a gain that does not meet that condition, and there is none. The
//! question of `external` asks for one that does, and finds it.

mod admin;
mod asker;
mod caller_conditions;
mod deputies;
mod escalation;
mod external_principals;
mod outsiders;
mod powers;
mod shared_issuers;
mod tagger;
mod witness;

pub use asker::Asker;
pub use external_principals::Trusted;
pub use powers::launchers;
pub use tagger::{Surroundings, Tagged, is_strong, tag, witness};
