//! The words that masking treats specially.

use crate::policy::aws::catalog;

/// Condition keys whose values work like passwords.
pub const SECRET_KEYS: [&str; 3] = ["sts:ExternalId", "aws:Referer", "aws:UserAgent"];

pub const MASK_START: &str = "(sensitive ";

pub fn is_secret_key(key: &str) -> bool {
    SECRET_KEYS.iter().any(|secret| secret.eq_ignore_ascii_case(key))
}

/// `text` with each `(sensitive 3)` as `(sensitive )`.
pub fn without_numbers(text: &str) -> String {
    let mut pieces = text.split(MASK_START);
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain.push_str(MASK_START);
        plain.push_str(piece.trim_start_matches(|digit: char| digit.is_ascii_digit()));
    }
    plain
}

pub fn is_vocabulary(text: &str) -> bool {
    const WORDS: [&str; 15] = [
        "",
        "*",
        "Allow",
        "Deny",
        "true",
        "false",
        "2012-10-17",
        "2008-10-17",
        "Statement",
        "Effect",
        "Principal",
        "Action",
        "Resource",
        "Condition",
        crate::inventory::aws::PLACEHOLDER,
    ];
    let lower = text.to_ascii_lowercase();
    let is_action_family = || {
        lower
            .strip_suffix('*')
            .is_some_and(|start| catalog::actions_starting(start.as_bytes()).next().is_some())
    };
    WORDS.contains(&text)
        || catalog::action(&lower).is_some()
        || catalog::key_spelling(&lower).is_some()
        || is_secret_key(text)
        || is_action_family()
}
