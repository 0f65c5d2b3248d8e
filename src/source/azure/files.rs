//! Hands each Azure file to the reader for its form, and places what comes back.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::epac::{self, Repositories};
use super::options::{Edition, Options};
use super::parts::{self, Part};
use super::shape::is_azure;
use super::{documents, template};
use crate::inventory::azure::{AzureInventory, Item, add};
use crate::inventory::{Inventory, Origin};
use crate::policy::azure::strings::{any_string, is_open, unescaped};
use crate::policy::azure::{Object, text};
use crate::source::input::Input;
use crate::util::Problem;
use crate::util::json::Node;
use crate::util::text::{count, some_of};

/// Reads one file. `id` is the id of an object that gives none.
pub fn read(input: &Input, id: Option<&str>, options: &Options) -> Result<Inventory, Problem> {
    let mut root = documents::root(input)?;
    if let (Some(id), Some(members)) = (id, root.as_object_mut()) {
        members.insert("id".to_owned(), id.into());
    }
    let mut reader = Reader::new(options);
    reader.add_document(root, &input.label, "")?;
    Ok(reader.finish())
}

/// Reads the Azure files of one folder, each with its path from there. They are read together,
/// because some of them complete others.
pub fn read_folder(mut files: Vec<(Input, String)>, options: &Options) -> Inventory {
    let mut reader = Reader::new(options);
    // Of two built-ins with one id and version the first counts, so the right edition goes first.
    files.sort_by_key(|(_, relative)| !options.edition.prefers(relative));
    let mut for_government = Vec::new();
    for (input, relative) in &files {
        if options.edition != Edition::Government && Edition::of(relative) == Edition::Government {
            for_government.push(relative);
        } else if let Err(problem) = reader.add_file(input) {
            reader.inventory.faults.push((input.label.clone(), problem.to_string()));
        }
    }
    if !for_government.is_empty() {
        reader.inventory.warnings.push(format!(
            "{} for US Government are left out\nhint: set `cloud = \"us-government\"` under [azure] to read them",
            count(for_government.len(), "file")
        ));
    }
    reader.finish()
}

struct Reader<'a> {
    options: &'a Options,
    inventory: Inventory,
    epac: Repositories<'a>,
    /// The parts that differ from the whole definition beside them.
    differing_parts: Vec<String>,
    /// The files beside the policies that hold none, such as sample parameters and documentation.
    companions: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(options: &'a Options) -> Self {
        Self {
            options,
            inventory: Inventory::default(),
            epac: Repositories::new(options),
            differing_parts: Vec::new(),
            companions: Vec::new(),
        }
    }

    fn add_file(&mut self, input: &Input) -> Result<(), Problem> {
        let path = Path::new(&input.label);
        // A key that is repeated matters only in a file that is compared.
        let root =
            if parts::is_parameters(path) { input.parse()? } else { documents::root(input)? };
        let name = parts::name_by_path(path);
        match parts::of(path, &root)? {
            Part::None if !Node::parse(&root.to_string()).is_ok_and(is_azure) => {
                self.companions.push(input.label.clone())
            }
            Part::None => return self.add_document(root, &input.label, &name),
            Part::Assembled(whole) => return self.add_document(whole, &input.label, &name),
            Part::Repeated => {
                tracing::debug!("{} repeats a part of the file beside it", input.label)
            }
            Part::Differing(whole) => {
                tracing::info!("{} differs from {}", input.label, whole.display());
                self.differing_parts.push(input.label.clone());
            }
        }
        Ok(())
    }

    /// `default_name` is for an object that has neither an id nor a name.
    fn add_document(
        &mut self,
        root: Value,
        label: &str,
        default_name: &str,
    ) -> Result<(), Problem> {
        let azure = &mut self.inventory.azure;
        if self.epac.add(&root, label, azure)? {
            tracing::info!("{label} is taken for a file of EPAC");
            return Ok(());
        }
        let (origin, scope) = (Origin::file(label), self.options.scope.as_deref());
        if template::is_parameter_file(&root) {
            self.inventory.warnings.extend(template::unused_parameters(label));
            return Ok(());
        }
        let passed_over = if template::is_template(&root) {
            tracing::info!("{label} is taken for an ARM template");
            template::add(&root, label, self.options, azure)?
        } else {
            let objects = documents::objects(root, label)?;
            add_plain(objects, scope, default_name, &origin, azure)
        };
        if !passed_over.is_empty() {
            let types = some_of(&Vec::from_iter(passed_over));
            self.inventory
                .warnings
                .push(format!("{label} has resources that are not compared: {types}"));
        }
        Ok(())
    }

    fn finish(mut self) -> Inventory {
        self.epac.finish(&mut self.inventory);
        if !self.differing_parts.is_empty() {
            self.inventory.warnings.push(format!(
                "these files differ from the whole definition beside them, which is the one that is compared: {}",
                some_of(&self.differing_parts)
            ));
        }
        if !self.companions.is_empty() {
            self.inventory.warnings.push(format!(
                "these files hold no policy, and are not compared: {}",
                some_of(&self.companions)
            ));
        }
        self.inventory
    }
}

/// Returns the types of the objects that are not about governance.
fn add_plain(
    objects: Vec<Value>,
    scope: Option<&str>,
    default_name: &str,
    origin: &Origin,
    inventory: &mut AzureInventory,
) -> BTreeSet<String> {
    let mut passed_over = BTreeSet::new();
    for mut value in objects {
        let resource_type = text(&value, "type").to_owned();
        if is_escaped_for_template(&value) {
            tracing::info!(
                "{origin} is written for use in a template, so each `[[` loses a bracket"
            );
            value = unescaped(&value);
        }
        epac::link_members(&mut value, scope.unwrap_or_default());
        if let Some(mut object) = Object::read(value.clone()).filter(|object| object.id.is_empty())
        {
            if object.name.is_empty() {
                default_name.clone_into(&mut object.name);
            }
            if let Some(scope) = scope
                && !object.name.is_empty()
            {
                object.place(scope);
            }
            inventory.add(Item::new(object, origin.clone()));
        } else if !add(inventory, value, origin) {
            passed_over.insert(if resource_type.is_empty() {
                "(no type)".to_owned()
            } else {
                resource_type
            });
        }
    }
    passed_over
}

/// Some repositories keep a definition as a template would hold it, with `[[parameters('effect')]`.
/// Read as it stands, such a definition would use none of its parameters.
fn is_escaped_for_template(object: &Value) -> bool {
    let is_escaped_parameter =
        |text: &str| text.starts_with("[[") && text.to_lowercase().contains("parameters(");
    any_string(object, &is_escaped_parameter) && !is_open(object) && text(object, "id").is_empty()
}
