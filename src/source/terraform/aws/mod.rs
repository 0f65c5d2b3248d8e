//! Maps the AWS provider's resources to the targets of an inventory.
//!
//! - A type's *shape* says what part its resources play. `types.rs` is the table of shapes.
//! - A *parent* is a resource that is a target itself, such as a queue or a role.
//! - Other resources give a parent its policy, or *link* a policy or group to an identity.
//! - A *copy* is an attribute in which the provider repeats what it found in the cloud, such as the
//!   `policy` of a queue whose block sets none. A copy declares nothing.
//!
//! For example, `aws_sqs_queue.jobs` makes the entry of the queue `jobs`, with no policy. Then
//! `aws_sqs_queue_policy.jobs`, whose `queue_url` refers to that queue, puts its document there.

mod accounts;
mod bucket_access;
mod builder;
mod evaluated;
mod guardrails;
mod hierarchy;
mod identities;
mod infer;
mod lambda;
mod late;
mod names;
mod pairing;
mod parts;
mod resources;
mod rows;
mod types;

pub use accounts::accounts;
pub use builder::build;
pub use hierarchy::{escape, other_attachment, own_ids, tree};
pub use late::late_policy;
pub use names::Names;
pub use pairing::pair;
pub use types::{is_mapped, judges, shape_of, skips_destroy};
