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
    restore: Restore::Commands(restore),
    tested: Tested::Moto,
};

/// MSK replaces a policy only if it is told the present version.
fn restore(cluster: &Subject<'_>, change: PolicyChange<'_>) -> Vec<Command> {
    let command = |words| Command::new(words).with("cluster-arn", cluster.arn);
    let Some(policy) = change.declared else { return vec![command("kafka delete-cluster-policy")] };
    let put = command("kafka put-cluster-policy").with("policy", policy);
    if change.live.is_none() {
        return vec![put];
    }
    let version = command("kafka get-cluster-policy").with("query", "CurrentVersion");
    vec![put.with_output_of("current-version", version)]
}
