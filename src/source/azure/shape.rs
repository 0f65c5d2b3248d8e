//! Tells Azure's documents by their top-level keys.

use super::documents::PAGE_ITEMS;
use crate::policy::azure::Kind;
use crate::util::json::Node;

/// Keys that only an Azure document has at its top level, or in its `properties`.
const OWN_KEYS: [&str; 5] =
    ["roleDefinitionId", "assignableScopes", "nodeName", "exemptions", "pacEnvironments"];
/// The starts of the resource types that are about governance, in lower case.
const OWN_TYPES: [&str; 3] =
    ["microsoft.authorization/", "microsoft.management/", "microsoft.resources/subscriptions"];

fn member<'a>(holder: Node<'a>, name: &str) -> Option<Node<'a>> {
    holder.each_member().find(|member| member.key.eq_ignore_ascii_case(name)).map(|one| one.value)
}

/// Whether a document is an Azure object, a list or a page of them, a template, its parameters
/// or a file of EPAC.
pub fn is_azure(root: Node<'_>) -> bool {
    if let Some(items) = root.items() {
        return items.into_iter().any(is_object);
    }
    // ARM puts a page's items under `value`, and Resource Graph under `data`.
    let page = PAGE_ITEMS.into_iter().find_map(|name| root.get(name)?.items());
    match page {
        Some(items) => items.is_empty() || items.into_iter().any(is_object),
        None => {
            is_object(root)
                || (root.get("contentVersion").is_some()
                    && ["resources", "parameters"].iter().any(|name| root.get(name).is_some()))
        }
    }
}

fn is_object(object: Node<'_>) -> bool {
    let properties = member(object, "properties").filter(|nested| nested.is_object());
    let has = |name: &str| member(properties.unwrap_or(object), name).is_some();
    let resource_type =
        member(object, "type").and_then(Node::string).unwrap_or_default().to_lowercase();
    Kind::ALL.map(Kind::sign).into_iter().chain(OWN_KEYS).any(has)
        || (has("if")
            && member(object, "then").is_some_and(|then| member(then, "effect").is_some()))
        || OWN_TYPES.iter().any(|own| resource_type.starts_with(own))
        || resource_type == "/subscriptions"
}
