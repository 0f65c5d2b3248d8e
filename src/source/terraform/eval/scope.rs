//! Where an expression is evaluated.

use std::rc::Rc;

use super::sources::{Module, Text};
use super::value::Value;

/// One instance of a module.
pub struct Frame {
    pub address: Rc<str>,
    pub module: Rc<Module>,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    pub frame: &'s Frame,
    pub text: &'s Text,
    pub bindings: &'s [(&'s str, Value)],
    pub outer: Option<&'s Scope<'s>>,
}

impl<'s> Scope<'s> {
    pub fn new(frame: &'s Frame, text: &'s Text) -> Self {
        Self { frame, text, bindings: &[], outer: None }
    }

    pub fn with(&'s self, bindings: &'s [(&'s str, Value)]) -> Self {
        Self { bindings, outer: Some(self), ..*self }
    }

    pub fn bound(&self, name: &str) -> Option<&Value> {
        self.bindings
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, value)| value)
            .or_else(|| self.outer?.bound(name))
    }
}
