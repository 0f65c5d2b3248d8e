//! `--fail-on` and `--warn-on`: which findings fail, and which are only marked.

use super::{Cause, Direction, EffectState, Finding, Status, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailOn {
    Any,
    Wider,
    /// Every tag but `admin`.
    Risky,
    Tag(Tag),
    Never,
}

impl FailOn {
    /// Each value of `--fail-on`, with its name.
    pub fn named() -> impl Iterator<Item = (&'static str, Self)> {
        let tags = Tag::ALL.map(|tag| (tag.name(), Self::Tag(tag)));
        [("any", Self::Any), ("wider", Self::Wider), ("risky", Self::Risky)]
            .into_iter()
            .chain(tags)
            .chain([("never", Self::Never)])
    }
}

#[derive(Clone, Debug)]
pub struct Gate {
    pub fail_on: Vec<FailOn>,
    pub allow_unknown: bool,
}

impl Gate {
    /// Errors are not a matter for the gate: they always exit 2.
    pub fn fails(&self, finding: &Finding) -> bool {
        finding.status != Status::Error
            && finding.accepted.is_none()
            && self.fail_on.iter().any(|&rule| self.breaks(rule, finding))
    }

    /// Like `fails`, but what another layer is proved to stop does not count.
    pub fn fails_unless_masked(&self, finding: &Finding) -> bool {
        let Some(effect) = finding.effect.as_ref().filter(|_| finding.cause != Some(Cause::Stale))
        else {
            return self.fails(finding);
        };
        let mut rest = finding.clone();
        rest.tags.retain(|tag| !effect.masked_tags.contains(tag));
        effect.state != EffectState::Masked && self.fails(&rest)
    }

    /// Whether the finding has `tag`, or what it leaves open could earn it.
    fn earns(&self, tag: Tag, finding: &Finding) -> bool {
        let is_blind = matches!(finding.status, Status::Unknown | Status::Unchecked);
        let is_open = is_blind || (finding.status == Status::Undecided && !finding.not_wider);
        let might_earn = finding.possible_tags.contains(&tag) || (is_open && !finding.tags_bounded);
        finding.tags.contains(&tag) || (might_earn && !(is_blind && self.allow_unknown))
    }

    fn breaks(&self, rule: FailOn, finding: &Finding) -> bool {
        let is_blind = matches!(finding.status, Status::Unknown | Status::Unchecked);
        let is_excused = finding.within_ceiling == Some(true);
        match rule {
            FailOn::Never => false,
            _ if finding.predates_plan => false,
            _ if finding.cause == Some(Cause::Stale) => true,
            FailOn::Tag(tag) => self.earns(tag, finding),
            FailOn::Risky => {
                Tag::ALL.iter().any(|&tag| tag != Tag::Admin && self.earns(tag, finding))
            }
            _ if is_blind && !self.allow_unknown => true,
            FailOn::Any if is_blind => !finding.witnesses.is_empty() || !finding.tags.is_empty(),
            FailOn::Wider if is_blind => {
                finding.has_witness(Direction::Wider) || !finding.tags.is_empty()
            }
            FailOn::Any => finding.status != Status::Equivalent && !is_excused,
            FailOn::Wider => {
                let harmless = matches!(finding.status, Status::Equivalent | Status::Narrower)
                    && !finding.has_effect(EffectState::InForce);
                !(harmless || finding.not_wider || is_excused)
            }
        }
    }
}
