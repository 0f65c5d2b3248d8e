//! The ids of resources, also of those that do not exist yet.

use super::shape::{Shape, shape};
use crate::inventory::aws::PLACEHOLDER;
use crate::policy::azure::scope;
use crate::source::terraform::plan::{InstanceId, Values};
use crate::source::terraform::stage::StageReader;

/// An id is built through at most this many references.
const MAX_DEPTH: usize = 8;
const SCOPE_ATTRIBUTES: [&str; 6] = [
    "management_group_id",
    "subscription_id",
    "resource_group_id",
    "resource_id",
    "scope",
    "parent_id",
];

pub fn shape_of(plan: &StageReader<'_, '_>, id: InstanceId) -> Option<Shape> {
    shape(plan.instance(id), plan.time())
}

/// Whether the configuration sets an attribute to something unknown. The provider computes others.
pub fn is_set_later(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    values: &Values<'_>,
    attribute: &str,
) -> bool {
    let configuration = plan.file.configuration.as_ref();
    values.is_unknown(attribute)
        && configuration
            .is_none_or(|configuration| configuration.names(plan.instance(id), attribute))
}

/// The one resource that an attribute refers to.
pub fn only_referred(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    attribute: &str,
) -> Option<InstanceId> {
    match plan.references.referred(id, attribute)[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// A resource's own id: as the plan knows it, or built from its name.
pub fn own_id(plan: &StageReader<'_, '_>, id: InstanceId) -> Option<String> {
    built_id(plan, id, 0)
}

/// The id in an attribute, or that of the one resource which the attribute refers to.
pub fn id_in(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    values: &Values<'_>,
    attribute: &str,
) -> Option<String> {
    referred_id(plan, id, values, attribute, 0)
}

fn referred_id(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    values: &Values<'_>,
    attribute: &str,
    depth: usize,
) -> Option<String> {
    if let Some(known) = values.text(attribute) {
        return Some(known.into_owned());
    }
    let evaluated = plan.evaluated_text(id, attribute).filter(|text| !text.contains(PLACEHOLDER));
    evaluated.or_else(|| built_id(plan, only_referred(plan, id, attribute)?, depth))
}

fn built_id(plan: &StageReader<'_, '_>, id: InstanceId, depth: usize) -> Option<String> {
    let (instance, shape) = (plan.instance(id), shape_of(plan, id)?);
    let values = instance.naming_values(plan.time())?;
    if let Some(known) = values.text("id") {
        return Some(known.into_owned());
    }
    if depth > MAX_DEPTH {
        return None;
    }
    let name = values.text("name")?;
    let configured = plan.file.provider_text(instance, "subscription_id");
    let subscription = scope::of_subscription(configured.as_deref().unwrap_or(PLACEHOLDER));
    match shape {
        Shape::Group => Some(scope::of_group(&name)),
        Shape::Policy(kind) => {
            let is_given = |attribute: &&str| {
                values.text(attribute).is_some() || is_set_later(plan, id, values, attribute)
            };
            let own_scope = match SCOPE_ATTRIBUTES.into_iter().find(is_given) {
                None => subscription,
                Some(attribute) => match referred_id(plan, id, values, attribute, depth + 1) {
                    Some(full) if full.starts_with('/') => full,
                    Some(group) => scope::of_group(&group),
                    None => format!("/{PLACEHOLDER}"),
                },
            };
            Some(kind.id(&own_scope, &name))
        }
        Shape::Other if instance.resource_type == "azurerm_resource_group" => {
            Some(format!("{subscription}/resourceGroups/{name}"))
        }
        Shape::Grant | Shape::Role | Shape::Membership | Shape::Other => None,
    }
}
