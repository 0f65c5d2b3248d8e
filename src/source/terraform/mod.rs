//! Terraform's and OpenTofu's plans and states.
//!
//! The folders are layers, and each uses only those before it:
//!
//! 1. `plan/` reads the JSON into *instances* of resources.
//! 2. `eval/` works out from the `.tf` files what the plan calls "(known after apply)".
//! 3. `stage.rs` shows the instances at one *stage*, such as before the apply or after it.
//! 4. `aws/` and `azure/` *map* the instances of a stage to an inventory. `attributes/` looks at
//!    what neither maps.
//! 5. `reading.rs` runs these for a file.
//!
//! For example, `poldrift plan plan.json` calls [`timeline`]. It reads the file once, and builds
//! one inventory at the stage `Before` and another at `After`.

mod attributes;
mod aws;
mod azure;
mod eval;
mod options;
mod plan;
mod policy_document;
mod reading;
mod stacks;
mod stage;
#[cfg(test)]
mod tests;

pub use options::{Module, Options};
pub use plan::{HOW_TO_PLAN, PLAN_MEMBERS};
pub use reading::{declared, timeline};
