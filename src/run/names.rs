//! Checks the names that flags and settings give. Each error says what to write instead.

use crate::policy::aws::arn::{Arn, is_account_id};

pub fn account_id(text: &str) -> Result<String, &'static str> {
    is_account_id(text).then(|| text.to_owned()).ok_or("an account id has twelve digits")
}

pub fn region_name(text: &str) -> Result<String, &'static str> {
    crate::source::layout::is_region(text)
        .then(|| text.to_owned())
        .ok_or("write a region's name, such as eu-west-1")
}

pub fn arn(text: &str) -> Result<String, &'static str> {
    Arn::parse(text).map(|_| text.to_owned()).ok_or("write an ARN, such as arn:aws:s3:::BUCKET")
}

pub fn arn_or_azure_id(text: &str) -> Result<String, &'static str> {
    crate::policy::azure::Kind::split(text).map_or_else(|| arn(text), |_| Ok(text.to_owned()))
}
