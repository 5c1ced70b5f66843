//! Gives each of the script's names its variable, its value or its labels.

use super::{Global, Local, Lowering, Place};
use crate::formats::ink::names::Meaning;
use crate::formats::ink::syntax::{Expression, ExpressionKind, PlaceId, PlaceKind, Role, TOP};
use crate::source::{Fault, Span};
use crate::story::{Access, Expr, ListDefinition, ListValue, Mention, Scope, Slot, Tally, Value, VarId};

/// In one list. Each change of a list's value copies it.
const MOST_ITEMS: usize = 10_000;

impl Lowering<'_> {
    pub(super) fn declare(&mut self) {
        self.declare_lists();
        self.declare_globals();
        self.declare_places();
        self.builder.hidden(Tally::UNKNOWN);
        self.builder.story.keeps_origins |= self.survey.reads_origins;
        for local in &self.script.locals {
            self.builder.at = local.name;
            let slot = self.own_variable(local.flow, &["temp ", self.text(local.name)], Scope::Local, 0);
            self.locals.push(Local { slot, variable: slot, argument: None });
        }
        for (index, reference) in self.script.references.iter().enumerate() {
            if let Some(variable) = self.global_variable(self.meaning(index)) {
                let access = if reference.role == Role::Assigned { Access::Write } else { Access::Read };
                self.mention(variable, reference.path, access);
            }
        }
    }

    pub(super) fn mention(&mut self, variable: VarId, span: Span, access: Access) {
        self.builder.story.mentions.push(Mention { variable, span, access });
    }

    fn declare_variable(&mut self, name: Span, initial: Value) -> VarId {
        self.builder.at = name;
        let variable = self.builder.variable(self.text(name), name, Access::Declare);
        self.builder.story.variables[variable].initial = initial;
        variable
    }

    fn declare_lists(&mut self) {
        for list in &self.script.lists {
            if list.items.len() > MOST_ITEMS {
                self.error(list.name, format!("This list has over {MOST_ITEMS} items."), "Split it into several.");
            }
            let items = list.items.iter().map(|item| (self.text(item.name).into(), item.value)).collect();
            let definition = ListDefinition::new(self.text(list.name), items);
            let held = definition.all().zip(&list.items).filter(|(_, item)| item.is_held).map(|(item, _)| item);
            let initial = ListValue::new(held).or_origins_of(&ListValue::empty(vec![definition.clone()]));
            let variable = self.declare_variable(list.name, initial.into());
            self.builder.story.lists.push(definition.clone());
            self.lists.push((definition, variable));
        }
    }

    fn declare_globals(&mut self) {
        self.globals = vec![None; self.script.globals.len()];
        // Constants come first, since a variable may start as one.
        for constants in [true, false] {
            for (index, global) in self.script.globals.iter().enumerate().filter(|(_, it)| it.is_constant == constants)
            {
                let value = global.value.as_ref().map_or(Value::Null, |value| self.starting_value(value));
                self.globals[index] = Some(match constants {
                    true => Global::Constant(self.builder.constant(value)),
                    false => Global::Variable(self.declare_variable(global.name, value)),
                });
            }
        }
    }

    fn starting_value(&mut self, written: &Expression) -> Value {
        self.literal(written).unwrap_or_else(|| {
            let fault = Fault::error(written.span, "A variable or a constant must start as a plain value.");
            self.builder.report(fault.hint(
                "Use a number, a string, `true`, `false`, a constant, items of a list or `-> knot`. \
                 Work anything else out on a line that starts with `~`.",
            ));
            Value::Null
        })
    }

    /// The value, if it is known as soon as it is read.
    pub(super) fn literal(&mut self, expression: &Expression) -> Option<Value> {
        Some(match &expression.kind {
            ExpressionKind::Whole(n) => Value::from(*n),
            ExpressionKind::Fraction(x) => Value::Float(f64::from(*x)),
            ExpressionKind::Bool(flag) => Value::Bool(*flag),
            ExpressionKind::String(content) => (*self.only_words(content)?).into(),
            ExpressionKind::Target(target) => match self.meaning(*target) {
                Meaning::Place(place) => self.target(place),
                _ => Value::Null,
            },
            ExpressionKind::Name(name) => self.literal_named(self.meaning(*name))?,
            ExpressionKind::List(names) if names.len() == 1 => self.literal_named(self.meaning(names.start))?,
            ExpressionKind::List(names) => {
                let mut items = Vec::new();
                for name in names.clone() {
                    match self.meaning(name) {
                        Meaning::Item(list, item) => items.push(self.lists[list].0.item(item)),
                        Meaning::Unknown => {}
                        other => {
                            let path = self.script.references[name].path;
                            let message =
                                format!("`{}` is {}, not an item.", self.text(path), self.survey.names.describe(other));
                            self.error(path, message, "Only items go in brackets. Join other lists with `+`.");
                        }
                    }
                }
                ListValue::new(items).into()
            }
            ExpressionKind::Not(operand) => Value::Bool(!self.literal(operand)?.is_true()),
            ExpressionKind::Negate(operand) => match self.literal(operand)? {
                Value::Integer(n) => Value::from((n as i32).wrapping_neg()),
                Value::Float(x) => Value::Float(-x),
                _ => return None,
            },
            ExpressionKind::Call(..) | ExpressionKind::Binary(..) => return None,
        })
    }

    fn literal_named(&self, meaning: Meaning) -> Option<Value> {
        match meaning {
            Meaning::Item(list, item) => Some(ListValue::new([self.lists[list].0.item(item)]).into()),
            Meaning::Constant(constant) => match self.globals[constant]? {
                Global::Constant(value) => self.known(value).cloned(),
                Global::Variable(_) => None,
            },
            Meaning::Unknown => Some(Value::Null),
            _ => None,
        }
    }

    pub(super) fn known(&self, value: crate::story::ExprId) -> Option<&Value> {
        if let Expr::Constant(value) = &self.builder.story[value] { Some(value) } else { None }
    }

    /// The place as a value.
    pub(super) fn target(&mut self, place: PlaceId) -> Value {
        let name = self.builder.name(&self.survey.names.path_of(place));
        Value::Target(self.builder.story[name].clone())
    }

    fn declare_places(&mut self) {
        for (id, (place, facts)) in self.script.places.iter().zip(&self.survey.places).enumerate() {
            self.builder.at = place.name;
            // A game may ask for any count, and so may a later version of the story that loads today's saves.
            let is_function = place.kind == PlaceKind::Function;
            let is_counted = id != TOP && (facts.is_counted || !is_function);
            let place = Place {
                doors: self.doors(id),
                visits: is_counted.then(|| self.own_variable(id, &["visits"], Scope::Hidden, 0)),
                age: facts.is_timed.then(|| self.own_variable(id, &["age"], Scope::Hidden, -1)),
                result: facts.returns_a_value.then(|| self.own_variable(id, &["result"], Scope::Local, Value::Null)),
            };
            self.builder.story.companions.extend(place.visits.map(Slot::Variable).zip(place.age));
            if is_function && let Some(count) = place.visits.or(place.age) {
                self.builder.story.tallies.push(Tally::new(count, self.main.id, true));
            }
            self.places.push(place);
        }
        if self.survey.reads_turns || self.places.iter().any(|place| place.age.is_some()) {
            self.next_turn = Some(self.builder.label());
        }
    }

    pub(super) fn global_variable(&self, meaning: Meaning) -> Option<VarId> {
        match meaning {
            Meaning::List(list) => Some(self.lists[list].1),
            Meaning::Variable(global) => match self.globals[global]? {
                Global::Variable(variable) => Some(variable),
                Global::Constant(_) => None,
            },
            _ => None,
        }
    }

    pub(super) fn variable(&self, meaning: Meaning) -> Option<VarId> {
        if let Meaning::Local(local) = meaning {
            Some(self.locals[local].variable)
        } else {
            self.global_variable(meaning)
        }
    }
}
