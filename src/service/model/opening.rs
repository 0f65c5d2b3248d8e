//! Access that no policy document states: shares, grants, access entries and blocks.
//!
//! Each is a set of openings. A row says what an opening means by giving the IAM statements that
//! would do the same, so the one solver finds the direction, the witness and the tags.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::values::{PLACEHOLDER, texts};
use crate::policy::aws::arn::{Arn, is_account_id};

/// One member of a set, in its service's own words, such as `{"Group": "all"}`. In a block, a
/// member is a setting that is on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Opening {
    #[serde(flatten)]
    pub fields: BTreeMap<String, String>,
    /// The document that the opening was read out of, where restoring needs that. A policy folder
    /// keeps it, but it is neither compared nor reported.
    #[serde(rename = "Document", default, skip_serializing)]
    pub document: Option<String>,
}

impl Ord for Opening {
    fn cmp(&self, other: &Self) -> Ordering {
        self.fields.cmp(&other.fields)
    }
}

impl PartialOrd for Opening {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Opening {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields
    }
}

impl Eq for Opening {}

impl Opening {
    /// The opening as a policy folder has it.
    pub fn stored(&self) -> Value {
        let mut stored = json!(self);
        if let Some(document) = &self.document {
            stored["Document"] = document.as_str().into();
        }
        stored
    }

    pub fn of(field: &str, value: &str) -> Self {
        Self::default().and(field, value)
    }

    /// An opening for a string, or for each string of a list.
    pub fn each(field: &str, values: &Value) -> Vec<Self> {
        texts(values).map(|value| Self::of(field, value)).collect()
    }

    /// The set that the state of one of EC2's blocks amounts to.
    pub fn block_state(state: &Value) -> Vec<Self> {
        if state == "unblocked" { Vec::new() } else { Self::each("Block", state) }
    }

    pub fn and(mut self, field: &str, value: &str) -> Self {
        self.fields.insert(field.to_owned(), value.to_owned());
        self
    }

    /// Adds the field if the value is a string that is not empty.
    pub fn and_given(self, field: &str, value: &Value) -> Self {
        match value.as_str() {
            Some(text) if !text.is_empty() => self.and(field, text),
            _ => self,
        }
    }

    /// Adds the strings of a list as one field, sorted and with commas between them.
    pub fn and_list(self, field: &str, values: &Value) -> Self {
        let sorted: BTreeSet<_> = texts(values).collect();
        self.and_given(field, &Vec::from_iter(sorted).join(",").into())
    }

    pub fn list(&self, field: &str) -> impl Iterator<Item = &str> {
        self.get(field).into_iter().flat_map(|list| list.split(',')).map(str::trim)
    }

    pub fn has_only(&self, fields: &[&str]) -> bool {
        self.fields.keys().all(|field| fields.contains(&field.as_str()))
    }

    /// The value of a field, if the opening has no other.
    pub fn just(&self, field: &str) -> Option<&str> {
        if self.has_only(&[field]) { self.get(field) } else { None }
    }

    pub fn get(&self, field: &str) -> Option<&str> {
        self.fields.get(field).map(String::as_str)
    }

    /// The field and value of an opening that has just one.
    pub fn only(&self) -> Option<(&str, &str)> {
        let (field, value) = self.fields.first_key_value()?;
        (self.fields.len() == 1).then_some((field, value))
    }
}

impl fmt::Display for Opening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields: Vec<_> =
            self.fields.iter().map(|(field, value)| format!("{field} {value}")).collect();
        f.write_str(&fields.join(", "))
    }
}

/// What the openings of one type of target mean.
#[derive(Debug)]
pub struct Share {
    /// One opening as a file would have it, for messages and the coverage page.
    pub example: &'static str,
    /// The statements that would do what an opening does. `None` if it is not one of this type's.
    pub statements: fn(&Opening, &Shared<'_>) -> Option<Vec<Value>>,
    /// Whether an AWS service keeps the opening for itself. The second argument is the owner.
    pub is_automatic: fn(&Opening, &str) -> bool,
    /// Whether the opening lets its holder manage permissions in a way that IAM actions do not show.
    pub is_admin: fn(&Opening) -> bool,
    /// Whether a set tells whom its openings let in. The part that a plan holds may not.
    pub tells_whom: fn(&[&Opening]) -> bool,
}

impl Share {
    /// The example of a share whose openings each name an account, or `all`.
    pub const ACCOUNT: &str = r#"{"Account": "111122223333"}"#;

    pub const fn new(
        example: &'static str,
        statements: fn(&Opening, &Shared<'_>) -> Option<Vec<Value>>,
    ) -> Self {
        Self {
            example,
            statements,
            is_automatic: |_, _| false,
            is_admin: |_| false,
            tells_whom: |_| true,
        }
    }
}

impl PartialEq for Share {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Share {}

/// The resource that a set of openings is on. What is not known of it is made up.
pub struct Shared<'a> {
    pub arn: &'a str,
    pub owner: &'a str,
    /// The whole set.
    pub openings: &'a [&'a Opening],
}

impl Shared<'_> {
    /// Allows `actions` on the resource to whoever a share names: `all`, an account, an
    /// organization or OU, a role or user, or a service. `None` for anything else.
    pub fn allow(&self, grantee: &str, actions: impl Serialize) -> Option<Value> {
        let mut statement =
            json!({ "Effect": "Allow", "Principal": "*", "Action": actions, "Resource": self.arn });
        let in_organization = Arn::parse(grantee).filter(|arn| arn.service == "organizations");
        let path: Vec<_> = in_organization.iter().flat_map(|arn| arn.resource.split('/')).collect();
        match (grantee, &path[..]) {
            ("all" | "*", _) => {}
            (_, ["organization", id]) => {
                statement["Condition"] = json!({ "StringEquals": { "aws:PrincipalOrgID": id } });
            }
            (_, ["ou", id, unit]) => {
                let below_unit = format!("{id}/*/{unit}/*");
                statement["Condition"] = json!({
                    "StringEquals": { "aws:PrincipalOrgID": id },
                    "ForAnyValue:StringLike": { "aws:PrincipalOrgPaths": below_unit },
                });
            }
            _ if grantee.ends_with(".amazonaws.com") && !grantee.starts_with("arn:") => {
                statement["Principal"] = json!({ "Service": grantee });
            }
            _ if is_principal(grantee) => statement["Principal"] = json!({ "AWS": grantee }),
            _ => return None,
        }
        Some(statement)
    }

    /// The meaning of an opening such as [`Share::ACCOUNT`].
    pub fn allow_account(&self, opening: &Opening, action: &str) -> Option<Vec<Value>> {
        Some(vec![self.allow(opening.just("Account")?, action)?])
    }

    /// Denies `action` to everyone, as a block does.
    pub fn deny(&self, action: &str) -> Value {
        json!({ "Effect": "Deny", "Principal": "*", "Action": action, "Resource": self.arn })
    }
}

/// A role or user that was deleted is shown by its unique id, such as `AROA…`.
fn is_principal(text: &str) -> bool {
    let is_unique_id = text.starts_with("AROA") || text.starts_with("AIDA");
    is_account_id(text) || is_unique_id || Arn::parse(text).is_some() || text.contains(PLACEHOLDER)
}
