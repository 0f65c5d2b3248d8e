//! Tests of the built binary against moto and scripted servers. They talk to loopback only.

#[path = "../support/mod.rs"]
mod support;

mod accounts;
mod azure;
mod check;
mod cloudformation;
mod credentials;
mod cron;
mod denials;
mod faults;
mod fix_accounts;
mod fix_script;
mod hierarchy;
mod manual;
mod organization;
mod plan;
mod pull;
mod regions;
mod replies;
mod service_quirks;
mod services;
mod settle;
mod traffic;
