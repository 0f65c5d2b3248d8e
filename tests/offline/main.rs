//! Tests of the built binary on files alone. They also run with `--no-default-features`.

#[path = "../support/mod.rs"]
mod support;

mod access;
mod azure;
mod cases;
mod cloudformation;
mod documents;
mod escalation;
mod exclude;
mod fault_cases;
mod folders;
mod formats;
mod init;
mod landing_zones;
mod left_out;
mod manual;
mod many_accounts;
mod outsiders;
mod permissions;
mod plan;
mod plan_fixtures;
mod scope;
mod services;
mod settle;
mod source;
mod state;
mod tags;
mod trail;
