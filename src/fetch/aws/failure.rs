//! Why a request failed, in words for the operator, and whether it is worth another try.

use std::error::Error;
use std::time::{Duration, SystemTime};

use aws_credential_types::provider::error::CredentialsError;
use aws_runtime::retries::classifiers::{THROTTLING_ERRORS, TRANSIENT_ERRORS};
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::date_time::{DateTime, Format};

use super::{denial, refusal};
use crate::fetch::MAX_REPLY_BYTES;
use crate::service::TargetType;
use crate::service::api::Presence;
use crate::util::text::shortened;

pub type Reply<T> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Throttled,
    /// A server's error, or a reply that is not whole.
    Transient,
    /// No connection could be made, or it broke.
    Unreachable,
    /// The service has never answered, and AWS lists no endpoint of it in the region.
    NotInRegion,
    TimedOut,
    Denied,
    /// No credentials are configured.
    NoCredentials,
    /// AWS does not know the credentials, which is also how a disabled region answers.
    UnknownCredentials,
    /// The endpoint does not know the operation.
    Unsupported,
    /// An answer that another try would not change.
    Final,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub class: Class,
    /// The service's error code, or nothing.
    pub code: String,
    /// The service's own message, or nothing.
    pub aws_message: String,
    /// Where S3 says that the bucket is.
    pub bucket_region: Option<String>,
    /// It names no target, so that one cause reads the same for all its targets.
    pub message: String,
}

/// What a message says about the request that failed.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The IAM action, such as `s3:GetBucketPolicy`.
    pub action: &'static str,
    /// Whose credentials are used, such as "the credentials of profile audit".
    pub caller: String,
    /// Where the request goes, if not to AWS.
    pub endpoint: Option<String>,
    /// Whether the request's region has the service.
    pub presence: Presence,
}

const DENIED: [&str; 5] = [
    "AccessDenied",
    "AccessDeniedException",
    "AuthorizationError",
    "UnauthorizedOperation",
    "AllAccessDisabled",
];
const EXPIRED: [&str; 4] =
    ["ExpiredToken", "ExpiredTokenException", "RequestExpired", "TokenRefreshRequired"];
const UNKNOWN_CREDENTIALS: [&str; 5] = [
    "InvalidClientTokenId",
    "InvalidAccessKeyId",
    "UnrecognizedClientException",
    "InvalidToken",
    "AuthFailure",
];
const BAD_SIGNATURE: [&str; 2] = ["SignatureDoesNotMatch", "InvalidSignatureException"];
const UNSUPPORTED: [&str; 4] = [
    "UnknownOperationException",
    "InvalidAction",
    "NotImplemented",
    "UnsupportedOperationException",
];
/// The account has not signed up for the service, or AWS no longer takes new customers for it.
const NOT_SUBSCRIBED: [&str; 3] =
    ["OptInRequired", "SubscriptionRequiredException", "NoLongerSupportedException"];
const LOG_IN: &str = "log in again (`aws sso login` or `aws login`), or renew the keys";
/// AWS refuses a signature that is five minutes off.
const TOLERATED_SKEW: Duration = Duration::from_mins(4);

impl Failure {
    pub fn new(class: Class, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            class,
            code: String::new(),
            aws_message: String::new(),
            bucket_region: None,
            message,
        }
    }

    pub fn malformed(action: &str) -> Self {
        Self::new(
            Class::Final,
            format!(
                "the reply to {action} is malformed\n\
             hint: check AWS_ENDPOINT_URL and any proxy"
            ),
        )
    }

    pub fn cut_off(action: &str) -> Self {
        Self::new(
            Class::Transient,
            format!("the reply to {action} was cut off\nhint: check the network and any proxy"),
        )
    }

    pub fn too_large(action: &str) -> Self {
        Self::new(
            Class::Final,
            format!(
                "the reply to {action} is larger than {} MiB\n\
                 hint: check AWS_ENDPOINT_URL and any proxy",
                MAX_REPLY_BYTES >> 20
            ),
        )
    }

    pub fn timed_out(action: &str) -> Self {
        Self::new(
            Class::TimedOut,
            format!("{action} timed out\nhint: check the network, or raise --timeout"),
        )
    }

    pub fn unreachable(error: &(dyn Error + 'static), subject: &Subject) -> Self {
        let (endpoint, cause) = (subject.endpoint.as_deref().unwrap_or("AWS"), root_cause(error));
        let hint = match subject.presence {
            Presence::Present => "check the network, the region and AWS_ENDPOINT_URL",
            Presence::Absent | Presence::Unknown => {
                "the region may not have this service; if it has, check the network"
            }
        };
        Self::new(Class::Unreachable, format!("cannot reach {endpoint} ({cause})\nhint: {hint}"))
    }

    pub fn not_for_this_fetcher(target_type: TargetType) -> Self {
        let noun = target_type.row().noun;
        Self::new(
            Class::Final,
            format!("a {noun} is not read this way\nhint: please report this as a bug"),
        )
    }

    /// The same failure, with what it kept from being done in front of its message.
    pub fn during(&self, task: &str) -> Self {
        Self { message: format!("{task}: {}", self.message), ..self.clone() }
    }

    pub fn is(&self, codes: &[&str]) -> bool {
        codes.contains(&self.code.as_str())
    }

    /// The failure that the transport put into an error of AWS's runtime.
    pub fn within<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a Self> {
        causes(error).find_map(|cause| cause.downcast_ref())
    }

    pub fn of<E: Error + 'static>(error: &SdkError<E, HttpResponse>, subject: &Subject) -> Self {
        if let Some(failure) = Self::within(error) {
            return failure.clone();
        }
        if let Some(credentials) = causes(error).find_map(|cause| cause.downcast_ref()) {
            return Self::of_credentials(credentials, &subject.caller);
        }
        match error.raw_response() {
            Some(reply) => Self::of_reply(reply, subject),
            None => Self::new(
                Class::Final,
                format!("{} could not be sent: {}", subject.action, root_cause(error)),
            ),
        }
    }

    fn of_credentials(error: &CredentialsError, caller: &str) -> Self {
        let cause = root_cause(error);
        match error {
            CredentialsError::CredentialsNotLoaded(_) => Self::new(
                Class::NoCredentials,
                "no AWS credentials were found\nhint: run `aws login` or `aws sso login`, set \
                 AWS_PROFILE, or check a snapshot with --against DIR",
            ),
            CredentialsError::InvalidConfiguration(_) => Self::new(
                Class::Final,
                format!("cannot use {caller}: {cause}\nhint: check the AWS config file"),
            ),
            _ => Self::new(
                Class::Final,
                format!("cannot load {caller}: {cause}\nhint: if the login has expired, {LOG_IN}"),
            ),
        }
    }

    /// For a reply that refuses the request, or that could not be understood.
    pub fn of_reply(reply: &HttpResponse, subject: &Subject) -> Self {
        let Subject { action, caller, endpoint, .. } = subject;
        if reply.status().is_success() {
            return Self::malformed(action);
        }
        let (error, status) = (refusal::read(reply), reply.status().as_u16());
        let (code, aws_message) =
            (error.code().unwrap_or_default(), error.message().unwrap_or_default());
        // An emulator that lacks a call crashes on it or finds no route, with no error code.
        let is_moto = reply.headers().get("server").is_some_and(|name| name.contains("Werkzeug"));
        let may_be_lacking = *action == "secretsmanager:ListResourcePolicies"
            || (is_moto && crate::service::is_later_action(action));
        let is_emulator_crash =
            may_be_lacking && endpoint.is_some() && matches!((status, code), (404 | 500, ""));

        let (class, message) = match status {
            _ if blames_the_clock(reply, code, aws_message) => (
                Class::Final,
                format!(
                    "AWS refuses the signature ({code}) because this machine's clock is wrong\n\
                     hint: set \
                     the clock"
                ),
            ),
            _ if EXPIRED.contains(&code) => {
                (Class::Final, format!("{caller} have expired\nhint: {LOG_IN}"))
            }
            _ if UNKNOWN_CREDENTIALS.contains(&code) => (
                Class::UnknownCredentials,
                format!(
                    "AWS does not accept {caller} ({code})\n\
                     hint: {LOG_IN}, and check that the region \
                     is enabled"
                ),
            ),
            _ if BAD_SIGNATURE.contains(&code) => {
                (Class::Final, format!("AWS does not accept {caller} ({code})\nhint: {LOG_IN}"))
            }
            _ if THROTTLING_ERRORS.contains(&code) || status == 429 => (
                Class::Throttled,
                format!(
                    "{action} is throttled, and stayed so\n\
                 hint: try again later"
                ),
            ),
            _ if NOT_SUBSCRIBED.contains(&code) => (
                Class::Unsupported,
                format!(
                    "{action} is not offered to this account ({code})\n\
                 hint: leave its kind out"
                ),
            ),
            _ if DENIED.contains(&code) || status == 403 => {
                let advice = denial::reason_and_advice(aws_message);
                (Class::Denied, format!("access denied: {caller} may not call {action}{advice}"))
            }
            _ if UNSUPPORTED.contains(&code) || status == 501 || is_emulator_crash => {
                (Class::Unsupported, format!("the endpoint does not support {action}"))
            }
            405 => (
                Class::Final,
                format!(
                    "{action} is refused from outside the owner's account\n\
                     hint: name that account, and \
                     a profile or role for it"
                ),
            ),
            _ if TRANSIENT_ERRORS.contains(&code) || matches!(status, 408 | 500..) => (
                Class::Transient,
                format!("{action} keeps failing with a server error\nhint: try again later"),
            ),
            _ => {
                let reason = shortened(error.message().unwrap_or("no reason given"), 300);
                (Class::Final, format!("{action} failed: {reason} (HTTP {status} {code})"))
            }
        };
        Self {
            class,
            code: code.to_owned(),
            aws_message: aws_message.to_owned(),
            bucket_region: reply.headers().get("x-amz-bucket-region").map(str::to_owned),
            message,
        }
    }
}

/// Most services give one code for a wrong key and for a wrong time, so the reply's date and
/// message must tell them apart.
fn blames_the_clock(reply: &HttpResponse, code: &str, aws_message: &str) -> bool {
    let date = reply.headers().get("date");
    let server_time = date.and_then(|date| DateTime::from_str(date, Format::HttpDate).ok());
    let is_skewed = server_time.is_some_and(|time| {
        time.secs().abs_diff(DateTime::from(SystemTime::now()).secs()) > TOLERATED_SKEW.as_secs()
    });
    let says_so = ["Signature expired", "Signature not yet current"]
        .iter()
        .any(|start| aws_message.starts_with(start));
    let may_be_the_clock =
        BAD_SIGNATURE.contains(&code) || ["RequestExpired", "AuthFailure"].contains(&code);
    code == "RequestTimeTooSkewed" || (may_be_the_clock && (is_skewed || says_so))
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

/// `None` if the request failed with one of `codes`.
pub fn unless<T>(reply: Reply<T>, codes: &[&str]) -> Reply<Option<T>> {
    reply.map(Some).or_else(|failure| if failure.is(codes) { Ok(None) } else { Err(failure) })
}
