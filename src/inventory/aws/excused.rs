//! Lets a run pass over the types that the first release did not read.
//!
//! A role or a snapshot from then knows nothing of them. Where nothing asks for such a type and it
//! cannot be read, the run says so once, and does not fail.

use std::collections::{BTreeMap, BTreeSet};

use super::{Area, AwsInventory, Claim, Content, Refusal, TargetType};

/// The areas that are passed over, each with its reasons. One that a snapshot lacks has none.
#[derive(Default)]
pub struct Excused(BTreeMap<Area, BTreeSet<Refusal>>);

impl Excused {
    /// What `found` could not read or does not cover, unless it is asked for: by a source with a
    /// claim of at least `asking`, or by name among `kinds`.
    pub fn new(
        found: &AwsInventory,
        sources: &[&AwsInventory],
        asking: Claim,
        kinds: &[String],
    ) -> Self {
        let declared = || sources.iter().flat_map(|source| source.declared());
        let asked: BTreeSet<_> = declared()
            .filter(|(_, entry)| entry.claim >= asking)
            .map(|(target, _)| (target.target_type, target.account.as_deref()))
            .collect();
        let mut areas = found.refused.clone();
        for (target, _) in declared().filter(|(target, _)| !found.entries.contains_key(target)) {
            if found.lacks(&Area::of(target)) {
                areas.entry(Area::of(target)).or_default();
            }
        }
        areas.retain(|area, _| {
            area.target_type.is_later()
                && !asked.contains(&(area.target_type, area.account.as_deref()))
                && !kinds.iter().any(|kind| kind == area.target_type.row().kind)
        });
        // A folder with no manifest and no file of a type was made without a thought of that type.
        for (target, entry) in declared() {
            if found.listed.is_none()
                && target.target_type.is_later()
                && entry.origin.address.is_some()
                && found.of_type(target.target_type).next().is_none()
            {
                areas.entry(Area::of(target)).or_default();
            }
        }
        Self(areas)
    }

    /// The areas of which one snapshot has targets, while the other was taken without their type.
    pub fn between(sides: [&AwsInventory; 2]) -> Self {
        let mut lacked: BTreeSet<_> =
            sides.iter().flat_map(|side| side.later_types_lacked()).collect();
        // A settled target was on both sides.
        lacked.retain(|&own| {
            !sides.iter().flat_map(|side| side.of_type(own)).any(|(_, entry)| entry.is_settled)
        });
        let targets = sides.iter().flat_map(|side| side.entries.keys());
        let areas = targets.filter(|target| lacked.contains(&target.target_type)).map(Area::of);
        Self(areas.map(|area| (area, BTreeSet::new())).collect())
    }

    /// Drops every target in these areas.
    pub fn remove_from(&self, side: &mut AwsInventory) {
        side.entries.retain(|target, _| !self.0.contains_key(&Area::of(target)));
    }

    /// Drops the failures from the side that was read. What could be read stays.
    pub fn forgive(&self, found: &mut AwsInventory) {
        found.entries.retain(|target, entry| {
            !matches!(entry.content, Content::ReadFailed(_))
                || !self.0.contains_key(&Area::of(target))
        });
        if let Some(listed) = &mut found.listed {
            listed.retain(|area, _| !self.0.contains_key(area));
        }
    }

    /// Drops from a source the targets that `found` cannot speak of.
    pub fn withdraw(&self, source: &mut AwsInventory, found: &AwsInventory) {
        source.entries.retain(|target, _| {
            found.entries.contains_key(target) || !self.0.contains_key(&Area::of(target))
        });
    }

    /// One warning for each sort of reason.
    pub fn warnings(&self) -> Vec<String> {
        let [mut denied, mut by_scp, mut not_offered, mut uncovered] =
            [const { BTreeSet::new() }; 4];
        for (area, refusals) in &self.0 {
            let kind = area.target_type.row().kind;
            if refusals.is_empty() {
                uncovered.insert(kind.to_owned());
            }
            for refusal in refusals {
                match (refusal, &area.region) {
                    (Refusal::Denied(action), _) => denied.insert(format!("{kind} ({action})")),
                    (Refusal::DeniedByScp(action), _) => {
                        by_scp.insert(format!("{kind} ({action})"))
                    }
                    (Refusal::NotOffered, Some(region)) => {
                        not_offered.insert(format!("{kind} in {region}"))
                    }
                    (Refusal::NotOffered, None) => not_offered.insert(kind.to_owned()),
                };
            }
        }
        let sentences = [
            (
                denied,
                "not read, since an action is denied",
                "`poldrift permissions` prints the policy that is needed",
            ),
            (
                by_scp,
                "not read, since a service control policy denies an action",
                "exempt this role in the SCP, or name the kinds to read with --kind",
            ),
            (
                not_offered,
                "not read, since the service is not offered there or cannot be reached",
                "to fail when a kind cannot be read, name it with --kind",
            ),
            (
                uncovered,
                "not compared, since a snapshot does not cover these kinds",
                "pull it again to take them in",
            ),
        ];
        sentences
            .into_iter()
            .filter_map(|(kinds, what, hint)| sentence(what, kinds, hint))
            .collect()
    }
}

fn sentence(what: &str, kinds: BTreeSet<String>, hint: &str) -> Option<String> {
    let kinds = Vec::from_iter(kinds).join(", ");
    if kinds.is_empty() { None } else { Some(format!("{what}: {kinds}\nhint: {hint}")) }
}

impl AwsInventory {
    /// Whether this side says what it covers, and the area is not among that.
    fn lacks(&self, area: &Area) -> bool {
        self.listed.as_ref().is_some_and(|listed| !listed.contains_key(area))
    }

    /// The later types of which a snapshot of AWS has nothing at all.
    fn later_types_lacked(&self) -> BTreeSet<TargetType> {
        let Some(listed) = self.listed.as_ref().filter(|listed| !listed.is_empty()) else {
            return BTreeSet::new();
        };
        let covered: BTreeSet<_> = listed.keys().map(|area| area.target_type).collect();
        let later = TargetType::ALL.into_iter().filter(|target_type| target_type.is_later());
        later.filter(|own| !covered.contains(own) && self.of_type(*own).next().is_none()).collect()
    }
}
