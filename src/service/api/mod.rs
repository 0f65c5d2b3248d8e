//! What poldrift's own AWS client can send, as data generated from botocore's models.
//!
//! - An [`Api`] is one AWS service as it is on the wire: its protocol, hosts and operations.
//! - An [`Operation`] is one request, with its IAM action and its [`Paging`].
//! - A [`Member`] is one parameter or reply field. Its `name` is the one that the AWS CLI prints,
//!   and its `wire` name the one that is sent.
//!
//! For example, `ECR.operation("GetRepositoryPolicy")` is a `POST /` that takes `repositoryName`
//! and needs the action `ecr:GetRepositoryPolicy`.
//!
//! To add a service or an operation, add a line to `scripts/aws_operations.toml` and run
//! `scripts/update_api.py`.

#![allow(dead_code, unused_imports, reason = "most of it is read only by the network code")]

mod model;
#[rustfmt::skip]
mod table;
mod terms;

pub use model::{
    Api, Area, Endpoint, Member, Operation, Paging, Partition, Place, Presence, Protocol, Shape,
    Variant,
};
pub use table::*;

#[cfg(test)]
mod tests {
    use super::ALL;
    use crate::policy::aws::catalog::{self, Level};

    /// AWS calls these reads, but they return what a resource holds and not who may use it.
    const READS_DATA: [&str; 3] = ["GetSecretValue", "GetObject", "GetParameter"];
    const NEWER_THAN_THE_CATALOG: [&str; 1] = ["secretsmanager:ListResourcePolicies"];

    #[test]
    fn every_operation_only_reads() {
        for operation in ALL.iter().flat_map(|api| api.operations) {
            let (name, action) = (operation.name, operation.action);
            let verbs = ["Get", "List", "Describe", "Lookup"];
            assert!(verbs.iter().any(|verb| name.starts_with(verb)), "{name}");
            assert!(!READS_DATA.contains(&name), "{name}");
            assert!(["GET", "POST"].contains(&operation.method), "{name}");
            let level = catalog::action(&action.to_lowercase()).map(|action| action.level);
            let is_too_new = NEWER_THAN_THE_CATALOG.contains(&action) && level.is_none();
            let reads = matches!(level, Some(Level::Read | Level::List));
            assert!(reads || is_too_new, "{action} is {level:?}");
        }
    }
}
