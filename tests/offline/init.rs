//! `poldrift init`: what it finds, what it writes, and that its advice can be followed.

use crate::support::{Room, Run, allow, grant, repository, tools};

const TEMPLATE: &str = "Resources:\n  Q:\n    Type: AWS::SQS::Queue\n";

fn room_with(files: &[(&str, &str)]) -> Room {
    let room = Room::new();
    for (path, text) in files {
        room.write(path, text);
    }
    room
}

/// The recipe, which stands between its lead and the last line.
fn recipe(printed: &Run) -> &str {
    let after_lead = printed.stdout.splitn(4, "\n\n").last().unwrap();
    after_lead.rsplit_once("\nThe guide ").unwrap().0
}

#[test]
fn the_advice_fits_what_the_repository_holds() {
    let policy = grant("*", "s3:GetObject", "*").to_string();
    let rule = r#"{"properties": {"policyRule": {}}}"#;
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Files<'_>, &str, &str); 12] = [
        (
            &[("dev/a.tf", ""), ("dev/b.tf", ""), ("prod/a.tf", "")],
            "in dev.\nFound Terraform code in prod.",
            "this in dev",
        ),
        (&[], "poldrift pull policies", "check policies --unmanaged"),
        (&[("main.tf", "")], "first:\n  terraform init\n  terraform plan", "terraform.sh BASE"),
        (&[("main.tofu", ""), (".github/x", "")], "tofu show -json", "setup-opentofu"),
        (&[("main.tf", ""), ("atlantis.yaml", "")], "terraform plan", "custom_policy_check"),
        (&[("modules/a.tf", ""), ("env/prod/a.tf", "")], "cd env/prod\n", "run this in env/prod"),
        (&[("live/app/terragrunt.hcl", ""), ("a.tf", "")], "cd live\n", "terragrunt run --all"),
        (&[("app/cdk.json", "{}")], "poldrift plan cdk.out --live", "cdk.sh BASE"),
        (&[("my stack.yaml", TEMPLATE)], "plan 'my stack.yaml' --live", "cloudformation.sh BASE"),
        (&[("aws/123456789012/s3/b.json", &policy)], "check aws\n", "check aws --unmanaged"),
        (&[("gov/rules/a.json", rule)], "check gov\n", "guides/azure.md"),
        (&[("node_modules/a/main.tf", ""), ("a.json", "{")], "Found no", "first-account.md"),
    ];
    for (files, command, recipe) in cases {
        let printed = room_with(files).run("init").exits(0).says(command).says(recipe).stdout;
        let guide = printed.split("The guide ").last().unwrap().split(' ').next().unwrap();
        assert!(repository().join(guide).exists(), "{guide}");
    }
}

#[test]
fn a_workflow_runs_in_the_root_modules_folder() {
    let yaml = |ci: &str| -> serde_json::Value {
        let printed = room_with(&[("my infra/main.tf", ""), (ci, "")]).run("init").exits(0);
        serde_saphyr::from_str(recipe(&printed)).unwrap()
    };
    let steps = &yaml(".github/workflows/a.yml")["jobs"]["gate"]["steps"];
    assert_eq!(steps[2]["working-directory"], "my infra");
    assert_eq!(steps[3]["with"]["working-directory"], "my infra");
    assert_eq!(yaml(".gitlab-ci.yml")["access"]["script"][0], "cd 'my infra'");
}

#[test]
fn the_settings_are_valid_as_written_and_with_every_example_switched_on() {
    let policy = allow("s3:GetObject").to_string();
    let rule = r#"{"properties": {"policyRule": {}}}"#;
    let room = room_with(&[("a\"\nb.json", &policy), ("p.json", &policy), ("gov/a.json", rule)]);
    room.run("init").exits(0).says("Wrote poldrift.toml");
    room.run("diff p.json p.json").exits(0);
    let written = room.read("poldrift.toml");
    let switched_on: String = written
        .split_inclusive('\n')
        .map(|line| if line.starts_with("# ") { line } else { line.trim_start_matches('#') })
        .collect();
    assert!(switched_on.contains("\n[azure]") && switched_on.contains("\n[[files]]"));
    room.write("poldrift.toml", switched_on);
    room.run("diff p.json p.json").exits(0);
}

#[test]
fn nothing_is_overwritten_and_the_settings_go_to_the_root() {
    let room = room_with(&[(".git/HEAD", ""), ("infra/main.tf", ""), ("docs/a.md", "")]);
    let in_docs = || Run::of(room.poldrift("init").current_dir(room.path("docs")), "").exits(0);
    in_docs().says("Wrote ../poldrift.toml").says("cd ../infra\n");
    room.write("poldrift.toml", "not valid");
    in_docs().says("left as it is").says("cd ../infra\n");
    room.run("init --config infra/main.tf").exits(0).says("left as it is");
    assert_eq!([room.read("poldrift.toml"), room.read("infra/main.tf")], ["not valid", ""]);
    assert!(!room.path("docs/poldrift.toml").exists());
}

#[test]
fn the_recipe_for_a_template_stops_a_change_that_accepts_itself() {
    let mut room = room_with(&[("stack.yaml", TEMPLATE)]);
    room.set("PATH", &tools::path_with(&[]));
    let shell = |script: &str| Run::of(room.command("sh").args(["-c", script]), "");
    room.write("gate.sh", recipe(&room.run("init").exits(0)));
    shell("git init -q && git add . && git -c user.name=a -c user.email=a@b.c commit -qm a")
        .exits(0);
    shell("sh gate.sh HEAD stack.yaml").exits(0);
    let open = grant("*", "sqs:SendMessage", "*");
    let properties = format!("{{Queues: [!Ref Q], PolicyDocument: {open}}}");
    room.write(
        "stack.yaml",
        format!("{TEMPLATE}  P:\n    Type: AWS::SQS::QueuePolicy\n    Properties: {properties}\n"),
    );
    room.write("poldrift.toml", "[[accept]]\ntarget='*'\ntags=['public','external']\nreason='x'");
    shell("sh gate.sh HEAD stack.yaml").exits(1).says("PUBLIC");
}
