//! The `admin` tag: actions that manage permissions, pass a role or take over an identity.

use super::asker::Question;
use crate::decide::aws::action_groups::{ActionGroup, NamedAction};
use crate::policy::aws::{Matcher, Pattern};

pub struct Admin;

impl Question for Admin {
    fn concerns(&self, group: &ActionGroup<'_>) -> bool {
        let anchor = group.anchor.statement;
        let mut broad = anchor.broad_actions().iter().filter_map(Matcher::pattern);
        let every_action = broad.any(Pattern::is_everything)
            && !anchor.action.negated
            && group.is_open_to_all_services();
        every_action || group.named_actions().iter().any(NamedAction::is_admin)
    }

    fn accepts(&self, action: &NamedAction<'_>) -> bool {
        action.is_admin()
    }

    fn is_restricted(&self) -> bool {
        false
    }
}
