//! Versions of definitions, such as `1.2.0-preview`, and the pins that select them, such as `1.*.*`.

use serde_json::Value;

use super::text;

fn numbers(version: &str) -> impl Iterator<Item = &str> {
    version.split('-').next().unwrap_or_default().split('.')
}

/// Whether `pin` selects `version`. An empty version or pin fits everything.
pub fn fits(version: &str, pin: &str) -> bool {
    version.is_empty()
        || pin.is_empty()
        || numbers(pin).zip(numbers(version)).all(|(wanted, own)| wanted == "*" || wanted == own)
}

/// Whether a pin follows every release of a major version, as `1.*.*` does. Azure fills in such a
/// pin where none is given.
pub fn follows_major(pin: &str) -> bool {
    numbers(pin).skip(1).all(|number| number == "*")
}

/// The pin that follows the major version of `pin`.
pub fn major_of(pin: &str) -> String {
    format!("{}.*.*", numbers(pin).next().unwrap_or_default())
}

/// Whether two pins select the same releases.
pub fn is_same_pin(a: &str, b: &str) -> bool {
    numbers(a).eq(numbers(b))
}

/// A key by which newer versions sort last.
pub fn order(version: &str) -> Vec<u64> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

/// The version that an assignment or an initiative's member uses: the one that Azure says is in
/// force, or else its pin.
pub fn in_force(holder: &Value) -> &str {
    match text(holder, "effectiveDefinitionVersion") {
        "" => text(holder, "definitionVersion"),
        effective => effective,
    }
}
