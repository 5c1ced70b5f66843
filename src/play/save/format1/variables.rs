//! What format 1 leaves unsaid, as far as its variables tell.

use std::borrow::Cow;

use crate::machine::{Core, evaluate};
use crate::play::save::schema::Variables;
use crate::play::save::values::to_json;
use crate::story::{Addr, Compiled, Control, Expr, Origin, Scope, Slot, Value, VarId, Write};

/// Format 1 does not say which variables a game made. One that the story lacks is taken for the game's, unless the
/// story shows no sign of a game, and has a variable that the save lacks.
pub(super) fn may_be_foreign(story: &Compiled, saved: &Variables<'_>) -> bool {
    let has_a_game = story.variables.0.iter().any(|variable| variable.may_be_the_games)
        || story.host_calls.len() + story.scripts.len() > 0;
    has_a_game || story.mentions.iter().all(|mention| saved.contains_key(&*story[mention.variable].name))
}

/// Format 1 leaves nulls out. A setup's variable counts as new only if it could not be null, had the setup set it.
pub(super) fn with_nulls<'a>(story: &'a Compiled, mut saved: Variables<'a>) -> Variables<'a> {
    let gives_a_value = |origin: Origin| {
        let Origin::Expr(value) = origin else { return false };
        matches!(&story[value], Expr::Constant(value) if *value != Value::Null)
            || matches!(story[value], Expr::Unary(..) | Expr::Binary(..))
    };
    let mut may_be_null = foldhash::HashSet::<VarId>::default();
    for (_, effects) in story.all_effects().filter(|_| !story.setups.is_empty()) {
        if let Write::Variable(variable, origin) = effects.write
            && !gives_a_value(origin)
        {
            may_be_null.insert(variable);
        }
        may_be_null.extend(effects.script().into_iter().flat_map(|script| story.variables_of(script)));
    }
    for setup in &story.setups {
        let effects = story.ops.within(story.ops_of(setup.start)).map(|(at, _)| story.effects(at));
        let certain = effects.take_while(|effects| effects.control == Control::Next);
        let always_set: foldhash::HashSet<VarId> = certain.filter_map(|effects| effects.variable()).collect();
        for &id in setup.sets.iter().filter(|id| may_be_null.contains(id) || !always_set.contains(id)) {
            saved.entry(Cow::from(&*story[id].name)).or_insert_with(|| to_json(&story[id].initial));
        }
    }
    saved
}

/// Whether a condition just before the visit is false, although nothing that has run since could have made it so.
pub(super) fn is_barred(story: &Compiled, visit: Addr, saved: &Variables<'_>) -> bool {
    let (block, mut core) = (story.block_at(visit), Core::new(story, story.start));
    for (name, json) in saved {
        let value =
            json.as_i64().map(Value::from).or(json.as_bool().map(Value::from)).or(json.as_str().map(Value::from));
        core.store.set(story, name, value.or(json.as_f64().map(Value::from)).unwrap_or_default());
    }
    let before = story[block].start..visit;
    let since = story
        .all_effects()
        .filter(|&(at, _)| before.contains(&at) || story[story.block_at(at)].unit != story[block].unit);
    let changeable: foldhash::HashSet<VarId> = since.filter_map(|(_, effects)| effects.variable()).collect();
    let is_steady = |slot: Slot| {
        slot.variable()
            .is_some_and(|id| story[id].scope == Scope::Story && !changeable.contains(&id) && story.scripts.len() == 0)
    };
    story.ops.within(before.clone()).any(|(at, _)| {
        let Control::Branch(condition, otherwise) = story.effects(at).control else { return false };
        otherwise > visit
            && story.slots_read(at).into_iter().all(is_steady)
            && evaluate(story, &core, condition).is_ok_and(|holds| !holds.is_true())
    })
}
