//! The flags that supply what a CloudFormation template lacks.

use std::path::PathBuf;

use clap::ValueHint;

use crate::run::stacks::StackOptions;
use crate::source::cloudformation::Parameter;

#[derive(clap::Args)]
#[command(next_help_heading = "CloudFormation")]
#[group(id = "stacks")]
pub struct Args {
    /// The stack that a template is deployed as. In an assembly, it selects a stack. `check` with no SOURCE reads the template of this deployed stack
    #[arg(long, value_name = "NAME")]
    stack: Vec<String>,
    /// The value of a template parameter; STACK:KEY=VALUE sets it for one stack only
    #[arg(long, value_name = "KEY=VALUE")]
    parameter: Vec<Parameter>,
    /// A file of parameters, as the AWS CLI or CodePipeline takes it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    parameters: Vec<PathBuf>,
}

impl From<Args> for StackOptions {
    fn from(args: Args) -> Self {
        Self { names: args.stack, parameters: args.parameter, parameter_files: args.parameters }
    }
}
