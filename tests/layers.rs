//! Holds the imports in `src/` to the layers of docs/architecture.md, and forbids circles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::{Captures, Regex};

/// Each layer, and the layers that it may import. It may also import all that those may.
const LAYERS: &[(&str, &[&str])] = &[
    ("util", &[]),
    ("policy", &["util"]),
    ("verdict", &["policy"]),
    ("decide", &["verdict"]),
    ("service", &["policy"]),
    ("inventory", &["service"]),
    ("source", &["inventory"]),
    ("fetch", &["inventory"]),
    ("finding", &["inventory", "verdict"]),
    ("compare", &["decide", "finding"]),
    ("report", &["finding"]),
    ("trail", &["finding"]),
    ("fix", &["compare"]),
    ("access", &["compare"]),
    ("run", &["source", "fetch", "report", "trail", "fix", "access"]),
    ("cli", &["run"]),
    ("api", &["decide"]),
    ("fuzzing", &["run"]),
];

/// Crates that only some layers may use.
const RESERVED_CRATES: &[(&str, &[&str])] = &[("clap", &["cli"]), ("anyhow", &["run", "cli"])];

/// The names from the crate's root to a module or an item.
type Name = Vec<String>;

/// The code of each module, without its comments, strings and unit tests.
struct Crate(BTreeMap<Name, String>);

impl Crate {
    fn read() -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(&source) {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                let relative = path.strip_prefix(&source).unwrap().to_str().unwrap().to_owned();
                files.push((relative, std::fs::read_to_string(&path).unwrap()));
            }
        }
        files.retain(|(path, _)| path != "lib.rs" && path != "main.rs");
        Self::of(&files)
    }

    fn of(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let not_code = Regex::new(
            r###"//.*|'\\?"'|\br##"(?s:.*?)"##|\br#"(?s:.*?)"#|\br"[^"]*"|"(?s:\\.|[^"\\])*""###,
        )
        .unwrap();
        let unit_tests = Regex::new(r"(?ms)^#\[cfg\(test\)\]\nmod \w+ \{.*?^\}").unwrap();
        let inline_module = Regex::new(r"(?ms)^(pub(\(\w+\))? )?mod \w+ \{.*?^\}").unwrap();
        let modules = files.iter().map(|(path, text)| {
            let stem = path.as_ref().trim_end_matches(".rs");
            let name = stem.split(['/', '\\']).filter(|part| *part != "mod").map(str::to_owned);
            let code = not_code.replace_all(text.as_ref(), "");
            let code = unit_tests.replace_all(&code, "");
            // An inline module counts as a part of its file, so its parent is that file.
            let code = inline_module.replace_all(&code, |module: &Captures<'_>| {
                module[0].replace("use super::", "use self::").replace("pub use ", "use ")
            });
            (name.collect(), code.into_owned())
        });
        Self(modules.collect())
    }

    /// `None` for a path that leads outside the crate.
    fn absolute(&self, module: &Name, path: &str) -> Option<Name> {
        let mut name = module.clone();
        for (position, part) in path.split("::").enumerate() {
            match part {
                "crate" => name.clear(),
                "super" => drop(name.pop()),
                "self" => {}
                _ => name.push(part.to_owned()),
            }
            if position == 0 && !name.is_empty() && !self.0.contains_key(&name) {
                return None;
            }
        }
        Some(name)
    }

    /// The module that defines an item, through any re-exports.
    fn definer(&self, item: &Name, re_exports: &BTreeMap<Name, Name>) -> Option<Name> {
        let length = (1..=item.len()).rev().find(|&length| self.0.contains_key(&item[..length]))?;
        match item.get(..=length).and_then(|exported| re_exports.get(exported)) {
            Some(original) => self.definer(original, re_exports),
            None => Some(item[..length].to_vec()),
        }
    }

    /// Each pair of a module and another whose items it names.
    fn imports(&self) -> BTreeSet<(Name, Name)> {
        let declaration = Regex::new(r"(pub(?:\(\w+\))? )?\buse ([^;]+);").unwrap();
        let inline_path = Regex::new(r"\b\w+(?:::\w+)+").unwrap();
        let mut named = Vec::new();
        let mut re_exports = BTreeMap::new();
        for (module, code) in &self.0 {
            for found in declaration.captures_iter(code) {
                for item in flatten(&found[2]).iter().filter_map(|path| self.absolute(module, path))
                {
                    if found.get(1).is_some() {
                        let exported = [&module[..], &item[item.len() - 1..]].concat();
                        re_exports.insert(exported, item.clone());
                    }
                    named.push((module, item));
                }
            }
            for path in inline_path.find_iter(&declaration.replace_all(code, "")) {
                named.extend(self.absolute(module, path.as_str()).map(|item| (module, item)));
            }
        }
        let pairs = named
            .into_iter()
            .filter_map(|(module, item)| Some((module.clone(), self.definer(&item, &re_exports)?)));
        pairs.filter(|(module, imported)| module != imported).collect()
    }

    /// The imports between siblings that lie on a circle. A folder counts as one sibling, and so
    /// does what its parent's `mod.rs` defines.
    fn circles(&self) -> Vec<String> {
        let mut edges = BTreeSet::new();
        for (from, to) in self.imports() {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let sibling = |name: &Name| match name.get(shared) {
                Some(_) => name[..=shared].join("/"),
                None => format!("{}/mod.rs", name.join("/")),
            };
            edges.insert((sibling(&from), sibling(&to)));
        }
        let leads = |start: &String, goal: &String| {
            let mut reached = BTreeSet::from([start]);
            let mut pending = vec![start];
            while let Some(next) = pending.pop() {
                for (_, to) in edges.iter().filter(|(from, _)| from == next) {
                    if reached.insert(to) {
                        pending.push(to);
                    }
                }
            }
            reached.contains(goal)
        };
        let on_circle = edges.iter().filter(|(from, to)| leads(to, from));
        on_circle.map(|(from, to)| format!("{from} -> {to}")).collect()
    }
}

/// `a::{b, c::{d as e}}` gives `a::b` and `a::c::d`.
fn flatten(tree: &str) -> Vec<String> {
    let mut prefixes = vec![String::new()];
    let mut paths = Vec::new();
    for piece in format!("{tree},").split_inclusive(['{', '}', ',']) {
        let (text, mark) = piece.split_at(piece.len() - 1);
        let own = text.split_whitespace().next().unwrap_or_default();
        let path = format!("{}{own}", prefixes.last().unwrap());
        if mark == "{" {
            prefixes.push(path);
            continue;
        }
        if !own.is_empty() {
            paths.push(path);
        }
        if mark == "}" {
            prefixes.pop();
        }
    }
    paths
}

fn may_import(layer: &str, other: &str) -> bool {
    let (_, below) = LAYERS
        .iter()
        .find(|(name, _)| *name == layer)
        .unwrap_or_else(|| panic!("add {layer} to LAYERS and to docs/architecture.md"));
    layer == other || below.iter().any(|lower| may_import(lower, other))
}

#[test]
fn imports_go_down_the_layers() {
    let upward: Vec<_> = Crate::read()
        .imports()
        .into_iter()
        .filter(|(from, to)| !may_import(&from[0], &to[0]))
        .map(|(from, to)| format!("{} -> {}", from.join("/"), to.join("/")))
        .collect();
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = Crate::read().circles();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn flags_and_untyped_errors_stay_at_the_top() {
    let mut users = Vec::new();
    for (module, code) in Crate::read().0 {
        for (name, layers) in RESERVED_CRATES {
            if code.contains(&format!("{name}::")) && !layers.contains(&module[0].as_str()) {
                users.push(format!("{} uses {name}", module.join("/")));
            }
        }
    }
    assert!(users.is_empty(), "{users:#?}");
}

#[test]
fn a_circle_is_seen_through_a_re_export_and_not_in_a_comment() {
    let circles = |second: &str| {
        Crate::of(&[
            ("x/mod.rs", "mod a; mod b; pub use a::A; pub use b::B;"),
            ("x/a.rs", "use super::{B as Other};"),
            ("x/b.rs", second),
        ])
        .circles()
    };
    assert_eq!(circles("fn f(a: crate::x::A) {}"), ["x/a -> x/b", "x/b -> x/a"]);
    assert_eq!(circles("// crate::x::A"), [""; 0]);
}
