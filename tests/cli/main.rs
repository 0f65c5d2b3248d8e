//! Tests of the built binary. They talk to loopback only.

#[path = "../support/mod.rs"]
mod support;

mod accounts;
mod azure;
mod cases;
mod check;
mod cron;
mod documents;
mod faults;
mod fix_script;
mod folders;
mod formats;
mod landing_zones;
mod organization;
mod plan;
mod plan_fixtures;
mod pull;
mod source;
mod tags;
