//! Files in AWS's own formats: one policy document, or IAM's account authorization details.
//!
//! A policy may come inside an *envelope*, the reply of an AWS CLI command. For example,
//! `aws s3api get-bucket-policy` prints `{"Policy": "…"}`, and the string inside is the document.

pub mod authorization;
pub mod policy_file;
pub mod trail_files;
