//! How sure it is that a save is this story's.

use serde::Deserialize;

use crate::story::Story;

/// The one field that is needed, which every format has.
#[derive(Deserialize)]
struct Sampled {
    sample: Vec<u32>,
}

impl Story {
    /// A save samples its story's lines. This is the share of them, from 0 to 1, that this story has.
    /// One is enough for a save that the player picks. A host that picks among unknown saves should ask for more.
    pub fn kinship(&self, save: &str) -> f64 {
        let sample = serde_json::from_str(save).map_or(Vec::new(), |Sampled { sample }| sample);
        let known = &self.compiled.keys().known;
        let shared = sample.iter().filter(|hash| known.binary_search(hash).is_ok()).count();
        shared as f64 / sample.len().max(1) as f64
    }
}
