//! Reads a cloud assembly, the folder that `cdk synth` writes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::app::{App, Files, Stack};
use super::template::{Template, members, one_or_many};
use crate::inventory::aws::Environment;
use crate::source::input::{Input, label};
use crate::util::Problem;

pub const MANIFEST: &str = "manifest.json";
/// The lookups whose results say where something runs, and never who has access.
const HARMLESS_LOOKUPS: [&str; 3] =
    ["ami", "availability-zones", "endpoint-service-availability-zones"];
const MAX_STAGE_DEPTH: usize = 16;
const SYNTHESIZE_AGAIN: &str = "run `cdk synth` again";

pub fn read(folder: &Path) -> Result<App, Problem> {
    let mut app = App::new(label(folder));
    add_stage(&mut app, folder, &mut Vec::new())?;
    Ok(app)
}

/// `above` has the folders of the stages that this one is in.
fn add_stage(app: &mut App, folder: &Path, above: &mut Vec<PathBuf>) -> Result<(), Problem> {
    let input = Input::read(&folder.join(MANIFEST))?;
    let real = folder.canonicalize().map_err(|error| Problem::read(folder.display(), error))?;
    if above.contains(&real) || above.len() > MAX_STAGE_DEPTH {
        return Err(Problem::about(&input.label, "is a stage of itself", SYNTHESIZE_AGAIN));
    }
    let manifest: Value = input.parse()?;
    ensure_looked_up(&manifest, &input.label)?;
    above.push(real);
    let file = |id: &str, artifact: &Value, property: &str| {
        let name = artifact["properties"][property].as_str().ok_or_else(|| {
            Problem::at(
                &input.label,
                format!("the artifact {id} has no {property}"),
                SYNTHESIZE_AGAIN,
            )
        })?;
        Ok::<_, Problem>(folder.join(name))
    };
    let artifacts = |wanted: &'static str| {
        members(&manifest["artifacts"]).filter(move |(_, artifact)| artifact["type"] == wanted)
    };
    let mut assets = BTreeMap::new();
    for (id, artifact) in artifacts("cdk:asset-manifest") {
        // Without its list of assets, a nested stack is still found by its metadata, or reported.
        let Ok(listed) = Input::read(&file(id, artifact, "file")?) else { continue };
        for (hash, asset) in members(&listed.parse::<Value>()?["files"]) {
            assets.extend(
                asset["source"]["path"].as_str().map(|path| (hash.clone(), folder.join(path))),
            );
        }
    }
    for (id, artifact) in artifacts("aws:cloudformation:stack") {
        let path = file(id, artifact, "templateFile")?;
        let name = artifact["properties"]["stackName"].as_str().unwrap_or(id);
        // Stacks in different environments may have one name.
        let is_taken = app.stacks().any(|(_, other)| other.key == name);
        let key = if is_taken { format!("{name}.{id}") } else { name.to_owned() };
        let template = Rc::new(Template::parse(&Input::read(&path)?)?);
        let stack = Stack {
            environment: environment(&artifact["environment"]),
            ..Stack::new(key, Some(name.to_owned()), template)
        };
        app.add_file(stack, &Files { path: &path, assets: &assets })?;
    }
    for (id, artifact) in artifacts("cdk:cloud-assembly") {
        add_stage(app, &file(id, artifact, "directoryName")?, above)?;
    }
    above.pop();
    Ok(())
}

/// Without credentials the CDK puts dummy values in the place of lookups, and lists those.
fn ensure_looked_up(manifest: &Value, label: &str) -> Result<(), Problem> {
    let missing = one_or_many(&manifest["missing"]).iter();
    let mut providers = missing.map(|lookup| lookup["provider"].as_str().unwrap_or("a value"));
    match providers.find(|provider| !HARMLESS_LOOKUPS.contains(provider)) {
        Some(provider) => Err(Problem::about(
            label,
            format!("was synthesized with dummy values, since a lookup was not made ({provider})"),
            "run `cdk synth` with credentials, or commit cdk.context.json",
        )),
        None => Ok(()),
    }
}

/// Reads `aws://ACCOUNT/REGION`.
fn environment(text: &Value) -> Environment {
    let parts = text.as_str().and_then(|text| text.strip_prefix("aws://")?.split_once('/'));
    let Some((account, region)) = parts else { return Environment::default() };
    Environment {
        account: (account != "unknown-account").then(|| account.to_owned()),
        region: (region != "unknown-region").then(|| region.to_owned()),
    }
}
