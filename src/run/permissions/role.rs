//! A read-only role for every account of an organization, as a template to deploy.

use serde_json::{Value, json};

use crate::util::json::pretty;

const DESCRIPTION: &str = "Lets poldrift read policies. It can change nothing.";
const READER: &str = "The ARN of the role or user that runs poldrift";

pub struct Role<'a> {
    /// With its path, if it has one.
    pub name: &'a str,
    pub policy: Value,
}

impl Role<'_> {
    /// The path, and the name without it.
    fn path_and_name(&self) -> (String, &str) {
        match self.name.rsplit_once('/') {
            Some((path, name)) => (format!("/{path}/"), name),
            None => ("/".to_owned(), self.name),
        }
    }

    /// A CloudFormation template, with one parameter for who may assume the role.
    pub fn stack_set(&self) -> String {
        let (path, name) = self.path_and_name();
        pretty(&json!({
            "AWSTemplateFormatVersion": "2010-09-09",
            "Description": DESCRIPTION,
            "Parameters": {
                "ReaderArn": {
                    "Type": "String",
                    "Description": READER,
                    "AllowedPattern": "arn:[a-z-]+:iam::[0-9]{12}:.+",
                },
            },
            "Resources": {
                "PoldriftRole": {
                    "Type": "AWS::IAM::Role",
                    "Properties": {
                        "RoleName": name,
                        "Path": path,
                        "Description": DESCRIPTION,
                        "AssumeRolePolicyDocument": {
                            "Version": "2012-10-17",
                            "Statement": [{
                                "Effect": "Allow",
                                "Principal": { "AWS": { "Ref": "ReaderArn" } },
                                "Action": "sts:AssumeRole",
                            }],
                        },
                        "Policies": [{ "PolicyName": "poldrift", "PolicyDocument": self.policy }],
                    },
                },
            },
        }))
    }

    /// The name holds no character that Terraform would interpret, as `names::role` has checked.
    pub fn terraform(&self) -> String {
        let (path, name) = self.path_and_name();
        let policy = pretty(&self.policy).trim_end().replace('\n', "\n    ");
        format!(
            r#"variable "poldrift_reader_arn" {{
  description = "{READER}"
  type        = string
}}

resource "aws_iam_role" "poldrift" {{
  name        = "{name}"
  path        = "{path}"
  description = "{DESCRIPTION}"
  assume_role_policy = jsonencode({{
    Version = "2012-10-17"
    Statement = [{{
      Effect    = "Allow"
      Principal = {{ AWS = var.poldrift_reader_arn }}
      Action    = "sts:AssumeRole"
    }}]
  }})
}}

resource "aws_iam_role_policy" "poldrift" {{
  name   = "poldrift"
  role   = aws_iam_role.poldrift.name
  policy = <<-JSON
    {policy}
  JSON
}}
"#
        )
    }
}
