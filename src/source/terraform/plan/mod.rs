//! Reads the JSON of a plan or state. It knows Terraform's format, and no provider.
//!
//! - An *instance* is one resource or data source with its `count` or `for_each` key. An
//!   [`InstanceId`] names it within its [`File`].
//! - Its *values* are its attributes at one time: at the last apply, before this apply, or after it.
//!   A value may be *unknown* ("known after apply") or *sensitive*.
//! - The *configuration* is what a plan keeps of the `.tf` files: which attributes are set, and
//!   what each refers to. It does not keep the expressions.
//! - *References* lead from an attribute to the instances that it is made from.
//!
//! For example, a plan creates `aws_sqs_queue.jobs` and a policy for it. The policy's `queue_url`
//! is unknown, but its references lead to the queue's instance, whose `name` is known.

mod configuration;
mod file;
mod instance;
mod references;
mod schema;
mod secrets;
mod values;

pub use configuration::{Configuration, Intent, Referent, steps, without_index};
pub use file::{File, Form};
pub use instance::{Action, ByInstance, Instance, InstanceId, Time, Usage};
pub use references::References;
pub use schema::{HOW_TO_PLAN, PLAN_MEMBERS};
pub use values::Values;
