//! `terraform.workspace`, which a plan does not record.

use super::evaluator::Evaluator;
use super::value::{OPEN, Value, placeholder};

/// So many instances are tried for a known value that gives the name away.
const MAX_TRIED: usize = 200;

impl Evaluator<'_, '_> {
    /// The name that the plan's own values show, or else the one that is selected in the folder.
    /// Failing both it is a placeholder.
    pub(super) fn workspace(&self) -> Value {
        let name = self.workspace.get_or_init(|| {
            let name = self.workspace_in_plan().or_else(|| self.sources.selected_workspace());
            tracing::debug!("terraform.workspace is taken to be {name:?}");
            name.unwrap_or_else(|| placeholder("terraform.workspace"))
        });
        name.as_str().into()
    }

    /// Evaluates known strings with a placeholder for the name. `"app-${terraform.workspace}"` then
    /// shows where in the plan's `app-prod` the name stands.
    fn workspace_in_plan(&self) -> Option<String> {
        let mark = placeholder("terraform.workspace");
        let probe = Self::new(&self.sources.root, self.file, self.accounts).ok()?;
        probe.workspace.set(mark.clone()).ok()?;
        let instances = self.file.instances.iter().take(MAX_TRIED);
        for (id, values) in instances.filter_map(|(id, own)| Some((id, own.after.as_ref()?))) {
            for (attribute, planned) in values.known() {
                let Some(planned) = planned.string() else { continue };
                let Ok(Some(Value::Text(text))) = probe.budgeted(|| probe.written(id, attribute))
                else {
                    continue;
                };
                if let Some((head, tail)) = text.split_once(&mark)
                    && !head.contains(OPEN)
                    && let Some(name) =
                        planned.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail))
                {
                    return Some(name.to_owned());
                }
            }
        }
        None
    }
}
