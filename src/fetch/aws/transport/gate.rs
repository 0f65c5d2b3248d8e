//! The HTTP client that AWS's runtime sends each attempt through.

use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
    SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::byte_stream::ByteStream;

use super::call::Call;
use crate::fetch::MAX_REPLY_BYTES;
use crate::fetch::aws::failure::{Class, Failure, Reply};

/// Wraps the SDK's own HTTP client, and each connector that the client makes.
#[derive(Debug)]
pub struct Gate<T>(pub T);

impl HttpClient for Gate<SharedHttpClient> {
    fn http_connector(
        &self,
        settings: &HttpConnectorSettings,
        components: &RuntimeComponents,
    ) -> SharedHttpConnector {
        SharedHttpConnector::new(Gate(self.0.http_connector(settings, components)))
    }
}

impl HttpConnector for Gate<SharedHttpConnector> {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let Some(call) = Call::current() else { return self.0.call(request) };
        let connector = self.0.clone();
        HttpConnectorFuture::new(async move {
            let _room_on_wire = call.start_attempt().await;
            // A query can hold a paging token, and headers hold the credentials.
            let address = request.uri().split('?').next().unwrap_or_default().to_owned();
            let action = call.subject.action;
            let attempt = tokio::time::timeout(call.timeout, attempt(&connector, request, &call));
            let reply = attempt.await.unwrap_or_else(|_| Err(Failure::timed_out(action)));
            call.end_attempt(&reply);
            match &reply {
                Ok(reply) => tracing::debug!("{action} at {address}: HTTP {}", reply.status()),
                Err(failure) => tracing::debug!("{action} at {address}: {failure}"),
            }
            reply.map_err(|failure| ConnectorError::other(failure.into(), None))
        })
    }
}

async fn attempt(
    connector: &SharedHttpConnector,
    request: HttpRequest,
    call: &Call,
) -> Reply<HttpResponse> {
    let action = call.subject.action;
    let reply = connector.call(request).await;
    let mut reply = reply.map_err(|error| {
        let failure = Failure::unreachable(&error, &call.subject);
        if error.is_timeout() { Failure { class: Class::TimedOut, ..failure } } else { failure }
    })?;
    let body = read_body(&mut reply, action).await?;
    if reply.status().is_success() && !call.body.is_whole(&body) {
        return Err(Failure { class: Class::Transient, ..Failure::malformed(action) });
    }
    *reply.body_mut() = SdkBody::from(body);
    Ok(reply)
}

/// Keeps a reply from filling the memory.
async fn read_body(reply: &mut HttpResponse, action: &str) -> Reply<Vec<u8>> {
    let announced = reply.headers().get("content-length").and_then(|length| length.parse().ok());
    let mut stream = ByteStream::new(reply.take_body());
    let mut body = Vec::new();
    while body.len().max(announced.unwrap_or(0)) <= MAX_REPLY_BYTES {
        match stream.try_next().await.map_err(|_| Failure::cut_off(action))? {
            Some(chunk) => body.extend_from_slice(&chunk),
            None => return Ok(body),
        }
    }
    Err(Failure::too_large(action))
}
