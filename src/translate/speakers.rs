//! Who speaks, where the line itself does not say: an option is spoken by whoever picks it.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::story::{Addr, BlockId, ChoiceId, Compiled, Control, Expr, Op, Origin, VarId, Write};

/// Starts the id of the entry for a speaker's name.
pub(super) const SPEAKER: &str = "speaker:";

/// For each option that is said aloud once it is picked, all who may say it.
pub(super) fn of_options(story: &Compiled) -> HashMap<ChoiceId, Vec<&str>> {
    let echoes: Vec<_> =
        story.choices.iter().filter_map(|(id, choice)| Some((id, echo(story, choice.target)?))).collect();
    if echoes.is_empty() {
        return HashMap::default();
    }
    let (mut anywhere, mut by_block) = (HashMap::<VarId, BTreeSet<&str>>::default(), HashMap::default());
    for (at, effects) in story.all_effects() {
        if let Write::Variable(variable, Origin::Expr(value)) = effects.write
            && let Expr::Constant(value) = &story[value]
            && let Some(name) = value.as_str()
        {
            anywhere.entry(variable).or_default().insert(name);
            by_block.entry((variable, story.block_at(at))).or_insert_with(BTreeSet::new).insert(name);
        }
    }
    let speakers = |actor: VarId, block: BlockId| -> Vec<&str> {
        // A block that names its actor is taken at its word.
        if let Some(named) = by_block.get(&(actor, block)) {
            return named.iter().copied().collect();
        }
        let first = story[VarId::FIRST_ACTOR].initial.as_str();
        let others = anywhere.get(&actor).into_iter().flatten().copied().filter(|&name| Some(name) != first);
        first.into_iter().chain(others).collect()
    };
    echoes.into_iter().map(|(id, actor)| (id, speakers(actor, story.block_of_line(story[id].line)))).collect()
}

/// The variable that holds the speaker, if the first thing to be told from here on is the picked option.
fn echo(story: &Compiled, mut at: Addr) -> Option<VarId> {
    loop {
        if let Op::Echo(actor) = story[at] {
            return Some(actor);
        }
        let effects = story.effects(at);
        if effects.event.is_some() || !matches!(effects.control, Control::Next | Control::Branch(..)) {
            return None;
        }
        at = at.next();
    }
}
