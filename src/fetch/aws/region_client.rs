//! One account in one region, and the two ways to ask it: by the table, or by an SDK crate.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;
use std::rc::Rc;
use std::sync::Arc;

use aws_config::SdkConfig;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use serde_json::Value;

use super::client::{Answer, TableClient, body_of, custom_url, resolve};
use super::failure::{Class, Failure, Reply, Subject};
use super::sdk::SdkClient;
use super::transport::{Body, Call, Lane, Quotas, Traffic};
use crate::fetch::MAX_PAGES;
use crate::service::Items;
use crate::service::api::{Api, Operation, Presence};

/// Whose credentials a client has.
pub enum Caller {
    /// The default credentials, before their account is known.
    Default,
    /// A profile, before its account is known.
    Profile(String),
    Account(String),
}

impl Caller {
    pub fn in_words(&self) -> String {
        match self {
            Self::Default => "the AWS credentials".to_owned(),
            Self::Profile(name) => format!("the credentials of profile {name}"),
            Self::Account(id) => format!("the credentials for account {id}"),
        }
    }
}

pub struct RegionClient {
    config: SdkConfig,
    caller: Caller,
    traffic: Rc<Traffic>,
    quotas: Quotas,
    /// By the name of a service in the table, or by the prefix of an SDK crate's actions. S3 and
    /// S3 Control share a prefix and no host, so one may stall without the other.
    lanes: RefCell<foldhash::HashMap<&'static str, Arc<Lane>>>,
    /// By action, the last time that the credentials were denied or not accepted.
    refusals: RefCell<BTreeMap<&'static str, Failure>>,
    table_client: TableClient,
    sdk_clients: RefCell<foldhash::HashMap<TypeId, Box<dyn Any>>>,
}

impl RegionClient {
    pub fn new(config: SdkConfig, caller: Caller, traffic: Rc<Traffic>) -> Self {
        Self {
            table_client: TableClient::new(config.clone()),
            config,
            caller,
            traffic,
            quotas: Quotas::default(),
            lanes: RefCell::default(),
            refusals: RefCell::default(),
            sdk_clients: RefCell::default(),
        }
    }

    pub fn region(&self) -> &str {
        self.config.region().map_or("", AsRef::as_ref)
    }

    /// Empty while logging in.
    pub fn account(&self) -> &str {
        match &self.caller {
            Caller::Account(id) => id,
            Caller::Default | Caller::Profile(_) => "",
        }
    }

    /// Where a service's requests go.
    pub fn url_of(&self, api: &Api) -> Reply<String> {
        Ok(resolve(&self.config, api, None)?.url)
    }

    pub fn warn(&self, warning: &str) {
        self.traffic.warn(warning.to_owned());
    }

    /// Each refusal of the credentials, with the service that gave it.
    pub fn refusals(&self) -> Vec<(&'static str, Failure)> {
        let refusals = self.refusals.borrow();
        refusals.iter().map(|(action, failure)| (service_of(action), failure.clone())).collect()
    }

    /// Sends one operation of the table.
    pub async fn send(&self, api: &'static Api, name: &str, input: Value) -> Reply<Answer> {
        let operation = operation(api, name)?;
        let subject = Subject {
            action: operation.action,
            caller: self.caller.in_words(),
            endpoint: custom_url(&self.config, api.id),
            presence: api.presence_in(self.region()),
        };
        let send = || self.table_client.invoke(api, operation, input);
        let value = self.run(api.name, subject, body_of(api, operation), send).await?;
        Ok(Answer { value, action: operation.action })
    }

    /// Every page of an operation of the table.
    pub async fn send_paged(
        &self,
        api: &'static Api,
        name: &str,
        mut input: Value,
    ) -> Reply<Vec<Answer>> {
        let operation = operation(api, name)?;
        let Some(paging) = &operation.paging else {
            return Ok(vec![self.send(api, name, input).await?]);
        };
        if let Some((parameter, size)) = paging.size {
            input[parameter] = size.into();
        }
        all_pages(operation.action, async |token| {
            let mut input = input.clone();
            input[paging.request_token] = token.into();
            let page = self.send(api, name, input).await?;
            let next = page.optional_text(paging.reply_token)?.map(str::to_owned);
            let has_more = paging.more.is_some_and(|flag| page.is_true(flag));
            if has_more && next.as_ref().is_none_or(String::is_empty) {
                return Err(page.malformed());
            }
            Ok((vec![page], next))
        })
        .await
    }

    /// The items of all pages.
    pub async fn list(
        &self,
        api: &'static Api,
        name: &str,
        input: Value,
        items: Items,
    ) -> Reply<Vec<Answer>> {
        let pages = self.send_paged(api, name, input).await?;
        Ok(pages.iter().map(|page| page.items(items)).collect::<Reply<Vec<_>>>()?.concat())
    }

    /// The client of an SDK crate, whose requests must go through [`Self::call`].
    pub fn sdk<C: SdkClient>(&self) -> C {
        let mut clients = self.sdk_clients.borrow_mut();
        if let Some(client) = clients.get(&TypeId::of::<C>()).and_then(|any| any.downcast_ref()) {
            return C::clone(client);
        }
        let client = C::connect(&self.config);
        clients.insert(TypeId::of::<C>(), Box::new(client.clone()));
        client
    }

    /// Sends one request of an SDK crate.
    pub async fn call<T, E, F>(&self, action: &'static str, send: impl FnOnce() -> F) -> Reply<T>
    where
        E: Error + 'static,
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    {
        let subject = Subject {
            action,
            caller: self.caller.in_words(),
            endpoint: self.config.endpoint_url().map(str::to_owned),
            presence: Presence::Present,
        };
        self.run(service_of(action), subject, Body::of_sdk_action(action), send).await
    }

    /// The items of all pages of an SDK crate's request. `split` gives those of one page, or
    /// `None` if it is malformed, and the token of the next.
    pub async fn pages<I, T, E, F>(
        &self,
        action: &'static str,
        send: impl Fn(Option<String>) -> F,
        split: impl Fn(T) -> (Option<Vec<I>>, Option<String>),
    ) -> Reply<Vec<I>>
    where
        E: Error + 'static,
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    {
        all_pages(action, async |token| {
            let (items, next) = split(self.call(action, || send(token)).await?);
            Ok((items.ok_or_else(|| Failure::malformed(action))?, next))
        })
        .await
    }

    async fn run<T, E, F>(
        &self,
        service: &'static str,
        subject: Subject,
        body: Body,
        send: impl FnOnce() -> F,
    ) -> Reply<T>
    where
        E: Error + 'static,
        F: Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    {
        let lane = Arc::clone(self.lanes.borrow_mut().entry(service).or_default());
        let (action, mut timeout) = (subject.action, self.traffic.timeout);
        if action == "iam:GetAccountAuthorizationDetails" {
            // IAM assembles a page of the bulk read slowly.
            timeout *= 3;
        }
        self.traffic.progress.inc_length(1);
        self.quotas.wait(action, self.region()).await;
        let reply = Call::new(subject, body, lane, timeout, &self.traffic).run(send).await;
        self.traffic.progress.inc(1);
        if let Err(failure) = &reply
            && matches!(failure.class, Class::Denied | Class::UnknownCredentials)
        {
            self.refusals.borrow_mut().insert(action, failure.clone());
        }
        reply
    }
}

fn service_of(action: &str) -> &str {
    action.split(':').next().unwrap_or(action)
}

fn operation(api: &Api, name: &str) -> Reply<&'static Operation> {
    api.operation(name).ok_or_else(|| {
        let message = format!("{} {name} is not in scripts/aws_operations.toml", api.name);
        Failure::new(Class::Final, message)
    })
}

/// `page` gives the items of one page and the token of the next. An empty page may have a next one.
async fn all_pages<I>(
    action: &str,
    page: impl AsyncFn(Option<String>) -> Reply<(Vec<I>, Option<String>)>,
) -> Reply<Vec<I>> {
    let (mut all, mut token, mut seen) = (Vec::new(), None, foldhash::HashSet::default());
    while seen.len() < MAX_PAGES && seen.insert(token.clone()) {
        let (items, next) = page(token).await?;
        all.extend(items);
        token = next.filter(|next| !next.is_empty());
        if token.is_none() {
            return Ok(all);
        }
    }
    Err(Failure::new(
        Class::Final,
        format!("the pages of {action} do not end\nhint: check AWS_ENDPOINT_URL and any proxy"),
    ))
}
