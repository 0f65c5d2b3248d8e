//! Azure's files: ARM objects and lists of them, and landing zones libraries.

pub mod landing_zones;
pub mod shape;

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde_json::{Value, json};

use super::input::Input;
use crate::inventory::azure::add;
use crate::inventory::azure::{AzureInventory, Grant, Item};
use crate::inventory::{Member, Origin};
use crate::policy::azure::{Object, scope, text};

/// Azure's documents are recognised by shape.
pub fn is_azure(text: &str) -> bool {
    static SIGNS: std::sync::LazyLock<Option<aho_corasick::AhoCorasick>> =
        std::sync::LazyLock::new(|| {
            let signs = [
                "policyRule",
                "policyDefinitionId",
                "policyAssignmentId",
                "roleDefinitionId",
                "Microsoft.Management/",
                "\"then\"",
                "then:",
            ];
            aho_corasick::AhoCorasick::builder().ascii_case_insensitive(true).build(signs).ok()
        });
    let is_aws = text.contains("\"Statement\"")
        && text.contains("\"Effect\"")
        && !text.contains("\"policyRule\"");
    !is_aws && SIGNS.as_ref().is_some_and(|signs| signs.is_match(text))
}

/// One object, a list, or a page of a list.
pub fn values(input: &Input) -> Result<Vec<Value>> {
    let mut root: Value = input.parse().map_err(|error| anyhow!(error))?;
    if let Some(error) =
        crate::util::json::first_duplicate(&super::input::without_comments(&input.text))
            .filter(|_| !input.is_yaml())
    {
        bail!(error.in_place(&input.label));
    }
    if !text(&root, "nextLink").is_empty() {
        bail!(
            "{} is only one page of a list; save all of it, as `az policy … list` does",
            input.label
        );
    }
    Ok(
        match root.get_mut("value").filter(|page| page.is_array()).map(Value::take).unwrap_or(root)
        {
            Value::Array(values) => values,
            one => vec![one],
        },
    )
}

/// `resource` is the id of an object that gives none.
pub fn read(input: &Input, resource: Option<&str>) -> Result<AzureInventory> {
    let mut estate = AzureInventory::default();
    let mut is_of_use = false;
    for mut value in values(input)? {
        if let (Some(id), Some(members)) = (resource, value.as_object_mut()) {
            members.insert("id".to_owned(), id.into());
        }
        is_of_use |= add(&mut estate, value, &Origin::file(&input.label));
    }
    if !is_of_use || estate.items.values().any(|item| item.object.id.is_empty()) {
        bail!(
            "{} maps to no resource; an Azure object is placed by its \"id\", so add that, or \
             pass --resource ID",
            input.label
        );
    }
    Ok(estate)
}

/// The definitions and initiatives in a folder, to be referred to.
pub fn definitions(folder: &Path, estate: &mut AzureInventory) -> Result<()> {
    let paths = if folder.is_dir() {
        super::folder::files(folder)?.into_iter().map(|(path, _)| path).collect()
    } else {
        vec![folder.to_owned()]
    };
    for path in paths {
        let input = Input::read(&path)?;
        let objects = if is_azure(&input.text) { values(&input)? } else { Vec::new() };
        for object in objects
            .into_iter()
            .filter_map(Object::read)
            .filter(|object| object.kind <= crate::policy::azure::Kind::Initiative)
        {
            estate
                .add(Item { is_declared: false, ..Item::new(object, Origin::file(&input.label)) });
        }
    }
    Ok(())
}

/// The folder of a snapshot that holds what is in a scope.
pub fn folder_of(scope_key: &str) -> String {
    let steps = scope_key
        .split('/')
        .filter(|step| !matches!(*step, "" | "providers" | "microsoft.management"))
        .map(|step| super::folder::layout::encode(step, false) + "/");
    format!("azure/{}", if scope_key.is_empty() { "built-in/".to_owned() } else { steps.collect() })
}

/// An estate as the files of a snapshot, by path.
pub fn files(estate: &AzureInventory) -> Vec<(String, Value)> {
    let objects = estate.items.iter().map(|(key, Item { object, .. })| {
        let name = super::folder::layout::encode(key.rsplit('/').next().unwrap_or_default(), false);
        (
            format!(
                "{}{}/{name}.json",
                folder_of(&scope::key(object.scope())),
                object.kind.collection()
            ),
            object.to_json(),
        )
    });
    let mut grants = std::collections::BTreeMap::<_, Vec<_>>::new();
    for Grant { principal, role, scope, is_conditional, .. } in &estate.grants {
        let grant = json!({
            "principalId": principal,
            "roleDefinitionId": role,
            "scope": scope,
            "condition": is_conditional.then_some("(not kept)"),
        });
        grants
            .entry(format!(
                "azure/grants/{}.json",
                super::folder::layout::encode(principal.as_deref().unwrap_or_default(), false)
            ))
            .or_default()
            .push(grant);
    }
    let members = estate.tree.0.iter().map(|Member { id, name, parent }| {
        let member = json!({
            "id": id,
            "type": "Microsoft.Management/managementGroups",
            "properties": { "displayName": name, "parent": { "id": parent } },
        });
        (
            format!("azure/tree/{}.json", super::folder::layout::encode(&id.to_lowercase(), false)),
            member,
        )
    });
    objects
        .chain(grants.into_iter().map(|(path, grants)| (path, grants.into())))
        .chain(members)
        .collect()
}
