//! What fetchers return: the names in a listing, and the content of an entry.

use super::failure::{Failure, Reply};
use crate::inventory::aws::{Content, Document, Entry};
use crate::util::json::Node;

/// A name that a listing gave.
pub struct Listed {
    pub name: String,
    pub arn: Option<String>,
    /// Where a bucket is.
    pub region: Option<String>,
    pub aws_owned: bool,
    /// Given where the listing holds it, which saves a call.
    pub content: Option<Content>,
}

impl Listed {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), arn: None, region: None, aws_owned: false, content: None }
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

/// A resource's own policy and those that a share added, as the one document that they amount to.
pub fn with_shares(own: Content, shares: Vec<(String, String)>) -> Entry {
    let notes = shares
        .iter()
        .map(|(name, _)| {
            format!(
                "the live side includes the read-only policy {name}, which sharing the resource \
                 adds"
            )
        })
        .collect();
    let own_text = if let Content::Policy(document) = &own { Some(&*document.text) } else { None };
    let texts = own_text.into_iter().chain(shares.iter().map(|(_, text)| text.as_str()));
    let statements =
        texts.map(|text| Some(Node::parse(text).ok()?.get("Statement")?.one_or_many()));
    let content = match statements.collect::<Option<Vec<_>>>() {
        _ if shares.is_empty() => own,
        Some(statements) => {
            let statements: Vec<_> =
                statements.concat().iter().map(|statement| statement.text()).collect();
            policy(&format!(r#"{{"Version":"2012-10-17","Statement":[{}]}}"#, statements.join(",")))
        }
        None => Content::ReadFailed("one of its live policies is not a policy document".to_owned()),
    };
    Entry { notes, ..content.into() }
}
