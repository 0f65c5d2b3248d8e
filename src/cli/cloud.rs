//! The flags that say how to reach the clouds.

use std::time::Duration;

use clap::ValueHint;

use super::flags::one_of;
use crate::fetch::azure::Cloud;
use crate::run::azure::AzureOptions;
use crate::run::cloud::CloudOptions;

const AZURE_CLOUDS: [(&str, Cloud); 4] = [
    ("public", Cloud::Public),
    ("us-government", Cloud::UsGovernment),
    ("china", Cloud::China),
    ("bleu", Cloud::Bleu),
];

#[derive(clap::Args)]
#[command(next_help_heading = "Cloud")]
#[group(skip)]
pub struct Args {
    /// The AWS profiles to read with; the first gives the current account
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    profile: Vec<String>,
    /// The role to assume in each AWS account that has no profile
    #[arg(long, value_name = "NAME")]
    assume_role: Option<String>,
    /// Read every account of the AWS organization, through the role of --assume-role [default role: OrganizationAccountAccessRole]
    #[arg(long)]
    organization: bool,
    /// How long to wait for one reply
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
    /// The URL of Azure Resource Manager [default: that of --azure-cloud]
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    azure_endpoint: Option<String>,
    /// The Azure cloud [default: public]
    #[arg(long, value_name = "NAME", value_parser = one_of(AZURE_CLOUDS))]
    azure_cloud: Option<Cloud>,
    /// A management group, subscription or other Azure scope to read, with every scope below it
    #[arg(long, value_name = "SCOPE")]
    azure_scope: Vec<String>,
    /// Sign in to Azure as this machine's managed identity
    #[arg(long)]
    azure_managed_identity: bool,
}

impl From<Args> for CloudOptions {
    fn from(args: Args) -> Self {
        Self {
            profiles: args.profile,
            assume_role: args.assume_role,
            organization: args.organization,
            timeout: Duration::from_secs(args.timeout.into()),
            azure: AzureOptions {
                endpoint: args.azure_endpoint,
                cloud: args.azure_cloud,
                scopes: args.azure_scope,
                managed_identity: args.azure_managed_identity,
            },
        }
    }
}
