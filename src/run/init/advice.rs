//! The first commands to run in a repository, and the recipe that runs them from then on.
//!
//! The recipes are the files of `docs/recipes`, so `init` prints what the tests have run.

use std::path::Path;

use crate::source::survey::{Ci, Find, Sort, Survey};
use crate::util::text::shell_word;

const ATLANTIS: &str = include_str!("../../../docs/recipes/atlantis.yaml");
const CDK: &str = include_str!("../../../docs/recipes/cdk.sh");
const CLOUDFORMATION: &str = include_str!("../../../docs/recipes/cloudformation.sh");
const CRONTAB: &str = include_str!("../../../docs/recipes/crontab");
const GITHUB: &str = include_str!("../../../docs/recipes/github.yml");
const GITLAB: &str = include_str!("../../../docs/recipes/gitlab-ci.yml");
const TERRAFORM: &str = include_str!("../../../docs/recipes/terraform.sh");
const TERRAGRUNT: &str = include_str!("../../../docs/recipes/terragrunt.sh");

pub struct Advice {
    /// To be run in order, from the current folder.
    pub commands: Vec<String>,
    /// The sentence that introduces the recipe.
    pub recipe_lead: String,
    pub recipe: String,
    /// The page of the manual that goes on from here.
    pub guide: &'static str,
}

impl Advice {
    /// `root` is the path from the current folder to the repository's root.
    pub fn new(survey: &Survey, root: &Path) -> Self {
        let Some(Find { sort, path }) = survey.finds.first() else { return Self::baseline() };
        let from_here = word(&root.join(path));
        let in_folder = |commands: &[String]| match from_here.as_str() {
            "." => commands.to_vec(),
            folder => [&[format!("cd {folder}")], commands].concat(),
        };
        let script_lead =
            format!("To gate every change, have your CI run this in {}:", place(path));
        let terraform = |program: &str| {
            let (recipe_lead, recipe) = terraform_recipe(survey.ci, path, program);
            let commands = in_folder(&[
                format!("{program} init"),
                format!("{program} plan -out plan.bin"),
                format!("{program} show -json plan.bin | poldrift plan - --fail-on risky"),
            ]);
            let recipe_lead = recipe_lead.map_or_else(|| script_lead.clone(), str::to_owned);
            Self { commands, recipe_lead, recipe, guide: "terraform" }
        };
        match sort {
            Sort::Terraform => terraform("terraform"),
            Sort::OpenTofu => terraform("tofu"),
            Sort::Terragrunt => Self {
                commands: in_folder(&[
                    "terragrunt run --all --out-dir plans --json-out-dir plans -- plan".to_owned(),
                    "poldrift plan plans --fail-on risky".to_owned(),
                ]),
                recipe_lead: script_lead,
                recipe: TERRAGRUNT.to_owned(),
                guide: "terraform",
            },
            Sort::Cdk => Self {
                commands: in_folder(&[
                    "npx cdk synth --quiet".to_owned(),
                    "poldrift plan cdk.out --live --fail-on risky".to_owned(),
                ]),
                recipe_lead: script_lead,
                recipe: CDK.to_owned(),
                guide: "cdk",
            },
            Sort::Template => Self {
                commands: vec![format!(
                    "poldrift plan {from_here} --live --stack STACK_NAME --fail-on risky"
                )],
                recipe_lead: format!(
                    "To gate every change, have your CI run this with the arguments origin/main {}:",
                    word(path)
                ),
                recipe: CLOUDFORMATION.to_owned(),
                guide: "cdk",
            },
            Sort::PolicyFolder => {
                Self::hourly(vec![format!("poldrift check {from_here}")], path, "first-account")
            }
            Sort::Azure => Self::hourly(vec![format!("poldrift check {from_here}")], path, "azure"),
            Sort::LoosePolicy => Self::baseline(),
        }
    }

    /// With nothing declared, the cloud as it is today becomes what is declared.
    fn baseline() -> Self {
        let commands = ["poldrift pull policies", "poldrift audit policies"].map(str::to_owned);
        Self::hourly(commands.to_vec(), Path::new("policies"), "first-account")
    }

    fn hourly(commands: Vec<String>, source: &Path, guide: &'static str) -> Self {
        // Cron takes a bare `%` for the end of the command.
        let source = word(source).replace('%', r"\%");
        Self {
            commands,
            recipe_lead: "To hear of drift every hour, add this to a crontab, with this \
                          repository's path in place of $HOME/infra:"
                .to_owned(),
            recipe: CRONTAB.replace("check policies", &format!("check {source}")),
            guide,
        }
    }
}

/// The recipe for this CI, fitted to the root module's folder and to Terraform or OpenTofu. The
/// lead is `None` for a plain script.
fn terraform_recipe(
    ci: Option<Ci>,
    folder: &Path,
    program: &str,
) -> (Option<&'static str>, String) {
    // A JSON string is a YAML one too.
    let yaml = |text: String| serde_json::Value::from(text).to_string();
    let is_root = folder.as_os_str().is_empty();
    let (lead, recipe) = match ci {
        Some(Ci::GitHub) => {
            let mut recipe = GITHUB.to_owned();
            if !is_root {
                let line = format!("working-directory: {}", yaml(folder.display().to_string()));
                recipe =
                    recipe.replace("      - run: |", &format!("      - {line}\n        run: |"));
                recipe.push_str(&format!("          {line}\n"));
            }
            if program == "tofu" {
                recipe = recipe
                    .replace("hashicorp/setup-terraform@v3", "opentofu/setup-opentofu@v1")
                    .replace("terraform_wrapper", "tofu_wrapper");
            }
            (Some("To gate every pull request, add this workflow to GitHub Actions:"), recipe)
        }
        Some(Ci::GitLab) => {
            let mut recipe = GITLAB.to_owned();
            if !is_root {
                let enter = yaml(format!("cd {}", word(folder)));
                recipe = recipe
                    .replace("  script:\n", &format!("  script:\n    - {enter}\n"))
                    .replace("junit=access.xml", "junit=$CI_PROJECT_DIR/access.xml");
            }
            (Some("To gate every merge request, add this job to GitLab CI:"), recipe)
        }
        Some(Ci::Atlantis) => {
            (Some("To gate every pull request, add this to Atlantis:"), ATLANTIS.to_owned())
        }
        None => (None, TERRAFORM.to_owned()),
    };
    let steps = ["init", "plan", "show"].into_iter();
    let recipe = steps.fold(recipe, |recipe, step| {
        recipe.replace(&format!("terraform {step}"), &format!("{program} {step}"))
    });
    (lead, recipe)
}

/// `Terraform in infra`.
pub fn description(Find { sort, path }: &Find, root: &Path) -> String {
    let what = match sort {
        Sort::Terragrunt => "Terragrunt units",
        Sort::OpenTofu => "OpenTofu code",
        Sort::Terraform => "Terraform code",
        Sort::Cdk => "a CDK app",
        Sort::PolicyFolder => "a policy folder",
        Sort::Template => "a CloudFormation template",
        Sort::Azure => "Azure Policy files",
        Sort::LoosePolicy => "a policy that is mapped to no resource",
    };
    match word(&root.join(path)).as_str() {
        "." => format!("{what} in this folder"),
        path => format!("{what} in {path}"),
    }
}

fn place(folder: &Path) -> String {
    if folder.as_os_str().is_empty() { "the repository's root".to_owned() } else { word(folder) }
}

/// A path as one word of a command, which no program takes for a flag.
fn word(path: &Path) -> String {
    match &*path.to_string_lossy() {
        "" => ".".to_owned(),
        dashed if dashed.starts_with('-') => shell_word(&format!("./{dashed}")),
        plain => shell_word(plain.trim_end_matches('/')),
    }
}
