//! Works out the type of every variable, function and `.Case` from all their uses, in all of a story's files.

mod declarations;
mod settle;
mod unify;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub(super) use self::declarations::Declarations;
use self::unify::{Slot, Slots};
use super::functions::Builtin;
pub(super) use super::syntax::Type;
use super::syntax::{
    Action, Condition, Expression, Kind, Node, Operator, Statement, Target, Term, Text, Variable, walk,
};
use crate::source::names::{did_you_mean, nfc};
use crate::source::{Fault, Span};
use crate::story::{Access, Builder, Scope, Setting, Value, VarId};

impl Type {
    fn of(value: &Value) -> Option<Type> {
        let is_number = matches!(value, Value::Integer(_) | Value::Float(_)).then_some(Type::Number);
        is_number.or(matches!(value, Value::Bool(_)).then_some(Type::Bool)).or(value.as_str().map(|_| Type::String))
    }
}

/// What lowering needs to know. A term is known by its span.
#[derive(Default)]
pub(super) struct Typed {
    /// The value of a case, and what a function of the game's gives while it is unbound.
    pub values: HashMap<Span, Value>,
    /// The calls of `string`, `number` and `bool` on what is of that type already.
    pub idle_conversions: HashSet<Span>,
    /// The nodes whose visits are read by name, and whether any are read by a name that is worked out.
    pub visited: HashSet<String>,
    pub reads_any_visits: bool,
    /// The variables that the story sets, and whose names no command holds.
    pub own_variables: HashSet<VarId>,
    /// The cases that each variable may hold. There are none unless it is of an enum.
    pub cases: HashMap<VarId, Arc<[(String, Value)]>>,
}

/// Reports each clash of types, and gives the story's variables their mentions and starting values.
pub(super) fn infer<'a>(
    nodes: &[Node<'a>],
    rules: &[Expression<'a>],
    declarations: &Declarations<'_, 'a>,
    builder: &mut Builder,
    settings: &[Setting],
) -> Typed {
    let mut inference = Inference {
        excused: Vec::new(),
        is_in_rules: false,
        declarations,
        builder,
        slots: Slots::default(),
        variables: HashMap::default(),
        functions: HashMap::default(),
        pending: Vec::new(),
        handed_over: Vec::new(),
        typed: Typed::default(),
    };
    // Declarations come first, so that a clash is blamed on a use.
    for declaration in &declarations.variables {
        let slot = inference.variable(declaration.variable, Access::Declare);
        if declaration.is_smart() {
            let name = inference.builder.str(&nfc(declaration.variable.name));
            inference.builder.story.derived.push(name);
        }
        if let Some(stated) = declaration.stated {
            inference.require((slot, declaration.variable.span), stated);
        }
        let value = inference.expression(declaration.value);
        inference.agree(slot, value);
    }
    for node in nodes {
        node.when.iter().for_each(|condition| inference.condition(condition));
        walk(&node.body, &mut |statement| inference.statement(statement));
    }
    inference.is_in_rules = true;
    rules.iter().for_each(|rule| inference.expect(rule, Type::Bool));
    inference.find_owners();
    let mut typed = inference.settle();
    inference.start_variables(&mut typed, settings);
    typed
}

/// A part of an expression.
type Operand = (Slot, Span);

struct Inference<'i, 'a> {
    declarations: &'i Declarations<'i, 'a>,
    builder: &'i mut Builder,
    /// Those whose type an error keeps from being known.
    excused: Vec<Slot>,
    is_in_rules: bool,
    slots: Slots,
    variables: HashMap<VarId, Use>,
    /// The game's, as their first calls have them: the parameters and the result.
    functions: HashMap<&'a str, (Vec<Slot>, Slot)>,
    pending: Vec<(Operand, Pending<'a>)>,
    /// The names of variables that commands hold as words.
    handed_over: Vec<&'a str>,
    typed: Typed,
}

struct Use {
    slot: Slot,
    first: Span,
    is_read: bool,
    is_set: bool,
}

/// What can be judged only once every use is known.
#[derive(Clone, Copy)]
enum Pending<'a> {
    Case(&'a str),
    Sum,
    /// Where a case of an enum may stand for its raw value.
    Argument(Slot),
    Conversion(Type),
    GamesAnswer,
}

impl<'a> Inference<'_, 'a> {
    fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.builder.report(Fault::error(span, message).hint(hint));
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        for speech in statement.speeches() {
            self.text(&speech.text);
            speech.condition.iter().for_each(|condition| self.condition(condition));
        }
        match &statement.action {
            Action::Branches(branches) => branches.iter().for_each(|branch| self.condition(&branch.condition)),
            Action::Set(variable, value) => {
                if self.declarations.smart(variable.name).is_some() {
                    let message =
                        format!("`${}` is worked out from its declaration, and cannot be set.", variable.name);
                    self.error(
                        variable.span,
                        message,
                        "Set the variables that it is made of, or declare it with a plain value.",
                    );
                }
                let (slot, value) = (self.variable(*variable, Access::Write), self.expression(value));
                self.agree(slot, value);
            }
            Action::Call(call) => _ = self.expression(call),
            Action::Wait(seconds) => self.expect(seconds, Type::Number),
            Action::Jump(Target::Computed(name)) | Action::Detour(Target::Computed(name)) => {
                let (name, wanted) = (self.expression(name), self.slots.of(Type::String));
                self.pending.push((name, Pending::Argument(wanted)));
            }
            Action::Command(text) => {
                self.text(text);
                self.handed_over.extend(text.bare_variables());
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &Text<'a>) {
        text.values.iter().for_each(|(_, value)| _ = self.expression(value));
    }

    fn condition(&mut self, condition: &Condition<'a>) {
        condition.test.iter().for_each(|test| self.expect(test, Type::Bool));
    }

    fn expect(&mut self, expression: &Expression<'a>, wanted: Type) {
        let operand = self.expression(expression);
        self.require(operand, wanted);
    }

    fn variable(&mut self, Variable { name, span }: Variable<'a>, access: Access) -> Slot {
        self.builder.at = span;
        let id = if self.declarations.smart(name).is_some() && !self.builder.takes_notes() {
            // It holds nothing, so only an editor should find it among the story's variables.
            self.builder.intern_variable(&format!("##${}", nfc(name)), Scope::Temporary)
        } else if self.is_in_rules {
            // A rule makes no variable. Lowering it tells of one that is missing.
            let known = self.builder.story.writers_variable(&nfc(name)).and_then(|id| self.variables.get(&id));
            return known.map_or_else(|| self.slots.unknown(), |known| known.slot);
        } else {
            self.builder.variable(name, span, access)
        };
        let known = self.variables.entry(id).or_insert_with(|| Use {
            slot: self.slots.unknown(),
            first: span,
            is_read: false,
            is_set: false,
        });
        known.is_set |= access == Access::Write;
        known.is_read |= access == Access::Read;
        known.slot
    }

    fn expression(&mut self, expression: &Expression<'a>) -> Operand {
        for (argument, call) in expression.0.iter().zip(&expression.0[1..]) {
            match (&argument.kind, &call.kind) {
                (Kind::Literal(name), Kind::Call("visited" | "visited_count", _)) => {
                    _ = self.typed.visited.insert(nfc(&name.to_string()).into())
                }
                (_, Kind::Call("visited" | "visited_count", _)) => self.typed.reads_any_visits = true,
                _ => {}
            }
        }
        let mut operands = Vec::new();
        for term in &expression.0 {
            let first = operands.len() - term.kind.arity();
            let slot = self.term(term, &operands[first..]);
            operands.truncate(first);
            operands.push((slot, term.span));
        }
        operands[0]
    }

    fn term(&mut self, &Term { span, ref kind }: &Term<'a>, operands: &[Operand]) -> Slot {
        use Operator::*;
        let (takes, gives) = match *kind {
            Kind::Literal(ref value) => return self.slots.of(Type::of(value).unwrap_or(Type::Number)),
            Kind::Variable(name) => return self.variable(Variable { name, span }, Access::Read),
            Kind::Member(owner, case) => return self.member(owner, case, span),
            Kind::Call(name, _) => return self.call(name, operands, span),
            Kind::Binary(Equal | NotEqual) => {
                self.agree(operands[0].0, operands[1]);
                return self.slots.of(Type::Bool);
            }
            Kind::Binary(Add) => {
                self.agree(operands[0].0, operands[1]);
                self.pending.push(((operands[0].0, span), Pending::Sum));
                return operands[0].0;
            }
            Kind::Not | Kind::Binary(And | Or | Xor) => (Type::Bool, Type::Bool),
            Kind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual) => (Type::Number, Type::Bool),
            Kind::Negate | Kind::Binary(Subtract | Multiply | Divide | Remainder) => (Type::Number, Type::Number),
        };
        operands.iter().for_each(|&operand| self.require(operand, takes));
        self.slots.of(gives)
    }

    fn member(&mut self, owner: Option<&'a str>, case: &'a str, span: Span) -> Slot {
        let slot = match owner.map(|name| (name, self.declarations.enum_named(name))) {
            None => self.slots.unknown(),
            Some((_, Some(owner))) => self.slots.of(owner),
            Some((name, None)) => {
                let known = self.declarations.enums.iter().map(|it| it.name);
                let hint = self.suggestion(name, known, &format!("Define it with `<<enum {name}>>`."));
                self.error(span, format!("There is no enum called `{name}`."), hint);
                let slot = self.slots.unknown();
                self.excused.push(slot);
                return slot;
            }
        };
        self.pending.push(((slot, span), Pending::Case(case)));
        slot
    }

    fn call(&mut self, name: &'a str, arguments: &[Operand], span: Span) -> Slot {
        let (parameters, result) = match Builtin::named(name) {
            Some((builtin, parameters, result)) => {
                if let (Builtin::Convert(_), [argument]) = (builtin, arguments) {
                    self.pending.push(((argument.0, span), Pending::Conversion(result)));
                }
                let parameters = parameters.iter().map(|it| it.map(|it| self.slots.of(it)));
                (parameters.collect::<Vec<_>>(), self.slots.of(result))
            }
            None => {
                let (parameters, result) = self.functions.entry(name).or_insert_with(|| {
                    (arguments.iter().map(|_| self.slots.unknown()).collect(), self.slots.unknown())
                });
                self.pending.push(((*result, span), Pending::GamesAnswer));
                (parameters.iter().take(arguments.len() + 1).copied().map(Some).collect(), *result)
            }
        };
        if parameters.len() != arguments.len() {
            let (count, source) = match self.functions.get(name) {
                Some((all, _)) => (all.len(), " where it is first called"),
                None => (parameters.len(), ""),
            };
            let message = format!(
                "`{name}` takes {count} value{}{source}, but is given {} here.",
                if count == 1 { "" } else { "s" },
                arguments.len()
            );
            self.error(span, message, "Give it the same number of values in every call.");
        }
        let typed = arguments
            .iter()
            .zip(parameters)
            .filter_map(|(&argument, parameter)| Some((argument, Pending::Argument(parameter?))));
        self.pending.extend(typed);
        result
    }

    fn require(&mut self, operand: Operand, wanted: Type) {
        let wanted = self.slots.of(wanted);
        self.agree(wanted, operand);
    }

    fn agree(&mut self, wanted: Slot, (slot, span): Operand) {
        if let Err((wanted, found)) = self.slots.unify(wanted, slot) {
            self.clash(span, wanted, found);
        }
    }

    fn clash(&mut self, span: Span, wanted: Type, found: Type) {
        let written = self.builder.story.sources.text(span);
        let written = if written.len() < 40 { written } else { "…" };
        let hint = match (wanted, found) {
            (Type::Bool, Type::Number) => format!("Compare it with something, as in `{written} > 0`."),
            (Type::String, Type::Number | Type::Bool | Type::Enum(_)) => {
                format!("To make text of it, write `string({written})`.")
            }
            (Type::Number, Type::String) => format!(
                "To read a number from it, write `number({written})`. To join texts, put `string(…)` round the number."
            ),
            _ => "A variable or a function keeps one type throughout the story.".to_owned(),
        };
        let [wanted, found] = [wanted, found].map(|it| self.declarations.describe(it));
        self.error(span, format!("I need {wanted} here, but this is {found}."), hint);
    }

    fn suggestion<'k>(&self, name: &str, known: impl Iterator<Item = &'k str>, otherwise: &str) -> String {
        if self.builder.faults.is_full_of(Fault::LOAD_ERROR) {
            String::new()
        } else {
            did_you_mean(name, known, otherwise)
        }
    }
}
