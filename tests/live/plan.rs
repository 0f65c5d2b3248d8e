//! `plan --live`.

use crate::support::deny;
use crate::support::moto::Account;
use crate::support::plans::{attach, inline, judge, role};

#[test]
fn live_reads_attachments_and_fails_where_the_cloud_has_moved() {
    let account = Account::new();
    account.role("r");
    account.inline("r", "own", &deny("s3:*"));
    let changes = [
        role(&account.id),
        inline(&deny("s3:*"), &deny("s3:*")),
        attach("arn:aws:iam::aws:policy/AmazonSQSReadOnlyAccess"),
    ];
    judge(&account.room(), &changes, "--live --fail-on admin")
        .finds(&["identity r wider"])
        .exits(0);
    account.inline("r", "own", &deny("s3:Put*"));
    let run = judge(&account.room(), &changes, "--live --fail-on admin").exits(1);
    assert_eq!(run.finding("identity", "role/r")["cause"], "stale");
    judge(&Account::new().room(), &changes, "--live").exits(2).says("wrong account");
}
