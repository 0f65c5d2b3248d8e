//! Credentials work as in the AWS CLI.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::support::http::{Reply, Request, Server};
use crate::support::moto::Account;
use crate::support::{Room, Run, repository, tools};
use crate::traffic::result;

/// A room with one topic that is in sync, and with no keys in its environment.
fn room_without_keys(account: &Account) -> Room {
    let mut room = account.room();
    account.topic("t", None);
    room.write("policies/sns/t.json", "null");
    room.set("AWS_ACCESS_KEY_ID", "");
    room.set("AWS_SECRET_ACCESS_KEY", "");
    room
}

#[cfg(unix)]
#[test]
fn a_slow_credential_process_is_waited_for_and_run_once() {
    let account = Account::new();
    let room = room_without_keys(&account);
    let keys = json!({ "Version": 1, "AccessKeyId": account.key, "SecretAccessKey": "testing" });
    room.write("vault.sh", format!("echo run >> runs; sleep 7; echo '{keys}'"));
    room.write(".aws/config", "[default]\ncredential_process = sh vault.sh\n");
    room.run("check policies --timeout 5 --unmanaged --kind sns,sqs").exits(0);
    assert_eq!(room.read("runs"), "run\n");
}

#[test]
fn an_mfa_code_is_asked_for_once() {
    let account = Account::new();
    let mut room = room_without_keys(&account);
    let role = |name: &str| format!("role_arn = arn:aws:iam::{}:role/{name}", account.id);
    let keys = "aws_access_key_id = testing\naws_secret_access_key = testing";
    let (guarded, further, mfa) =
        (role("guarded"), role("further"), "mfa_serial = arn:aws:iam::111122223333:mfa/me");
    room.write(
        ".aws/config",
        format!(
            "[profile me]\n{keys}\n\
             [profile guarded]\n{guarded}\n{mfa}\nsource_profile = me\nexternal_id = ticket\n\
             [profile further]\n{further}\nsource_profile = guarded\n\
             [default]\n{keys}\n{guarded}\n{mfa}\nsource_profile = default\n"
        ),
    );
    let proxy = Server::proxy(|request| {
        let has_code =
            request.body.contains("TokenCode=123456") && request.body.contains("mfa%2Fme");
        (request.body.contains("role%2Fguarded") && !has_code)
            .then(|| request.refusal(403, "AccessDenied"))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    for flags in ["", "--profile guarded", "--profile further,guarded"] {
        let run = Run::of(&mut room.poldrift(&format!("check policies -vv {flags}")), "123456\n");
        run.exits(0).never_says("123456");
        let with_code =
            proxy.take().into_iter().filter(|request| request.body.contains("TokenCode"));
        let with_code: Vec<_> = with_code.collect();
        assert_eq!(with_code.len(), 1, "{flags}");
        assert_eq!(with_code[0].body.contains("ExternalId=ticket"), !flags.is_empty());
    }
    room.run("check policies --profile guarded").exits(2).says("needs an MFA code");
}

#[test]
fn a_ca_bundle_is_trusted() {
    let account = Account::new();
    let mut room = account.room();
    account.topic("t", None);
    room.write("policies/sns/t.json", "null");
    room.write("policies/sqs/absent.json", "null");
    let mut front = room
        .command(tools::python_bin().join("python"))
        .arg(repository().join("tests/support/tls_front.py"))
        .arg(Account::endpoint().rsplit(':').next().unwrap())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let port = BufReader::new(front.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    room.set("AWS_ENDPOINT_URL", &format!("https://127.0.0.1:{port}"));
    room.run("check policies").exits(2).says("certificate");
    room.write(".aws/config", "[default]\nca_bundle = ca.pem\n");
    room.json("check policies").finds(&["sqs absent missing"]);

    room.write(".aws/config", "[default]\nca_bundle = absent.pem\n");
    room.set("AWS_CA_BUNDLE", "ca.pem");
    room.json("check policies").finds(&["sqs absent missing"]);
    room.write("broken.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    for file in ["absent.pem", "broken.pem", "key.pem"] {
        room.set("AWS_CA_BUNDLE", file);
        room.run("check policies").exits(2).says(&format!("cannot use the CA bundle {file}"));
    }
    drop(front.stdin.take());
    front.wait().unwrap();
}

/// The reply to `AssumeRole`.
fn session(request: &Request, key: &str, seconds: i64) -> Reply {
    let expiry = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds);
    let secrets = "<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>";
    let keys =
        format!("<AccessKeyId>{key}</AccessKeyId>{secrets}<Expiration>{expiry:.0}</Expiration>");
    result(request, &format!("<Credentials>{keys}</Credentials>"))
}

#[test]
fn a_session_behind_mfa_is_renewed_with_a_new_code() {
    let account = Account::new();
    let mut room = room_without_keys(&account);
    room.write(
        ".aws/config",
        "[default]\naws_access_key_id = testing\naws_secret_access_key = testing\n\
         role_arn = arn:aws:iam::111122223333:role/guarded\nsource_profile = default\n\
         mfa_serial = arn:aws:iam::111122223333:mfa/me\n",
    );
    let proxy = Server::proxy(move |request| {
        if request.body.contains("TokenCode=111111") {
            Some(session(request, "RUNSOUT", 30))
        } else if request.body.contains("TokenCode=222222") {
            Some(session(request, &account.key, 3600))
        } else {
            let is_refused = request.key() == "RUNSOUT" || request.body.contains("AssumeRole");
            is_refused.then(|| request.refusal(403, "AccessDenied"))
        }
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    let check = |codes| Run::of(&mut room.poldrift("check policies"), codes);
    check("111111\n222222\n").exits(0);
    assert_eq!(proxy.take().iter().filter(|one| one.body.contains("TokenCode")).count(), 2);
    check("111111\n").exits(2).says("cannot renew the session").says("needs an MFA code");
    check("111111\n333333\n").exits(2).says("cannot renew the session").says("access denied");
}

#[test]
fn an_assumed_role_is_renewed_when_it_runs_out() {
    let (own, other) = (Account::new(), Account::new());
    let mut room = own.room();
    other.topic("t", None);
    room.write(&format!("policies/{}/sns/t.json", other.id), "null");
    room.write(&format!("policies/{}/sqs/absent.json", other.id), "null");
    let (assumed, renewed_key) = (AtomicUsize::new(0), other.key.clone());
    let proxy = Server::proxy(move |request| {
        if request.action() != "sts:AssumeRole" {
            return (request.key() == "RUNSOUT").then(|| request.refusal(403, "ExpiredToken"));
        }
        let (key, seconds) = match assumed.fetch_add(1, Ordering::Relaxed) {
            0 => ("RUNSOUT", 30),
            _ => (renewed_key.as_str(), 3600),
        };
        Some(session(request, key, seconds))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.json("check policies --assume-role Reader").finds(&["sqs absent missing"]);
    assert_eq!(
        proxy.take().iter().filter(|request| request.action() == "sts:AssumeRole").count(),
        2
    );
}

#[test]
fn verbose_output_names_requests_and_retries_and_no_secret() {
    let account = Account::new();
    let mut room = account.room();
    room.write("policies/ecr/app.json", "null");
    let refused = AtomicUsize::new(0);
    let proxy = Server::proxy(move |request| {
        let is_first = request.signed_for().1 == "ecr"
            && refused.fetch_add(1, Ordering::Relaxed).is_multiple_of(2);
        is_first.then(|| request.refusal(503, "ServiceUnavailable"))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.set("AWS_SECRET_ACCESS_KEY", "CANARY-secret");
    room.set("AWS_SESSION_TOKEN", "CANARY-token");
    room.run("check policies -v").says("retrying ecr:GetRepositoryPolicy").never_says("HTTP 503");
    room.run("check policies -vv").says("HTTP 503").never_says("CANARY").never_says(&account.key);
}
