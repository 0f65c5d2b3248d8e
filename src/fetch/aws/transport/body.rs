//! Whether the body of a successful reply is whole.
//!
//! The SDK crates take half an XML document, or an empty body, for a reply with fewer items.

use serde::de::IgnoredAny;

use crate::fetch::aws::xml::Element;

#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// The reply to a `HEAD` request.
    Empty,
    Json,
    Xml,
    /// XML with this element, which the service sends even when it is empty.
    XmlWith(&'static str),
}

impl Body {
    /// What the SDK crates must get in reply to an action.
    pub fn of_sdk_action(action: &str) -> Self {
        Self::XmlWith(match action {
            "s3:ListBucket" => return Self::Empty,
            "s3:GetBucketPolicy" => return Self::Json,
            _ if action.starts_with("elasticfilesystem:") => return Self::Json,
            "iam:ListAttachedGroupPolicies"
            | "iam:ListAttachedRolePolicies"
            | "iam:ListAttachedUserPolicies" => "AttachedPolicies",
            "iam:ListGroupPolicies" | "iam:ListRolePolicies" | "iam:ListUserPolicies" => {
                "PolicyNames"
            }
            "iam:ListGroups" | "iam:ListGroupsForUser" => "Groups",
            "iam:ListOpenIDConnectProviders" => "OpenIDConnectProviderList",
            "iam:ListPolicies" => "Policies",
            "iam:ListRoles" => "Roles",
            "iam:ListUsers" => "Users",
            "s3:GetBucketAcl" => "Owner",
            "s3:GetBucketPublicAccessBlock" => "PublicAccessBlockConfiguration",
            "sns:ListTopics" => "Topics",
            _ => return Self::Xml,
        })
    }

    /// JSON that is wrong, and not merely short, is left to its reader, which can say where.
    pub fn is_whole(self, bytes: &[u8]) -> bool {
        match self {
            Self::Empty => true,
            Self::Json => !serde_json::from_slice::<IgnoredAny>(bytes).is_err_and(|e| e.is_eof()),
            Self::Xml => Element::parse(bytes).is_some_and(|root| !lacks_its_marker(&root)),
            Self::XmlWith(name) => Element::parse(bytes)
                .is_some_and(|root| root.find(name).is_some() && !lacks_its_marker(&root)),
        }
    }
}

/// A page that says that more follow, and gives no way to ask for them.
fn lacks_its_marker(root: &Element) -> bool {
    let is_filled = |name| root.find(name).is_some_and(|marker| !marker.text.is_empty());
    root.find("IsTruncated").is_some_and(|flag| flag.text.trim() == "true")
        && !["Marker", "NextMarker"].into_iter().any(is_filled)
}
