//! Seeded property tests: the comparator against brute force through the plain evaluator.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Options, decide};
use crate::policy::aws::{
    ContextValue, Key, Kind, Layer, Outcome, Policy, Principal, Request, Ruleset, Scope,
};
use crate::verdict::Status;

const OWNER: &str = "111111111111";
const PRINCIPALS: [&str; 5] = [
    "*",
    OWNER,
    "arn:aws:iam::111111111111:role/a",
    "222222222222",
    "arn:aws:iam::222222222222:role/a",
];
const ACTIONS: [&str; 6] = ["*", "x:a", "x:a*", "x:*b", "x:ab", "x:?"];
const RESOURCES: [&str; 5] =
    ["*", "arn:aws:x:::a", "arn:aws:x:::a*", "arn:aws:x:::*b", "arn:aws:x:::ab"];

/// A key, the operators and values that policies use with it, and request values that tell all of
/// those apart.
type Dimension = (
    &'static str,
    &'static [&'static str],
    &'static [&'static str],
    &'static [&'static [&'static str]],
);

const DIMENSIONS: [Dimension; 7] = [
    (
        "aws:PrincipalTag/t",
        &[
            "StringEquals",
            "StringNotEquals",
            "StringLike",
            "StringNotLike",
            "StringEqualsIgnoreCase",
            "StringNotEqualsIgnoreCase",
        ],
        &["a", "A", "a*", "b"],
        &[&["a"], &["A"], &["a*"], &["A*"], &["ax"], &["b"], &["B"], &["z"]],
    ),
    (
        "s3:max-keys",
        &[
            "NumericEquals",
            "NumericNotEquals",
            "NumericLessThan",
            "NumericLessThanEquals",
            "NumericGreaterThan",
            "NumericGreaterThanEquals",
        ],
        &["10", "20"],
        &[&["5"], &["10"], &["15"], &["20"], &["25"]],
    ),
    (
        "aws:CurrentTime",
        &["DateEquals", "DateNotEquals", "DateLessThan", "DateGreaterThanEquals"],
        &["2030-01-01T00:00:00Z", "1893456000", "2031-01-01T01:00:00+01:00"],
        &[
            &["2029-01-01T00:00:00Z"],
            &["2030-01-01T00:00:00Z"],
            &["2030-06-01T00:00:00Z"],
            &["2031-01-01T00:00:00Z"],
            &["2032-01-01T00:00:00Z"],
        ],
    ),
    (
        "aws:SourceIp",
        &["IpAddress", "NotIpAddress"],
        &["10.0.0.0/8", "10.0.0.0/9", "10.128.0.0/9", "2001:db8::/32"],
        &[&["10.0.0.1"], &["10.200.0.1"], &["11.0.0.1"], &["2001:db8::1"]],
    ),
    ("aws:SecureTransport", &["Bool", "Null"], &["true", "false"], &[&["true"], &["false"]]),
    (
        "aws:SourceArn",
        &["ArnLike", "ArnEquals", "ArnNotLike"],
        &["arn:aws:x:*:1:a", "arn:aws:x:r:1:*"],
        &[&["arn:aws:x:r:1:a"], &["arn:aws:x:s:1:a"], &["arn:aws:x:r:1:b"], &["arn:aws:x:s:1:b"]],
    ),
    (
        "aws:TagKeys",
        &[
            "ForAllValues:StringEquals",
            "ForAnyValue:StringEquals",
            "ForAllValues:StringNotEquals",
            "ForAnyValue:StringNotEquals",
        ],
        &["a", "b"],
        &[&["a"], &["b"], &["z"], &["a", "b"], &["a", "z"], &["b", "z"], &["a", "b", "z"]],
    ),
];

type Edit = Box<dyn Fn(&mut Request)>;

struct World {
    rng: Rng,
    dimensions: [Dimension; 2],
    has_principals: bool,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut dimensions = DIMENSIONS;
        rng.shuffle(&mut dimensions);
        Self { has_principals: rng.bool(), rng, dimensions: [dimensions[0], dimensions[1]] }
    }

    fn some(&mut self, options: &[&str]) -> Value {
        (0..self.rng.usize(1..=2)).map(|_| options[self.rng.usize(..options.len())]).collect()
    }

    fn statement(&mut self) -> Value {
        let effect = if self.rng.usize(..3) == 0 { "Deny" } else { "Allow" };
        let mut statement = json!({ "Effect": effect });
        for (name, options) in [("Action", &ACTIONS[..]), ("Resource", &RESOURCES)] {
            let name =
                if self.rng.usize(..5) == 0 { format!("Not{name}") } else { name.to_owned() };
            statement[name] = self.some(options);
        }
        if self.has_principals {
            let name = if effect == "Deny" && self.rng.usize(..4) == 0 {
                "NotPrincipal"
            } else {
                "Principal"
            };
            statement[name] = json!({ "AWS": self.some(&PRINCIPALS) });
        }
        for _ in 0..self.rng.usize(..3) {
            let (key, operators, values, _) = self.dimensions[self.rng.usize(..2)];
            let operator = operators[self.rng.usize(..operators.len())];
            let suffix = if operator != "Null"
                && !operator.starts_with("ForAny")
                && self.rng.usize(..4) == 0
            {
                "IfExists"
            } else {
                ""
            };
            statement["Condition"][format!("{operator}{suffix}")][key] = self.some(values);
        }
        statement
    }

    fn statements(&mut self) -> Vec<Value> {
        (0..self.rng.usize(1..=3)).map(|_| self.statement()).collect()
    }

    /// Mostly a small edit, since unrelated policies are nearly always incomparable.
    fn edited(&mut self, mut statements: Vec<Value>) -> Vec<Value> {
        let (place, fresh) = (self.rng.usize(..statements.len()), self.statement());
        match self.rng.usize(..4) {
            0 => statements.push(fresh),
            1 => statements[place] = fresh,
            2 => {
                statements[place]["Condition"] =
                    fresh.get("Condition").cloned().unwrap_or(json!({}))
            }
            _ => statements = self.statements(),
        }
        statements
    }

    fn requests(&self) -> Vec<Request> {
        let callers = [
            "*",
            OWNER,
            PRINCIPALS[2],
            "arn:aws:iam::111111111111:role/z",
            PRINCIPALS[3],
            PRINCIPALS[4],
            "arn:aws:iam::222222222222:role/z",
        ];
        let sessions = [
            "arn:aws:sts::111111111111:assumed-role/a/s",
            "arn:aws:sts::222222222222:assumed-role/a/s",
        ];
        let blank = |caller| Request {
            principal: Principal::caller(caller),
            action: String::new(),
            resource: String::new(),
            context: Default::default(),
        };
        let mut requests: Vec<_> = callers
            .into_iter()
            .chain(sessions)
            .take(if self.has_principals { 9 } else { 1 })
            .map(blank)
            .collect();
        let mut multiply = |edits: Vec<Edit>| {
            let copies = requests
                .iter()
                .flat_map(|request| edits.iter().map(move |edit| (request.clone(), edit)));
            requests = copies.map(|(mut request, edit)| (edit(&mut request), request).1).collect();
        };
        let actions = ["x:a", "x:b", "x:z", "x:ab", "x:az", "x:zb", "x:azb", "y:z"];
        multiply(
            actions
                .map(|action| {
                    Box::new(move |request: &mut Request| request.action = action.to_owned()) as _
                })
                .into(),
        );
        let resources = ["a", "ab", "az", "zb", "azb", "z"];
        multiply(
            resources
                .map(|name| {
                    Box::new(move |request: &mut Request| {
                        request.resource = format!("arn:aws:x:::{name}")
                    }) as _
                })
                .into(),
        );
        for (key, _, _, values) in self.dimensions {
            let set = |values: &'static [&str]| {
                let value =
                    ContextValue::Many(values.iter().map(|&value| value.to_owned()).collect());
                Box::new(move |request: &mut Request| {
                    drop(request.context.insert(Key::new(key), value.clone()))
                }) as _
            };
            multiply(values.iter().copied().chain([&[][..]]).map(set).collect());
        }
        requests
    }

    /// The same meaning in other words.
    fn respelled(&mut self, statements: &[Value]) -> Vec<Value> {
        let mut respelled = Vec::new();
        for statement in statements {
            let halved =
                statement.to_string().replace(r#""10.0.0.0/8""#, r#""10.0.0.0/9","10.128.0.0/9""#);
            let mut statement: Value = serde_json::from_str(
                &halved
                    .replace("x:a\"", "X:A\"")
                    .replace("arn:aws:X:A", "arn:aws:x:a")
                    .replace("aws:Source", "AWS:source"),
            )
            .unwrap();
            for name in ["Action", "NotAction"] {
                if let Some(list) = statement
                    .get_mut(name)
                    .and_then(Value::as_array_mut)
                    .filter(|list| list.contains(&json!("x:a*")))
                {
                    list.push("x:abc*".into());
                }
            }
            match statement
                .get(["Action", "Resource"][self.rng.usize(..2)])
                .map(|_| if statement.get("Action").is_some() { "Action" } else { "Resource" })
            {
                Some(name) => {
                    respelled.extend(statement[name].as_array().unwrap().iter().map(|entry| {
                        let mut part = statement.clone();
                        part[name] = entry.clone();
                        part
                    }))
                }
                None => respelled.push(statement),
            }
        }
        self.rng.shuffle(&mut respelled);
        respelled
    }
}

fn parse(statements: &[Value]) -> Policy {
    Policy::parse(&json!({ "Version": "2012-10-17", "Statement": statements }).to_string(), None)
        .unwrap()
}

fn scope() -> Scope {
    Scope::new(None::<Kind>, None, Some(OWNER))
}

fn outcome(policy: &Ruleset<'_>, request: &Request, scope: &Scope, grants_only: bool) -> Outcome {
    let (lowest, highest) = policy.evaluate(request, scope).into_inner();
    assert_eq!(lowest, highest, "{request:?}");
    if grants_only { lowest.max(Outcome::None) } else { lowest }
}

/// Also replays every witness.
fn verdict(first: &Ruleset<'_>, second: &Ruleset<'_>, grants_only: bool) -> Status {
    let scope = scope();
    let decision = decide(first, second, &scope, Options { grants_only, ..Options::default() });
    for (excess, lower, higher) in
        [(&decision.wider, first, second), (&decision.narrower, second, first)]
    {
        for proof in &excess.proofs {
            let [lower, higher] =
                [lower, higher].map(|side| outcome(side, &proof.request, &scope, grants_only));
            assert!(lower < higher, "{:?} does not replay", proof.request);
        }
    }
    decision.status()
}

fn expected(gains: bool, loses: bool) -> Status {
    match (gains, loses) {
        (false, false) => Status::Equivalent,
        (true, false) => Status::Wider,
        (false, true) => Status::Narrower,
        (true, true) => Status::Incomparable,
    }
}

fn rounds(usual: u64) -> u64 {
    std::env::var("POLDRIFT_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

#[test]
fn verdicts_equal_brute_force_and_mirror() {
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..rounds(60) {
        let mut world = World::new(seed);
        let first = world.statements();
        let second = world.edited(first.clone());
        let (grants_only, boundary) =
            (seed % 3 == 0, (seed % 5 == 0 && !world.has_principals).then(|| world.statements()));
        let (policies, bound) =
            ([&first, &second].map(|statements| parse(statements)), boundary.as_deref().map(parse));
        let [old, mut new] = policies.each_ref().map(Ruleset::of);
        new.limits.extend(bound.as_ref().map(|policy| Layer::new(&policy.statements)));
        let (scope, mut gains, mut loses) = (scope(), false, false);
        for request in world.requests() {
            let [old, new] = [&old, &new].map(|side| outcome(side, &request, &scope, grants_only));
            (gains, loses) = (gains || new > old, loses || new < old);
            if gains && loses {
                break;
            }
        }
        let facts = format!(
            "seed {seed}: {} against {} within {}",
            json!(first),
            json!(second),
            json!(boundary)
        );
        assert_eq!(verdict(&old, &new, grants_only), expected(gains, loses), "{facts}");
        assert_eq!(verdict(&new, &old, grants_only), expected(loses, gains), "{facts}");
        seen.insert(expected(gains, loses));
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn several_limits_and_scoped_layers_equal_brute_force() {
    let queue = Scope::new(None, Some("arn:aws:sqs:r:111111111111:a"), None);
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..rounds(48) {
        let mut rng = Rng::with_seed(seed);
        let mut statement = || {
            let actions = ["*", "*", "sqs:*", "sqs:a", "x:a", "x:*"];
            let resources = ["*", "*", "arn:aws:sqs:r:111111111111:a", "arn:aws:x:::a"];
            json!({
                "Effect": if rng.usize(..5) == 0 { "Deny" } else { "Allow" },
                "Action": actions[rng.usize(..actions.len())],
                "Resource": resources[rng.usize(..resources.len())],
            })
        };
        let policies = [(); 5].map(|()| parse(&[statement(), statement()]));
        let mut layers = |count: usize| -> Vec<Layer<'_>> {
            let mut layer = || Layer {
                scope: if rng.usize(..3) == 0 { Some(&queue) } else { None },
                ..Layer::new(&policies[rng.usize(..policies.len())].statements)
            };
            (0..count).map(|_| layer()).collect()
        };
        let old = Ruleset { grants: layers(2), limits: layers(seed as usize % 4) };
        let new = Ruleset { grants: layers(2), limits: layers(seed as usize / 4 % 4) };
        let grants_only = seed % 3 == 0;
        let (mut gains, mut loses) = (false, false);
        for action in ["sqs:a", "sqs:z", "x:a", "x:z", "y:z"] {
            for resource in ["arn:aws:sqs:r:111111111111:a", "arn:aws:x:::a", "arn:aws:x:::z"] {
                let request = Request {
                    principal: Principal::Anyone,
                    action: action.to_owned(),
                    resource: resource.to_owned(),
                    context: Default::default(),
                };
                let [old, new] =
                    [&old, &new].map(|side| outcome(side, &request, &scope(), grants_only));
                (gains, loses) = (gains || new > old, loses || new < old);
            }
        }
        assert_eq!(verdict(&old, &new, grants_only), expected(gains, loses), "seed {seed}");
        seen.insert(expected(gains, loses));
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn rewrites_are_equivalent() {
    for seed in 0..rounds(1000) {
        let mut world = World::new(seed);
        let written = world.statements();
        let respelled = world.respelled(&written);
        let [first, second] = [parse(&written), parse(&respelled)];
        assert_eq!(
            verdict(&Ruleset::of(&first), &Ruleset::of(&second), false),
            Status::Equivalent,
            "{} against {}",
            json!(written),
            json!(respelled)
        );
    }
}

#[test]
fn formatting_keeps_the_meaning_and_is_idempotent() {
    for seed in 0..rounds(500) {
        let mut world = World::new(seed);
        let written = world.statements();
        let text =
            json!({ "Version": "2012-10-17", "Statement": world.respelled(&written) }).to_string();
        let once = crate::policy::aws::format::canonical(&text).unwrap().to_string();
        assert_eq!(crate::policy::aws::format::canonical(&once).unwrap().to_string(), once);
        assert_eq!(
            Policy::parse(&once, None).unwrap().digest(),
            Policy::parse(&text, None).unwrap().digest(),
            "{text}"
        );
    }
}

/// Few requests are tried, so brute force can only refute: what it finds must not be ruled out.
#[test]
fn no_difference_under_variables_is_proved_away() {
    const TEXTS: [&str; 9] = [
        "a",
        "a*",
        "${k:u}",
        "${k:u, 'a'}",
        "${k:u, 'b'}*",
        "${k:u}*",
        "${k:v}",
        "${k:u, 'a'}${k:v}",
        "${k:u, 'a'}${k:v, 'b'}",
    ];
    let values = [None, Some("a"), Some("b"), Some("ab"), Some("aa")];
    let mut requests = Vec::new();
    for resource in ["a", "b", "z", "aa", "ab", "ba", "bb", "abb"] {
        for (u, v) in values.iter().flat_map(|u| values.iter().map(move |v| (u, v))) {
            let context = [("k:u", u), ("k:v", v)].into_iter().filter_map(|(key, value)| {
                Some((Key::new(key), ContextValue::One((*value)?.to_owned())))
            });
            requests.push(Request {
                principal: Principal::Anyone,
                action: "x:a".to_owned(),
                resource: format!("arn:aws:x:::{resource}"),
                context: context.collect(),
            });
        }
    }
    let mut proved = 0;
    for seed in 0..rounds(300) {
        let mut rng = Rng::with_seed(seed);
        let mut statement = || {
            let [resource, value] = [(); 2].map(|()| TEXTS[rng.usize(..TEXTS.len())]);
            let key = ["k:u", "k:v"][rng.usize(..2)];
            let condition = match rng.usize(..5) {
                0 => json!({ "Null": { key: rng.bool() } }),
                1 => json!({ "StringLike": { key: value } }),
                2 => json!({ "StringNotLike": { key: value } }),
                _ => json!({}),
            };
            json!({
                "Effect": if rng.usize(..4) == 0 { "Deny" } else { "Allow" },
                "Action": "x:a",
                "Resource": format!("arn:aws:x:::{resource}"),
                "Condition": condition,
            })
        };
        let shared = statement();
        let written = [(); 2].map(|()| [shared.clone(), statement()]);
        let policies = written.each_ref().map(|statements| parse(statements));
        let ([old, new], scope) = (policies.each_ref().map(Ruleset::of), scope());
        if matches!(verdict(&old, &new, false), Status::Equivalent | Status::Narrower) {
            proved += 1;
            let gained = requests.iter().find(|request| {
                outcome(&new, request, &scope, false) > outcome(&old, request, &scope, false)
            });
            assert_eq!(gained, None, "seed {seed}: {}", json!(written));
        }
    }
    assert!(proved > 0);
}
