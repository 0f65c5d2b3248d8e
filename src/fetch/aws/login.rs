//! Credentials: which accounts can be reached, and as whom.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use aws_config::retry::RetryConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::{self, ProvideCredentials, SharedCredentialsProvider};
use futures_util::future::try_join_all;
use tokio::sync::OnceCell;

use super::failure::{Class, Failure, Reply};
use super::region_client::RegionClient;
use super::transport::{Gate, Traffic};
use crate::fetch::{Access, ORGANIZATION_ROLE, role_name};
use crate::inventory::aws::Home;
use crate::policy::aws::arn::Arn;

const SESSION_NAME: &str = "poldrift";

type AccountAndRegion = (String, Option<String>);

pub struct Logins {
    pub home: Home,
    pub traffic: Rc<Traffic>,
    access: Access,
    /// The accounts that profiles reach, the current one first.
    direct: Vec<(String, SdkConfig)>,
    others: RefCell<BTreeMap<String, Rc<OnceCell<Reply<SdkConfig>>>>>,
    clients: RefCell<BTreeMap<AccountAndRegion, Rc<RegionClient>>>,
}

/// A profile's settings, with the account and partition that its credentials turn out to be for.
async fn log_in(
    profile: Option<&str>,
    region: Option<&str>,
    traffic: &Rc<Traffic>,
) -> Reply<(Home, SdkConfig)> {
    let mut loader = aws_config::defaults(BehaviorVersion::latest());
    if let Some(profile) = profile {
        loader = loader.profile_name(profile);
    }
    if let Some(region) = region {
        loader = loader.region(Region::new(region.to_owned()));
    }
    let loaded = loader.load().await;
    let region = loaded.region().map(ToString::to_string);
    let mut builder = loaded
        .to_builder()
        .region(loaded.region().cloned().unwrap_or(Region::from_static("us-east-1")));
    builder.set_http_client(Some(aws_smithy_runtime_api::client::http::SharedHttpClient::new(
        Gate(https_client()),
    )));
    if let Some(profile) = profile {
        // As in the AWS CLI, a profile that is named outranks keys in the environment.
        let settings = aws_config::provider_config::ProviderConfig::without_region()
            .with_region(loaded.region().cloned());
        let provider = aws_config::profile::ProfileFileCredentialsProvider::builder()
            .configure(&settings)
            .profile_name(profile)
            .build();
        builder.set_credentials_provider(Some(SharedCredentialsProvider::new(provider)));
    }
    let config = builder.build();
    let caller = profile.map_or_else(
        || "the AWS credentials".to_owned(),
        |profile| format!("the credentials of profile {profile}"),
    );
    let client = RegionClient::new(config.clone(), caller, Rc::clone(traffic));
    let sts = client.sdk::<aws_sdk_sts::Client>();
    let action = "sts:GetCallerIdentity";
    let identity =
        client.call(action, || sts.get_caller_identity().send()).await.map_err(|failure| {
            match profile {
                Some(profile) if failure.class == Class::NoCredentials => Failure::new(
                    Class::Final,
                    format!("profile {profile} has no credentials; check the AWS config file"),
                ),
                _ => failure,
            }
        })?;
    let partition = identity.arn().and_then(Arn::parse).map(|arn| arn.partition.to_owned());
    let account = identity.account.ok_or_else(|| Failure::malformed(action))?;
    Ok((Home { partition, account: Some(account), region }, config))
}

/// The SDK's default client, which honours the proxy variables.
fn https_client() -> aws_smithy_runtime_api::client::http::SharedHttpClient {
    use aws_smithy_http_client::{Builder, ConnectorBuilder, proxy::ProxyConfig, tls};
    Builder::new().build_with_connector_fn(|settings, components| {
        let mut connector = ConnectorBuilder::default()
            .tls_provider(tls::Provider::Rustls(tls::rustls_provider::CryptoMode::AwsLc));
        connector
            .set_connector_settings(settings.cloned())
            .set_sleep_impl(components.and_then(|components| components.sleep_impl()));
        connector.proxy_config(ProxyConfig::from_env()).build()
    })
}

impl Logins {
    pub async fn new(access: Access) -> Reply<Self> {
        let traffic = Rc::new(Traffic::new(access.timeout));
        let mut profiles: Vec<_> = access.profiles.iter().map(|name| Some(name.as_str())).collect();
        if profiles.is_empty() {
            profiles.push(None);
        }
        let logins = try_join_all(
            profiles.into_iter().map(|profile| log_in(profile, access.region.as_deref(), &traffic)),
        )
        .await?;
        let home = logins.first().map(|(home, _)| home.clone()).unwrap_or_default();
        let direct =
            logins.into_iter().filter_map(|(home, config)| Some((home.account?, config))).collect();
        Ok(Self {
            home,
            traffic,
            access,
            direct,
            others: RefCell::default(),
            clients: RefCell::default(),
        })
    }

    pub fn current_account(&self) -> &str {
        self.home.account.as_deref().unwrap_or_default()
    }

    /// The accounts that profiles and settings name.
    pub fn named_accounts(&self) -> impl Iterator<Item = &String> {
        self.direct
            .iter()
            .map(|(id, _)| id)
            .chain(self.access.accounts.iter().map(|account| &account.id))
    }

    pub fn covers_organization(&self) -> bool {
        self.access.organization
    }

    /// Why `account` cannot be read, unless there is a way to try.
    pub fn obstacle(&self, account: &str) -> Option<String> {
        let has_way = self.access.role.is_some()
            || self.access.organization
            || self.named_accounts().any(|id| id == account);
        let own: Vec<_> = self.direct.iter().map(|(id, _)| id.as_str()).collect();
        (!has_way).then(|| {
            format!(
                "it is declared for account {account}, but the credentials are for account {}; \
                 switch with --profile, or pass --assume-role NAME",
                own.join(" and ")
            )
        })
    }

    /// `None` is the current account, or the account's own region.
    pub async fn client(
        &self,
        account: Option<&str>,
        region: Option<&str>,
    ) -> Reply<Rc<RegionClient>> {
        let account = account.unwrap_or(self.current_account());
        let key = (account.to_owned(), region.map(str::to_owned));
        if let Some(client) = self.clients.borrow().get(&key) {
            return Ok(Rc::clone(client));
        }
        let mut config = match self.direct.iter().find(|(id, _)| id == account) {
            Some((_, config)) => config.clone(),
            None => {
                let login =
                    Rc::clone(self.others.borrow_mut().entry(account.to_owned()).or_default());
                login.get_or_init(|| Box::pin(self.reach(account))).await.clone()?
            }
        };
        if let Some(region) = region {
            config = config.into_builder().region(Region::new(region.to_owned())).build();
        }
        let client = RegionClient::new(
            config,
            format!("the credentials for account {account}"),
            Rc::clone(&self.traffic),
        );
        Ok(Rc::clone(self.clients.borrow_mut().entry(key).or_insert(Rc::new(client))))
    }

    async fn reach(&self, account: &str) -> Reply<SdkConfig> {
        if let Some(obstacle) = self.obstacle(account) {
            return Err(Failure::new(Class::Final, obstacle));
        }
        let own = self.access.accounts.iter().find(|own| own.id == account);
        let (mut base, mut role) =
            (self.direct[0].1.clone(), own.and_then(|own| own.role.as_deref()));
        if let Some(profile) = own.and_then(|own| own.profile.as_deref()) {
            let (home, config) =
                log_in(Some(profile), self.access.region.as_deref(), &self.traffic).await?;
            let reached = home.account.unwrap_or_default();
            match role {
                None if reached == account => return Ok(config),
                None => {
                    return Err(Failure::new(
                        Class::Final,
                        format!(
                            "profile {profile} is for account {reached}, not {account}; mend \
                             [[accounts]] in poldrift.toml"
                        ),
                    ));
                }
                Some(_) => base = config,
            }
        }
        role = role.or(self.access.role.as_deref());
        let arn = format!(
            "arn:{}:iam::{account}:role/{}",
            self.home.partition(),
            role_name(role.unwrap_or(ORGANIZATION_ROLE))
        );
        self.assume(base, arn).await
    }

    async fn assume(&self, base: SdkConfig, arn: String) -> Reply<SdkConfig> {
        let client = RegionClient::new(
            base.clone(),
            "the AWS credentials".to_owned(),
            Rc::clone(&self.traffic),
        );
        let request = client
            .sdk::<aws_sdk_sts::Client>()
            .assume_role()
            .role_arn(&arn)
            .role_session_name(SESSION_NAME);
        let reply = client.call("sts:AssumeRole", || request.clone().send()).await;
        let reply = reply.map_err(|failure| failure.during(&format!("cannot assume {arn}")))?;
        let granted = reply.credentials.ok_or_else(|| Failure::malformed("sts:AssumeRole"))?;
        let expiry = SystemTime::try_from(granted.expiration).ok();
        let first = Credentials::new(
            granted.access_key_id,
            granted.secret_access_key,
            Some(granted.session_token),
            expiry,
            SESSION_NAME,
        );
        let retrying = base.to_builder().retry_config(RetryConfig::standard()).build();
        let renewer = aws_config::sts::AssumeRoleProvider::builder(arn)
            .session_name(SESSION_NAME)
            .configure(&retrying)
            .build()
            .await;
        Ok(base
            .into_builder()
            .credentials_provider(SharedCredentialsProvider::new(Assumed { first, renewer }))
            .build())
    }
}

/// A role is first assumed with our own retries and messages; the SDK renews it in a long run.
#[derive(Debug)]
struct Assumed {
    first: Credentials,
    renewer: aws_config::sts::AssumeRoleProvider,
}

impl ProvideCredentials for Assumed {
    fn provide_credentials<'a>(&'a self) -> provider::future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        if self
            .first
            .expiry()
            .is_none_or(|expiry| expiry > SystemTime::now() + Duration::from_mins(2))
        {
            provider::future::ProvideCredentials::ready(Ok(self.first.clone()))
        } else {
            self.renewer.provide_credentials()
        }
    }
}
