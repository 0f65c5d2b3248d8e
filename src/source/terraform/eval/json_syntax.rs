//! Terraform's JSON syntax (`.tf.json`), rewritten in its native syntax.

use serde_json::Value as Json;

use crate::util::json::Node;

/// The top-level blocks that bear on a value, each with its number of labels.
const BLOCKS: [(&str, usize); 6] =
    [("data", 2), ("locals", 0), ("module", 1), ("output", 1), ("resource", 2), ("variable", 1)];

/// Only a provider's schema tells a nested block from an attribute. These are blocks wherever they
/// are of use, and any other reads the same as an attribute.
const NESTED_BLOCKS: [&str; 6] =
    ["condition", "inline_policy", "lifecycle", "not_principals", "principals", "statement"];

/// Each block of a file in native syntax, with the place in `file` where it starts.
pub fn blocks(file: Node<'_>) -> Vec<(String, Node<'_>)> {
    let mut blocks = Vec::new();
    for member in file.one_or_many().into_iter().flat_map(Node::each_member) {
        let Some(&(kind, labels)) = BLOCKS.iter().find(|(kind, _)| *kind == member.key) else {
            continue;
        };
        let mut found = vec![(kind.to_owned(), member.key_node, member.value)];
        for _ in 0..labels {
            let mut deeper = Vec::new();
            for (head, _, value) in found {
                for label in value.one_or_many().into_iter().flat_map(Node::each_member) {
                    if label.key != "//" {
                        deeper.push((
                            format!("{head} {}", literal(&label.key)),
                            label.key_node,
                            label.value,
                        ));
                    }
                }
            }
            found = deeper;
        }
        for (head, start, value) in found {
            for own in value.one_or_many() {
                let json = serde_json::from_str(own.text()).unwrap_or_default();
                blocks.push((format!("{head} {{\n{}}}\n", body(kind, &json)), start));
            }
        }
    }
    blocks
}

fn one_or_many(json: &Json) -> &[Json] {
    json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice)
}

fn body(kind: &str, json: &Json) -> String {
    let has_blocks = !matches!(kind, "locals" | "module" | "output" | "variable");
    let mut text = String::new();
    for (name, value) in json.as_object().into_iter().flatten().filter(|(name, _)| *name != "//") {
        let are_objects = one_or_many(value).iter().all(Json::is_object);
        let is_block =
            NESTED_BLOCKS.contains(&name.as_str()) || (kind, &**name) == ("dynamic", "content");
        if has_blocks && name == "dynamic" {
            for (label, blocks) in one_or_many(value).iter().filter_map(Json::as_object).flatten() {
                for block in one_or_many(blocks) {
                    text += &format!("dynamic {} {{\n{}}}\n", literal(label), body(name, block));
                }
            }
        } else if has_blocks && is_block && are_objects {
            for block in one_or_many(value) {
                text += &format!("{name} {{\n{}}}\n", body(name, block));
            }
        } else {
            let expression = match (kind, name.as_str(), value) {
                ("variable", "type", Json::String(bare))
                | ("dynamic", "iterator", Json::String(bare)) => bare.clone(),
                ("variable", ..) => expression(value, literal),
                _ => expression(value, template),
            };
            text += &format!("{name} = {expression}\n");
        }
    }
    text
}

/// `string` writes a string: as a literal or as a template.
fn expression(json: &Json, string: fn(&str) -> String) -> String {
    match json {
        Json::String(text) => string(text),
        Json::Array(items) => {
            format!(
                "[{}]",
                Vec::from_iter(items.iter().map(|item| expression(item, string))).join(", ")
            )
        }
        Json::Object(members) => {
            let each = members
                .iter()
                .map(|(name, own)| format!("({}) = {}", string(name), expression(own, string)));
            format!("{{ {} }}", Vec::from_iter(each).join(", "))
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => json.to_string(),
    }
}

fn literal(text: &str) -> String {
    Json::from(text).to_string().replace("${", "$${").replace("%{", "%%{")
}

/// A template in quotes. Its literal text is escaped, and the expressions in it are not.
fn template(text: &str) -> String {
    /// What encloses a character.
    enum Within {
        Braces,
        Quotes,
    }
    let (mut quoted, mut open, mut rest) = ("\"".to_owned(), Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let starts = |marks: [&str; 2]| marks.iter().any(|mark| rest.starts_with(mark));
        let mut length = first.len_utf8();
        match (open.last(), first) {
            (None | Some(Within::Quotes), _) if starts(["$${", "%%{"]) => length = 3,
            (None | Some(Within::Quotes), _) if starts(["${", "%{"]) => {
                open.push(Within::Braces);
                length = 2;
            }
            (None, _) => {
                let escaped = Json::from(first.to_string()).to_string();
                quoted.push_str(&escaped[1..escaped.len() - 1]);
                rest = &rest[length..];
                continue;
            }
            (Some(Within::Braces), '{') => open.push(Within::Braces),
            (Some(Within::Braces), '"') => open.push(Within::Quotes),
            (Some(Within::Braces), '}') | (Some(Within::Quotes), '"') => drop(open.pop()),
            (Some(Within::Quotes), '\\') => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8)
            }
            (Some(_), _) => {}
        }
        quoted.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_literal_text_of_a_template_is_escaped() {
        assert_eq!(
            template("a\"\n${f(\"}\\\"\", {b = 1})}\\$${c\""),
            r#""a\"\n${f("}\"", {b = 1})}\\$${c\"""#
        );
    }

    #[test]
    fn labels_blocks_and_types_are_told_apart() {
        let file = r#"{
            "variable": {"v": {"type": "list(string)", "default": ["${x}"]}},
            "data": {"d": {"n": {"//": "note", "statement": [{"actions": "${var.v}"}]}}},
            "provider": {"aws": {}}
        }"#;
        let blocks: Vec<_> =
            blocks(Node::parse(file).unwrap()).into_iter().map(|(text, _)| text).collect();
        assert_eq!(
            blocks,
            [
                "variable \"v\" {\ntype = list(string)\ndefault = [\"$${x}\"]\n}\n",
                "data \"d\" \"n\" {\nstatement {\nactions = \"${var.v}\"\n}\n}\n",
            ]
        );
    }
}
