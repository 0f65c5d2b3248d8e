//! The functions on strings that are wholly known.

use regex::Regex;

use super::value::{Outcome, Value, invalid, stuck};

const MAX_INDENT: usize = 256;

pub fn regex(pattern: &str) -> Outcome<Regex> {
    regex::RegexBuilder::new(pattern)
        .size_limit(1 << 20)
        .build()
        .or_else(|_| stuck("this regular expression is not covered"))
}

/// `None` if the function is not one of these.
pub fn call(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    const NAMES: [&str; 19] = [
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
        "indent",
        "strrev",
    ];
    if !NAMES.contains(&name) {
        return Ok(None);
    }
    let texts = arguments.iter().map(Value::plain).collect::<Outcome<Vec<_>>>()?;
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
        ("regex", [pattern, text]) => {
            let pattern = regex(pattern)?;
            let Some(found) = pattern.captures(text) else {
                return invalid("the pattern does not match");
            };
            groups(&pattern, &found)
        }
        ("regexall", [pattern, text]) => {
            let pattern = regex(pattern)?;
            Value::list(pattern.captures_iter(text).map(|found| groups(&pattern, &found)))
        }
        ("basename", [path]) if !path.ends_with('/') && !path.is_empty() => {
            path.rsplit('/').next().unwrap_or(path).into()
        }
        ("dirname", [path]) if !path.contains("./") && !path.contains("//") => path
            .rsplit_once('/')
            .map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder })
            .into(),
        ("indent", [_, text]) if arguments[0].position()? <= MAX_INDENT => {
            text.replace('\n', &format!("\n{}", " ".repeat(arguments[0].position()?))).into()
        }
        ("strrev", [text]) if text.is_ascii() => text.chars().rev().collect::<String>().into(),
        _ => return stuck(&format!("{name} is not covered for these arguments")),
    }))
}

/// The whole match, or a list of its groups, or a map of them if they have names.
fn groups(pattern: &Regex, found: &regex::Captures<'_>) -> Value {
    let value =
        |group: Option<regex::Match<'_>>| group.map_or(Value::Null, |own| own.as_str().into());
    let names: Vec<_> = pattern.capture_names().flatten().collect();
    if found.len() == 1 {
        found[0].into()
    } else if names.is_empty() {
        Value::list(found.iter().skip(1).map(value))
    } else {
        Value::map(names.into_iter().map(|name| (name.to_owned(), value(found.name(name)))))
    }
}
