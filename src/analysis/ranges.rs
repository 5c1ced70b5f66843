//! Which values each cell may have: abstract interpretation over [`ValueSet`]s, with widening.
//!
//! It ignores the order of instructions, so a cell's set holds its first value and all that any instruction stores in
//! it. A search may therefore give a variable that nothing will read its first value, and meet no value that is new.

use foldhash::HashMap;

use super::cells::Cells;
use super::game::Game;
use super::values::{Kinds, ValueSet};
use super::worklist::Worklist;
use super::{Aim, Flow};
use crate::story::{
    Addr, Binary, Compiled, Draw, Expr, ExprId, Id, Opening, Origin, Promise, Purpose, Scope, Unary, Value, VarId,
    Write,
};

/// After so many changes, a cell's bounds are given up; after four times as many, its size.
const CHANGES_BEFORE_WIDENING: u32 = 4;
/// How often a function is called to learn what it gives.
const MOST_COMBINATIONS: usize = 32;

/// The values of each cell.
pub(super) fn of_cells(story: &Compiled, aim: &Aim<'_>, flow: &Flow, cells: &Cells, game: &Game) -> Vec<ValueSet> {
    let mut sets = from_outside(story, aim, flow, cells, game);
    let (mut pending, mut changes) = (Worklist::new(cells.len()), vec![0; cells.len()]);
    (0..cells.len()).for_each(|cell| pending.push(cell));
    while let Some(cell) = pending.pop() {
        let stored = |at| Evaluator::new(story, cells, &sets, at).stored();
        let mut set = cells.writers[cell].iter().fold(sets[cell].clone(), |all, &at| all.join(&stored(at)));
        if set == sets[cell] {
            continue;
        }
        changes[cell] += 1;
        if changes[cell] > CHANGES_BEFORE_WIDENING {
            set = set.widened_from(&sets[cell]);
        }
        if changes[cell] > 4 * CHANGES_BEFORE_WIDENING {
            set = set.unsized_from(&sets[cell]);
        }
        sets[cell] = set;
        for &at in &cells.readers[cell] {
            if let Some(variable) = story.effects(at).variable() {
                pending.push(cells.written(at, variable));
            }
        }
    }
    sets
}

/// What each cell holds at first, or gets from the game or from a script.
fn from_outside(story: &Compiled, aim: &Aim<'_>, flow: &Flow, cells: &Cells, game: &Game) -> Vec<ValueSet> {
    let mut sets = vec![ValueSet::EMPTY; cells.len()];
    cells.unset.iter().for_each(|&web| sets[web] = ValueSet::of([Value::Null]));
    let mut add = |variable: VarId, set: &ValueSet| sets[variable.index()] = sets[variable.index()].clone().join(set);
    let entries = aim.entries(story);
    for (id, variable) in story.variables.iter() {
        if variable.scope != Scope::Local || cells.may_be_read_unset(story, flow, &entries, id) {
            add(id, &ValueSet::of([variable.initial.clone()]));
        }
        if let Some(values) = game.values.get(&id) {
            add(id, &ValueSet::of(values.iter().cloned()));
        } else if game.sets[id] {
            add(id, &ValueSet::from_the_game(&variable.initial));
        }
    }
    for &parameter in aim.starts.iter().flat_map(|start| story.signatures.get(start)).flat_map(|it| &it.parameters) {
        add(parameter, &ValueSet::ANY);
    }
    aim.border.values.iter().for_each(|(variable, values)| add(*variable, values));
    for (variable, value) in Opening::ALL.into_iter().filter(|_| aim.repeats).flat_map(Opening::settings) {
        add(variable, &ValueSet::of([value]));
    }
    for script in story.all_effects().filter_map(|(_, effects)| effects.script()) {
        for variable in story.variables_of(script) {
            match (story[script].purpose, story[script].is_built_in()) {
                (Purpose::Statement, true) => add(variable, &ValueSet::ANY),
                (Purpose::Statement, false) => add(variable, &ValueSet::from_the_game(&Value::Null)),
                (Purpose::Condition(_) | Purpose::Text(_), _) => break,
            }
        }
    }
    sets
}

/// Works out the values of one instruction's expressions.
pub(super) struct Evaluator<'a> {
    story: &'a Compiled,
    cells: &'a Cells,
    of_cells: &'a [ValueSet],
    at: Addr,
    /// Expressions share their parts, so without this the work could be exponential.
    known: HashMap<ExprId, ValueSet>,
}

impl<'a> Evaluator<'a> {
    pub fn new(story: &'a Compiled, cells: &'a Cells, of_cells: &'a [ValueSet], at: Addr) -> Self {
        Self { story, cells, of_cells, at, known: HashMap::default() }
    }

    pub fn of(&mut self, expr: ExprId) -> ValueSet {
        if let Some(known) = self.known.get(&expr) {
            return known.clone();
        }
        let story = self.story;
        let set = match &story[expr] {
            Expr::Constant(value) => return ValueSet::of([value.clone()]),
            Expr::Variable(variable) => return self.of_cells[self.cells.read(self.at, *variable)].clone(),
            Expr::Has(_) => return ValueSet::flag(),
            Expr::OptionCount => return ValueSet::count(),
            Expr::All(parts) | Expr::Any(parts) if parts.is_empty() => ValueSet::flag(),
            Expr::All(parts) => self.first_that_is(false, parts),
            Expr::Any(parts) => self.first_that_is(true, parts),
            Expr::If(_, then, otherwise) => self.any_of(&[*then, *otherwise]),
            case @ Expr::Case(..) => self.any_of(&case.parts()),
            Expr::Apply(..) if let Some(results) = self.results_of_function(expr) => {
                ValueSet::of(results.into_iter().flatten())
            }
            Expr::Apply(function, arguments)
                if matches!(story.promises.get(function), Some(Promise::Numeric { .. })) =>
            {
                ValueSet::rounded(&self.any_of(arguments))
            }
            Expr::Apply(_, arguments) => ValueSet::applied(&self.any_of(arguments)),
            Expr::Unary(operator, a) => self.of(*a).unary(*operator),
            Expr::Binary(operator, a, b) => self.of(*a).binary(*operator, &self.of(*b), self.is_stored_back(*a)),
        };
        self.known.insert(expr, set.clone());
        set
    }

    /// What a function gives for each combination of its arguments, if those are few. `None` is a failure.
    fn results_of_function(&mut self, expr: ExprId) -> Option<Vec<Option<Value>>> {
        let Expr::Apply(function, arguments) = &self.story[expr] else { return None };
        let mut combinations = vec![Vec::new()];
        for &argument in arguments {
            let set = self.of(argument);
            let values = set.listed().filter(|values| values.len() * combinations.len() <= MOST_COMBINATIONS)?;
            let with_each = |known: &Vec<Value>| {
                values.iter().map(|it| [known, std::slice::from_ref(it)].concat()).collect::<Vec<_>>()
            };
            combinations = combinations.iter().flat_map(with_each).collect();
        }
        Some(combinations.iter().map(|given| (self.story[*function].0)(given).ok()).collect())
    }

    /// Whether a function has been tried on all that it may be given, and has never failed. It is so only for constants:
    /// a variable may have been folded to a value that it never has in play.
    pub fn always_succeeds(&mut self, call: ExprId) -> bool {
        self.story[call].parts().iter().all(|&part| matches!(self.story[part], Expr::Constant(_)))
            && self.results_of_function(call).is_some_and(|results| results.iter().all(Option::is_some))
    }

    fn any_of(&mut self, parts: &[ExprId]) -> ValueSet {
        parts.iter().fold(ValueSet::EMPTY, |all, &part| all.join(&self.of(part)))
    }

    fn first_that_is(&mut self, truth: bool, parts: &[ExprId]) -> ValueSet {
        let mut all = ValueSet::EMPTY;
        for (index, &part) in parts.iter().enumerate() {
            let set = self.of(part);
            all = match set.listed() {
                Some(values) if index + 1 < parts.len() => {
                    all.join(&ValueSet::of(values.iter().filter(|value| value.is_true() == truth).cloned()))
                }
                _ => all.join(&set),
            };
            if !set.may_be(!truth) {
                break;
            }
        }
        all
    }

    /// Whether this is just the variable that the instruction sets.
    fn is_stored_back(&self, expr: ExprId) -> bool {
        if let Expr::Unary(Unary::Count | Unary::LenientCount | Unary::Number, inner) = self.story[expr] {
            return self.is_stored_back(inner);
        }
        matches!(self.story[expr], Expr::Variable(id) if self.story.effects(self.at).variable() == Some(id))
    }

    /// Whether the instruction may fail at this expression, and the Lua that it was compiled from then succeed.
    pub fn may_fall_back(&mut self, expr: ExprId) -> bool {
        if !self.story.fallbacks.contains_key(&self.at) {
            return false;
        }
        let lua_differs = match self.story[expr] {
            Expr::Unary(Unary::Number, a) => self.of(a).may_hold(Kinds::TEXT),
            Expr::Binary(Binary::Divide | Binary::Remainder, _, b) => self.of(b).may_be(false),
            Expr::Binary(..) | Expr::Unary(Unary::Negate, _) => self.of(expr).may_overflow(),
            Expr::Apply(..) => true,
            Expr::Constant(_)
            | Expr::Variable(_)
            | Expr::Has(_)
            | Expr::OptionCount
            | Expr::Unary(..)
            | Expr::All(_)
            | Expr::Any(_)
            | Expr::If(..)
            | Expr::Case(..) => false,
        };
        lua_differs || self.story[expr].parts().into_iter().any(|part| self.may_fall_back(part))
    }

    /// What the instruction stores.
    fn stored(&mut self) -> ValueSet {
        let Write::Variable(_, origin) = self.story.effects(self.at).write else { return ValueSet::EMPTY };
        match origin {
            Origin::Expr(value) if self.may_fall_back(value) => ValueSet::ANY,
            Origin::Expr(value) => self.of(value),
            Origin::Draw(Draw::Odds(_)) => ValueSet::flag(),
            Origin::Draw(Draw::Between(low, high)) => ValueSet::drawn(&self.of(low), &self.of(high)),
            Origin::Draw(Draw::Among(_)) => ValueSet::item_number(),
            Origin::Words | Origin::Capture | Origin::Typing => ValueSet::TEXT,
            Origin::Game => ValueSet::from_the_game(self.story.default_answer(self.at)),
            Origin::BuiltInScript(Purpose::Condition(_)) => ValueSet::applied(&ValueSet::flag()),
            Origin::BuiltInScript(Purpose::Text(_) | Purpose::Statement) => ValueSet::ANY,
        }
    }
}
