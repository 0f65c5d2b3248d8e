//! CloudTrail's records, and where they come from.

use std::rc::Rc;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

/// The fields that are used. A session's token is not among them, so it is never kept.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    #[serde(rename = "eventID")]
    pub event_id: String,
    pub event_time: String,
    pub event_name: String,
    pub event_source: String,
    pub aws_region: String,
    pub recipient_account_id: Option<String>,
    pub error_code: Option<String>,
    pub user_agent: Option<String>,
    pub user_identity: Value,
    pub session_credential_from_console: Value,
    pub request_parameters: Value,
    pub resources: Value,
    response_elements: Option<Response>,
}

#[derive(Clone, Debug, Deserialize)]
struct Response {
    credentials: Option<Credentials>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    access_key_id: Option<String>,
}

impl Record {
    pub fn time(&self) -> Option<Timestamp> {
        self.event_time.parse().ok()
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.request_parameters[name].as_str()
    }

    /// The text at a JSON pointer into `userIdentity`.
    pub fn identity(&self, pointer: &str) -> Option<&str> {
        self.user_identity.pointer(pointer)?.as_str()
    }

    /// The access key that an `AssumeRole` call gave out.
    pub fn issued_key(&self) -> Option<&str> {
        self.response_elements.as_ref()?.credentials.as_ref()?.access_key_id.as_deref()
    }
}

/// The records of one operation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Query {
    pub operation: String,
    /// `None` is the management account.
    pub account: Option<String>,
    /// The regions in which the call may be logged.
    pub regions: Vec<String>,
    /// A time that the call lies within a minute of.
    pub around: Option<Timestamp>,
}

/// Why a trail could not be asked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{0}")]
pub struct Unanswered(pub String);

pub trait Trail {
    /// At least the records that the query asks for, in any order.
    fn records(&mut self, query: &Query) -> Result<Vec<Rc<Record>>, Unanswered>;

    /// The time from which on the trail has every record that was asked for so far.
    fn reaches_back_to(&self) -> Option<Timestamp>;
}
