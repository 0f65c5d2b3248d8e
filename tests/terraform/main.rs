//! Tests with real Terraform and OpenTofu against moto: `cargo test --test terraform`.

#[path = "../support/mod.rs"]
mod support;

mod changes;
mod drift;
mod manual;
mod oracle;
mod reader_role;
mod recipes;
mod schema;
mod services;

use support::moto::Account;
use support::{Room, Run, tools};

pub const PROVIDER: &str = r#"
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
provider "aws" {
  s3_use_path_style       = true
  skip_metadata_api_check = true
  max_retries             = 3
}
"#;

/// A room in which Terraform installs only from the local mirror, and reaches only moto.
pub fn terraform_room(account: &Account) -> Room {
    let (mut room, folder) = (account.room(), tools::terraform());
    room.write(
        "cli.tfrc",
        format!(
            "provider_installation {{\n  filesystem_mirror {{ path = {:?} }}\n}}\n",
            folder.join("plugins")
        ),
    );
    room.set("TF_CLI_CONFIG_FILE", room.path("cli.tfrc").to_str().unwrap());
    room.set("PATH", &tools::path_with(&[&folder.join("bin"), tools::python_bin()]));
    // S3 Control puts the account in front of the host, and a proxy delivers that without DNS.
    for (name, value) in [
        ("HTTP_PROXY", Account::endpoint()),
        ("HTTPS_PROXY", Account::endpoint()),
        ("NO_PROXY", "127.0.0.1"),
        ("TF_CLI_ARGS", "-no-color"),
    ] {
        room.set(name, value);
    }
    room
}

pub fn shell(room: &Room, script: &str) -> Run {
    Run::of(room.command("bash").args(["-e", "-o", "pipefail", "-c", script]), "")
}
