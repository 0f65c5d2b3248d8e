//! The functions that real modules use on the way to a policy. None of them runs a program.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::evaluator::Evaluator;
use super::scope::Scope;
use super::sources::Text;
use super::value::{Fault, LOOSE, OPEN, Outcome, Value, invalid, stuck};
use super::{collections, encodings, networks, open_texts, texts, times};
use crate::source::input::Input;

/// The most that `file` and `templatefile` read.
const MAX_READ_BYTES: usize = 4 << 20;

impl Evaluator<'_, '_> {
    pub(super) fn function(&self, name: &str, arguments: &[Value], scope: &Scope<'_>) -> Outcome {
        let located = |path: &Value| self.sources.locate(&path.plain()?, &scope.frame.module);
        // The file may be missing only here, so that is no error for `try` to pass over.
        let existing = |path: &Value| {
            Some(located(path)?)
                .filter(|path| path.is_file())
                .ok_or_else(|| Fault::Stuck("the file is not there".to_owned()))
        };
        let read = |path: &Value| {
            Input::read_at_most(&existing(path)?, MAX_READ_BYTES)
                .map_err(|error| Fault::Stuck(error.to_string()))
        };
        let bytes = |path: &Value| {
            let path = existing(path)?;
            if path.metadata().is_ok_and(|own| own.len() > MAX_READ_BYTES as u64) {
                return stuck("the file is too large");
            }
            std::fs::read(path).map_err(|error| Fault::Stuck(error.to_string()))
        };
        let rendered = |text: Text, variables: &Value| {
            let members = variables.members()?.iter();
            let bindings: Vec<_> =
                members.map(|(name, value)| (name.as_str(), value.clone())).collect();
            self.template(&text, &Scope { bindings: &bindings, ..Scope::new(scope.frame, &text) })
        };
        match (name, arguments) {
            ("file", [path]) => Ok(read(path)?.text.into()),
            ("fileexists", [path]) => Ok(Value::Bool(located(path)?.is_file())),
            ("filebase64", [path]) => Ok(BASE64_STANDARD.encode(bytes(path)?).into()),
            (_, [path])
                if let Some(hash) = name.strip_prefix("file")
                    && encodings::hashed(hash, b"").is_some() =>
            {
                Ok(encodings::hashed(hash, &bytes(path)?).unwrap_or_default().into())
            }
            ("fileset", [folder, pattern]) => self.fileset(&located(folder)?, &pattern.plain()?),
            ("abspath", [path]) => Ok(self.sources.absolute(&path.plain()?)?.into()),
            ("templatefile", [path, variables]) => {
                rendered(Text::new(path.plain()?, read(path)?.text), variables)
            }
            ("templatestring", [template, variables]) => rendered(
                Text::new("the template string, line".to_owned(), template.plain()?),
                variables,
            ),
            ("arn_build", [_, _, _, _, _]) => {
                let parts = arguments.iter().map(|part| self.interpolated(part));
                Ok(format!("arn:{}", parts.collect::<Outcome<Vec<_>>>()?.join(":")).into())
            }
            ("arn_parse", [arn]) if !arn.text()?.contains(LOOSE) => {
                let (arn, names) =
                    (arn.text()?, ["partition", "service", "region", "account_id", "resource"]);
                match Vec::from_iter(arn.splitn(6, ':'))[..] {
                    ["arn", ref parts @ ..] if parts.len() == names.len() => Ok(Value::map(
                        names
                            .map(str::to_owned)
                            .into_iter()
                            .zip(parts.iter().map(|&part| part.into())),
                    )),
                    _ => stuck("it is not an ARN"),
                }
            }
            ("sensitive" | "nonsensitive", [value]) => {
                self.is_sensitive.set(self.is_sensitive.get() || name == "sensitive");
                Ok(value.clone())
            }
            ("jsonencode", [value]) => {
                Ok(go_escaped(&value.known()?.to_json(&|why| self.loose(why))?.to_string()).into())
            }
            ("lookup", [holder @ (Value::Resource(_) | Value::Module(_)), key, ..]) => {
                self.member(holder, key)
            }
            ("range", _) => {
                self.range(&arguments.iter().map(Value::number).collect::<Outcome<Vec<_>>>()?)
            }
            ("setproduct", _) => {
                arguments.iter().try_fold(Value::list([Value::list([])]), |rows, factor| {
                    let (rows, factor) = (rows.items()?, factor.items()?);
                    self.spend(rows.len().saturating_mul(factor.len()))?;
                    Ok(Value::list(rows.iter().flat_map(|row| {
                        factor.iter().map(move |item| {
                            Value::list(row.items().into_iter().flatten().chain([item]).cloned())
                        })
                    })))
                })
            }
            ("format", [pattern, values @ ..]) => self.format(&pattern.plain()?, values),
            ("formatlist", [pattern, values @ ..]) => {
                let lengths = values
                    .iter()
                    .map(|value| Ok(value.known()?.items().ok().map(<[_]>::len)))
                    .collect::<Outcome<Vec<_>>>()?;
                let row = |at: usize| {
                    values
                        .iter()
                        .map(|value| {
                            value.items().map_or(Some(value), |items| items.get(at)).cloned()
                        })
                        .collect::<Option<Vec<_>>>()
                };
                let rows = (0..lengths.into_iter().flatten().max().unwrap_or(1)).map(|at| {
                    self.format(
                        &pattern.plain()?,
                        &row(at).map_or_else(|| invalid("the lists differ in length"), Ok)?,
                    )
                });
                Ok(Value::List(rows.collect::<Outcome<_>>()?))
            }
            ("replace", [text, old, new]) => {
                self.replace(&text.text()?, &old.plain()?, &new.text()?)
            }
            ("join", [separator, list]) => {
                let (separator, items) = (separator.text()?, list.items()?);
                self.spend(separator.len().saturating_mul(items.len()) / 8)?;
                Ok(items
                    .iter()
                    .map(|item| self.interpolated(item))
                    .collect::<Outcome<Vec<_>>>()?
                    .join(&separator)
                    .into())
            }
            _ => {
                let families = [
                    open_texts::call,
                    collections::call,
                    texts::call,
                    encodings::call,
                    networks::call,
                    times::call,
                ];
                let result = families.iter().find_map(|call| call(name, arguments).transpose());
                result.unwrap_or_else(|| stuck(&format!("the function {name} is not covered")))
            }
        }
    }

    /// The files below a folder whose paths match a pattern, in which `**` crosses folders.
    fn fileset(&self, folder: &Path, pattern: &str) -> Outcome {
        if pattern.contains(['[', '\\']) || pattern.starts_with(['.', '/']) || !folder.is_dir() {
            return stuck("fileset is not covered for this pattern or folder");
        }
        let wildcards = [
            ("\\*\\*/", "(?:.+/){0,1}"),
            ("\\*\\*", ".{0,}"),
            ("\\*", "[^/]*"),
            ("\\?", "[^/]"),
            ("\\{", "(?:"),
            ("\\}", ")"),
        ];
        let (is_deep, steps) = (pattern.contains("**"), pattern.split('/').count());
        let mut expression = regex::escape(pattern);
        if pattern.contains('{') {
            expression = expression.replace(',', "|");
        }
        for (wildcard, meaning) in wildcards {
            expression = expression.replace(wildcard, meaning);
        }
        let (pattern, mut paths) = (texts::regex(&format!("^{expression}$"))?, Vec::new());
        let depth = if is_deep { usize::MAX } else { steps };
        for entry in walkdir::WalkDir::new(folder).max_depth(depth).into_iter().flatten() {
            self.spend(8)?;
            let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            let path = path.to_string_lossy().replace('\\', "/");
            if pattern.is_match(&path) && entry.path().is_file() {
                paths.push(path.into());
            }
        }
        Value::set(paths)
    }

    fn range(&self, numbers: &[f64]) -> Outcome {
        const MAX_LENGTH: f64 = 1024.0;
        let (start, end, step) = match *numbers {
            [end] => (0.0, end, 1.0_f64.copysign(end)),
            [start, end] => (start, end, 1.0_f64.copysign(end - start)),
            [start, end, step] => (start, end, step),
            _ => return invalid("range takes one to three numbers"),
        };
        let length = ((end - start) / step).ceil();
        if (0.0..=MAX_LENGTH).contains(&length) {
            Ok(Value::list((0..length as usize).map(|at| Value::Number(start + step * at as f64))))
        } else {
            invalid("the range is too long")
        }
    }

    fn format(&self, pattern: &str, values: &[Value]) -> Outcome {
        let (mut text, mut rest, mut next) = (String::new(), pattern, 0);
        while let Some((before, after)) = rest.split_once('%') {
            let Some(end) =
                after.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%')
            else {
                return invalid("a verb is cut off");
            };
            let (mut flags, verb) = (&after[..end], &after[end..=end]);
            rest = &after[end + 1..];
            if let Some((outer, position)) =
                flags.strip_suffix(']').and_then(|flags| flags.split_once('['))
            {
                (flags, next) =
                    (outer, position.parse::<usize>().unwrap_or_default().wrapping_sub(1));
            }
            let value = || values.get(next).map_or_else(|| invalid("an argument is missing"), Ok);
            let piece = match (verb, flags.parse::<u8>()) {
                ("%", _) => "%".to_owned(),
                ("v", _)
                    if !matches!(value()?, Value::Text(_) | Value::Number(_) | Value::Bool(_)) =>
                {
                    return stuck("%v is used on a collection");
                }
                ("s" | "v", _) if flags.is_empty() => self.interpolated(value()?)?,
                ("q", _) if flags.is_empty() => {
                    go_escaped(&serde_json::Value::from(value()?.text()?).to_string())
                }
                ("d", _) if flags.is_empty() => Value::Number(value()?.number()?).text()?,
                ("d", Ok(width)) if flags.starts_with('0') => {
                    format!("{:01$}", value()?.position()?, usize::from(width))
                }
                ("x", _) if flags.is_empty() => format!("{:x}", value()?.position()?),
                ("x", Ok(width)) if flags.starts_with('0') => {
                    format!("{:01$x}", value()?.position()?, usize::from(width))
                }
                ("t", _) if flags.is_empty() => value()?.truth()?.to_string(),
                ("f", _)
                    if let Some(Ok(digits)) = flags.strip_prefix('.').map(str::parse::<u8>) =>
                {
                    format!("{:.1$}", value()?.number()?, usize::from(digits))
                }
                ("s" | "d", _)
                    if let Ok(width) = flags.parse::<i8>()
                        && !flags.starts_with(['0', '+']) =>
                {
                    let (text, room) = (value()?.plain()?, usize::from(width.unsigned_abs()));
                    if width < 0 { format!("{text:<room$}") } else { format!("{text:>room$}") }
                }
                _ => return stuck("this verb of format is not covered"),
            };
            if verb != "%" {
                next += 1;
            }
            self.spend(piece.len() / 8)?;
            text.extend([before, &piece]);
        }
        Ok((text + rest).into())
    }

    /// An id is taken not to hold a long text that is replaced. A short one makes another id of it.
    fn replace(&self, text: &str, old: &str, new: &str) -> Outcome {
        const MIN_MARKER_BYTES: usize = 6;
        let pattern = old.strip_prefix('/').and_then(|old| old.strip_suffix('/'));
        let is_short = old.len() < MIN_MARKER_BYTES;
        let may_add_wildcard = is_short && (old.is_empty() || new.contains(['*', '?', LOOSE]));
        if text.contains(OPEN) && (pattern.is_some() || may_add_wildcard) {
            return stuck("it replaces within a value that is known only after apply");
        }
        if let Some(pattern) = pattern {
            let pattern = texts::regex(pattern)?;
            self.spend(
                pattern
                    .find_iter(text)
                    .count()
                    .saturating_mul(new.len() + new.matches('$').count() * text.len())
                    / 8,
            )?;
            return Ok(pattern.replace_all(text, new).into_owned().into());
        }
        self.spend(text.matches(old).count().saturating_mul(new.len()) / 8)?;
        let mut replaced = String::new();
        for (known, open) in open_texts::pieces(text) {
            replaced += &known.replace(old, new);
            if is_short && !open.is_empty() && !open.contains(LOOSE) {
                replaced += &open_texts::derived(open, "replace");
            } else {
                replaced += open;
            }
        }
        Ok(replaced.into())
    }
}

/// Go's JSON encoder escapes these too.
pub fn go_escaped(json: &str) -> String {
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(json.to_owned(), |text, letter| {
        text.replace(letter, &format!("\\u{:04x}", u32::from(letter)))
    })
}
