//! Azure roles: their ids, their names, and the actions that they allow.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::formula::{Formula, Subject, Test, Token};
use super::{get, items, properties, scope, text, texts};

/// Written by `scripts/update_azure_roles.py`, which describes its columns. The roles are those
/// that Azure listed on 16 May 2025, in a reply that the Azure CLI's tests recorded (MIT).
const BUILT_IN_TABLE: &str = include_str!("built_in.tsv");

/// Azure keeps operations on resources apart from operations on the data in them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    Control,
    Data,
}

impl Plane {
    /// What a role definition calls the plane's allowed actions, and its exceptions.
    fn lists(self) -> [&'static str; 2] {
        match self {
            Self::Control => ["actions", "notActions"],
            Self::Data => ["dataActions", "notDataActions"],
        }
    }
}

/// Some actions of one plane: those that match a pattern of `allowed` and none of `excepted`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permission {
    pub plane: Plane,
    pub allowed: Vec<String>,
    pub excepted: Vec<String>,
    /// Whether a condition, which poldrift does not evaluate, limits the permission.
    pub is_conditional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Role {
    /// In lower case. It is empty for a custom role that Azure has not yet given one.
    pub guid: String,
    pub name: String,
    /// `None` if a plan leaves them unknown until the apply.
    pub permissions: Option<Vec<Permission>>,
    /// The keys of the scopes where the role can be granted.
    pub assignable_scopes: Vec<String>,
}

/// The GUID in a role's id. Read under a subscription, the id gains a prefix, so only its end counts.
pub fn guid(id: &str) -> String {
    scope::name(id).to_lowercase()
}

/// The built-in role with this GUID or name.
pub fn built_in(guid_or_name: &str) -> Option<&'static Role> {
    static ROLES: LazyLock<Vec<Role>> = LazyLock::new(read_table);
    ROLES.iter().find(|role| role.is_called(guid_or_name))
}

fn read_table() -> Vec<Role> {
    let rows: Vec<Vec<_>> = BUILT_IN_TABLE.lines().map(|line| line.split('\t').collect()).collect();
    let each = rows.chunk_by(|a, b| a[0] == b[0]).map(|blocks| Role {
        guid: blocks[0][0].to_owned(),
        name: blocks[0][1].to_owned(),
        permissions: blocks
            .iter()
            .map(|row| table_block(row))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.concat()),
        assignable_scopes: vec![String::new()],
    });
    each.collect()
}

fn table_block(row: &[&str]) -> Option<[Permission; 2]> {
    let [_, _, actions, not_actions, data, not_data, condition] = *row else { return None };
    let patterns = |column: &str| column.split_whitespace().map(str::to_owned).collect();
    let permission = |plane, allowed, excepted| Permission {
        plane,
        allowed: patterns(allowed),
        excepted: patterns(excepted),
        is_conditional: condition == "conditional",
    };
    Some([
        permission(Plane::Control, actions, not_actions),
        permission(Plane::Data, data, not_data),
    ])
}

impl Role {
    /// Reads a role definition as ARM, the Azure CLI or PowerShell gives it.
    pub fn read(value: &Value) -> Option<Self> {
        let properties = properties(value);
        // PowerShell, and the file that `az role definition create` takes, have one block and no list.
        let (blocks, name) = match get(properties, "permissions") {
            Value::Array(blocks) if get(properties, "roleName").is_null() => {
                (&blocks[..], text(properties, "name"))
            }
            Value::Array(blocks) => (&blocks[..], text(properties, "roleName")),
            _ if get(properties, "actions").is_array() => {
                (std::slice::from_ref(properties), text(properties, "name"))
            }
            _ => return None,
        };
        if name.is_empty() && items(properties, "assignableScopes").is_empty() {
            return None;
        }
        let mut permissions = Vec::new();
        for block in blocks {
            for plane in [Plane::Control, Plane::Data] {
                let [allowed, excepted] = plane.lists();
                let patterns =
                    |list| texts(block, list).map(|pattern| pattern.trim().to_owned()).collect();
                let is_conditional = !text(block, "condition").is_empty();
                permissions.push(Permission {
                    plane,
                    allowed: patterns(allowed),
                    excepted: patterns(excepted),
                    is_conditional,
                });
            }
        }
        Some(Self {
            guid: match (text(value, "id"), text(value, "name")) {
                ("", name) if scope::is_guid(name) => guid(name),
                (id, _) => guid(id),
            },
            name: name.to_owned(),
            permissions: Some(permissions),
            assignable_scopes: texts(properties, "assignableScopes").map(scope::key).collect(),
        })
    }

    /// The role in ARM's shape.
    pub fn to_json(&self) -> Value {
        let blocks = self.permissions.iter().flatten().filter(|one| !one.allowed.is_empty());
        let blocks = blocks.map(|one| {
            let [allowed, excepted] = one.plane.lists();
            let mut block = json!({ allowed: one.allowed, excepted: one.excepted });
            if one.is_conditional {
                block["condition"] = "(not kept)".into();
            }
            block
        });
        let scopes =
            self.assignable_scopes.iter().map(|key| if key.is_empty() { "/" } else { key });
        json!({
            "id": format!("/providers/Microsoft.Authorization/roleDefinitions/{}", self.guid),
            "properties": {
                "roleName": self.name,
                "type": if self.assignable_scopes == [""] { "BuiltInRole" } else { "CustomRole" },
                "permissions": blocks.collect::<Value>(),
                "assignableScopes": scopes.collect::<Value>(),
            },
        })
    }

    pub fn is_called(&self, guid_or_name: &str) -> bool {
        [&self.guid, &self.name]
            .iter()
            .any(|own| !own.is_empty() && own.eq_ignore_ascii_case(guid_or_name))
    }
}

/// The subject of the formulas that [`matching`] makes.
pub fn action_subject() -> Subject {
    Subject::One("action".to_owned())
}

/// The formula for the actions that match any of these patterns.
pub fn matching<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Formula {
    Formula::any(patterns.into_iter().map(|pattern| {
        Formula::Test(action_subject(), Test::Pattern(Token::glob(&pattern.to_lowercase())), true)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_table_is_a_whole_block() {
        for line in BUILT_IN_TABLE.lines() {
            let columns: Vec<_> = line.split('\t').collect();
            assert!(scope::is_guid(columns[0]) && columns.len() == 7, "{line}");
        }
        assert_eq!(built_in("owner"), built_in("8e3af657-a8ff-443c-a75c-2fe8c4bcb635"));
        assert_eq!(built_in("Owner").unwrap().permissions.as_ref().unwrap()[0].allowed, ["*"]);
    }
}
