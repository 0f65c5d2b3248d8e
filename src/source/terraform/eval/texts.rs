//! The functions on strings that are wholly known.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use ipnet::Ipv4Net;
use regex::Regex;
use sha2::{Digest, Sha256};

use super::value::{Outcome, Value, invalid, stuck};
use crate::source::input::Input;

pub fn regex(pattern: &str) -> Outcome<Regex> {
    regex::RegexBuilder::new(pattern)
        .size_limit(1 << 20)
        .build()
        .or_else(|_| stuck("this regular expression is not covered"))
}

/// `None` if the function is not one of these.
pub fn call(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    const NAMES: [&str; 24] = [
        "cidrsubnet",
        "cidrhost",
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
        ("sha256", [text]) => hex::encode(Sha256::digest(text)).into(),
        ("urlencode", [text]) => {
            const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
                .remove(b'-')
                .remove(b'_')
                .remove(b'.')
                .remove(b'~')
                .remove(b' ');
            percent_encoding::utf8_percent_encode(text, UNSAFE).to_string().replace(' ', "+").into()
        }
        ("cidrsubnet" | "cidrhost", [network, ..]) if let Ok(network) = network.parse() => {
            let numbers = arguments[1..].iter().map(Value::number).collect::<Outcome<Vec<_>>>()?;
            let part = match (name, &numbers[..]) {
                ("cidrsubnet", &[bits, number]) => {
                    subnet(network, bits, number).map(|net| net.to_string())
                }
                ("cidrhost", &[number]) => {
                    subnet(network, f64::from(32 - network.prefix_len()), number)
                        .map(|net| net.addr().to_string())
                }
                _ => None,
            };
            part.map_or_else(
                || stuck("this part of a network is not covered"),
                |part| Ok(part.into()),
            )?
        }
        ("yamldecode", [text]) => (&Input { label: String::new(), text: (*text).to_owned() }
            .yaml()
            .or_else(|_| stuck("this YAML is not covered"))?)
            .into(),
        _ => return stuck(&format!("{name} is not covered for these arguments")),
    }))
}

/// The subnet of this number, among those whose prefix is `bits` longer.
fn subnet(network: Ipv4Net, bits: f64, number: f64) -> Option<Ipv4Net> {
    let whole = |value: f64| (value >= 0.0 && value.fract() == 0.0).then_some(value as u64);
    let (bits, number) = (u8::try_from(whole(bits)?).ok()?, whole(number)?);
    let length = network
        .prefix_len()
        .checked_add(bits)
        .filter(|&length| length <= 32 && number >> bits == 0)?;
    let address = u64::from(network.network().to_bits()) + (number << (32 - length));
    Ipv4Net::new(u32::try_from(address).ok()?.into(), length).ok()
}
