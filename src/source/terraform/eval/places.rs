//! Where in the source a resource is written.

use std::path::Path;

use hcl::edit::Span;

use super::evaluator::Evaluator;
use crate::inventory::Place;
use crate::source::terraform::plan::{InstanceId, steps, without_index};

impl Evaluator<'_, '_> {
    /// The instance's block. Returns `None` if the apply destroys it.
    pub fn place(&self, id: InstanceId) -> Option<Place> {
        let instance = self.instance(id);
        instance.after.as_ref()?;
        let frame = self.frame(&instance.module).ok()?;
        let (block, text) = frame.module.blocks.get(&instance.local_address())?;
        Some(text.place(block.span()))
    }

    /// The nearest block on the way to an instance that is in the user's own files: its own, or else
    /// the call of the module that it comes from. The path starts at the repository's root.
    pub fn own_place(&self, id: InstanceId) -> Option<Place> {
        let instance = self.instance(id);
        let path = steps(&instance.module);
        let calls: Vec<_> =
            path.iter().skip(1).step_by(2).map(|call| without_index(call)).collect();
        let mut nearest = None;
        for depth in 0..=calls.len() {
            let module = self.sources.module(&calls[..depth]).ok().filter(|own| !own.is_installed);
            let address = calls
                .get(depth)
                .map_or_else(|| instance.local_address(), |call| format!("module.{call}"));
            let Some((block, text)) = module.as_ref().and_then(|own| own.blocks.get(&address))
            else {
                break;
            };
            nearest = Some(text.place(block.span()));
        }
        let Place { file, line } = nearest?;
        // Terragrunt runs in a copy, and what its user writes is the unit's own file.
        let (file, line) =
            match Path::new(&file).ancestors().find(|own| own.ends_with(".terragrunt-cache")) {
                Some(cache) => (cache.with_file_name("terragrunt.hcl"), 1),
                None => (file.into(), line),
            };
        Some(Place { file: self.sources.path_in_repository(&file), line })
    }
}
