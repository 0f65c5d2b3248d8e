//! The layout of a policy folder: which file stands for what.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::inventory::aws::{AWS_MANAGED, Extent, Name, Target, TargetType};
use crate::policy::aws::arn::is_account_id;
use crate::util::text::split_at_first;

/// What would split a path, or what some file system forbids.
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b'%')
    .add(b'/')
    .add(b':')
    .add(b'\\')
    .add(b'*')
    .add(b'?')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'|');

/// Which file of a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    Inline(String),
    Attached,
    Groups,
    Boundary,
}

impl Part {
    pub fn belongs_to(&self, target_type: TargetType) -> bool {
        match self {
            Self::Groups => target_type == TargetType::User,
            Self::Boundary => target_type != TargetType::Group,
            _ => true,
        }
    }
}

/// Ends a folder that holds the rest of a long name.
const CONTINUED: &str = "%/";

pub const TREE: &str = "org/tree.json";

/// A name as one component of a path. `has_twin` if another differs from it only by case.
pub fn encode(name: &str, has_twin: bool) -> String {
    let safe = name.chars().enumerate().map(|(index, letter)| {
        let is_edge = index == 0 || index + 1 == name.len();
        if (has_twin && letter.is_ascii_uppercase()) || (letter == '.' && is_edge) {
            format!("%{:02X}", u32::from(letter))
        } else {
            utf8_percent_encode(letter.encode_utf8(&mut [0; 4]), UNSAFE).to_string()
        }
    });
    safe.collect()
}

/// A file's name has at most 255 bytes, and a secret's up to 512. The start of a longer name becomes
/// folders that end in `%`, as no encoded name does.
fn in_pieces(name: &str) -> String {
    const MAX_BYTES: usize = 255 - ".json".len();
    if name.len() <= MAX_BYTES {
        return name.to_owned();
    }
    // A cut inside an escape is harmless, since pieces are joined before they are decoded.
    let (start, rest) = name.split_at(MAX_BYTES - 3);
    let rest = rest.strip_prefix('.').map_or_else(|| rest.to_owned(), |rest| format!("%2E{rest}"));
    format!("{start}{CONTINUED}{}", in_pieces(&rest))
}

fn decode(component: &str) -> Cow<'_, str> {
    if !component.contains('%') {
        return component.into();
    }
    percent_decode_str(component).decode_utf8_lossy()
}

/// The path of a file, with `/` between components. `twins` tells whether the target's name, and
/// the inline policy's, have a twin that differs only by case.
pub fn path(target: &Target, part: &Part, twins: [bool; 2]) -> String {
    let place = |part: &Option<Name>| {
        part.as_ref().map(|part| encode(part, false) + "/").unwrap_or_default()
    };
    let stem = format!(
        "{}{}/{}{}",
        place(&target.account),
        target.target_type.row().folder,
        place(&target.region),
        in_pieces(&encode(&target.name, twins[0]))
    );
    match part {
        Part::Whole if target.target_type == TargetType::Trust => format!("{stem}/trust.json"),
        Part::Whole => format!("{stem}.json"),
        Part::Inline(name) => format!("{stem}/inline/{}.json", encode(name, twins[1])),
        Part::Attached => format!("{stem}/attached.json"),
        Part::Groups => format!("{stem}/groups.json"),
        Part::Boundary => format!("{stem}/boundary.json"),
    }
}

/// `path` without its account folder, and the account.
pub fn split_account(path: &str) -> (&str, Option<&str>) {
    match split_at_first(path, b'/') {
        Some((account, rest)) if is_account_id(account) || account == AWS_MANAGED => {
            (rest, Some(account))
        }
        _ => (path, None),
    }
}

/// The types by the first component of their folders.
static TYPES_BY_TOP_FOLDER: LazyLock<HashMap<&str, Vec<TargetType>>> = LazyLock::new(|| {
    let mut types = HashMap::<_, Vec<_>>::default();
    for target_type in TargetType::ALL {
        let top = target_type.row().folder.split('/').next().unwrap_or_default();
        types.entry(top).or_default().push(target_type);
    }
    types
});

pub fn parse(path: &str) -> Option<(Target, Part)> {
    let (stem, _) = path.rsplit_once(['.']).filter(|(_, extension)| {
        ["json", "jsonc", "yaml", "yml"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    })?;
    let stem = if memchr::memchr(b'%', stem.as_bytes()).is_some() {
        Cow::Owned(stem.replace(CONTINUED, ""))
    } else {
        Cow::Borrowed(stem)
    };
    let (path, account) = split_account(&stem);
    let (top, _) = split_at_first(path, b'/')?;
    let mut types = TYPES_BY_TOP_FOLDER.get(top)?.iter().copied().filter(|&target_type| {
        account != Some(AWS_MANAGED) || target_type == TargetType::ManagedPolicy
    });
    types.find_map(|target_type| {
        let rest = path.strip_prefix(target_type.row().folder)?.strip_prefix('/')?;
        let is_regional = target_type.row().extent == Extent::Region;
        let (region, rest) = match split_at_first(rest, b'/') {
            Some((region, rest)) if is_regional && is_region(region) => (Some(region), rest),
            _ => (None, rest),
        };
        let is_trust = target_type == TargetType::Trust;
        let (name, part) = match split_at_first(rest, b'/') {
            Some((name, "trust")) if is_trust => (name, Part::Whole),
            None if !is_trust && !target_type.is_identity() => (rest, Part::Whole),
            _ if !target_type.is_identity() => return None,
            Some((name, "attached")) => (name, Part::Attached),
            Some((name, "boundary")) => (name, Part::Boundary),
            Some((name, "groups")) => (name, Part::Groups),
            Some((name, file)) => {
                let policy = file.strip_prefix("inline/").filter(|own| !own.contains('/'))?;
                (name, Part::Inline(decode(policy).into_owned()))
            }
            None => return None,
        };
        if !part.belongs_to(target_type) {
            return None;
        }
        Some((Target::new(target_type, decode(name), account, region), part))
    })
}

/// The target that a file would stand for, if it ended in `.json` and nothing else.
pub fn parse_misnamed(path: &str) -> Option<(Target, Part)> {
    let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
    let name = &path[name_start..];
    let end = [".json", ".yaml", ".yml"]
        .iter()
        .find_map(|inner| name.find(inner))
        .or_else(|| name.rfind('.'))
        .unwrap_or(name.len());
    parse(&format!("{}.json", &path[..name_start + end]))
}

pub fn is_region(text: &str) -> bool {
    let is_plain =
        text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    is_plain
        && text.bytes().filter(|&byte| byte == b'-').count() >= 2
        && text.ends_with(|last: char| last.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_fits_every_file_system() {
        for name in
            ["a".repeat(251), "a/".repeat(256), format!("a{}a", ".".repeat(510)), "é".repeat(200)]
        {
            let target = Target::new(TargetType::Secret, name, None, Some("eu-west-1"));
            let path = path(&target, &Part::Whole, [false; 2]);
            assert!(path.split('/').all(|piece| piece.len() <= 255 && !piece.starts_with('.')));
            assert_eq!(parse(&path), Some((target, Part::Whole)), "{path}");
        }
    }

    #[test]
    fn every_name_survives_and_stays_inside() {
        for name in ["..", "../../x", "a/b:c%2F", "C:\\x", ".hidden", "Ünï.", "a\nb", "Twin"] {
            for (target_type, part) in [
                (TargetType::Secret, Part::Whole),
                (TargetType::Role, Part::Inline(name.to_owned())),
            ] {
                let target =
                    Target::new(target_type, name, Some("111122223333"), Some("eu-west-1"));
                let path = path(&target, &part, [true, true]);
                assert!(
                    path.split('/')
                        .all(|component| !component.starts_with('.')
                            && !component.contains(['\\', ':'])),
                    "{path}"
                );
                assert_eq!(parse(&path), Some((target, part)), "{path}");
            }
        }
    }
}
