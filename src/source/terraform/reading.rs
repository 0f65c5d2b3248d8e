//! Reads one plan or state into inventories.

use std::collections::BTreeSet;

use super::eval::{Evaluator, Trouble};
use super::options::{Module, Options};
use super::plan::{ByInstance, File, Form, HOW_TO_PLAN, Instance, References, Usage};
use super::stage::{PlanStage, StageReader};
use super::{aws, azure, uncovered};
use crate::inventory::{Inventory, Timeline, Unchecked};
use crate::source::input::Input;
use crate::util::Problem;

/// What a plan or state declares.
pub fn declared(input: &Input, options: &Options) -> Result<Inventory, Problem> {
    let file = read(input, options)?;
    let references = References::new(&file);
    let accounts = aws::accounts(&file, options.account.as_deref());
    let reading = Reading::new(&file, &references, &accounts, options)?;
    let mut inventory = reading.inventory(PlanStage::Declared);
    inventory.warnings.extend(reading.finish()?);
    let types: BTreeSet<_> = unmapped(&file)
        .filter(|instance| uncovered::policy_changes(instance).is_some())
        .map(|instance| &*instance.resource_type)
        .collect();
    if !types.is_empty() {
        let types = types.into_iter().collect::<Vec<_>>().join(", ");
        inventory.warnings.push(format!(
            "{} has policies of types that are not covered, and so not checked: {types}",
            file.label
        ));
    }
    for Unchecked { address, reason, .. } in escapes(&file) {
        inventory.warnings.push(format!(
            "{address} is not as declared, which is not checked: at the next apply, {reason}"
        ));
    }
    inventory.warnings.extend(warning(&file));
    inventory.secrets = file.secrets.0;
    Ok(inventory)
}

/// What a plan changes. With `for_live`, also what it found in the cloud, to hold against it again.
pub fn timeline(
    input: &Input,
    options: &Options,
    for_live: bool,
) -> Result<(Timeline, Option<Inventory>), Problem> {
    let file = read(input, options)?;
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
    let reading = Reading::new(&file, &references, &accounts, options)?;
    let inventory = |stage| reading.inventory(stage);
    let [mut before, mut after] = sides.map(inventory);
    aws::pair(&mut before.aws, &mut after.aws);
    let has_drift = file.mapped().any(|(_, instance)| instance.applied.is_some());
    let drift = has_drift.then(|| [PlanStage::Applied, PlanStage::Refreshed].map(inventory));
    let current = for_live.then(|| inventory(PlanStage::Current));
    after.warnings.extend(warning(&file));
    after.warnings.extend(reading.finish()?);
    let mut unchecked = Vec::new();
    for instance in unmapped(&file).filter(|instance| instance.is_changed()) {
        if uncovered::policy_changes(instance) == Some(true) {
            let reason =
                format!("{} can change access, and is not covered", instance.resource_type);
            unchecked.push(unchecked_change(instance, reason));
        }
    }
    unchecked.extend(escapes(&file));
    after.secrets = file.secrets.0;
    Ok((Timeline { before, after, drift, unchecked, file: input.label.clone() }, current))
}

fn read<'a>(input: &'a Input, options: &Options) -> Result<File<'a>, Problem> {
    let file = File::read(input, &|instance| {
        if aws::is_mapped(instance) || azure::is_mapped(instance) {
            Some(Usage::Mapped)
        } else if options.module.is_some() || uncovered::policy_changes(instance).is_some() {
            Some(Usage::Background)
        } else {
            None
        }
    })?;
    let (form, mapped) = (file.form, file.mapped().count());
    tracing::info!("{} is Terraform's ({form:?}), with {mapped} resources of use", file.label);
    Ok(file)
}

/// The resources that no inventory holds.
fn unmapped<'f, 'a>(file: &'f File<'a>) -> impl Iterator<Item = &'f Instance<'a>> {
    let instances = file.instances.iter().map(|(_, instance)| instance);
    instances.filter(|instance| instance.usage != Usage::Mapped && !instance.is_data)
}

/// The changes that take an account or subscription out from under its policies.
fn escapes(file: &File<'_>) -> impl Iterator<Item = Unchecked> {
    let changed = file.mapped().filter(|(_, own)| own.is_changed() && own.before.is_some());
    changed.filter_map(|(_, instance)| {
        let reason = aws::escape(instance).or_else(|| azure::escape(instance))?;
        Some(unchecked_change(instance, reason))
    })
}

fn unchecked_change(instance: &Instance<'_>, reason: String) -> Unchecked {
    let (address, of) = (instance.address.to_string(), instance.resource_type.to_string());
    Unchecked { address, of, reason }
}

/// One file, with all that its stages share.
struct Reading<'f, 'a> {
    file: &'f File<'a>,
    references: &'f References<'f, 'a>,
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
        options: &'f Options,
    ) -> Result<Self, Problem> {
        let names = aws::Names::new(file, references, accounts);
        let mut reading = Self { file, references, names, options, source: None, remark: None };
        let (Some(Module { folder, is_named }), Some(_)) = (&options.module, &file.configuration)
        else {
            return Ok(reading);
        };
        match Evaluator::new(folder, file, accounts) {
            Ok(evaluator) => {
                tracing::info!("{} is the source of {}", folder.display(), file.label);
                reading.source = Some(evaluator);
            }
            Err(Trouble::Mismatch(difference)) if *is_named => {
                return Err(mismatch(file, difference));
            }
            Err(trouble) if *is_named => {
                let hint = "name the root module's folder, or leave the flag out";
                return Err(Problem::at("cannot use --module", trouble.to_string(), hint));
            }
            Err(trouble) => {
                let label = file.label;
                reading.remark =
                    Some(format!("the .tf files here are not used for {label}: {trouble}"));
            }
        }
        Ok(reading)
    }

    fn inventory(&self, stage: PlanStage) -> Inventory {
        let source = self.source.as_ref();
        let plan = StageReader { file: self.file, references: self.references, source, stage };
        Inventory {
            aws: aws::build(&plan, &self.names, self.options),
            azure: azure::build(&plan),
            ..Inventory::default()
        }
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
            "is a state, not intent: state absorbs drift at each refresh, and then hides it; pass \
             a plan to be sure"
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
