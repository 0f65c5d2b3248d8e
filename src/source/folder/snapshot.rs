//! An inventory as the files of a snapshot: the reverse of reading a folder.

use std::collections::{BTreeMap, BTreeSet};

use super::manifest::{Failure, FileRecord, Manifest};
use super::{layout, manifest};
use crate::inventory::Inventory;
use crate::inventory::aws::AwsInventory;
use crate::inventory::aws::{Area, Claim, Content, Entry, Route, Target};
use crate::policy::aws::Policy;
use crate::source::layout::Part;
use crate::util::json::pretty;

pub struct Snapshot {
    pub manifest: Manifest,
    /// By path, with `/` between components.
    pub files: BTreeMap<String, String>,
}

impl Snapshot {
    /// `is_whole` unless the listings were cut down by name, so that they prove no absence.
    pub fn of(inventory: &Inventory, taken_at: String, is_whole: bool) -> Self {
        let AwsInventory { home, principal_ids, route, .. } = &inventory.aws;
        let manifest = Manifest {
            version: manifest::VERSION,
            taken_at,
            home: home.clone(),
            principal_ids: principal_ids.clone(),
            route: route.clone().filter(Route::leads_further),
            ..Manifest::default()
        };
        let mut snapshot = Self { manifest, files: BTreeMap::new() };
        for (area, error) in inventory.aws.listed.iter().flatten() {
            match error {
                Some(error) => snapshot.manifest.failed.push(Failure {
                    area: area.clone(),
                    name: None,
                    error: error.clone(),
                }),
                None if is_whole => snapshot.manifest.covered.push(area.clone()),
                None => {}
            }
        }
        let referred: BTreeSet<_> = inventory
            .aws
            .declared()
            .flat_map(|(_, entry)| entry.content.references())
            .map(|(target, _)| target)
            .collect();
        let kept: Vec<_> = inventory
            .aws
            .entries
            .iter()
            .filter(|(target, entry)| entry.claim != Claim::Reference || referred.contains(*target))
            .collect();
        let spellings = count_spellings(
            kept.iter().map(|(target, _)| layout::path(target, &Part::Whole, [false; 2])),
        );
        for (target, entry) in kept {
            let has_twin =
                spellings[&layout::path(target, &Part::Whole, [false; 2]).to_lowercase()] > 1;
            match parts(&entry.content) {
                Ok(parts) => snapshot.add_target(target, entry, has_twin, parts),
                Err(error) => snapshot.manifest.failed.push(Failure {
                    area: Area::of(target),
                    name: Some(target.name.to_string()),
                    error,
                }),
            }
        }
        snapshot.manifest.azure.clone_from(&inventory.azure.coverage);
        for (path, value) in crate::source::azure::snapshot::files(&inventory.azure) {
            snapshot.add(path, pretty(&value), FileRecord::default());
        }
        if !inventory.aws.tree.is_empty() {
            snapshot.add(
                layout::TREE.to_owned(),
                pretty(&inventory.aws.tree),
                FileRecord::default(),
            );
        }
        snapshot
    }

    fn add_target(
        &mut self,
        target: &Target,
        entry: &Entry,
        has_twin: bool,
        parts: Vec<(Part, String)>,
    ) {
        let inline_name =
            |part: &Part| if let Part::Inline(name) = part { Some(name.clone()) } else { None };
        let spellings = count_spellings(parts.iter().filter_map(|(part, _)| inline_name(part)));
        let arn = entry
            .arn
            .clone()
            .filter(|arn| Some(arn) != target.arn(self.manifest.home.partition()).as_ref());
        for (part, text) in
            parts.into_iter().filter(|(part, _)| part.belongs_to(target.target_type))
        {
            let inline_has_twin =
                inline_name(&part).is_some_and(|name| spellings[&name.to_lowercase()] > 1);
            let record = FileRecord {
                arn: arn.clone(),
                aws_owned: entry.aws_owned,
                tags: if part == Part::Attached { entry.tags.as_deref().cloned() } else { None },
                known_as: entry.known_as.clone(),
                ..FileRecord::default()
            };
            self.add(layout::path(target, &part, [has_twin, inline_has_twin]), text, record);
        }
    }

    /// The AWS targets that have a file.
    pub fn targets(&self) -> BTreeSet<Target> {
        self.files.keys().filter_map(|path| Some(layout::parse(path)?.0)).collect()
    }

    /// Returns the file's text.
    pub fn remove(&mut self, path: &str) -> Option<String> {
        self.manifest.files.remove(path);
        self.files.remove(path)
    }

    pub fn add(&mut self, path: String, text: String, record: FileRecord) {
        self.manifest
            .files
            .insert(path.clone(), FileRecord { sha256: manifest::checksum(&text), ..record });
        self.files.insert(path, text);
    }
}

fn count_spellings(names: impl Iterator<Item = String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name.to_lowercase()).or_default() += 1;
    }
    counts
}

/// Indented, unless that would change a number's digits or lose a repeated key.
fn policy_text(content: &Content) -> Result<String, String> {
    match content {
        Content::Policy(document) => {
            let value: serde_json::Value = serde_json::from_str(&document.text)
                .map_err(|_| "the live policy is not JSON".to_owned())?;
            let indented = pretty(&value);
            let [before, after] = [&*document.text, &indented]
                .map(|text| Policy::parse(text, None).ok().map(|policy| policy.digest()));
            Ok(if before == after { indented } else { format!("{}\n", &*document.text) })
        }
        Content::ReadFailed(error) => Err(error.clone()),
        _ => Ok("null\n".to_owned()),
    }
}

/// The text of each file that holds a part of `content`, or why it could not be read.
pub(super) fn parts(content: &Content) -> Result<Vec<(Part, String)>, String> {
    let names = |targets: &mut dyn Iterator<Item = &Target>| {
        pretty(&targets.map(|target| target.name.as_str()).collect::<Vec<_>>())
    };
    let whole = match content {
        Content::Missing => return Ok(Vec::new()),
        Content::Identity(identity) => {
            let mut parts = vec![
                (
                    Part::Attached,
                    pretty(&identity.attached.items.values().flatten().collect::<Vec<_>>()),
                ),
                (Part::Boundary, pretty(&identity.boundary.items.values().flatten().next())),
                (Part::Groups, names(&mut identity.groups.items.keys())),
            ];
            for (name, policy) in &identity.inline.items {
                parts.push((Part::Inline(name.clone()), policy_text(policy)?));
            }
            return Ok(parts);
        }
        Content::BucketAccess(access) => pretty(access),
        Content::OidcClients(clients) => pretty(clients),
        Content::Openings(openings) => {
            pretty(&Vec::from_iter(openings.set.items.keys().map(|opening| opening.stored())))
        }
        Content::Guardrails(guardrails) => names(&mut guardrails.attached.items.keys()),
        policy => policy_text(policy)?,
    };
    Ok(vec![(Part::Whole, whole)])
}
