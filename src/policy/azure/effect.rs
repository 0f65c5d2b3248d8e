//! What a rule does to a resource, and the order of strength that poldrift gives effects.

use std::fmt;

use serde_json::Value;

use super::strings::is_expression;

/// Stands for the effect of a definition that no source holds.
const UNREAD: &str = "its effect";

/// An assignment's `enforcementMode`, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Enforcement {
    DoNotEnforce,
    /// Enforced only in the scopes that have enrolled.
    Enroll,
    Default,
}

impl Enforcement {
    pub fn parse(mode: &str) -> Self {
        match mode.to_lowercase().as_str() {
            "donotenforce" => Self::DoNotEnforce,
            "enroll" => Self::Enroll,
            _ => Self::Default,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    /// Azure's name in lower case, or an expression. Azure adds effects, so this is no enum.
    pub name: String,
    pub enforcement: Enforcement,
}

impl Effect {
    pub fn new(written: &Value, enforcement: Enforcement) -> Self {
        let name = written.as_str().unwrap_or(UNREAD);
        let name = if is_expression(name) { name.to_owned() } else { name.to_lowercase() };
        Self { name, enforcement }
    }

    /// Whether this effect is as strong as `other`. Azure documents no ranking, so this one is ours.
    pub fn is_at_least(&self, other: &Self) -> bool {
        let is_stronger = matches!(
            (self.name.as_str(), other.name.as_str()),
            ("deny" | "modify" | "append", "audit") | ("deployifnotexists", "auditifnotexists")
        );
        (is_stronger || self.name == other.name) && self.enforcement >= other.enforcement
    }

    /// Whether the effect changes resources through the assignment's identity.
    pub fn remediates(&self) -> bool {
        matches!(self.name.as_str(), "deployifnotexists" | "modify")
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelled = ["auditIfNotExists", "deployIfNotExists", "denyAction", "addToNetworkGroup"]
            .into_iter()
            .find(|name| name.eq_ignore_ascii_case(&self.name));
        let remark = match self.enforcement {
            Enforcement::DoNotEnforce => " (not enforced)",
            Enforcement::Enroll => " (where enrolled)",
            Enforcement::Default => "",
        };
        write!(f, "{}{remark}", spelled.unwrap_or(&self.name))
    }
}
