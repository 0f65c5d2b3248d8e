//! The functions that real modules use on the way to a policy. None of them runs a program.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use regex::Regex;

use super::Evaluator;
use super::expressions::Scope;
use super::sources::Text;
use super::value::{CLOSE, Fault, OPEN, Outcome, Value, invalid, stuck};
use crate::source::input::Input;
use crate::source::policy_file::MAX_POLICY_BYTES;

impl Evaluator<'_, '_> {
    pub(super) fn function(&self, name: &str, arguments: &[Value], scope: &Scope<'_>) -> Outcome {
        let located = |path: &Value| {
            self.sources.locate(&path.plain()?, &scope.frame.module).map_err(Fault::Stuck)
        };
        // The file may be missing only here, so that is no error for `try` to pass over.
        let read = |path: &Value| {
            let path = Some(located(path)?)
                .filter(|path| path.is_file())
                .ok_or_else(|| Fault::Stuck("the file is not there".to_owned()))?;
            Input::read_at_most(&path, MAX_POLICY_BYTES)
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
            _ => on_collections(name, arguments)
                .transpose()
                .or_else(|| on_text(name, arguments).transpose())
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
            next += usize::from(verb != "%");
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
            let pattern = regex(pattern)?;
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

fn regex(pattern: &str) -> Outcome<Regex> {
    regex::RegexBuilder::new(pattern)
        .size_limit(1 << 20)
        .build()
        .or_else(|_| stuck("this regular expression is not covered"))
}

fn flatten(items: &[Value], flat: &mut Vec<Value>) -> Outcome<()> {
    items.iter().try_for_each(|item| match item.known()? {
        Value::List(inner) | Value::Set(inner) => flatten(inner, flat),
        _ => {
            flat.push(item.clone());
            Ok(())
        }
    })
}

/// Terraform makes strings of all elements of a collection if one is a string.
pub fn unified(items: &[Value]) -> Outcome<Vec<Value>> {
    let has_text = items.iter().any(|item| matches!(item, Value::Text(_)));
    items
        .iter()
        .map(|item| {
            if has_text && matches!(item, Value::Number(_) | Value::Bool(_)) {
                item.text().map(Value::from)
            } else {
                Ok(item.clone())
            }
        })
        .collect()
}

/// `None` if the function is not one of these.
fn on_collections(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    let lists = || arguments.iter().map(Value::items).collect::<Outcome<Vec<_>>>();
    let kept = |items: &[Value], test: &dyn Fn(&Value) -> Outcome<bool>| -> Outcome<Vec<Value>> {
        items
            .iter()
            .filter_map(|item| test(item).map(|keeps| keeps.then(|| item.clone())).transpose())
            .collect()
    };
    let find = |items: &[Value], wanted: &Value| {
        items
            .iter()
            .enumerate()
            .find_map(|(at, item)| item.equals(wanted).map(|is_it| is_it.then_some(at)).transpose())
            .transpose()
    };
    let is_given =
        |value: &Value| Ok(!matches!(value.known()?, Value::Null) && *value != "".into());
    let first = |test: &dyn Fn(&Value) -> Outcome<bool>| {
        arguments
            .iter()
            .find_map(|one| test(one).map(|is_it| is_it.then(|| one.clone())).transpose())
            .unwrap_or_else(|| invalid("all arguments are empty"))
    };
    Ok(Some(match (name, arguments) {
        ("tolist" | "toset" | "tomap" | "tostring" | "tonumber" | "tobool", [Value::Null]) => {
            Value::Null
        }
        ("tolist", [list]) => Value::list(unified(list.items()?)?),
        ("toset", [list]) => Value::set(unified(list.items()?)?)?,
        ("tomap", [map]) => Value::map(
            map.members()?
                .keys()
                .cloned()
                .zip(unified(&Vec::from_iter(map.members()?.values().cloned()))?),
        ),
        ("tostring", [value]) => value.text()?.into(),
        ("tonumber", [value]) => Value::Number(value.number()?),
        ("tobool", [value]) => Value::Bool(value.truth()?),
        ("length", [text @ Value::Text(_)]) => Value::Number(text.plain()?.chars().count() as f64),
        ("length", [collection]) => Value::Number(collection.entries()?.len() as f64),
        ("concat", _) => Value::list(lists()?.concat()),
        ("merge", _) => {
            let maps = arguments
                .iter()
                .filter(|map| **map != Value::Null)
                .map(|map| map.members().cloned());
            Value::map(maps.collect::<Outcome<Vec<_>>>()?.into_iter().flatten())
        }
        ("lookup", [map, key, default @ ..]) => map
            .members()?
            .get(&key.plain()?)
            .or(default.first())
            .cloned()
            .map_or_else(|| invalid("there is no such key"), Ok)?,
        ("keys", [map]) => Value::list(map.members()?.keys().map(|key| key.as_str().into())),
        ("values", [map]) => Value::list(map.members()?.values().cloned()),
        ("zipmap", [keys, values]) if keys.items()?.len() == values.items()?.len() => Value::map(
            keys.items()?
                .iter()
                .map(Value::plain)
                .collect::<Outcome<Vec<_>>>()?
                .into_iter()
                .zip(values.items()?.iter().cloned()),
        ),
        ("coalesce", _) => first(&is_given)?,
        ("coalescelist", _) => {
            first(&|list| Ok(*list != Value::Null && !list.items()?.is_empty()))?
        }
        ("compact", [list]) => Value::List(
            kept(list.items()?, &is_given)?
                .iter()
                .map(|item| item.text().map(Value::from))
                .collect::<Outcome<_>>()?,
        ),
        ("flatten", [list]) => {
            let mut flat = Vec::new();
            flatten(list.items()?, &mut flat).map(|()| Value::list(flat))?
        }
        ("distinct", [list]) => {
            let mut seen = foldhash::HashSet::default();
            let items = unified(list.items()?)?
                .into_iter()
                .map(|item| item.known().cloned())
                .collect::<Outcome<Vec<_>>>()?;
            Value::list(items.into_iter().filter(|item| seen.insert(format!("{item:?}"))))
        }
        ("one", [list]) if list.items()?.len() <= 1 => {
            list.items()?.first().cloned().unwrap_or(Value::Null)
        }
        ("element", [list, position]) if !list.items()?.is_empty() => list.items()?
            [(position.number()? as i64).rem_euclid(list.items()?.len() as i64) as usize]
            .clone(),
        ("one" | "element" | "zipmap", _) => return invalid("the list has the wrong length"),
        ("slice", [list, start, end]) => Value::List(
            list.items()?
                .get(start.position()?..end.position()?)
                .map_or_else(|| invalid("the slice is out of range"), Ok)?
                .into(),
        ),
        ("reverse", [list]) => Value::list(list.items()?.iter().rev().cloned()),
        ("sort", [list]) => {
            let mut texts = list.items()?.iter().map(Value::plain).collect::<Outcome<Vec<_>>>()?;
            texts.sort();
            Value::list(texts.into_iter().map(Value::from))
        }
        ("contains", [list, wanted]) => Value::Bool(find(list.items()?, wanted)?.is_some()),
        ("index", [list, wanted]) => find(list.items()?, wanted)?
            .map_or_else(|| invalid("the item is not there"), |at| Ok(Value::Number(at as f64)))?,
        ("setunion", _) => Value::set(unified(&lists()?.concat())?)?,
        ("setsubtract" | "setintersection", [own, other]) => {
            Value::set(kept(own.items()?, &|item| {
                Ok(find(other.items()?, item)?.is_some() == (name == "setintersection"))
            })?)?
        }
        ("alltrue", [list]) => Value::Bool(
            kept(list.items()?, &|item| Ok(*item == Value::Null || !item.truth()?))?.is_empty(),
        ),
        ("anytrue", [list]) => Value::Bool(
            !kept(list.items()?, &|item| Ok(*item != Value::Null && item.truth()?))?.is_empty(),
        ),
        ("max" | "min", [_, ..]) => {
            let numbers = arguments.iter().map(Value::number).collect::<Outcome<Vec<_>>>()?;
            Value::Number(
                numbers
                    .into_iter()
                    .reduce(if name == "max" { f64::max } else { f64::min })
                    .unwrap_or_default(),
            )
        }
        ("jsondecode", [text]) => {
            match serde_json::from_str::<serde_json::Value>(&text.known()?.text()?) {
                Ok(json) => (&json).into(),
                Err(_) => text.plain().and_then(|_| invalid("it is not JSON"))?,
            }
        }
        _ => return Ok(None),
    }))
}

/// `None` if the function is not one of these.
fn on_text(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    const NAMES: [&str; 22] = [
        "lower",
        "upper",
        "title",
        "trimspace",
        "chomp",
        "trim",
        "trimprefix",
        "trimsuffix",
        "startswith",
        "endswith",
        "strcontains",
        "split",
        "substr",
        "regex",
        "regexall",
        "basename",
        "dirname",
        "base64encode",
        "base64decode",
        "sha256",
        "urlencode",
        "yamldecode",
    ];
    if !NAMES.contains(&name) {
        return Ok(None);
    }
    let texts = arguments.iter().map(Value::plain).collect::<Outcome<Vec<_>>>()?;
    let groups = |found: regex::Captures<'_>| match found.len() {
        1 => found[0].into(),
        _ => Value::list(
            found
                .iter()
                .skip(1)
                .map(|group| group.map_or(Value::Null, |group| group.as_str().into())),
        ),
    };
    Ok(Some(match (name, &texts.iter().map(String::as_str).collect::<Vec<_>>()[..]) {
        ("lower", [text]) => text.to_lowercase().into(),
        ("upper", [text]) => text.to_uppercase().into(),
        ("title", [text]) if text.is_ascii() && !text.is_empty() => {
            let words = text
                .split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            words
                .flat_map(|word| [word[..1].to_uppercase(), word[1..].to_owned()])
                .collect::<String>()
                .into()
        }
        ("title", [""]) => "".into(),
        ("trimspace", [text]) => text.trim().into(),
        ("chomp", [text]) => text.trim_end_matches(['\r', '\n']).into(),
        ("trim", [text, letters]) => text.trim_matches(|letter| letters.contains(letter)).into(),
        ("trimprefix", [text, part]) => text.strip_prefix(part).unwrap_or(text).into(),
        ("trimsuffix", [text, part]) => text.strip_suffix(part).unwrap_or(text).into(),
        ("startswith", [text, part]) => Value::Bool(text.starts_with(part)),
        ("endswith", [text, part]) => Value::Bool(text.ends_with(part)),
        ("strcontains", [text, part]) => Value::Bool(text.contains(part)),
        ("split", [separator, text]) if !separator.is_empty() => {
            Value::list(text.split(separator).map(Value::from))
        }
        ("substr", [text, ..]) if arguments.len() == 3 && text.is_ascii() => {
            let (start, length) = (arguments[1].number()?, arguments[2].number()?);
            let start = if start < 0.0 { text.len() as f64 + start } else { start };
            text.chars()
                .skip(start as usize)
                .take(if length < 0.0 { usize::MAX } else { length as usize })
                .collect::<String>()
                .into()
        }
        ("regex" | "regexall", [pattern, _])
            if pattern.contains("(?P<") || pattern.contains("(?<") =>
        {
            return stuck("named groups are not covered");
        }
        ("regex", [pattern, text]) => regex(pattern)?
            .captures(text)
            .map_or_else(|| invalid("the pattern does not match"), |found| Ok(groups(found)))?,
        ("regexall", [pattern, text]) => {
            Value::list(regex(pattern)?.captures_iter(text).map(groups))
        }
        ("basename", [path]) if !path.ends_with('/') && !path.is_empty() => {
            path.rsplit('/').next().unwrap_or(path).into()
        }
        ("dirname", [path]) if !path.contains("./") && !path.contains("//") => path
            .rsplit_once('/')
            .map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder })
            .into(),
        ("base64encode", [text]) => BASE64.encode(text).into(),
        ("base64decode", [text]) => BASE64
            .decode(text)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok())
            .map_or_else(|| invalid("it is not text in base64"), |text| Ok(text.into()))?,
        ("sha256", [text]) => crate::source::snapshot::checksum(text.as_bytes()).into(),
        ("urlencode", [text]) => {
            const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
                .remove(b'-')
                .remove(b'_')
                .remove(b'.')
                .remove(b'~')
                .remove(b' ');
            percent_encoding::utf8_percent_encode(text, UNSAFE).to_string().replace(' ', "+").into()
        }
        ("yamldecode", [text]) => (&Input { label: String::new(), text: (*text).to_owned() }
            .yaml()
            .or_else(|_| stuck("this YAML is not covered"))?)
            .into(),
        _ => return stuck(&format!("{name} is not covered for these arguments")),
    }))
}
