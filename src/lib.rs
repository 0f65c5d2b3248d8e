//! Compares cloud policies by meaning.
//!
//! The `poldrift` command is the main interface. [`compare`] offers its comparison of two AWS
//! policy documents:
//!
//! ```
//! let read = r#"{"Statement": {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}}"#;
//! let all = r#"{"Statement": {"Effect": "Allow", "Action": "s3:*", "Resource": "*"}}"#;
//! let verdict = poldrift::compare(read, all)?;
//! assert_eq!(verdict.status(), poldrift::Status::Wider);
//! assert_eq!(verdict.examples().next().as_deref(), Some("s3:PutBucketPolicy on arn:aws:s3:::example"));
//! # Ok::<(), poldrift::InvalidPolicy>(())
//! ```

#![deny(missing_docs)]
#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stdout)
)]

mod access;
mod api;
mod cli;
mod compare;
mod decide;
mod fetch;
mod finding;
mod fix;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod inventory;
mod policy;
mod report;
mod run;
mod service;
mod source;
mod trail;
mod util;
mod verdict;

pub use crate::api::{InvalidPolicy, Verdict, compare};
pub use crate::cli::run;
pub use crate::verdict::Status;
