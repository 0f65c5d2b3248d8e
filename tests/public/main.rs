//! Checks against other people's data, which is not in this repository:
//! `cargo test --test public -- FOLDER`.

#[path = "../support/mod.rs"]
mod support;

mod aws;
mod azure;

use std::path::Path;

use serde_json::Value;

/// The same document with its members, and the lists that are sets, in another order.
pub fn shuffled(
    value: &Value,
    rng: &mut fastrand::Rng,
    is_ordered: &dyn Fn(&str) -> bool,
    rename: &dyn Fn(&str) -> String,
) -> Value {
    match value {
        Value::Array(items) => {
            let mut items: Vec<_> =
                items.iter().map(|item| shuffled(item, rng, is_ordered, rename)).collect();
            rng.shuffle(&mut items);
            items.into()
        }
        Value::Object(members) => {
            let each = members.iter().map(|(name, member)| {
                (
                    rename(name),
                    if is_ordered(name) {
                        member.clone()
                    } else {
                        shuffled(member, rng, is_ordered, rename)
                    },
                )
            });
            let mut members: Vec<_> = each.collect();
            rng.shuffle(&mut members);
            members.into_iter().collect()
        }
        other => other.clone(),
    }
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let folder = Path::new(&arguments.next().expect("pass the folder of public data"))
        .canonicalize()
        .unwrap();
    let filter = arguments.next().unwrap_or_default();
    type Check = fn(&Path);
    let checks: [(&str, Check); 8] = [
        ("AWS's own labels", aws::access_analyzer_pairs),
        ("managed policy versions", aws::managed_pairs),
        ("real policies against shuffled copies", aws::shuffled_policies),
        ("plans of popular modules", aws::module_plans),
        ("recorded Azure replies", azure::recorded_pairs),
        ("Azure definitions against shuffled copies", azure::shuffled_definitions),
        ("large Azure initiatives that are weakened", azure::weakened_assignments),
        ("the landing zones library", azure::landing_zones),
    ];
    for (name, check) in checks.into_iter().filter(|(name, _)| name.contains(&filter)) {
        check(&folder);
        println!("ok: {name}");
    }
}
