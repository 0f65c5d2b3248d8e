//! What the targets in `fuzz/` do with an input. The tests replay their samples and past crashes.

#![allow(clippy::expect_used, reason = "a panic is how a fuzz target reports a fault")]

use crate::compare::{Comparer, Pairing, Settings};
use crate::decide::aws::{Options, decide};
use crate::finding::{Command, Report};
use crate::inventory::azure::Item;
use crate::inventory::{Inventory, Origin};
use crate::policy::aws::{Layer, Pattern, Policy, Ruleset, Scope, Version, format};
use crate::policy::azure::{Object, expression};
use crate::report::{Format, RenderOptions};
use crate::source;
use crate::source::input::Input;
use crate::source::terraform;

fn input(text: &str) -> Input {
    Input { label: "input".to_owned(), text: text.to_owned() }
}

/// Reading never panics, and formatting keeps the meaning.
pub fn policy(text: &str) {
    if let Ok(value) = serde_json::from_str::<serde_json::Value>(text) {
        let short = crate::util::json::without_spaces(text);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&short).ok(), Some(value));
    }
    let Ok(Some(document)) = source::aws::policy_file::read(&input(text)) else { return };
    if let (Ok(policy), Ok(canonical)) =
        (Policy::parse(&document.text, None), format::canonical(&document.text))
    {
        assert_eq!(
            Policy::parse(&canonical.to_string(), None).expect("it parses").digest(),
            policy.digest()
        );
    }
}

/// Three lines: if the first pattern covers the second, it matches the third wherever the second does.
pub fn pattern(text: &str) {
    let [outer, inner, subject] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    for read in [Pattern::glob, Pattern::arn] {
        let (outer, inner) = (read(outer), read(inner));
        assert!(
            !(outer.covers(inner.bytes(), &mut 0) && inner.matches(subject))
                || outer.matches(subject)
        );
    }
}

fn judge_plan(text: &str, options: &terraform::Options) {
    drop(terraform::declared(&input(text), options));
    let Ok((mut timeline, _)) = terraform::timeline(&input(text), options, true) else { return };
    let mut report =
        Report::new(Command::Plan, timeline.findings(&Settings::default(), None), Vec::new());
    let mut secrets = crate::finding::mask::Secrets::default();
    secrets.add_inventory(&timeline.after);
    secrets.mask(&mut report);
    for format in [Format::Text, Format::Html] {
        crate::report::write(&report, format, &RenderOptions::default(), &mut std::io::sink())
            .expect("a sink takes anything");
    }
}

/// From a plan's text to a report.
pub fn plan(text: &str) {
    judge_plan(text, &terraform::Options::default());
}

/// The text is the source of the local `it`, which a policy is made of, and of whatever follows.
pub fn hcl(text: &str) {
    const PLAN: &str = r#"{"format_version": "1.2", "configuration": {"root_module": {"resources": [{"address": "aws_iam_policy.p", "expressions": {"policy": {}}}]}},
        "resource_changes": [{"address": "aws_iam_policy.p", "type": "aws_iam_policy", "name": "p", "change": {"actions": ["create"], "after": {}, "after_unknown": {"policy": true, "arn": true}}}]}"#;
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let source = format!(
        "resource \"aws_iam_policy\" \"p\" {{\npolicy = jsonencode(local.it)\n}}\nlocals {{\nit = \
         {text}\n}}\n"
    );
    std::fs::write(folder.path().join("main.tf"), source).expect("it can be written");
    let options = terraform::Options {
        module: terraform::Module::at(Some(folder.path())),
        ..Default::default()
    };
    drop(terraform::declared(&input(PLAN), &options));
}

/// Evaluating a template never panics, and no template differs from itself.
pub fn cloudformation(text: &str) {
    use crate::finding::Status;
    use crate::source::cloudformation::{App, declared, timeline};

    let Ok(app) = App::of_text(&input(text)) else { return };
    drop(declared(&app, &[], None));
    if let Ok(mut created) = timeline([&App::default(), &app], [&[], &[]]) {
        created.findings(&Settings::default(), None);
    }
    if let Ok(mut unchanged) = timeline([&app, &app], [&[], &[]]) {
        for finding in unchanged.findings(&Settings::default(), None) {
            assert!(matches!(finding.status, Status::Equivalent | Status::Error), "{finding:?}");
        }
    }
}

/// A template expression, or a list of two objects to compare.
pub fn azure(text: &str) {
    drop(expression::resolve(&text.into(), &|_, name| Some(name.into())));
    let Ok(values) = serde_json::from_str::<[serde_json::Value; 2]>(text) else { return };
    let items =
        values.map(|value| Object::read(value).map(|object| Item::new(object, Origin::default())));
    let (settings, nothing) = (Settings::default(), Inventory::default());
    Comparer::new(&settings, Pairing::Plan, [&nothing; 2], None)
        .azure()
        .pair("", items.each_ref().map(Option::as_ref));
}

/// A list of two policies. Witnesses must replay, and no request may contradict a proof: the
/// requests tried are those that each side, and each of its statements, answers at all.
pub fn comparator(text: &str) {
    let Some([first, second]) = crate::util::json::Node::parse(text)
        .ok()
        .and_then(|list| <[_; 2]>::try_from(list.items()?).ok())
    else {
        return;
    };
    shortcuts_agree_with_parsing(first.text(), second.text());
    let (Ok(first), Ok(second)) =
        (Policy::parse(first.text(), None), Policy::parse(second.text(), None))
    else {
        return;
    };
    let (scope, options) = (Scope::default(), Options::default());
    let (old, new) = (Ruleset::of(&first), Ruleset::of(&second));
    let decision = decide(&old, &new, &scope, options);
    let singles = old
        .all()
        .chain(new.all())
        .take(6)
        .map(|statement| Ruleset { grants: vec![Layer::new([statement])], limits: Vec::new() });
    let probes = singles
        .map(|single| decide(&Ruleset::default(), &single, &scope, options))
        .flat_map(|one| one.wider.proofs.into_iter().chain(one.narrower.proofs))
        .collect::<Vec<_>>();
    for (excess, lower, higher) in [(&decision.wider, &old, &new), (&decision.narrower, &new, &old)]
    {
        let gains = |request| {
            lower.evaluate(request, &scope).end() < higher.evaluate(request, &scope).start()
        };
        assert!(
            excess.proofs.iter().all(|proof| gains(&proof.request)),
            "a witness does not replay"
        );
        assert!(
            !excess.is_ruled_out() || !probes.iter().any(|probe| gains(&probe.request)),
            "a proof is wrong"
        );
    }
}

/// What is taken over from the first policy is what parsing the second would give.
fn shortcuts_agree_with_parsing(first: &str, second: &str) {
    let Ok((earlier, is_reordered)) = Policy::parse_before(&first.into(), &second.into(), None)
    else {
        return;
    };
    let parsed = Policy::parse(second, None).ok();
    if is_reordered {
        assert_eq!(parsed.as_ref().map(Policy::digest), Some(earlier.digest()));
    }
    let after =
        Policy::parse_after(Version { policy: &earlier, text: first }, &second.into(), None);
    let facts = |policy: Policy| {
        let spans: Vec<_> = policy.statements.iter().map(|own| own.span.clone()).collect();
        (policy.digests().statements, spans)
    };
    assert_eq!(after.ok().map(facts), parsed.map(facts));
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_sample_and_past_crash_passes() {
        let targets = [
            ("policy", super::policy as fn(&str)),
            ("pattern", super::pattern),
            ("plan", super::plan),
            ("hcl", super::hcl),
            ("azure", super::azure),
            ("cloudformation", super::cloudformation),
            ("comparator", super::comparator),
        ];
        for (name, target) in targets {
            let samples =
                std::fs::read_dir(format!("{}/fuzz/samples/{name}", env!("CARGO_MANIFEST_DIR")))
                    .unwrap();
            assert_ne!(
                samples
                    .map(|sample| target(&std::fs::read_to_string(sample.unwrap().path()).unwrap()))
                    .count(),
                0
            );
        }
    }
}
