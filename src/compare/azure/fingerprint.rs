//! How fingerprints spell a role. Users store fingerprints, so this must not change.

use crate::policy::azure::roles::built_in;

/// The roles that fingerprints have by name. They have every other role by GUID, so that a longer
/// table of roles changes no fingerprint.
const NAMED_IN_FINGERPRINTS: [&str; 20] = [
    "Owner",
    "Contributor",
    "Reader",
    "User Access Administrator",
    "Monitoring Contributor",
    "Log Analytics Contributor",
    "Network Contributor",
    "Private DNS Zone Contributor",
    "Virtual Machine Contributor",
    "Security Admin",
    "SQL Security Manager",
    "SQL DB Contributor",
    "Storage Account Contributor",
    "Backup Contributor",
    "Tag Contributor",
    "Key Vault Contributor",
    "Managed Identity Operator",
    "Managed Identity Contributor",
    "Azure Connected Machine Resource Administrator",
    "Website Contributor",
];

pub fn role_label(guid: &str) -> &str {
    let name = built_in(guid).map(|role| role.name.as_str());
    name.filter(|name| NAMED_IN_FINGERPRINTS.contains(name)).unwrap_or(guid)
}
