//! Reads the values of `--kind`.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};

use crate::inventory::aws::TargetType;
use crate::inventory::azure;

#[derive(Clone)]
pub struct KindNames;

impl TypedValueParser for KindNames {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        PossibleValuesParser::new(all_kinds()).parse_ref(command, flag, value).map_err(
            |mut error| {
                // Whoever writes `iam` means the kinds of that service, and not the look-alike `ram`.
                let meant = kinds_in_folder(&value.to_string_lossy());
                if !meant.is_empty() {
                    error
                        .insert(ContextKind::SuggestedValue, ContextValue::String(meant.join(",")));
                }
                error
            },
        )
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(all_kinds().into_iter().map(PossibleValue::new)))
    }
}

fn all_kinds() -> BTreeSet<&'static str> {
    TargetType::ALL.iter().map(|of| of.row().kind).chain(azure::kind_names()).collect()
}

/// The kinds whose files a policy folder keeps below the subfolder `name`.
fn kinds_in_folder(name: &str) -> Vec<&'static str> {
    let rows = TargetType::ALL.iter().map(|of| of.row());
    let below = rows.filter(|row| row.folder.split('/').next() == Some(name));
    Vec::from_iter(below.map(|row| row.kind).collect::<BTreeSet<_>>())
}
