//! Fills the `[variables]` of the settings into a policy file, and refuses a template that is left
//! unrendered. Compared as text, its placeholders would look like drift, and the fix script would
//! write them to the cloud.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::input::{Input, without_comments};
use crate::util::Problem;
use crate::util::json::TextError;

/// The values of `${name}`, by name.
pub type Variables = BTreeMap<String, String>;

/// The Serverless Framework's sources, which are written like the prefix of a condition key.
const NOT_SERVICES: [&str; 6] = ["self", "opt", "env", "sls", "cf", "param"];

/// Finding a placeholder's line reads the file up to it, so only this many are named.
const MAX_PLACEHOLDERS: usize = 100;

static PLACEHOLDER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"\$?\$\{[^}\n]*\}|%\{[^}\n]*\}|\{\{[^{}\n]*\}\}|\{%[^\n]*?%\}|<%[^\n]*?%>").ok()
});

/// Whether the text between `${` and `}` is IAM's own: an escape, or a key with perhaps a default.
fn is_policy_variable(inner: &str) -> bool {
    let is_prefix = |prefix: &str| {
        !prefix.is_empty()
            && !NOT_SERVICES.contains(&prefix)
            && prefix.chars().all(|letter| letter.is_alphanumeric() || "._/-".contains(letter))
    };
    matches!(inner, "*" | "?" | "$")
        || inner.trim().split_once(':').is_some_and(|(prefix, name)| {
            is_prefix(prefix) && name.starts_with(char::is_alphanumeric)
        })
}

/// A part of a file that a template engine was meant to replace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placeholder {
    pub written: String,
    line: usize,
    column: usize,
}

impl Placeholder {
    /// The name, if it is a plain `${name}`, which the settings can fill.
    fn name(&self) -> Option<&str> {
        let name = self.written.strip_prefix("${")?.strip_suffix('}')?;
        let is_plain = |letter: char| letter.is_alphanumeric() || "_.-".contains(letter);
        (!name.is_empty() && name.chars().all(is_plain)).then_some(name)
    }

    pub fn noun(&self) -> &'static str {
        if self.name().is_some() { "template variable" } else { "template expression" }
    }

    pub fn hint(&self) -> &'static str {
        if self.name().is_some() {
            "set it under [variables] in poldrift.toml"
        } else {
            "render the template first"
        }
    }

    pub fn into_problem(self, label: &str) -> Problem {
        let cause = format!("the {} {} is not filled", self.noun(), self.written);
        Problem::at(format!("{label}:{}:{}", self.line, self.column), cause, self.hint())
    }
}

/// Whether the text has the start of a placeholder that is no policy variable: Terraform's and the
/// shell's, Jinja's and Helm's, or ERB's.
fn may_be_template(text: &str) -> bool {
    let starts_placeholder = |at: usize| match (&text.as_bytes()[..at], &text.as_bytes()[at..]) {
        ([.., b'$'], [b'$', b'{', ..]) => true,
        (_, [b'$', b'{', ..]) => {
            let inner = text[at + 2..].split('}').next().unwrap_or_default();
            !is_policy_variable(inner) || inner.contains('\n')
        }
        ([.., b'{' | b'<'], [b'%', ..]) | (_, [b'%', b'{', ..]) => true,
        _ => false,
    };
    text.contains("{{") || memchr::memchr2_iter(b'$', b'%', text.as_bytes()).any(starts_placeholder)
}

/// Fills each `${name}` that the settings define. Returns the placeholders that are left, each once.
pub fn fill(input: &mut Input, variables: &Variables) -> Vec<Placeholder> {
    if !may_be_template(&input.text) && (variables.is_empty() || !input.text.contains("${")) {
        return Vec::new();
    }
    let mut filled = input.text.clone();
    for (name, value) in variables {
        let quoted = serde_json::Value::from(value.as_str()).to_string();
        filled = filled.replace(&format!("${{{name}}}"), &quoted[1..quoted.len() - 1]);
    }
    if filled != input.text {
        // Terraform's templates write a policy variable with a second dollar sign.
        input.text = filled.replace("$${", "${");
    }
    let text = if input.is_yaml() {
        without_yaml_comments(&input.text)
    } else {
        without_comments(&input.text)
    };
    let mut left: Vec<Placeholder> = Vec::new();
    for found in PLACEHOLDER.iter().flat_map(|pattern| pattern.find_iter(&text)) {
        let written = found.as_str();
        let inner = written.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        if !inner.is_some_and(is_policy_variable)
            && left.len() < MAX_PLACEHOLDERS
            && left.iter().all(|other| other.written != written)
        {
            let TextError { line, column, .. } = TextError::at(&text, found.start(), "");
            left.push(Placeholder { written: written.to_owned(), line, column });
        }
    }
    left
}

fn without_yaml_comments(text: &str) -> String {
    let lines = text.lines().map(|line| if line.trim_start().starts_with('#') { "" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

/// The file with its variables filled, unless a placeholder is left.
pub fn render(mut input: Input, variables: &Variables) -> Result<Input, Problem> {
    match fill(&mut input, variables).into_iter().next() {
        Some(placeholder) => Err(placeholder.into_problem(&input.label)),
        None => Ok(input),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(resource: &str) -> Result<String, Problem> {
        let input = Input { label: "a.json".to_owned(), text: format!("[\"{resource}\"]") };
        Ok(render(input, &[("bucket".to_owned(), "b".to_owned())].into())?.text)
    }

    #[test]
    fn policy_variables_are_no_placeholders() {
        for own in [
            "${aws:username}",
            "${aws:PrincipalTag/cost center, 'none'}",
            "${token.actions.githubusercontent.com:sub}",
            "${*}${?}${$}",
        ] {
            assert_eq!(rendered(own).unwrap(), format!("[\"{own}\"]"));
        }
        assert_eq!(rendered("${bucket}/$${aws:userid}").unwrap(), "[\"b/${aws:userid}\"]");
    }

    #[test]
    fn every_engines_placeholder_is_refused_with_its_place() {
        for foreign in [
            "${other}",
            "${buckets[0]}",
            "${a ? b : c}",
            "${AWS::AccountId}",
            "${NAME:-default}",
            "${self:service}",
            "$${aws:username}",
            "%{ if a }",
            "{{ bucket }}",
            "{% if a %}",
            "<%= bucket %>",
        ] {
            let message = rendered(foreign).unwrap_err().to_string();
            assert!(message.starts_with("a.json:1:3: ") && message.contains(foreign), "{message}");
        }
    }
}
