//! Walks through the resources of a template, with its loops, conditions and nested deployments.

use std::cell::Cell;

use serde_json::{Value, json};

use super::evaluator::{Evaluator, Loops, MAX_DEPTH};
use super::output::{Output, Resource, depends_on_rest_of_template, is_unsettled};
use crate::policy::azure::strings::any_string;
use crate::policy::azure::{entries, get, items, scope, text, texts};
use crate::source::azure::Edition;

pub struct Deployment<'a> {
    values: Evaluator<'a>,
    /// What is open about whether and where the deployment takes place.
    open_terms: Vec<String>,
    /// Whether it is open if the deployment takes place.
    is_tentative: bool,
}

/// Where a resource goes.
enum Target {
    /// The scope's id. It is empty if the scope of the whole deployment is not known.
    Known(String),
    /// The template says where, but only in relation to a deployment whose scope is not known.
    Relative(String),
    /// An open expression says where.
    Open(String),
}

impl<'a> Deployment<'a> {
    pub fn new(
        template: &'a Value,
        arguments: Value,
        scope: &str,
        edition: Edition,
        bytes_left: &'a Cell<usize>,
    ) -> Self {
        let values = Evaluator::new(template, arguments, scope, edition, bytes_left);
        Self { values, open_terms: Vec::new(), is_tentative: false }
    }

    /// Deploys the resources of `holder`, which are in a list, or by symbolic name.
    pub fn deploy(&self, holder: &Value, loops: Loops<'_>, output: &mut Output<'_>) {
        let by_name = entries(get(holder, "resources")).map(|(_, resource)| resource);
        for resource in items(holder, "resources").iter().chain(by_name) {
            // The resources inside another are deployed whatever its condition says.
            self.deploy(resource, loops, output);
            let copy = get(resource, "copy");
            let Some(count) = self.values.count(copy, loops) else {
                let open_count = self.values.evaluate(get(copy, "count"), loops);
                self.deploy_one(resource, &open_count, loops, output);
                continue;
            };
            for index in 0..count {
                let own = [(text(copy, "name").to_owned(), index), (String::new(), index)];
                self.deploy_one(resource, &Value::Null, &[loops, &own].concat(), output);
            }
        }
    }

    /// `open_count` is that of a loop which cannot be written out, and else null.
    fn deploy_one(
        &self,
        resource: &Value,
        open_count: &Value,
        loops: Loops<'_>,
        output: &mut Output<'_>,
    ) {
        let member = |name| self.values.evaluate(get(resource, name), loops);
        let condition = member("condition");
        if condition == false || get(resource, "existing") == true || self.values.is_exhausted() {
            return;
        }
        let (mut open_terms, mut is_tentative) = (self.open_terms.clone(), self.is_tentative);
        for (what, value) in [("the condition", &condition), ("the count", open_count)] {
            if value.is_string() || value.is_number() {
                open_terms.push(format!("{what} {value}"));
                is_tentative = true;
            }
        }
        let placing = ["scope", "subscriptionId", "resourceGroup"].map(member);
        let mut deciding = placing.iter().chain([&condition, open_count]);
        if deciding.any(|value| any_string(value, &depends_on_rest_of_template)) {
            let digest = &output.digest;
            open_terms.push(format!("its place, which depends on the rest of template {digest}"));
        }
        let target = self.target(&placing);
        is_tentative |= matches!(target, Target::Open(_));
        let scope = match target {
            Target::Known(id) => id,
            Target::Relative(written) | Target::Open(written) => {
                open_terms.push(format!("the scope {written}"));
                String::new()
            }
        };
        let (resource_type, properties) = (text(resource, "type"), get(resource, "properties"));
        let nested = get(properties, "template");
        if resource_type.eq_ignore_ascii_case("Microsoft.Resources/deployments")
            && nested.is_object()
            && self.values.depth() < MAX_DEPTH
        {
            // Unless it says otherwise, a nested template uses the outer one's parameters.
            let options = get(properties, "expressionEvaluationOptions");
            let (values, loops) = if text(options, "scope").eq_ignore_ascii_case("inner") {
                let arguments = self.values.evaluate(get(properties, "parameters"), loops);
                (self.values.of_inner_template(nested, arguments, &scope), &[][..])
            } else {
                (self.values.at_scope(&scope), loops)
            };
            return Deployment { values, open_terms, is_tentative }.deploy(nested, loops, output);
        }
        let mut value = json!({ "type": resource_type });
        if resource_type.to_lowercase().starts_with("microsoft.authorization/") {
            for name in ["name", "location", "identity", "properties"] {
                value[name] = member(name);
            }
        }
        // Where the deployment's scope is not known, the ids of that and of all above it are empty.
        if texts(&value["properties"], "notScopes").any(str::is_empty) {
            open_terms.push(format!("the excluded scopes {}", get(properties, "notScopes")));
        }
        is_tentative |= is_unsettled(&value["name"]);
        output.add(Resource { value, scope, open_terms, is_tentative });
    }

    /// `given` is the resource's `scope`, `subscriptionId` and `resourceGroup`.
    fn target(&self, given: &[Value; 3]) -> Target {
        let written = given.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
        if given.iter().any(is_unsettled) {
            return Target::Open(written);
        }
        let own = self.values.scope();
        let own_key = scope::key(own);
        let [named, subscription, group] = given.each_ref().map(Value::as_str);
        Target::Known(match (named, group) {
            (Some(id), _) if id.starts_with('/') || id.is_empty() => {
                id.trim_end_matches('/').to_owned()
            }
            (Some(group), _) if group.starts_with("Microsoft.Management/") => {
                format!("/providers/{group}")
            }
            (Some(_), _) if own.is_empty() => return Target::Relative(written),
            (Some(resource), _) => format!("{own}/providers/{resource}"),
            (None, Some(group)) => match subscription.or(scope::subscription(&own_key)) {
                Some(id) => format!("/subscriptions/{id}/resourceGroups/{group}"),
                None => return Target::Relative(written),
            },
            (None, None) => subscription.map_or_else(|| own.to_owned(), scope::of_subscription),
        })
    }
}
