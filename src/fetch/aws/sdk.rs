//! The clients of the SDK crates, set to retry as the table's client does.

use aws_config::SdkConfig;

use super::client::custom_url;
use super::transport::retry;

pub trait SdkClient: Clone + 'static {
    fn connect(config: &SdkConfig) -> Self;
}

/// Each crate has a builder of its own, with the same methods.
macro_rules! builder {
    ($sdk:ident, $config:ident) => {
        $sdk::config::Builder::from($config)
            .retry_config(retry::config())
            .retry_partition(retry::partition())
            .retry_classifier(retry::Classifier)
    };
}

macro_rules! plain_clients {
    ($($sdk:ident),+) => {$(
        impl SdkClient for $sdk::Client {
            fn connect(config: &SdkConfig) -> Self {
                Self::from_conf(builder!($sdk, config).build())
            }
        }
    )+};
}

plain_clients!(aws_sdk_efs, aws_sdk_iam, aws_sdk_sns, aws_sdk_sts);

impl SdkClient for aws_sdk_s3::Client {
    fn connect(config: &SdkConfig) -> Self {
        // A bucket's name cannot go in front of `localhost`. The SDK sees that only for an IP address.
        let url = custom_url(config, "S3").unwrap_or_default();
        let is_local = url.split(['/', ':']).any(|part| part.eq_ignore_ascii_case("localhost"));
        Self::from_conf(builder!(aws_sdk_s3, config).force_path_style(is_local).build())
    }
}
