//! The `.tf` files of a configuration and of the modules that it calls.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hcl::edit::expr::Expression;
use hcl::edit::structure::{Block, Structure};

use super::value::{Outcome, stuck};
use crate::inventory::Place;
use crate::source::input::Input;

const MAX_FILE_BYTES: usize = 16 << 20;

pub struct Text {
    pub label: String,
    pub content: String,
}

impl Text {
    pub fn place(&self, span: Option<Range<usize>>) -> Place {
        let before = span.and_then(|span| self.content.get(..span.start)).unwrap_or_default();
        Place {
            file: self.label.clone(),
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
        }
    }

    pub fn excerpt(&self, span: Option<Range<usize>>) -> &str {
        span.and_then(|span| self.content.get(span)).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Module {
    /// From the root module, as `path.module` gives it.
    pub folder: PathBuf,
    /// By address, such as `aws_iam_role.ci`, `data.a.b`, `module.m`, `var.v` or `output.o`.
    pub blocks: BTreeMap<String, (Block, Rc<Text>)>,
    pub locals: BTreeMap<String, (Expression, Rc<Text>)>,
}

/// Why a module cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Trouble {
    /// Its files are not those that the plan was made from.
    #[error("{0}")]
    Mismatch(String),
    #[error("{0}")]
    Unreadable(String),
}

pub struct Sources {
    pub root: PathBuf,
    /// Where `terraform init` put the modules, by the names of the calls that lead to each.
    installed: BTreeMap<String, PathBuf>,
    parsed: RefCell<BTreeMap<PathBuf, Result<Rc<Module>, Trouble>>>,
}

/// Without `.` and, where that is possible, `..`.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for step in path.components().filter(|step| step.as_os_str() != ".") {
        if !(step.as_os_str() == ".." && tidy.file_name().is_some() && tidy.pop()) {
            tidy.push(step);
        }
    }
    tidy
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_source = |name: &str| {
        !name.starts_with('.')
            && [".tf", ".tofu", ".tf.json"].iter().any(|ending| name.ends_with(ending))
    };
    let mut paths: Vec<_> = paths
        .filter(|path| path.file_name().is_some_and(|name| is_source(&name.to_string_lossy())))
        .collect();
    // OpenTofu reads `x.tofu` in place of `x.tf`.
    paths.retain(|path| {
        path.extension().is_some_and(|extension| extension != "tf")
            || !path.with_extension("tofu").exists()
    });
    paths.sort();
    paths
}

impl Sources {
    pub fn new(root: &Path) -> Self {
        let manifest = Input::read(&root.join(".terraform/modules/modules.json"))
            .ok()
            .and_then(|input| input.parse::<serde_json::Value>().ok())
            .unwrap_or_default();
        let entries = manifest["Modules"].as_array().into_iter().flatten();
        let installed = entries.filter_map(|entry| {
            Some((
                entry["Key"].as_str()?.to_owned(),
                entry["Dir"].as_str()?.replace('\\', "/").into(),
            ))
        });
        Self { root: root.to_owned(), installed: installed.collect(), parsed: RefCell::default() }
    }

    /// The module that a chain of calls leads to.
    pub fn module(&self, calls: &[&str]) -> Result<Rc<Module>, Trouble> {
        let folder = match calls.split_last() {
            None => PathBuf::new(),
            Some((call, outer)) => {
                let caller = self.module(outer)?;
                let source = caller
                    .blocks
                    .get(&format!("module.{call}"))
                    .and_then(|(block, _)| block.body.get_attribute("source")?.value.as_str());
                let local = source
                    .filter(|source| source.starts_with("./") || source.starts_with("../"))
                    .map(|source| tidy(&caller.folder.join(source)));
                let not_installed = || {
                    Trouble::Unreadable(format!(
                        "the module {} is not installed; run `terraform init`",
                        calls.join(".")
                    ))
                };
                local
                    .or_else(|| self.installed.get(&calls.join(".")).cloned())
                    .ok_or_else(not_installed)?
            }
        };
        self.parsed
            .borrow_mut()
            .entry(folder)
            .or_insert_with_key(|folder| self.parse(folder).map(Rc::new))
            .clone()
    }

    fn parse(&self, folder: &Path) -> Result<Module, Trouble> {
        let mut module = Module { folder: folder.to_owned(), ..Module::default() };
        let paths = files_in(&self.root.join(folder));
        if paths.is_empty() {
            return Err(Trouble::Unreadable(format!(
                "{} holds no .tf file",
                self.root.join(folder).display()
            )));
        }
        for path in paths {
            let Input { text, .. } = Input::read_at_most(&path, MAX_FILE_BYTES)
                .map_err(|error| Trouble::Unreadable(format!("{error:#}")))?;
            let label = tidy(&path).display().to_string();
            if label.ends_with(".json") {
                return Err(Trouble::Unreadable(format!(
                    "{label} is in Terraform's JSON syntax, which is not read"
                )));
            }
            let body = hcl::edit::parser::parse_body(&text).map_err(|error| {
                Trouble::Unreadable(format!(
                    "{label}:{}:{}: {}",
                    error.location().line(),
                    error.location().column(),
                    error.message()
                ))
            })?;
            let is_override = path.file_stem().is_some_and(|stem| {
                stem == "override" || stem.to_string_lossy().ends_with("_override")
            });
            let text = Rc::new(Text { label, content: text });
            for block in body.into_iter().filter_map(|structure| {
                if let Structure::Block(block) = structure { Some(block) } else { None }
            }) {
                let prefix = match block.ident.as_str() {
                    "resource" | "locals" => None,
                    "variable" => Some("var"),
                    kind @ ("data" | "module" | "output") => Some(kind),
                    _ => continue,
                };
                if is_override {
                    return Err(Trouble::Unreadable(format!(
                        "{} overrides other files, which is not followed",
                        text.label
                    )));
                } else if block.ident.as_str() == "locals" {
                    module.locals.extend(block.body.into_attributes().map(|local| {
                        (local.key.to_string().trim().to_owned(), (local.value, Rc::clone(&text)))
                    }));
                } else {
                    let address = prefix
                        .into_iter()
                        .chain(block.labels.iter().map(|label| label.as_str()))
                        .collect::<Vec<_>>()
                        .join(".");
                    module.blocks.insert(address, (block, Rc::clone(&text)));
                }
            }
        }
        Ok(module)
    }

    /// For the file functions, which read only below the configuration's repository, or the folder
    /// of the module that asks.
    pub fn locate(&self, path: &str, module: &Module) -> Outcome<PathBuf> {
        let root = self.root.canonicalize().or_else(|error| stuck(&error.to_string()))?;
        let allowed = match root.ancestors().find(|folder| folder.join(".git").exists()) {
            Some(repository) => vec![repository.to_owned()],
            None => {
                root.join(&module.folder).canonicalize().into_iter().chain([root.clone()]).collect()
            }
        };
        let written = tidy(&root.join(path));
        let real = written.canonicalize().unwrap_or(written);
        if allowed.iter().any(|folder| real.starts_with(folder))
            && !real.iter().any(|step| step == ".git")
        {
            Ok(real)
        } else {
            stuck("it reads a file outside the configuration's repository")
        }
    }
}
