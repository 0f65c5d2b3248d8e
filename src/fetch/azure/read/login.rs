//! Signs in, and renews the token before it expires.

use std::sync::Arc;
use std::time::{Duration, Instant};

use azure_core::cloud::{CloudConfiguration, CustomConfiguration};
use azure_core::credentials::{Secret, TokenCredential};
use azure_core::http::ClientOptions;
use azure_core::time::OffsetDateTime;
use azure_identity as identity;
use tokio::sync::Mutex;

use super::assertions::Assertion;
use super::failure::{Failure, without_addresses};
use crate::fetch::azure::request::Access;

/// A token is renewed this long before it expires, or halfway there if it lives less long.
const RENEWAL_MARGIN: Duration = Duration::from_mins(5);

/// A way to sign in. The Azure SDK's variables come first, then Terraform's, then those that an
/// Azure Pipelines task sets.
#[derive(Debug, PartialEq)]
enum Method {
    Token(String),
    ManagedIdentity { client: Option<String> },
    Application { tenant: String, client: String, proof: Proof },
    Cli,
}

/// How an application proves who it is.
#[derive(Debug, PartialEq)]
enum Proof {
    Secret(String),
    CertificateFile(String),
    FederatedToken(String),
    FederatedTokenFile(String),
    Pipelines { connection: String, token: String },
    GitHub { url: String, token: String },
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn method(variable: &dyn Fn(&str) -> Option<String>, managed_identity: bool) -> Method {
    let first = |names: &[&str]| names.iter().find_map(|name| variable(name));
    if let Some(token) = variable("AZURE_ACCESS_TOKEN") {
        return Method::Token(token.trim().to_owned());
    }
    // This contacts the instance metadata address, so it is never tried unasked.
    if managed_identity {
        return Method::ManagedIdentity { client: first(&["AZURE_CLIENT_ID", "ARM_CLIENT_ID"]) };
    }
    for prefix in ["AZURE", "ARM", "AZURESUBSCRIPTION"] {
        let own = |name: &str| variable(&format!("{prefix}_{name}"));
        let (Some(tenant), Some(client)) = (own("TENANT_ID"), own("CLIENT_ID")) else { continue };
        let pipelines = || {
            let names = [
                "SERVICE_CONNECTION_ID",
                "ADO_PIPELINE_SERVICE_CONNECTION_ID",
                "OIDC_AZURE_SERVICE_CONNECTION_ID",
            ];
            let connection = names.into_iter().find_map(own)?;
            Some(Proof::Pipelines {
                connection,
                token: own("OIDC_REQUEST_TOKEN").or(variable("SYSTEM_ACCESSTOKEN"))?,
            })
        };
        let github = || {
            own("USE_OIDC").filter(|switch| switch.eq_ignore_ascii_case("true"))?;
            let url = own("OIDC_REQUEST_URL").or(variable("ACTIONS_ID_TOKEN_REQUEST_URL"))?;
            Some(Proof::GitHub {
                url,
                token: own("OIDC_REQUEST_TOKEN").or(variable("ACTIONS_ID_TOKEN_REQUEST_TOKEN"))?,
            })
        };
        let proof = (own("CLIENT_SECRET").map(Proof::Secret))
            .or(own("CLIENT_CERTIFICATE_PATH").map(Proof::CertificateFile))
            .or(own("FEDERATED_TOKEN_FILE")
                .or(own("OIDC_TOKEN_FILE_PATH"))
                .map(Proof::FederatedTokenFile))
            .or(own("OIDC_TOKEN").map(Proof::FederatedToken))
            .or_else(pipelines)
            .or_else(github);
        if let Some(proof) = proof {
            return Method::Application { tenant, client, proof };
        }
    }
    Method::Cli
}

fn application(
    tenant: String,
    client: String,
    proof: Proof,
    access: &Access,
    http: &reqwest::Client,
) -> azure_core::Result<Arc<dyn TokenCredential>> {
    let authority = variable("AZURE_AUTHORITY_HOST")
        .unwrap_or_else(|| format!("https://{}", access.cloud.login_host()));
    let audience = format!("{}/{tenant}/oauth2/v2.0/token", authority.trim_end_matches('/'));
    let mut cloud = CustomConfiguration::default();
    cloud.authority_host = authority;
    let client_options = ClientOptions {
        cloud: Some(Arc::new(CloudConfiguration::Custom(cloud))),
        ..ClientOptions::default()
    };
    let assertion = match proof {
        Proof::Secret(secret) => {
            let options = identity::ClientSecretCredentialOptions { client_options };
            return Ok(identity::ClientSecretCredential::new(
                &tenant,
                client,
                Secret::new(secret),
                Some(options),
            )?);
        }
        Proof::Pipelines { connection, token } => {
            let credential_options = identity::ClientAssertionCredentialOptions { client_options };
            let options = identity::AzurePipelinesCredentialOptions { credential_options };
            return Ok(identity::AzurePipelinesCredential::new(
                tenant,
                client,
                &connection,
                token,
                Some(options),
            )?);
        }
        Proof::CertificateFile(path) => {
            Assertion::Certificate { path, client: client.clone(), audience }
        }
        Proof::FederatedToken(token) => Assertion::Federated(Secret::new(token)),
        Proof::FederatedTokenFile(path) => Assertion::FederatedFile(path),
        Proof::GitHub { url, token } => {
            Assertion::GitHub { http: http.clone(), url, bearer: Secret::new(token) }
        }
    };
    let options = identity::ClientAssertionCredentialOptions { client_options };
    Ok(identity::ClientAssertionCredential::new(tenant, client, assertion, Some(options))?)
}

fn refused(error: impl std::fmt::Display) -> Failure {
    Failure::SignIn(without_addresses(
        &error.to_string().lines().take(2).collect::<Vec<_>>().join(" "),
    ))
}

#[derive(Debug)]
pub enum Login {
    Fixed(Secret),
    Renewing {
        credential: Arc<dyn TokenCredential>,
        audience: String,
        timeout: Duration,
        /// The token, and when to renew it.
        held: Mutex<Option<(Secret, Instant)>>,
    },
}

impl Login {
    pub fn new(access: &Access, http: &reqwest::Client) -> Result<Self, Failure> {
        let credential: Arc<dyn TokenCredential> = match method(&variable, access.managed_identity)
        {
            Method::Token(token) => {
                tracing::info!("signing in to Azure with AZURE_ACCESS_TOKEN");
                return Ok(Self::Fixed(Secret::new(token)));
            }
            Method::ManagedIdentity { client } => {
                tracing::info!("signing in to Azure as a managed identity");
                let user_assigned_id = client.map(identity::UserAssignedId::ClientId);
                let options = identity::ManagedIdentityCredentialOptions {
                    user_assigned_id,
                    ..Default::default()
                };
                identity::ManagedIdentityCredential::new(Some(options)).map_err(refused)?
            }
            Method::Application { tenant, client, proof } => {
                tracing::info!("signing in to Azure as the application {client}");
                application(tenant, client, proof, access, http).map_err(refused)?
            }
            Method::Cli => {
                tracing::info!("signing in to Azure through the Azure CLI");
                identity::AzureCliCredential::new(None).map_err(refused)?
            }
        };
        let audience = format!("https://{}/.default", access.cloud.arm_host());
        Ok(Self::Renewing {
            credential,
            audience,
            timeout: access.timeout * 2,
            held: Mutex::default(),
        })
    }

    pub async fn token(&self) -> Result<Secret, Failure> {
        let (credential, audience, timeout, held) = match self {
            Self::Fixed(token) => return Ok(token.clone()),
            Self::Renewing { credential, audience, timeout, held } => {
                (credential, audience, timeout, held)
            }
        };
        let mut held = held.lock().await;
        if let Some((token, renew_at)) = &*held
            && Instant::now() < *renew_at
        {
            return Ok(token.clone());
        }
        tracing::debug!("asking for a token for {audience}");
        let audiences = [audience.as_str()];
        let new = tokio::time::timeout(*timeout, credential.get_token(&audiences, None))
            .await
            .map_err(|_| refused("the Azure CLI took too long"))?
            .map_err(refused)?;
        let lifetime =
            Duration::try_from(new.expires_on - OffsetDateTime::now_utc()).unwrap_or_default();
        *held =
            Some((new.token.clone(), Instant::now() + lifetime - RENEWAL_MARGIN.min(lifetime / 2)));
        Ok(new.token)
    }

    /// Drops a token that ARM has refused. Returns whether a new one can be had.
    pub async fn discard(&self, refused: &Secret) -> bool {
        let Self::Renewing { held, .. } = self else { return false };
        held.lock().await.take_if(|(token, _)| token == refused);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(variables: &str) -> Method {
        let pairs: Vec<_> = variables.split(' ').filter_map(|pair| pair.split_once('=')).collect();
        method(
            &|name| {
                pairs.iter().find(|(own, _)| *own == name).map(|(_, value)| (*value).to_owned())
            },
            false,
        )
    }

    #[test]
    fn the_variables_choose_the_way_to_sign_in() {
        let pipelines = || Proof::Pipelines { connection: "x".into(), token: "y".into() };
        for (prefix, rest, proof) in [
            ("AZURE", "AZURE_CLIENT_SECRET=x", Proof::Secret("x".into())),
            ("AZURE", "AZURE_CLIENT_CERTIFICATE_PATH=x", Proof::CertificateFile("x".into())),
            ("AZURE", "AZURE_FEDERATED_TOKEN_FILE=x", Proof::FederatedTokenFile("x".into())),
            ("ARM", "ARM_CLIENT_SECRET=x AZURE_CLIENT_ID=other", Proof::Secret("x".into())),
            ("ARM", "ARM_OIDC_TOKEN=x", Proof::FederatedToken("x".into())),
            ("ARM", "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID=x SYSTEM_ACCESSTOKEN=y", pipelines()),
            (
                "AZURESUBSCRIPTION",
                "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID=x SYSTEM_ACCESSTOKEN=y",
                pipelines(),
            ),
            (
                "ARM",
                "ARM_USE_OIDC=true ACTIONS_ID_TOKEN_REQUEST_URL=x ACTIONS_ID_TOKEN_REQUEST_TOKEN=y",
                Proof::GitHub { url: "x".into(), token: "y".into() },
            ),
        ] {
            let expected = Method::Application { tenant: "t".into(), client: "c".into(), proof };
            assert_eq!(
                chosen(&format!("{prefix}_TENANT_ID=t {prefix}_CLIENT_ID=c {rest}")),
                expected
            );
        }
        assert_eq!(chosen("ARM_TENANT_ID=t ARM_CLIENT_ID=c ARM_USE_MSI=true"), Method::Cli);
    }
}
