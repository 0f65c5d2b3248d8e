//! Real SCPs with many Denies are decided within the step budget.

use serde_json::{Value, json};

use crate::support::{Room, policy};

fn team_role(team: usize) -> String {
    format!("arn:aws:iam::*:role/aws-reserved/sso.amazonaws.com/*/AWSReservedSSO_Team{team}_*")
}

/// Thirty Denies, each of which exempts one team's Identity Center role.
fn denies(further_condition: impl Fn(usize) -> Value) -> Vec<Value> {
    let deny = |team| {
        let mut condition = further_condition(team);
        condition["ArnNotLike"] = json!({ "aws:PrincipalArn": [team_role(team)] });
        json!({ "Effect": "Deny", "Action": "ec2:RunInstances", "Resource": "*", "Condition": condition })
    };
    (0..30).map(deny).collect()
}

#[test]
fn removing_or_loosening_one_of_thirty_denies_is_wider() {
    let untagged = denies(|team| json!({ "Null": { format!("aws:RequestTag/{team}"): "true" } }));
    for first in [untagged, denies(|_| json!({}))] {
        let mut loosened = first.clone();
        loosened[3]["Condition"]["ArnNotLike"]["aws:PrincipalArn"] = json!([team_role(3), team_role(77)]);
        for second in [&first[1..], &loosened] {
            let room = Room::new();
            room.write("a.json", policy(json!(first)));
            room.write("b.json", policy(json!(second)));
            let run = room.json("diff a.json b.json --kind scp").finds(&["scp b.json wider deny-lifted"]);
            assert_eq!(run.findings()[0]["possible_tags"], Value::Null);
        }
    }
}
