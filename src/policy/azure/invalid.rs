//! Why an object cannot be read as rules. The finding that carries the error names the object.

use serde_json::Value;

#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("{0} is not a condition; write an object with `field` and an operator")]
    NotACondition(Value),
    #[error("allOf and anyOf take a list; put the conditions in brackets")]
    NotAList,
    #[error("unknown operator {given:?}; did you mean {meant:?}?")]
    UnknownOperator { given: String, meant: &'static str },
    #[error("{definition} has no policyRule with an `if`; add one")]
    NoCondition { definition: String },
    #[error("expiresOn {0:?} is not a time; write one such as 2030-01-01T00:00:00Z")]
    NotATime(String),
    #[error("one is an {0} and the other an {1}; check the files")]
    KindsDiffer(&'static str, &'static str),
}
