//! Whether an S3 action acts on a bucket or on an object.

use std::sync::LazyLock;

use super::matcher::Matcher;
use super::pattern::Pattern;

/// S3 never asks about an object action on a bucket, or a bucket action on an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum S3Level {
    Bucket,
    Object,
}

impl S3Level {
    pub const BOTH: [Self; 2] = [Self::Bucket, Self::Object];

    /// The ARNs of buckets and objects together, and those of objects.
    pub fn resources() -> (&'static [Matcher], &'static [Matcher]) {
        static PATTERNS: LazyLock<[Matcher; 2]> = LazyLock::new(|| {
            ["arn:*:s3:::*", "arn:*:s3:::*/*"].map(|text| Matcher::Like(Pattern::arn(text)))
        });
        PATTERNS.split_at(1)
    }
}
