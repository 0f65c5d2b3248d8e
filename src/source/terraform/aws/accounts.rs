//! Which account each resource is in.

use foldhash::HashMap;

use super::types;
use super::types::Shape;
use crate::policy::aws::arn::{Arn, is_account_id};
use crate::source::terraform::plan::{ByInstance, Configuration, File, Instance, InstanceId};

/// The provider settings that decide which account it reaches.
const CREDENTIALS: [&str; 5] = [
    "profile",
    "assume_role",
    "assume_role_with_web_identity",
    "access_key",
    "allowed_account_ids",
];

/// What one provider block says of the account that it reaches.
#[derive(Default)]
struct Provider<'a> {
    /// Its [`CREDENTIALS`], as written.
    credentials: [Option<&'a str>; CREDENTIALS.len()],
    account: Option<String>,
}

impl<'a> Provider<'a> {
    fn of(configuration: &Configuration<'a>, instance: &Instance<'_>) -> Self {
        let setting = |name| configuration.provider_setting(instance, name);
        let of_role = || {
            let role = setting("assume_role")?.items()?.last()?.get("role_arn")?;
            Some(Arn::parse(&configuration.constant(role)?.string()?)?.account.to_owned())
        };
        let of_list = || match configuration.constant(setting("allowed_account_ids")?)?.items()?[..]
        {
            [only] => only.scalar().map(String::from),
            _ => None,
        };
        Self {
            credentials: CREDENTIALS.map(|name| Some(setting(name)?.text())),
            account: of_role().or_else(of_list).filter(|account| is_account_id(account)),
        }
    }
}

/// The account of each instance: its own word for it, its provider's, or that of another
/// instance with the same credentials.
pub fn accounts(file: &File<'_>, default: Option<&str>) -> ByInstance<Option<String>> {
    let configuration = file.configuration.as_ref();
    let keys = file.instances.map(|_, instance| configuration?.provider_key(instance));
    let mut providers = HashMap::default();
    for (id, instance) in file.instances.iter() {
        providers.entry(keys[id]).or_insert_with(|| {
            configuration.map(|own| Provider::of(own, instance)).unwrap_or_default()
        });
    }
    // An instance's peers have its credentials: anywhere, or in its own module.
    let peers = |id: InstanceId| {
        let credentials = &providers[&keys[id]].credentials;
        [(credentials, None), (credentials, Some(&*file.instances[id].module))]
    };
    let stated = file.instances.map(|_, instance| stated_account(instance));
    // The account is `None` where the peers disagree, as they may in a state.
    let mut shared = HashMap::<_, Option<&str>>::default();
    for (id, _) in file.mapped() {
        let Some(account) = &stated[id] else { continue };
        for peers in peers(id) {
            shared.entry(peers).or_insert(Some(account)).take_if(|other| other != account);
        }
    }
    file.instances.map(|id, _| {
        let of_peers = || match peers(id).map(|peers| shared.get(&peers)) {
            [None, _] => default,
            [Some(anywhere), in_module] => anywhere.or_else(|| *in_module?),
        };
        let configured = providers[&keys[id]].account.as_deref();
        stated[id].as_deref().or(configured).or_else(of_peers).map(str::to_owned)
    })
}

/// Whether an instance's account is not known, and another of its type may be in a different one.
pub fn has_twin_elsewhere(
    file: &File<'_>,
    accounts: &ByInstance<Option<String>>,
    id: InstanceId,
) -> bool {
    let (own, Some(configuration)) = (&file.instances[id], &file.configuration) else {
        return false;
    };
    let credentials = |instance| Provider::of(configuration, instance).credentials;
    // What is destroyed has no provider in the plan. Beside one that is created, it is a renaming.
    let is_renamed =
        |old: &Instance<'_>, new: &Instance<'_>| old.after.is_none() && new.before.is_none();
    accounts[id].is_none()
        && file.mapped().any(|(_, other)| {
            other.resource_type == own.resource_type
                && credentials(other) != credentials(own)
                && !is_renamed(own, other)
                && !is_renamed(other, own)
        })
}

fn stated_account(instance: &Instance<'_>) -> Option<String> {
    let values = instance.before.as_deref().or(instance.after.as_deref())?;
    let mut candidates = Vec::new();
    if !instance.is_data
        && let Some(account) = instance.identity.and_then(|own| own.get("account_id")?.string())
    {
        candidates.push(account.into_owned());
    }
    if matches!(types::shape_of(instance), Some(Shape::Parent { .. } | Shape::Organization))
        && let Some(arn) = values.text("arn")
    {
        candidates.extend(Arn::parse(&arn).map(|arn| arn.account.to_owned()));
    }
    if instance.resource_type == "aws_caller_identity" {
        candidates.extend(values.text("account_id").map(String::from));
    }
    candidates.into_iter().find(|account| is_account_id(account))
}
