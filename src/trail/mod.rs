//! Who made a change, from CloudTrail. Nothing here changes a verdict or a fingerprint.
//!
//! - A *record* is one API call, as CloudTrail logged it.
//! - A *trail* is wherever records come from: CloudTrail's `LookupEvents`, or a folder of its files.
//! - A *write* is a kind of call that can change a target, such as `PutBucketPolicy`.
//! - The *actor* is the person or program behind a call, as far as the records prove it.
//!
//! For example, Ana opens a bucket, and Bo later puts the same policy in another spelling. `drift`
//! goes back through the bucket's writes for as long as each logged policy answers the finding's
//! witness as the live one does. The earliest of those is Ana's, so `actor` names her.

mod actor;
mod drift;
mod naming;
mod record;
mod search;
mod writes;

pub use record::{Query, Record, Trail, Unanswered};
pub use search::Search;
