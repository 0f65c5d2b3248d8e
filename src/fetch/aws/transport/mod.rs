//! What every request to AWS goes through, whether an SDK crate or the table's client makes it.
//!
//! - A *call* is one request with all its *attempts*. AWS's runtime signs each attempt and
//!   decides when to make the next; `retry.rs` tells it which failures are worth one.
//! - A *quota* is a rate that a service publishes. Calls keep to it from the start.
//! - A [`Lane`] carries the calls to one service in one account and region. It slows down when the
//!   service throttles, and closes when the service does not answer at all.
//! - The [`Gate`] is the HTTP client. It times each attempt, and lets only whole replies through.
//!
//! For example, when IAM answers `GetPolicy` with `Throttling`, the runtime tries again after a
//! pause, and meanwhile IAM's lane spaces out that account's other attempts.

mod body;
mod call;
mod gate;
mod lane;
mod quota;
pub mod retry;

pub use body::Body;
pub use call::{Call, Traffic};
pub use gate::Gate;
pub use lane::Lane;
pub use quota::Quotas;
