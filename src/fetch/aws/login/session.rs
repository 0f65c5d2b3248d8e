//! One set of credentials, with the settings to use them.

use std::rc::Rc;
use std::time::Duration;

use aws_config::SdkConfig;
use aws_config::identity::IdentityCache;
use aws_config::timeout::TimeoutConfig;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};

use crate::fetch::aws::region_client::{Caller, RegionClient};
use crate::fetch::aws::transport::{Gate, Traffic};

pub const SESSION_NAME: &str = "poldrift";
/// A `credential_process` may wait for a person to unlock a vault.
const LOAD_TIMEOUT: Duration = Duration::from_mins(10);
/// Credentials are renewed this long before they expire, since a signed request may have to wait.
pub const RENEWAL_MARGIN: Duration = Duration::from_mins(1);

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

    pub fn config(&self) -> &SdkConfig {
        &self.config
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
}
