//! From a definition, an initiative or an assignment to the rules that it amounts to.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::condition::Reader;
use super::expression::symbol;
use super::formula::{Formula, Subject, Test};
use super::object::version_in_force;
use super::{Kind, Object, canonical, expression, get, items, roles, scope, text};

/// Finds a definition or an initiative by id and version.
pub type Library<'a> = &'a dyn Fn(&str, &str) -> Option<&'a Object>;
/// By name in lower case.
pub type Parameters = BTreeMap<String, Value>;

/// The effect of a definition that is not at hand.
const UNREAD_EFFECT: &str = "its effect";

/// One definition with the values that it is given.
pub struct Member<'a> {
    pub id: &'a str,
    pub version: &'a str,
    pub reference: &'a str,
    /// `None` if it is not at hand.
    pub definition: Option<&'a Object>,
    pub parameters: Parameters,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    /// In lower case, or an expression.
    pub name: String,
    /// 0 for `DoNotEnforce`, 1 for `Enroll`, 2 for `Default`.
    pub enforcement: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The resources that get the effect.
    pub condition: Formula,
    pub effect: Effect,
    /// What the effect writes or deploys, in one spelling.
    pub details: Value,
    /// The name of its definition, in lower case.
    pub definition: String,
}

impl Effect {
    /// Azure documents no ranking; this is ours.
    pub fn is_at_least(&self, other: &Self) -> bool {
        let is_stronger = matches!(
            (self.name.as_str(), other.name.as_str()),
            ("deny" | "modify" | "append", "audit") | ("deployifnotexists", "auditifnotexists")
        );
        (is_stronger || self.name == other.name) && self.enforcement >= other.enforcement
    }

    pub fn remediates(&self) -> bool {
        matches!(self.name.as_str(), "deployifnotexists" | "modify")
    }
}

impl std::fmt::Display for Effect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let spelled = ["auditIfNotExists", "deployIfNotExists", "denyAction", "addToNetworkGroup"]
            .into_iter()
            .find(|name| name.eq_ignore_ascii_case(&self.name));
        write!(
            f,
            "{}{}",
            spelled.unwrap_or(&self.name),
            [" (not enforced)", " (where enrolled)", ""][usize::from(self.enforcement.min(2))]
        )
    }
}

fn members_of(value: &Value) -> impl Iterator<Item = (String, &Value)> {
    value.as_object().into_iter().flatten().map(|(name, member)| (name.to_lowercase(), member))
}

/// The declared parameters: each with its default where `takes_default`, and otherwise as a symbol.
pub fn own_parameters(object: &Object, takes_default: &dyn Fn(&str) -> bool) -> Parameters {
    let each = members_of(object.get("parameters")).map(|(name, declaration)| {
        let default = Some(get(declaration, "defaultValue"))
            .filter(|default| !default.is_null() && takes_default(&name));
        (name.clone(), default.cloned().unwrap_or_else(|| symbol("parameters", &name)))
    });
    each.collect()
}

fn lookup(parameters: &Parameters) -> impl Fn(&str, &str) -> Option<Value> {
    move |function, name| parameters.get(name).filter(|_| function == "parameters").cloned()
}

/// The definitions that an object comes down to. `parameters` are its own; an assignment has none.
pub fn members<'a>(
    object: &'a Object,
    parameters: Parameters,
    library: Library<'a>,
) -> Vec<Member<'a>> {
    let referred = |holder: &'a Value, outer: &Parameters| {
        let (id, version) = (text(holder, "policyDefinitionId"), version_in_force(holder));
        let definition = library(id, version);
        let mut parameters =
            definition.map(|definition| own_parameters(definition, &|_| true)).unwrap_or_default();
        match get(holder, "parameters") {
            // Where all values are unknown, none falls back to its default.
            Value::String(unknown) if !unknown.is_empty() => {
                parameters.iter_mut().for_each(|(name, value)| *value = symbol("unknown", name))
            }
            given => {
                let given = members_of(given)
                    .map(|(name, entry)| (name, get(entry, "value")))
                    .filter(|(_, value)| !value.is_null());
                parameters.extend(
                    given.map(|(name, value)| (name, expression::resolve(value, &lookup(outer)))),
                );
            }
        }
        Member {
            id,
            version,
            reference: text(holder, "policyDefinitionReferenceId"),
            definition,
            parameters,
        }
    };
    match object.kind {
        Kind::Definition => vec![Member {
            id: "",
            version: "",
            reference: "",
            definition: Some(object),
            parameters,
        }],
        Kind::Initiative => items(&object.body, "policyDefinitions")
            .iter()
            .map(|member| referred(member, &parameters))
            .collect(),
        Kind::Assignment => match referred(&object.body, &parameters) {
            Member { definition: Some(initiative), parameters, .. }
                if initiative.kind == Kind::Initiative =>
            {
                members(initiative, parameters, library)
            }
            member => vec![member],
        },
        Kind::Exemption => Vec::new(),
    }
}

impl Member<'_> {
    pub fn name(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or_default()
    }

    pub fn resolve(&self, value: &Value) -> Value {
        expression::resolve(value, &lookup(&self.parameters))
    }

    pub fn then(&self) -> &Value {
        self.definition.map_or(&Value::Null, |definition| get(definition.get("policyRule"), "then"))
    }

    /// The resources that it would give `effect`.
    fn condition(&self, effect: &str) -> Result<Formula, String> {
        let Some(definition) = self.definition else {
            let parameters = canonical(&json!(self.parameters), false);
            return Ok(Formula::opaque(format!(
                "the rule of {} {}, given {parameters}",
                self.id.to_lowercase(),
                self.version
            )));
        };
        let lookup = lookup(&self.parameters);
        let reader = Reader::new(&lookup);
        let own = match get(definition.get("policyRule"), "if") {
            Value::Null => {
                return Err(format!(
                    "{} has no policyRule with an `if`; add one",
                    Some(&*definition.name)
                        .filter(|name| !name.is_empty())
                        .unwrap_or("the definition")
                ));
            }
            condition => reader.formula(condition)?,
        };
        let mode = match text(&definition.body, "mode").to_lowercase().as_str() {
            "all" => Formula::TRUE,
            "" | "indexed" => Formula::fact("the type has tags and a location"),
            other => Formula::fact(format!("it is evaluated in mode {other}")),
        };
        let details = get(self.then(), "details");
        // An effect that is not known may be one of those that look for a related resource.
        if !(effect.ends_with("ifnotexists")
            || (expression::is_expression(effect) && !get(details, "type").is_null()))
        {
            return Ok(Formula::all([own, mode]));
        }
        let [of, name, group, reach] =
            ["type", "name", "resourceGroupName", "existenceScope"].map(|name| {
                self.resolve(get(details, name)).as_str().unwrap_or_default().to_lowercase()
            });
        let is_known = matches!(reach.as_str(), "" | "resourcegroup" | "subscription");
        let place = [of.as_str(), &name, &group, if is_known { "" } else { &reach }];
        let place: Vec<_> = place.into_iter().filter(|part| !part.is_empty()).collect();
        let prefix = format!("related {}: ", place.join(" "));
        // The subscription holds all that the resource group does.
        let exists = Formula::any([
            Formula::fact(format!("{prefix}exists")),
            if reach == "subscription" {
                Formula::fact(format!("{prefix}exists in another resource group"))
            } else {
                Formula::FALSE
            },
        ]);
        // The existence condition describes the good state.
        let good = match get(details, "existenceCondition") {
            Value::Null => Formula::TRUE,
            condition => Reader { prefix: &prefix, ..reader }.formula(condition)?,
        };
        Ok(Formula::all([own, mode, Formula::all([exists, good]).negated()]))
    }

    /// Without what the condition covers, and without defaults.
    fn details(&self, effect: &str) -> Value {
        const DEFAULTS: [(&str, &str); 3] = [
            ("conflicteffect", "deny"),
            ("deploymentscope", "resourcegroup"),
            ("evaluationdelay", "pt10m"),
        ];
        let mut details = canonical(get(self.then(), "details"), false);
        // Inside the template, `parameters()` are the template's own.
        let template = details.pointer_mut("/deployment/properties/template").map(Value::take);
        let mut details = self.resolve(&details);
        if let Some(members) = details.as_object_mut() {
            for (name, default) in DEFAULTS {
                let value =
                    members.remove(name).and_then(|value| Some(value.as_str()?.to_lowercase()));
                members.extend(
                    value
                        .filter(|value| value != default)
                        .map(|value| (name.to_owned(), value.into())),
                );
            }
            members.extend(template.map(|_| {
                (
                    "template".to_owned(),
                    get(
                        get(get(get(self.then(), "details"), "deployment"), "properties"),
                        "template",
                    )
                    .clone(),
                )
            }));
            members.insert("roledefinitionids".to_owned(), json!(roles::listed(self)));
            let is_covered = |name: &str| {
                members.contains_key("type")
                    && matches!(
                        name,
                        "existencecondition"
                            | "existencescope"
                            | "type"
                            | "name"
                            | "resourcegroupname"
                    )
            };
            let is_idle = |name: &str| {
                matches!(effect, "audit" | "deny" | "auditifnotexists")
                    && matches!(
                        name,
                        "deployment" | "template" | "operations" | "roledefinitionids"
                    )
            };
            let dropped: Vec<_> = members
                .iter()
                .filter(|(name, value)| is_covered(name) || is_idle(name) || super::is_blank(value))
                .map(|(name, _)| name.clone())
                .collect();
            members.retain(|name, _| !dropped.contains(name));
            members.sort_keys();
        }
        let others =
            members_of(self.then()).filter(|(name, _)| name != "effect" && name != "details");
        json!([
            Some(details).filter(|details| !super::is_blank(details)),
            others.collect::<BTreeMap<_, _>>()
        ])
    }

    /// Each effect that it has under an assignment, with the resources that it is for.
    pub fn effects(
        &self,
        assignment: Option<&Object>,
        last_override_wins: bool,
    ) -> Vec<(Effect, Formula)> {
        let body = assignment.map_or(&Value::Null, |assignment| &assignment.body);
        let enforcement = match text(body, "enforcementMode").to_lowercase().as_str() {
            "donotenforce" => 0,
            "enroll" => 1,
            _ => 2,
        };
        let effect = |value: &Value| {
            let name = value.as_str().unwrap_or(UNREAD_EFFECT);
            Effect {
                name: if expression::is_expression(name) {
                    name.to_owned()
                } else {
                    name.to_lowercase()
                },
                enforcement,
            }
        };
        let excluded = items(body, "notScopes")
            .iter()
            .filter_map(Value::as_str)
            .map(|outer| Formula::Test(Subject::Scope, Test::Within(scope::key(outer)), false));
        let mut left = Formula::all(excluded.chain([selected(body)]));
        let mut overrides: Vec<_> =
            items(body, "overrides").iter().filter(|one| overrides_effect(one)).collect();
        if last_override_wins {
            overrides.reverse();
        }
        let mut effects = Vec::new();
        for one in overrides {
            let chosen = selectors(one, self.reference);
            effects.push((effect(get(one, "value")), Formula::all([left.clone(), chosen.clone()])));
            left = Formula::all([left, chosen.negated()]);
        }
        effects.push((effect(&self.resolve(get(self.then(), "effect"))), left));
        effects.retain(|(effect, reach)| effect.name != "disabled" && *reach != Formula::FALSE);
        effects
    }
}

pub fn overrides_effect(one: &Value) -> bool {
    matches!(text(one, "kind").to_lowercase().as_str(), "policyeffect" | "")
}

/// What an assignment's or exemption's `resourceSelectors` leave in: any one of them.
pub fn selected(body: &Value) -> Formula {
    match items(body, "resourceSelectors") {
        [] => Formula::TRUE,
        alternatives => Formula::any(alternatives.iter().map(|one| selectors(one, ""))),
    }
}

/// A subject is among some values. Used for what is not a rule's field.
pub fn among(subject: &str, values: &[Value]) -> Formula {
    let condition = json!({ "field": subject, "in": values });
    Reader::new(&|_, _| None).formula(&condition).unwrap_or_else(Formula::opaque)
}

/// All selectors of one entry must hold.
fn selectors(entry: &Value, reference: &str) -> Formula {
    Formula::all(items(entry, "selectors").iter().map(|selector| {
        let kind = text(selector, "kind").to_lowercase();
        let is_in = |values: &[Value]| match kind.as_str() {
            "policydefinitionreferenceid" => Formula::constant(values.iter().any(|value| {
                value.as_str().is_some_and(|value| value.eq_ignore_ascii_case(reference))
            })),
            "resourcelocation" => among("location", values),
            "resourcetype" => among("type", values),
            other => among(other, values),
        };
        let has_more = members_of(selector).any(|(name, value)| {
            !matches!(name.as_str(), "kind" | "in" | "notin") && !super::is_blank(value)
        });
        let lists = [
            Some(items(selector, "in")).filter(|values| !values.is_empty()).map(is_in),
            Some(items(selector, "notIn")).map(|values| {
                if values.is_empty() { Formula::TRUE } else { is_in(values).negated() }
            }),
        ];
        Formula::all(
            lists
                .into_iter()
                .flatten()
                .chain(has_more.then(|| Formula::opaque(canonical(selector, true).to_string()))),
        )
    }))
}

pub fn rules(
    members: &[Member<'_>],
    assignment: Option<&Object>,
    last_override_wins: bool,
) -> Result<Vec<Rule>, String> {
    let mut rules = Vec::new();
    for member in members {
        for (effect, reach) in member.effects(assignment, last_override_wins) {
            let condition = Formula::all([member.condition(&effect.name)?, reach]);
            rules.push(Rule {
                condition,
                details: member.details(&effect.name),
                effect,
                definition: member.name().to_lowercase(),
            });
        }
    }
    Ok(rules)
}
