//! One client for every service in the generated table (`service::api`).
//!
//! AWS's own runtime crates sign, cache credentials and retry. This folder adds only what differs
//! between services: the host (`endpoint.rs`) and the wire format (`request.rs`, `reply.rs`).
//!
//! - The *input* is a JSON object of parameters, named as the AWS CLI names them.
//! - An [`Answer`] is a reply as JSON, named in the same way, also where the wire has XML.
//!
//! For example, EC2's `DescribeSnapshots` with the input `{"OwnerIds": ["self"]}` posts
//! `Action=DescribeSnapshots&Version=2016-11-15&Owner.1=self`, and the reply's `<snapshotSet>`
//! becomes the list at `/Snapshots`.

mod answer;
#[cfg(test)]
mod botocore_tests;
mod endpoint;
mod invoke;
mod reply;
mod request;

pub use answer::Answer;
pub use endpoint::{custom_url, resolve};
pub use invoke::TableClient;
pub use reply::body_of;
