//! One moto for all tests, in which each test has an account of its own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use serde_json::{Value, json};

use super::{Room, tools};

pub struct Moto {
    pub endpoint: String,
    rig: Mutex<(Child, BufReader<ChildStdout>)>,
}

static SHARED: LazyLock<Moto> = LazyLock::new(Moto::start);

impl Moto {
    pub fn start() -> Self {
        let mut command =
            super::sealed(tools::python_bin().join("python"), env!("CARGO_TARGET_TMPDIR").as_ref());
        command
            .arg(super::repository().join("tests/support/moto_rig.py"))
            .env("MOTO_IAM_LOAD_MANAGED_POLICIES", "true")
            // These take seconds for each account and region.
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut replies = BufReader::new(child.stdout.take().unwrap());
        let mut endpoint = String::new();
        replies.read_line(&mut endpoint).unwrap();
        assert!(
            endpoint.starts_with("http://127.0.0.1:"),
            "moto did not start; run tests/support/moto_rig.py to see why"
        );
        Self { endpoint: endpoint.trim().to_owned(), rig: Mutex::new((child, replies)) }
    }

    /// `operation` is as in `s3.put_bucket_policy`.
    #[track_caller]
    pub fn call(&self, key: &str, region: &str, operation: &str, parameters: Value) -> Value {
        let (service, operation) = operation.split_once('.').unwrap();
        let mut line = String::new();
        {
            let (child, replies) = &mut *self.rig.lock().unwrap_or_else(PoisonError::into_inner);
            writeln!(
                child.stdin.as_ref().unwrap(),
                "{}",
                json!([service, region, key, operation, parameters])
            )
            .unwrap();
            replies.read_line(&mut line).unwrap();
        }
        let mut answer: Value = serde_json::from_str(&line).unwrap();
        assert!(answer["error"].is_null(), "{}", answer["error"]);
        answer["reply"].take()
    }
}

pub struct Account {
    pub id: String,
    pub key: String,
}

impl Account {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(500_000_000_000);
        Self::with_id(&NEXT.fetch_add(1, Ordering::Relaxed).to_string())
    }

    /// In moto, assuming any role switches to that role's account.
    pub fn with_id(id: &str) -> Self {
        let role =
            json!({ "RoleArn": format!("arn:aws:iam::{id}:role/test"), "RoleSessionName": "test" });
        let reply = SHARED.call("testing", "us-east-1", "sts.assume_role", role);
        Self {
            id: id.to_owned(),
            key: reply["Credentials"]["AccessKeyId"].as_str().unwrap().to_owned(),
        }
    }

    pub fn endpoint() -> &'static str {
        &SHARED.endpoint
    }

    pub fn room(&self) -> Room {
        let mut room = Room::new();
        room.set("AWS_ENDPOINT_URL", Self::endpoint());
        room.set("AWS_ACCESS_KEY_ID", &self.key);
        room.set("PATH", &tools::path_with(&[tools::python_bin()]));
        room
    }

    #[track_caller]
    pub fn call(&self, operation: &str, parameters: Value) -> Value {
        self.call_in("us-east-1", operation, parameters)
    }

    #[track_caller]
    pub fn call_in(&self, region: &str, operation: &str, parameters: Value) -> Value {
        SHARED.call(&self.key, region, operation, parameters)
    }

    /// The string at a JSON pointer in the reply.
    #[track_caller]
    pub fn get(&self, operation: &str, parameters: Value, pointer: &str) -> String {
        self.call(operation, parameters).pointer(pointer).unwrap().as_str().unwrap().to_owned()
    }

    pub fn root(&self) -> String {
        format!("arn:aws:iam::{}:root", self.id)
    }

    /// Bucket names are shared by all accounts, so each test needs its own.
    pub fn bucket(&self, name: &str, policy: Option<&Value>) {
        self.call("s3.create_bucket", json!({ "Bucket": name }));
        if let Some(policy) = policy {
            self.call(
                "s3.put_bucket_policy",
                json!({ "Bucket": name, "Policy": policy.to_string() }),
            );
        }
    }

    pub fn topic(&self, name: &str, policy: Option<&Value>) -> String {
        let arn = self.get("sns.create_topic", json!({ "Name": name }), "/TopicArn");
        if let Some(policy) = policy {
            self.call(
                "sns.set_topic_attributes",
                json!({
                    "TopicArn": arn,
                    "AttributeName": "Policy",
                    "AttributeValue": policy.to_string(),
                }),
            );
        }
        arn
    }

    pub fn trust() -> Value {
        super::policy(
            json!([{ "Effect": "Allow", "Principal": { "Service": "lambda.amazonaws.com" }, "Action": "sts:AssumeRole" }]),
        )
    }

    pub fn role(&self, name: &str) -> Value {
        self.call(
            "iam.create_role",
            json!({ "RoleName": name, "AssumeRolePolicyDocument": Self::trust().to_string() }),
        )["Role"]
            .take()
    }

    pub fn inline(&self, role: &str, name: &str, policy: &Value) {
        self.call(
            "iam.put_role_policy",
            json!({ "RoleName": role, "PolicyName": name, "PolicyDocument": policy.to_string() }),
        );
    }
}
