//! Why an object cannot be read as rules. The finding that carries the error names the object.

use serde_json::Value;

#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("{0} is not a condition\nhint: write an object with `field` and an operator")]
    NotACondition(Value),
    #[error("allOf and anyOf take a list\nhint: put the conditions in brackets")]
    NotAList,
    #[error("unknown operator {given:?}\nhint: did you mean {meant:?}?")]
    UnknownOperator { given: String, meant: &'static str },
    #[error("{definition} has no policyRule with an `if`\nhint: add the rule's condition")]
    NoCondition { definition: String },
    #[error("expiresOn {0:?} is not a time\nhint: write a time such as 2030-01-01T00:00:00Z")]
    NotATime(String),
    #[error("the first side is an {0} and the second an {1}\nhint: pass two objects of one kind")]
    KindsDiffer(&'static str, &'static str),
    #[error("{path} has a type that Azure does not take there\nhint: write {expected}")]
    WrongType { path: String, expected: &'static str },
    #[error(
        "unknown mode {0}\nhint: write All, Indexed, or a mode such as Microsoft.Kubernetes.Data"
    )]
    UnknownMode(Value),
    #[error("the object has no {0}\nhint: save the whole object, with all of its `properties`")]
    Lacks(&'static str),
    #[error(
        "PowerShell cut {0} short in this export\nhint: export again with `ConvertTo-Json -Depth 100`"
    )]
    CutOff(String),
}
