//! Whether a module's files are the ones that a plan was made from, as far as the plan tells.

use std::collections::BTreeSet;

use hcl::edit::Span;
use hcl::edit::expr::Expression;
use hcl::edit::structure::Body;
use serde_json::Value as Json;

use super::sources::{Module, Text};
use crate::util::json::Node;

/// What a plan's configuration leaves out of a block's expressions.
const META: [&str; 9] = [
    "count",
    "for_each",
    "depends_on",
    "provider",
    "providers",
    "source",
    "version",
    "lifecycle",
    "provisioner",
];

/// `planned` has the address and the expressions of each resource and module call.
/// Returns the first difference.
pub fn difference(module: &Module, planned: &[(String, Option<Node<'_>>)]) -> Option<String> {
    let written: BTreeSet<_> = module
        .blocks
        .keys()
        .filter(|address| !address.starts_with("var.") && !address.starts_with("output."))
        .collect();
    let known: BTreeSet<_> = planned.iter().map(|(address, _)| address).collect();
    if let Some(address) = written.symmetric_difference(&known).next() {
        return Some(format!(
            "{address} is only in the {}",
            if known.contains(address) { "plan" } else { "files" }
        ));
    }
    planned.iter().find_map(|(address, expressions)| {
        let (block, text) = &module.blocks[address];
        let expressions =
            expressions.and_then(|node| serde_json::from_str(node.text()).ok()).unwrap_or_default();
        let place = text.place(block.span());
        differing(&block.body, &expressions, text).map(|name| {
            format!("{address}.{name} at {}:{} is not as in the plan", place.file, place.line)
        })
    })
}

fn differing(body: &Body, planned: &Json, text: &Text) -> Option<String> {
    let own = body.attributes().filter(|attribute| !META.contains(&attribute.key.as_str()));
    let changed = own.into_iter().find(|attribute| {
        planned
            .get(attribute.key.as_str())
            .is_none_or(|planned| !agrees(&attribute.value, planned, text))
    });
    changed.map(|attribute| attribute.key.as_str().to_owned()).or_else(|| {
        planned.as_object()?.iter().filter(|(name, _)| !body.has_attribute(name)).find_map(
            |(name, planned)| {
                // Some blocks are attributes to the provider, and the plan then keeps only their values.
                let Some(planned) = planned.as_array() else {
                    return (!body.has_blocks(name) && !body.has_blocks("dynamic"))
                        .then(|| name.clone());
                };
                let blocks: Vec<_> = body.get_blocks(name).collect();
                let is_alike = blocks.len() == planned.len()
                    && blocks
                        .iter()
                        .zip(planned)
                        .all(|(block, planned)| differing(&block.body, planned, text).is_none());
                (!is_alike).then(|| name.clone())
            },
        )
    })
}

fn agrees(expression: &Expression, planned: &Json, text: &Text) -> bool {
    let source = text.excerpt(expression.span());
    let references =
        planned["references"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let is_mentioned = |reference: &str| {
        reference
            .split('[')
            .next()
            .unwrap_or_default()
            .split('.')
            .take(3)
            .all(|step| source.contains(step))
    };
    match (literal(expression), planned.get("constant_value")) {
        (Some(own), Some(theirs)) => {
            own == *theirs || own.as_f64().is_some_and(|own| Some(own) == theirs.as_f64())
        }
        (Some(own), None) => own.is_null() || planned.is_array(),
        _ => references.into_iter().all(is_mentioned),
    }
}

fn literal(expression: &Expression) -> Option<Json> {
    match expression {
        Expression::Null(_) => Some(Json::Null),
        Expression::Bool(truth) => Some((**truth).into()),
        Expression::Number(number) => number.as_i64().map(Json::from),
        Expression::String(text) => (!text.contains(['$', '%'])).then(|| text.as_str().into()),
        Expression::Array(items) => items.iter().map(literal).collect(),
        _ => None,
    }
}
