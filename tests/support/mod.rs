//! A clean room for the built binary, and the servers that it is run against.
#![allow(dead_code, reason = "each test target uses its own part of this")]

mod actions;
pub mod arm;
pub mod azure_estate;
pub mod drift;
pub mod http;
pub mod manual;
pub mod moto;
pub mod plans;
pub mod tools;
pub mod trail;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// Nothing listens on the discard port.
pub const NOWHERE: &str = "http://127.0.0.1:9";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn fixture(path: &str) -> String {
    repository().join("tests/fixtures").join(path).display().to_string()
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

pub fn read_lines(path: impl AsRef<Path>) -> Vec<Value> {
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Holds a file to `actual`, or rewrites it under `UPDATE_EXPECT=1`.
///
/// A snapshot crate would change the features of a shared dependency, and so build the SDKs twice.
#[track_caller]
pub fn assert_file(path: &Path, actual: &str) {
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap();
    let difference =
        similar::TextDiff::from_lines(expected.as_str(), actual).unified_diff().to_string();
    assert!(
        expected == actual,
        "{} is stale; UPDATE_EXPECT=1 rewrites it\n{difference}",
        path.display()
    );
}

pub fn policy(statements: Value) -> Value {
    json!({ "Version": "2012-10-17", "Statement": statements })
}

pub fn allow(action: &str) -> Value {
    policy(json!([{ "Effect": "Allow", "Action": action, "Resource": "*" }]))
}

pub fn deny(action: &str) -> Value {
    policy(json!([{ "Effect": "Deny", "Action": action, "Resource": "*" }]))
}

pub fn grant(principal: &str, action: &str, resource: &str) -> Value {
    policy(
        json!([{ "Effect": "Allow", "Principal": { "AWS": principal }, "Action": action, "Resource": resource }]),
    )
}

/// A process with dummy keys, that can reach nothing but loopback.
pub fn sealed(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(
        std::env::vars_os()
            .filter(|(name, _)| ["PATH", "TMPDIR", "SYSTEMROOT"].iter().any(|kept| name == kept)),
    );
    command.env("HOME", home).current_dir(home).envs([
        ("AWS_ACCESS_KEY_ID", "testing"),
        ("AWS_SECRET_ACCESS_KEY", "testing"),
        ("AWS_DEFAULT_REGION", "us-east-1"),
        ("AWS_ENDPOINT_URL", NOWHERE),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("AZURE_ACCESS_TOKEN", "testing"),
        ("POLDRIFT_AZURE_ENDPOINT", NOWHERE),
        ("CHECKPOINT_DISABLE", "1"),
        // Reports carry this time, so that two runs print the same.
        ("SOURCE_DATE_EPOCH", "1798761600"),
        // A tool that ignores its endpoint ends at a closed port, and not at a real host.
        ("HTTP_PROXY", NOWHERE),
        ("HTTPS_PROXY", NOWHERE),
        ("NO_PROXY", "127.0.0.1,localhost"),
    ]);
    command
}

/// A temporary folder to run in.
pub struct Room {
    folder: tempfile::TempDir,
    environment: Vec<(String, String)>,
}

impl Room {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), environment: Vec::new() }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// An empty value removes the variable.
    pub fn set(&mut self, name: &str, value: &str) {
        self.environment.push((name.to_owned(), value.to_owned()));
    }

    pub fn write_bytes(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), bytes).unwrap();
    }

    pub fn write(&self, relative: &str, content: impl ToString) {
        self.write_bytes(relative, content.to_string());
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn copy_in(&self, source: impl AsRef<Path>, relative: &str) {
        for entry in walkdir::WalkDir::new(&source)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            let inner = Path::new(relative).join(entry.path().strip_prefix(&source).unwrap());
            self.write_bytes(
                inner.to_str().unwrap().trim_end_matches('/'),
                std::fs::read(entry.path()).unwrap(),
            );
        }
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = sealed(program, self.folder.path());
        for (name, value) in &self.environment {
            if value.is_empty() {
                command.env_remove(name)
            } else {
                command.env(name, value)
            };
        }
        command
    }

    /// `arguments` are split as a shell would.
    pub fn poldrift(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_poldrift"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.poldrift(arguments), "")
    }

    pub fn json(&self, arguments: &str) -> Run {
        self.run(&format!("{arguments} --format json"))
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || drop(stdin.write_all(input.as_bytes())));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn shown(&self) -> String {
        let text = format!("exit code {}\n{}\n{}", self.code, self.stderr, self.stdout);
        text.chars().take(6000).collect()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.shown());
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "{text:?} is missing: {}",
            self.shown()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} is there: {}",
            self.shown()
        );
        self
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {}", self.shown()))
    }

    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        self.report()["findings"].as_array().unwrap().clone()
    }

    /// The one finding of this kind whose target or address ends so.
    #[track_caller]
    pub fn finding(&self, kind: &str, end: &str) -> Value {
        let is_named = |finding: &Value| {
            [&finding["target"], &finding["origin"]["address"]]
                .iter()
                .any(|name| name.as_str().is_some_and(|name| name.ends_with(end)))
        };
        let mut found: Vec<_> = self
            .findings()
            .into_iter()
            .filter(|finding| finding["kind"] == kind && is_named(finding))
            .collect();
        assert_eq!(
            found.len(),
            1,
            "{kind} {end} among {:#?}",
            self.findings().iter().map(verdict).collect::<Vec<_>>()
        );
        found.remove(0)
    }

    /// What is not `equivalent`, as `kind name status tags…`, sorted.
    #[track_caller]
    pub fn verdicts(&self) -> Vec<String> {
        let mut verdicts: Vec<_> = self
            .findings()
            .iter()
            .filter(|finding| finding["status"] != "equivalent")
            .map(verdict)
            .collect();
        verdicts.sort();
        verdicts
    }

    #[track_caller]
    pub fn finds(self, expected: &[&str]) -> Self {
        let mut expected = expected.to_vec();
        expected.sort_unstable();
        let verdicts = self.verdicts();
        let notes: Vec<_> = self
            .findings()
            .iter()
            .filter(|finding| finding["status"] != "equivalent")
            .map(|finding| finding["notes"].to_string())
            .collect();
        assert!(
            verdicts == expected,
            "found {verdicts:#?}\nexpected {expected:#?}\nnotes {notes:#?}"
        );
        self
    }
}

pub fn verdict(finding: &Value) -> String {
    let name = finding["target"].as_str().unwrap().rsplit([':', '/']).next().unwrap();
    let tags = finding["tags"].as_array().unwrap().iter().map(|tag| tag.as_str().unwrap());
    [finding["kind"].as_str().unwrap(), name, finding["status"].as_str().unwrap()]
        .into_iter()
        .chain(tags)
        .collect::<Vec<_>>()
        .join(" ")
}
