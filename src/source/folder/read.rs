//! Reads every file of a folder. Each is placed, reported, or shown to hold no policy.

use std::collections::BTreeSet;
use std::path::Path;

use super::manifest::{self, Manifest};
use super::slot;
use super::strays::Stray;
use crate::inventory::aws::{Claim, Content, Entry, Target};
use crate::inventory::{Inventory, Origin};
use crate::source::azure::{self, landing_zones};
use crate::source::detect::{self, Format};
use crate::source::file::many_targets;
use crate::source::input::{Input, label};
use crate::source::layout::{self, Part};
use crate::source::options::{Options, Trust};
use crate::source::{template, walk};
use crate::util::Problem;
use crate::util::text::some_of;

pub fn read(folder: &Path, options: &Options) -> Result<Inventory, Problem> {
    read_files(folder, options, None)
}

/// Of a snapshot, reads only the targets that `is_needed` picks and those that they refer to.
pub fn read_part(
    folder: &Path,
    options: &Options,
    is_needed: &dyn Fn(&Target) -> bool,
) -> Result<Inventory, Problem> {
    read_files(folder, options, Some(is_needed))
}

fn read_files(
    folder: &Path,
    options: &Options,
    is_needed: Option<&dyn Fn(&Target) -> bool>,
) -> Result<Inventory, Problem> {
    let name = folder.display();
    if folder.join(manifest::PENDING).exists() {
        return Err(Problem::about(
            format!("a pull into {name}"),
            "was interrupted",
            format!("finish it with `poldrift pull {name}`"),
        ));
    }
    let manifest = Manifest::read(folder)?;
    if manifest.is_none() && landing_zones::is_library(folder) {
        tracing::info!("{name} is taken for a landing zones library");
        let azure = landing_zones::expand(&[folder], &options.azure.landing_zones)?;
        return Ok(Inventory { azure, ..Inventory::default() });
    }
    tracing::info!(
        "{name} is taken for a {}",
        if manifest.is_some() { "snapshot" } else { "policy folder" }
    );
    let mut reader = Reader {
        options,
        manifest,
        inventory: Inventory::default(),
        azure_files: Vec::new(),
        strays: Vec::new(),
        from_terraform: None,
        edits: Vec::new(),
    };
    let files = walk::all_files(folder)?;
    let mut put_off = Vec::new();
    for (path, relative) in &files {
        if let Some(is_needed) = is_needed
            && reader.manifest.is_some()
            && let Some((target, _)) = layout::parse(relative)
            && !is_needed(&target)
        {
            put_off.push((target, path, relative));
        } else if relative != manifest::FILE_NAME && options.mapping_of(path).is_none() {
            reader.add_file(path, relative);
        }
    }
    // A user refers to groups, and those refer to policies.
    while !put_off.is_empty() {
        let entries = reader.inventory.aws.entries.values();
        let referred: BTreeSet<_> =
            entries.flat_map(|entry| entry.content.references()).map(|(own, _)| own).collect();
        let next: Vec<_> = put_off.extract_if(.., |(own, ..)| referred.contains(own)).collect();
        if next.is_empty() {
            break;
        }
        for (_, path, relative) in next {
            reader.add_file(path, relative);
        }
    }
    let present: BTreeSet<_> = files.iter().map(|(_, relative)| relative).collect();
    for relative in reader.manifest.iter().flat_map(|manifest| manifest.files.keys()) {
        if !present.contains(relative) {
            reader.edits.push((relative.clone(), Edit::Lost));
        }
    }
    Ok(reader.finish(folder))
}

/// How a file of a snapshot differs from what the manifest lists.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    Changed,
    Lost,
    Added,
}

struct Reader<'a> {
    options: &'a Options,
    manifest: Option<Manifest>,
    inventory: Inventory,
    /// Each with its path within the folder. They are read together at the end.
    azure_files: Vec<(Input, String)>,
    strays: Vec<Stray>,
    /// The documents that the folder's plans and states declare, if it has any of those.
    from_terraform: Option<Vec<Content>>,
    /// By path within the folder.
    edits: Vec<(String, Edit)>,
}

impl Reader<'_> {
    fn add_file(&mut self, path: &Path, relative: &str) {
        if !walk::is_json(path) && !walk::is_yaml(path) {
            return self.strays.extend(Stray::of_other_file(path, relative));
        }
        let label = label(path);
        let input = Input::read(path);
        let is_as_pulled =
            input.as_ref().is_ok_and(|input| self.check_against_manifest(input, relative));
        let outcome = match (layout::parse(relative), input) {
            // A Terragrunt unit may well be called `s3`, so a plan can be in a slot.
            (Some(_), Ok(input))
                if !is_as_pulled && let Some(format) = detect::terraform(&input) =>
            {
                self.add_document(&input, format, path)
            }
            (Some((target, part)), input) => {
                return self.add_slot(target, &part, input, &label, relative, is_as_pulled);
            }
            (None, Ok(input)) if layout::split_account(relative).0 == layout::TREE => {
                input.parse().map(|tree| self.inventory.aws.tree.unite(tree))
            }
            (None, input) => input.and_then(|input| match detect::format(&input) {
                format
                    if matches!(format, Format::Azure)
                        || (matches!(format, Format::Other) && azure::is_companion(path)) =>
                {
                    self.azure_files.push((input, relative.to_owned()));
                    Ok(())
                }
                format => self.add_document(&input, format, path),
            }),
        };
        if let Err(problem) = outcome {
            self.inventory.faults.push((label, problem.to_string()));
        }
    }

    /// Returns whether the file is one that `pull` wrote, unchanged. Records it if it is edited.
    fn check_against_manifest(&mut self, input: &Input, relative: &str) -> bool {
        let Some(manifest) = &self.manifest else { return false };
        match manifest.files.get(relative) {
            Some(record) if record.matches(&input.text) => return true,
            Some(_) => self.edits.push((relative.to_owned(), Edit::Changed)),
            None if layout::parse(relative).is_some() => {
                self.edits.push((relative.to_owned(), Edit::Added))
            }
            None => {}
        }
        false
    }

    fn add_slot(
        &mut self,
        target: Target,
        part: &Part,
        input: Result<Input, Problem>,
        label: &str,
        relative: &str,
        is_as_pulled: bool,
    ) {
        tracing::debug!("{label} is placed by its path, as a {}", target.target_type.row().noun);
        let content = input.and_then(|input| {
            // What was pulled is no template, whatever it looks like.
            let input = if is_as_pulled {
                input
            } else {
                template::render(input, &self.options.variables)?
            };
            slot::content(&input, &target, part)
        });
        let mut entry = Entry::from(content.unwrap_or_else(Content::from));
        entry.origin = Origin::file(if target.target_type.is_identity() {
            identity_folder(label, part)
        } else {
            label.to_owned()
        });
        if let Some(record) =
            self.manifest.as_ref().and_then(|manifest| manifest.files.get(relative))
        {
            (entry.arn, entry.aws_owned) = (record.arn.clone(), record.aws_owned);
            entry.known_as.clone_from(&record.known_as);
            entry.tags.clone_from(&record.tags);
        }
        if target.is_aws_managed() {
            entry.claim = Claim::Reference;
        } else if is_as_pulled && target.target_type.guardrail().is_some() {
            // Nobody chose this list, so it does not outrank a `[[guardrails]]` rule.
            entry.claim = Claim::Inline;
        }
        self.inventory.aws.declare(target, entry);
    }

    /// Adds a JSON or YAML file that its path does not place.
    fn add_document(&mut self, input: &Input, format: Format, path: &Path) -> Result<(), Problem> {
        if matches!(format, Format::Plan | Format::State) {
            self.from_terraform.get_or_insert_default();
        }
        if let Some(declared) = many_targets(input, &format, self.options) {
            let declared = declared?;
            if let (Format::Plan | Format::State, Some(documents)) =
                (format, &mut self.from_terraform)
            {
                for entry in declared.aws.entries.values() {
                    entry.content.each_document(&mut |document| {
                        documents.push(Content::Policy(document.clone()))
                    });
                }
            }
            self.inventory.unite(declared);
            return Ok(());
        }
        match format {
            Format::Unparsed(problem) if walk::is_json(path) => return Err(problem),
            format => self.strays.extend(Stray::of_document(input, &format, walk::is_json(path))),
        }
        Ok(())
    }

    fn finish(mut self, folder: &Path) -> Inventory {
        self.inventory.unite(azure::read_folder(self.azure_files, &self.options.azure));
        for stray in self.strays {
            stray.report(self.from_terraform.as_deref(), &mut self.inventory);
        }
        if let Some(manifest) = self.manifest {
            manifest.apply(&mut self.inventory);
        }
        let mut named = Vec::new();
        for (relative, edit) in self.edits {
            match (self.options.trust, edit) {
                (Trust::Declared, _) => {}
                (Trust::Either, _) | (Trust::Live, Edit::Added) => named.push(relative),
                (Trust::Live, Edit::Changed) => {
                    disbelieve(folder, &relative, "has changed", &mut self.inventory)
                }
                (Trust::Live, Edit::Lost) => {
                    disbelieve(folder, &relative, "is gone", &mut self.inventory)
                }
            }
        }
        if !named.is_empty() {
            self.inventory.warnings.push(format!(
                "{} is not as `pull` wrote it, so it may not show the cloud; these files were \
                 changed, added or removed: {}",
                folder.display(),
                some_of(&named)
            ));
        }
        self.inventory
    }
}

/// Makes an error of a file that no longer shows what the cloud held, and of its target.
fn disbelieve(folder: &Path, relative: &str, what_happened: &str, inventory: &mut Inventory) {
    let file = label(&folder.join(relative));
    let error = format!(
        "{file} {what_happened} since the snapshot was taken, so what the cloud held is not known; \
         restore the file, or pull again with --force"
    );
    if let Some((target, _)) = layout::parse(relative) {
        let unread = Content::ReadFailed(format!("the snapshot's file {relative} {what_happened}"));
        inventory.aws.entries.insert(target, Entry { claim: Claim::Reference, ..unread.into() });
    }
    inventory.faults.push((file, error));
}

fn identity_folder(file: &str, part: &Part) -> String {
    let levels = if matches!(part, Part::Inline(_)) { 2 } else { 1 };
    Path::new(file)
        .ancestors()
        .nth(levels)
        .map_or_else(|| file.to_owned(), |folder| folder.display().to_string())
}
