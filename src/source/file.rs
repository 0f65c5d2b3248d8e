//! Hands a file that names its own targets to the reader for its format.

use super::aws::authorization;
use super::detect::Format;
use super::input::Input;
use super::options::Options;
use super::{azure, terraform};
use crate::inventory::Inventory;
use crate::util::Problem;

/// `None` for a format that names no targets, such as a bare policy.
pub fn many_targets(
    input: &Input,
    format: &Format,
    options: &Options,
) -> Option<Result<Inventory, Problem>> {
    match format {
        Format::Plan | Format::State => Some(terraform::declared(input, &options.terraform)),
        Format::Azure => Some(azure::read(input, None, &options.azure)),
        Format::AuthorizationDetails => Some(authorization::read(input)),
        Format::Policy
        | Format::Template
        | Format::HoldsPolicy
        | Format::Report
        | Format::Other
        | Format::Unparsed(_) => None,
    }
}
