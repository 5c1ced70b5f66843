//! The commands that stand for all that a player may type in a parser game.

use foldhash::HashSet;

use crate::play::input::fitting;
use crate::story::{Commands, Compiled, Str};

/// A command to try.
pub(crate) struct Sample {
    pub typed: Str,
    /// The indices of the phrases that fit it. The first whose guard holds answers.
    pub phrases: Vec<u32>,
}

/// The phrases' own samples, but for those that another is sure to be answered like.
pub(crate) fn samples(story: &Compiled, commands: &Commands) -> Vec<Sample> {
    let (mut samples, mut seen) = (Vec::new(), HashSet::default());
    for typed in commands.phrases.iter().map(|phrase| phrase.sample) {
        let normal = (commands.normalise)(story[typed].trim());
        if commands.again.as_ref().is_some_and(|(again, _)| *again == normal) {
            continue;
        }
        let mut phrases = Vec::new();
        for phrase in fitting(commands, &normal) {
            phrases.extend(commands.phrases.element_offset(phrase).map(|index| index as u32));
            if phrase.guard.is_none() {
                break;
            }
        }
        if !phrases.is_empty() && seen.insert(phrases.clone()) {
            samples.push(Sample { typed, phrases });
        }
    }
    samples
}
