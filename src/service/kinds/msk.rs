//! Managed Kafka clusters.

use serde_json::json;

use crate::service::api::KAFKA;
use crate::service::model::*;

/// A cluster is named `NAME/ID`. Its policy has actions of both `kafka` and `kafka-cluster`, on
/// the cluster and on its topics and groups.
pub static CLUSTER: Service = Service {
    kind: "msk",
    noun: "cluster",
    folder: "msk",
    extent: Extent::Region,
    arn: ArnShape::new("kafka:{region}:{account}:cluster/{name}"),
    holds: Holds::Policy,
    policy: Some(Kind::Resource(&ResourceKind::unbounded("msk"))),
    fetch: Fetch::Table {
        list: List::Calls(&[Listing::new(
            Step::plain(&KAFKA, "ListClustersV2"),
            Items::Sparse("/ClusterInfoList"),
            |_, cluster| Item::named_after(":cluster/", &cluster["ClusterArn"]),
        )]),
        read: Read::OptionalPolicy(
            Step::new(&KAFKA, "GetClusterPolicy", |cluster| json!({ "ClusterArn": cluster.arn }))
                .none_or_missing(&["NotFoundException"]),
            "/Policy",
        ),
    },
    terraform: &[
        TerraformType::resource("aws_msk_cluster", "arn"),
        TerraformType::resource("aws_msk_serverless_cluster", "arn"),
        TerraformType::policy("aws_msk_cluster_policy", "cluster_arn"),
    ],
    cloudformation: &[
        CloudFormationType::resource("AWS::MSK::Cluster", "{ClusterName}/{}", RefValue::Arn),
        CloudFormationType::resource(
            "AWS::MSK::ServerlessCluster",
            "{ClusterName}/{}",
            RefValue::Arn,
        ),
        CloudFormationType::policy(
            "AWS::MSK::ClusterPolicy",
            Whose::Property("ClusterArn"),
            "Policy",
        ),
    ],
    restore: Restore::Versioned {
        put: |cluster, policy| {
            Command::new("kafka put-cluster-policy")
                .with("cluster-arn", cluster.arn)
                .with("policy", policy)
        },
        delete: |cluster| {
            Command::new("kafka delete-cluster-policy").with("cluster-arn", cluster.arn)
        },
        version: |cluster| {
            Command::new("kafka get-cluster-policy --query CurrentVersion")
                .with("cluster-arn", cluster.arn)
        },
        option: "current-version",
    },
    tested: Tested::Moto,
};
