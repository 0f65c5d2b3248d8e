//! A cloud that throttles, breaks, refuses and hangs, through a scripted proxy.

use std::sync::Mutex;

use serde_json::json;

use crate::support::http::{Reply, Request, Server};
use crate::support::moto::Account;
use crate::support::{NOWHERE, Room, allow, grant};

/// Two buckets and a role, of which the second bucket and the role have drifted.
fn estate(name: &str) -> (Account, Room) {
    let account = Account::new();
    let room = account.room();
    for (bucket, principal) in
        [(format!("{name}-calm"), account.root()), (format!("{name}-open"), "*".to_owned())]
    {
        let arn = format!("arn:aws:s3:::{bucket}");
        account.bucket(&bucket, Some(&grant(&principal, "s3:ListBucket", &arn)));
        room.write(
            &format!("policies/s3/{bucket}.json"),
            grant(&account.root(), "s3:ListBucket", &arn),
        );
    }
    account.role("app");
    account.inline("app", "own", &allow("s3:Get*"));
    room.write("policies/iam/role/app/inline/own.json", allow("s3:GetObject"));
    (account, room)
}

#[test]
fn a_flaky_cloud_gives_the_same_report() {
    let (account, mut room) = estate("flaky");
    crate::check::more_services(&account, &room, "*");
    let clean = room.json("check policies --unmanaged").exits(1);
    let rng = Mutex::new(fastrand::Rng::with_seed(1));
    let proxy = Server::proxy(move |request| {
        let draw = rng.lock().unwrap().usize(..10);
        match draw {
            0 => Some(request.refusal(400, "Throttling")),
            1 => Some(request.refusal(503, "ServiceUnavailable")),
            2 => Some(request.forward(Account::endpoint()).cut_off()),
            _ => None,
        }
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    for _ in 0..3 {
        assert_eq!(room.json("check policies --unmanaged").exits(1).report(), clean.report());
    }
}

#[test]
fn one_bad_reply_is_one_error_and_keeps_the_other_findings() {
    let (_account, mut room) = estate("bad");
    type Fault = fn(&Request) -> Reply;
    let faults: [(Fault, &str); 6] = [
        (|request| request.refusal(403, "AccessDenied"), "may not call s3:GetBucketPolicy"),
        (|_| Reply::Hang, "timed out"),
        (|_| Reply::new(200, &[], "<html>"), "not valid JSON"),
        (|_| Reply::new(200, &[], ""), "malformed"),
        (
            |_| Reply::new(200, &[], json!({ "Statement": [{ "Effect": "Permit" }] })),
            "unknown Effect",
        ),
        (
            |_| Reply::Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 9000000000\r\n\r\n{".into()),
            "larger than 64 MiB",
        ),
    ];
    for (fault, message) in faults {
        let proxy =
            Server::proxy(move |request| request.path.contains("bad-calm").then(|| fault(request)));
        room.set("AWS_ENDPOINT_URL", &proxy.url);
        let run = room.json(&format!(
            "check policies --fail-on never --timeout {}",
            if message == "timed out" { 3 } else { 30 }
        ));
        run.exits(2).says(message).finds(&[
            "s3 bad-calm error",
            "s3 bad-open wider public external",
            "identity app wider broad-data",
        ]);
    }
}

#[test]
fn a_missing_permission_is_told_once() {
    let (_account, mut room) = estate("denied");
    let proxy = Server::proxy(|request| {
        (request.signed_for().1 == "s3").then(|| request.refusal(403, "AccessDenied"))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    assert_eq!(
        room.run("check policies")
            .exits(2)
            .says("denied-open")
            .stdout
            .matches("s3:GetBucketPolicy")
            .count(),
        1
    );
    room.run("check policies --unmanaged --kind s3").exits(2).says("s3:ListAllMyBuckets");
}

#[test]
fn trouble_with_the_login_is_one_clear_message() {
    let expired = Server::start(|request| request.refusal(403, "ExpiredToken"));
    let sso = "[default]\nsso_session = s\nsso_account_id = 111122223333\nsso_role_name = r\n[sso-session s]\nsso_region = us-east-1\nsso_start_url = http://127.0.0.1:9/\n";
    let login = "[default]\nlogin_session = arn:aws:iam::111122223333:user/u\n";
    for (endpoint, settings, message) in [
        (NOWHERE, None, "cannot reach http://127.0.0.1:9"),
        (&expired.url, None, "have expired"),
        (NOWHERE, Some(""), "no AWS credentials were found"),
        (NOWHERE, Some(sso), "aws sso login"),
        (NOWHERE, Some(login), "aws login"),
    ] {
        let mut room = Room::new();
        room.write("policies/s3/b.json", "null");
        room.set("AWS_ENDPOINT_URL", endpoint);
        if let Some(settings) = settings {
            room.write(".aws/config", settings);
            ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
                .iter()
                .for_each(|name| room.set(name, ""));
        }
        let run = room.run("check policies").exits(2).says(message).never_says("feature");
        assert_eq!(
            (
                run.stderr.lines().filter(|line| !line.starts_with("hint: ")).count(),
                run.stdout.as_str()
            ),
            (1, "")
        );
    }
}

#[test]
fn an_empty_page_may_have_a_next_and_endless_pages_are_an_error() {
    let account = Account::new();
    let mut room = account.room();
    account.call("ecr.create_repository", json!({ "repositoryName": "late" }));
    for (is_endless, code) in [(false, 0), (true, 2)] {
        let proxy = Server::proxy(move |request| {
            let is_empty = request.action() == "ecr:DescribeRepositories"
                && (is_endless || !request.body.contains("nextToken"));
            is_empty
                .then(|| Reply::new(200, &[], json!({ "repositories": [], "nextToken": "more" })))
        });
        room.set("AWS_ENDPOINT_URL", &proxy.url);
        room.run("pull snapshot --kind ecr").exits(code).says(if is_endless {
            "do not end"
        } else {
            "Pulled 1 file"
        });
    }
}

#[test]
fn a_policy_that_a_share_adds_is_not_missed() {
    let account = Account::new();
    let mut room = account.room();
    let key = account.get("kms.create_key", json!({}), "/KeyMetadata/KeyId");
    room.write(&format!("policies/kms/{key}.json"), "null");
    room.run("check policies").exits(0);
    let shared = json!({ "Policy": grant("444455556666", "kms:Decrypt", "*").to_string() });
    let proxy = Server::proxy(move |request| {
        request.body.contains("AWS_RAM").then(|| Reply::new(200, &[], &shared))
    });
    room.set("AWS_ENDPOINT_URL", &proxy.url);
    room.run("check policies").exits(1).says("WIDER, EXTERNAL").says("AWS_RAM");
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_a_run_that_hangs_and_leaves_nothing() {
    use std::os::unix::process::ExitStatusExt;

    use crate::support::tools;

    let mut room = Room::new();
    let silent = Server::start(|_| Reply::Hang);
    room.set("AWS_ENDPOINT_URL", &silent.url);
    // A suite started in the background inherits an ignored SIGINT, which a shell cannot undo.
    let as_in_a_terminal = "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); \
        os.execv(sys.argv[1], sys.argv[1:])";
    let mut child = room
        .command(tools::python_bin().join("python"))
        .args(["-c", as_in_a_terminal, env!("CARGO_BIN_EXE_poldrift")])
        .args(["pull", "snapshot", "--timeout", "600"])
        .spawn()
        .unwrap();
    while !silent.has_seen(|_| true) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    room.command("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(std::fs::read_dir(room.path("")).unwrap().count(), 0);
}
