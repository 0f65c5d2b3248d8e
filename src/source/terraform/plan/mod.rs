//! Reads the JSON of a plan or state.

pub mod configuration;
pub mod file;
pub mod schema;
pub mod secrets;
pub mod values;
