//! The tags of users and roles, which conditions on `aws:PrincipalTag` test.

use aws_sdk_iam::types::Tag;

use crate::inventory::aws::{Content, Entry};

/// The entry of a user or role.
pub fn tagged(content: Content, arn: Option<&str>, tags: &[Tag]) -> Entry {
    let tags = tags.iter().map(|tag| (tag.key.clone(), tag.value.clone()));
    Entry { tags: Some(Box::new(tags.collect())), ..Entry::of_iam(content, arn) }
}
