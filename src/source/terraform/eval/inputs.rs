//! The source that an attribute's value is made from, for the fingerprint of one that stays unknown.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use hcl::edit::Span;
use regex::Regex;

use super::evaluator::Evaluator;
use crate::source::terraform::plan::InstanceId;

impl Evaluator<'_, '_> {
    /// The text of the attribute, of the locals and data sources that it names, and of those that
    /// they name; and the values of the variables among them. White space is left out.
    pub fn inputs(&self, id: InstanceId, attribute: &str) -> String {
        static REFERENCE: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\b(?:(local|var)\.([\w-]+)|data\.[\w-]+\.[\w-]+)").ok());
        let instance = self.instance(id);
        let Ok(frame) = self.frame(&instance.module) else { return String::new() };
        let Some((block, text)) = frame.module.blocks.get(&instance.local_address()) else {
            return String::new();
        };
        let own = block.body.get_attribute(attribute).map_or(block.span(), Span::span);
        let (mut inputs, mut seen, mut pending) =
            (String::new(), BTreeSet::new(), vec![text.excerpt(own)]);
        while let Some(source) = pending.pop() {
            inputs.extend(source.split_whitespace());
            for found in REFERENCE.iter().flat_map(|pattern| pattern.captures_iter(source)) {
                let (_, name) = found[0].split_once('.').unwrap_or_default();
                if !seen.insert(found[0].to_owned()) {
                    continue;
                }
                match found.get(1).map(|root| root.as_str()) {
                    Some("var") => {
                        let value = self.budgeted(|| {
                            self.reference(&frame, "var", name)?.to_json(&|_| String::new())
                        });
                        inputs.extend(value.ok().map(|value| value.to_string()));
                    }
                    Some(_) => pending.extend(
                        frame.module.locals.get(name).map(|(own, text)| text.excerpt(own.span())),
                    ),
                    None => pending.extend(
                        frame
                            .module
                            .blocks
                            .get(&found[0])
                            .map(|(own, text)| text.excerpt(own.span())),
                    ),
                }
            }
        }
        inputs
    }
}
