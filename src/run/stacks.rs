//! Brings CloudFormation's sources together with the flags and with the deployed stacks.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::cloud::Aws;

use crate::inventory::aws::{Claim, Content, Entry, Environment, Home, StackDetail};
use crate::inventory::{Inventory, Selection, Timeline};
use crate::source::cloudformation::{self, App, Parameter};
use crate::util::text::some_of;
use crate::util::{Pair, Which};

#[derive(Default)]
pub struct StackOptions {
    pub names: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub parameter_files: Vec<PathBuf>,
}

impl StackOptions {
    /// Fails if a flag is given that only a template could use.
    pub fn ensure_unused(&self) -> Result<()> {
        ensure!(
            self.names.is_empty() && self.parameters.is_empty() && self.parameter_files.is_empty(),
            "--stack and --parameter are for CloudFormation, and no source is a template or an \
             assembly\n\
             hint: leave those flags out"
        );
        Ok(())
    }

    /// Those of the flags come last, and so outrank the files.
    fn parameters(&self, apps: &[&App]) -> Result<Vec<Parameter>> {
        cloudformation::ensure_taken(&self.parameters, apps)?;
        let mut all = Vec::new();
        for path in &self.parameter_files {
            all.extend(Parameter::read_file(path)?);
        }
        // A file may serve other templates too, so only a key that is plainly misspelt is an error.
        let names: Vec<_> = apps.iter().flat_map(|app| app.parameter_names()).collect();
        let is_misspelt = |own: &&Parameter| {
            !names.contains(&own.key.as_str())
                && names.iter().any(|name| name.eq_ignore_ascii_case(own.key.trim()))
        };
        cloudformation::ensure_taken(
            &Vec::from_iter(all.iter().filter(is_misspelt).cloned()),
            apps,
        )?;
        Ok([all, self.parameters.clone()].concat())
    }

    /// Names each lone template, and selects the named stacks of the other apps.
    fn apply_names(&self, apps: &mut [App]) -> Result<()> {
        if self.names.is_empty() {
            return Ok(());
        }
        let names = |apps: &[App]| -> Vec<String> {
            apps.iter()
                .flat_map(App::roots)
                .map(|(_, stack)| stack.name.clone().unwrap_or(stack.key.clone()))
                .collect()
        };
        for app in apps.iter_mut().filter(|app| app.is_lone_template()) {
            let [name] = &self.names[..] else {
                return Err(anyhow!(
                    "{} is the template of one stack\nhint: pass --stack once",
                    app.label
                ));
            };
            app.name_lone_template(name, &Environment::default());
        }
        let known = names(apps);
        if let Some(name) = self.names.iter().find(|name| !known.contains(name)) {
            return Err(anyhow!(
                "no source has a stack named {name}\nhint: the stacks are: {}",
                some_of(&known)
            ));
        }
        for app in apps {
            app.select(|stack| self.names.contains(stack.name.as_ref().unwrap_or(&stack.key)));
        }
        Ok(())
    }

    /// What the second app would change if it were deployed over the first.
    pub fn between(&self, mut apps: Pair<App>, home: &Home) -> Result<Timeline> {
        // A lone template is taken for the other side's stack, if that has just one.
        for which in Which::BOTH {
            let others: Vec<_> = apps[which.other()]
                .roots()
                .map(|(_, stack)| (stack.key.clone(), stack.environment.clone()))
                .collect();
            if apps[which].is_lone_template() && !apps[which.other()].is_lone_template() {
                let mut named = others
                    .iter()
                    .filter(|(key, _)| self.names.is_empty() || self.names.contains(key));
                if let (Some((key, environment)), None) = (named.next(), named.next()) {
                    apps[which].name_lone_template(key, environment);
                }
            }
        }
        self.apply_names(&mut apps)?;
        for app in &mut apps {
            app.locate(home);
        }
        App::tell_namesakes_apart(apps.each_mut());
        let parameters = self.parameters(&apps.each_ref())?;
        Ok(cloudformation::timeline(apps.each_ref(), [&parameters, &parameters])?)
    }

    /// What deploying an app would change, by the templates that its stacks were last deployed with.
    pub fn over_deployed(
        &self,
        mut app: App,
        aws: &Aws,
        selection: &Selection,
    ) -> Result<Timeline> {
        self.apply_names(std::slice::from_mut(&mut app))?;
        ensure!(
            app.roots().all(|(_, stack)| stack.name.is_some()),
            "{} does not say which stack it is deployed as\n\
             hint: pass one template, and --stack NAME",
            app.label
        );
        let parameters = self.parameters(&[&app])?;
        let mut deployed = App::new("the deployed stacks");
        let missing = attach(&mut app, aws, selection, StackDetail::OriginalTemplate)?;
        for (_, stack) in app.stacks().filter(|(_, stack)| stack.parent.is_none()) {
            if let Some(own) = stack.deployed.as_ref().filter(|own| own.template.is_some()) {
                deployed.add_deployed(&stack.key, &stack.environment, own)?;
            }
        }
        surround(&mut deployed, aws)?;
        surround(&mut app, aws)?;
        let mut timeline = cloudformation::timeline([&deployed, &app], [&[], &parameters])?;
        let warnings = missing
            .iter()
            .map(|name| format!("the stack {name} is not deployed, so all its resources are new"));
        timeline.after.warnings.extend(warnings);
        Ok(timeline)
    }

    /// What the apps declare, to hold against a snapshot. It has no stacks, so generated names are unknown.
    pub fn declared_for_snapshot(
        &self,
        mut apps: Vec<App>,
        snapshot: &Inventory,
    ) -> Result<Inventory> {
        ensure!(
            !apps.is_empty(),
            "a snapshot holds no templates\n\
             hint: name the stack's template, or leave out --against"
        );
        self.apply_names(&mut apps)?;
        let parameters = self.parameters(&Vec::from_iter(&apps))?;
        let mut declared = Inventory::default();
        for mut app in apps {
            app.locate(&snapshot.aws.home);
            declared.unite(cloudformation::declared(&app, &parameters, Some(&snapshot.aws))?);
        }
        Ok(declared)
    }

    /// What the apps declare, with the names and parameters of their stacks. With no app, the named
    /// stacks declare what they were deployed with.
    pub fn declared_for_cloud(
        &self,
        mut apps: Vec<App>,
        aws: &Aws,
        selection: &Selection,
    ) -> Result<Inventory> {
        let mut declared = Inventory::default();
        if apps.is_empty() {
            apps.push(self.deployed_app(aws, selection)?);
        } else {
            self.apply_names(&mut apps)?;
            for app in &mut apps {
                for name in attach(app, aws, selection, StackDetail::Resources)? {
                    declared.warnings.push(format!(
                        "the stack {name} is not deployed, so its generated names are not known\n\
                         hint: check the account and the region"
                    ));
                }
                if app.roots().any(|(_, stack)| stack.name.is_none()) {
                    declared.warnings.push(format!(
                        "{} names no stack, so generated names and deployed parameters are not \
                         known\n\
                         hint: pass one template, and --stack NAME",
                        app.label
                    ));
                }
            }
        }
        let parameters = self.parameters(&Vec::from_iter(&apps))?;
        for mut app in apps {
            surround(&mut app, aws)?;
            declared.unite(cloudformation::declared(&app, &parameters, None)?);
        }
        Ok(declared)
    }

    fn deployed_app(&self, aws: &Aws, selection: &Selection) -> Result<App> {
        let Home { account, region, .. } = home(aws, selection);
        let environment = Environment { account, region };
        let wanted: Vec<_> =
            self.names.iter().map(|name| (environment.clone(), name.clone())).collect();
        let mut app = App::new(format!("the stack {}", self.names.join(", ")));
        for (name, stack) in
            self.names.iter().zip(aws.stacks(&wanted, StackDetail::ProcessedTemplate)?)
        {
            let stack = stack.ok_or_else(|| {
                anyhow!(
                    "the stack {name} is not deployed\n\
                     hint: check its name, the account and the region"
                )
            })?;
            app.add_deployed(&stack.name, &environment, &stack)?;
        }
        Ok(app)
    }
}

fn home(aws: &Aws, selection: &Selection) -> Home {
    Home { account: selection.only_account(), ..Home::default() }.or(aws.home())
}

/// Tells an app's stacks what is deployed of them, and returns the names of those that are not.
fn attach(
    app: &mut App,
    aws: &Aws,
    selection: &Selection,
    detail: StackDetail,
) -> Result<Vec<String>> {
    app.locate(&home(aws, selection));
    let is_reached = |own: &Environment| {
        selection.has_account(own.account.as_deref()) && selection.has_region(own.region.as_deref())
    };
    app.select(|stack| is_reached(&stack.environment));
    let mut missing = Vec::new();
    // A stack that gets no findings still tells the names that the others refer to.
    for (is_selected, detail) in [(true, detail), (false, StackDetail::Resources)] {
        let roots = app.stacks().filter(|(_, stack)| {
            stack.parent.is_none()
                && stack.is_selected == is_selected
                && is_reached(&stack.environment)
        });
        let (ids, wanted): (Vec<_>, Vec<_>) = roots
            .filter_map(|(id, stack)| Some((id, (stack.environment.clone(), stack.name.clone()?))))
            .unzip();
        for ((id, found), (_, name)) in
            ids.into_iter().zip(aws.stacks(&wanted, detail)?).zip(wanted)
        {
            match found {
                Some(deployed) => app.attach(id, &deployed),
                None if is_selected => missing.push(name),
                None => {}
            }
        }
    }
    Ok(missing)
}

/// Reads what an app's templates take from stacks outside it.
fn surround(app: &mut App, aws: &Aws) -> Result<()> {
    for environment in app.importing() {
        let exports = aws.exports(&environment)?;
        app.surroundings.entry(environment).or_default().exports = exports;
    }
    let wanted = Vec::from_iter(app.asked_for_outputs());
    for (found, (environment, name)) in
        aws.stacks(&wanted, StackDetail::Outputs)?.into_iter().zip(wanted)
    {
        if let Some(stack) = found {
            app.surroundings.entry(environment).or_default().outputs.insert(name, stack.outputs);
        }
    }
    Ok(())
}

/// What a timeline needs and no template holds: attached policies, groups, and replaced policies.
pub fn lacking(timeline: &Timeline) -> Inventory {
    let sides = [&timeline.before.aws, &timeline.after.aws];
    let mut lacking = Inventory::default();
    for (_, entry) in sides.iter().flat_map(|side| side.declared()) {
        for (target, arn) in entry.content.references() {
            if !sides.iter().any(|side| side.entries.contains_key(&target)) {
                lacking
                    .aws
                    .set(target, Entry::from(Content::TextNotGiven).with_arn(arn.as_deref()));
            }
        }
    }
    for (target, entry) in timeline.before.aws.declared() {
        if matches!(entry.content, Content::Unknown { .. }) {
            lacking.aws.set(target.clone(), Entry { claim: Claim::Explicit, ..entry.clone() });
        }
    }
    lacking.aws.entries.retain(|target, _| !cloudformation::has_symbol(&target.name));
    lacking
}

#[cfg(not(feature = "aws"))]
impl Aws {
    fn stacks(
        &self,
        _: &[(Environment, String)],
        _: StackDetail,
    ) -> Result<Vec<Option<crate::inventory::aws::DeployedStack>>> {
        match *self {}
    }

    fn exports(&self, _: &Environment) -> Result<std::collections::BTreeMap<String, String>> {
        match *self {}
    }
}
