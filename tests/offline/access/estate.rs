//! A small organization to ask about, written as a snapshot.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Room, policy};

pub const MANIFEST: &str = "poldrift-snapshot.json";
pub const PROD: &str = "111111111111";
pub const TOOLS: &str = "222222222222";
pub const MANAGEMENT: &str = "333333333333";
pub const OUTSIDE: &str = "444455556666";
pub const OBJECT: &str = "arn:aws:s3:::data/key";

/// Files by path. The manifest is among them, and lacks its checksums.
#[derive(Clone)]
pub struct Estate(pub Value);

pub fn role(account: &str, name: &str) -> String {
    format!("arn:aws:iam::{account}:role/{name}")
}

pub fn trusting(principal: &str) -> Value {
    json!({ "Effect": "Allow", "Principal": { "AWS": principal }, "Action": "sts:AssumeRole" })
}

pub fn on(action: &str, resource: &str) -> Value {
    json!({ "Effect": "Allow", "Action": action, "Resource": resource })
}

impl Estate {
    /// Three accounts under one root, and the bucket `data` with no policy.
    pub fn new() -> Self {
        let mut covered =
            Vec::from(["scp", "scp-target", "rcp", "rcp-target"].map(|own| json!({ "type": own })));
        let mut tree = vec![json!({ "id": "r-root", "name": "Root" })];
        for (id, name) in [(PROD, "prod"), (TOOLS, "tools"), (MANAGEMENT, "management")] {
            tree.push(json!({ "id": id, "name": name, "parent": "r-root" }));
            for own in
                ["bucket", "bucket-access", "managed-policy", "trust", "role", "user", "group"]
            {
                covered.push(json!({ "type": own, "account": id }));
            }
            covered.push(json!({ "type": "key", "account": id, "region": "eu-west-1" }));
        }
        let root = format!("arn:aws:organizations::{MANAGEMENT}:root/o-own1234567/r-root");
        let mut estate = Self(json!({
            MANIFEST: {
                "version": 1, "taken_at": "2026-01-01T00:00:00Z", "covered": covered, "failed": [],
                "home": { "partition": "aws", "account": PROD, "region": "eu-west-1" },
                "files": { "scp/target/r-root.json": { "arn": root } },
            },
            "org/tree.json": tree,
            "scp/policy/FullAWSAccess.json": policy(json!([allow("*")])),
        }));
        for id in ["r-root", PROD, TOOLS, MANAGEMENT] {
            estate.0[format!("scp/target/{id}.json")] = json!(["FullAWSAccess"]);
            estate.0[format!("rcp/target/{id}.json")] = json!([]);
        }
        estate.with(&format!("{PROD}/s3/data.json"), Value::Null).restricting(false)
    }

    pub fn with(mut self, path: &str, content: Value) -> Self {
        self.0[path] = content;
        self
    }

    pub fn bucket(self, statements: Value) -> Self {
        self.with(&format!("{PROD}/s3/data.json"), policy(statements))
    }

    pub fn restricting(self, is_on: bool) -> Self {
        let access =
            json!({ "Grants": [], "PublicAccessBlock": { "RestrictPublicBuckets": is_on } });
        self.with(&format!("{PROD}/s3-access/data.json"), access)
    }

    pub fn role(self, account: &str, name: &str, trust: Value, own: Value) -> Self {
        let folder = format!("{account}/iam/role/{name}");
        self.with(&format!("{folder}/trust.json"), policy(trust))
            .with(&format!("{folder}/attached.json"), json!([]))
            .with(&format!("{folder}/boundary.json"), Value::Null)
            .with(&format!("{folder}/inline/own.json"), policy(own))
    }

    /// Attaches a policy called `guard` to a root or account. `family` is `scp` or `rcp`.
    pub fn guarded(self, family: &str, level: &str, statements: Value) -> Self {
        let names =
            if family == "scp" { json!(["FullAWSAccess", "guard"]) } else { json!(["guard"]) };
        self.with(&format!("{family}/policy/guard.json"), policy(statements))
            .with(&format!("{family}/target/{level}.json"), names)
    }

    /// Makes the snapshot say that one area could not be listed.
    pub fn failing(mut self, mut area: Value) -> Self {
        area["error"] = "AccessDenied".into();
        self.0[MANIFEST]["failed"].as_array_mut().unwrap().push(area);
        self
    }

    pub fn write(&self, room: &Room, folder: &str) {
        let mut manifest = self.0[MANIFEST].clone();
        for (path, content) in
            self.0.as_object().unwrap().iter().filter(|(path, _)| *path != MANIFEST)
        {
            let text = format!("{content:#}\n");
            manifest["files"][path]["sha256"] = hex::encode(Sha256::digest(&text)).into();
            room.write(&format!("{folder}/{path}"), text);
        }
        room.write(&format!("{folder}/{MANIFEST}"), manifest);
    }

    /// A room that holds the estate as `snapshot`.
    pub fn room(&self) -> Room {
        let room = Room::new();
        self.write(&room, "snapshot");
        room
    }
}

pub fn allow(action: &str) -> Value {
    on(action, "*")
}

pub fn deny(action: &str) -> Value {
    json!({ "Effect": "Deny", "Action": action, "Resource": "*" })
}

pub fn grant(principal: &str, action: &str, resource: &str) -> Value {
    json!({ "Effect": "Allow", "Principal": { "AWS": principal }, "Action": action, "Resource": resource })
}
