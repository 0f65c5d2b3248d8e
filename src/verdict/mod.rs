//! The words of an answer. The solvers produce them, and findings store them.
//!
//! - A *status* says how the second side of a comparison stands to the first.
//! - A *witness* is an example request that the two sides answer differently.
//! - A *tag* names a risk among the requests that the second side newly allows.
//!
//! For example, a bucket policy gains `"Principal": "*"`. The status is `wider`, the witness is an
//! anonymous `s3:GetObject` whose outcome goes from `none` to `allow`, and a tag is `public`.

mod status;
mod tag;
mod witness;

pub use status::Status;
pub use tag::Tag;
pub use witness::{Direction, STRANGER_ACCOUNT, Tally, Witness};
