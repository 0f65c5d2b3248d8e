//! What is known of the clouds on one side of a comparison.
//!
//! - An *inventory* is one side. Sources and fetchers make inventories, and `compare/` takes two.
//!   Nothing in an inventory says which format it came from.
//! - An *origin* is the file or Terraform address that declares something.
//! - A *selection* is the filters of a run, such as `--kind` and `--account`.
//! - A *timeline* is the inventories of a plan: before the apply, and after it.
//!
//! For example, `poldrift check policies/` reads the folder into one inventory and the cloud into
//! another. Both have an entry for the bucket `example-assets`, and those two are compared.

pub mod aws;
pub mod azure;
mod both;
mod exclusions;
mod origin;
mod selection;
mod timeline;
mod tree;

pub use both::Inventory;
pub use exclusions::Exclusions;
pub use origin::{Origin, Place, STDIN_LABEL};
pub use selection::{ALL_REGIONS, Selection, Shard};
pub use timeline::{Attribute, Bearing, OtherChange, PolicyUse, Risk, Timeline};
pub use tree::{Member, OrgTree};
