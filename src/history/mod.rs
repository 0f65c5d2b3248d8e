//! What was decided or seen before this run: accepted findings, and the state between runs. The
//! time is passed in.

pub mod accept;
pub mod state;
