//! Reads a file or standard input as text, however it was saved.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::inventory::STDIN_LABEL;
use crate::util::Problem;
use crate::util::json::{Node, TextError};
use crate::util::text::os_text;

/// Far above any real plan or report, and below the size at which the buffer would double to 1 GiB.
const MAX_INPUT_BYTES: usize = 500 << 20;

const SMALL_FILE_BYTES: usize = 4 << 10;

pub struct Input {
    /// The path as given, for messages and reports.
    pub label: String,
    pub text: String,
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn label(path: &Path) -> String {
    if is_stdin(path) { STDIN_LABEL.to_owned() } else { os_text(path.as_os_str()).into_owned() }
}

pub fn ensure_one_stdin<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<(), Problem> {
    if paths.into_iter().filter(|path| is_stdin(path.as_ref())).count() > 1 {
        return Err(Problem::about(
            "standard input",
            "can be read only once",
            "save one of the inputs to a file",
        ));
    }
    Ok(())
}

impl Input {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        Self::read_at_most(path, MAX_INPUT_BYTES)
    }

    /// JSON starts with a bracket, a quote or a comment of its own; YAML with a key, a dash or `#`.
    pub fn is_yaml(&self) -> bool {
        if self.text.starts_with(['{', '[']) {
            return false;
        }
        let first_line = self.text.trim_start().lines().next().unwrap_or_default();
        let is_key = first_line.split_once(':').is_some_and(|(key, _)| {
            key.trim_matches(['"', '\''])
                .chars()
                .all(|letter| letter.is_alphanumeric() || "_-$ ".contains(letter))
        });
        is_key || first_line.starts_with(['#', '-']) || first_line.starts_with("%YAML")
    }

    pub fn yaml(&self) -> Result<serde_json::Value, Problem> {
        super::yaml::to_json(&self.text, &self.label)
    }

    /// Whether rewriting the file would lose a comment.
    pub fn has_comments(&self) -> bool {
        if self.is_yaml() {
            return self
                .text
                .lines()
                .any(|line| line.trim_start().starts_with('#') || line.contains(" # "));
        }
        // Blanking changes comments and trailing commas, and the commas are no loss.
        let plain = without_comments(&self.text);
        self.text
            .chars()
            .zip(plain.chars())
            .any(|(written, blanked)| written != blanked && written != ',')
    }

    /// The text as valid JSON: without comments, or turned from YAML.
    pub fn to_json(&self) -> Result<Cow<'_, str>, Problem> {
        if Node::parse(&self.text).is_ok() {
            return Ok(Cow::Borrowed(&self.text));
        }
        if self.is_yaml() {
            return Ok(Cow::Owned(format!("{:#}", self.yaml()?)));
        }
        let plain = without_comments(&self.text);
        Node::parse(&plain).map_err(|error| Problem::in_text(&self.label, error))?;
        Ok(Cow::Owned(plain))
    }

    /// Reads a file of ours that has a `version`, unless a later release wrote it.
    pub fn parse_versioned<T: DeserializeOwned>(
        &self,
        what: &str,
        newest: u32,
    ) -> Result<T, Problem> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: Option<serde_json::Value>,
        }
        // Our own files start with their version, which saves a pass over a large one.
        let leading = self
            .text
            .strip_prefix("{\n  \"version\": ")
            .and_then(|rest| rest.split_once(',')?.0.parse().ok());
        let version = match leading {
            Some(version) => Some(version),
            None => self.parse::<Versioned>()?.version.and_then(|version| version.as_u64()),
        };
        match version {
            None => Err(Problem::about(
                &self.label,
                format!("is not a poldrift {what}: it has no version"),
                "check that it is the right file",
            )),
            Some(version) if version > newest.into() => Err(Problem::about(
                &self.label,
                format!("is a {what} of version {version}, which needs a newer poldrift"),
                "upgrade poldrift",
            )),
            Some(_) => self.parse(),
        }
    }

    /// Reads JSON that a person may have edited, or YAML.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        if self.is_yaml() {
            return serde_json::from_value(self.yaml()?).map_err(|error| {
                Problem::at(
                    &self.label,
                    error.to_string(),
                    "check the names and types of its values",
                )
            });
        }
        serde_json::from_str(&self.text).or_else(|_| {
            let text = without_comments(&self.text);
            serde_json::from_str(&text).map_err(|error| {
                Problem::in_text(&self.label, TextError::from_serde(&text, &error))
            })
        })
    }

    pub fn read_at_most(path: &Path, limit: usize) -> Result<Self, Problem> {
        let bytes = if is_stdin(path) {
            read_stdin(limit as u64)
        } else {
            File::open(path).and_then(|file| read_file(file, limit as u64))
        };
        Self::of_bytes(bytes, label(path), limit)
    }

    /// Reads a file that the caller has tried to open.
    pub fn of_file(file: io::Result<File>, label: String) -> Result<Self, Problem> {
        let bytes = file.and_then(|file| read_file(file, MAX_INPUT_BYTES as u64));
        Self::of_bytes(bytes, label, MAX_INPUT_BYTES)
    }

    fn of_bytes(bytes: Bytes, label: String, limit: usize) -> Result<Self, Problem> {
        let Some(bytes) = bytes.map_err(|error| Problem::read(&label, error))? else {
            let cause = format!("it is larger than {} MiB", limit >> 20);
            return Err(Problem::not_text(label, cause, "check that it is the right file"));
        };
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(Problem::about(
                label,
                "is a binary plan",
                "convert it with `terraform show -json PLANFILE > plan.json`",
            ));
        }
        let text = decode(bytes, &label)?;
        Ok(Self { label, text })
    }
}

/// `None` if there are more than the limit.
type Bytes = io::Result<Option<Vec<u8>>>;

fn read_stdin(limit: u64) -> Bytes {
    let mut bytes = Vec::new();
    io::stdin().lock().take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

fn read_file(file: File, limit: u64) -> Bytes {
    // To ask for a small file's size takes as long as to read it.
    let mut bytes = Vec::with_capacity(SMALL_FILE_BYTES);
    if (&file).take(SMALL_FILE_BYTES as u64).read_to_end(&mut bytes)? == SMALL_FILE_BYTES {
        let size = file.metadata()?.len();
        if size > limit {
            return Ok(None);
        }
        bytes.reserve_exact((size as usize + 1).saturating_sub(bytes.len()));
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// UTF-8, or the UTF-16 that Windows PowerShell writes, each with or without a byte order mark.
fn decode(bytes: Vec<u8>, label: &str) -> Result<String, Problem> {
    let unit: Option<fn([u8; 2]) -> u16> = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => Some(u16::from_be_bytes),
        _ => None,
    };
    let mut text = match (unit, bytes.as_chunks()) {
        (Some(unit), (pairs, [])) => char::decode_utf16(pairs.iter().copied().map(unit))
            .collect::<Result<String, _>>()
            .map_err(|_| Problem::not_text(label, "it is not valid UTF-16", "save it as UTF-8"))?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
            Problem::not_text(label, format!("line {line} is not UTF-8"), "save the file as UTF-8")
        })?,
    };
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// Blanks out comments and trailing commas, which people leave in files that they edit. Lines and
/// columns stay as they are.
pub fn without_comments(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut last_comma = None;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let comment = match rest.as_bytes() {
            [b'/', b'/', ..] => Some(rest.find('\n').unwrap_or(rest.len())),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
            _ => None,
        };
        let length = comment
            .unwrap_or_else(|| if first == '"' { string_length(rest) } else { first.len_utf8() });
        let piece;
        (piece, rest) = rest.split_at(length);
        if comment.is_some() {
            plain.extend(piece.chars().map(|letter| if letter == '\n' { letter } else { ' ' }));
            continue;
        }
        if let (Some(at), '}' | ']') = (last_comma, first) {
            plain.replace_range(at..=at, " ");
        }
        if !first.is_whitespace() {
            let follows_value = || !plain.trim_end().ends_with(['[', '{', ',', ':']);
            last_comma = (first == ',' && follows_value()).then_some(plain.len());
        }
        plain.push_str(piece);
    }
    plain
}

fn string_length(text: &str) -> usize {
    let mut escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    end.map_or(text.len(), |end| end + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanks_comments_but_not_strings() {
        assert_eq!(
            without_comments("[\"a/*\\\"//\", /* é */ 1, // x\n]"),
            "[\"a/*\\\"//\",         1      \n]"
        );
        assert_eq!(without_comments("[,]"), "[,]");
    }

    #[test]
    fn decodes_utf16_and_drops_the_mark() {
        let decode = |bytes| decode(bytes, "a.json");
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(utf16("\u{feff}{é}")).unwrap(), "{é}");
        assert_eq!(decode(utf16("{é}")).unwrap(), "{é}");
        assert_eq!(decode("\u{feff}{}".into()).unwrap(), "{}");
        assert!(decode(b"{\n\xE9}".to_vec()).unwrap_err().to_string().contains("line 2"));
    }
}
