//! Azure roles: their ids and names.

/// The built-in roles that policies mostly list. Terraform may give a role only by name.
const BUILT_IN: [(&str, &str); 20] = [
    ("8e3af657-a8ff-443c-a75c-2fe8c4bcb635", "Owner"),
    ("b24988ac-6180-42a0-ab88-20f7382dd24c", "Contributor"),
    ("acdd72a7-3385-48ef-bd42-f606fba81ae7", "Reader"),
    ("18d7d88d-d35e-4fb5-a5c3-7773c20a72d9", "User Access Administrator"),
    ("749f88d5-cbae-40b8-bcfc-e573ddc772fa", "Monitoring Contributor"),
    ("92aaf0da-9dab-42b6-94a3-d43ce8d16293", "Log Analytics Contributor"),
    ("4d97b98b-1d4f-4787-a291-c67834d212e7", "Network Contributor"),
    ("b12aa53e-6015-4669-85d0-8515ebb3ae7f", "Private DNS Zone Contributor"),
    ("9980e02c-c2be-4d73-94e8-173b1dc7cf3c", "Virtual Machine Contributor"),
    ("fb1c8493-542b-48eb-b624-b4c8fea62acd", "Security Admin"),
    ("056cd41c-7e88-42e1-933e-88ba6a50c9c3", "SQL Security Manager"),
    ("9b7fa17d-e63e-47b0-bb0a-15c516ac86ec", "SQL DB Contributor"),
    ("17d1049b-9a84-46fb-8f53-869881c3d3ab", "Storage Account Contributor"),
    ("5e467623-bb1f-42f4-a55d-6e525e11384b", "Backup Contributor"),
    ("4a9ae827-6dc8-4573-8ac7-8239d42aa03f", "Tag Contributor"),
    ("f25e0fa2-a7c8-4377-a976-54943a77a395", "Key Vault Contributor"),
    ("f1a07417-d97a-45cb-824c-7a7467783830", "Managed Identity Operator"),
    ("e40ec5ca-96e0-45a2-b4ff-59039f2c2b59", "Managed Identity Contributor"),
    ("cd570a14-e51a-42ad-bac8-bafd67325302", "Azure Connected Machine Resource Administrator"),
    ("de139f84-1756-47ae-9be6-808fbbe84772", "Website Contributor"),
];

/// Read under a subscription, a role's id gains a prefix, so only its end counts.
pub fn guid(id: &str) -> String {
    id.trim_end_matches('/').rsplit('/').next().unwrap_or(id).to_lowercase()
}

pub fn named(name: &str) -> Option<String> {
    BUILT_IN
        .iter()
        .find(|(_, own)| own.eq_ignore_ascii_case(name))
        .map(|(guid, _)| (*guid).to_owned())
}

pub fn name(guid: &str) -> &str {
    BUILT_IN.iter().find(|(own, _)| *own == guid).map_or(guid, |(_, name)| name)
}
