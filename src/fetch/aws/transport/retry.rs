//! The settings with which AWS's runtime retries.

use std::time::Duration;

use aws_smithy_runtime::client::retries::{RetryPartition, TokenBucket};
use aws_smithy_runtime_api::client::interceptors::context::InterceptorContext;
use aws_smithy_runtime_api::client::retries::classifiers::{
    ClassifyRetry, RetryAction, RetryClassifierPriority,
};
use aws_smithy_types::retry::RetryConfig;

use super::call::Call;
use crate::fetch::aws::failure::{Class, Failure};

pub fn config() -> RetryConfig {
    RetryConfig::standard()
        .with_max_attempts(12)
        .with_initial_backoff(Duration::from_millis(100))
        .with_max_backoff(Duration::from_secs(1))
}

/// By default the runtime stops retrying once many requests have failed. A report would then have
/// gaps, so lanes hold back the traffic instead.
pub fn partition() -> RetryPartition {
    RetryPartition::custom("poldrift").token_bucket(TokenBucket::unlimited()).build()
}

/// Tells the runtime whether an attempt is worth repeating. The runtime asks more than once about
/// each attempt, so nothing is counted here.
#[derive(Debug)]
pub struct Classifier;

impl ClassifyRetry for Classifier {
    fn classify_retry(&self, context: &InterceptorContext) -> RetryAction {
        let Some(call) = Call::current() else { return RetryAction::NoActionIndicated };
        let Some(failure) = failure_of(context, &call) else {
            return RetryAction::NoActionIndicated;
        };
        let action = match failure.class {
            Class::Throttled => RetryAction::throttling_error(),
            Class::Transient => RetryAction::transient_error(),
            Class::Unreachable if call.may_connect_again() => RetryAction::transient_error(),
            Class::TimedOut if call.may_time_out_again() => RetryAction::transient_error(),
            Class::TimedOut | Class::Unreachable | Class::NotInRegion | Class::Unsupported => {
                RetryAction::RetryForbidden
            }
            // The runtime may still try again, with its clock corrected.
            Class::Denied | Class::NoCredentials | Class::UnknownCredentials | Class::Final => {
                RetryAction::NoActionIndicated
            }
        };
        if call.lane.closed_by().is_some() { RetryAction::RetryForbidden } else { action }
    }

    fn name(&self) -> &'static str {
        "poldrift"
    }

    fn priority(&self) -> RetryClassifierPriority {
        RetryClassifierPriority::run_after(RetryClassifierPriority::transient_error_classifier())
    }
}

/// Why the attempt failed, if it did.
fn failure_of(context: &InterceptorContext, call: &Call) -> Option<Failure> {
    let error = context.output_or_error()?.err()?;
    match context.response() {
        Some(reply) => Some(Failure::of_reply(reply, &call.subject)),
        None => Failure::within(error.as_connector_error()?).cloned(),
    }
}
