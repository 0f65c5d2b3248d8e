//! Renames, retargets and moves between kinds of attachment, in one real plan.

use crate::support::fixture;
use crate::support::moto::Account;
use crate::{PROVIDER, shell, terraform_room};

#[test]
fn each_change_gets_the_verdict_that_its_name_starts_with() {
    let room = terraform_room(&Account::new());
    room.copy_in(fixture("terraform/changes"), "");
    room.write("provider.tf", PROVIDER);
    let steps = [
        "terraform init",
        "terraform plan -out first.bin && terraform show -json first.bin > first.json",
        "terraform apply -auto-approve -parallelism=30",
        "terraform plan -var after=true -out plan.bin",
        "terraform show -json plan.bin > plan.json",
    ];
    shell(&room, &steps.join(" && ")).exits(0);

    room.run("plan first.json").never_says("UNKNOWN");

    let live = room.json("plan plan.json --live").exits(1).verdicts();
    for verdict in &live {
        let [kind, name, status, ..] = verdict.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{verdict}");
        };
        // A file system has no name, and loses its policy.
        assert!(
            if kind == "efs" { status == "wider" } else { name.starts_with(status) },
            "{verdict}"
        );
    }
    assert_eq!(live.len(), 19, "{live:#?}");

    // Offline, nothing tells what policy the repository had.
    let offline = live
        .iter()
        .map(|verdict| verdict.replace("ecr wider-public wider", "ecr wider-public unknown"));
    assert_eq!(room.json("plan plan.json").exits(1).verdicts(), offline.collect::<Vec<_>>());
}
