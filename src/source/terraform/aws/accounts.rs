//! Which account each resource is in.

use std::borrow::Cow;

use foldhash::HashMap;

use super::types;
use super::types::Shape;
use crate::policy::aws::arn::{Arn, is_account_id};
use crate::source::terraform::plan::file::{File, Instance};

/// The provider settings that decide which account it reaches.
const CREDENTIALS: [&str; 5] = [
    "profile",
    "assume_role",
    "assume_role_with_web_identity",
    "access_key",
    "allowed_account_ids",
];

/// The resources with these credential settings: everywhere, or in one module.
type Circle<'a> = (&'a [Option<&'a str>], Option<&'a str>);

/// The account of each instance: its own word for it, or that of another with the same credentials.
pub fn accounts(file: &File<'_>, default: Option<&str>) -> Vec<Option<String>> {
    let setting = |instance, name| file.configuration.as_ref()?.provider_setting(instance, name);
    let credentials: Vec<_> = file
        .instances
        .iter()
        .map(|instance| {
            file.configuration
                .as_ref()
                .and_then(|configuration| configuration.provider_key(instance))
        })
        .collect();
    let mut signatures: HashMap<Option<&str>, (Vec<_>, Option<String>)> = HashMap::default();
    for (instance, key) in file.instances.iter().zip(&credentials) {
        signatures.entry(*key).or_insert_with(|| {
            let constant = |expression| file.configuration.as_ref()?.constant(expression);
            let of_role = || {
                let role = setting(instance, "assume_role")?.items()?.last()?.get("role_arn")?;
                Some(Arn::parse(&constant(role)?.string()?)?.account.to_owned())
            };
            let of_list = || match constant(setting(instance, "allowed_account_ids")?)?.items()?[..]
            {
                [only] => only.scalar().map(String::from),
                _ => None,
            };
            let signature = CREDENTIALS
                .iter()
                .map(|name| setting(instance, name).map(|expression| expression.text()))
                .collect();
            (signature, of_role().or_else(of_list).filter(|account| is_account_id(account)))
        });
    }
    let stated: Vec<_> = file.instances.iter().map(stated_account).collect();
    // `None` where resources with the same credentials disagree, as they may in a state. Then
    // those in the same module are asked.
    let mut shared: HashMap<Circle<'_>, Option<&str>> = HashMap::default();
    let circles = |index: usize| {
        let signature = &signatures[&credentials[index]].0[..];
        [(signature, None), (signature, Some(&*file.instances[index].module))]
    };
    for (index, account) in stated.iter().enumerate() {
        let Some(account) = account else { continue };
        for circle in circles(index) {
            shared.entry(circle).or_insert(Some(account)).take_if(|other| other != account);
        }
    }
    let each = stated.iter().enumerate().map(|(index, account)| {
        let of_others = || match circles(index).map(|circle| shared.get(&circle)) {
            [None, _] => default,
            [Some(everywhere), in_module] => everywhere.or_else(|| *in_module?),
        };
        let configured = &signatures[&credentials[index]].1;
        account.as_deref().or(configured.as_deref()).or_else(of_others).map(str::to_owned)
    });
    each.collect()
}

fn stated_account(instance: &Instance<'_>) -> Option<String> {
    let values = instance.before.as_deref().or(instance.after.as_deref())?;
    let is_parent = !instance.is_data
        && matches!(types::shape(&instance.of), Some(Shape::Parent { .. } | Shape::Organization));
    let of_arn = || {
        Some(Cow::Owned(Arn::parse(&values.text("arn").filter(|_| is_parent)?)?.account.to_owned()))
    };
    let of_caller = || values.text("account_id").filter(|_| instance.of == "aws_caller_identity");
    let mut accounts =
        [instance.account.clone().filter(|_| !instance.is_data), of_arn(), of_caller()]
            .into_iter()
            .flatten();
    accounts.find(|account| is_account_id(account)).map(String::from)
}
