//! The functions that hash, encode and decode.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use sha2::Digest;

use super::value::{Outcome, Value, invalid, stuck};
use crate::source::input::Input;

/// The result of a hash function such as `md5` or `base64sha256`. `None` for any other name.
pub fn hashed(name: &str, bytes: &[u8]) -> Option<String> {
    Some(match name {
        "md5" => hex::encode(md5::Md5::digest(bytes)),
        "sha1" => hex::encode(sha1::Sha1::digest(bytes)),
        "sha256" => hex::encode(sha2::Sha256::digest(bytes)),
        "sha512" => hex::encode(sha2::Sha512::digest(bytes)),
        "base64sha256" => BASE64.encode(sha2::Sha256::digest(bytes)),
        "base64sha512" => BASE64.encode(sha2::Sha512::digest(bytes)),
        _ => return None,
    })
}

/// `None` if the function is not one of these.
pub fn call(name: &str, arguments: &[Value]) -> Outcome<Option<Value>> {
    Ok(Some(match (name, arguments) {
        (_, [text]) if hashed(name, b"").is_some() => {
            hashed(name, text.plain()?.as_bytes()).unwrap_or_default().into()
        }
        ("base64encode", [text]) => BASE64.encode(text.plain()?).into(),
        ("base64decode", [text]) => utf8(decoded(text)?)?,
        ("textencodebase64", [text, encoding]) => match &*encoding.plain()?.to_uppercase() {
            "UTF-8" => BASE64.encode(text.plain()?).into(),
            "UTF-16LE" => {
                let text = text.plain()?;
                BASE64.encode(Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).into()
            }
            _ => return stuck("this encoding is not covered"),
        },
        ("textdecodebase64", [text, encoding]) => match &*encoding.plain()?.to_uppercase() {
            "UTF-8" => utf8(decoded(text)?)?,
            "UTF-16LE" => {
                let bytes = decoded(text)?;
                let units: Vec<_> =
                    bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
                String::from_utf16(&units).or_else(|_| invalid("it is not UTF-16"))?.into()
            }
            _ => return stuck("this encoding is not covered"),
        },
        ("urlencode", [text]) => {
            const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
                .remove(b'-')
                .remove(b'_')
                .remove(b'.')
                .remove(b'~')
                .remove(b' ');
            let text = text.plain()?;
            percent_encoding::utf8_percent_encode(&text, UNSAFE)
                .to_string()
                .replace(' ', "+")
                .into()
        }
        ("uuidv5", [namespace, name]) => uuid(&namespace.plain()?, &name.plain()?)?.into(),
        ("csvdecode", [text]) => rows(&text.plain()?).or_else(|_| invalid("it is not CSV"))?,
        ("yamldecode", [text]) => {
            let yaml = Input { label: String::new(), text: text.plain()? }.yaml();
            (&yaml.or_else(|_| stuck("this YAML is not covered"))?).into()
        }
        ("yamlencode", [value]) => {
            let end = if matches!(value, Value::Null | Value::Bool(_) | Value::Number(_)) {
                "...\n"
            } else {
                ""
            };
            (yaml_lines(value)?.join("\n") + "\n" + end).into()
        }
        _ => return Ok(None),
    }))
}

fn decoded(text: &Value) -> Outcome<Vec<u8>> {
    BASE64.decode(text.plain()?).or_else(|_| invalid("it is not base64"))
}

fn utf8(bytes: Vec<u8>) -> Outcome {
    String::from_utf8(bytes).map(Value::from).or_else(|_| invalid("it is not text in base64"))
}

fn uuid(namespace: &str, name: &str) -> Outcome<String> {
    let well_known = |digit| format!("6ba7b81{digit}9dad11d180b400c04fd430c8");
    let namespace = match namespace {
        "dns" => well_known(0),
        "url" => well_known(1),
        "oid" => well_known(2),
        "x500" => well_known(4),
        own => own.replace('-', ""),
    };
    let Some(namespace) = hex::decode(namespace).ok().filter(|bytes| bytes.len() == 16) else {
        return stuck("this namespace is not covered");
    };
    let mut bytes = sha1::Sha1::new().chain_update(namespace).chain_update(name).finalize();
    // RFC 4122 puts the version and the variant here.
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x50, bytes[8] & 0x3f | 0x80);
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex::encode(&bytes[part])).join("-"))
}

fn rows(text: &str) -> csv::Result<Value> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names = reader.headers()?.clone();
    let each = reader.records().map(|row| {
        Ok(Value::map(names.iter().map(str::to_owned).zip(row?.iter().map(Value::from))))
    });
    Ok(Value::List(each.collect::<csv::Result<_>>()?))
}

/// Terraform's YAML: block style, with every string in quotes.
fn yaml_lines(value: &Value) -> Outcome<Vec<String>> {
    let mut lines = Vec::new();
    match value.known()? {
        Value::List(items) | Value::Set(items) if !items.is_empty() => {
            for item in items.iter() {
                for (at, line) in yaml_lines(item)?.into_iter().enumerate() {
                    lines.push(format!("{}{line}", if at == 0 { "- " } else { "  " }));
                }
            }
        }
        Value::Map(members) if !members.is_empty() => {
            for (name, member) in members.iter() {
                let (name, own) =
                    (yaml_lines(&name.as_str().into())?.concat(), yaml_lines(member)?);
                let indent = match member {
                    Value::List(items) | Value::Set(items) if !items.is_empty() => "",
                    Value::Map(members) if !members.is_empty() => "  ",
                    _ => {
                        lines.push(format!("{name}: {}", own.concat()));
                        continue;
                    }
                };
                lines.push(format!("{name}:"));
                lines.extend(own.iter().map(|line| format!("{indent}{line}")));
            }
        }
        scalar => lines.push(scalar.to_json(&str::to_owned)?.to_string()),
    }
    // Terraform folds a long string at a space, and writes one with line breaks as a block.
    let may_fold = |line: &String| line.get(80..).is_some_and(|rest| rest.contains(' '));
    if lines.iter().any(|line| may_fold(line) || line.contains("\\n") || !line.is_ascii()) {
        return stuck("yamlencode is not covered for long, multi-line or non-ASCII strings");
    }
    Ok(lines)
}
