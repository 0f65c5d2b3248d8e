//! Credentials: which accounts can be reached, and as whom.
//!
//! - A [`Session`] is one set of credentials.
//! - An account is *direct* if a profile, or the default credentials, are for it. The first direct
//!   account is the *current* one. Any other account is reached by assuming a role in it.
//!
//! For example, with `--profile audit --assume-role Reader`, the account of `audit` is direct, and
//! a file under `444455556666/` makes `audit` assume `arn:aws:iam::444455556666:role/Reader`.

mod https;
mod mfa;
mod profile;
mod role;
mod session;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::future::try_join_all;
use tokio::sync::OnceCell;

use self::profile::Profiles;
use self::role::Role;
use self::session::Session;
use super::failure::{Class, Failure, Reply};
use super::region_client::{Caller, RegionClient};
use super::transport::Traffic;
use crate::fetch::{Access, AccountAccess, ORGANIZATION_ROLE, role_name};
use crate::inventory::aws::{Home, Route};

type AccountAndRegion = (String, Option<String>);

pub struct Logins {
    pub home: Home,
    pub traffic: Rc<Traffic>,
    /// Those of `[[accounts]]`.
    accounts: Vec<AccountAccess>,
    route: RefCell<Route>,
    profiles: Profiles,
    /// The current account comes first.
    direct: Vec<(String, Session)>,
    others: RefCell<BTreeMap<String, Rc<OnceCell<Reply<Session>>>>>,
    clients: RefCell<BTreeMap<AccountAndRegion, Rc<RegionClient>>>,
}

impl Logins {
    pub async fn new(access: Access) -> Reply<Self> {
        let traffic = Rc::new(Traffic::new(access.timeout));
        let profiles = Profiles::read(access.region.clone(), Rc::clone(&traffic)).await;
        let logins = if access.profiles.is_empty() {
            vec![profiles.log_in(None).await?]
        } else {
            try_join_all(access.profiles.iter().map(|name| profiles.log_in(Some(name)))).await?
        };
        let home = logins.first().map(|(home, _)| home.clone()).unwrap_or_default();
        let accounts = logins.iter().map(|(home, _)| home.account.clone().unwrap_or_default());
        let further_profiles = accounts.zip(access.profiles).skip(1).collect();
        let direct =
            logins.into_iter().filter_map(|(home, session)| Some((home.account?, session)));
        let route = Route {
            from: home.account.clone().unwrap_or_default(),
            organization: access.organization,
            role: access.role,
            profiles: further_profiles,
            assumed: BTreeMap::new(),
        };
        Ok(Self {
            home,
            traffic,
            accounts: access.accounts,
            route: route.into(),
            profiles,
            direct: direct.collect(),
            others: RefCell::default(),
            clients: RefCell::default(),
        })
    }

    pub fn current_account(&self) -> &str {
        self.home.account.as_deref().unwrap_or_default()
    }

    /// The accounts that profiles and settings name.
    pub fn named_accounts(&self) -> impl Iterator<Item = &String> {
        let direct = self.direct.iter().map(|(id, _)| id);
        direct.chain(self.accounts.iter().map(|account| &account.id))
    }

    pub fn route(&self) -> Route {
        self.route.borrow().clone()
    }

    pub fn reads_organization(&self) -> bool {
        self.route.borrow().organization
    }

    /// Takes from the route of a snapshot what no flag or setting has said.
    pub fn remember(&self, earlier: &Route) {
        let mut route = self.route.borrow_mut();
        if earlier.from == route.from && earlier.leads_further() {
            tracing::info!("reaching other accounts as the snapshot was pulled");
            if !route.leads_further() {
                route.profiles = earlier.profiles.clone();
            }
            route.organization |= earlier.organization;
            route.role = route.role.take().or_else(|| earlier.role.clone());
        }
    }

    /// Why `account` cannot be read, unless there is a way to try.
    pub fn obstacle(&self, account: &str) -> Option<String> {
        let route = self.route.borrow();
        if route.role.is_some()
            || route.organization
            || route.profiles.contains_key(account)
            || self.named_accounts().any(|id| id == account)
        {
            return None;
        }
        let own: Vec<_> = self.direct.iter().map(|(id, _)| id.as_str()).collect();
        Some(format!(
            "the source names account {account}, but the credentials are for account {}\n\
             hint: switch \
             with --profile, or pass --assume-role NAME",
            own.join(" and ")
        ))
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
        let session = match self.direct.iter().find(|(id, _)| id == account) {
            Some((_, session)) => session.clone(),
            None => {
                let once =
                    Rc::clone(self.others.borrow_mut().entry(account.to_owned()).or_default());
                once.get_or_init(|| Box::pin(self.reach(account))).await.clone()?
            }
        };
        let new =
            || session.client(region, Caller::Account(account.to_owned()), &self.traffic).into();
        Ok(Rc::clone(self.clients.borrow_mut().entry(key).or_insert_with(new)))
    }

    /// Every client that has been asked for.
    pub fn clients(&self) -> Vec<Rc<RegionClient>> {
        self.clients.borrow().values().cloned().collect()
    }

    async fn reach(&self, account: &str) -> Reply<Session> {
        if let Some(obstacle) = self.obstacle(account) {
            return Err(Failure::new(Class::Final, obstacle));
        }
        let settings = self.accounts.iter().find(|settings| settings.id == account);
        let own_role = settings.and_then(|settings| settings.role.as_deref());
        let mut base = self.direct[0].1.clone();
        let profile = match settings {
            Some(settings) => settings.profile.clone(),
            None => self.route.borrow().profiles.get(account).cloned(),
        };
        if let Some(profile) = &profile {
            let (home, session) = self.profiles.log_in(Some(profile)).await?;
            let reached = home.account.unwrap_or_default();
            match own_role {
                Some(_) => base = session,
                None if reached == account => return Ok(session),
                None => {
                    let message = format!(
                        "profile {profile} is for account {reached}, not {account}\nhint: name the \
                         right one under [[accounts]] in poldrift.toml"
                    );
                    return Err(Failure::new(Class::Final, message));
                }
            }
        }
        let named = self.route.borrow().role.clone();
        let role = own_role.or(named.as_deref()).unwrap_or_else(|| {
            self.traffic.warn(format!(
                "no role is named, so other accounts are read as {ORGANIZATION_ROLE}, an \
                 administrator\n\
                  hint: `poldrift permissions --format stackset` prints a read-only role \
                 for --assume-role"
            ));
            ORGANIZATION_ROLE
        });
        let arn = format!("arn:{}:iam::{account}:role/{}", self.home.partition(), role_name(role));
        tracing::info!("assuming {arn}");
        let role = Role { arn: arn.clone(), ..Role::default() };
        let session = base.with_credentials(role.assume(&base, &self.traffic).await?);
        self.route.borrow_mut().assumed.insert(account.to_owned(), arn);
        Ok(session)
    }
}
