//! The solvers. Each proves how one policy stands to another, or finds requests that tell them apart.
//!
//! A solver sees only parsed policies: it knows no files, targets or reports. Its work is counted
//! in *steps* against a *budget*, so that every machine gives the same answer.
//!
//! For example, given an Allow of `s3:GetObject` and an Allow of `s3:Get*`, the AWS solver finds
//! that only the second allows `s3:GetBucketAcl`, and proves that the first allows nothing more.

pub mod aws;
pub mod azure;
pub mod budget;
