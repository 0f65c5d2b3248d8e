//! A scripted HTTP server on loopback. It also serves as a proxy in front of moto.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// With the query.
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

pub enum Reply {
    Raw(Vec<u8>),
    Hang,
}

impl Reply {
    pub fn new(status: u16, headers: &[(&str, &str)], body: impl ToString) -> Self {
        let (body, headers) = (
            body.to_string(),
            headers
                .iter()
                .map(|(name, value)| format!("{name}: {value}\r\n"))
                .collect::<Vec<_>>()
                .concat(),
        );
        Self::Raw(
            format!(
                "HTTP/1.1 {status} Scripted\r\n{headers}Content-Length: {}\r\nConnection: \
                 close\r\n\r\n{body}",
                body.len()
            )
            .into(),
        )
    }

    /// Changes the body of a successful reply, and keeps the HTTP framing intact.
    pub fn with_body(self, change: impl FnOnce(&str) -> String) -> Self {
        let Self::Raw(bytes) = &self else { return self };
        let text = String::from_utf8_lossy(bytes);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        if head.starts_with("HTTP/1.1 200") { Self::new(200, &[], change(body)) } else { self }
    }

    /// Drops the end of the reply.
    pub fn cut_off(self) -> Self {
        let Self::Raw(mut bytes) = self else { return self };
        bytes.truncate(bytes.len() - 5);
        Self::Raw(bytes)
    }
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let mut start = head.first()?.split(' ').map(str::to_owned);
        let headers: BTreeMap<_, _> = head
            .iter()
            .filter_map(|line| line.split_once(": "))
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            .collect();
        let mut body =
            vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        Some(Self {
            method: start.next()?,
            path: start.next()?,
            headers,
            body: String::from_utf8(body).ok()?,
        })
    }

    pub fn forward(&self, endpoint: &str) -> Reply {
        let mut upstream = TcpStream::connect(endpoint.trim_start_matches("http://")).unwrap();
        let headers: Vec<_> =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        write!(
            upstream,
            "{} {} HTTP/1.1\r\n{}connection: close\r\n\r\n{}",
            self.method,
            self.path,
            headers.concat(),
            self.body
        )
        .unwrap();
        let mut bytes = Vec::new();
        upstream.read_to_end(&mut bytes).unwrap();
        Reply::Raw(bytes)
    }

    /// The region and the service that it is signed for.
    pub fn signed_for(&self) -> (&str, &str) {
        let scope: Vec<_> = self.headers["authorization"].split('/').collect();
        (scope[2], scope[3])
    }

    /// The id of the access key that signed it.
    pub fn key(&self) -> &str {
        let credential = self.headers["authorization"].split_once("Credential=").unwrap().1;
        credential.split('/').next().unwrap()
    }

    /// An error in the protocol of the request's service.
    pub fn refusal(&self, status: u16, code: &str) -> Reply {
        self.refusal_saying(status, code, "scripted")
    }

    pub fn refusal_saying(&self, status: u16, code: &str, message: &str) -> Reply {
        let error = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
        match self.signed_for().1 {
            "s3" | "s3express" => Reply::new(status, &[], error),
            "iam" | "sts" | "sns" | "cloudfront" | "rds" | "cloudformation" => {
                Reply::new(status, &[], format!("<ErrorResponse>{error}</ErrorResponse>"))
            }
            "ec2" => {
                Reply::new(status, &[], format!("<Response><Errors>{error}</Errors></Response>"))
            }
            _ => {
                let body = serde_json::json!({ "__type": code, "message": message });
                Reply::new(status, &[("x-amzn-errortype", code)], body)
            }
        }
    }
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let (script, seen) = (Arc::new(script), Arc::clone(&server.seen));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (script, seen) = (Arc::clone(&script), Arc::clone(&seen));
                std::thread::spawn(move || {
                    let Some(request) = Request::read(&stream) else { return };
                    seen.lock().unwrap().push(request.clone());
                    match script(&request) {
                        Reply::Raw(bytes) => drop(stream.write_all(&bytes)),
                        Reply::Hang => drop(stream.read(&mut [0])),
                    }
                });
            }
        });
        server
    }

    /// Forwards to moto whatever the script does not answer.
    pub fn proxy(script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Self {
        Self::start(move |request| {
            script(request).unwrap_or_else(|| request.forward(super::moto::Account::endpoint()))
        })
    }

    /// The requests since the last call.
    pub fn take(&self) -> Vec<Request> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }

    pub fn has_seen(&self, test: impl Fn(&Request) -> bool) -> bool {
        self.seen.lock().unwrap().iter().any(test)
    }
}
