//! Holds the client to what botocore sends and reads, as `scripts/update_api.py` recorded it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use aws_config::{Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_types::sdk_config::TimeSource;
use serde_json::Value;

use super::{TableClient, body_of, endpoint, reply};
use crate::service::api::{ALL, Api};

/// The time at which botocore signed.
#[derive(Debug)]
struct SignedAt;

impl TimeSource for SignedAt {
    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(1_767_323_045)
    }
}

/// The line of hosts, and the line of each operation.
fn records(api: &Api) -> (Value, Vec<Value>) {
    let path = format!("{}/tests/fixtures/botocore/{}.jsonl", env!("CARGO_MANIFEST_DIR"), api.name);
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| serde_json::from_str(line).unwrap());
    let (hosts, operations): (_, Vec<_>) = (lines.next().unwrap(), lines.collect());
    assert_eq!(operations.len(), api.operations.len(), "run scripts/update_api.py");
    (hosts, operations)
}

/// Stands in for the network.
#[derive(Clone, Debug)]
struct Recorder {
    request: Arc<Mutex<Option<HttpRequest>>>,
    reply: String,
}

impl HttpConnector for Recorder {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        *self.request.lock().unwrap() = Some(request);
        let status = 200.try_into().unwrap();
        HttpConnectorFuture::ready(Ok(HttpResponse::new(status, self.reply.as_str().into())))
    }
}

fn exchange(api: &'static Api, record: &Value) -> (HttpRequest, Value) {
    let reply = record["reply"]["body"].as_str().unwrap().to_owned();
    let recorder = Recorder { request: Arc::default(), reply };
    let connector = SharedHttpConnector::new(recorder.clone());
    let keys = Credentials::new("testing", "testing", None, None, "test");
    let config = SdkConfig::builder()
        .region(Region::from_static("us-east-1"))
        .credentials_provider(SharedCredentialsProvider::new(keys))
        .time_source(SignedAt)
        .http_client(http_client_fn(move |_, _| connector.clone()))
        .build();
    let operation = api.operation(record["operation"].as_str().unwrap()).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let client = TableClient::new(config);
    let read = runtime.block_on(client.invoke(api, operation, record["input"].clone()));
    let read = read.unwrap_or_else(|error| panic!("{}: {error:?}", operation.action));
    (recorder.request.lock().unwrap().take().unwrap(), read)
}

/// botocore spells JSON with spaces and escapes, and a space in a form as `+`.
fn meaning(body: &str) -> Value {
    serde_json::from_str(body).unwrap_or_else(|_| body.replace('+', "%20").into())
}

#[test]
fn requests_and_replies_are_those_of_botocore() {
    let mut same_signatures = 0;
    for api in ALL {
        for record in records(api).1 {
            let (request, read) = exchange(api, &record);
            let (expected, name) = (&record["request"], (api.name, &record["operation"]));
            assert_eq!(read, record["reply"]["read"], "{name:?}");
            assert_eq!(request.method(), expected["method"], "{name:?}");
            assert_eq!(request.uri(), expected["url"], "{name:?}");
            let body = std::str::from_utf8(request.body().bytes().unwrap()).unwrap();
            assert_eq!(meaning(body), meaning(expected["body"].as_str().unwrap()), "{name:?}");

            let mut headers: BTreeMap<_, _> = request.headers().iter().collect();
            headers.remove("user-agent");
            let mut expected_headers: BTreeMap<_, _> = (expected["headers"].as_object().unwrap())
                .iter()
                .map(|(name, value)| (name.as_str(), value.as_str().unwrap()))
                .collect();
            if body == expected["body"] {
                same_signatures += 1;
            } else {
                for headers in [&mut headers, &mut expected_headers] {
                    let signed = headers["authorization"].split("Signature=").next().unwrap();
                    headers.insert("authorization", signed);
                }
            }
            assert_eq!(headers, expected_headers, "{name:?}");
        }
    }
    assert!(same_signatures > 20, "{same_signatures}");
}

#[test]
fn hosts_are_those_of_botocore() {
    for api in ALL {
        let hosts: Vec<(String, bool, bool, Option<String>)> =
            serde_json::from_value(records(api).0).unwrap();
        for (region, fips, dual_stack, url) in hosts {
            let config = SdkConfig::builder().region(Region::new(region));
            let config = config.use_fips(fips).use_dual_stack(dual_stack).build();
            let destination = endpoint::resolve(&config, api, None).ok();
            assert_eq!(destination.map(|destination| destination.url), url, "{}", api.name);
        }
    }
}

#[test]
fn a_region_cannot_change_the_host() {
    let config = SdkConfig::builder().region(Region::from_static("example.org/")).build();
    assert!(endpoint::resolve(&config, ALL[0], None).is_err());
}

#[test]
fn no_part_of_a_reply_passes_for_the_whole() {
    for api in ALL {
        for record in records(api).1 {
            let operation = api.operation(record["operation"].as_str().unwrap()).unwrap();
            let body = record["reply"]["body"].as_str().unwrap().as_bytes();
            let passes = |body| {
                body_of(api, operation).is_whole(body)
                    && reply::read(api, operation, body).is_some()
            };
            assert!(passes(body), "{}", operation.action);
            for length in [0, 1, body.len() / 2, body.len() - 1] {
                assert!(!passes(&body[..length]), "{} cut at {length}", operation.action);
            }
        }
    }
}
