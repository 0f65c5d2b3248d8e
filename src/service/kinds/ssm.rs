//! Shared Systems Manager documents.

use serde_json::{Value, json};

use crate::service::api::SSM;
use crate::service::model::*;

pub static DOCUMENT: Service = Service {
    kind: "ssm-document",
    noun: "document",
    folder: "ssm-document",
    extent: Extent::Region,
    arn: ArnShape::new("ssm:{region}:{account}:document/{name}"),
    holds: Holds::Openings(&READERS),
    policy: None,
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::new(
                &SSM,
                "ListDocuments",
                |_| json!({ "Filters": [{ "Key": "Owner", "Values": ["Self"] }] }),
            ),
            Items::List("/DocumentIdentifiers"),
            |_, document| Item::named(&document["Name"]),
        )]),
        read: Read::Steps(
            &[Step::new(
                &SSM,
                PERMISSION,
                |own| json!({ "Name": own.name, "PermissionType": "Share" }),
            )
            .missing(&["InvalidDocument"])],
            readers,
        ),
    },
    terraform: &[
        TerraformType::resource("aws_ssm_document", "name"),
        TerraformType::openings(
            "aws_ssm_document",
            Name::Attribute("name"),
            &["permissions"],
            Stating::All,
            declared_readers,
        ),
    ],
    cloudformation: &[],
    restore: Restore::Openings {
        open: |own, opening| modify(own, "account-ids-to-add", opening),
        close: |own, opening, _| modify(own, "account-ids-to-remove", opening),
    },
    tested: Tested::Moto,
};

const PERMISSION: &str = "DescribeDocumentPermission";

static READERS: Share = Share::new(Share::ACCOUNT, |opening, document| {
    document.allow_account(opening, "ssm:GetDocument")
});

/// Systems Manager takes `All` and answers `all`.
fn reader(account: &str) -> Opening {
    let account = account.trim();
    Opening::of("Account", if account.eq_ignore_ascii_case("all") { "all" } else { account })
}

fn readers(_: &Subject<'_>, replies: &Replies) -> Option<Found> {
    let accounts = replies.items(PERMISSION, Items::List("/AccountIds"))?;
    Found::openings(&accounts, |account| Some(reader(account.as_str()?)))
}

fn declared_readers(document: &Value) -> Vec<Opening> {
    texts(&document["permissions"]["account_ids"])
        .flat_map(|list| list.split(','))
        .map(reader)
        .collect()
}

fn modify(document: &Subject<'_>, option: &'static str, opening: &Opening) -> Option<Command> {
    let command = Command::new("ssm modify-document-permission --permission-type Share");
    Some(command.with("name", document.name).with(option, opening.get("Account")?))
}
