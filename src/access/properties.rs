//! Seeded property tests: `effect` and `who-can` against `can`, over every request of a small world.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::can::{Decision, can};
use super::who_can::who_can;
use super::{Estate, Library, weigh_changes};
use crate::compare::{Comparer, Pairing, Settings};
use crate::finding::EffectState;
use crate::inventory::aws::{
    Area, Attached, BucketAccess, Content, DeclaredSet, Document, Entry, Guardrails, Identity,
    PublicAccessBlock, Target, TargetType,
};
use crate::inventory::{Inventory, Member};
use crate::policy::aws::{ContextValue, Key, Principal, Request};

const OWNER: &str = "111111111111";
const SIBLING: &str = "222222222222";
const ROLES: [(&str, &str); 3] = [(OWNER, "a"), (OWNER, "b"), (SIBLING, "c")];
const CALLERS: [&str; 8] = [
    "arn:aws:iam::111111111111:role/a",
    "arn:aws:iam::111111111111:role/b",
    "arn:aws:iam::222222222222:role/c",
    "arn:aws:iam::111111111111:root",
    "arn:aws:iam::222222222222:root",
    "arn:aws:iam::444444444444:root",
    "*",
    "sns.amazonaws.com",
];
const DEEDS: [(&str, &str); 6] = [
    ("s3:GetObject", "arn:aws:s3:::data/in/x"),
    ("s3:PutObject", "arn:aws:s3:::data/x"),
    ("s3:ListBucket", "arn:aws:s3:::data"),
    ("ec2:RunInstances", "*"),
    ("sts:AssumeRole", "arn:aws:iam::111111111111:role/a"),
    ("sts:AssumeRole", "arn:aws:iam::222222222222:role/c"),
];
const NETWORKS: [Option<&str>; 3] = [None, Some("vpce-1"), Some("vpce-2")];

struct World(Rng);

impl World {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.0.usize(..options.len())]
    }

    fn statement(&mut self, target_type: TargetType) -> Value {
        let is_guardrail = matches!(target_type, TargetType::Scp | TargetType::Rcp);
        let denies = is_guardrail || self.0.usize(..5) == 0;
        let mut statement = json!({
            "Effect": if denies { "Deny" } else { "Allow" },
            "Action": self.pick(&["*", "s3:*", "s3:*", "s3:GetObject", "s3:Put*", "ec2:*", "sts:AssumeRole"]),
            "Resource": self.pick(&["*", "*", "arn:aws:s3:::data/*", "arn:aws:s3:::data/in/*"]),
        });
        if matches!(target_type, TargetType::Bucket | TargetType::Trust) {
            statement["Principal"] = json!({ "AWS": self.pick(&CALLERS[..7]) });
        } else if target_type == TargetType::Rcp {
            statement["Principal"] = "*".into();
        }
        if target_type == TargetType::Trust {
            (statement["Action"], statement["Resource"]) = ("sts:AssumeRole".into(), "*".into());
        }
        let operator = self.pick(&["StringEquals", "StringNotEquals"]);
        match self.0.usize(..8) {
            0 => statement["Condition"] = json!({ operator: { "aws:SourceVpce": "vpce-1" } }),
            1 => statement["Condition"] = json!({ operator: { "aws:PrincipalOrgID": "o-own" } }),
            2 => {
                statement["Condition"] =
                    json!({ operator: { "aws:PrincipalArn": self.pick(&CALLERS[..3]) } })
            }
            _ => {}
        }
        statement
    }

    fn policy(&mut self, target_type: TargetType) -> Content {
        let statements: Vec<_> =
            (0..self.0.usize(1..=2)).map(|_| self.statement(target_type)).collect();
        let text = json!({ "Version": "2012-10-17", "Statement": statements }).to_string();
        Content::Policy(Document::new(text, "a test"))
    }

    fn content(&mut self, target: &Target) -> Content {
        let own = target.target_type;
        if own == TargetType::Role {
            let boundary = format!("arn:aws:iam::{}:policy/edge", target.owner().unwrap());
            Content::Identity(Box::new(Identity {
                inline: DeclaredSet::exactly([("own".to_owned(), self.policy(own))]),
                attached: Attached::of_arns([]),
                boundary: Attached::of_arns((self.0.usize(..4) == 0).then_some(boundary)),
                ..Identity::default()
            }))
        } else if own == TargetType::BucketAccess {
            let block =
                PublicAccessBlock { restrict_public_buckets: self.0.bool(), ..Default::default() };
            Content::BucketAccess(BucketAccess {
                grants: Some(BTreeSet::new()),
                public_access_block: Some(block),
            })
        } else if let Some(policy_type) = own.guardrail() {
            let (everything, _) = crate::inventory::aws::organization::full_access(policy_type);
            let guard =
                (self.0.usize(..3) == 0).then(|| Target::new(policy_type, "guard", None, None));
            let attached =
                DeclaredSet::exactly(guard.into_iter().chain([everything]).map(|one| (one, ())));
            Content::Guardrails(Guardrails { attached, ..Guardrails::default() })
        } else {
            self.policy(own)
        }
    }

    fn inventory(&mut self) -> Inventory {
        let mut inventory = Inventory::default();
        let aws = &mut inventory.aws;
        let mut add = |target_type, name: &str, account| {
            let target = Target::new(target_type, name, account, None);
            let mut entry = Entry::from(self.content(&target));
            if target_type.guardrail().is_some() {
                entry.arn = Some(format!("arn:aws:organizations::333333333333:root/o-own/{name}"));
            }
            aws.entries.insert(target, Box::new(entry));
        };
        for (account, name) in ROLES {
            add(TargetType::Role, name, Some(account));
            add(TargetType::Trust, name, Some(account));
            add(TargetType::ManagedPolicy, "edge", Some(account));
        }
        add(TargetType::Bucket, "data", Some(OWNER));
        add(TargetType::BucketAccess, "data", Some(OWNER));
        add(TargetType::Scp, "guard", None);
        add(TargetType::Rcp, "guard", None);
        for id in ["r-root", OWNER, SIBLING] {
            add(TargetType::ScpTarget, id, None);
            add(TargetType::RcpTarget, id, None);
            let parent = (id != "r-root").then(|| "r-root".to_owned());
            aws.tree.0.push(Member { id: id.to_owned(), name: String::new(), parent });
        }
        let mut listed: BTreeMap<_, _> =
            aws.entries.keys().map(|target| (Area::of(target), None)).collect();
        for account in [OWNER, SIBLING] {
            for target_type in [TargetType::User, TargetType::Bucket, TargetType::BucketAccess] {
                listed.insert(Area::of(&Target::new(target_type, "", Some(account), None)), None);
            }
        }
        aws.listed = Some(listed);
        inventory
    }
}

fn request(caller: &str, (action, resource): (&str, &str), network: Option<&str>) -> Request {
    let context = network.map(|id| (Key::new("aws:SourceVpce"), ContextValue::One(id.to_owned())));
    Request {
        principal: Principal::caller(caller),
        action: action.to_owned(),
        resource: resource.to_owned(),
        context: context.into_iter().collect(),
    }
}

fn rounds(usual: u64) -> u64 {
    std::env::var("POLDRIFT_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

#[test]
fn no_answer_rises_under_a_masked_change_and_every_example_does() {
    let (mut masked, mut in_force) = (0, 0);
    for seed in 0..rounds(300) {
        let mut world = World(Rng::with_seed(seed));
        let before = world.inventory();
        let mut after = before.clone();
        let changed = world.0.choice(before.aws.entries.keys().collect::<Vec<_>>()).unwrap();
        after.aws.entries.get_mut(changed).unwrap().content = world.content(changed);
        let mut findings =
            Comparer::new(&Settings::default(), Pairing::Diff, [&before, &after], None).findings();
        let library = Library::new([]);
        let [old, new] = [&before, &after].map(|side| Estate::new(&library, &side.aws));
        weigh_changes([&old, &new], &crate::compare::Settings::default(), &mut findings);
        let answers = |request: &Request| [&old, &new].map(|estate| can(estate, request).decision);
        for finding in &findings {
            let Some(effect) = &finding.effect else { continue };
            if let Some(example) = &effect.example {
                in_force += 1;
                let mut replayed =
                    request(&example.principal, (&example.action, &example.resource), None);
                replayed.context = example
                    .context
                    .iter()
                    .map(|(key, value)| (Key::new(key), value.clone()))
                    .collect();
                // A bucket that the example makes up is in the caller's account.
                if !example.resource.starts_with("arn:aws:s3:::data")
                    && let Some(account) = replayed.principal.account()
                {
                    replayed.context.insert(
                        Key::new("aws:ResourceAccount"),
                        ContextValue::One(account.to_owned()),
                    );
                }
                assert_eq!(
                    answers(&replayed),
                    [Decision::Denied, Decision::Allowed],
                    "seed {seed}: {example:?}"
                );
            }
            if effect.state == EffectState::Masked && finding.subject.as_ref() == Some(changed) {
                masked += 1;
                for (caller, deed) in
                    CALLERS.iter().flat_map(|caller| DEEDS.map(|deed| (caller, deed)))
                {
                    for network in NETWORKS {
                        let [was, is] = answers(&request(caller, deed, network));
                        assert!(
                            is <= was,
                            "seed {seed}: {caller} {deed:?} {network:?} rises under {effect:?}"
                        );
                    }
                }
            }
        }
    }
    assert!(masked >= 5 && in_force >= 30, "{masked} masked, {in_force} in force");
}

#[test]
fn who_can_agrees_with_can_on_every_step() {
    let mut chains = 0;
    for seed in 0..rounds(100) {
        let inventory = World(Rng::with_seed(seed)).inventory();
        let library = Library::new([]);
        let estate = Estate::new(&library, &inventory.aws);
        let answers = |caller: &str, deed: (&str, &str)| {
            NETWORKS.map(|network| can(&estate, &request(caller, deed, network)).decision)
        };
        for deed in &DEEDS[..4] {
            let principals = who_can(&estate, &request("*", *deed, None)).principals;
            for entry in principals
                .iter()
                .filter(|entry| !entry.principal.contains('*') || entry.conditions.is_empty())
            {
                chains += entry.via.len();
                let callers = std::iter::once(&entry.principal).chain(&entry.via);
                let hops = entry.via.iter().map(|role| ("sts:AssumeRole", role.as_str()));
                for (caller, step) in callers.zip(hops.chain([*deed])) {
                    let answers = answers(&caller.replace("*.", "other."), step);
                    let holds = if entry.conditions.is_empty() {
                        answers == [Decision::Allowed; 3]
                    } else {
                        answers != [Decision::Denied; 3]
                    };
                    assert!(
                        holds,
                        "seed {seed}: {caller} {step:?} is {answers:?}, if {:?}",
                        entry.conditions
                    );
                }
            }
            for role in &CALLERS[..3] {
                let is_listed = principals.iter().any(|entry| entry.principal == *role);
                assert!(
                    is_listed || answers(role, *deed) == [Decision::Denied; 3],
                    "seed {seed}: {role} {deed:?}"
                );
            }
        }
    }
    assert!(chains > 10);
}
