//! What can be judged only once every use is known.

use foldhash::HashSet;

use super::{Inference, Pending, Type, Typed, Use};
use crate::source::Span;
use crate::source::names::nfc;
use crate::story::{Scope, Setting, Value};

impl Inference<'_, '_> {
    /// A game that is handed a variable's name, as by `<<ask "$name">>`, is likely to set it.
    pub(super) fn find_owners(&mut self) {
        self.typed.own_variables = self.variables.iter().filter(|(_, known)| known.is_set).map(|(&id, _)| id).collect();
        for name in &self.handed_over {
            if let Some(id) =
                self.builder.story.writers_variable(&nfc(name)).filter(|id| self.typed.own_variables.remove(id))
            {
                self.builder.story.named_to_the_game.push(id);
            }
        }
    }

    pub(super) fn settle(&mut self) -> Typed {
        let (pending, mut typed) = (std::mem::take(&mut self.pending), std::mem::take(&mut self.typed));
        for &((slot, _), what) in &pending {
            if let Pending::Case(case) = what
                && let [only] = self.declarations.enums_with(case)
            {
                let only = self.slots.of(Type::Enum(*only));
                _ = self.slots.unify(only, slot);
            }
        }
        for &((slot, span), what) in &pending {
            if let Pending::Argument(parameter) = what
                && let Err((wanted, found)) = self.slots.unify(parameter, slot)
                && self.declarations.as_argument(wanted) != self.declarations.as_argument(found)
                && wanted != self.declarations.raw(found)
            {
                self.clash(span, wanted, found);
            }
        }
        for &((slot, span), what) in &pending {
            match (what, self.slots.get(slot)) {
                (Pending::Case(case), owner) => match self.case(case, owner, span) {
                    Some(value) => _ = typed.values.insert(span, value),
                    None => self.excused.push(slot),
                },
                (Pending::Sum, Some(found @ (Type::Bool | Type::Enum(_)))) => {
                    let message =
                        format!("`+` takes numbers or texts, but this is {}.", self.declarations.describe(found));
                    self.error(
                        span,
                        message,
                        "Join conditions with `and` or `or`. To make text of a value, write `string(…)`.",
                    );
                }
                (Pending::Conversion(to), Some(from)) if self.declarations.raw(from) == to => {
                    _ = typed.idle_conversions.insert(span)
                }
                (Pending::GamesAnswer, found) => {
                    _ = typed.values.insert(span, self.declarations.starting_value(found.unwrap_or(Type::String)))
                }
                _ => {}
            }
        }
        typed
    }

    fn case(&mut self, case: &str, owner: Option<Type>, span: Span) -> Option<Value> {
        let (message, hint) = match (owner, self.declarations.enums_with(case)) {
            (Some(Type::Enum(owner)), _) => {
                let owner = &self.declarations.enums[owner];
                if let Some(value) = owner.cases.get(case) {
                    return Some(value.clone());
                }
                let hint = self.suggestion(case, owner.cases.keys().copied(), &format!("Add `<<case {case}>>` to it."));
                (format!("The enum `{}` has no case called `{case}`.", owner.name), hint)
            }
            (_, []) => (
                format!("No enum has a case called `{case}`."),
                self.suggestion(case, self.declarations.cases(), "Add it to one."),
            ),
            (Some(wanted), [first, ..]) => {
                self.clash(span, wanted, Type::Enum(*first));
                return None;
            }
            (None, [first, ..]) => {
                let hint = format!("Say which you mean, as in `{}.{case}`.", self.declarations.enums[*first].name);
                (format!("Several enums have a case called `{case}`."), hint)
            }
        };
        self.error(span, message, hint);
        None
    }

    pub(super) fn start_variables(&mut self, typed: &mut Typed, settings: &[Setting]) {
        // The game knows what its functions give, so a variable that takes one's answer needs no type of its own.
        let answers: HashSet<_> = self.functions.values().map(|&(_, result)| self.slots.root(result)).collect();
        let excused: HashSet<_> = self.excused.iter().map(|&slot| self.slots.root(slot)).collect();
        for (id, Use { slot, first, is_read, .. }) in std::mem::take(&mut self.variables) {
            let name = self.builder.story[id].name.clone();
            if self.builder.story[id].scope != Scope::Story || self.declarations.smart(&name).is_some() {
                continue;
            }
            let declared = self
                .declarations
                .variable(&name)
                .and_then(|it| it.value.literal().or(typed.values.get(&it.value.root().span)))
                .cloned();
            let found = self.slots.get(slot);
            if let Some(of) = found {
                let cases = if let Type::Enum(index) = of {
                    self.declarations.enums[index].in_order.clone()
                } else {
                    Default::default()
                };
                typed.cases.insert(id, cases.clone());
                self.builder.story.typed.push(crate::story::Typed { variable: id, cases });
            }
            let variable = &mut self.builder.story.variables[id];
            (variable.may_be_the_games, variable.is_typed) = (true, true);
            if let Some(value) = declared {
                variable.initial = value;
            } else if variable.initial != Value::Null {
                // Another format has given it a value.
                continue;
            } else {
                variable.initial = self.declarations.starting_value(found.unwrap_or(Type::String));
            }
            let is_answer = is_read && answers.contains(&self.slots.root(slot));
            if found.is_none()
                && !is_answer
                && self.declarations.is_whole
                && !excused.contains(&self.slots.root(slot))
                && !settings.iter().any(|it| it.name.trim_start_matches('$') == &*name)
            {
                let known = self.declarations.variables.iter().map(|it| it.variable.name);
                let hint = self.suggestion(
                    &name,
                    known,
                    &format!("Declare it with a starting value, such as `<<declare ${name} = \"\">>`."),
                );
                self.error(
                    first,
                    format!("Nothing says whether `${name}` is a number, a text, or true or false."),
                    hint,
                );
            }
        }
    }
}
