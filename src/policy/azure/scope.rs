//! Scopes: management groups, subscriptions, resource groups and resources.

const GROUPS: &str = "/providers/microsoft.management/managementgroups/";

/// In lower case, with no slash at the end. The tenant's root, `/`, becomes empty.
pub fn key(scope: &str) -> String {
    let key = scope.trim_end_matches('/').to_lowercase();
    // A subscription may be written under its resource provider.
    key.strip_prefix("/providers/microsoft.subscription").map_or(key.clone(), str::to_owned)
}

/// The last step of an id.
pub fn name(id: &str) -> &str {
    id.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

pub fn of_group(name: &str) -> String {
    format!("/providers/Microsoft.Management/managementGroups/{name}")
}

pub fn of_subscription(id: &str) -> String {
    format!("/subscriptions/{id}")
}

pub fn is_guid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|letter| letter == '-' || letter.is_ascii_hexdigit())
}

/// The scope that a user means by a full id, a subscription's GUID or a management group's name.
pub fn from_short_form(given: &str) -> String {
    if given.starts_with('/') {
        given.trim_end_matches('/').to_owned()
    } else if is_guid(given) {
        of_subscription(given)
    } else {
        of_group(given)
    }
}

/// Whether a key is that of a resource group or a resource.
pub fn is_below_subscription(key: &str) -> bool {
    key.strip_prefix("/subscriptions/").is_some_and(|rest| rest.contains('/'))
}

/// The name of the management group that a key is.
pub fn group(key: &str) -> Option<&str> {
    key.strip_prefix(GROUPS).filter(|name| !name.contains('/'))
}

/// The id of the subscription that a key is in.
pub fn subscription(key: &str) -> Option<&str> {
    key.strip_prefix("/subscriptions/")?.split('/').next()
}

/// Whether the ids alone show that `inner` is `outer` or lies below it.
pub fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Azure takes `East US 2` for `eastus2`.
pub fn location(name: &str) -> String {
    name.to_lowercase().replace(' ', "")
}
