//! Makes the two sides of a plan pair as a reader would pair them.

use crate::inventory::aws::{AwsInventory, Content, Target};

pub fn pair(before: &mut AwsInventory, after: &mut AwsInventory) {
    follow_replacements(before, after);
    before.judge_through_holders(after);
    after.judge_through_holders(before);
}

/// A replacement under a new name is no change in access just because its policy names it.
fn follow_replacements(before: &mut AwsInventory, after: &AwsInventory) {
    for (target, entry) in &mut before.entries {
        let Some(successor) = after.entries.get(target).filter(|successor| !successor.unnamed)
        else {
            continue;
        };
        let new = successor.arn.clone().or_else(|| target.arn(after.home.partition()));
        let is_resource =
            target.target_type.row().policy.is_some_and(|kind| kind.grants_to_principals());
        if let (Some(old), Some(new), Content::Policy(document), true) =
            (&entry.arn, new, &mut entry.content, is_resource)
            && Target::from_arn(target.target_type, old).is_some_and(|old| old.name != target.name)
        {
            let renamed = ["\"", "/"].iter().fold(document.text.to_string(), |text, end| {
                text.replace(&format!("{old}{end}"), &format!("{new}{end}"))
            });
            document.text = renamed.into();
        }
        if successor.arn.is_none()
            && entry
                .arn
                .as_ref()
                .and_then(|old| Target::from_arn(target.target_type, old))
                .is_some_and(|old| old.name != target.name)
        {
            entry.notes.extend(entry.arn.take().map(|old| format!("it replaces {old}")));
        }
    }
}
