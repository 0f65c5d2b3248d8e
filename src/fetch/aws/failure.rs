//! Why a request failed, in words for the operator, and whether it is worth another try.

use std::error::Error;

use aws_credential_types::provider::error::CredentialsError;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;

use super::reply_limit::TooLarge;

pub type Reply<T> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Throttled,
    /// A server's error, or a connection that broke.
    Transient,
    TimedOut,
    Denied,
    /// The endpoint does not know the operation.
    Unsupported,
    /// An answer that another try would not change.
    Final,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub class: Class,
    /// The service's error code, or nothing.
    pub code: String,
    /// Where S3 says that the bucket is.
    pub bucket_region: Option<String>,
    /// It names no target, so that one cause reads the same for all its targets.
    pub message: String,
}

const THROTTLED: [&str; 8] = [
    "Throttling",
    "ThrottlingException",
    "ThrottledException",
    "RequestThrottled",
    "RequestThrottledException",
    "TooManyRequestsException",
    "RequestLimitExceeded",
    "SlowDown",
];
const DENIED: [&str; 5] = [
    "AccessDenied",
    "AccessDeniedException",
    "AuthorizationError",
    "UnauthorizedOperation",
    "AllAccessDisabled",
];
const EXPIRED: [&str; 4] =
    ["ExpiredToken", "ExpiredTokenException", "RequestExpired", "TokenRefreshRequired"];
const INVALID: [&str; 6] = [
    "InvalidClientTokenId",
    "InvalidAccessKeyId",
    "SignatureDoesNotMatch",
    "UnrecognizedClientException",
    "InvalidToken",
    "InvalidSignatureException",
];
const UNSUPPORTED: [&str; 4] = [
    "UnknownOperationException",
    "InvalidAction",
    "NotImplemented",
    "UnsupportedOperationException",
];
const LOG_IN: &str = "log in again (`aws sso login` or `aws login`), or renew the keys";

impl Failure {
    pub fn new(class: Class, message: impl Into<String>) -> Self {
        Self { class, code: String::new(), bucket_region: None, message: message.into() }
    }

    pub fn malformed(action: &str) -> Self {
        Self::new(
            Class::Final,
            format!("the reply to {action} is malformed; check AWS_ENDPOINT_URL and any proxy"),
        )
    }

    pub fn timed_out(action: &str) -> Self {
        Self::new(
            Class::TimedOut,
            format!("{action} timed out; check the network, or raise --timeout"),
        )
    }

    pub fn is(&self, codes: &[&str]) -> bool {
        codes.contains(&self.code.as_str())
    }

    /// `caller` says whose credentials were used, and `endpoint` where the request went, if not to AWS.
    pub fn of<E: ProvideErrorMetadata + Error + 'static>(
        error: &SdkError<E, HttpResponse>,
        action: &str,
        caller: &str,
        endpoint: Option<&str>,
    ) -> Self {
        let causes = || std::iter::successors(Some(error as &dyn Error), |&cause| cause.source());
        let root_cause = causes().last().map(ToString::to_string).unwrap_or_default();
        if causes().any(|cause| cause.is::<TooLarge>()) {
            return Self::new(Class::Final, format!("the reply to {action} is {TooLarge}"));
        }
        if let Some(credentials) =
            causes().find_map(|cause| cause.downcast_ref::<CredentialsError>())
        {
            return Self::of_credentials(credentials, &root_cause, caller);
        }
        match error {
            // An emulator that lacks this young call crashes on it, with no error code.
            SdkError::ServiceError(crash)
                if action == "secretsmanager:ListResourcePolicies"
                    && endpoint.is_some()
                    && crash.raw().status().as_u16() == 500
                    && crash.err().code().is_none() =>
            {
                Self::new(Class::Unsupported, format!("the endpoint does not support {action}"))
            }
            SdkError::ServiceError(refusal) => {
                Self::of_reply(refusal.err(), refusal.raw(), action, caller)
            }
            SdkError::TimeoutError(_) => Self::timed_out(action),
            SdkError::DispatchFailure(failure) if !failure.is_user() => {
                let endpoint = endpoint.unwrap_or("AWS");
                let class = if failure.is_timeout() { Class::TimedOut } else { Class::Transient };
                Self::new(
                    class,
                    format!(
                        "cannot reach {endpoint} ({root_cause}); check the network, the region \
                         and AWS_ENDPOINT_URL"
                    ),
                )
            }
            SdkError::ResponseError(_) => Self::new(
                Class::Transient,
                format!("the reply to {action} was cut off; check the network and any proxy"),
            ),
            _ => Self::new(Class::Final, format!("{action} could not be sent: {root_cause}")),
        }
    }

    fn of_credentials(error: &CredentialsError, root_cause: &str, caller: &str) -> Self {
        let message = match error {
            CredentialsError::CredentialsNotLoaded(_) => {
                "no AWS credentials were found; run `aws login` or `aws sso login`, set \
                 AWS_PROFILE, or check a snapshot with --against DIR"
                    .to_owned()
            }
            CredentialsError::InvalidConfiguration(_) => {
                format!("cannot use {caller}: {root_cause}; check the AWS config file")
            }
            _ => format!("cannot load {caller}: {root_cause}; if the login has expired, {LOG_IN}"),
        };
        Self::new(Class::Final, message)
    }

    fn of_reply(
        error: &impl ProvideErrorMetadata,
        reply: &HttpResponse,
        action: &str,
        caller: &str,
    ) -> Self {
        let (code, status) = (error.code().unwrap_or_default(), reply.status().as_u16());

        let (class, message) = match status {
            _ if EXPIRED.contains(&code) => {
                (Class::Final, format!("{caller} have expired; {LOG_IN}"))
            }
            _ if INVALID.contains(&code) => (
                Class::Final,
                format!(
                    "AWS does not accept {caller} ({code}); {LOG_IN}, and check that the region \
                     is enabled"
                ),
            ),
            _ if THROTTLED.contains(&code) || status == 429 => {
                (Class::Throttled, format!("{action} is throttled, and stayed so; try again later"))
            }
            _ if DENIED.contains(&code) || status == 403 => (
                Class::Denied,
                format!(
                    "access denied: {caller} may not call {action}; `poldrift permissions` prints \
                     the policy that is needed"
                ),
            ),
            _ if UNSUPPORTED.contains(&code) || status == 501 => {
                (Class::Unsupported, format!("the endpoint does not support {action}"))
            }
            405 => (
                Class::Final,
                format!(
                    "{action} is refused from outside the owner's account; name that account, and \
                     a profile or role for it"
                ),
            ),
            408 | 500.. => (
                Class::Transient,
                format!("{action} keeps failing with a server error; try again later"),
            ),
            _ if code.is_empty() && status < 300 => return Self::malformed(action),
            _ => (
                Class::Final,
                format!(
                    "{action} failed: {} (HTTP {status} {code})",
                    crate::util::text::shortened(error.message().unwrap_or("no reason given"), 300)
                ),
            ),
        };
        Self {
            class,
            code: code.to_owned(),
            bucket_region: reply.headers().get("x-amz-bucket-region").map(str::to_owned),
            message,
        }
    }
}

/// `None` if the request failed with one of `codes`.
pub fn unless<T>(reply: Reply<T>, codes: &[&str]) -> Reply<Option<T>> {
    reply.map(Some).or_else(|failure| if failure.is(codes) { Ok(None) } else { Err(failure) })
}
