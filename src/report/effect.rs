//! The lines that say whether a gain is in force, and which paths it opens.

use super::line::{Line, Tone, notes};
use crate::finding::{Effect, EffectState, Finding, Witness};
use crate::util::text::some_of;

/// `example` draws a request. An effect that is `unknown` adds nothing to what the finding says.
pub fn lines(finding: &Finding, example: impl Fn(&Witness) -> Vec<Line>) -> Vec<Line> {
    let mut lines = Vec::new();
    if let Some(witness) = finding.effect.as_ref().and_then(|effect| effect.example.as_ref()) {
        let lead = Line::new(2, Tone::Strong, "In force: ");
        if finding.witnesses.iter().any(|shown| is_alike(shown, witness)) {
            lines.push(lead.and(Tone::Plain, "no other layer that was read stops this."));
        } else {
            lines.push(lead.and(Tone::Plain, "all layers together let this through:"));
            lines.extend(example(witness));
        }
    }
    lines.extend(masks_and_paths(finding));
    lines
}

/// What an audit says of a finding below its headline, unless all the evidence is asked for.
pub fn brief(finding: &Finding) -> Vec<Line> {
    let mut lines = masks_and_paths(finding);
    lines.extend(notes(finding));
    lines
}

fn masks_and_paths(finding: &Finding) -> Vec<Line> {
    let masks = finding.effect.as_ref().and_then(limits);
    let paths = finding.paths.iter().map(|path| ("Path: ", format!("{}.", path.sentence)));
    let line =
        |(word, text): (&str, String)| Line::new(2, Tone::Strong, word).and(Tone::Plain, text);
    masks.into_iter().chain(paths).map(line).collect()
}

/// Whether `example` is the witness again, but for an account's root standing for its members.
fn is_alike(shown: &Witness, example: &Witness) -> bool {
    let account = example.principal.strip_suffix("root");
    (&shown.action, &shown.resource) == (&example.action, &example.resource)
        && (shown.principal == example.principal
            || account.is_some_and(|start| shown.principal.starts_with(start)))
}

fn limits(effect: &Effect) -> Option<(&'static str, String)> {
    if effect.by.is_empty() {
        return None;
    }
    let by = some_of(&effect.by);
    let tags: Vec<_> = effect.masked_tags.iter().map(|tag| tag.name()).collect();
    Some(match effect.state {
        EffectState::Masked => (
            "Masked: ",
            format!("all of this is held back by {by}. Lifting that would release it."),
        ),
        EffectState::InForce | EffectState::Unknown if tags.is_empty() => {
            ("Partly masked: ", format!("some of this is held back by {by}."))
        }
        EffectState::InForce | EffectState::Unknown => {
            ("Partly masked: ", format!("the {} access is held back by {by}.", tags.join(" and ")))
        }
    })
}
