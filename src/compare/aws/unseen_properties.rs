//! A seeded property test: an added grant is called spelling only if it is redundant.

use fastrand::Rng;
use serde_json::{Value, json};

use super::context::Context;
use super::targets::compare_documents;
use crate::compare::{Pairing, Settings};
use crate::finding::Status;
use crate::inventory::aws::{AwsInventory, Content, Document};
use crate::policy::aws::{Kind, Policy, Principal, Request, Ruleset, Scope};
use crate::service::policy_kinds;

/// An action, and a resource that it acts on or that is taken for one.
const USES: [(&str, &str); 16] = [
    ("s3:GetObject", "arn:aws:s3:::a/k"),
    ("s3:GetObject", "arn:aws:s3:::b/k"),
    ("s3:ListBucket", "arn:aws:s3:::a"),
    ("s3:GetObject", "arn:aws-cn:s3:::a/k"),
    ("s3:GetObject", "arn:aws:s3:r:111111111111:accesspoint/a/object/k"),
    ("s3express:CreateSession", "arn:aws:s3express:r:111111111111:bucket/a--z--x-s3"),
    ("s3express:CreateSession", "arn:aws:s3:::a--z--x-s3"),
    ("sqs:SendMessage", "arn:aws:sqs:r:111111111111:a"),
    ("sqs:SendMessage", "arn:aws:sqs:elsewhere:111111111111:a"),
    ("sns:Publish", "arn:aws:sns:r:111111111111:a"),
    ("kms:Decrypt", "arn:aws:kms:r:111111111111:key/a"),
    ("kms:Decrypt", "arn:aws:kms:r:111111111111:alias/a"),
    ("secretsmanager:GetSecretValue", "arn:aws:secretsmanager:r:111111111111:secret:a"),
    ("secretsmanager:GetSecretValue", "arn:aws:secretsmanager:r:111111111111:secret:a-Ab12Cd"),
    ("lambda:InvokeFunction", "arn:aws:lambda:r:111111111111:function:a"),
    ("sts:AssumeRole", "arn:aws:iam::111111111111:role/a"),
];
const CALLERS: [&str; 2] = ["arn:aws:iam::111111111111:role/a", "arn:aws:iam::222222222222:role/a"];

fn document(statements: &[Value]) -> String {
    json!({ "Version": "2012-10-17", "Statement": statements }).to_string()
}

#[test]
fn an_added_grant_is_spelling_only_if_it_is_redundant() {
    let (settings, nothing) = (Settings::default(), AwsInventory::default());
    let cx = Context::new(&settings, Pairing::Diff, [&nothing; 2], None);
    let kinds: Vec<_> = policy_kinds().collect();
    let (mut spellings, mut warned) = (0, 0);
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        // Mostly a kind and uses of one service, where a wrong scope is hardest to notice.
        let (action, arn) = USES[rng.usize(..USES.len())];
        let service = action.split(':').next();
        let mut kind = kinds[rng.usize(..kinds.len())];
        if rng.bool() {
            kind = kinds.iter().copied().find(|kind| kind.service() == service).unwrap_or(Kind::S3);
        }
        let resource = if rng.usize(..3) == 0 { None } else { Some(arn.trim_end_matches("/k")) };
        let scope = Scope::new(Some(kind), resource, Some("111111111111"));
        let mut grant = || {
            let related: Vec<_> =
                USES.iter().filter(|(own, _)| *own == action || rng.usize(..8) == 0).collect();
            let (action, resource) = *related[rng.usize(..related.len())];
            let caller = CALLERS[rng.usize(..2)];
            let mut statement =
                json!({ "Effect": "Allow", "Action": action, "Resource": resource });
            if kind.grants_to_principals() {
                statement["Principal"] = json!({ "AWS": caller });
            }
            let request = Request {
                principal: Principal::caller(caller),
                action: action.to_owned(),
                resource: resource.to_owned(),
                context: Default::default(),
            };
            (statement, request)
        };
        let (mut before, (added, request)) = (vec![grant().0, grant().0], grant());
        if seed % 4 == 0 {
            before[0]["Resource"] = "*".into();
        }
        let mut after = before.clone();
        let same_but_resource = |key: &&str| before[1][key] == added[key];
        if seed % 2 == 0 && ["Action", "Principal"].iter().all(same_but_resource) {
            after[1]["Resource"] = json!([before[1]["Resource"], added["Resource"]]);
        } else {
            after.push(added);
        }

        let texts = [document(&before), document(&after)];
        let [first, second] =
            texts.each_ref().map(|text| Content::Policy(Document::new(text.as_str(), "p")));
        let finding = compare_documents(&cx, "p", [&first, &second], &scope);
        let facts = format!("seed {seed}, {kind:?} of {resource:?}: {texts:#?}");
        assert_ne!(finding.status, Status::Error, "{facts}");
        let [old, new] = texts.each_ref().map(|text| {
            Ruleset::of(&Policy::parse(text, None).unwrap()).evaluate(&request, &Scope::default())
        });
        if finding.status == Status::Equivalent && old != new {
            assert!(!finding.spelling_only && !finding.warnings.is_empty(), "{facts}");
            warned += 1;
        } else if finding.spelling_only {
            spellings += 1;
        }
    }
    assert!(spellings > 0 && warned > 0, "{spellings} spellings, {warned} warnings");
}
