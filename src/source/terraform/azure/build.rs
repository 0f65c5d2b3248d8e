//! Makes the inventory of one stage of a plan.

use super::ids::shape_of;
use super::shape::Shape;
use super::{access, objects, tree};
use crate::inventory::azure::AzureInventory;
use crate::source::terraform::stage::StageReader;

/// The Azure objects that exist at one stage of a plan.
pub fn build(plan: &StageReader<'_, '_>) -> AzureInventory {
    let mut inventory = AzureInventory::default();
    let existing =
        plan.file.mapped().filter_map(|(id, _)| Some((id, shape_of(plan, id)?, plan.values(id)?)));
    let mut existing: Vec<_> = existing.collect();
    // A group's list of subscriptions may be a stale copy, so a subscription's own resource counts first.
    existing.sort_by_key(|(_, shape, _)| *shape != Shape::Membership);
    for (id, shape, values) in existing {
        let address = || plan.instance(id).address.to_string();
        match shape {
            Shape::Policy(kind) => inventory.add(objects::item(plan, id, kind, values)),
            Shape::Grant => {
                let planned = access::grant(plan, id, values);
                inventory.grants.insert(planned.grant.clone());
                inventory.planned_grants.insert(address(), planned);
            }
            Shape::Role => _ = inventory.roles.insert(address(), access::role(plan, id, values)),
            Shape::Group => tree::add_group(plan, id, values, &mut inventory),
            Shape::Membership => tree::add_membership(plan, id, values, &mut inventory),
            Shape::Other => {}
        }
    }
    inventory
}
