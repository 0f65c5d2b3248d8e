//! Logs in with a profile, or with the default credentials, as the AWS CLI would.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use aws_config::profile::{Profile, ProfileFileCredentialsProvider, ProfileSet};
use aws_config::provider_config::ProviderConfig;
use aws_config::{BehaviorVersion, Region};
use aws_credential_types::Credentials;
use aws_types::os_shim_internal::{Env, Fs};
use tokio::sync::OnceCell;

use super::https;
use super::mfa::Device;
use super::role::{Assumed, Role};
use super::session::{SESSION_NAME, Session};
use crate::fetch::aws::failure::{Class, Failure, Reply};
use crate::fetch::aws::region_client::Caller;
use crate::fetch::aws::transport::Traffic;
use crate::inventory::aws::Home;
use crate::policy::aws::arn::Arn;

pub struct Profiles {
    /// Empty if the files cannot be read. The SDK says why, where that matters.
    files: ProfileSet,
    /// The current region, where it is not the profile's.
    region: Option<String>,
    traffic: Rc<Traffic>,
    /// By profile, so that a code is asked for once however many profiles build on it.
    roles: RefCell<BTreeMap<String, Rc<OnceCell<Reply<Assumed>>>>>,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Profiles {
    pub async fn read(region: Option<String>, traffic: Rc<Traffic>) -> Self {
        let (disk, environment, usual_files) = (Fs::real(), Env::real(), Default::default());
        let files = aws_config::profile::load(&disk, &environment, &usual_files, None).await;
        Self { files: files.unwrap_or_default(), region, traffic, roles: RefCell::default() }
    }

    /// Returns a session, with the account and partition that its credentials turn out to be for.
    pub async fn log_in(&self, profile: Option<&str>) -> Reply<(Home, Session)> {
        let (region, session) = self.session(profile).await?;
        let caller = profile.map_or(Caller::Default, |name| Caller::Profile(name.to_owned()));
        let (client, action) =
            (session.client(None, caller, &self.traffic), "sts:GetCallerIdentity");
        let sts = client.sdk::<aws_sdk_sts::Client>();
        let identity =
            match (client.call(action, || sts.get_caller_identity().send()).await, profile) {
                (Err(Failure { class: Class::NoCredentials, .. }), Some(profile)) => {
                    let message = format!(
                        "profile {profile} has no credentials\n\
                         hint: check the AWS config file"
                    );
                    return Err(Failure::new(Class::NoCredentials, message));
                }
                (reply, _) => reply?,
            };
        let partition = identity.arn().and_then(Arn::parse).map(|arn| arn.partition.to_owned());
        let account = identity.account.ok_or_else(|| Failure::malformed(action))?;
        tracing::info!("profile {} is for account {account}", profile.unwrap_or("(none)"));
        Ok((Home { partition, account: Some(account), region }, session))
    }

    /// Also returns the region that is set, if one is.
    async fn session(&self, profile: Option<&str>) -> Reply<(Option<String>, Session)> {
        let name = profile.unwrap_or(self.files.selected_profile());
        let in_profile = || Some(self.files.get_profile(name)?.get("ca_bundle")?.to_owned());
        let http_client = https::client(variable("AWS_CA_BUNDLE").or_else(in_profile).as_deref())?;
        let mut loader =
            aws_config::defaults(BehaviorVersion::latest()).http_client(http_client.clone());
        if let Some(profile) = profile {
            loader = loader.profile_name(profile);
        }
        if let Some(region) = &self.region {
            loader = loader.region(Region::new(region.clone()));
        }
        let loaded = loader.load().await;
        let region = loaded.region().cloned();
        let signing_region = region.clone().unwrap_or(Region::from_static("us-east-1"));
        let config = loaded.into_builder().region(signing_region.clone()).build();
        let mut session = Session::new(&config, config.credentials_provider());

        let settings = ProviderConfig::without_region()
            .with_region(Some(signing_region))
            .with_http_client(http_client);
        // A profile that is named outranks keys in the environment, and the default one does not.
        let takes_profile = profile.is_some() || variable("AWS_ACCESS_KEY_ID").is_none();
        let roles = self.roles_behind_mfa(name);
        if takes_profile && let Some(first) = roles.first() {
            if let Some(source) = first.get("source_profile") {
                session = self.source_of(first, source, &session, &settings)?;
            }
            for role in roles {
                session = session.with_credentials(self.assume(&session, role).await?);
            }
        } else if profile.is_some() {
            session = session.with_credentials(provider_of(name, &settings));
        }
        Ok((region.map(|region| region.to_string()), session))
    }

    /// The SDK ignores `mfa_serial`, so these profiles' roles are assumed here, in this order: from
    /// the first that needs a code to the one that is named.
    fn roles_behind_mfa(&self, name: &str) -> Vec<&Profile> {
        let mut chain: Vec<&Profile> = Vec::new();
        let mut next = self.files.get_profile(name);
        while let Some(profile) = next
            && profile.get("role_arn").is_some()
            && !chain.contains(&profile)
        {
            chain.push(profile);
            next = profile.get("source_profile").and_then(|source| self.files.get_profile(source));
        }
        let from_the_start = chain.into_iter().rev();
        from_the_start.skip_while(|profile| profile.get("mfa_serial").is_none()).collect()
    }

    /// The session in which the role of `profile` is assumed.
    fn source_of(
        &self,
        profile: &Profile,
        source: &str,
        session: &Session,
        settings: &ProviderConfig,
    ) -> Reply<Session> {
        if source != profile.name() {
            return Ok(session.with_credentials(provider_of(source, settings)));
        }
        // A profile that is its own source holds the keys itself.
        let (Some(id), Some(secret)) =
            (profile.get("aws_access_key_id"), profile.get("aws_secret_access_key"))
        else {
            let message = format!(
                "profile {source} is its own source, and has no keys\n\
             hint: add them"
            );
            return Err(Failure::new(Class::NoCredentials, message));
        };
        let token = profile.get("aws_session_token").map(str::to_owned);
        Ok(session.with_credentials(Credentials::new(id, secret, token, None, SESSION_NAME)))
    }

    async fn assume(&self, session: &Session, profile: &Profile) -> Reply<Assumed> {
        let setting = |name| profile.get(name).map(str::to_owned);
        let device = |serial| Device { serial, profile: profile.name().to_owned() };
        let role = Role {
            arn: setting("role_arn").unwrap_or_default(),
            session_name: setting("role_session_name"),
            external_id: setting("external_id"),
            seconds: setting("duration_seconds").and_then(|seconds| seconds.parse().ok()),
            device: setting("mfa_serial").map(device),
        };
        let once = Rc::clone(self.roles.borrow_mut().entry(profile.name().to_owned()).or_default());
        once.get_or_init(|| role.assume(session, &self.traffic)).await.clone()
    }
}

fn provider_of(profile: &str, settings: &ProviderConfig) -> ProfileFileCredentialsProvider {
    ProfileFileCredentialsProvider::builder().configure(settings).profile_name(profile).build()
}
