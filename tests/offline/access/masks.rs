//! What lifting a mask releases, and what a mask does not hold back.

use serde_json::{Value, json};

use super::estate::{Estate, MANIFEST, OBJECT, OUTSIDE, PROD, allow, deny, grant, role, trusting};
use crate::support::plans::{inline, judge};
use crate::support::{Room, policy};

fn public() -> Estate {
    Estate::new().bucket(json!([grant("*", "s3:GetObject", OBJECT)]))
}

fn room(before: &Estate, after: &Estate) -> Room {
    let room = before.room();
    after.write(&room, "after");
    room
}

#[test]
fn lifting_an_rcp_earns_the_tags_of_whom_it_lets_in() {
    let mut closed = deny("s3:*");
    closed["Principal"] = "*".into();
    let guarded = |estate: &Estate| estate.clone().guarded("rcp", PROD, json!([closed]));
    let lifted =
        |estate: &Estate| guarded(estate).with(&format!("rcp/target/{PROD}.json"), json!([]));
    let gate = |estate: Estate, tag: &str| {
        room(&guarded(&estate), &lifted(&estate))
            .run(&format!("diff snapshot after --fail-on {tag}"))
    };
    let shared = || Estate::new().bucket(json!([grant(OUTSIDE, "s3:GetObject", OBJECT)]));
    gate(public(), "public").exits(1);
    gate(shared(), "external").exits(1);
    gate(shared(), "public").exits(0);
}

#[test]
fn an_audit_tells_when_a_known_finding_loses_its_mask() {
    let room = room(&public().restricting(true), &public());
    room.run("audit snapshot --state state.json").says("PARTLY MASKED");
    room.run("audit snapshot --state state.json --only-new").exits(0);
    room.run("audit after --state state.json --only-new").exits(1);
}

#[test]
fn an_audit_lists_what_is_masked_last() {
    let open = policy(json!([grant("*", "s3:GetObject", "*")]));
    let estate = public().restricting(true).with(&format!("{PROD}/s3/zzz.json"), open);
    let text = estate.room().run("audit snapshot").stdout;
    assert!(text.find(":::zzz").unwrap() < text.find(":::data").unwrap(), "{text}");
}

#[test]
fn a_block_does_not_hold_back_a_service_that_acts_for_an_outsider() {
    let gate = |source: &str| {
        let mut delivery = grant("*", "s3:PutObject", OBJECT);
        delivery["Condition"] = json!({ "StringEquals": { "aws:SourceAccount": source } });
        let before = Estate::new().restricting(true);
        let after = before.clone().bucket(json!([grant("*", "s3:GetObject", OBJECT), delivery]));
        room(&before, &after).run("diff snapshot after --fail-on external --ignore-masked")
    };
    gate(OUTSIDE).exits(1);
    gate(PROD).exits(0);
}

#[test]
fn a_plan_is_weighed_with_the_tags_that_it_gives() {
    let mut others = deny("ec2:*");
    others["Condition"] = json!({ "StringNotEquals": { "aws:PrincipalTag/team": "red" } });
    let mut estate = Estate::new().guarded("scp", PROD, json!([others])).role(
        PROD,
        "r",
        json!([trusting(PROD)]),
        json!([allow("logs:*")]),
    );
    let record = &mut estate.0[MANIFEST]["files"][format!("{PROD}/iam/role/r/attached.json")];
    record["tags"] = json!({ "team": "blue" });
    let room = estate.room();
    let tagged = |team: &str| -> Value {
        let trust = policy(json!([trusting(PROD)])).to_string();
        json!({ "name": "r", "arn": role(PROD, "r"), "assume_role_policy": trust, "tags": { "team": team } })
    };
    let [old, new] = ["logs:*", "ec2:*"].map(|action| policy(json!([allow(action)])));
    for (team, state) in [("red", "in-force"), ("green", "masked")] {
        let changes = [("aws_iam_role.r", tagged("blue"), tagged(team)), inline(&old, &new)];
        let run = judge(&room, &changes, "--against snapshot");
        assert_eq!(run.finding("identity", "/r")["effect"]["state"], state);
    }
}

#[test]
fn who_can_says_when_an_acl_that_was_not_read_may_matter() {
    let room = Estate::new().room();
    std::fs::remove_file(room.path(&format!("snapshot/{PROD}/s3-access/data.json"))).unwrap();
    let ask = |action: &str| room.run(&format!("who-can {action} {OBJECT} --against snapshot"));
    ask("s3:PutObject").says("an ACL may let anyone in");
    ask("s3:DeleteBucket").never_says("an ACL may let anyone in");
}
