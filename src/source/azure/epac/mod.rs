//! Enterprise Policy as Code (EPAC): a folder with `global-settings.jsonc`, and below it
//! `policyDefinitions`, `policySetDefinitions`, `policyAssignments` and `policyExemptions`.
//!
//! - An *environment* is a tenant or a part of one. It has a name, its `pacSelector`, and a root
//!   scope where the definitions go.
//! - An assignment file is a tree of *nodes*. Each node adds to what the nodes above it say, and
//!   each leaf makes one assignment for each definition and scope.
//!
//! For example, a root node names the initiative and the name `asb`, and its two children give the
//! scopes `prod` and `test` their own parameters. That makes two assignments.

mod assignments;
mod environment;
mod exemptions;
mod repositories;
mod table;

pub use environment::link_members;
pub use repositories::Repositories;
