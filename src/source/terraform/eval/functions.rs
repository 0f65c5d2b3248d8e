//! The functions that real modules use on the way to a policy. None of them runs a program.

use super::evaluator::Evaluator;
use super::scope::Scope;
use super::sources::Text;
use super::value::{CLOSE, Fault, OPEN, Outcome, Value, invalid, stuck};
use super::{collections, texts};
use crate::source::input::Input;

/// The most that `file` and `templatefile` read.
const MAX_READ_BYTES: usize = 4 << 20;

impl Evaluator<'_, '_> {
    pub(super) fn function(&self, name: &str, arguments: &[Value], scope: &Scope<'_>) -> Outcome {
        let located = |path: &Value| self.sources.locate(&path.plain()?, &scope.frame.module);
        // The file may be missing only here, so that is no error for `try` to pass over.
        let read = |path: &Value| {
            let path = Some(located(path)?)
                .filter(|path| path.is_file())
                .ok_or_else(|| Fault::Stuck("the file is not there".to_owned()))?;
            Input::read_at_most(&path, MAX_READ_BYTES)
                .map_err(|error| Fault::Stuck(format!("{error:#}")))
        };
        match (name, arguments) {
            ("file", [path]) => Ok(read(path)?.text.into()),
            ("fileexists", [path]) => Ok(Value::Bool(located(path)?.is_file())),
            ("templatefile", [path, variables]) => {
                let text = Text { label: path.plain()?, content: read(path)?.text };
                let bindings: Vec<_> = variables
                    .members()?
                    .iter()
                    .map(|(name, value)| (name.as_str(), value.clone()))
                    .collect();
                self.template(
                    &text,
                    &Scope { bindings: &bindings, ..Scope::new(scope.frame, &text) },
                )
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
            _ => collections::call(name, arguments)
                .transpose()
                .or_else(|| texts::call(name, arguments).transpose())
                .unwrap_or_else(|| stuck(&format!("the function {name} is not covered"))),
        }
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

    /// A placeholder is left whole: an id is taken not to hold what is replaced, unless that is short.
    fn replace(&self, text: &str, old: &str, new: &str) -> Outcome {
        const MIN_MARKER_BYTES: usize = 6;
        let pattern = old.strip_prefix('/').and_then(|old| old.strip_suffix('/'));
        if text.contains(OPEN) && (pattern.is_some() || old.len() < MIN_MARKER_BYTES) {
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
        let pieces = text
            .split_inclusive(CLOSE)
            .map(|piece| piece.split_at(piece.find(OPEN).unwrap_or(piece.len())));
        Ok(pieces
            .flat_map(|(known, open)| [known.replace(old, new), open.to_owned()])
            .collect::<String>()
            .into())
    }
}

/// Go's JSON encoder escapes these too.
pub fn go_escaped(json: &str) -> String {
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(json.to_owned(), |text, letter| {
        text.replace(letter, &format!("\\u{:04x}", u32::from(letter)))
    })
}
