//! Hands one operation of the table to AWS's runtime.

use aws_config::{BehaviorVersion, SdkConfig};
use aws_runtime::auth::sigv4::{SCHEME_ID, SigV4AuthScheme};
use aws_runtime::auth::{SigV4OperationSigningConfig, SigningOptions};
use aws_runtime::service_clock_skew::{ServiceClockSkewClassifier, ServiceClockSkewInterceptor};
use aws_smithy_runtime::client::orchestrator::operation::Operation as Runner;
use aws_smithy_runtime_api::client::auth::AuthSchemeOptionResolverParams;
use aws_smithy_runtime_api::client::auth::static_resolver::StaticAuthSchemeOptionResolver;
use aws_smithy_runtime_api::client::interceptors::SharedInterceptor;
use aws_smithy_runtime_api::client::orchestrator::{HttpResponse, OrchestratorError};
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponentsBuilder;
use aws_smithy_runtime_api::client::runtime_plugin::StaticRuntimePlugin;
use aws_smithy_types::config_bag::Layer;
use aws_smithy_types::error::ErrorMetadata;
use aws_smithy_types::timeout::TimeoutConfig;
use aws_types::SigningName;
use aws_types::region::SigningRegion;
use serde_json::Value;

use super::{endpoint, reply, request};
use crate::fetch::aws::refusal;
use crate::fetch::aws::transport::retry;
use crate::service::api::{Api, Operation};

const USER_AGENT: &str = concat!("poldrift/", env!("CARGO_PKG_VERSION"));

/// The client for one account and region.
pub struct TableClient {
    config: SdkConfig,
    /// Learns from replies how wrong this machine's clock is.
    clock: SharedInterceptor,
}

impl TableClient {
    pub fn new(config: SdkConfig) -> Self {
        Self { config, clock: SharedInterceptor::new(ServiceClockSkewInterceptor::new()) }
    }

    pub async fn invoke(
        &self,
        api: &'static Api,
        operation: &'static Operation,
        input: Value,
    ) -> Result<Value, SdkError<ErrorMetadata, HttpResponse>> {
        let account = if api.name == "s3control" { input["AccountId"].as_str() } else { None };
        let destination = endpoint::resolve(&self.config, api, account)
            .map_err(SdkError::construction_failure)?;
        Runner::builder()
            .service_name(api.id)
            .operation_name(operation.name)
            .behavior_version(BehaviorVersion::latest())
            .endpoint_url(&destination.url)
            .standard_retry(&retry::config())
            .retry_classifier(retry::Classifier)
            .retry_classifier(ServiceClockSkewClassifier::<ErrorMetadata>::new())
            .with_connection_poisoning()
            .runtime_plugin(self.plugin(api, destination.signing_region))
            .serializer(move |input: Value| {
                let mut request = request::build(api, operation, &input)?;
                request.headers_mut().insert("user-agent", USER_AGENT);
                Ok(request)
            })
            .deserializer(move |response| {
                let body = response.body().bytes().unwrap_or_default();
                if response.status().is_success()
                    && let Some(value) = reply::read(api, operation, body)
                {
                    return Ok(value);
                }
                Err(OrchestratorError::operation(refusal::read(response)))
            })
            .build()
            .invoke(input)
            .await
    }

    /// Gives the runtime the credentials, the HTTP client and the way to sign.
    fn plugin(&self, api: &Api, signing_region: String) -> StaticRuntimePlugin {
        let is_s3 = api.signing_name.starts_with("s3") && api.signing_name != "s3tables";
        let mut signing_options = SigningOptions::default();
        signing_options.double_uri_encode = !is_s3;
        signing_options.normalize_uri_path = !is_s3;
        signing_options.content_sha256_header = is_s3;

        let mut settings = Layer::new("poldrift");
        settings.store_put(SigV4OperationSigningConfig {
            region: Some(SigningRegion::from(aws_config::Region::new(signing_region))),
            name: Some(SigningName::from_static(api.signing_name)),
            signing_options,
            ..SigV4OperationSigningConfig::default()
        });
        settings.store_put(AuthSchemeOptionResolverParams::new(()));
        settings.store_put(retry::partition());
        // The gate times each attempt.
        settings.store_put(TimeoutConfig::disabled());

        let mut components = RuntimeComponentsBuilder::new("poldrift")
            .with_http_client(self.config.http_client())
            .with_time_source(self.config.time_source())
            .with_identity_cache(self.config.identity_cache())
            .with_auth_scheme(SigV4AuthScheme::new())
            .with_auth_scheme_option_resolver(Some(StaticAuthSchemeOptionResolver::new(vec![
                SCHEME_ID,
            ])))
            .with_interceptor(self.clock.clone());
        if let Some(credentials) = self.config.credentials_provider() {
            components.set_identity_resolver(SCHEME_ID, credentials);
        }
        StaticRuntimePlugin::new()
            .with_config(settings.freeze())
            .with_runtime_components(components)
    }
}
