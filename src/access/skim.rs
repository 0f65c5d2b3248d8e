//! Tells from the bare text of an identity's policies that they name no IAM action.
//!
//! Few identities can use IAM, and skimming a policy is many times cheaper than parsing it.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::bytes::Regex;

use super::estate::Estate;
use crate::inventory::aws::{Content, Target, TargetType};

/// Matches every policy that may name an IAM action, and some that do not.
static MAY_NAME_IAM: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r#"(?xi-u)
        "iam: | "NotAction"
        # An escape could spell anything.
        | \\
        # An action with a wildcard before its colon.
        | "Action" \s* : \s* ( \[ \s* ( "[^"]*" \s* , \s* )* )? "[^":]*[*?]
    "#;
    Regex::new(pattern).ok()
});

fn may_name_iam(policy: &str) -> bool {
    MAY_NAME_IAM.as_ref().is_none_or(|pattern| pattern.is_match(policy.as_bytes()))
}

pub struct Skim<'a> {
    estate: &'a Estate<'a>,
    /// The answers for managed policies and groups.
    shared: HashMap<&'a Target, bool>,
}

impl<'a> Skim<'a> {
    pub fn new(estate: &'a Estate<'a>) -> Self {
        Self { estate, shared: HashMap::default() }
    }

    /// `false` proves that no policy that was read allows the identity an IAM action.
    pub fn may_name_iam(&mut self, target: &Target) -> bool {
        let mut is_given = false;
        for content in self.estate.versions(target).into_iter().flatten() {
            let mut is_found = false;
            content.each_document(&mut |document| {
                is_given = true;
                is_found |= may_name_iam(&document.text);
            });
            if is_found || self.refers_to_iam(target, content) {
                return true;
            }
        }
        // The built-in copy stands in for a policy of AWS's that no source has.
        target.is_aws_managed() && !is_given
    }

    fn refers_to_iam(&mut self, holder: &Target, content: &'a Content) -> bool {
        let Some(identity) = content.as_identity() else { return false };
        let mut shared = Vec::from_iter(identity.attached.items.keys());
        if holder.target_type != TargetType::Group {
            shared.extend(identity.groups.items.keys());
        }
        shared.into_iter().any(|target| {
            if let Some(&known) = self.shared.get(target) {
                return known;
            }
            let answer = self.may_name_iam(target);
            self.shared.insert(target, answer);
            answer
        })
    }
}

#[cfg(test)]
mod tests {
    use super::may_name_iam;

    #[test]
    fn every_spelling_of_an_iam_action_is_seen() {
        let is_seen = |actions: &str| {
            let text =
                format!(r#"{{"Statement": {{"Effect": "Allow", {actions}, "Resource": "*"}}}}"#);
            may_name_iam(&text)
        };
        for actions in [
            r#""Action": "*""#,
            r#""Action" :[ "s3:Get*" ,"a]", "*:*"]"#,
            r#""Action": ["I?M:Put*"]"#,
            r#""Action": "IAM:PassRole""#,
            r#""Action": "\u0069am:PassRole""#,
            r#""NotAction": "s3:*""#,
        ] {
            assert!(is_seen(actions), "{actions}");
        }
        assert!(!is_seen(r#""Action": ["s3:*", "logs:Put*"]"#));
    }
}
