//! What one side knows of AWS.
//!
//! - A *target* is something that has a policy: its type, name, account and region.
//! - Its *entry* holds its *content*, such as a document or the fact that it has none.
//! - An entry's *claim* says how firmly a source declares it. Of two claims, the firmer stands.
//! - An *area* is all targets of one type in one account and region. Only where an area was listed
//!   does the lack of an entry prove that a target is not there.
//! - The *home* is the account and region that apply where a source names none.
//!
//! For example, the file `sqs/jobs.json` gives a queue target named `jobs`, with no account or
//! region. [`AwsInventory::locate`] fills those in from the home, so that it pairs with the live one.

mod acl;
mod area;
mod content;
mod entry;
mod excused;
mod holders;
pub mod organization;
mod renames;
mod route;
#[cfg_attr(not(feature = "aws"), allow(dead_code, reason = "only the fetcher makes these"))]
mod stack;
mod target;
mod targets;
mod unite;

pub use area::{Area, Home, Refusal};
pub use content::{
    Attached, Bounds, BucketAccess, Content, DeclaredSet, Document, Grant, Guardrails, Guess,
    Identity, Openings, PublicAccessBlock, SOME_ACCOUNT,
};
pub use entry::{Claim, Entry};
pub use excused::Excused;
pub use route::Route;
pub use stack::*;
pub use target::{AWS_MANAGED, Name, Target};
pub use targets::AwsInventory;

pub use crate::service::{Extent, Holds, PLACEHOLDER, TargetType};
