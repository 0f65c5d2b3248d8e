//! The hierarchy of an AWS organization, or of Azure's management groups.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A root, OU or account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
}

impl Member {
    pub fn is_account(&self) -> bool {
        crate::policy::aws::arn::is_account_id(&self.id)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OrgTree(pub Vec<Member>);

impl OrgTree {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn unite(&mut self, other: Self) {
        if self.is_empty() {
            *self = other
        } else {
            for member in other.0 {
                self.place(member);
            }
        }
    }

    /// Adds a member, or what is new about one that is there.
    pub fn place(&mut self, member: Member) {
        match self.0.iter_mut().find(|held| held.id.eq_ignore_ascii_case(&member.id)) {
            Some(held) => {
                held.parent = held.parent.take().or(member.parent);
                held.name = Some(std::mem::take(&mut held.name))
                    .filter(|name| !name.is_empty())
                    .unwrap_or(member.name);
            }
            None => self.0.push(member),
        }
    }

    pub fn member(&self, id: &str) -> Option<&Member> {
        self.0.iter().find(|member| member.id == id)
    }

    /// The ids of what `id` is under, from its parent upwards, as far as the tree knows them.
    pub fn above(&self, id: &str) -> Vec<&str> {
        let parent_of = |id: &str| self.member(id)?.parent.as_deref();
        // The limit ends the walk if a hand-edited tree has a cycle.
        std::iter::successors(parent_of(id), |id| parent_of(id)).take(self.0.len()).collect()
    }

    /// Puts `id` where `other` has it, and adds the levels above it that this tree lacks.
    pub fn take_place_from(&mut self, other: &Self, id: &str) {
        for (held, new) in self.0.iter_mut().filter(|held| held.id == id).zip(other.member(id)) {
            held.clone_from(new);
        }
        for level in std::iter::once(id).chain(other.above(id)) {
            if self.member(level).is_none() {
                self.0.extend(other.member(level).cloned());
            }
        }
    }

    /// The accounts that both trees place, and that `other` has under other levels.
    pub fn moved_accounts<'a>(&'a self, other: &Self) -> Vec<&'a Member> {
        let parents: BTreeMap<_, _> =
            other.0.iter().map(|member| (&member.id, &member.parent)).collect();
        let mut moved = BTreeMap::new();
        for member in &self.0 {
            if let (Some(old), Some(Some(new))) = (&member.parent, parents.get(&member.id))
                && old != new
            {
                let accounts =
                    self.below(&member.id).into_iter().filter(|below| below.is_account());
                moved.extend(accounts.map(|account| (&account.id, account)));
            }
        }
        moved
            .into_values()
            .filter(|account| {
                parents.contains_key(&account.id)
                    && self.above(&account.id) != other.above(&account.id)
            })
            .collect()
    }

    /// `id` itself and everything below it.
    pub fn below(&self, id: &str) -> Vec<&Member> {
        let mut found: Vec<_> = self.0.iter().filter(|member| member.id == id).collect();
        let mut next = 0;
        // The length check ends the walk if a hand-edited tree has a cycle.
        while let Some(&parent) = found.get(next).filter(|_| found.len() < self.0.len()) {
            found.extend(self.0.iter().filter(|member| member.parent.as_ref() == Some(&parent.id)));
            next += 1;
        }
        found
    }
}
