//! What AWS publishes about actions and keys. The catalog makes witnesses real and ranks risk; the
//! set of actions stays open.
//!
//! `scripts/update_catalog.py` writes the files.

use std::sync::LazyLock;

use super::matcher::Matcher;
use super::pattern::Pattern;
use super::s3_level::S3Level;
use super::sorted_lines::{line, lines_from};
use crate::util::text::split_at_first;

const ACTIONS: &str = include_str!("actions.txt");
const RESOURCES: &str = include_str!("resources.txt");
const KEYS: &str = include_str!("keys.txt");

/// An access level, from least to most dangerous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    List,
    Tagging,
    Read,
    Write,
    PermissionsManagement,
}

#[derive(Clone, Copy, Debug)]
pub struct Action {
    pub name: &'static str,
    pub level: Level,
    resource_type: &'static str,
}

impl Action {
    fn from_line(line: &'static str) -> Option<Self> {
        let (name, rest) = line.split_at(line.bytes().position(|byte| byte == b' ')?);
        let level = match rest.as_bytes().get(1)? {
            b'P' if only_reads(name) => Level::Read,
            b'P' => Level::PermissionsManagement,
            b'W' => Level::Write,
            b'R' => Level::Read,
            b'T' => Level::Tagging,
            _ => Level::List,
        };
        Some(Self { name, level, resource_type: rest.get(3..)? })
    }

    pub fn takes_resource(&self) -> bool {
        self.resource_type != "-"
    }

    /// The ARN pattern of what the action mainly acts on.
    pub fn resource_pattern(&self) -> Option<&'static str> {
        let (service, _) = split_at_first(self.name, b':')?;
        let key = [service, ":", self.resource_type].concat().to_ascii_lowercase();
        Some(split_at_first(line(RESOURCES, &key)?, b' ')?.1)
    }

    pub fn s3_level(&self) -> Option<S3Level> {
        match self.resource_type {
            "bucket" if self.name.starts_with("s3:") => Some(S3Level::Bucket),
            "object" if self.name.starts_with("s3:") => Some(S3Level::Object),
            _ => None,
        }
    }
}

/// Whether an action that AWS files under permissions management is, by its verb, only a read.
fn only_reads(name: &str) -> bool {
    const VERBS: [&str; 8] =
        ["BatchGet", "Describe", "Get", "List", "Search", "Test", "Validate", "View"];
    split_at_first(name, b':')
        .is_some_and(|(_, own)| VERBS.iter().any(|verb| own.starts_with(verb)))
}

/// `name` is in lower case, as are all names and prefixes given to this module.
pub fn action(name: &str) -> Option<Action> {
    line(ACTIONS, name).and_then(Action::from_line)
}

pub fn actions_starting(prefix: &[u8]) -> impl Iterator<Item = Action> {
    let starts = move |line: &&str| {
        line.as_bytes().get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix))
    };
    lines_from(ACTIONS, prefix).take_while(starts).filter_map(Action::from_line)
}

/// The level of a known S3 action that acts on buckets or on objects.
pub fn s3_level(name: &str) -> Option<S3Level> {
    if name.starts_with("s3:") { action(name)?.s3_level() } else { None }
}

/// The known S3 actions of one level.
pub fn s3_actions(level: S3Level) -> &'static [Matcher] {
    fn collect(level: S3Level) -> Vec<Matcher> {
        let actions = actions_starting(b"s3:").filter(|action| action.s3_level() == Some(level));
        actions.map(|action| Matcher::Like(Pattern::action(action.name))).collect()
    }
    static ON_BUCKETS: LazyLock<Vec<Matcher>> = LazyLock::new(|| collect(S3Level::Bucket));
    static ON_OBJECTS: LazyLock<Vec<Matcher>> = LazyLock::new(|| collect(S3Level::Object));
    match level {
        S3Level::Bucket => &ON_BUCKETS,
        S3Level::Object => &ON_OBJECTS,
    }
}

/// The documented type of a global or multi-valued key, such as `Bool` or `ArrayOfString`.
pub fn key_type(key: &str) -> Option<&'static str> {
    let family = || line(KEYS, &key[..=key.find('/')?]);
    Some(line(KEYS, key).or_else(family)?.split_once(' ')?.1)
}

/// Whether a key holds several values, where that is documented.
pub fn is_multi_valued(key: &str) -> Option<bool> {
    key_type(key).map(|kind| kind.starts_with("ArrayOf"))
}

/// A key's name as AWS spells it.
pub fn key_spelling(key: &str) -> Option<&'static str> {
    Some(line(KEYS, key)?.split_once(' ')?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_line_of_every_file() {
        for file in [ACTIONS, RESOURCES, KEYS] {
            for expected in file.lines() {
                let name = expected.split(' ').next().unwrap().to_ascii_lowercase();
                assert_eq!(line(file, &name), Some(expected));
            }
        }
        assert!(
            action("s3:getobjec").is_none() && action("zzz:z").is_none() && action("").is_none()
        );
    }

    #[test]
    fn knows_levels_resources_and_keys() {
        let get = action("s3:getobject").unwrap();
        assert_eq!((get.name, get.level), ("s3:GetObject", Level::Read));
        assert_eq!(get.resource_pattern(), Some("arn:*:s3:::*/*"));
        assert_eq!(is_multi_valued("aws:tagkeys"), Some(true));
        assert_eq!(is_multi_valued("aws:principaltag/team"), Some(false));
        assert_eq!(is_multi_valued("s3:prefix"), None);
    }
}
