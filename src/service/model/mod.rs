//! The types that a row of the service table is made of.

mod arn;
mod fetch;
mod restore;
mod row;
mod subject;
mod terraform;

pub use arn::{ArnShape, Naming};
pub use fetch::{Actions, Calls, Fetch, Fetcher, Found, Item, Listing, Read, Step};
pub use restore::{Command, Restore};
pub use row::{Extent, Holds, Service};
pub use subject::Subject;
pub use terraform::{Declares, TerraformType};
