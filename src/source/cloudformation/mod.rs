//! Turns CloudFormation templates and the CDK's cloud assemblies into inventories.
//!
//! - An *app* is the stacks of one source: a template, a folder of templates or an assembly.
//! - A *symbol* is text in place of a value that no template holds. A *stand-in* is one name that
//!   CloudFormation will make up, or an account or region. An *unknown* may be any text.
//! - A resource is *unjudged* as far as it bears on access and no row of `service/` describes it. A
//!   change in such a part is `unchecked`.
//! - A *draft* is an inventory whose documents still have unknowns.
//!
//! `assembly` and `app` load the templates, `resources` evaluates them, `builder` makes a draft,
//! and `unknowns` settles it. For example, a queue `Work` with no `QueueName`, in the stack
//! `Uploads`, is named `Uploads.Work(generated)`. Its `QueuePolicy` refers to it with `Ref`, so
//! that document becomes the queue's entry. Another version of the template gives the queue the
//! same name, and the two entries are compared.

mod acting;
mod anonymous;
mod app;
pub mod assembly;
mod blanks;
mod builder;
mod changes;
mod evaluator;
mod functions;
mod identities;
mod irregular;
mod limits;
mod loops;
mod names;
mod parameters;
mod reading;
mod references;
mod resources;
mod symbol;
pub mod template;
mod types;
mod unjudged;
mod unknowns;

pub use app::{App, ensure_taken};

pub use parameters::Parameter;
pub use reading::{declared, timeline};
pub use symbol::has_symbol;
