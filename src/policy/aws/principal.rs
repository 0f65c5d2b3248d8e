//! Principals, both as a policy names them and as the caller of a request.

use super::arn::{Arn, is_account_id};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Principal {
    /// In a policy, everyone. As a caller, anonymous.
    Anyone,
    /// In a policy, an account. As a caller, its root user.
    Account(String),
    /// The ARN of a role, session or user, or a unique id such as `AROA…`.
    Aws(String),
    Service(String),
    /// An identity provider, or `*` for every provider.
    Federated(String),
    CanonicalUser(String),
}

/// How far an entry reaches beyond the caller that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach<'a> {
    /// An account covers its identities, and a role its sessions.
    Members,
    /// The same, except for an account that only delegates: the owner's, or any if that is unknown.
    Granted { owner: Option<&'a str> },
    /// No further, as in `NotPrincipal`.
    Itself,
}

const WEB_IDENTITY_PROVIDERS: [&str; 4] = [
    "cognito-identity.amazonaws.com",
    "accounts.google.com",
    "graph.facebook.com",
    "www.amazon.com",
];

impl Principal {
    /// Reads an entry under `"AWS"`.
    pub fn aws(text: &str) -> Self {
        match Arn::parse(text) {
            _ if text == "*" => Self::Anyone,
            _ if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                Self::Account(text.to_owned())
            }
            Some(Arn { service: "iam", region: "", account, resource: "root", .. }) => {
                Self::Account(account.to_owned())
            }
            // S3 has returned an origin access identity's name with underscores for spaces.
            Some(Arn { account: "cloudfront", .. }) => Self::Aws(text.replace('_', " ")),
            _ => Self::Aws(text.to_owned()),
        }
    }

    /// Reads the principal of a request, whose type is not stated.
    pub fn caller(text: &str) -> Self {
        let provider = |arn: Arn| {
            arn.resource.starts_with("oidc-provider/") || arn.resource.starts_with("saml-provider/")
        };
        match Arn::parse(text) {
            Some(arn) if provider(arn) => Self::Federated(text.to_owned()),
            None if text == "anonymous" => Self::Anyone,
            None if WEB_IDENTITY_PROVIDERS.contains(&text) => Self::Federated(text.to_owned()),
            None if text.contains('.') => Self::Service(text.to_owned()),
            None if text.len() == 64 => Self::CanonicalUser(text.to_owned()),
            _ => Self::aws(text),
        }
    }

    /// Some role of `account` that policies are unlikely to name.
    pub fn example_role(partition: &str, account: &str, name: &str) -> Self {
        Self::Aws(format!("arn:{partition}:iam::{account}:role/{name}"))
    }

    pub fn spell(&self, partition: &str) -> String {
        match self {
            Self::Anyone => "*".to_owned(),
            Self::Account(id) => format!("arn:{partition}:iam::{id}:root"),
            Self::Aws(name)
            | Self::Service(name)
            | Self::Federated(name)
            | Self::CanonicalUser(name) => name.clone(),
        }
    }

    pub fn arn(&self) -> Option<Arn<'_>> {
        if let Self::Aws(name) = self { Arn::parse(name) } else { None }
    }

    pub fn account(&self) -> Option<&str> {
        match self {
            Self::Account(id) => Some(id),
            Self::Aws(_) => {
                self.arn().map(|arn| arn.account).filter(|account| is_account_id(account))
            }
            Self::Anyone | Self::Service(_) | Self::Federated(_) | Self::CanonicalUser(_) => None,
        }
    }

    pub fn is_any_provider(&self) -> bool {
        matches!(self, Self::Federated(name) if name == "*")
    }

    /// Whether only a look-up can tell who this is.
    pub fn is_opaque_id(&self) -> bool {
        match self {
            Self::CanonicalUser(_) => true,
            Self::Aws(name) => name.starts_with("AROA") || name.starts_with("AIDA"),
            Self::Anyone | Self::Account(_) | Self::Service(_) | Self::Federated(_) => false,
        }
    }

    /// Whether this entry of a policy reaches `caller`.
    pub fn reaches(&self, caller: &Self, reach: Reach<'_>) -> bool {
        match (self, reach) {
            (Self::Anyone, _) => true,
            _ if self.is_any_provider() => matches!(caller, Self::Federated(_)),
            (_, Reach::Itself) => self == caller,
            (Self::Account(id), Reach::Members) => caller.account() == Some(id),
            (Self::Account(id), Reach::Granted { owner }) => {
                owner.is_some_and(|owner| owner != id) && caller.account() == Some(id)
            }
            (Self::Aws(_), _) => self == caller || self.is_role_of(caller),
            (Self::Service(_) | Self::Federated(_) | Self::CanonicalUser(_), _) => self == caller,
        }
    }

    fn is_role_of(&self, session: &Self) -> bool {
        if let Self::Aws(name) = session
            && name.contains(":assumed-role/")
            && let (Some(role), Some(session)) = (self.arn(), session.arn())
        {
            role.resource.starts_with("role/")
                && role.account == session.account
                && session.resource.split('/').nth(1) == Some(role.name())
        } else {
            false
        }
    }
}
