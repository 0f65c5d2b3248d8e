//! Reads the files of a folder. Each is placed, reported, or shown to hold no policy.

use std::path::Path;

use super::records::Record;
use super::slot;
use super::strays::Stray;
use crate::inventory::aws::{Claim, Content, Entry, Target};
use crate::inventory::{Inventory, Origin};
use crate::source::detect::{self, Format};
use crate::source::file::many_targets;
use crate::source::input::{Input, label};
use crate::source::layout::{self, Part};
use crate::source::options::{Options, Trust};
use crate::source::walk::{self, Found};
use crate::source::{azure, template};
use crate::util::text::some_of;
use crate::util::{Problem, threads};

/// What some of a folder's files hold.
#[derive(Default)]
pub struct Contents {
    pub inventory: Inventory,
    /// Whether a file names AWS targets by itself, as a plan does. Those may be in any account.
    pub names_own_targets: bool,
    /// Each with its path within the folder. They are read together at the end.
    azure_files: Vec<(Input, String)>,
    strays: Vec<Stray>,
    /// The documents that the folder's plans and states declare, if it has any of those.
    from_terraform: Option<Vec<Content>>,
    /// By path within the folder.
    edits: Vec<(String, Edit)>,
}

/// How a file of a snapshot differs from what the manifest lists.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    Changed,
    Lost,
    Added,
}

impl Contents {
    /// Unites neighbours until one is left, so that no entry is moved more than a few times.
    pub(super) fn united(mut all: Vec<Self>) -> Self {
        while all.len() > 1 {
            let mut rest = all.into_iter();
            let mut pairs = Vec::new();
            while let Some(first) = rest.next() {
                pairs.push((first, rest.next().unwrap_or_default()));
            }
            all = threads::map(pairs, |(first, second)| first.with(second));
        }
        all.pop().unwrap_or_default()
    }

    fn with(mut self, other: Self) -> Self {
        self.inventory.unite(other.inventory);
        self.names_own_targets |= other.names_own_targets;
        self.azure_files.extend(other.azure_files);
        self.strays.extend(other.strays);
        if let Some(documents) = other.from_terraform {
            self.from_terraform.get_or_insert_default().extend(documents);
        }
        self.edits.extend(other.edits);
        self
    }

    pub(super) fn finish(mut self, folder: &Path, options: &Options) -> Inventory {
        self.inventory.unite(azure::read_folder(self.azure_files, &options.azure));
        for stray in self.strays {
            stray.report(self.from_terraform.as_deref(), &mut self.inventory);
        }
        if !self.edits.is_empty() {
            let named: Vec<_> = self.edits.into_iter().map(|(relative, _)| relative).collect();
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

pub(super) struct Reader<'a> {
    pub folder: &'a Path,
    pub options: &'a Options,
    pub is_snapshot: bool,
}

impl Reader<'_> {
    /// Makes errors of the edits that void a file, and keeps those that are worth a warning.
    pub fn weigh_edits(&self, lost: Vec<String>, contents: &mut Contents) {
        let Contents { inventory, edits, .. } = contents;
        edits.extend(lost.into_iter().map(|relative| (relative, Edit::Lost)));
        edits.retain(|(relative, edit)| {
            let what_happened = match (self.options.trust, edit) {
                (Trust::Declared, _) => return false,
                (Trust::Either, _) | (Trust::Live, Edit::Added) => return true,
                (Trust::Live, Edit::Changed) => "has changed",
                (Trust::Live, Edit::Lost) => "is gone",
            };
            disbelieve(self.folder, relative, what_happened, inventory);
            false
        });
    }

    /// `record` is what the manifest says of the file.
    pub fn add_file(&self, file: &Found<'_>, record: Option<&Record>, contents: &mut Contents) {
        let Found { path, relative, .. } = *file;
        if !walk::is_document(path) {
            return contents.strays.extend(Stray::of_other_file(path, relative));
        }
        let input = file.read();
        let slot = layout::parse(relative);
        let mut is_as_pulled = false;
        if let Ok(input) = &input {
            is_as_pulled = record.is_some_and(|record| record.matches(&input.text));
            if record.is_some() && !is_as_pulled {
                contents.edits.push((relative.to_owned(), Edit::Changed));
            } else if record.is_none() && self.is_snapshot && slot.is_some() {
                contents.edits.push((relative.to_owned(), Edit::Added));
            }
        }
        let outcome = match (slot, input) {
            // A Terragrunt unit may well be called `s3`, so a plan can be in a slot.
            (Some(_), Ok(input))
                if !is_as_pulled && let Some(format) = detect::terraform(&input) =>
            {
                self.add_document(&input, format, path, contents)
            }
            (Some((target, part)), input) => {
                let entry = self.slot_entry(&target, &part, input, path, record, is_as_pulled);
                return contents.inventory.aws.declare(target, entry);
            }
            (None, Ok(input)) if layout::split_account(relative).0 == layout::TREE => {
                input.parse().map(|tree| contents.inventory.aws.tree.unite(tree))
            }
            (None, input) => input.and_then(|input| match detect::format(&input) {
                format
                    if matches!(format, Format::Azure)
                        || (matches!(format, Format::Other) && azure::is_companion(path)) =>
                {
                    contents.azure_files.push((input, relative.to_owned()));
                    Ok(())
                }
                format => self.add_document(&input, format, path, contents),
            }),
        };
        if let Err(problem) = outcome {
            contents.inventory.faults.push((label(path), problem.to_string()));
        }
    }

    /// `is_as_pulled` if `pull` wrote the file, and it is unchanged.
    fn slot_entry(
        &self,
        target: &Target,
        part: &Part,
        input: Result<Input, Problem>,
        path: &Path,
        record: Option<&Record>,
        is_as_pulled: bool,
    ) -> Entry {
        let noun = target.target_type.row().noun;
        tracing::debug!("{} is placed by its path, as a {noun}", path.display());
        let mut taken_label = None;
        let content = input.and_then(|input| {
            // What was pulled is no template, whatever it looks like.
            let input = if is_as_pulled {
                input
            } else {
                template::render(input, &self.options.variables)?
            };
            let content = slot::content(&input, target, part);
            taken_label = Some(input.label);
            content
        });
        let mut place = taken_label.unwrap_or_else(|| label(path));
        if target.target_type.is_identity() {
            place.truncate(identity_folder(&place, part).len());
        }
        let mut entry = Entry::from(content.unwrap_or_else(Content::from));
        entry.origin = Origin::file(place);
        if let Some(record) = record.and_then(|record| record.details.as_ref()) {
            (entry.arn, entry.aws_owned) = (record.arn.clone(), record.aws_owned);
            entry.known_as.clone_from(&record.known_as);
            entry.tags = record.tags.clone().map(Box::new);
        }
        if target.is_aws_managed() {
            entry.claim = Claim::Reference;
        } else if is_as_pulled && target.target_type.guardrail().is_some() {
            // Nobody chose this list, so it does not outrank a `[[guardrails]]` rule.
            entry.claim = Claim::Inline;
        }
        entry
    }

    /// Adds a JSON or YAML file that its path does not place.
    fn add_document(
        &self,
        input: &Input,
        format: Format,
        path: &Path,
        contents: &mut Contents,
    ) -> Result<(), Problem> {
        if matches!(format, Format::Plan | Format::State) {
            contents.from_terraform.get_or_insert_default();
        }
        if let Some(declared) = many_targets(input, &format, self.options) {
            let declared = declared?;
            if let (Format::Plan | Format::State, Some(documents)) =
                (format, &mut contents.from_terraform)
            {
                for entry in declared.aws.entries.values() {
                    entry.content.each_document(&mut |document| {
                        documents.push(Content::Policy(document.clone()))
                    });
                }
            }
            contents.names_own_targets = true;
            contents.inventory.unite(declared);
            return Ok(());
        }
        match format {
            Format::Unparsed(problem) if walk::is_json(path) => return Err(problem),
            format => {
                contents.strays.extend(Stray::of_document(input, &format, walk::is_json(path)))
            }
        }
        Ok(())
    }
}

/// Makes an error of a file that no longer shows what the cloud held, and of its target.
fn disbelieve(folder: &Path, relative: &str, what_happened: &str, inventory: &mut Inventory) {
    let file = label(&folder.join(relative));
    let error = format!(
        "{file} {what_happened} since the snapshot was taken, so what the cloud held is not known\n\
         hint: restore the file, or pull again with --force"
    );
    if let Some((target, _)) = layout::parse(relative) {
        let unread = Content::ReadFailed(format!("the snapshot's file {relative} {what_happened}"));
        inventory.aws.set(target, Entry { claim: Claim::Reference, ..unread.into() });
    }
    inventory.faults.push((file, error));
}

fn identity_folder<'a>(file: &'a str, part: &Part) -> &'a str {
    let levels = if matches!(part, Part::Inline(_)) { 2 } else { 1 };
    file.rsplitn(levels + 1, std::path::is_separator).last().unwrap_or(file)
}
