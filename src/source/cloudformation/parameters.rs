//! The values that a user gives to the parameters of templates.

use std::path::Path;
use std::str::FromStr;

use serde_json::Value;

use super::template::{members, one_or_many, scalar};
use crate::source::input::Input;
use crate::util::Problem;

#[derive(Clone, Debug)]
pub struct Parameter {
    /// The one stack that it is for. `None` is each stack that has the parameter.
    pub stack: Option<String>,
    pub key: String,
    pub value: String,
}

impl FromStr for Parameter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("write KEY=VALUE or STACK:KEY=VALUE")?;
        Ok(Self::new(name, value.to_owned()))
    }
}

impl Parameter {
    /// A parameter that is given a value which is not known. `when` tells such values apart.
    pub fn unknown(key: &str, when: &str) -> Self {
        Self::new(key, super::symbol::unknown(&format!("parameter {key} {when}")))
    }

    /// `name` is `KEY` or `STACK:KEY`.
    pub fn new(name: &str, value: String) -> Self {
        match name.rsplit_once(':') {
            Some((stack, key)) => {
                Self { stack: Some(stack.to_owned()), key: key.to_owned(), value }
            }
            None => Self { stack: None, key: name.to_owned(), value },
        }
    }

    /// Reads a file in a form that the AWS CLI, CodePipeline or Git sync takes.
    pub fn read_file(path: &Path) -> Result<Vec<Self>, Problem> {
        let input = Input::read(path)?;
        let root: Value = input.parse()?;
        let listed = root.get("Parameters").or(root.get("parameters")).unwrap_or(&root);
        let text = |value: &Value| {
            let items: Option<Vec<_>> = one_or_many(value).iter().map(scalar).collect();
            Some(items?.join(","))
        };
        let parameters: Option<Vec<_>> = match listed {
            Value::Object(_) => {
                members(listed).map(|(key, value)| Some(Self::new(key, text(value)?))).collect()
            }
            Value::Array(items) => {
                // What keeps its previous value is not given.
                let given = items.iter().filter(|item| item["UsePreviousValue"] != true);
                let read = given.map(|item| match item.as_str() {
                    Some(pair) => pair.parse().ok(),
                    None => Some(Self::new(
                        item["ParameterKey"].as_str()?,
                        text(item.get("ParameterValue")?)?,
                    )),
                });
                read.collect()
            }
            _ => None,
        };
        parameters.ok_or_else(|| {
            Problem::about(
                input.label,
                "is not a file of parameters",
                r#"write {"KEY": "VALUE"} or [{"ParameterKey": "KEY", "ParameterValue": "VALUE"}]"#,
            )
        })
    }
}
