//! The guides that read AWS, each followed on a moto of its own.

use crate::support::manual::follow;
use crate::support::moto::Moto;
use crate::support::{Room, tools};

/// The guides use moto's default account and fixed names, so they cannot share a server.
fn follow_on_moto(page: &str) {
    let (moto, mut room) = (Moto::start(), Room::new());
    room.set("AWS_ENDPOINT_URL", &moto.endpoint);
    room.set("PATH", &tools::path_with(&[tools::python_bin()]));
    follow(page, &room);
}

#[test]
fn the_first_account() {
    follow_on_moto("docs/guides/first-account.md");
}

#[test]
fn the_cdk() {
    follow_on_moto("docs/guides/cdk.md");
}

#[test]
fn an_organization() {
    follow_on_moto("docs/guides/organization.md");
}

#[test]
fn troubleshooting() {
    follow("docs/guides/troubleshooting.md", &Room::new());
}
