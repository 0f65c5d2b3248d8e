//! The accounts, organizations and identity providers that statements let in by name.

use serde::Deserialize;

use super::caller_conditions;
use super::caller_conditions::Holds;
use crate::policy::aws::arn::is_account_id;
use crate::policy::aws::{Effect, Key, Matcher, Principal, Statement, Test};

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

/// The outsiders that do not count as external, besides the owner.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trusted {
    pub accounts: Vec<String>,
    pub organizations: Vec<String>,
    /// An issuer's host, or a provider's ARN.
    pub providers: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExternalPrincipal<'a> {
    Account(&'a str),
    Organization(&'a str),
    Provider(&'a str),
    /// An account or an origin access identity; the text does not tell which.
    CanonicalUser(&'a str),
}

impl ExternalPrincipal<'_> {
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
                listed(&trusted.providers, name)
                    || listed(&trusted.providers, caller_conditions::issuer_of(name))
            }
            Self::CanonicalUser(_) => false,
        }
    }

    pub fn of_principal(principal: &Principal) -> Option<ExternalPrincipal<'_>> {
        match principal {
            Principal::Federated(name) => Some(ExternalPrincipal::Provider(name)),
            Principal::CanonicalUser(id) => Some(ExternalPrincipal::CanonicalUser(id)),
            _ => principal.account().map(ExternalPrincipal::Account),
        }
    }

    pub fn of_entry<'a>(key: &Key, entry: &'a Matcher) -> Option<ExternalPrincipal<'a>> {
        let holds = caller_conditions::holds(key.id())?;
        let bytes = entry.template()?.0.bytes();
        let field = |separator: u8, index| {
            str::from_utf8(bytes.split(|&byte| byte == separator).nth(index)?).ok()
        };
        match holds {
            Holds::Account => {
                field(b':', 0).filter(|id| is_account_id(id)).map(ExternalPrincipal::Account)
            }
            Holds::Arn => {
                field(b':', 4).filter(|id| is_account_id(id)).map(ExternalPrincipal::Account)
            }
            Holds::Organization => field(b'/', 0).map(ExternalPrincipal::Organization),
            _ => None,
        }
    }
}

impl std::fmt::Display for ExternalPrincipal<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Account(id) => write!(f, "account {id}"),
            Self::Organization(id) => write!(f, "organization {id}"),
            Self::Provider(name) => write!(f, "provider {}", caller_conditions::issuer_of(name)),
            Self::CanonicalUser(id) => write!(f, "canonical user {id}"),
        }
    }
}

/// Each outsider that `statement` names, and whether it is named to be let in: in an Allow, or as an
/// exception to a Deny.
pub fn named_by(statement: &Statement) -> impl Iterator<Item = (ExternalPrincipal<'_>, bool)> {
    let welcomes = |negated: bool| (statement.effect == Effect::Allow) != negated;
    let principals = statement.principal.iter().flat_map(move |principal| {
        principal.entries.iter().filter_map(move |entry| {
            Some((ExternalPrincipal::of_principal(entry)?, welcomes(principal.negated)))
        })
    });
    let conditions = statement.conditions.iter().flat_map(move |condition| {
        let (values, negated) = match &condition.test {
            Test::Values { values, negated, .. } => (&values[..], *negated),
            _ => (&[][..], false),
        };
        values.iter().filter_map(move |entry| {
            Some((ExternalPrincipal::of_entry(&condition.key, entry)?, welcomes(negated)))
        })
    });
    principals.chain(conditions)
}
