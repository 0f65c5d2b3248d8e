//! Checks that an object's properties have the types that Azure takes. The readers of rules see
//! nothing in a property of another type, so without this check they would take it for absent.

use serde_json::Value;

use super::strings::any_string;
use super::{Invalid, Kind, Object, entries, get, is_blank};

/// What a property must be, where it is not blank.
enum Form {
    Text,
    /// The mode of a definition.
    Mode,
    List(&'static Form),
    /// An object, whose other members may be anything.
    Record(&'static [(&'static str, Form)]),
    /// An object whose members are all of one form.
    Each(&'static Form),
    /// The `{"value": …}` that gives a parameter its value.
    Argument,
}

const TEXTS: Form = Form::List(&Form::Text);
const ANY_OBJECT: Form = Form::Record(&[]);
const SELECTORS: Form =
    Form::List(&Form::Record(&[("kind", Form::Text), ("in", TEXTS), ("notIn", TEXTS)]));
const RESOURCE_SELECTORS: Form = Form::List(&Form::Record(&[("selectors", SELECTORS)]));

const DEFINITION: Form = Form::Record(&[
    ("mode", Form::Mode),
    ("parameters", Form::Each(&ANY_OBJECT)),
    ("policyRule", Form::Record(&[("then", Form::Record(&[("effect", Form::Text)]))])),
]);
const MEMBER: Form = Form::Record(&[
    ("policyDefinitionId", Form::Text),
    ("definitionVersion", Form::Text),
    ("parameters", Form::Each(&Form::Argument)),
]);
const INITIATIVE: Form = Form::Record(&[
    ("parameters", Form::Each(&ANY_OBJECT)),
    ("policyDefinitions", Form::List(&MEMBER)),
]);
const OVERRIDE: Form =
    Form::Record(&[("kind", Form::Text), ("value", Form::Text), ("selectors", SELECTORS)]);
const ASSIGNMENT: Form = Form::Record(&[
    ("policyDefinitionId", Form::Text),
    ("definitionVersion", Form::Text),
    ("parameters", Form::Each(&Form::Argument)),
    ("enforcementMode", Form::Text),
    ("notScopes", TEXTS),
    ("overrides", Form::List(&OVERRIDE)),
    ("resourceSelectors", RESOURCE_SELECTORS),
    ("nonComplianceMessages", Form::List(&ANY_OBJECT)),
    ("identity", Form::Record(&[("type", Form::Text)])),
]);
const EXEMPTION: Form = Form::Record(&[
    ("policyAssignmentId", Form::Text),
    ("policyDefinitionReferenceIds", TEXTS),
    ("exemptionCategory", Form::Text),
    ("expiresOn", Form::Text),
    ("resourceSelectors", RESOURCE_SELECTORS),
]);

struct Checker<'a> {
    /// The paths of the properties whose values are not known. Those may be anything.
    unknown: &'a [Vec<String>],
}

pub fn check(object: &Object, unknown: &[Vec<String>]) -> Result<(), Invalid> {
    let mut meaningful =
        entries(&object.body).filter(|(name, _)| !name.eq_ignore_ascii_case("metadata"));
    if let Some((name, _)) = meaningful.find(|(_, value)| any_string(value, &is_cut_off)) {
        return Err(Invalid::CutOff(name.clone()));
    }
    let (checker, sign) = (Checker { unknown }, object.kind.sign());
    let is_unknown = unknown.iter().any(|path| path[0].eq_ignore_ascii_case(sign));
    if object.get(sign).is_null() && !is_unknown {
        return Err(Invalid::Lacks(sign));
    }
    let form = match object.kind {
        Kind::Definition => DEFINITION,
        Kind::Initiative => INITIATIVE,
        Kind::Assignment => ASSIGNMENT,
        Kind::Exemption => EXEMPTION,
    };
    checker.check(&object.body, &form, &[])
}

/// Azure adds modes for resource providers, so any of that form is taken.
fn is_mode(written: &str) -> bool {
    let mode = written.to_lowercase();
    matches!(mode.as_str(), "all" | "indexed" | "notspecified")
        || (mode.starts_with("microsoft.") && mode.ends_with(".data"))
}

/// Below its `-Depth`, PowerShell's `ConvertTo-Json` writes an object as `@{name=…}` or as the name
/// of its type.
fn is_cut_off(text: &str) -> bool {
    let first_name = text.strip_prefix("@{").and_then(|rest| Some(rest.split_once('=')?.0));
    first_name.is_some_and(|name| name.chars().all(char::is_alphanumeric))
        || text == "System.Object[]"
        || text.starts_with("Microsoft.Azure.PowerShell.Cmdlets.")
        || text.starts_with("Microsoft.Azure.Commands.ResourceManager.")
}

impl Checker<'_> {
    fn is_unknown(&self, path: &[&str]) -> bool {
        self.unknown.iter().any(|own| {
            own.len() == path.len() && own.iter().zip(path).all(|(a, b)| a.eq_ignore_ascii_case(b))
        })
    }

    fn check(&self, value: &Value, form: &Form, path: &[&str]) -> Result<(), Invalid> {
        if is_blank(value) || self.is_unknown(path) {
            return Ok(());
        }
        let member =
            |name: &str, form| self.check(get(value, name), form, &[path, &[name]].concat());
        let wrong = |expected| Err(Invalid::WrongType { path: path.join("."), expected });
        match (form, value) {
            (Form::Text, Value::String(_)) => Ok(()),
            (Form::Text, _) => wrong("a string"),
            (Form::Mode, Value::String(mode)) if is_mode(mode) => Ok(()),
            (Form::Mode, _) => Err(Invalid::UnknownMode(value.clone())),
            (Form::List(inner), Value::Array(items)) => {
                items.iter().try_for_each(|item| self.check(item, inner, &[path, &["*"]].concat()))
            }
            (Form::List(_), _) => wrong("a list"),
            (Form::Record(members), Value::Object(_)) => {
                members.iter().try_for_each(|(name, form)| member(name, form))
            }
            (Form::Each(form), Value::Object(members)) => {
                members.keys().try_for_each(|name| member(name, form))
            }
            (Form::Record(_) | Form::Each(_), _) => wrong("an object"),
            (Form::Argument, _)
                if entries(value).any(|(name, _)| name.eq_ignore_ascii_case("value")) =>
            {
                Ok(())
            }
            (Form::Argument, _) => wrong(r#"an object such as {"value": "Deny"}"#),
        }
    }
}
