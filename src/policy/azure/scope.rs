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
