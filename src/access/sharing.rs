//! What grants and shares add to the rules of a request, and the block of public snapshots.

use super::bucket::is_for_all;
use super::case::Case;
use super::policies::Held;
use super::shares::share_kind;
use super::weigh::Naming;
use crate::decide::aws::Predicate;
use crate::inventory::aws::{Target, TargetType};
use crate::policy::aws::Effect;

impl Case<'_> {
    /// Whether the place has a list of shares in place of a policy.
    pub fn is_shared_by_list(self) -> bool {
        self.place.target.as_ref().is_some_and(|own| share_kind(own.target_type).is_some())
    }

    /// Holds where a grant or share may allow more than its statements say. `by_identity` holds
    /// where the caller's own policies allow the request.
    pub fn may_be_shared(self, by_identity: &Predicate) -> Predicate {
        let Some(shares) = self.place.policy.iter().find(|policy| policy.is_share()) else {
            return Predicate::FALSE;
        };
        if self.is_shared_by_list() {
            let named = shares.statements().iter().map(|own| self.is_named_by(own));
            let why = "it is not known which other actions a share allows".to_owned();
            Predicate::all([by_identity.clone(), Predicate::any(named), Predicate::Unknown(why)])
        } else {
            let why =
                "whether a grant suffices for another account depends on who created the grant";
            let granted = self.says(std::slice::from_ref(shares), Effect::Allow, Naming::Role);
            granted.and(Predicate::Unknown(why.to_owned()))
        }
    }

    /// The region's block of public snapshots by name, and when it shuts the caller out.
    pub fn snapshot_block(self) -> Option<(String, Predicate)> {
        let snapshot = self.place.target.as_ref()?;
        if snapshot.target_type != TargetType::EbsSnapshot || self.caller.account() == self.owner()
        {
            return None;
        }
        let block = Target { name: "snapshots".into(), ..snapshot.as_type(TargetType::EbsBlock) };
        let name = format!("the block of public snapshots in {}", block.region.as_deref()?);
        let is_on = self.estate.has_block(&block, "block-all-sharing", &name);
        let mut statements = self.place.policy.iter().flat_map(Held::statements);
        let is_public = statements.clone().any(|own| is_for_all(own));
        let is_named = statements.any(|own| !is_for_all(own) && self.is_named_by(own).is_true());
        Some((name, is_on.and((is_public && !is_named).into())))
    }
}
