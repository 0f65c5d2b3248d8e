//! From a definition, an initiative or an assignment to the definitions that it comes down to.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::effect::{Effect, Enforcement};
use super::expression::{self, symbol};
use super::formula::Formula;
use super::selectors::{selected_by, selected_resources, selects_members};
use super::{Kind, Object, entries, get, get_at, items, roles, text, texts, version};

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
    /// The resources for which this version of the definition is in force.
    reach: Formula,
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
            let (definition, reach) = (Some(object), Formula::TRUE);
            vec![Member { id: "", version: "", reference_id: "", definition, parameters, reach }]
        }
        Kind::Initiative => initiative_members(object, &parameters, None, library),
        Kind::Assignment => assignment_members(object, library),
        Kind::Exemption => Vec::new(),
    }
}

/// `pin` replaces the version that each member asks for.
fn initiative_members<'a>(
    initiative: &'a Object,
    parameters: &Parameters,
    pin: Option<&'a str>,
    library: Library<'a>,
) -> Vec<Member<'a>> {
    let entries = items(&initiative.body, "policyDefinitions").iter();
    entries.map(|entry| Member::referred_to(entry, parameters, pin, library)).collect()
}

/// An override of the version makes further members, for the resources that it selects.
fn assignment_members<'a>(assignment: &'a Object, library: Library<'a>) -> Vec<Member<'a>> {
    let at = |pin, member_pin| {
        let assigned = Member::referred_to(&assignment.body, &Parameters::new(), pin, library);
        match assigned.definition {
            Some(initiative) if initiative.kind == Kind::Initiative => {
                initiative_members(initiative, &assigned.parameters, member_pin, library)
            }
            _ => vec![assigned],
        }
    };
    let overrides: Vec<_> = version_overrides(assignment).collect();
    let mut members = Vec::new();
    // The last round is for the resources that no override selects.
    for round in 0..=overrides.len() {
        let own = overrides.get(round);
        let pin = own.map(|entry| text(entry, "value"));
        let is_for_members = own.is_some_and(|entry| selects_members(entry));
        for mut member in if is_for_members { at(None, pin) } else { at(pin, None) } {
            let selected = |entry: &&Value| selected_by(entry, member.selected_as());
            let not_earlier = overrides[..round].iter().map(|entry| selected(entry).negated());
            member.reach = Formula::all(not_earlier.chain(own.map(selected)));
            members.push(member);
        }
    }
    members
}

/// The entries of an assignment's `overrides` that pin a version. Azure's documents and its SDK
/// name their kind differently.
pub fn version_overrides(assignment: &Object) -> impl Iterator<Item = &Value> {
    items(&assignment.body, "overrides").iter().filter(|entry| {
        matches!(text(entry, "kind").to_lowercase().as_str(), "policyversion" | "definitionversion")
    })
}

/// Whether an entry of `overrides` replaces the effect, and not the version.
pub fn overrides_effect(entry: &Value) -> bool {
    matches!(text(entry, "kind").to_lowercase().as_str(), "policyeffect" | "")
}

impl<'a> Member<'a> {
    /// `holder` is an assignment or an initiative's entry, and `outer` the values that it may use.
    fn referred_to(
        holder: &'a Value,
        outer: &Parameters,
        pin: Option<&'a str>,
        library: Library<'a>,
    ) -> Self {
        let id = text(holder, "policyDefinitionId");
        let version = pin.unwrap_or_else(|| version::in_force(holder));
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
        Self { id, version, reference_id, definition, parameters, reach: Formula::TRUE }
    }

    /// The reference id that selectors see. An initiative that no source holds stands for all of its
    /// members, and has none.
    fn selected_as(&self) -> Option<&str> {
        let is_initiative = matches!(Kind::split(self.id), Some((_, Kind::Initiative, _)));
        if is_initiative { None } else { Some(self.reference_id) }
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
        let not_excluded = texts(body, "notScopes").map(|outer| Formula::within(outer).negated());
        let mut remaining =
            Formula::all(not_excluded.chain([selected_resources(body), self.reach.clone()]));
        let mut overrides: Vec<_> =
            items(body, "overrides").iter().filter(|entry| overrides_effect(entry)).collect();
        if winner == Winner::LastOverride {
            overrides.reverse();
        }
        let mut effects = Vec::new();
        for entry in overrides {
            let chosen = selected_by(entry, self.selected_as());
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
