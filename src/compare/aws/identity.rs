//! Roles, users and groups, judged by all that they can do.

use super::context::Context;
use super::gather::{add_built_in_policies, gather};
use super::judge::judge;
use super::link::{Link, LinkKind};
use super::side::Side;
use crate::compare::comparison::Comparison;
use crate::inventory::aws::organization::FULL_ACCESS_SCP;
use crate::inventory::aws::{Content, Document, Identity};
use crate::policy::aws::Scope;
use crate::util::{Pair, Which};

/// `None` is an identity that does not exist.
pub fn compare_identity(
    cx: &Context<'_>,
    pair: Pair<Option<&Identity>>,
    scope: &Scope,
) -> Comparison {
    let mut sides = with_administrator_access(Which::BOTH.map(|which| gather(cx, which, pair)));
    for side in &mut sides {
        add_built_in_policies(cx, side);
    }
    judge(cx, sides.each_ref(), scope)
}

/// AdministratorAccess allows everything and denies nothing, so where the first side already has
/// it, its text is not needed.
fn with_administrator_access(mut sides: Pair<Side>) -> Pair<Side> {
    const NAME: &str = "AdministratorAccess";
    let is_administrator =
        |link: &Link| link.kind == LinkKind::Managed && link.aws_managed.as_deref() == Some(NAME);
    if sides[Which::First].unread.iter().any(is_administrator) {
        let content = Content::Policy(Document::new(FULL_ACCESS_SCP, NAME));
        for side in &mut sides {
            for link in side.unread.extract_if(.., is_administrator).collect::<Vec<_>>() {
                side.add(Some(link), &content, None);
            }
        }
    }
    sides
}
