//! Small tools that know nothing of policies or clouds.
//!
//! - [`json::Node`] is a cursor into JSON text. It keeps positions, so errors can name a line.
//! - [`Problem`] is the error of every layer below `run/`: a place, a cause and a hint.
//! - [`Pair`] holds one value for each side of a comparison, and [`Which`] names a side.
//!
//! For example, `Problem::about("a.json", "is empty", "write a policy")` prints
//! `a.json is empty`, and on the next line `hint: write a policy`.

pub mod hint;
pub mod json;
mod pair;
mod problem;
mod small_map;
pub mod text;
pub mod threads;

pub use pair::{Pair, Which};
pub use problem::Problem;
pub use small_map::SmallMap;
