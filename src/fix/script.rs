//! Shell text. Every value is quoted, and a comment cannot be broken out of.

use crate::util::text::{printable, shell_quoted, steers};

const FETCHED: [&str; 4] = ["file://", "fileb://", "http://", "https://"];

/// One call of the AWS CLI or the Azure CLI.
#[derive(Clone, Debug)]
pub struct Call {
    text: String,
    hold: Option<Hold>,
}

/// Why a call is written as a comment.
#[derive(Clone, Copy, Debug)]
pub enum Hold {
    Undeclared,
    UnsafeValue,
}

impl Hold {
    fn reason(self) -> &'static str {
        match self {
            Self::Undeclared => {
                "no source declares this, so it may be someone else's; --prune removes it"
            }
            Self::UnsafeValue => "a value here cannot be passed safely; do this by hand",
        }
    }
}

impl Call {
    pub fn new(command: &str) -> Self {
        Self { text: format!("aws {command}"), hold: None }
    }

    pub fn az(command: &str) -> Self {
        Self { text: format!("az {command}"), hold: None }
    }

    /// Gives the call one line of text as its standard input.
    pub fn fed(mut self, line: &str) -> Self {
        self.text = format!("printf %s {} | {}", shell_quoted(line), self.text);
        self
    }

    /// A call of one of the functions in `prelude.sh`.
    pub fn function(name: &str, argument: &str) -> Self {
        let call = Self { text: format!("{name} {}", shell_quoted(argument)), hold: None };
        if argument.contains(steers) { call.held(Hold::UnsafeValue) } else { call }
    }

    /// Fails unless an earlier call has set the variable.
    pub fn requiring(variable: &str) -> Self {
        Self { text: format!(": \"${{{variable}:?the policy was not created}}\""), hold: None }
    }

    /// Passes all parameters as one JSON object, in which the CLI takes every value for text.
    pub fn with_input(self, input: &serde_json::Value) -> Self {
        self.with("cli-input-json", &one_line(&input.to_string()))
    }

    pub fn with(mut self, option: &str, value: &str) -> Self {
        // The CLI would read a file for these, and version 1 would fetch a URL. A comment cannot
        // hold a character that steers a terminal.
        let is_fetched = FETCHED.iter().any(|scheme| value.starts_with(scheme));
        // The Azure CLI would read a file for a value that starts with `@`.
        let is_fetched = is_fetched || (self.text.starts_with("az ") && value.starts_with('@'));
        if is_fetched || value.contains(steers) {
            self.hold = Some(Hold::UnsafeValue);
        }
        self.raw(&format!(
            "--{option}{}{}",
            if value.starts_with('-') { "=" } else { " " },
            shell_quoted(value)
        ))
    }

    pub fn maybe(self, option: &str, value: Option<&str>) -> Self {
        if let Some(value) = value { self.with(option, value) } else { self }
    }

    /// Appends text of our own.
    pub fn raw(mut self, text: &str) -> Self {
        self.text = format!("{} {text}", self.text);
        self
    }

    /// Keeps the output in a shell variable.
    pub fn into_variable(mut self, name: &str) -> Self {
        self.text = format!("{name}=$({})", self.text);
        self
    }

    /// An earlier reason to hold the call stands.
    pub fn held(mut self, hold: Hold) -> Self {
        self.hold.get_or_insert(hold);
        self
    }
}

#[derive(Default)]
pub struct Steps {
    pub lines: Vec<String>,
    /// How many calls will run.
    pub active: usize,
}

impl Steps {
    pub fn comment(&mut self, text: &str) {
        self.lines.push(format!("# {}", printable(text)));
    }

    pub fn by_hand(&mut self) {
        self.comment("No call restores this; do it by hand.");
    }

    pub fn call(&mut self, call: Call) {
        if let Some(hold) = call.hold {
            self.comment(&format!("Not run: {}.", hold.reason()));
            self.comment(&call.text);
        } else {
            self.active += 1;
            self.lines.push(call.text);
        }
    }
}

/// A document on one line, with its numbers and keys exactly as written.
pub fn one_line(json: &str) -> String {
    let (mut line, mut in_string, mut escaped) = (String::with_capacity(json.len()), false, false);
    for letter in json.chars() {
        match letter {
            _ if !in_string && letter.is_whitespace() => continue,
            _ if steers(letter) => line.push_str(&format!("\\u{:04x}", u32::from(letter))),
            _ => line.push(letter),
        }
        if letter == '"' && !escaped {
            in_string = !in_string;
        }
        escaped = letter == '\\' && !escaped;
    }
    line
}
