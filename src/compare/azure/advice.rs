//! Says how to close the gaps in an identity's roles: with a Terraform block, or an `az` command.

use std::collections::BTreeSet;

use super::context::Context;
use crate::inventory::aws::PLACEHOLDER;
use crate::inventory::azure::Item;
use crate::policy::azure::needs::Need;
use crate::policy::azure::{scope, text};
use crate::util::Which;
use crate::util::text::shell_quoted;

/// The notes name this many gaps. The finding's `second` has them all.
const MAX_NAMED_GAPS: usize = 8;

pub fn notes(cx: &Context<'_>, assignment: &Item, missing: &BTreeSet<Need>) -> Vec<String> {
    let mut notes = Vec::new();
    if !assignment.object.has_identity() {
        notes.push(
            "the assignment has no identity, and so cannot remediate\nhint: give the assignment an identity with these roles".to_owned(),
        );
    }
    for need in missing.iter().take(MAX_NAMED_GAPS) {
        let role = cx.role_name(Which::Second, Some(&need.role));
        let remedy = match &assignment.origin.address {
            Some(address) => terraform_block(assignment, address, need, &role),
            None => az_command(assignment, need),
        };
        notes.push(format!("{role} is not granted at {}\n{remedy}", need.scope));
    }
    if missing.len() > MAX_NAMED_GAPS {
        notes.push(format!(
            "… and {} more; --format json has them all",
            missing.len() - MAX_NAMED_GAPS
        ));
    }
    notes
}

fn az_command(assignment: &Item, need: &Need) -> String {
    let principals = assignment.object.principals();
    let principal = principals.first().map_or("PRINCIPAL-ID", String::as_str);
    let [principal, role, place] = [principal, &need.role, &need.scope].map(shell_quoted);
    format!(
        "az role assignment create --assignee-object-id {principal} --assignee-principal-type \
         ServicePrincipal --role {role} --scope {place}"
    )
}

/// A Terraform string in which nothing is interpolated.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace("${", "$${").replace("%{", "%%{")
}

/// A resource's address as its own module writes it.
fn local_address(address: &str) -> &str {
    let start = address.rfind(".azurerm_").or(address.rfind(".azapi_"));
    start.map_or(address, |dot| &address[dot + 1..])
}

fn terraform_block(assignment: &Item, address: &str, need: &Need, role_name: &str) -> String {
    let own_identity = format!("{}.identity[0].principal_id", local_address(address));
    let identity_type = text(assignment.object.get("identity"), "type");
    let user_assigned =
        assignment.principals.iter().rfind(|name| name.contains('.') && *name != address);
    let principal = match (user_assigned, assignment.object.principals().first()) {
        _ if identity_type.eq_ignore_ascii_case("SystemAssigned") => own_identity,
        (Some(identity), _) => format!("{}.principal_id", local_address(identity)),
        (None, Some(id)) => quoted(id),
        (None, None) => own_identity,
    };
    // The id of a new resource ends in a placeholder that names the resource.
    let place = match need.scope.strip_suffix(PLACEHOLDER) {
        Some(start) if start.ends_with(".id") => local_address(scope::name(start)).to_owned(),
        _ => quoted(&need.scope),
    };
    // Blocks that are added one after another must not share a name.
    let name = [
        &assignment.object.name,
        role_name,
        scope::name(&need.scope).trim_end_matches(PLACEHOLDER),
    ]
    .join("_");
    let name = name.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let role = quoted(&format!("/providers/Microsoft.Authorization/roleDefinitions/{}", need.role));
    [
        format!("resource \"azurerm_role_assignment\" \"remediate_{name}\" {{"),
        format!("  scope              = {place}"),
        format!("  role_definition_id = {role}"),
        format!("  principal_id       = {principal}"),
        "}".to_owned(),
    ]
    .join("\n")
}
