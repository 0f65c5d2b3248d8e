//! The client: api-versions, retries and tokens.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::support::azure_estate::*;
use crate::support::http::{Reply, Request, Server};
use crate::support::{Room, Run, arm, repository, tools};

fn tenant(script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Server {
    let definition = denial("", "ip");
    arm::start(vec![assigned(SUBSCRIPTION, &definition), definition], 5, script)
}

fn check(room: &Room, server: &Server, flags: &str) -> Run {
    room.write("a.json", assigned(SUBSCRIPTION, &denial("", "ip")));
    room.run(&format!("check a.json --azure-endpoint {} {flags}", server.url))
}

fn assignment_queries(server: &Server) -> Vec<String> {
    let requests =
        server.take().into_iter().filter(|request| request.path.contains("policyAssignments"));
    requests.map(|request| request.path.split_once('?').unwrap().1.to_owned()).collect()
}

#[test]
fn a_refused_api_version_gives_way_to_an_older_one() {
    let server = tenant(|request| {
        request
            .path
            .contains("api-version=2026")
            .then(|| arm::error(400, "InvalidApiVersionParameter"))
    });
    check(&Room::new(), &server, "").exits(0);
    let expanding = |version| format!("api-version={version}&$expand=EffectiveDefinitionVersion");
    assert_eq!(assignment_queries(&server), ["2026-06-01", "2025-11-01"].map(expanding));
    check(&Room::new(), &server, "--azure-cloud china").exits(0);
    assert_eq!(assignment_queries(&server), ["api-version=2022-06-01"]);
}

#[test]
fn a_server_error_that_passes_is_retried() {
    let failures = AtomicUsize::new(0);
    let server = tenant(move |request| {
        let fails = request.path.contains("policyAssignments")
            && failures.fetch_add(1, Ordering::Relaxed) < 2;
        fails.then(|| arm::error(503, "ServiceUnavailable"))
    });
    check(&Room::new(), &server, "").exits(0);
    assert_eq!(assignment_queries(&server).len(), 3);
}

#[cfg(unix)]
#[test]
fn a_token_that_is_refused_or_about_to_expire_is_renewed() {
    use std::os::unix::fs::PermissionsExt;

    for (first_token, expires_on) in [("revoked", 4_102_444_800_u64), ("testing", 1)] {
        let mut room = Room::new();
        room.set("AZURE_ACCESS_TOKEN", "");
        room.set("PATH", &tools::path_with(&[&room.path("bin")]));
        let calls = room.path("calls").display().to_string();
        room.write("bin/az", format!(
            "#!/bin/sh\ntoken=testing; [ -e '{calls}' ] || token={first_token}; echo >> '{calls}'\n\
             echo '{{\"accessToken\": \"'$token'\", \"expires_on\": {expires_on}, \"tokenType\": \"Bearer\"}}'\n"
        ));
        std::fs::set_permissions(room.path("bin/az"), std::fs::Permissions::from_mode(0o700))
            .unwrap();
        check(&room, &tenant(|_| None), "-vv").exits(0).never_says("revoked");
        assert!(room.read("calls").len() > 1);
    }
}

#[test]
fn an_application_signs_in_with_terraforms_variables_or_in_azure_pipelines() {
    let login = Server::start(|request| {
        let token = json!({ "access_token": "testing", "expires_in": 3600, "ext_expires_in": 3600, "token_type": "Bearer" });
        Reply::new(
            200,
            &[],
            if request.path.starts_with("/oidc") {
                json!({ "oidcToken": "from-pipelines" })
            } else {
                token
            },
        )
    });
    let keys = Room::new();
    let mut front = keys
        .command(tools::python_bin().join("python"))
        .arg(repository().join("tests/support/tls_front.py"))
        .arg(login.url.rsplit(':').next().unwrap())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let port = BufReader::new(front.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let authority = format!("https://127.0.0.1:{port}");
    for (name, value, sent) in [
        ("ARM_CLIENT_SECRET", "hush", "client_secret=hush"),
        ("ARM_OIDC_TOKEN", "hush", "client_assertion=hush"),
        ("ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "connection", "client_assertion=from-pipelines"),
    ] {
        let mut room = Room::new();
        for (name, value) in [
            ("AZURE_ACCESS_TOKEN", ""),
            ("AZURE_AUTHORITY_HOST", &authority),
            ("SSL_CERT_FILE", keys.path("ca.pem").to_str().unwrap()),
            ("ARM_TENANT_ID", "tenant"),
            ("ARM_CLIENT_ID", "client"),
            ("SYSTEM_ACCESSTOKEN", "hush"),
            ("SYSTEM_OIDCREQUESTURI", &format!("{authority}/oidc")),
            (name, value),
        ] {
            room.set(name, value);
        }
        check(&room, &tenant(|_| None), "-vv").exits(0).never_says("hush");
        let asked = login.take().pop().unwrap();
        assert!(asked.path == "/tenant/oauth2/v2.0/token" && asked.body.contains(sent), "{name}");
    }
    drop(front.stdin.take());
    front.wait().unwrap();
}
