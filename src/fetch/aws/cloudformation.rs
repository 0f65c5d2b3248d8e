//! Reads deployed CloudFormation stacks: their parameters, outputs, physical names and templates.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use serde_json::json;

use super::Aws;
use super::client::Answer;
use super::failure::{Class, Failure, Reply};
use super::region_client::RegionClient;
use crate::inventory::aws::{
    DeployedParameter, DeployedResource, DeployedStack, Environment, StackDetail,
};
use crate::service::Items;
use crate::service::api::CLOUDFORMATION;

/// What CloudFormation shows in place of a `NoEcho` value.
const HIDDEN: &str = "****";
/// A stack in one of these states has no resources.
const EMPTY_STATES: [&str; 3] = ["REVIEW_IN_PROGRESS", "ROLLBACK_COMPLETE", "DELETE_COMPLETE"];
const MAX_NESTING: usize = 32;

impl Aws {
    /// Each stack, in the order asked for. `None` is one that is not deployed.
    pub fn stacks(
        &self,
        wanted: &[(Environment, String)],
        detail: StackDetail,
    ) -> Reply<Vec<Option<DeployedStack>>> {
        let each = wanted.iter().map(|(environment, name)| async move {
            let read = async {
                let client = self
                    .logins
                    .client(environment.account.as_deref(), environment.region.as_deref())
                    .await?;
                read(&client, name, detail, 0).await
            };
            read.await.map_err(|failure| failure.during(&format!("cannot read the stack {name}")))
        });
        self.runtime.block_on(try_join_all(each))
    }

    /// The values that the stacks of an environment export, by name.
    pub fn exports(&self, environment: &Environment) -> Reply<BTreeMap<String, String>> {
        let exports = self.runtime.block_on(async {
            let client = self
                .logins
                .client(environment.account.as_deref(), environment.region.as_deref())
                .await?;
            client.list(&CLOUDFORMATION, "ListExports", json!({}), Items::Sparse("/Exports")).await
        });
        pairs(
            &exports.map_err(|failure| failure.during("cannot read the exports of stacks"))?,
            "/Name",
            "/Value",
        )
    }
}

fn pairs(items: &[Answer], key: &str, value: &str) -> Reply<BTreeMap<String, String>> {
    let pair = |item: &Answer| {
        Ok((item.text(key)?.to_owned(), item.optional_text(value)?.unwrap_or_default().to_owned()))
    };
    items.iter().map(pair).collect()
}

async fn read(
    client: &RegionClient,
    name: &str,
    detail: StackDetail,
    depth: usize,
) -> Reply<Option<DeployedStack>> {
    if depth > MAX_NESTING {
        return Err(Failure::new(
            Class::Final,
            "the nested stacks do not end\nhint: check AWS_ENDPOINT_URL and any proxy",
        ));
    }
    let answer =
        match client.send(&CLOUDFORMATION, "DescribeStacks", json!({ "StackName": name })).await {
            // The service has no code of its own for a stack that is not there.
            Err(failure)
                if failure.is(&["ValidationError"])
                    && failure.message.contains("does not exist") =>
            {
                return Ok(None);
            }
            reply => reply?,
        };
    let described =
        answer.items(Items::List("/Stacks"))?.pop().ok_or_else(|| answer.malformed())?;
    if EMPTY_STATES.contains(&described.text("/StackStatus")?) {
        return Ok(None);
    }
    let mut stack = described_stack(&described)?;
    if detail == StackDetail::Outputs {
        return Ok(Some(stack));
    }
    stack.resources = resources(client, &stack.id).await?;
    stack.template = match detail {
        StackDetail::Outputs | StackDetail::Resources => None,
        StackDetail::OriginalTemplate => Some(template(client, &stack.id, "Original").await?),
        StackDetail::ProcessedTemplate => Some(template(client, &stack.id, "Processed").await?),
    };
    for (logical_id, resource) in &stack.resources {
        if resource.type_name == "AWS::CloudFormation::Stack"
            && let Some(nested) =
                Box::pin(read(client, &resource.physical_id, detail, depth + 1)).await?
        {
            stack.nested.insert(logical_id.clone(), nested);
        }
    }
    Ok(Some(stack))
}

fn described_stack(described: &Answer) -> Reply<DeployedStack> {
    let mut stack = DeployedStack {
        name: described.text("/StackName")?.to_owned(),
        id: described.text("/StackId")?.to_owned(),
        outputs: pairs(&described.items(Items::Sparse("/Outputs"))?, "/OutputKey", "/OutputValue")?,
        ..DeployedStack::default()
    };
    for parameter in described.items(Items::Sparse("/Parameters"))? {
        let key = parameter.text("/ParameterKey")?.to_owned();
        let value = parameter.optional_text("/ParameterValue")?.unwrap_or_default().to_owned();
        if value == HIDDEN {
            stack.hidden_parameters.push(key);
        } else {
            let resolved = parameter.optional_text("/ResolvedValue")?.map(str::to_owned);
            stack.parameters.insert(key, DeployedParameter { value, resolved });
        }
    }
    Ok(stack)
}

async fn resources(
    client: &RegionClient,
    stack: &str,
) -> Reply<BTreeMap<String, DeployedResource>> {
    let input = json!({ "StackName": stack });
    let mut resources = BTreeMap::new();
    for row in client
        .list(
            &CLOUDFORMATION,
            "ListStackResources",
            input,
            Items::Sparse("/StackResourceSummaries"),
        )
        .await?
    {
        // A resource that is being created, or that failed to be, has no physical id.
        let physical_id = row.optional_text("/PhysicalResourceId")?.unwrap_or_default().to_owned();
        if !physical_id.trim().is_empty()
            && row.optional_text("/ResourceStatus")? != Some("DELETE_COMPLETE")
        {
            let type_name = row.text("/ResourceType")?.to_owned();
            resources.insert(
                row.text("/LogicalResourceId")?.to_owned(),
                DeployedResource { type_name, physical_id },
            );
        }
    }
    Ok(resources)
}

async fn template(client: &RegionClient, stack: &str, stage: &str) -> Reply<String> {
    let input = json!({ "StackName": stack, "TemplateStage": stage });
    Ok(client.send(&CLOUDFORMATION, "GetTemplate", input).await?.text("/TemplateBody")?.to_owned())
}
