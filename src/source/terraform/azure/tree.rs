//! Management groups, and the places of subscriptions in them.

use super::ids::{id_in, own_id};
use super::shape::{Shape, decoded, is_azapi, json_of, shape};
use crate::inventory::azure::AzureInventory;
use crate::policy::azure::{get, get_at, scope};
use crate::source::terraform::plan::{Instance, InstanceId, Time, Values};
use crate::source::terraform::stage::StageReader;

const PARENT_IN_BODY: [&str; 4] = ["properties", "details", "parent", "id"];

fn parent_in_body(values: &Values<'_>) -> Option<String> {
    get_at(&decoded(values, "body"), &PARENT_IN_BODY).as_str().map(str::to_owned)
}

pub fn add_group(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    values: &Values<'_>,
    inventory: &mut AzureInventory,
) {
    let Some(group) = values.text("resource_id").map(String::from).or_else(|| own_id(plan, id))
    else {
        return;
    };
    let origin = plan.origin(id);
    for subscription in values.texts("subscription_ids") {
        inventory.place(&scope::of_subscription(&subscription), "", Some(&group), &origin);
    }
    let parent =
        id_in(plan, id, values, "parent_management_group_id").or_else(|| parent_in_body(values));
    let display_name = values.text("display_name").unwrap_or_default();
    inventory.place(
        &scope::of_group(scope::name(&group)),
        &display_name,
        parent.as_deref(),
        &origin,
    );
}

pub fn add_membership(
    plan: &StageReader<'_, '_>,
    id: InstanceId,
    values: &Values<'_>,
    inventory: &mut AzureInventory,
) {
    let named = |attribute| id_in(plan, id, values, attribute);
    let (subscription, group) =
        match named("resource_id").as_deref().and_then(|whole| whole.split_once("/subscriptions/"))
        {
            Some((group, subscription)) => (Some(subscription.to_owned()), Some(group.to_owned())),
            None if is_azapi(plan.instance(id)) => (named("name"), named("parent_id")),
            None => (named("subscription_id"), named("management_group_id")),
        };
    if let Some(subscription) = subscription {
        inventory.place(
            &scope::of_subscription(scope::name(&subscription)),
            "",
            group.as_deref(),
            &plan.origin(id),
        );
    }
}

/// Says how a change takes a group or subscription out from under its policies without touching a
/// policy. It is reported as unchecked where the plan's assignments do not show what it does.
pub fn escape(instance: &Instance<'_>) -> Option<String> {
    match shape(instance, Time::Before)? {
        Shape::Group if is_azapi(instance) => {
            let (old, after) =
                (parent_in_body(instance.before.as_ref()?)?, instance.after.as_ref()?);
            let marks = json_of(after.unknown_marks("body"));
            let is_unknown = marks == true || !get(get(&marks, "properties"), "details").is_null();
            let new =
                parent_in_body(after).or_else(|| is_unknown.then(|| "a new parent".to_owned()))?;
            Instance::move_between("management group", &old, &new)
        }
        Shape::Group if instance.after.is_none() => {
            let members = instance.before.as_ref()?.texts("subscription_ids");
            Some(format!("subscription {} leaves the management group", members.first()?))
        }
        Shape::Group => {
            instance.moving("management group", "parent_management_group_id").or_else(|| {
                let dropped = instance.dropped("subscription_ids");
                Some(format!("subscription {} leaves the management group", dropped.first()?))
            })
        }
        Shape::Membership if instance.after.is_none() => {
            Some("the subscription leaves the management group".to_owned())
        }
        Shape::Membership => {
            let parents = ["management_group_id", "parent_id", "resource_id"];
            let moves =
                parents.into_iter().find_map(|parent| instance.moving("subscription", parent));
            let is_replaced = ["subscription_id", "name"]
                .into_iter()
                .any(|own| instance.moving("subscription", own).is_some());
            moves.or_else(|| {
                is_replaced.then(|| "the subscription leaves the management group".to_owned())
            })
        }
        Shape::Other if is_azapi(instance) => {
            let [old, new] =
                [&instance.before, &instance.after].map(|side| group_of_alias(side.as_ref()?));
            Instance::move_between("subscription", &old?, &new?)
        }
        Shape::Policy(_) | Shape::Grant | Shape::Role | Shape::Other => None,
    }
}

/// Like [`escape`], for a new resource that edits a group which is there already.
pub fn escape_by_creation(instance: &Instance<'_>) -> Option<String> {
    if instance.resource_type != "azapi_update_resource"
        || shape(instance, Time::After)? != Shape::Group
    {
        return None;
    }
    let parent = parent_in_body(instance.after.as_ref()?)?;
    Some(format!("the management group is put under {parent}, where other policies may apply"))
}

/// The management group that a `Microsoft.Subscription/aliases` puts its subscription in.
fn group_of_alias(values: &Values<'_>) -> Option<String> {
    let path = ["properties", "additionalProperties", "managementGroupId"];
    get_at(&decoded(values, "body"), &path).as_str().map(str::to_owned)
}
