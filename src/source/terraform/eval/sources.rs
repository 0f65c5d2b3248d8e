//! The `.tf` files of a configuration and of the modules that it calls.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hcl::edit::Span;
use hcl::edit::expr::Expression;
use hcl::edit::structure::{Block, Structure};

use super::json_syntax;
use super::value::{Outcome, stuck};
use crate::inventory::Place;
use crate::source::input::Input;
use crate::util::json::Node;

const MAX_FILE_BYTES: usize = 16 << 20;

pub struct Text {
    pub label: String,
    pub content: String,
    /// For a block that is not in its file as it is here: the line where it starts there.
    line: Option<usize>,
}

impl Text {
    pub fn new(label: String, content: String) -> Self {
        Self { label, content, line: None }
    }

    pub fn place(&self, span: Option<Range<usize>>) -> Place {
        let before = span.and_then(|span| self.content.get(..span.start)).unwrap_or_default();
        let line =
            self.line.unwrap_or_else(|| memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1);
        Place { file: self.label.clone(), line }
    }

    /// The blocks of a text in native syntax.
    fn blocks(self) -> Result<Vec<Written>, Trouble> {
        let body = hcl::edit::parser::parse_body(&self.content).map_err(|error| {
            let at = error.location();
            let place =
                self.line.map_or(format!("{}:{}", at.line(), at.column()), |line| line.to_string());
            Trouble::Unreadable(format!("{}:{place}: {}", self.label, error.message()))
        })?;
        let text = Rc::new(self);
        Ok(body.into_blocks().map(|block| (block, Rc::clone(&text))).collect())
    }

    pub fn excerpt(&self, span: Option<Range<usize>>) -> &str {
        span.and_then(|span| self.content.get(span)).unwrap_or_default()
    }
}

/// A block, and the text that its spans point into.
pub type Written = (Block, Rc<Text>);

#[derive(Default)]
pub struct Module {
    /// From the root module, as `path.module` gives it.
    pub folder: PathBuf,
    /// Whether `terraform init` fetched it, so that it is in no pull request.
    pub is_installed: bool,
    /// By address, such as `aws_iam_role.ci`, `data.a.b`, `module.m`, `var.v` or `output.o`.
    pub blocks: BTreeMap<String, Written>,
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
            && [".tf", ".tofu", ".tf.json", ".tofu.json"]
                .iter()
                .any(|ending| name.ends_with(ending))
    };
    let mut paths: Vec<_> = paths
        .filter(|path| path.file_name().is_some_and(|name| is_source(&name.to_string_lossy())))
        .collect();
    // OpenTofu reads `x.tofu` in place of `x.tf`.
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let twin = match (name.strip_suffix(".tf"), name.strip_suffix(".tf.json")) {
            (Some(stem), _) => format!("{stem}.tofu"),
            (_, Some(stem)) => format!("{stem}.tofu.json"),
            _ => return true,
        };
        !path.with_file_name(twin).exists()
    });
    paths.sort();
    paths
}

fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

fn is_override(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(".json").rsplit_once('.').map_or("", |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// The blocks of a file in either syntax.
fn blocks_in(path: &Path) -> Result<Vec<Written>, Trouble> {
    let Input { text, .. } = Input::read_at_most(path, MAX_FILE_BYTES)
        .map_err(|error| Trouble::Unreadable(error.to_string()))?;
    let file = Text::new(tidy(path).display().to_string(), text);
    if !file.label.ends_with(".json") {
        return file.blocks();
    }
    let root = Node::parse(&file.content)
        .map_err(|error| Trouble::Unreadable(error.in_place(&file.label)))?;
    let mut blocks = Vec::new();
    for (content, start) in json_syntax::blocks(root) {
        let offset = start.offset_in(&file.content);
        let Place { file: label, line } = file.place(Some(offset..offset));
        blocks.extend(Text { label, content, line: Some(line) }.blocks()?);
    }
    Ok(blocks)
}

/// A block with the attributes of `over` in place of its own. Nested blocks are replaced by type.
fn overridden(
    (base, base_text): &Written,
    (over, over_text): &Written,
) -> Result<Written, Trouble> {
    fn name(structure: &Structure) -> &str {
        match structure {
            Structure::Attribute(attribute) => attribute.key.as_str(),
            Structure::Block(block)
                if let ("dynamic", [label]) = (block.ident.as_str(), &block.labels[..]) =>
            {
                label.as_str()
            }
            Structure::Block(block) => block.ident.as_str(),
        }
    }
    let kept =
        base.body.iter().filter(|own| over.body.iter().all(|other| name(other) != name(own)));
    let mut parts: Vec<_> = kept.map(|own| base_text.excerpt(own.span())).collect();
    parts.extend(over.body.iter().map(|own| over_text.excerpt(own.span())));
    let Place { file: label, line } = base_text.place(base.span());
    let content = format!("merged {{\n{}\n}}\n", parts.join("\n"));
    let merged = Text { label, content, line: Some(line) }.blocks()?.pop();
    merged.ok_or_else(|| Trouble::Unreadable(format!("{} cannot be merged", over_text.label)))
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
        let (folder, is_installed) = match calls.split_last() {
            None => (PathBuf::new(), false),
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
                        "the module {} is not installed\nhint: run `terraform init`",
                        calls.join(".")
                    ))
                };
                match local {
                    Some(folder) => (folder, caller.is_installed),
                    None => (
                        self.installed.get(&calls.join(".")).cloned().ok_or_else(not_installed)?,
                        true,
                    ),
                }
            }
        };
        self.parsed
            .borrow_mut()
            .entry(folder)
            .or_insert_with_key(|folder| {
                Ok(Rc::new(Module { is_installed, ..self.parse(folder)? }))
            })
            .clone()
    }

    fn parse(&self, folder: &Path) -> Result<Module, Trouble> {
        let mut module = Module { folder: folder.to_owned(), ..Module::default() };
        let mut paths = files_in(&self.root.join(folder));
        if paths.is_empty() {
            let folder = self.root.join(folder);
            return Err(Trouble::Unreadable(format!("{} holds no .tf file", folder.display())));
        }
        paths.sort_by_key(|path| is_override(path));
        for path in paths {
            for (block, text) in blocks_in(&path)? {
                let prefix = match block.ident.as_str() {
                    "locals" => {
                        for local in block.body.into_attributes() {
                            module.locals.insert(
                                local.key.as_str().to_owned(),
                                (local.value, Rc::clone(&text)),
                            );
                        }
                        continue;
                    }
                    "resource" => None,
                    "variable" => Some("var"),
                    kind @ ("data" | "module" | "output") => Some(kind),
                    _ => continue,
                };
                let labels = block.labels.iter().map(|label| label.as_str());
                let address = Vec::from_iter(prefix.into_iter().chain(labels)).join(".");
                let written = match module.blocks.get(&address) {
                    Some(base) if is_override(&path) => overridden(base, &(block, text))?,
                    _ => (block, text),
                };
                module.blocks.insert(address, written);
            }
        }
        Ok(module)
    }

    /// The workspace that Terraform would use here. `None` if it has never run here.
    pub fn selected_workspace(&self) -> Option<String> {
        let data = self.root.join(".terraform");
        let stored = || Some(Input::read(&data.join("environment")).ok()?.text.trim().to_owned());
        let selected = std::env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty());
        selected.or_else(stored).or_else(|| data.is_dir().then(|| "default".to_owned()))
    }

    /// A path from the root module, made absolute.
    pub fn absolute(&self, path: &str) -> Outcome<String> {
        let root = self.root.canonicalize().or_else(|error| stuck(&error.to_string()))?;
        Ok(tidy(&root.join(path)).display().to_string())
    }

    /// A path from the current folder, as a path from the root of the repository, if there is one.
    pub fn path_in_repository(&self, path: &Path) -> String {
        let absolute = tidy(&std::path::absolute(path).unwrap_or_default());
        let inside = repository_of(&absolute).and_then(|root| absolute.strip_prefix(root).ok());
        inside.unwrap_or(path).display().to_string().replace('\\', "/")
    }

    /// For the file functions, which read only below the configuration's repository, or the folder
    /// of the module that asks.
    pub fn locate(&self, path: &str, module: &Module) -> Outcome<PathBuf> {
        let root = self.root.canonicalize().or_else(|error| stuck(&error.to_string()))?;
        let allowed = match repository_of(&root) {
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
