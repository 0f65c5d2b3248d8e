//! What a finding comes to once every layer is counted: its effect, and the paths that it opens.

use serde::{Deserialize, Serialize};

use crate::verdict::{Tag, Witness};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EffectState {
    /// Some caller can really do something new.
    InForce,
    /// It is proved that another layer stops every newly allowed request.
    Masked,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub state: EffectState,
    /// The SCPs, RCPs, boundaries, Denies and blocks that stop the gain, or a part of it.
    pub by: Vec<String>,
    /// A request that all layers together denied, and now allow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Witness>,
    /// Of a gain that is in force, the tags whose requests are all stopped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub masked_tags: Vec<Tag>,
    /// Why the state is `unknown`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Effect {
    pub fn new(state: EffectState) -> Self {
        Self { state, by: Vec::new(), example: None, masked_tags: Vec::new(), reason: None }
    }

    pub fn unknown(reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::new(EffectState::Unknown) }
    }
}

/// A way by which a caller becomes an administrator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessPath {
    pub sentence: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub from: String,
    pub to: String,
    /// The actions that the step takes, such as `sts:AssumeRole`.
    pub how: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<String>,
}

impl AccessPath {
    /// Every text in it that may hold a secret.
    pub fn texts(&mut self) -> Vec<&mut String> {
        let mut texts = vec![&mut self.sentence];
        for step in &mut self.steps {
            texts.extend([&mut step.from, &mut step.to]);
            texts.extend(&mut step.conditions);
        }
        texts
    }
}
