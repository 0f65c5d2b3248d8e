//! What a bare policy file is attached to.

use crate::policy::aws::arn::Arn;
use crate::policy::aws::{Kind, Scope};
use crate::service::policy_kind_of_arn;

/// All parts are optional: the comparison assumes nothing that it was not told.
pub struct Attachment {
    pub kind: Option<Kind>,
    pub resource: Option<String>,
    pub account: Option<String>,
}

impl Attachment {
    /// A role has policies of two kinds, and only a trust policy names principals.
    pub fn scope(&self, names_principals: bool) -> Scope {
        let arn = self.resource.as_deref().and_then(Arn::parse);
        let implied = arn.and_then(|arn| match arn.service {
            "iam" if names_principals && arn.resource.starts_with("role/") => Some(Kind::Trust),
            "iam" => Some(Kind::Identity),
            "organizations" => Some(if names_principals { Kind::Rcp } else { Kind::Scp }),
            _ => policy_kind_of_arn(&arn),
        });
        Scope::new(self.kind.or(implied), self.resource.as_deref(), self.account.as_deref())
    }
}
