//! Recorded replies of ARM, Microsoft's definitions, and the landing zones library.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::azure_estate::{SUBSCRIPTION, assigned};
use crate::support::{Room, arm, read_json};

fn files(folder: PathBuf, part: &str) -> Vec<Value> {
    let paths = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| {
            path.to_str().unwrap().contains(part)
                && path.extension().is_some_and(|extension| extension == "json")
        })
        .map(read_json)
        .collect()
}

pub fn recorded_pairs(folder: &Path) {
    let (room, exchanges) = (Room::new(), files(folder.join("azure/arm/recorded"), "/put-"));
    assert_eq!(exchanges.len(), 11);
    for exchange in exchanges {
        room.write("sent.json", &exchange["request"]["body"]);
        room.write("stored.json", &exchange["response"]["body"]);
        room.run("diff sent.json stored.json").exits(0);
    }
}

pub fn shuffled_definitions(folder: &Path) {
    let definitions = [
        files(folder.join("azure/alz"), "alz_policy_definition"),
        files(folder.join("azure/builtin"), "/policyDefinitions/"),
    ]
    .concat();
    let (room, mut rng) = (Room::new(), fastrand::Rng::with_seed(1));
    assert_eq!(definitions.len(), 243);
    for definition in definitions {
        // What is deployed or written is data, where order and case count.
        let is_ordered = |name: &str| {
            ["deployment", "operations", "details", "defaultValue", "value"].contains(&name)
        };
        room.write("a.json", &definition);
        room.write(
            "b.json",
            crate::shuffled(&definition, &mut rng, &is_ordered, &str::to_uppercase),
        );
        let run = room.json("diff a.json b.json");
        assert_eq!(
            run.code,
            0,
            "{}: {} {}",
            definition["name"],
            run.stderr,
            run.findings()[0]["notes"]
        );
    }
}

fn group(name: &str) -> String {
    format!("/providers/Microsoft.Management/managementGroups/{name}")
}

/// The library as deployed, expanded here without the product's code, and the built-ins.
pub fn deployed(folder: &Path) -> Vec<Value> {
    let by_name = |suffix: &str| -> BTreeMap<_, _> {
        files(folder.join("azure/alz"), &format!(".alz_{suffix}."))
            .into_iter()
            .map(|one| (one["name"].to_string(), one))
            .collect()
    };
    let (archetypes, mut objects) = (
        by_name("archetype_definition"),
        [files(folder.join("azure/builtin"), ""), files(folder.join("azure/builtin-older"), "")]
            .concat(),
    );
    let older = objects.len() - 2;
    for version in &mut objects[older..] {
        version["id"] = format!(
            "{}/versions/{}",
            version["id"].as_str().unwrap(),
            version["properties"]["version"].as_str().unwrap()
        )
        .into();
    }
    let kinds = [
        ("policy_definition", "policyDefinitions"),
        ("policy_set_definition", "policySetDefinitions"),
        ("policy_assignment", "policyAssignments"),
    ]
    .map(|(suffix, collection)| (by_name(suffix), suffix, collection));
    for entry in
        by_name("architecture_definition")["\"alz\""]["management_groups"].as_array().unwrap()
    {
        let scope = group(entry["id"].as_str().unwrap());
        objects.push(json!({
            "id": scope,
            "type": "Microsoft.Management/managementGroups",
            "properties": { "parent": { "id": entry["parent_id"].as_str().map(group) } },
        }));
        for (archetype, (library, suffix, collection)) in entry["archetypes"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|archetype| kinds.iter().map(move |kind| (archetype, kind)))
        {
            for name in archetypes[&archetype.to_string()][format!("{suffix}s")].as_array().unwrap()
            {
                let text = library[&name.to_string()]
                    .to_string()
                    .replace("${default_location}", "westeurope")
                    .replace("{enforcementMode}", "must");
                let text = ["placeholder", "contoso"].iter().fold(text, |text, stand_in| {
                    text.replace(
                        &format!("{}/providers", group(stand_in)),
                        &format!("{}/providers", group("alz")),
                    )
                });
                let mut object: Value = serde_json::from_str(&text).unwrap();
                object["id"] = format!(
                    "{scope}/providers/Microsoft.Authorization/{collection}/{}",
                    name.as_str().unwrap()
                )
                .into();
                if object["identity"]["type"] == "SystemAssigned" {
                    object["identity"]["principalId"] =
                        format!("principal-{}", objects.len()).into();
                }
                objects.push(object);
            }
        }
    }
    objects
}

/// Each built-in initiative is assigned and then not enforced, and each assignment of the library
/// gets one more excluded scope.
pub fn weakened_assignments(folder: &Path) {
    let (assignments, definitions): (Vec<_>, Vec<_>) = deployed(folder)
        .into_iter()
        .partition(|object| object["id"].as_str().unwrap().contains("/policyAssignments/"));
    let built_in = "/providers/Microsoft.Authorization/policySetDefinitions/";
    let initiatives =
        definitions.iter().filter(|one| one["id"].as_str().unwrap().starts_with(built_in));
    let of_initiatives: Vec<_> = initiatives.map(|one| assigned(SUBSCRIPTION, one)).collect();
    assert_eq!(assignments.len(), 123);
    let room = Room::new();
    room.write("definitions.json", json!(definitions));
    for (mut objects, property, value) in [
        (of_initiatives, "enforcementMode", json!("DoNotEnforce")),
        (assignments, "notScopes", json!([SUBSCRIPTION])),
    ] {
        room.write("a.json", json!(objects));
        for object in &mut objects {
            object["properties"][property] = value.clone();
        }
        room.write("b.json", json!(objects));
        let findings = room.json("diff a.json b.json --definitions definitions.json").findings();
        assert_eq!(findings.len(), objects.len());
        for finding in findings {
            assert_eq!(finding["status"], "wider", "{}", finding["target"]);
        }
        println!("{property}: {} assignments are wider", objects.len());
    }
}

pub fn landing_zones(folder: &Path) {
    let (room, library) = (Room::new(), folder.join("azure/alz"));
    room.write("poldrift.toml", "[azure.landing_zones]\nlocation = 'westeurope'\n");
    let check = |objects: &[Value], flags: &str| {
        let server = arm::start(objects.to_vec(), 50, |_| None);
        room.json(&format!(
            "check '{}' --unmanaged --azure-endpoint {} {flags}",
            library.display(),
            server.url
        ))
    };
    let policies = "--kind azure-definition,azure-initiative,azure-assignment";
    let mut objects = deployed(folder);
    let run = check(&objects, policies).finds(&[]).exits(0);
    let names_of = |test: &dyn Fn(&Value) -> bool| {
        let findings = run.findings().into_iter().filter(test);
        findings
            .map(|finding| {
                finding["target"].as_str().unwrap().rsplit('/').next().unwrap().to_owned()
            })
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    println!("{} objects", run.findings().len());
    assert_eq!(
        [
            names_of(&|finding| finding["kind"] == "azure-definition"),
            names_of(&|finding| finding["kind"] == "azure-initiative")
        ],
        [149, 42]
    );

    // It is kept for `benches/run.py library`.
    let snapshot = format!("{}/landing-zones", env!("CARGO_TARGET_TMPDIR"));
    let server = arm::start(objects.clone(), 50, |_| None);
    room.run(&format!(
        "pull '{snapshot}' --force --azure-scope {} --azure-endpoint {}",
        group("alz"),
        server.url
    ))
    .exits(0);
    let offline = room.json(&format!(
        "check '{}' --unmanaged --against '{snapshot}' {policies}",
        library.display()
    ));
    assert_eq!(offline.finds(&[]).exits(0).findings().len(), run.findings().len());

    let mut edit = |name: &str, pointer: &str, value: Value| {
        let object = objects
            .iter_mut()
            .find(|object| object["id"].as_str().unwrap().ends_with(name))
            .unwrap();
        let (holder, member) = pointer.rsplit_once('/').unwrap();
        object.pointer_mut(holder).unwrap()[member] = value;
    };
    edit("policyAssignments/Deny-Public-IP", "/properties/enforcementMode", json!("DoNotEnforce"));
    edit(
        "policyAssignments/Deploy-MDFC-Config-H224",
        "/properties/notScopes",
        json!([group("sandbox")]),
    );
    edit(
        "policyDefinitions/Deny-Databricks-Sku",
        "/properties/policyRule/then/effect",
        json!("Audit"),
    );
    for (name, value) in [
        ("dnsZoneSubscriptionId", "5ab50000"),
        ("dnsZoneResourceGroupName", "DNS"),
        ("dnsZoneRegion", "westeurope"),
    ] {
        edit(
            "policyAssignments/Deploy-Private-DNS-Zones",
            &format!("/properties/parameters/{name}"),
            json!({ "value": value }),
        );
    }
    let supplied = "private_dns_zone_subscription_id = \
                    '5ab50000'\nprivate_dns_zone_resource_group_name = \
                    'DNS'\nprivate_dns_zone_region = 'westeurope'";
    room.write(
        "poldrift.toml",
        format!(
            "[azure.landing_zones]\nlocation = \
             'westeurope'\n[azure.landing_zones.defaults]\n{supplied}\n"
        ),
    );
    check(&objects, policies).exits(1).finds(&[
        "azure-assignment Deny-Public-IP wider",
        "azure-assignment Deploy-MDFC-Config-H224 wider",
        "azure-definition Deny-Databricks-Sku wider",
    ]);

    let roles = check(&objects, "--target Deploy-Private-DNS-Zones")
        .finding("remediation-roles", "Deploy-Private-DNS-Zones");
    let zone = "/subscriptions/5ab50000/resourceGroups/dns/providers/Microsoft.Network/\
                privateDnsZones/privatelink.blob.core.windows.net";
    let missing = roles["second"]["missing"].as_array().unwrap();
    for scope in [zone, &group("corp")] {
        assert!(
            missing.iter().any(|gap| gap["scope"] == scope && gap["name"] == "Network Contributor"),
            "{missing:#?}"
        );
    }
    println!("Deploy-Private-DNS-Zones needs {} grants", missing.len());
}
