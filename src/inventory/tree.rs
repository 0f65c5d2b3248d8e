//! The hierarchy of an AWS organization, or of Azure's management groups.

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
            other.0.into_iter().for_each(|member| self.place(member))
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
