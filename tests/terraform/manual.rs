//! The Terraform guide, and the recipe for any CI.

use crate::support::manual::follow;
use crate::support::moto::{Account, Moto};
use crate::support::repository;
use crate::{shell, terraform_room};

#[test]
fn the_guide_can_be_followed_and_its_recipe_stops_a_change_that_trusts_itself() {
    // The guide uses moto's default account, which another test fills, so it has a server of its own.
    let (moto, mut room) = (Moto::start(), terraform_room(&Account::new()));
    room.set("AWS_ACCESS_KEY_ID", "testing");
    for name in ["AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY"] {
        room.set(name, &moto.endpoint);
    }
    follow("docs/guides/terraform.md", &room);
    room.copy_in(repository().join("docs/recipes"), "recipes");
    shell(&room, "cd infra && sed -i s/123456789012/444455556666/ main.tf").exits(0);
    shell(&room, "cd infra && sh ../recipes/terraform.sh main").exits(1).says("EXTERNAL");
}
