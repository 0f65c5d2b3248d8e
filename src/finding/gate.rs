//! `--fail-on`: which findings fail.

use super::{Cause, Direction, Finding, Status, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailOn {
    Any,
    Wider,
    Tag(Tag),
    Never,
}

impl clap::ValueEnum for FailOn {
    fn value_variants<'a>() -> &'a [Self] {
        const TAGS: [Tag; 5] = Tag::ALL;
        &[
            Self::Any,
            Self::Wider,
            Self::Tag(TAGS[0]),
            Self::Tag(TAGS[1]),
            Self::Tag(TAGS[2]),
            Self::Tag(TAGS[3]),
            Self::Tag(TAGS[4]),
            Self::Never,
        ]
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(clap::builder::PossibleValue::new(match self {
            Self::Any => "any",
            Self::Wider => "wider",
            Self::Tag(tag) => tag.name(),
            Self::Never => "never",
        }))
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

    fn breaks(&self, rule: FailOn, finding: &Finding) -> bool {
        let is_blind = matches!(finding.status, Status::Unknown | Status::Unchecked);
        let is_excused = finding.within_ceiling == Some(true);
        match rule {
            FailOn::Never => false,
            _ if finding.predates_plan => false,
            _ if finding.cause == Some(Cause::Stale) => true,
            _ if is_blind && !self.allow_unknown => true,
            FailOn::Tag(tag) => {
                let might_hide = finding.status == Status::Undecided && !finding.not_wider;
                finding.tags.contains(&tag)
                    || might_hide
                    || (!is_blind && finding.possible_tags.contains(&tag))
            }
            FailOn::Any if is_blind => !finding.witnesses.is_empty() || !finding.tags.is_empty(),
            FailOn::Wider if is_blind => {
                finding.has_witness(Direction::Wider) || !finding.tags.is_empty()
            }
            FailOn::Any => finding.status != Status::Equivalent && !is_excused,
            FailOn::Wider => {
                let harmless = matches!(finding.status, Status::Equivalent | Status::Narrower);
                !(harmless || finding.not_wider || is_excused)
            }
        }
    }
}
