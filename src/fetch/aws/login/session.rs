//! One set of credentials, with the settings to use them.

use std::rc::Rc;
use std::time::{Duration, SystemTime};

use aws_config::SdkConfig;
use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::timeout::TimeoutConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::{self, ProvideCredentials, SharedCredentialsProvider};
use aws_sdk_sts::operation::assume_role::builders::AssumeRoleFluentBuilder;

use crate::fetch::aws::failure::{Failure, Reply};
use crate::fetch::aws::region_client::{Caller, RegionClient};
use crate::fetch::aws::transport::{Gate, Traffic};

pub const SESSION_NAME: &str = "poldrift";
/// A `credential_process` may wait for a person to unlock a vault.
const LOAD_TIMEOUT: Duration = Duration::from_mins(10);
/// Credentials are renewed this long before they expire, since a signed request may have to wait.
const RENEWAL_MARGIN: Duration = Duration::from_mins(1);

#[derive(Clone)]
pub struct Session {
    config: SdkConfig,
}

impl Session {
    /// Each session has a cache of its own, since one cache holds only 64 identities.
    pub fn new(config: &SdkConfig, credentials: Option<SharedCredentialsProvider>) -> Self {
        let cache = IdentityCache::lazy().load_timeout(LOAD_TIMEOUT).buffer_time(RENEWAL_MARGIN);
        let mut builder = config.to_builder().identity_cache(cache.build());
        builder.set_credentials_provider(credentials);
        Self { config: builder.build() }
    }

    pub fn with_credentials(&self, credentials: impl ProvideCredentials + 'static) -> Self {
        Self::new(&self.config, Some(SharedCredentialsProvider::new(credentials)))
    }

    /// `None` is the session's own region.
    pub fn client(
        &self,
        region: Option<&str>,
        caller: Caller,
        traffic: &Rc<Traffic>,
    ) -> RegionClient {
        // The gate times each attempt.
        let mut builder = self.config.to_builder().timeout_config(TimeoutConfig::disabled());
        if let Some(region) = region {
            builder = builder.region(aws_config::Region::new(region.to_owned()));
        }
        if let Some(http_client) = self.config.http_client() {
            builder = builder.http_client(Gate(http_client));
        }
        RegionClient::new(builder.build(), caller, Rc::clone(traffic))
    }

    /// Assumes a role once. `describe` adds to the request what else the role asks for.
    pub async fn credentials_of_role(
        &self,
        arn: &str,
        traffic: &Rc<Traffic>,
        describe: impl FnOnce(AssumeRoleFluentBuilder) -> AssumeRoleFluentBuilder,
    ) -> Reply<Credentials> {
        let (client, action) = (self.client(None, Caller::Default, traffic), "sts:AssumeRole");
        let request = client.sdk::<aws_sdk_sts::Client>().assume_role();
        let request = describe(request.role_arn(arn).role_session_name(SESSION_NAME));
        let reply = client.call(action, || request.send()).await;
        let reply = reply.map_err(|failure| failure.during(&format!("cannot assume {arn}")))?;
        let keys = reply.credentials.ok_or_else(|| Failure::malformed(action))?;
        let (token, expiry) = (Some(keys.session_token), keys.expiration.try_into().ok());
        Ok(Credentials::new(
            keys.access_key_id,
            keys.secret_access_key,
            token,
            expiry,
            SESSION_NAME,
        ))
    }

    /// A session in the role, which is renewed for as long as the run takes.
    pub async fn assume(&self, arn: &str, traffic: &Rc<Traffic>) -> Reply<Self> {
        let first = self.credentials_of_role(arn, traffic, |request| request).await?;
        let retries = RetryConfig::standard().with_max_attempts(8);
        let config = self.config.to_builder().retry_config(retries).build();
        let renewer =
            AssumeRoleProvider::builder(arn).session_name(SESSION_NAME).configure(&config);
        Ok(self.with_credentials(Renewed { first, renewer: renewer.build().await }))
    }
}

/// A role is first assumed through the transport, for its messages. The SDK renews it.
#[derive(Debug)]
struct Renewed {
    first: Credentials,
    renewer: AssumeRoleProvider,
}

impl ProvideCredentials for Renewed {
    fn provide_credentials<'a>(&'a self) -> provider::future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        let soon = SystemTime::now() + 2 * RENEWAL_MARGIN;
        if self.first.expiry().is_none_or(|expiry| expiry > soon) {
            provider::future::ProvideCredentials::ready(Ok(self.first.clone()))
        } else {
            tracing::info!("renewing the credentials of an assumed role");
            self.renewer.provide_credentials()
        }
    }
}
