//! Effective access: `can`, `who-can`, `audit` and the effect of a change.

mod audit;
mod effects;
mod estate;
mod labelled;
mod masks;
mod questions;
mod routes;
mod shares;
