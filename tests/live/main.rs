//! Tests of the built binary against moto and scripted servers. They talk to loopback only.

#[path = "../support/mod.rs"]
mod support;

mod accounts;
mod azure;
mod check;
mod cron;
mod faults;
mod fix_script;
mod organization;
mod plan;
mod pull;
