//! What the game around a story may do to it.

use foldhash::HashMap;

use super::Aim;
use crate::story::{Compiled, List, Value, VarId};

/// The game may set its variables before play, and whenever [it has control](Compiled::hands_over).
pub(crate) struct Game {
    /// Whether there is one. If not, nothing answers a call.
    pub exists: bool,
    /// The variables that a format says may be the game's, and that nothing in the story sets.
    pub owns: List<VarId, bool>,
    /// Those, and the ones that the writer says it sets too or whose names it is handed.
    pub sets: List<VarId, bool>,
    /// The values that it gives a variable, where the writer has listed them.
    pub values: HashMap<VarId, Vec<Value>>,
}

impl Game {
    pub(super) fn new(story: &Compiled, aim: &Aim<'_>) -> Self {
        let mut owns: List<VarId, bool> = story
            .variables
            .0
            .iter()
            .map(|it| aim.has_game && it.may_be_the_games && (it.is_typed || it.initial == Value::Null))
            .collect();
        for (_, effects) in story.all_effects() {
            let built_in = effects.script().map(|script| &story[script]).filter(|script| script.is_built_in());
            for &variable in
                effects.variable().iter().chain(built_in.iter().flat_map(|it| it.variables.iter().flatten()))
            {
                owns[variable] = false;
            }
        }
        let mut game = Self { exists: aim.has_game, sets: owns.clone(), owns, values: HashMap::default() };
        for &variable in story.named_to_the_game.iter().filter(|&&id| aim.has_game && story[id].may_be_the_games) {
            game.sets[variable] = true;
        }
        for (name, values) in story.project.writes.iter().filter(|_| aim.has_game) {
            let Some(variable) = story.writers_variable(name) else { continue };
            game.sets[variable] = true;
            if !values.is_empty() {
                game.values.insert(variable, values.clone());
            }
        }
        game
    }
}
