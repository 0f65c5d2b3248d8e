//! Reads one plan or state into inventories.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::eval::{Evaluator, Trouble};
use super::options::{Module, Options};
use super::plan::{
    Action, ByInstance, File, Form, HOW_TO_PLAN, Instance, InstanceId, References, Usage,
};
use super::stage::{PlanStage, StageReader};
use super::{attributes, aws, azure, stacks};
use crate::inventory::{Bearing, Inventory, OtherChange, Risk, Timeline};
use crate::source::input::Input;
use crate::util::Problem;

/// What a plan or state declares.
pub fn declared(input: &Input, options: &Options) -> Result<Inventory, Problem> {
    let folders = source_folders(input, options);
    let file = read(input, &folders)?;
    let references = References::new(&file);
    let accounts = aws::accounts(&file, options.account.as_deref());
    let reading = Reading::new(&file, &references, &accounts, &folders, options)?;
    let mut inventory = reading.inventory(PlanStage::Declared);
    inventory.warnings.extend(reading.finish()?);
    let unchecked = file.instances.iter().filter(|(_, instance)| attributes::is_set(instance));
    let types: BTreeSet<_> = unchecked.map(|(_, instance)| &*instance.resource_type).collect();
    if !types.is_empty() {
        let types = types.into_iter().collect::<Vec<_>>().join(", ");
        inventory.warnings.push(format!(
            "{} has policies of types that are not covered, and so not checked: {types}",
            file.label
        ));
    }
    for (id, instance) in file.mapped() {
        let Some(reason) = escape(&file, &references, id) else { continue };
        let address = &instance.address;
        inventory.warnings.push(format!(
            "{address} is not as declared, which is not checked: at the next apply, {reason}"
        ));
    }
    inventory.warnings.extend(warning(&file));
    let bears_on_access =
        |own: &Instance<'_>| own.usage == Usage::Mapped || attributes::bears_on_access(own);
    if file.instances.iter().any(|(_, own)| own.is_changed() && bears_on_access(own)) {
        inventory.pending_plans.push(file.label.to_owned());
    }
    inventory.secrets = file.secrets.0;
    Ok(inventory)
}

/// What a plan changes. With `for_live`, also what it found in the cloud, to hold against it again.
pub fn timeline(
    input: &Input,
    options: &Options,
    for_live: bool,
) -> Result<(Timeline, Option<Inventory>), Problem> {
    let folders = source_folders(input, options);
    let file = read(input, &folders)?;
    let sides = match file.form {
        Form::Plan | Form::Targeted => [PlanStage::Before, PlanStage::After],
        Form::RefreshOnly => [PlanStage::Applied, PlanStage::Refreshed],
        Form::State => {
            let hint = format!("use `poldrift check`, or {HOW_TO_PLAN}");
            return Err(Problem::about(file.label, "is a state, which changes nothing", hint));
        }
    };
    let references = References::new(&file);
    let accounts = aws::accounts(&file, options.account.as_deref());
    let reading = Reading::new(&file, &references, &accounts, &folders, options)?;
    let inventory = |stage| reading.inventory(stage);
    let [mut before, mut after] = sides.map(inventory);
    aws::pair(&mut before.aws, &mut after.aws);
    let has_drift = file.mapped().any(|(_, instance)| instance.applied.is_some());
    let drift = has_drift.then(|| [PlanStage::Applied, PlanStage::Refreshed].map(inventory));
    let current = for_live.then(|| inventory(PlanStage::Current));
    let other_changes = reading.other_changes();
    after.warnings.extend(warning(&file));
    let mut timeline = Timeline { before, after, drift, other_changes };
    for (id, instance) in file.instances.iter() {
        if &*instance.resource_type == stacks::STACK_TYPE
            && instance.is_changed()
            && !instance.is_data
        {
            let stages = sides.map(|stage| reading.at(stage));
            stacks::add(&mut timeline, stages.each_ref(), id, accounts[id].as_deref(), for_live);
        }
    }
    timeline.after.warnings.extend(reading.finish()?);
    timeline.after.secrets.extend(file.secrets.0);
    Ok((timeline, current))
}

fn source_folders(input: &Input, options: &Options) -> Vec<PathBuf> {
    options
        .module
        .as_ref()
        .map(|module| module.folders(Path::new(&input.label)))
        .unwrap_or_default()
}

/// With a source, every instance is kept, since an expression may refer to any.
fn read<'a>(input: &'a Input, source_folders: &[PathBuf]) -> Result<File<'a>, Problem> {
    let mut file = File::read(input, &|instance| {
        if aws::is_mapped(instance) || azure::is_mapped(instance) {
            Some(Usage::Mapped)
        } else if !source_folders.is_empty() || attributes::bears_on_access(instance) {
            Some(Usage::Background)
        } else {
            None
        }
    })?;
    for instance in file.instances.values_mut().filter(|instance| aws::skips_destroy(instance)) {
        instance.action = Action::Forget;
    }
    let (form, mapped) = (file.form, file.mapped().count());
    tracing::info!("{} is Terraform's ({form:?}), with {mapped} resources of use", file.label);
    Ok(file)
}

/// Says how a change takes an account or subscription out from under its policies.
fn escape(file: &File<'_>, references: &References<'_, '_>, id: InstanceId) -> Option<String> {
    let instance = &file.instances[id];
    if !instance.is_changed() {
        return None;
    } else if instance.before.is_none() {
        return azure::escape_by_creation(instance);
    }
    aws::escape(file, references, id).or_else(|| azure::escape(instance))
}

/// One file, with all that its stages share.
struct Reading<'f, 'a> {
    file: &'f File<'a>,
    references: &'f References<'f, 'a>,
    accounts: &'f ByInstance<Option<String>>,
    names: aws::Names<'f, 'a>,
    options: &'f Options,
    source: Option<Evaluator<'f, 'a>>,
    /// Why the `.tf` files that were found are not used.
    remark: Option<String>,
}

impl<'f, 'a> Reading<'f, 'a> {
    fn new(
        file: &'f File<'a>,
        references: &'f References<'f, 'a>,
        accounts: &'f ByInstance<Option<String>>,
        source_folders: &[PathBuf],
        options: &'f Options,
    ) -> Result<Self, Problem> {
        let names = aws::Names::new(file, references, accounts);
        let mut reading =
            Self { file, references, accounts, names, options, source: None, remark: None };
        if file.configuration.is_none() {
            return Ok(reading);
        }
        let is_named = matches!(options.module, Some(Module::Named(_)));
        for folder in source_folders {
            match Evaluator::new(folder, file, accounts) {
                Ok(evaluator) => {
                    tracing::info!("{} is the source of {}", folder.display(), file.label);
                    return Ok(Self { source: Some(evaluator), remark: None, ..reading });
                }
                Err(Trouble::Mismatch(difference)) if is_named => {
                    return Err(mismatch(file, difference));
                }
                Err(trouble) if is_named => {
                    let hint = "name the root module's folder, or leave the flag out";
                    return Err(Problem::at("cannot use --module", trouble.to_string(), hint));
                }
                Err(trouble) => {
                    let place = if folder == Path::new(".") {
                        "here".to_owned()
                    } else {
                        format!("in {}", folder.display())
                    };
                    let remark =
                        format!("the .tf files {place} are not used for {}: {trouble}", file.label);
                    reading.remark.get_or_insert(remark);
                }
            }
        }
        Ok(reading)
    }

    fn at(&self, stage: PlanStage) -> StageReader<'_, 'a> {
        StageReader {
            file: self.file,
            references: self.references,
            source: self.source.as_ref(),
            stage,
        }
    }

    fn inventory(&self, stage: PlanStage) -> Inventory {
        let plan = self.at(stage);
        let mut aws = aws::build(&plan, &self.names, self.options);
        aws.tree = aws::tree(&plan);
        aws.own_ids = aws::own_ids(plan.file);
        Inventory { aws, azure: azure::build(&plan), ..Inventory::default() }
    }

    /// What the apply does to access outside the inventories.
    fn other_changes(&self) -> Vec<OtherChange> {
        let plan = self.at(PlanStage::After);
        let mut changes = Vec::new();
        for (id, _) in self.file.instances.iter().filter(|(_, own)| own.is_changed()) {
            let mut own = attributes::changes(&plan, id, self.accounts[id].as_deref());
            own.extend(aws::other_attachment(&plan, &self.names, id));
            if let Some(reason) = escape(self.file, self.references, id) {
                // One address has one finding, and this is the graver.
                let mut attributes = own.pop().map(|other| other.attributes).unwrap_or_default();
                attributes.extend(attributes::placement(&plan, id));
                let bearing = Bearing::Unchecked { reason, risks: vec![Risk::Anything] };
                own.push(OtherChange { attributes, ..plan.other_change(id, bearing) });
            }
            changes.append(&mut own);
        }
        changes
    }

    /// Fails if a module that was read on the way differs from the plan. Returns the remark.
    fn finish(self) -> Result<Option<String>, Problem> {
        match self.source.and_then(|source| source.mismatch()) {
            Some(difference) => Err(mismatch(self.file, difference)),
            None => Ok(self.remark),
        }
    }
}

fn mismatch(file: &File<'_>, difference: String) -> Problem {
    Problem::at(
        format!("the Terraform source does not match {}", file.label),
        difference,
        "plan again, name the right folder with --module, or pass --no-module",
    )
}

fn warning(file: &File<'_>) -> Option<String> {
    let what = match file.form {
        Form::Plan => return None,
        Form::State => {
            "is a state, not intent: state absorbs drift at each refresh, and then hides it\n\
             hint: pass a plan to be sure"
        }
        Form::Targeted => {
            "is partial: it was planned with -target, or has deferred changes, so the other \
             resources are only as the state has them"
        }
        Form::RefreshOnly => {
            "is partial: a refresh-only plan holds no changes to the code, so the last applied \
             state stands in for what is declared"
        }
    };
    Some(format!("{} {what}", file.label))
}
