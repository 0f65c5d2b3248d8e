//! The rows of the service table: one file for each AWS service.

pub mod dynamodb;
pub mod ecr;
pub mod efs;
pub mod iam;
pub mod kms;
pub mod lambda;
pub mod organizations;
pub mod s3;
pub mod secrets;
pub mod sns;
pub mod sqs;
