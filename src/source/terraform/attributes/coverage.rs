//! Writes docs/reference/coverage.md from the service table and the table of attributes, and holds it current.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::table::{Meaning, TABLE};
use crate::service::{
    Extent, Fetch, Holds, Restore, Service, TargetType, Tested, judged_attributes,
};

const INTRODUCTION: &str = "\
# AWS coverage

<!-- Generated. `UPDATE_EXPECT=1 cargo test --lib coverage` writes it again. -->

## Live and in plans

Each row works in `pull`, `check`, `plan`, `diff` and `permissions`. Its *kind* is what `--kind` takes, and its *folder*
is its place in a [policy folder](files.md). Terraform types lack `aws_`. *Met* is the most real server that its calls
were tested on: the emulator moto, or only a scripted server whose replies are held against botocore's models. No row
has met a real AWS account.
";

const SETS: &str = "
## Shares, grants and blocks

These kinds have no policy document. A file holds a list of *openings*, each an object of strings, and `[]` declares that
there are none. In a block, the list has the settings that are on. Closing an opening is `narrower`, opening one to a
stranger is `external` or `public`, and lowering a block is `deny-lifted`. A witness names the IAM action that comes
nearest to what the opening allows.

A Terraform file that declares the resource itself declares all its openings. One that only adds some leaves the others
alone, unless `--unmanaged` is given.
";

const RULES: &str = "
## What is left out on purpose

- What AWS's services keep for themselves is never `unmanaged`: KMS grants to a service, the policies of log delivery,
  vaults named `aws/…`, endpoints that a service manages, RAM's default permissions and the shares that mirror a policy,
  and EKS's entries for its own role and for nodes.
- An EBS snapshot or an AMI that AWS Backup or Data Lifecycle Manager made counts only while it is shared, or if a source
  declares it. Its rotation is no drift.
- The kinds from `dynamodb` on came after release 0.1.0. Where one is denied, not offered in a region, or not in a
  snapshot, the run warns once and keeps its exit code. It is an `error` if a source declares a policy or an opening of
  that kind, if `--kind` names it, or if a Deny in a resource's own policy is the cause.
- A VPC endpoint's policy caps and grants nothing, so its only tag is `deny-lifted`.
- What an EKS group or access policy, or a RAM permission, allows is not read. Each counts as access of its own.
";

fn codes<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut seen = BTreeSet::new();
    let names = names.into_iter().filter(|name| seen.insert(*name));
    Vec::from_iter(names.map(|name| format!("`{}`", name.trim_start_matches("aws_")))).join(", ")
}

fn line(row: &Service) -> String {
    let Service { kind, noun, folder, .. } = row;
    let region = if row.extent == Extent::Region { "REGION/" } else { "" };
    let calls = match &row.fetch {
        Fetch::Code(_, actions) => codes(actions.read.iter().copied()),
        Fetch::Table { list, read } if read.steps().is_empty() => {
            codes(list.steps().iter().map(|step| step.operation))
        }
        Fetch::Table { read, .. } => codes(read.steps().iter().map(|step| step.operation)),
    };
    let types = codes(row.terraform.iter().map(|entry| entry.name));
    let script = if matches!(row.restore, Restore::ByHand(_)) { "by hand" } else { "yes" };
    let met = match row.tested {
        Tested::Moto => "moto",
        Tested::Scripted => "scripted",
    };
    format!("| `{kind}` | {noun} | `{folder}/{region}` | {calls} | {types} | {script} | {met} |\n")
}

fn page() -> String {
    let rows = TargetType::ALL.map(TargetType::row);
    let mut page = format!(
        "{INTRODUCTION}\n| Kind | Target | Folder | Read with | Terraform | Fix script | Met |\n\
         |---|---|---|---|---|---|---|\n"
    );
    page.extend(rows.map(line));
    page += &format!("{SETS}\n| Kind | One opening |\n|---|---|\n");
    let examples = rows.iter().filter_map(|row| {
        let Holds::Openings(share) = row.holds else { return None };
        Some((row.kind, share.example))
    });
    for (kind, example) in BTreeMap::from_iter(examples) {
        page += &format!("| `{kind}` | `{example}` |\n");
    }
    page += RULES;

    let (mut policies, mut others) = (BTreeSet::new(), BTreeSet::new());
    for (meaning, path) in
        TABLE.iter().flat_map(|(meaning, paths)| paths.iter().map(move |path| (meaning, *path)))
    {
        let (resource_type, attribute) = path.split_once('.').unwrap();
        if !resource_type.starts_with("aws_")
            || judged_attributes(resource_type).contains(&attribute)
        {
            continue;
        }
        if matches!(meaning, Meaning::Policy(_) | Meaning::OpenApi) {
            policies.insert(path);
        } else if *meaning != Meaning::Inert {
            others.insert(path);
        }
    }
    page + &format!(
        "\n## In plans only\n\nEvery other attribute of the AWS provider that holds a resource, identity, trust or \
         endpoint policy is judged as a plain\npolicy, and is not read live:\n\n{}\n\n\
         These bear on access in other ways. None is silent: a change that only closes passes, and any other is \
         `unchecked`.\n\n{}\n",
        codes(policies),
        codes(others)
    )
}

#[test]
fn the_coverage_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference/coverage.md");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap_or_default() == page();
    assert!(is_current, "run `UPDATE_EXPECT=1 cargo test --lib coverage`");
}
