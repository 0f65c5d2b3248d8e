//! A stand-in for Azure Resource Manager that inherits, filters and pages as its documents say.

use serde_json::{Value, json};

use super::http::{Reply, Request, Server};

const GROUPS: &str = "/providers/microsoft.management/managementgroups";
const AUTHORIZATION: &str = "/providers/microsoft.authorization/";

fn lower(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_lowercase()
}

struct Store {
    objects: Vec<Value>,
    page_size: usize,
}

impl Store {
    /// Each management group and subscription, with its parent.
    fn members(&self) -> impl Iterator<Item = (String, String)> {
        self.objects
            .iter()
            .filter(|object| lower(&object["type"]).starts_with("microsoft.management/"))
            .map(|object| {
                let (properties, is_group) =
                    (&object["properties"], lower(&object["type"]).ends_with("groups"));
                let id = if is_group {
                    lower(&object["id"])
                } else {
                    format!("/subscriptions/{}", lower(&object["name"]))
                };
                (
                    id,
                    lower(&properties["details"]["parent"]["id"])
                        + &lower(&properties["parent"]["id"]),
                )
            })
    }

    fn is_within(&self, inner: &str, outer: &str) -> bool {
        let has_prefix = |outer: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
        has_prefix(outer)
            || self.members().any(|(id, parent)| {
                has_prefix(&id) && !parent.is_empty() && self.is_within(&parent, outer)
            })
    }

    fn list(&self, scope: &str, collection: &str, filter: &str) -> Result<Vec<Value>, Reply> {
        if filter.is_empty()
            && scope.starts_with(GROUPS)
            && matches!(collection, "policyassignments" | "policyexemptions")
        {
            return Err(error(400, "FilterNotFound"));
        }
        let is_listed = |object: &&Value| {
            let id = lower(&object["id"]);
            let Some((own, _)) = id.split_once(&format!("{AUTHORIZATION}{collection}/")) else {
                return false;
            };
            let is_related = self.is_within(own, scope) || self.is_within(scope, own);
            match filter {
                "atExactScope()" => own == scope,
                "atScope()" => self.is_within(scope, own),
                "" => is_related,
                _ => {
                    is_related
                        && filter
                            == format!(
                                "principalId eq '{}'",
                                lower(&object["properties"]["principalId"])
                            )
                }
            }
        };
        Ok(self.objects.iter().filter(is_listed).cloned().collect())
    }

    fn answer(&self, request: &Request) -> Result<Value, Reply> {
        let target =
            percent_encoding::percent_decode_str(&request.path).decode_utf8_lossy().into_owned();
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        let (path, option) = (path.to_lowercase(), |name: &str| {
            query.split('&').rev().find_map(|pair| pair.strip_prefix(name)).unwrap_or_default()
        });
        if request.method != "GET"
            || option("api-version=").is_empty()
            || request.headers["authorization"] != "Bearer testing"
        {
            return Err(error(401, "InvalidAuthenticationToken"));
        }
        let member = |(id, parent): (String, String)| {
            let of = if id.starts_with(GROUPS) {
                "Microsoft.Management/managementGroups"
            } else {
                "/subscriptions"
            };
            json!({ "id": id, "type": of, "properties": { "parent": { "id": parent } } })
        };
        let all = match path.split_once(AUTHORIZATION) {
            Some((scope, collection)) if !collection.contains('/') => {
                self.list(scope, collection, option("$filter="))?
            }
            Some(_) => {
                return self
                    .objects
                    .iter()
                    .find(|object| lower(&object["id"]) == path)
                    .cloned()
                    .ok_or_else(|| error(404, "PolicyDefinitionNotFound"));
            }
            None => match path.strip_suffix("/descendants") {
                Some(group) => self
                    .members()
                    .filter(|(id, _)| id != group && self.is_within(id, group))
                    .map(member)
                    .collect(),
                None => {
                    self.members().filter(|(id, _)| id.starts_with(&path)).map(member).collect()
                }
            },
        };
        let start: usize = option("$skiptoken=").parse().unwrap_or(0);
        let next = (start + self.page_size < all.len()).then(|| {
            format!(
                "http://{}{}&$skiptoken={}",
                request.headers["host"],
                request.path,
                start + self.page_size
            )
        });
        Ok(json!({
            "value": all.iter().skip(start).take(self.page_size).collect::<Vec<_>>(),
            "nextLink": next,
        }))
    }
}

/// As in Azure, the message names the caller.
pub fn error(status: u16, code: &str) -> Reply {
    Reply::new(
        status,
        &[],
        json!({
            "error": {
                "code": code,
                "message": "The client 'reader@example.com' with object id '0b1ec700' cannot.",
            },
        }),
    )
}

/// Holds `objects`. The script may answer a request in its place.
pub fn start(
    objects: Vec<Value>,
    page_size: usize,
    script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static,
) -> Server {
    let store = Store { objects, page_size };
    Server::start(move |request| {
        script(request).unwrap_or_else(|| {
            store.answer(request).map_or_else(|refusal| refusal, |body| Reply::new(200, &[], body))
        })
    })
}
