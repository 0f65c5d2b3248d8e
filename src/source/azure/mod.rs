//! Reads the files in which people keep Azure Policy.
//!
//! - A *plain* file holds objects as ARM, the Azure CLI, PowerShell or Resource Graph prints them.
//! - A *template* is an ARM template, which is also what Bicep compiles to.
//! - *EPAC* (Enterprise Policy as Code) and *landing zones* libraries describe assignments in forms
//!   of their own, which are expanded to the objects that those tools deploy.
//! - To *place* an object is to give it an id. An object that cannot be placed is paired by name.
//!
//! For example, `policies/tls/azurepolicy.json` has a definition called `tls` and no id. With
//! `--azure-scope corp` it is placed in the management group `corp`, and read from there. In a
//! `diff` of two checkouts it is paired with the other checkout's `tls`.

mod definitions;
mod documents;
mod epac;
mod files;
pub mod landing_zones;
mod options;
mod parts;
pub mod shape;
pub mod snapshot;
mod template;

pub use definitions::definitions;
pub use files::{read, read_folder};
pub use options::{Edition, Options};
pub use parts::is_companion;
