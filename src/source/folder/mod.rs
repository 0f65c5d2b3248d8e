//! Folders: policy folders, snapshots, and trees of Terraform plans and states.
//!
//! - A *slot* is a path that the layout gives a meaning, such as `s3/<bucket>.json`.
//! - A *stray* is a file that is in no slot and names no targets of its own.
//! - A *share* is one account's subfolder, or all that is outside those. Threads read shares apart.
//! - A snapshot's *manifest* lists what `pull` read, what failed, and a checksum of each file.
//!
//! For example, in a folder with `s3/logs.json`, `s3/old/assets.json` and `README.md`, the first
//! file is the policy of the bucket `logs`. The second is a stray policy, and so an error. The
//! third is a stray with no policy in it, which only `-v` names.

pub mod adoption;
mod contents;
pub mod manifest;
mod read;
mod records;
mod slot;
pub mod snapshot;
mod strays;

pub use contents::Contents;
pub use read::{Folder, Share, accounts, read, read_part};

pub use super::layout;
