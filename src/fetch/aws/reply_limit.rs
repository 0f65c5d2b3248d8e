//! Keeps a reply from filling the memory, by wrapping the SDK's HTTP client.

use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
    SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::byte_stream::ByteStream;

use crate::fetch::MAX_REPLY_BYTES;

#[derive(Debug)]
pub struct TooLarge;

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "larger than {} MiB; check AWS_ENDPOINT_URL and any proxy", MAX_REPLY_BYTES >> 20)
    }
}

impl std::error::Error for TooLarge {}

#[derive(Debug)]
pub struct Limited<T>(pub T);

impl HttpClient for Limited<SharedHttpClient> {
    fn http_connector(
        &self,
        settings: &HttpConnectorSettings,
        components: &RuntimeComponents,
    ) -> SharedHttpConnector {
        SharedHttpConnector::new(Limited(self.0.http_connector(settings, components)))
    }
}

impl HttpConnector for Limited<SharedHttpConnector> {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let reply = self.0.call(request);
        HttpConnectorFuture::new(async move {
            let mut reply = reply.await?;
            let announced = reply
                .headers()
                .get("content-length")
                .and_then(|length| length.parse().ok())
                .unwrap_or(0);
            let mut stream = ByteStream::new(reply.take_body());
            let mut body = Vec::new();
            while body.len().max(announced) <= MAX_REPLY_BYTES {
                let Some(chunk) =
                    stream.try_next().await.map_err(|error| ConnectorError::io(error.into()))?
                else {
                    *reply.body_mut() = SdkBody::from(body);
                    return Ok(reply);
                };
                body.extend_from_slice(&chunk);
            }
            Err(ConnectorError::other(TooLarge.into(), None))
        })
    }
}
