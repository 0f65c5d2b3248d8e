//! The names that people know accounts, OUs and resources by.

use crate::finding::Finding;
use crate::inventory::OrgTree;
use crate::policy::aws::arn::Arn;

#[derive(Clone, Copy)]
pub struct Names<'a>(pub &'a OrgTree);

impl<'a> Names<'a> {
    /// The name of an account, OU, subscription or management group, where the run learned it.
    pub fn of_id(self, id: &str) -> Option<&'a str> {
        let member = self.0.0.iter().find(|member| member.id.eq_ignore_ascii_case(id))?;
        Some(member.name.as_str()).filter(|name| !name.is_empty() && *name != id)
    }

    /// `prod (111122223333)`, or the id alone.
    pub fn with_id(self, id: &str) -> String {
        self.of_id(id).map_or_else(|| id.to_owned(), |name| format!("{name} ({id})"))
    }

    /// The name of the account in an ARN.
    pub fn of_owner(self, arn: &str) -> Option<&'a str> {
        self.of_id(Arn::parse(arn)?.account)
    }

    /// `example-assets (prod)`: a finding's target without the rest of its ARN, and its account.
    pub fn of_target(self, finding: &Finding) -> String {
        let own = finding.name.as_deref().unwrap_or_else(|| short_name(finding));
        match finding.account.as_deref().and_then(|account| self.of_id(account)) {
            Some(account) => format!("{own} ({account})"),
            None => self.with_id(own),
        }
    }
}

/// A Terraform address or a file's name is kept whole.
fn short_name(finding: &Finding) -> &str {
    let target = finding.target.as_str();
    let last_part = || target.rsplit('/').next().unwrap_or(target);
    match (&finding.shared_cause, Arn::parse(target)) {
        (Some(cause), _) if cause.itself => &cause.name,
        (_, Some(arn)) if matches!(arn.service, "iam" | "organizations") => last_part(),
        (_, Some(arn)) => {
            arn.resource.split_once(['/', ':']).map_or(arn.resource, |(_, name)| name)
        }
        (_, None)
            if finding.origin.address.is_some()
                && !target.starts_with('/')
                && !target.contains("/target/") =>
        {
            target
        }
        (_, None) if finding.is_file_error() || finding.origin.file.as_deref() == Some(target) => {
            target
        }
        (_, None) => last_part(),
    }
}
