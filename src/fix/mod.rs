//! Writes, and never runs, a shell script of AWS CLI calls that restores what is declared.
//!
//! - A *repair* is one target that drifted, with what is declared of it and what is live.
//! - Its *steps* are the lines of the script that restore it: calls and comments.
//! - A *wave* is the repairs that can run before a later wave names the roles that they create.
//! - A call is *held* when it is written as a comment, because it would remove something that no
//!   source declares and `--prune` was not given, or because a value cannot be passed safely.
//!
//! For example, if the policy of the repository `app` was widened, its row in the service table
//! gives the one step `aws ecr set-repository-policy --repository-name 'app' --policy-text '…'`.

mod azure;
mod bucket_access;
mod fixer;
mod iam;
mod lambda;
mod layout;
mod openings;
mod order;
mod organization;
mod permission_set;
mod repair;
mod resources;
mod script;
mod waves;

pub use fixer::Fixer;
