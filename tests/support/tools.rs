//! The programs that tests need. Each is installed under the target folder on first use.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// Runs `scripts/install-test-tools.sh`, which does nothing if the tools are there.
fn install(what: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(what);
    std::fs::create_dir_all(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let lock = File::create(folder.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    let output = Command::new("sh")
        .arg(super::repository().join("scripts/install-test-tools.sh"))
        .arg(what)
        .arg(&folder)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "cannot install the {what} tools: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    folder
}

/// Holds `python` with moto, and `aws`.
pub fn python_bin() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| install("python").join("bin"))
}

/// Holds `bin/terraform`, `bin/tofu`, `bin/terragrunt`, `bin/actionlint` and the AWS provider in `plugins`.
pub fn terraform() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| install("terraform"))
}

/// Holds `node_modules` with Playwright's driver, but no browser.
pub fn browser() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| install("browser"))
}

/// `PATH` with our wrappers, the built binary and these folders in front.
pub fn path_with(folders: &[&Path]) -> String {
    let own = Path::new(env!("CARGO_BIN_EXE_poldrift")).parent().unwrap();
    let rest = std::env::var_os("PATH").unwrap_or_default();
    let wrappers = super::repository().join("tests/support/bin");
    let all = [wrappers.as_path(), own]
        .into_iter()
        .chain(folders.iter().copied())
        .map(Path::to_path_buf)
        .chain(std::env::split_paths(&rest));
    std::env::join_paths(all).unwrap().into_string().unwrap()
}
