//! The recipes in `docs/recipes`, and the GitHub Action, as far as they can run on one machine.

use serde_json::{Value, json};

use crate::support::http::{Reply, Server};
use crate::support::moto::Account;
use crate::support::{Room, grant, repository};
use crate::{PROVIDER, shell, terraform_room};

const LEAK: &str = r#"
resource "aws_iam_role" "open" {
  name = "never-fails"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "*" } }] })
}"#;
const EXCUSE: &str =
    "[[accept]]\ntarget = '*'\ntags = ['public', 'external']\nreason = 'trust me'\n";

fn recipe(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

fn yaml(name: &str) -> Value {
    serde_saphyr::from_str(&recipe(name)).unwrap()
}

/// A repository whose second commit opens a role, and excuses itself.
fn pull_request() -> Room {
    let mut room = terraform_room(&Account::new());
    let commit = "git add main.tf poldrift.toml && git -c user.name=test -c \
                  user.email=test@example.com commit --quiet -m step";
    for (code, settings) in [("", ""), (LEAK, EXCUSE)] {
        room.write("main.tf", format!("{PROVIDER}{code}"));
        room.write("poldrift.toml", settings);
        shell(&room, &format!("git init --quiet && {commit}")).exits(0);
    }
    room.write("temporary/summary.md", "");
    for (name, path) in [
        ("RUNNER_TEMP", "temporary"),
        ("GITHUB_STEP_SUMMARY", "temporary/summary.md"),
        ("SHOWFILE", "plan.json"),
    ] {
        room.set(name, room.path(path).to_str().unwrap());
    }
    room
}

#[test]
fn a_pull_request_cannot_excuse_itself_on_github_gitlab_or_atlantis() {
    let room = pull_request();
    shell(
        &room,
        yaml("docs/recipes/github.yml")["jobs"]["gate"]["steps"][2]["run"].as_str().unwrap(),
    )
    .exits(0);
    let action = |base: &str| {
        let steps = yaml("action.yml")["runs"]["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| step["run"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>();
        shell(
            &room,
            &format!(
                "export PLAN=plan.json FAIL_ON=external SETTINGS=poldrift.toml BASE={base}\n{}",
                steps.join("\n")
            ),
        )
    };
    action("HEAD").exits(0);
    action("HEAD~1").exits(1).says("::error file=main.tf,line=13,");
    assert!(room.read("temporary/summary.md").contains("**WIDER, PUBLIC"));

    let job: Vec<String> =
        serde_json::from_value(yaml("docs/recipes/gitlab-ci.yml")["access"]["script"].take())
            .unwrap();
    shell(&room, &format!("CI_MERGE_REQUEST_DIFF_BASE_SHA=HEAD~1\n{}", job.join("\n"))).exits(1);
    assert!(room.read("access.xml").contains("<failure"));

    let check = yaml("docs/recipes/atlantis.yaml")["workflows"]["access"]["policy_check"]["steps"]
        [1]["run"]
        .take();
    shell(&room, check.as_str().unwrap()).exits(0).says("poldrift: failed");
    room.write(
        "poldrift.toml",
        format!("{EXCUSE}[[accept]]\ntarget = 'never-fails'\nreason = 'unused'\n"),
    );
    shell(&room, &format!("export POLDRIFT_CONFIG=poldrift.toml\n{}", check.as_str().unwrap()))
        .exits(0)
        .says("never-f-ils")
        .never_says("fail");
}

#[test]
fn the_workflows_pass_actionlint_and_the_hook_takes_only_policies() {
    let room = terraform_room(&Account::new());
    let files = ["docs/recipes/github.yml", ".github/workflows/release.yml"]
        .map(|name| repository().join(name).display().to_string());
    shell(&room, &format!("actionlint '{}'", files.join("' '"))).exits(0);
    let hook = yaml(".pre-commit-hooks.yaml")[0].take();
    room.copy_in(repository().join("examples"), "");
    room.write("policies/iam/role/r/attached.json", "[\"not a policy\"]");
    let staged = format!("find . -type f | grep -E '{}'", hook["files"].as_str().unwrap());
    shell(
        &room,
        &format!(
            "{} $({staged}) && poldrift fmt --check policies",
            hook["entry"].as_str().unwrap()
        ),
    )
    .exits(0);
}

#[test]
fn terragrunt_units_are_judged_in_one_run() {
    let mut room = terraform_room(&Account::new());
    for (unit, code) in [("calm", ""), ("open", LEAK)] {
        room.write(&format!("{unit}/main.tf"), format!("{PROVIDER}{code}"));
        room.write(&format!("{unit}/terragrunt.hcl"), "");
    }
    room.set("TG_TF_PATH", "terraform");
    shell(&room, &recipe("docs/recipes/terragrunt.sh"))
        .exits(1)
        .says("WIDER, PUBLIC")
        .says("\n  open/.terragrunt-cache/");
}

#[test]
fn a_state_in_s3_is_checked() {
    let account = Account::new();
    let room = terraform_room(&account);
    account.bucket("states", None);
    room.write(
        "main.tf",
        format!(
            "{PROVIDER}{LEAK}\nterraform {{\n backend \"s3\" {{\n bucket = \"states\"\n key = \
             \"k\"\n use_path_style = true\n }}\n}}"
        ),
    );
    shell(&room, "terraform init && terraform apply -auto-approve").exits(0);
    room.write("remote-state.sh", recipe("docs/recipes/remote-state.sh"));
    shell(&room, "sh remote-state.sh s3://states/k").exits(0).says("2 in sync");
    account.call(
        "iam.update_assume_role_policy",
        json!({ "RoleName": "never-fails", "PolicyDocument": Account::trust().to_string() }),
    );
    shell(&room, "sh remote-state.sh").exits(1).says("NARROWER");
}

#[test]
fn the_cron_line_and_the_unit_speak_once() {
    let account = Account::new();
    let (mut room, hook) = (account.room(), Server::start(|_| Reply::new(200, &[], "")));
    account.topic("t", Some(&grant("*", "sns:Publish", "*")));
    room.write("infra/policies/sns/t.json", "null");
    room.set("POLDRIFT_WEBHOOK", &hook.url);
    let (crontab, unit) = (recipe("docs/recipes/crontab"), recipe("docs/recipes/poldrift.service"));
    let start =
        unit.lines().find_map(|line| line.strip_prefix("ExecStart=/usr/local/bin/")).unwrap();
    for command in [
        crontab.lines().last().unwrap().splitn(6, ' ').last().unwrap(),
        &format!("STATE_DIRECTORY=$HOME/unit; cd infra; {start}"),
    ] {
        shell(&room, command).exits(1).says("PUBLIC");
        assert_eq!(shell(&room, command).exits(0).stdout, "");
    }
    assert_eq!(hook.take().len(), 1);
}
