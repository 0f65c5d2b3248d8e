//! The settings, and one pipeline for each command. A pipeline reads its inputs, calls the layers
//! below in order, and returns what there is to print. It knows no flags and no terminal.
//!
//! - A *request* is what one command was asked to do. `cli/` makes it from the flags.
//! - An *outcome* is a report that has been through the gate, with the secrets that it may hold.
//! - *Publishing* masks an outcome, tells what is new, writes it out, and saves the state.
//!
//! For example, `check::run` reads the sources with `source/` and the cloud with `fetch/`, has
//! `compare/` make findings of the two, and returns an outcome for the `Publisher`.

pub mod accept;
pub mod access;
pub mod adopt;
pub mod audit;
pub mod azure;
pub mod check;
pub mod cloud;
pub mod config;
pub mod diff;
pub mod eval;
mod files;
pub mod fmt;
pub mod who;

pub mod history;
pub mod init;
pub mod merge;
pub mod names;
pub mod notify;
mod overwrite;
pub mod permissions;
pub mod plan;
pub mod publish;
pub mod pull;
pub mod scope;
mod sift;
pub mod stacks;
mod state_file;
