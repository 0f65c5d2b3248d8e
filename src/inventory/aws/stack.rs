//! What CloudFormation tells of a stack that is deployed.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct DeployedStack {
    pub name: String,
    /// Its ARN.
    pub id: String,
    /// The text of its template, if that was asked for.
    pub template: Option<String>,
    /// Without those whose values CloudFormation hides.
    pub parameters: BTreeMap<String, DeployedParameter>,
    /// The parameters that have a value which CloudFormation hides.
    pub hidden_parameters: Vec<String>,
    pub outputs: BTreeMap<String, String>,
    /// By logical id.
    pub resources: BTreeMap<String, DeployedResource>,
    /// By the logical id of each one's resource.
    pub nested: BTreeMap<String, DeployedStack>,
}

#[derive(Clone, Debug)]
pub struct DeployedParameter {
    pub value: String,
    /// For a parameter whose value names one in Parameter Store: what was stored there.
    pub resolved: Option<String>,
}

#[derive(Clone, Debug)]
pub struct DeployedResource {
    pub type_name: String,
    /// Normally what `Ref` gives.
    pub physical_id: String,
}

/// An account and region that stacks are deployed to. `None` is the current one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Environment {
    pub account: Option<String>,
    pub region: Option<String>,
}

/// How much to read of a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackDetail {
    /// Its parameters and outputs.
    Outputs,
    /// Also its resources and nested stacks.
    Resources,
    /// Also its template, as it was submitted.
    OriginalTemplate,
    /// Also its template, with what macros made of it.
    ProcessedTemplate,
}
