//! The flags that supply what a CloudFormation template lacks.

use std::path::PathBuf;

use clap::ValueHint;

use crate::run::stacks::StackOptions;
use crate::source::cloudformation::Parameter;

#[derive(clap::Args)]
#[command(next_help_heading = "CloudFormation")]
#[group(id = "stacks")]
pub struct Args {
    /// The stack of a template; of an assembly, only this stack; for `check`, with no files, this deployed stack
    #[arg(long, value_name = "NAME")]
    stack: Vec<String>,
    /// The value of a parameter; STACK:KEY=VALUE is for one stack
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
