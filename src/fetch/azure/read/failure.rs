//! Why a request failed. No message names the caller, although ARM's own do.

use std::sync::LazyLock;

use regex::Regex;

use crate::fetch::MAX_REPLY_BYTES;
use crate::util::text::shortened;

/// `None` is "not there".
pub type Reply<T> = Result<Option<T>, Failure>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(
        "cannot sign in to Azure ({0})\nhint: run `az login`, or set AZURE_ACCESS_TOKEN, or AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"
    )]
    SignIn(String),
    #[error(
        "Azure does not accept the token ({0})\nhint: run `az login`, or renew AZURE_ACCESS_TOKEN"
    )]
    Token(String),
    /// This never proves that the thing is absent.
    #[error("Azure denies access ({0})\nhint: grant the Reader role at that scope")]
    Denied(String),
    #[error("ARM keeps throttling the requests\nhint: try again later")]
    Throttled,
    #[error("ARM keeps failing with a server error\nhint: try again later")]
    Server,
    #[error("a request to ARM timed out\nhint: check the network, or raise --timeout")]
    Timeout,
    #[error("cannot reach {0}\nhint: check the network and --azure-endpoint")]
    Unreachable(String),
    #[error(
        "ARM does not offer this api-version ({0})\nhint: set another under `api_versions` in [azure]"
    )]
    ApiVersion(String),
    #[error("ARM's reply is malformed\nhint: check --azure-endpoint and any proxy")]
    Malformed,
    #[error("a reply is larger than {} MiB\nhint: check --azure-endpoint and any proxy", MAX_REPLY_BYTES >> 20)]
    TooLarge,
    #[error("a later page of a list was not found\nhint: try again")]
    PageGone,
    #[error(
        "a nextLink leads to another host, and was not followed\nhint: check --azure-endpoint and any proxy"
    )]
    ForeignLink,
    #[error("the pages of a list do not end\nhint: check --azure-endpoint and any proxy")]
    EndlessList,
    #[error("ARM answered HTTP {status} {code}: {message}")]
    Other { status: u16, code: String, message: String },
}

/// A text of Azure's, shortened and without e-mail addresses.
pub fn without_addresses(message: &str) -> String {
    static ADDRESS: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"[^\s'"<>(]+@[^\s'"<>),]+"#).ok());
    let cleaned = ADDRESS.as_ref().map(|address| address.replace_all(message, "(address)"));
    shortened(&cleaned.unwrap_or_default(), 400)
}
