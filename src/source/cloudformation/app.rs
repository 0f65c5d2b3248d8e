//! The stacks of one source, each with its template and its nested stacks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::parameters::Parameter;
use super::template::{Template, each_member, members};
use crate::inventory::aws::{DeployedStack, Environment, Home};
use crate::source::input::Input;
use crate::util::Problem;
use crate::util::text::{some_of, suggest};

pub const NESTED_STACK: &str = "AWS::CloudFormation::Stack";
/// CloudFormation's own limit for the resources of one hierarchy of nested stacks.
const MAX_STACKS: usize = 2500;
const MAX_NESTING: usize = 32;

/// A stack's place in its [`App`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackId(usize);

pub struct Stack {
    /// Tells it from the others, and pairs it with its other version. Empty for a lone template.
    pub key: String,
    /// Its name in CloudFormation, if that is known.
    pub name: Option<String>,
    pub environment: Environment,
    pub template: Rc<Template>,
    /// The stack that it is nested in, and its logical id there.
    pub parent: Option<(StackId, String)>,
    /// The nested stacks whose templates are at hand, by logical id.
    pub nested: BTreeMap<String, StackId>,
    pub deployed: Option<Rc<DeployedStack>>,
    /// Whether it gets findings. Other stacks can refer to it either way.
    pub is_selected: bool,
}

impl Stack {
    pub fn new(key: String, name: Option<String>, template: Rc<Template>) -> Self {
        let environment = Environment::default();
        Self {
            key,
            name,
            environment,
            template,
            parent: None,
            nested: BTreeMap::new(),
            deployed: None,
            is_selected: true,
        }
    }

    /// A name of something in this stack, which no other stack has.
    pub fn qualified(&self, name: &str) -> String {
        if self.key.is_empty() { name.to_owned() } else { format!("{}.{name}", self.key) }
    }

    /// Whether a value that the user gave is meant for this stack.
    pub fn takes(&self, parameter: &Parameter) -> bool {
        self.parent.is_none()
            && self.template.body["Parameters"].get(&parameter.key).is_some()
            && parameter
                .stack
                .as_ref()
                .is_none_or(|own| *own == self.key || Some(own) == self.name.as_ref())
    }
}

/// What the stacks of an app may take from other stacks of their environment.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub exports: BTreeMap<String, String>,
    /// The outputs of other stacks, by the name of the stack.
    pub outputs: BTreeMap<String, BTreeMap<String, String>>,
}

/// A parent comes before its nested stacks.
#[derive(Default)]
pub struct App {
    pub label: String,
    stacks: Vec<Stack>,
    pub surroundings: BTreeMap<Environment, Surroundings>,
    /// The files of the nested stacks.
    nested_files: BTreeSet<PathBuf>,
}

/// Where the file of a template is, and where those of its nested stacks may be.
pub struct Files<'a> {
    pub path: &'a Path,
    /// A cloud assembly's files, by the hash that each is uploaded under.
    pub assets: &'a BTreeMap<String, PathBuf>,
}

impl std::ops::Index<StackId> for App {
    type Output = Stack;

    fn index(&self, id: StackId) -> &Stack {
        &self.stacks[id.0]
    }
}

impl App {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// An app of one template, whose stack has no name yet.
    pub fn of_template(input: &Input, path: &Path) -> Result<Self, Problem> {
        let mut app = Self::new(&input.label);
        let stack = Stack::new(String::new(), None, Rc::new(Template::parse(input)?));
        app.add_file(stack, &Files { path, assets: &BTreeMap::new() })?;
        Ok(app)
    }

    /// The same for a template that is no file, and so nests none.
    pub fn of_text(input: &Input) -> Result<Self, Problem> {
        let mut app = Self::new(&input.label);
        app.add(Stack::new(String::new(), None, Rc::new(Template::parse(input)?.without_lines())))?;
        Ok(app)
    }

    /// An app of the templates in a folder, each with its path there. One that another nests is no
    /// stack of its own.
    pub fn of_templates(
        label: String,
        files: &[(Input, PathBuf, String)],
    ) -> Result<Self, Problem> {
        let mut nested = BTreeSet::new();
        for (input, path, _) in files {
            nested.extend(Self::of_template(input, path)?.nested_files);
        }
        let mut app = Self::new(label);
        for (input, path, relative) in files {
            if !path.canonicalize().is_ok_and(|path| nested.contains(&path)) {
                let stem = relative.rsplit_once('.').map_or(relative.as_str(), |(stem, _)| stem);
                let mut key = stem.replace(|letter: char| !letter.is_alphanumeric(), "-");
                while app.stacks.iter().any(|other| other.key == key) {
                    key.push('-');
                }
                let stack = Stack::new(key, None, Rc::new(Template::parse(input)?));
                app.add_file(stack, &Files { path, assets: &BTreeMap::new() })?;
            }
        }
        Ok(app)
    }

    pub fn stacks(&self) -> impl Iterator<Item = (StackId, &Stack)> {
        self.stacks.iter().enumerate().map(|(index, stack)| (StackId(index), stack))
    }

    /// The stacks that get findings and are nested in no other.
    pub fn roots(&self) -> impl Iterator<Item = (StackId, &Stack)> {
        self.stacks().filter(|(_, stack)| stack.parent.is_none() && stack.is_selected)
    }

    /// The parameters that a user can give a value.
    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        let roots = self.stacks.iter().filter(|stack| stack.parent.is_none());
        roots
            .flat_map(|stack| members(&stack.template.body["Parameters"]))
            .map(|(key, _)| key.as_str())
    }

    /// Where stacks of either app share a name, puts their environments in their keys. Each is then
    /// paired with its own other version, whichever of them are there and in whatever order.
    pub fn tell_namesakes_apart(apps: [&mut Self; 2]) {
        let mut shared = BTreeSet::new();
        for app in &apps {
            let mut seen = BTreeSet::new();
            let names = app.stacks.iter().filter_map(|stack| stack.name.as_ref());
            shared.extend(names.filter(|name| !seen.insert(*name)).cloned());
        }
        for app in apps {
            for index in 0..app.stacks.len() {
                let Stack { name, environment, parent, key, .. } = &app.stacks[index];
                let place = [&environment.account, &environment.region];
                let [account, region] = place.map(|part| part.as_deref().unwrap_or("any"));
                let new_key = match (parent, name) {
                    (Some((parent, logical_id)), _) => app[*parent].qualified(logical_id),
                    (None, Some(name)) if shared.contains(name) => {
                        format!("{name}.{account}.{region}")
                    }
                    (None, _) => key.clone(),
                };
                if app.stacks.iter().all(|other| other.key != new_key) {
                    app.stacks[index].key = new_key;
                }
            }
        }
    }

    /// Whether this is one template, of which nothing says where it is deployed.
    pub fn is_lone_template(&self) -> bool {
        self.stacks.first().is_some_and(|stack| stack.key.is_empty())
    }

    /// Says which stack a lone template is.
    pub fn name_lone_template(&mut self, name: &str, environment: &Environment) {
        for stack in &mut self.stacks {
            stack.environment.clone_from(environment);
            if stack.parent.is_none() {
                (stack.key, stack.name) = (name.to_owned(), Some(name.to_owned()));
            } else {
                stack.key = format!("{name}.{}", stack.key);
            }
        }
    }

    /// Keeps findings to the stacks for which `is_wanted` holds, and those nested in them.
    pub fn select(&mut self, is_wanted: impl Fn(&Stack) -> bool) {
        for index in 0..self.stacks.len() {
            let stack = &self.stacks[index];
            self.stacks[index].is_selected = match &stack.parent {
                Some((parent, _)) => self[*parent].is_selected,
                None => stack.is_selected && is_wanted(stack),
            };
        }
    }

    /// Gives each stack that names no account or region the current one.
    pub fn locate(&mut self, home: &Home) {
        for Stack { environment, .. } in &mut self.stacks {
            environment.account = environment.account.take().or_else(|| home.account.clone());
            environment.region = environment.region.take().or_else(|| home.region.clone());
        }
    }

    pub fn add(&mut self, stack: Stack) -> Result<StackId, Problem> {
        if self.stacks.len() == MAX_STACKS {
            let cause = format!("has more than {MAX_STACKS} stacks");
            return Err(Problem::about(
                &self.label,
                cause,
                "check how its templates nest each other",
            ));
        }
        let id = StackId(self.stacks.len());
        if let Some((parent, logical_id)) = &stack.parent {
            self.stacks[parent.0].nested.insert(logical_id.clone(), id);
        }
        self.stacks.push(stack);
        Ok(id)
    }

    fn child(&self, parent: StackId, logical_id: &str, template: Template) -> Stack {
        Stack {
            environment: self[parent].environment.clone(),
            parent: Some((parent, logical_id.to_owned())),
            ..Stack::new(self[parent].qualified(logical_id), None, Rc::new(template))
        }
    }

    /// Adds a stack, and the nested stacks whose templates are local files.
    pub fn add_file(&mut self, stack: Stack, files: &Files<'_>) -> Result<(), Problem> {
        let depth =
            std::iter::successors(stack.parent.as_ref(), |(id, _)| self[*id].parent.as_ref())
                .count();
        if depth > MAX_NESTING {
            let cause = format!("is nested more than {MAX_NESTING} deep");
            return Err(Problem::about(
                &stack.template.label,
                cause,
                "a template must not nest itself",
            ));
        }
        let body = Rc::clone(&stack.template.body);
        let id = self.add(stack)?;
        for (logical_id, resource) in members(&body["Resources"]) {
            if resource["Type"] == NESTED_STACK
                && let Some(path) = nested_file(resource, files)
            {
                let child = self.child(id, logical_id, Template::parse(&Input::read(&path)?)?);
                self.nested_files.extend(path.canonicalize());
                self.add_file(child, &Files { path: &path, assets: files.assets })?;
            }
        }
        Ok(())
    }

    /// Adds a stack from the template that it was deployed with.
    pub fn add_deployed(
        &mut self,
        key: &str,
        environment: &Environment,
        deployed: &DeployedStack,
    ) -> Result<(), Problem> {
        let template = Rc::new(deployed_template(deployed)?);
        let stack = Stack::new(key.to_owned(), Some(deployed.name.clone()), template);
        let id = self.add(Stack { environment: environment.clone(), ..stack })?;
        self.add_deployed_children(id, deployed)?;
        self.attach(id, deployed);
        Ok(())
    }

    fn add_deployed_children(
        &mut self,
        id: StackId,
        deployed: &DeployedStack,
    ) -> Result<(), Problem> {
        for (logical_id, nested) in &deployed.nested {
            let child = self.add(self.child(id, logical_id, deployed_template(nested)?))?;
            self.add_deployed_children(child, nested)?;
        }
        Ok(())
    }

    /// Tells a stack, and those nested in it, their deployed names and parameters.
    pub fn attach(&mut self, id: StackId, deployed: &DeployedStack) {
        for (logical_id, child) in self[id].nested.clone() {
            if let Some(nested) = deployed.nested.get(&logical_id) {
                self.attach(child, nested);
            }
        }
        let stack = &mut self.stacks[id.0];
        stack.name = Some(deployed.name.clone());
        stack.deployed = Some(Rc::new(deployed.clone()));
    }

    /// The environments from which a template imports a value.
    pub fn importing(&self) -> BTreeSet<Environment> {
        let mut environments = BTreeSet::new();
        self.each_call("Fn::ImportValue", |stack, _| {
            environments.insert(stack.environment.clone());
        });
        environments
    }

    /// The stacks whose outputs a template asks for by name.
    pub fn asked_for_outputs(&self) -> BTreeSet<(Environment, String)> {
        let mut asked = BTreeSet::new();
        self.each_call("Fn::GetStackOutput", |stack, argument| {
            if let Some(name) = argument["StackName"].as_str() {
                asked
                    .insert((environment_of_output(&stack.environment, argument), name.to_owned()));
            }
        });
        asked
    }

    fn each_call(&self, function: &str, mut visit: impl FnMut(&Stack, &Value)) {
        for stack in &self.stacks {
            each_member(&stack.template.body, &mut |key, argument| {
                if key == function {
                    visit(stack, argument);
                }
            });
        }
    }
}

/// Where `Fn::GetStackOutput` looks for its stack. A role takes it to the role's account.
pub fn environment_of_output(own: &Environment, argument: &Value) -> Environment {
    let role = argument["RoleArn"].as_str().and_then(crate::policy::aws::arn::Arn::parse);
    Environment {
        account: role.map(|role| role.account.to_owned()).or_else(|| own.account.clone()),
        region: argument["Region"].as_str().map(str::to_owned).or_else(|| own.region.clone()),
    }
}

/// Fails if no stack has a parameter that was given, since a misspelt one would leave a default.
pub fn ensure_taken(parameters: &[Parameter], apps: &[&App]) -> Result<(), Problem> {
    let stacks = || apps.iter().flat_map(|app| &app.stacks).filter(|stack| stack.parent.is_none());
    let Some(spare) = parameters.iter().find(|own| !stacks().any(|stack| stack.takes(own))) else {
        return Ok(());
    };
    let keys =
        Vec::from_iter(apps.iter().flat_map(|app| app.parameter_names()).collect::<BTreeSet<_>>());
    let (cause, hint) = match &spare.stack {
        Some(name) if keys.contains(&spare.key.as_str()) => {
            let names: Vec<_> = stacks().filter_map(|stack| stack.name.as_ref()).collect();
            (
                format!("is not one of a stack named {name}"),
                format!("the stacks are: {}", some_of(&names)),
            )
        }
        _ if keys.is_empty() => ("is in no template".to_owned(), "leave it out".to_owned()),
        _ => ("is in no template".to_owned(), suggest(&spare.key, &keys)),
    };
    Err(Problem::about(format!("the parameter {}", spare.key), cause, hint))
}

fn deployed_template(deployed: &DeployedStack) -> Result<Template, Problem> {
    let label = format!("the deployed template of {}", deployed.name);
    let text = deployed.template.clone().unwrap_or_default();
    Template::parse(&Input { label, text }).map(Template::without_lines)
}

/// The template of a nested stack: an asset of the CDK, or a path that the AWS CLI would package.
fn nested_file(resource: &Value, files: &Files<'_>) -> Option<PathBuf> {
    let folder = files.path.parent()?;
    if let Some(asset) = resource["Metadata"]["aws:asset:path"].as_str() {
        return Some(folder.join(asset));
    }
    let url = &resource["Properties"]["TemplateURL"];
    let written = url.to_string();
    if let Some((_, path)) = files.assets.iter().find(|(hash, _)| written.contains(*hash)) {
        return Some(path.clone());
    }
    let path = folder.join(url.as_str()?);
    path.is_file().then_some(path)
}
