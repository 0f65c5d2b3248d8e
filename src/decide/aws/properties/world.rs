//! Random policies over a few names, and the requests that tell all of them apart.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::policy::aws::{ContextValue, Key, Principal, Request};

pub const OWNER: &str = "111111111111";
const PRINCIPALS: [&str; 5] = [
    "*",
    OWNER,
    "arn:aws:iam::111111111111:role/a",
    "222222222222",
    "arn:aws:iam::222222222222:role/a",
];
const ACTIONS: [&str; 6] = ["*", "x:a", "x:a*", "x:*b", "x:ab", "x:?"];
const ACTIONS_OF_ONE_SERVICE: [&str; 6] = ["x:*", "x:a", "x:a*", "x:*b", "x:ab", "x:?"];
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

pub struct World {
    pub rng: Rng,
    dimensions: [Dimension; 2],
    pub has_principals: bool,
    /// Whether statements stay within one made-up service. Otherwise some name every action of
    /// AWS, and listing those for a tally takes a hundred times as long as the decision.
    pub is_one_service: bool,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut dimensions = DIMENSIONS;
        rng.shuffle(&mut dimensions);
        Self {
            has_principals: rng.bool(),
            rng,
            dimensions: [dimensions[0], dimensions[1]],
            is_one_service: false,
        }
    }

    fn some(&mut self, options: &[&str]) -> Value {
        (0..self.rng.usize(1..=2)).map(|_| options[self.rng.usize(..options.len())]).collect()
    }

    pub fn statement(&mut self) -> Value {
        let effect = if self.rng.usize(..3) == 0 { "Deny" } else { "Allow" };
        let mut statement = json!({ "Effect": effect });
        for (name, options) in [("Action", &ACTIONS[..]), ("Resource", &RESOURCES)] {
            if name == "Action" && self.is_one_service {
                statement[name] = self.some(&ACTIONS_OF_ONE_SERVICE);
            } else if self.rng.usize(..5) == 0 {
                statement[format!("Not{name}")] = self.some(options);
            } else {
                statement[name] = self.some(options);
            }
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

    pub fn statements(&mut self) -> Vec<Value> {
        (0..self.rng.usize(1..=3)).map(|_| self.statement()).collect()
    }

    /// Mostly a small edit, since unrelated policies are nearly always incomparable.
    pub fn edited(&mut self, mut statements: Vec<Value>) -> Vec<Value> {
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

    pub fn requests(&self) -> Vec<Request> {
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
        let actions = ["x:a", "x:b", "x:z", "x:ab", "x:az", "x:zb", "x:zz", "x:azb", "y:z"];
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
    pub fn respelled(&mut self, statements: &[Value]) -> Vec<Value> {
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
