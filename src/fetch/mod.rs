//! Reads a cloud into an inventory. Nothing here writes to one, or knows of comparing.
//!
//! - An *access* says how to reach a cloud: profiles, roles, endpoints and the timeout.
//! - A *fetch request* says what to read: all that some sources declare, and with a *listing* also
//!   all that a selection covers, declared or not.
//!
//! For example, `poldrift check policies/ --unmanaged --kind s3` asks for the buckets that the
//! folder declares and for a listing of all others. What cannot be read becomes an unreadable entry
//! in the inventory, and the rest is still compared.

#[cfg(feature = "aws")]
pub mod aws;
pub mod azure;
pub mod permissions;

use std::time::Duration;

use serde::Deserialize;

use crate::inventory::{Inventory, Selection};

/// A listing that goes on for longer is taken to be stuck.
#[cfg(any(feature = "aws", feature = "azure"))]
const MAX_PAGES: usize = 10_000;
/// Far above the largest page that a cloud sends.
#[cfg(any(feature = "aws", feature = "azure"))]
const MAX_REPLY_BYTES: usize = 64 << 20;

/// The role that Organizations creates in each new account.
pub const ORGANIZATION_ROLE: &str = "OrganizationAccountAccessRole";

/// A role's path and name, from either that or its ARN.
pub fn role_name(role: &str) -> &str {
    role.split_once(":role/").map_or(role, |(_, name)| name).trim_start_matches('/')
}

/// How to reach AWS.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "aws"), expect(dead_code, reason = "only the fetcher reads it"))]
pub struct Access {
    /// The first gives the current account. With none, the default credentials do.
    pub profiles: Vec<String>,
    /// The role to assume in accounts that no profile reaches.
    pub role: Option<String>,
    pub accounts: Vec<AccountAccess>,
    /// Whether every account of the organization is in scope.
    pub organization: bool,
    /// The current region, where it is not the profile's.
    pub region: Option<String>,
    /// For one attempt at one request.
    pub timeout: Duration,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AccountAccess {
    pub id: String,
    pub profile: Option<String>,
    /// A name, with its path if it has one, or an ARN.
    pub role: Option<String>,
}

/// What to read.
#[cfg_attr(not(feature = "aws"), expect(dead_code, reason = "only the fetcher reads it"))]
pub struct FetchRequest<'a> {
    /// Their declared targets are read, and all that those refer to.
    pub sources: &'a [&'a Inventory],
    /// What to list besides.
    pub listing: Option<&'a Selection>,
    /// The regions to list, besides those of the sources. With none, the current one.
    pub regions: &'a [String],
}

/// A progress bar on standard error, if that is a terminal.
#[cfg(any(feature = "aws", feature = "azure"))]
fn progress_bar(cloud: &'static str) -> indicatif::ProgressBar {
    let style =
        indicatif::ProgressStyle::with_template("Reading {msg} {bar:30} {pos}/{len} requests");
    let bar = indicatif::ProgressBar::new(0)
        .with_message(cloud)
        .with_finish(indicatif::ProgressFinish::AndClear);
    bar.with_style(style.unwrap_or_else(|_| indicatif::ProgressStyle::default_bar()))
}
