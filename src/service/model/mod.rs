//! The types that a row of the service table is made of.

mod arn;
mod calls;
mod cloudformation;
mod fetch;
mod opening;
mod restore;
mod row;
mod subject;
mod terraform;
mod values;

pub use arn::{ArnShape, Naming};
#[cfg(feature = "aws")]
pub use calls::Input;
pub use calls::{
    Denial, Found, Item, Items, Listing, PERMISSION_SET_INLINE, PermissionSet, Replies, Step,
    permission_set_instance,
};
pub use cloudformation::{CloudFormationType, RefValue, States, Whose};
pub use fetch::{Actions, Fetch, Fetcher, List, Read};
pub use opening::{Opening, Share, Shared};
pub use restore::{Command, PolicyChange, Restore};
pub use row::{Extent, Holds, Service, Tested};
pub use subject::Subject;
pub use terraform::{Creation, Declares, Name, Stating, TerraformType};
pub use values::{PLACEHOLDER, joined, texts};

pub use crate::policy::aws::{Kind, ResourceKind, Sees};
