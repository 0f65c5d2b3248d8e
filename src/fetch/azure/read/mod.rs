//! Runs the steps of one read. All that needs the network is below this module.

mod api_versions;
mod assertions;
mod attempt;
mod client;
mod failure;
mod grants;
mod login;
mod objects;
mod reader;
mod references;
mod roles;
mod tree;

use api_versions::Collection;
use client::Client;
use reader::Reader;

use super::request::{Access, FetchRequest};
use crate::inventory::azure::{AzureInventory, ReadCoverage};
use crate::policy::azure::Kind;
use crate::util::Problem;

/// What cannot be read is recorded in the inventory. Only a failed sign-in, and a named scope that
/// does not exist, are errors.
pub fn read(access: &Access, request: &FetchRequest<'_>) -> Result<AzureInventory, Problem> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| Problem::read("Azure", error))?.block_on(async {
        let client = Client::connect(access).await?;
        let mut reader = Reader {
            client,
            request,
            inventory: AzureInventory::default(),
            coverage: ReadCoverage::default(),
        };
        let scopes = tree::read(&mut reader).await?;
        objects::read(&mut reader, &scopes).await?;
        references::read(&mut reader).await;
        grants::read(&mut reader).await;
        roles::read(&mut reader).await;
        for kind in Kind::ALL {
            let version = reader.client.version(Collection::Policy(kind)).to_owned();
            reader.coverage.api_versions.insert(kind, version);
        }
        Ok(AzureInventory { coverage: Some(reader.coverage), ..reader.inventory })
    })
}
