//! The credentials of an assumed role, which are renewed for as long as the run takes.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use aws_config::retry::RetryConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, future};
use aws_sdk_sts::Client;
use aws_sdk_sts::operation::assume_role::AssumeRoleOutput;
use aws_sdk_sts::operation::assume_role::builders::AssumeRoleFluentBuilder;
use indicatif::ProgressBar;
use tokio::sync::Mutex;

use super::mfa::Device;
use super::session::{RENEWAL_MARGIN, SESSION_NAME, Session};
use crate::fetch::aws::failure::{Failure, Reply, Subject};
use crate::fetch::aws::region_client::Caller;
use crate::fetch::aws::transport::Traffic;
use crate::service::api::Presence;

const ACTION: &str = "sts:AssumeRole";
/// Longer than the margin of a session's cache, so that the cache never asks in vain.
const SOON: Duration = RENEWAL_MARGIN.saturating_mul(2);

/// A role, and what assuming it takes.
#[derive(Debug, Default)]
pub struct Role {
    pub arn: String,
    pub session_name: Option<String>,
    pub external_id: Option<String>,
    pub seconds: Option<i32>,
    pub device: Option<Device>,
}

impl Role {
    /// Assumes the role with the credentials of `source`. The first time goes through the
    /// transport, so that a role that cannot be assumed is known before anything is read.
    pub async fn assume(self, source: &Session, traffic: &Rc<Traffic>) -> Reply<Assumed> {
        let client = source.client(None, Caller::Default, traffic);
        let request = self.request(&client.sdk()).await?;
        let reply = client.call(ACTION, || request.send()).await;
        let reply = reply.map_err(|failure| failure.during(&format!("cannot assume {}", self.arn)));
        let retries = RetryConfig::standard().with_max_attempts(8);
        Ok(Assumed(Arc::new(Renewal {
            current: Mutex::new(Ok(credentials(reply?)?)),
            role: self,
            sts: Client::new(&source.config().to_builder().retry_config(retries).build()),
            progress: traffic.progress.clone(),
        })))
    }

    /// Asks for an MFA code if the role needs one.
    async fn request(&self, sts: &Client) -> Reply<AssumeRoleFluentBuilder> {
        let request = sts
            .assume_role()
            .role_arn(&self.arn)
            .role_session_name(self.session_name.as_deref().unwrap_or(SESSION_NAME))
            .set_external_id(self.external_id.clone())
            .set_duration_seconds(self.seconds);
        let Some(device) = &self.device else { return Ok(request) };
        Ok(request.serial_number(&device.serial).token_code(device.ask_for_code().await?))
    }
}

fn credentials(reply: AssumeRoleOutput) -> Reply<Credentials> {
    let keys = reply.credentials.ok_or_else(|| Failure::malformed(ACTION))?;
    let (token, expiry) = (Some(keys.session_token), keys.expiration.try_into().ok());
    Ok(Credentials::new(keys.access_key_id, keys.secret_access_key, token, expiry, SESSION_NAME))
}

/// Its clones share one set of credentials, so one MFA code renews them for all.
#[derive(Clone, Debug)]
pub struct Assumed(Arc<Renewal>);

#[derive(Debug)]
struct Renewal {
    role: Role,
    sts: Client,
    /// An error stays only for a role behind MFA, so that no code is asked for again and again.
    current: Mutex<Reply<Credentials>>,
    progress: ProgressBar,
}

impl Renewal {
    async fn credentials(&self) -> Reply<Credentials> {
        let mut current = self.current.lock().await;
        let expiry = current.as_ref().ok().and_then(Credentials::expiry);
        if expiry.is_none_or(|expiry| expiry > SystemTime::now() + SOON) {
            return current.clone();
        }
        let task = format!("cannot renew the session of {}", self.role.arn);
        let renewed = self.renew().await.map_err(|failure| failure.during(&task));
        if renewed.is_ok() || self.role.device.is_some() {
            *current = renewed.clone();
        }
        renewed
    }

    async fn renew(&self) -> Reply<Credentials> {
        tracing::info!("renewing the session of {}", self.role.arn);
        if self.role.device.is_some() {
            // The bar would draw over the question.
            self.progress.finish_and_clear();
        }
        let subject = Subject {
            action: ACTION,
            caller: Caller::Default.in_words(),
            endpoint: None,
            presence: Presence::Present,
        };
        let reply = self.role.request(&self.sts).await?.send().await;
        credentials(reply.map_err(|error| Failure::of(&error, &subject))?)
    }
}

impl ProvideCredentials for Assumed {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::new(async {
            self.0.credentials().await.map_err(CredentialsError::provider_error)
        })
    }
}
