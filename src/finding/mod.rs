//! Findings, and all that is decided about them after the comparison.
//!
//! - A *finding* is the result for one target: its status, tags, witnesses and documents.
//! - Its *fingerprint* is a hash of the target and of both sides' content. It stays the same for as
//!   long as the difference does.
//! - The *gate* (`--fail-on`) picks the findings that make the run exit 1.
//! - An *acceptance* is a setting that lets a known finding pass the gate.
//! - The *state* (`--state`) holds the open findings of earlier runs, to tell which are new.
//! - *Masking* hides sensitive values before any format sees them.
//!
//! For example, a bucket is opened on Monday. Its finding fails the gate, and the state records
//! its fingerprint. On Tuesday the fingerprint is the same, so the finding is open but not new.

pub mod accept;
mod coverage;
mod difference;
mod effect;
mod findings;
mod gate;
mod in_sync;
pub mod mask;
mod merge;
mod record;
mod report;
pub mod state;

pub use coverage::Coverage;
pub use difference::{ChangedBy, Difference, LinkKind, Move, SharedCause, SharedType, Via};
pub use effect::{AccessPath, Effect, EffectState, Step};
pub use findings::Findings;
pub use gate::{FailOn, Gate};
pub use in_sync::InSync;
pub use merge::merge;
pub use record::{Cause, Change, FILE_KIND, Finding, History, Novelty, Stored, witnessed_status};
pub use report::{Command, Report, Rerun, Resolved, VERSION};

pub use crate::verdict::{Direction, Status, Tag, Tally, Witness};
