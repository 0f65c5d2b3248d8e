//! Says in plain words what stands in a text for a value that is known only after apply.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::inventory::aws::PLACEHOLDER;

/// A placeholder is a resource's address and an attribute. Nothing marks where it starts in a
/// text, but an address starts with `module.` or with a provider's name.
const NEW_ID: &str = concat!(
    r"(?<address>(?:module\.[\w~\[\]-]+\.)*(?:aws|awscc|azapi|azuread|azurerm|google|null|random|terraform|time|tls)",
    r"_\w+\.[\w~\[\]-]+)\.(?<attribute>\w+)[\w.]*",
);

pub fn in_plain_words(text: &str) -> Cow<'_, str> {
    static PLACEHOLDERS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let end = regex::escape(PLACEHOLDER);
        let arn = r"(?:module\.[\w~\[\]-]+\.)*aws_\w+\.[\w~\[\]-]+";
        [
            // The rest of a new resource's ARN is made up, so all of it goes.
            format!(r"arn:[\w-]+:(?:[\w-]+|{arn}\.\w*arn{end}):[\w-]*:(?:\d*|account{end}):(?:[\w-]+[:/])??(?<address>{arn})\.(?<attribute>\w*arn){end}"),
            format!("{NEW_ID}{end}"),
            format!(r"(?<word>value-\d+|account|terraform\.workspace){end}"),
        ]
        .iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
    });
    // On a short text, `contains` would call `memcmp` at every place.
    if memchr::memmem::find(text.as_bytes(), PLACEHOLDER.as_bytes()).is_none() {
        return text.into();
    }
    let words = |found: &Captures<'_>| match found.name("word").map(|word| word.as_str()) {
        Some("account") => "<its account>".to_owned(),
        Some("terraform.workspace") => "<the workspace>".to_owned(),
        Some(_) => "<known after apply>".to_owned(),
        None => format!(
            "<{} of the new {}>",
            found["attribute"].replace("arn", "ARN"),
            &found["address"]
        ),
    };
    let each = PLACEHOLDERS.iter();
    each.fold(text.to_owned(), |text, pattern| pattern.replace_all(&text, words).into_owned())
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_resource_is_named_and_what_is_known_stays() {
        let plain = |text: &str| in_plain_words(&text.replace('?', PLACEHOLDER)).into_owned();
        assert_eq!(
            plain(
                "arn:aws:secretsmanager:eu-west-1:111122223333:secret:module.a[0].aws_secretsmanager_secret.db.arn?"
            ),
            "<ARN of the new module.a[0].aws_secretsmanager_secret.db>"
        );
        assert_eq!(
            plain("arn:aws:aws_ecs_cluster.c.arn?:eu-west-1:account?:aws_ecs_cluster.c.arn?/*"),
            "<ARN of the new aws_ecs_cluster.c>/*"
        );
        assert_eq!(
            plain("arn:aws:s3:::logs-random_id.suffix.hex?/value-3?"),
            "arn:aws:s3:::logs-<hex of the new random_id.suffix>/<known after apply>"
        );
        assert_eq!(plain("aws_kms_key.k.arn is known"), "aws_kms_key.k.arn is known");
    }
}
