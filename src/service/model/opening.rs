//! Access that no policy document states: shares, grants, access entries and blocks.
//!
//! Each is a set of openings. A row says what an opening means by giving the IAM statements that
//! would do the same, so the one solver finds the direction, the witness and the tags.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::policy::aws::arn::Arn;

/// One member of a set, in its service's own words, such as `{"Group": "all"}`. In a block, a
/// member is a setting that is on.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Opening(pub BTreeMap<String, String>);

impl Opening {
    pub fn of(field: &str, value: &str) -> Self {
        Self::default().and(field, value)
    }

    pub fn and(mut self, field: &str, value: &str) -> Self {
        self.0.insert(field.to_owned(), value.to_owned());
        self
    }

    /// Adds the field if the value is a string that is not empty.
    pub fn and_given(self, field: &str, value: &Value) -> Self {
        match value.as_str() {
            Some(text) if !text.is_empty() => self.and(field, text),
            _ => self,
        }
    }

    pub fn get(&self, field: &str) -> Option<&str> {
        self.0.get(field).map(String::as_str)
    }

    /// The field and value of an opening that has just one.
    pub fn only(&self) -> Option<(&str, &str)> {
        let (field, value) = self.0.first_key_value()?;
        (self.0.len() == 1).then_some((field, value))
    }
}

impl fmt::Display for Opening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields: Vec<_> =
            self.0.iter().map(|(field, value)| format!("{field} {value}")).collect();
        f.write_str(&fields.join(", "))
    }
}

/// What the openings of one type of target mean.
#[derive(Debug)]
pub struct Share {
    pub sharing: Sharing,
    /// One opening as a file would have it, for messages and the coverage page.
    pub example: &'static str,
    /// The statements that would do what an opening does. `None` if it is not one of this type's.
    pub statements: fn(&Opening, &Shared<'_>) -> Option<Vec<Value>>,
    /// Whether an AWS service keeps the opening for itself. The second argument is the owner.
    pub is_automatic: fn(&Opening, &str) -> bool,
    /// Whether the opening lets its holder manage permissions in a way that IAM actions do not show.
    pub is_admin: fn(&Opening) -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Each member lets someone in.
    Opens,
    /// Each member keeps someone out.
    Blocks,
}

impl Share {
    pub const fn new(
        sharing: Sharing,
        example: &'static str,
        statements: fn(&Opening, &Shared<'_>) -> Option<Vec<Value>>,
    ) -> Self {
        Self { sharing, example, statements, is_automatic: |_, _| false, is_admin: |_| false }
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
    /// organization or OU, a role or user, or a service.
    pub fn allow(&self, grantee: &str, actions: impl Serialize) -> Value {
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
                statement["Condition"] = json!({
                    "StringEquals": { "aws:PrincipalOrgID": id },
                    "ForAnyValue:StringLike": { "aws:PrincipalOrgPaths": format!("{id}/*/{unit}/*") },
                });
            }
            _ if grantee.ends_with(".amazonaws.com") && !grantee.starts_with("arn:") => {
                statement["Principal"] = json!({ "Service": grantee });
            }
            _ => statement["Principal"] = json!({ "AWS": grantee }),
        }
        statement
    }

    /// Denies `action` to everyone, as a block does.
    pub fn deny(&self, action: &str, resource: &str) -> Value {
        json!({ "Effect": "Deny", "Principal": "*", "Action": action, "Resource": resource })
    }
}
