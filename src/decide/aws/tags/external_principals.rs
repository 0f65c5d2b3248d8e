//! The accounts, organizations, providers and tenants that a policy can let in, and which of them
//! are trusted.

use std::fmt;

use serde::Deserialize;

use super::shared_issuers::{SharedIssuer, issuer_of};
use crate::policy::aws::Principal;

/// The accounts from which Elastic Load Balancing delivers access logs, one for each older region.
const LOG_DELIVERY_ACCOUNTS: [&str; 26] = [
    "009996457667",
    "027434742980",
    "033677994240",
    "037604701340",
    "048591011584",
    "054676820928",
    "076674570225",
    "098369216593",
    "114774131450",
    "127311923021",
    "156460612806",
    "190560391635",
    "383597477331",
    "507241528517",
    "582318560864",
    "589379963580",
    "600734575887",
    "635631232127",
    "638102146993",
    "652711504416",
    "718504428378",
    "754344448648",
    "783225319266",
    "797873946194",
    "897822967062",
    "985666609251",
];

/// Who does not count as external, besides the owner: the `[trusted]` table of the settings.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trusted {
    pub accounts: Vec<String>,
    pub organizations: Vec<String>,
    /// An issuer's host, or a provider's ARN. For a shared issuer, every tenant that a policy names.
    pub providers: Vec<String>,
    pub tenants: Vec<Tenant>,
}

/// One customer of a shared issuer, written `issuer:name`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Tenant {
    issuer: String,
    name: String,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not a tenant of a shared issuer\n\
     hint: write the issuer's host, a colon and the name, as in \
     \"token.actions.githubusercontent.com:my-org\", or list a provider of your own under \
     `providers`"
)]
pub struct InvalidTenant(String);

impl TryFrom<String> for Tenant {
    type Error = InvalidTenant;

    fn try_from(text: String) -> Result<Self, InvalidTenant> {
        if let Some((host, name)) = text.split_once(':')
            && let Some(shared) = SharedIssuer::of_provider(host)
            && !name.is_empty()
            && !name.contains(['*', '/'])
        {
            return Ok(Self { issuer: shared.host.to_owned(), name: name.to_owned() });
        }
        Err(InvalidTenant(text))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExternalPrincipal<'a> {
    Account(&'a str),
    Organization(&'a str),
    /// An identity provider that is not a shared issuer.
    Provider(&'a str),
    Tenant {
        issuer: &'static str,
        name: &'a str,
    },
    /// An account or an origin access identity; the text does not tell which.
    CanonicalUser(&'a str),
}

impl<'a> ExternalPrincipal<'a> {
    /// `None` for a principal that stands for many callers, or for a service.
    pub fn of(principal: &'a Principal) -> Option<Self> {
        match principal {
            Principal::Federated(_) if is_open_to_all(principal) => None,
            Principal::Federated(name) => Some(Self::Provider(name)),
            Principal::CanonicalUser(id) => Some(Self::CanonicalUser(id)),
            Principal::Account(_) | Principal::Aws(_) => principal.account().map(Self::Account),
            Principal::Anyone | Principal::Service(_) => None,
        }
    }

    pub fn is_trusted(self, owner: Option<&str>, trusted: &Trusted) -> bool {
        let listed = |list: &[String], name: &str| list.iter().any(|entry| entry == name);
        match self {
            Self::Account(id) => {
                owner == Some(id)
                    || listed(&trusted.accounts, id)
                    || LOG_DELIVERY_ACCOUNTS.contains(&id)
            }
            Self::Organization(id) => listed(&trusted.organizations, id),
            Self::Provider(name) => {
                listed(&trusted.providers, name) || listed(&trusted.providers, issuer_of(name))
            }
            Self::Tenant { issuer, name } => {
                let is_it = |tenant: &Tenant| {
                    tenant.issuer == issuer && tenant.name.eq_ignore_ascii_case(name)
                };
                let is_its_issuer = |provider: &String| {
                    SharedIssuer::of_provider(provider).is_some_and(|shared| shared.host == issuer)
                };
                trusted.tenants.iter().any(is_it) || trusted.providers.iter().any(is_its_issuer)
            }
            Self::CanonicalUser(_) => false,
        }
    }
}

/// Whether a stranger can be the caller that `principal` names.
pub fn is_open_to_all(principal: &Principal) -> bool {
    match principal {
        Principal::Anyone => true,
        Principal::Federated(name) => name == "*" || SharedIssuer::of_provider(name).is_some(),
        Principal::Account(_)
        | Principal::Aws(_)
        | Principal::Service(_)
        | Principal::CanonicalUser(_) => false,
    }
}

impl fmt::Display for ExternalPrincipal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Account(id) => write!(f, "account {id}"),
            Self::Organization(id) => write!(f, "organization {id}"),
            Self::Provider(name) => write!(f, "provider {}", issuer_of(name)),
            Self::Tenant { issuer, name } => write!(f, "tenant {issuer}:{name}"),
            Self::CanonicalUser(id) => write!(f, "canonical user {id}"),
        }
    }
}
