//! The Terraform guide, and the recipe for any CI.

use crate::support::manual::follow;
use crate::support::moto::Account;
use crate::support::repository;
use crate::{shell, terraform_room};

#[test]
fn the_guide_can_be_followed_and_its_recipe_stops_a_change_that_trusts_itself() {
    // This is moto's default account, which a reader has.
    let room = terraform_room(&Account::with_id("123456789012"));
    follow("docs/guides/terraform.md", &room);
    room.copy_in(repository().join("docs/recipes"), "recipes");
    shell(&room, "cd infra && sed -i s/123456789012/444455556666/ main.tf").exits(0);
    shell(&room, "cd infra && sh ../recipes/terraform.sh main").exits(1).says("EXTERNAL");
}
