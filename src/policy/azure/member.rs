//! From a definition, an initiative or an assignment to the definitions that it comes down to.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::effect::{Effect, Enforcement};
use super::expression::{self, symbol};
use super::formula::{Formula, Subject, Test};
use super::selectors::{selected_by, selected_resources};
use super::{Kind, Object, entries, get, get_at, items, roles, scope, text, texts, version};

/// Finds a definition or an initiative by id and version.
pub type Library<'a> = &'a dyn Fn(&str, &str) -> Option<&'a Object>;
/// Parameter values, by name in lower case.
pub type Parameters = BTreeMap<String, Value>;

/// Which of two overrides that select the same resource counts. Azure does not document it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Winner {
    FirstOverride,
    LastOverride,
}

/// One definition with the values that it is given.
pub struct Member<'a> {
    pub id: &'a str,
    pub version: &'a str,
    /// The `policyDefinitionReferenceId`, by which overrides and exemptions select the member.
    pub reference_id: &'a str,
    /// `None` if no source holds the definition.
    pub definition: Option<&'a Object>,
    pub parameters: Parameters,
}

/// The parameters that an object declares. Each has its default if `takes_default` says so for its
/// name, and is otherwise a symbol that stands for every value.
pub fn own_parameters(object: &Object, takes_default: &dyn Fn(&str) -> bool) -> Parameters {
    let each = entries(object.get("parameters")).map(|(name, declaration)| {
        let name = name.to_lowercase();
        let default = get(declaration, "defaultValue");
        let value = if !default.is_null() && takes_default(&name) {
            default.clone()
        } else {
            symbol("parameters", &name)
        };
        (name, value)
    });
    each.collect()
}

pub(super) fn lookup(parameters: &Parameters) -> impl Fn(&str, &str) -> Option<Value> {
    move |function, name| match function {
        "parameters" => parameters.get(name).cloned(),
        _ => None,
    }
}

/// The members of an object. `parameters` are the object's own; an assignment has none.
pub fn members<'a>(
    object: &'a Object,
    parameters: Parameters,
    library: Library<'a>,
) -> Vec<Member<'a>> {
    match object.kind {
        Kind::Definition => {
            let definition = Some(object);
            vec![Member { id: "", version: "", reference_id: "", definition, parameters }]
        }
        Kind::Initiative => items(&object.body, "policyDefinitions")
            .iter()
            .map(|entry| Member::referred_to(entry, &parameters, library))
            .collect(),
        Kind::Assignment => {
            let assigned = Member::referred_to(&object.body, &parameters, library);
            match assigned.definition {
                Some(initiative) if initiative.kind == Kind::Initiative => {
                    members(initiative, assigned.parameters, library)
                }
                _ => vec![assigned],
            }
        }
        Kind::Exemption => Vec::new(),
    }
}

/// Whether an entry of `overrides` replaces the effect, and not the version.
pub fn overrides_effect(entry: &Value) -> bool {
    matches!(text(entry, "kind").to_lowercase().as_str(), "policyeffect" | "")
}

impl<'a> Member<'a> {
    /// `holder` is an assignment or an initiative's entry, and `outer` the values that it may use.
    fn referred_to(holder: &'a Value, outer: &Parameters, library: Library<'a>) -> Self {
        let (id, version) = (text(holder, "policyDefinitionId"), version::in_force(holder));
        let definition = library(id, version);
        let mut parameters =
            definition.map(|definition| own_parameters(definition, &|_| true)).unwrap_or_default();
        // A string stands for values that are all unknown, so none falls back to its default.
        if !text(holder, "parameters").is_empty() {
            for (name, value) in &mut parameters {
                *value = symbol("unknown", name);
            }
        }
        for (name, entry) in entries(get(holder, "parameters")) {
            let value = get(entry, "value");
            if !value.is_null() {
                parameters.insert(name.to_lowercase(), expression::resolve(value, &lookup(outer)));
            }
        }
        let reference_id = text(holder, "policyDefinitionReferenceId");
        Self { id, version, reference_id, definition, parameters }
    }

    /// The name of the member's definition.
    pub fn name(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or_default()
    }

    /// Evaluates the expressions in `value` with the member's parameters.
    pub fn resolve(&self, value: &Value) -> Value {
        expression::resolve(value, &lookup(&self.parameters))
    }

    /// The `then` of the definition's rule.
    pub fn then(&self) -> &Value {
        self.definition.map_or(&Value::Null, |definition| get(definition.get("policyRule"), "then"))
    }

    /// The GUIDs of the roles that the definition lists for remediation.
    pub fn listed_roles(&self) -> BTreeSet<String> {
        let ids = self.resolve(get_at(self.then(), &["details", "roleDefinitionIds"]));
        ids.as_array().into_iter().flatten().filter_map(Value::as_str).map(roles::guid).collect()
    }

    /// Each effect that the member has under an assignment, with the resources that it applies to.
    pub fn effects(&self, assignment: Option<&Object>, winner: Winner) -> Vec<(Effect, Formula)> {
        let body = assignment.map_or(&Value::Null, |assignment| &assignment.body);
        let enforcement = Enforcement::parse(text(body, "enforcementMode"));
        let not_excluded = texts(body, "notScopes")
            .map(|outer| Formula::Test(Subject::Scope, Test::Within(scope::key(outer)), false));
        let mut remaining = Formula::all(not_excluded.chain([selected_resources(body)]));
        let mut overrides: Vec<_> =
            items(body, "overrides").iter().filter(|entry| overrides_effect(entry)).collect();
        if winner == Winner::LastOverride {
            overrides.reverse();
        }
        let mut effects = Vec::new();
        for entry in overrides {
            let chosen = selected_by(entry, self.reference_id);
            let effect = Effect::new(get(entry, "value"), enforcement);
            effects.push((effect, Formula::all([remaining.clone(), chosen.clone()])));
            remaining = Formula::all([remaining, chosen.negated()]);
        }
        let own = Effect::new(&self.resolve(get(self.then(), "effect")), enforcement);
        effects.push((own, remaining));
        effects.retain(|(effect, reach)| effect.name != "disabled" && *reach != Formula::FALSE);
        effects
    }
}
