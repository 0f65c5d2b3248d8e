//! One instance of a resource or data source, and the id that names it within a file.

use std::borrow::Cow;
use std::rc::Rc;

use super::values::Values;
use crate::util::json::Node;

/// Names an instance within one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(usize);

/// A value for each instance of one file.
pub struct ByInstance<T>(Vec<T>);

impl<T> Default for ByInstance<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ByInstance<T> {
    pub fn push(&mut self, value: T) -> InstanceId {
        self.0.push(value);
        InstanceId(self.0.len() - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (InstanceId, &T)> + Clone {
        self.0.iter().enumerate().map(|(position, value)| (InstanceId(position), value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }

    pub fn map<'s, U>(&'s self, mut convert: impl FnMut(InstanceId, &'s T) -> U) -> ByInstance<U> {
        ByInstance(self.iter().map(|(id, value)| convert(id, value)).collect())
    }
}

impl<T> std::ops::Index<InstanceId> for ByInstance<T> {
    type Output = T;

    fn index(&self, id: InstanceId) -> &T {
        &self.0[id.0]
    }
}

impl<T> std::ops::IndexMut<InstanceId> for ByInstance<T> {
    fn index_mut(&mut self, id: InstanceId) -> &mut T {
        &mut self.0[id.0]
    }
}

/// One side of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Time {
    Before,
    After,
}

impl Time {
    pub const BOTH: [Self; 2] = [Self::Before, Self::After];

    pub fn other(self) -> Self {
        match self {
            Self::Before => Self::After,
            Self::After => Self::Before,
        }
    }
}

/// What the apply does to an instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Keep,
    /// Creates, updates or destroys it.
    Change,
    Replace,
    /// Leaves it in place, and stops managing it.
    Forget,
}

/// Why an instance is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Usage {
    /// `aws/` or `azure/` makes entries of an inventory from it.
    Mapped,
    /// Expressions may refer to it, or it bears on access without being a target.
    #[default]
    Background,
}

#[derive(Default)]
pub struct Instance<'a> {
    pub address: Cow<'a, str>,
    /// The address of its module instance; empty in the root module.
    pub module: Cow<'a, str>,
    pub is_data: bool,
    pub resource_type: Cow<'a, str>,
    pub name: Cow<'a, str>,
    /// Its `count` index or `for_each` key.
    pub key: Option<Node<'a>>,
    /// Its values as of the last apply, if the refresh found it changed or gone.
    pub applied: Option<Rc<Values<'a>>>,
    /// Its values as refreshed.
    pub before: Option<Rc<Values<'a>>>,
    pub after: Option<Rc<Values<'a>>>,
    pub action: Action,
    /// The attributes that force a replacement.
    pub replace_paths: Option<Node<'a>>,
    pub usage: Usage,
    /// What the provider records of where it is, such as its account.
    pub identity: Option<Node<'a>>,
}

impl<'a> Instance<'a> {
    /// Its address within its module, with no key.
    pub fn local_address(&self) -> String {
        let mode = if self.is_data { "data." } else { "" };
        [mode, &self.resource_type, ".", &self.name].concat()
    }

    /// Its values at `time`. Returns `None` if it does not exist then.
    pub fn at(&self, time: Time) -> Option<&Values<'a>> {
        match time {
            Time::Before => self.before.as_deref(),
            Time::After => self.after.as_deref(),
        }
    }

    /// The values that name it at `time`. An instance that is gone keeps the name that it last had.
    pub fn naming_values(&self, time: Time) -> Option<&Values<'a>> {
        self.at(time).or(self.before.as_deref()).or(self.applied.as_deref())
    }

    /// Whether the apply creates, updates, replaces or destroys it.
    pub fn is_changed(&self) -> bool {
        !self.is_data && matches!(self.action, Action::Change | Action::Replace)
    }

    /// Whether a replacement is about something else, because a name or id that it is given differs.
    pub fn moves(&self) -> bool {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return false };
        let paths = self.replace_paths.and_then(Node::items).unwrap_or_default();
        let mut forcing = paths.iter().filter_map(|path| path.one_or_many().first()?.string());
        forcing.any(|name| {
            let is_name =
                ["arn", "bucket", "id", "identifier", "name"].iter().any(|end| name.ends_with(end));
            is_name && after.text(&name).is_some_and(|new| Some(new) != before.text(&name))
        })
    }

    /// Says in words how the apply changes `parent`, the attribute that places a `noun` in a tree.
    pub fn moving(&self, noun: &str, parent: &str) -> Option<String> {
        let old = self.before.as_ref()?.text(parent)?;
        let after = self.after.as_ref()?;
        let new = match after.text(parent) {
            Some(new) => new,
            None if after.is_unknown(parent) => "a new parent".into(),
            None => return None,
        };
        Self::move_between(noun, &old, &new)
    }

    /// Says that something gets another parent. `None` if the two are the same.
    pub fn move_between(noun: &str, old: &str, new: &str) -> Option<String> {
        (!old.eq_ignore_ascii_case(new))
            .then(|| format!("the {noun} moves from {old} to {new}, where other policies apply"))
    }

    /// The strings that an update takes out of a list.
    pub fn dropped(&self, list: &str) -> Vec<Cow<'a, str>> {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return Vec::new() };
        let kept = after.texts(list);
        before.texts(list).into_iter().filter(|item| !kept.contains(item)).collect()
    }
}
