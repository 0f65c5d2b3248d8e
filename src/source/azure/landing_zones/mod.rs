//! An Azure Landing Zones library, expanded to the objects that its Terraform module deploys.
//!
//! - The *architecture* lists the management groups, each with its parent and its archetypes.
//! - An *archetype* lists definitions, initiatives, assignments and roles by name.
//! - The *inputs* are what Terraform gives the module, such as the id of the logging workspace. The
//!   library has *placeholders* where they go.
//!
//! For example, the group `corp` has the archetype `corp`, which lists `Deny-Public-IP-On-NIC`. That
//! makes an assignment in `corp`, of the definition of that name in the nearest group above.

mod assignment;
mod expand;
mod inputs;
mod library;
mod replacements;
mod settings;

pub use expand::read;
pub use inputs::is_variable_file;
pub use library::is_library;
pub use settings::Settings;
