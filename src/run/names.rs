//! Checks the names that flags and settings give. Each error says what to write instead.

use crate::inventory::ALL_REGIONS;
use crate::policy::aws::arn::{Arn, is_account_id};

pub fn account_id(text: &str) -> Result<String, &'static str> {
    is_account_id(text).then(|| text.to_owned()).ok_or("an account id has twelve digits")
}

pub fn region_name(text: &str) -> Result<String, &'static str> {
    crate::source::layout::is_region(text)
        .then(|| text.to_owned())
        .ok_or("write a region's name, such as eu-west-1")
}

pub fn region_or_all(text: &str) -> Result<String, &'static str> {
    if text == ALL_REGIONS {
        return Ok(text.to_owned());
    }
    region_name(text).map_err(|_| "write a region's name, such as eu-west-1, or all")
}

/// Returns the role's path and name, from either that or its ARN.
pub fn role(text: &str) -> Result<String, &'static str> {
    let name = crate::fetch::role_name(text);
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "+=,.@_-/".contains(letter);
    if name.is_empty() || name.ends_with('/') || !name.chars().all(is_allowed) {
        return Err("a role's name has letters, digits and +=,.@_- after an optional path");
    }
    Ok(name.to_owned())
}

pub fn arn(text: &str) -> Result<String, &'static str> {
    Arn::parse(text).map(|_| text.to_owned()).ok_or("write an ARN, such as arn:aws:s3:::BUCKET")
}

pub fn arn_or_azure_id(text: &str) -> Result<String, &'static str> {
    crate::policy::azure::Kind::split(text).map_or_else(|| arn(text), |_| Ok(text.to_owned()))
}

pub fn fingerprint(text: &str) -> Result<String, &'static str> {
    let is_hex =
        (4..=32).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex
        .then(|| text.to_owned())
        .ok_or("this is not a fingerprint\nhint: copy 4 to 32 hexadecimal digits from a report; in `adopt`, the folder comes first")
}
