//! What fetchers return: the names in a listing, and the content of an entry.

use super::failure::{Failure, Reply};
use crate::inventory::aws::{Content, Document, Entry};
use crate::service::share;

/// The name of the policy that sharing a key or a secret through RAM adds.
pub const RAM_POLICY: &str = "AWS_RAM";

/// A name that a listing gave.
#[derive(Clone)]
pub struct Listed {
    pub name: String,
    pub arn: Option<String>,
    /// Where a bucket is.
    pub region: Option<String>,
    pub aws_owned: bool,
    /// Whether it is a backup that a schedule makes and deletes.
    pub is_scheduled: bool,
    /// A key's alias.
    pub known_as: Option<String>,
    /// Given where the listing holds it, which saves a call.
    pub content: Option<Content>,
}

impl Listed {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            arn: None,
            region: None,
            aws_owned: false,
            is_scheduled: false,
            known_as: None,
            content: None,
        }
    }
}

pub fn policy(text: &str) -> Content {
    Content::Policy(Document::new(text, "the live policy"))
}

/// The policy that a reply must hold.
pub fn required(text: Option<&str>, action: &str) -> Reply<Content> {
    text.filter(|text| !text.trim().is_empty())
        .map(policy)
        .ok_or_else(|| Failure::malformed(action))
}

/// The policy that a reply may hold.
pub fn optional(text: Option<&str>) -> Content {
    text.filter(|text| !text.trim().is_empty()).map_or(Content::NoPolicy, policy)
}

/// A resource that AWS keeps for a while, and that nobody can use any more.
pub fn scheduled_for_deletion() -> Entry {
    Entry {
        notes: vec!["the resource is scheduled for deletion".to_owned()],
        ..Content::Missing.into()
    }
}

/// A resource's own policy and those that a share added, as the one document that they amount to.
/// `shares` has the name and text of each.
pub fn with_shares(own: Content, shares: Vec<(String, String)>) -> Entry {
    if shares.is_empty() {
        return own.into();
    }
    let own_text = if let Content::Policy(document) = &own { Some(&*document.text) } else { None };
    let content = match share::merged(own_text, shares.iter().map(|(_, text)| text.as_str())) {
        Some(text) => policy(&text),
        None => Content::ReadFailed("one of the live policies is not a policy document".to_owned()),
    };
    let note = |(name, _)| {
        format!(
            "the live side includes the read-only policy {name}, which sharing the resource adds"
        )
    };
    Entry { notes: shares.into_iter().map(note).collect(), ..content.into() }
}
