//! Opens a folder, and reads it in shares: one for each account's subfolder, and one for the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::contents::{Contents, Reader};
use super::manifest::{self, Manifest};
use super::records::Records;
use crate::inventory::Inventory;
use crate::inventory::aws::{Home, Target};
use crate::policy::aws::arn::is_account_id;
use crate::source::azure::landing_zones;
use crate::source::layout;
use crate::source::options::{MappedFiles, Options};
use crate::source::walk::Walk;
use crate::util::{Problem, threads};

pub fn read(path: &Path, options: &Options) -> Result<Inventory, Problem> {
    if !path.join(manifest::FILE_NAME).exists() && landing_zones::is_library(path) {
        tracing::info!("{} is taken for a landing zones library", path.display());
        return landing_zones::read(&[path], &options.azure.landing_zones);
    }
    let (folder, shares) = Folder::open(path, options, |_| true)?;
    let read = threads::map(shares.into_values().collect(), |share| folder.read(share, None));
    let contents = read.into_iter().collect::<Result<_, _>>()?;
    Ok(folder.finish(contents))
}

/// Of a snapshot, reads only the targets that `is_needed` picks and those that they refer to.
pub fn read_part(
    path: &Path,
    options: &Options,
    is_needed: &dyn Fn(&Target) -> bool,
) -> Result<Inventory, Problem> {
    if !path.join(manifest::FILE_NAME).exists() {
        return read(path, options);
    }
    let (folder, shares) = Folder::open(path, options, |_| true)?;
    let shares: Vec<_> = shares.into_values().map(Share::with_targets).collect();
    let mut all: Vec<_> = shares.iter().map(|_| Contents::default()).collect();
    let mut referred = BTreeSet::new();
    // A user refers to groups, and those refer to policies.
    loop {
        let is_wanted = |target: &Target| is_needed(target) || referred.contains(target);
        for ((share, targets), contents) in shares.iter().zip(&mut all) {
            let has_failure = |manifest: &Manifest<_>| {
                manifest.failed_accounts().any(|id| share.account.as_deref() == Some(id))
            };
            if share.account.is_none()
                || folder.manifest.as_ref().is_some_and(has_failure)
                || targets.iter().any(is_wanted)
            {
                *contents = folder.read_share(share, Some(&is_wanted))?;
            }
        }
        let entries = all.iter().flat_map(|contents| contents.inventory.aws.entries.values());
        let references = entries.flat_map(|entry| entry.content.references());
        let more: Vec<_> = references.map(|(own, _)| own).filter(|own| !is_wanted(own)).collect();
        if more.is_empty() {
            return Ok(folder.finish(all));
        }
        referred.extend(more);
    }
}

/// What all shares of a folder have in common.
pub struct Folder<'a> {
    path: PathBuf,
    options: &'a Options,
    mapped: MappedFiles,
    /// Without its records of files, which the shares have.
    manifest: Option<Manifest<Records>>,
}

/// An account's subfolder, or with no account, all that is outside those.
#[derive(Default)]
pub struct Share {
    account: Option<String>,
    /// What the manifest says of its files.
    records: Records,
}

pub type Shares = BTreeMap<Option<String>, Share>;

impl Share {
    /// Each target of a snapshot whose ARN the path does not tell, with that ARN.
    pub fn stored_arns(&self) -> impl Iterator<Item = (Target, &str)> {
        self.records.iter().filter_map(|(relative, record)| {
            let arn = record.details.as_ref()?.arn.as_deref()?;
            Some((layout::parse(relative)?.0, arn))
        })
    }

    fn with_targets(self) -> (Self, Vec<Target>) {
        let slots = self.records.iter().filter_map(|(relative, _)| layout::parse(relative));
        let targets = slots.map(|(target, _)| target).collect();
        (self, targets)
    }
}

/// The accounts that have a subfolder.
pub fn accounts(path: &Path) -> Result<Vec<String>, Problem> {
    let fail = |error| Problem::read(path.display(), error);
    let mut accounts = Vec::new();
    for entry in path.read_dir().map_err(fail)? {
        let entry = entry.map_err(fail)?;
        if let Ok(name) = entry.file_name().into_string()
            && is_account_id(&name)
            && entry.path().is_dir()
        {
            accounts.push(name);
        }
    }
    Ok(accounts)
}

impl<'a> Folder<'a> {
    /// The folder will know nothing of the accounts that `has_account` refuses, not even that they
    /// were listed.
    pub fn open(
        path: &Path,
        options: &'a Options,
        has_account: impl Fn(&str) -> bool,
    ) -> Result<(Self, Shares), Problem> {
        let name = path.display();
        if path.join(manifest::PENDING).exists() {
            return Err(Problem::about(
                format!("a pull into {name}"),
                "was interrupted",
                format!("finish it with `poldrift pull {name}`"),
            ));
        }
        let mut manifest = Manifest::<Records>::read(path)?;
        let sort = if manifest.is_some() { "snapshot" } else { "policy folder" };
        tracing::info!("{name} is taken for a {sort}");
        let mut records = BTreeMap::from([(None, Records::default())]);
        records.extend(accounts(path)?.into_iter().map(|id| (Some(id), Records::default())));
        if let Some(manifest) = &mut manifest {
            records.extend(
                manifest.failed_accounts().map(|id| (Some(id.to_owned()), Records::default())),
            );
            records.extend(std::mem::take(&mut manifest.files).by_account());
            manifest.keep_accounts(&has_account);
        }
        records.retain(|account, _| account.as_deref().is_none_or(&has_account));
        let shares = records
            .into_iter()
            .map(|(account, records)| (account.clone(), Share { account, records }));
        let mapped = MappedFiles::new(&options.mappings);
        Ok((Self { path: path.to_owned(), options, mapped, manifest }, shares.collect()))
    }

    pub fn home(&self) -> Home {
        self.manifest.as_ref().map(|manifest| manifest.home.clone()).unwrap_or_default()
    }

    pub fn principal_ids(&self) -> BTreeMap<String, Option<String>> {
        self.manifest.as_ref().map(|manifest| manifest.principal_ids.clone()).unwrap_or_default()
    }

    /// Of a snapshot's targets, reads only those that `is_wanted` picks. Any other folder is read
    /// whole, since a plan may lie where a policy would.
    pub fn read(
        &self,
        share: Share,
        is_wanted: Option<&dyn Fn(&Target) -> bool>,
    ) -> Result<Contents, Problem> {
        self.read_share(&share, is_wanted)
    }

    fn read_share(
        &self,
        share: &Share,
        is_wanted: Option<&dyn Fn(&Target) -> bool>,
    ) -> Result<Contents, Problem> {
        let is_snapshot = self.manifest.is_some();
        let reader = Reader { folder: &self.path, options: self.options, is_snapshot };
        let (mut contents, mut roll) = (Contents::default(), share.records.roll());
        if let Some(mut files) = self.walk(share.account.as_deref())? {
            while let Some(file) = files.next_file()? {
                let record = roll.call(file.relative);
                let is_put_off = is_wanted.is_some_and(|is_wanted| {
                    record.is_some()
                        && layout::parse(file.relative)
                            .is_some_and(|(target, _)| !is_wanted(&target))
                });
                if !is_put_off
                    && file.relative != manifest::FILE_NAME
                    && !self.mapped.has(file.path)
                {
                    reader.add_file(&file, record, &mut contents);
                }
            }
        }
        if let Some(manifest) = &self.manifest {
            manifest.apply_failures(share.account.as_deref(), &mut contents.inventory.aws);
        }
        reader.weigh_edits(roll.absent(), &mut contents);
        Ok(contents)
    }

    /// `None` for an account that has no subfolder.
    fn walk(&self, account: Option<&str>) -> Result<Option<Walk>, Problem> {
        Ok(match account {
            None => Some(Walk::new(&self.path)?.entering(|name| !is_account_id(name))),
            Some(id) if self.path.join(id).is_dir() => Some(Walk::of_subfolder(&self.path, id)?),
            Some(_) => None,
        })
    }

    /// The inventory of the shares that were read, in the order of [`Shares`].
    pub fn finish(self, mut contents: Vec<Contents>) -> Inventory {
        // The files outside the accounts come last, as they do by name.
        if !contents.is_empty() {
            contents.rotate_left(1);
        }
        let mut inventory = Contents::united(contents).finish(&self.path, self.options);
        if let Some(manifest) = self.manifest {
            manifest.apply_coverage(&mut inventory);
        }
        inventory
    }
}
