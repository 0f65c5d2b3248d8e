//! The edits that make a policy folder declare what one target is now, and change nothing else.

use std::collections::BTreeMap;
use std::path::Path;

use super::{slot, snapshot};
use crate::inventory::aws::{Content, Entry, Home, Target};
use crate::source::aws::policy_file;
use crate::source::input::{Input, label};
use crate::source::layout::{self, Part};
use crate::source::template::{self, Variables};
use crate::source::walk;
use crate::util::Problem;

/// By path within the folder: the new text, or `None` to remove the file.
pub type Edits = BTreeMap<String, Option<String>>;

/// Why a target's files cannot be rewritten.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("the policy is declared in {0}, which is no file of the policy folder")]
    Elsewhere(String),
    #[error("{0} has comments or template variables, which would be lost")]
    Handwritten(String),
    #[error("the live policy is not known: {0}")]
    Unknown(String),
    #[error(transparent)]
    Unreadable(#[from] Problem),
}

/// A file that is in a slot.
struct Slot {
    relative: String,
    label: String,
    target: Target,
    part: Part,
}

pub struct PolicyFolder<'a> {
    path: &'a Path,
    slots: Vec<Slot>,
    variables: &'a Variables,
    home: &'a Home,
}

impl<'a> PolicyFolder<'a> {
    /// `home` is the account that applies to a file with no account folder.
    pub fn open(path: &'a Path, variables: &'a Variables, home: &'a Home) -> Result<Self, Problem> {
        let slots = walk::files(path)?.into_iter().filter_map(|(file, relative)| {
            let (target, part) = layout::parse(&relative)?;
            Some(Slot { relative, label: label(&file), target, part })
        });
        Ok(Self { path, slots: slots.collect(), variables, home })
    }

    /// `declared` is the folder's entry for the target, if it has one.
    pub fn edits(
        &self,
        target: &Target,
        declared: Option<&Entry>,
        live: &Content,
    ) -> Result<Edits, Obstacle> {
        let origin = declared.and_then(|entry| entry.origin.file.as_deref());
        let is_own = |slot: &&Slot| {
            slot.target.target_type == target.target_type
                && origin.is_some_and(|origin| Path::new(&slot.label).starts_with(origin))
        };
        let own: Vec<_> = self.slots.iter().filter(is_own).collect();
        if let Some(entry) = declared
            && (own.is_empty() || entry.origin.address.is_some())
        {
            return Err(Obstacle::Elsewhere(entry.origin.to_string()));
        }
        let mut parts = snapshot::parts(live).map_err(Obstacle::Unknown)?;
        parts.retain(|(part, _)| part.belongs_to(target.target_type));

        let mut edits = Edits::new();
        let mut is_still_declared = false;
        for slot in &own {
            let new = parts.iter().find(|(part, _)| *part == slot.part).map(|(_, text)| text);
            is_still_declared |= new.is_some();
            let old = Input::read(&self.path.join(&slot.relative))?;
            let mut rendered = Input { label: old.label.clone(), text: old.text.clone() };
            template::fill(&mut rendered, self.variables);
            if new.is_some_and(|new| says_the_same(&rendered, new, slot)) {
                continue;
            }
            if new.is_some() && (rendered.text != old.text || old.has_comments()) {
                return Err(Obstacle::Handwritten(old.label));
            }
            let line_end = if old.text.contains("\r\n") { "\r\n" } else { "\n" };
            edits.insert(slot.relative.clone(), new.map(|text| text.replace('\n', line_end)));
        }
        let in_folder =
            own.first().map_or_else(|| self.as_written(target), |slot| slot.target.clone());
        for (part, text) in parts {
            // An identity with no file for its attachments leaves those to others, and still does.
            let is_wanted = !is_still_declared || matches!(part, Part::Inline(_));
            if is_wanted && own.iter().all(|slot| slot.part != part) {
                edits.insert(self.new_path(&in_folder, &part), Some(text));
            }
        }
        Ok(edits)
    }

    /// A folder that has no account folders gets none for its own account.
    fn as_written(&self, target: &Target) -> Target {
        let has_accounts = self.slots.iter().any(|slot| slot.target.owner().is_some());
        let is_plain = !has_accounts
            && !self.slots.is_empty()
            && target.account.as_deref() == self.home.account.as_deref();
        Target { account: if is_plain { None } else { target.account.clone() }, ..target.clone() }
    }

    /// Some disks cannot hold two names that differ only by case.
    fn new_path(&self, target: &Target, part: &Part) -> String {
        let plain = layout::path(target, part, [false; 2]);
        let has_twin = self.slots.iter().any(|slot| slot.relative.eq_ignore_ascii_case(&plain));
        let is_inline = matches!(part, Part::Inline(_));
        if has_twin { layout::path(target, part, [!is_inline, is_inline]) } else { plain }
    }
}

fn says_the_same(old: &Input, new: &str, slot: &Slot) -> bool {
    let new = Input { label: old.label.clone(), text: new.to_owned() };
    let [old, new] = [old, &new].map(|input| match slot.part {
        Part::Inline(_) => policy_file::content(input),
        _ => slot::content(input, &slot.target, &slot.part),
    });
    matches!((old, new), (Ok(old), Ok(new)) if old.is_alike(&new))
}
