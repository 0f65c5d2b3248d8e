//! Model-labelled estates on which iam-simulate agrees, at least one for each rule.

use std::collections::BTreeMap;

use serde_json::Value;

use super::estate::Estate;
use crate::support::{fixture, read_lines};

fn rows() -> Vec<Value> {
    let rows = read_lines(fixture("effective/estates.jsonl"));
    assert!(rows.len() > 30);
    rows
}

#[test]
fn can_decides_each_request() {
    for row in rows() {
        let room = Estate(row["files"].clone()).room();
        room.write("request.json", &row["request"]);
        let is_allowed = row["allowed"] == true;
        let run = room.json("can --request request.json --against snapshot");
        assert_eq!(
            run.report()["decision"],
            if is_allowed { "allowed" } else { "denied" },
            "{}",
            row["id"]
        );
        run.exits(if is_allowed { 0 } else { 1 });
    }
}

#[test]
fn a_change_that_flips_the_answer_is_in_force() {
    let flips = |row: &Value| row["allowed"] == false && row["change"]["allowed"] == true;
    let rows: Vec<_> = rows().into_iter().filter(flips).collect();
    assert!(rows.len() > 10);
    for row in rows {
        let mut estate = Estate(row["files"].clone());
        let room = estate.room();
        for (path, content) in row["change"]["files"].as_object().unwrap() {
            estate = estate.with(path, content.clone());
        }
        estate.write(&room, "after");
        let findings = room.json("diff snapshot after").findings();
        assert!(
            findings.iter().any(|finding| finding["effect"]["state"] == "in-force"),
            "{}",
            row["id"]
        );
    }
}

#[test]
fn who_can_finds_each_identity_by_the_fewest_hops() {
    for row in rows().into_iter().filter(|row| row.get("who_can").is_some()) {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let request = &row["request"];
        let answer = Estate(row["files"].clone())
            .room()
            .json(&format!(
                "who-can {} {} --against snapshot",
                request["action"], request["resource"]
            ))
            .report();
        let is_identity = |name: &str| name.contains(":role/") || name.contains(":user/");
        let found: BTreeMap<_, _> = (answer["principals"].as_array().unwrap().iter())
            .filter(|entry| {
                is_identity(&text(&entry["principal"])) && entry["conditions"][0].is_null()
            })
            .map(|entry| (text(&entry["principal"]), entry["via"].as_array().unwrap().len()))
            .collect();
        let mut wanted: BTreeMap<String, usize> =
            serde_json::from_value(row["by_assuming"].clone()).unwrap();
        wanted.extend(row["who_can"].as_array().unwrap().iter().map(|name| (text(name), 0)));
        assert_eq!(found, wanted, "{}", row["id"]);
    }
}
