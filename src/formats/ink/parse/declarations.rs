//! The lines that show nothing: `VAR`, `CONST`, `LIST`, `EXTERNAL`, `INCLUDE`, `TODO`, and those that start with `~`.

use super::Parser;
use crate::formats::ink::syntax::{
    Expression, ExpressionKind, External, Global, Include, ItemDefinition, ListDefinition, Local, Logic, Operator,
    PlaceKind, Role, Statement, TOP,
};
use crate::source::{Fault, Span};

const VALUE_HINT: &str =
    "A value is a number, a \"string\", a name, a call, or several of those with operators between.";
const LIST_HINT: &str = "Write a list as `LIST moods = calm, (cross), furious = 10`.";

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Option<Statement> {
        let start = self.at;
        match self.peek() {
            b'V' if self.keyword("VAR") => self.global(false, "Declare a variable as `VAR gold = 0`."),
            b'C' if self.keyword("CONST") => self.global(true, "Declare a constant as `CONST PRICE = 5`."),
            b'L' if self.keyword("LIST") => self.list_definition(),
            b'E' if self.keyword("EXTERNAL") => self.external(),
            b'I' if self.keyword("INCLUDE") => return Some(self.include()),
            b'T' if self.keyword("TODO") => return Some(self.todo(start)),
            _ => return None,
        }
        Some(Statement::Declaration)
    }

    /// A name, and the sign that must follow it.
    fn declared_name(&mut self, sign: &str, hint: &str) -> Option<Span> {
        let name = self.spaces().name();
        if name.is_none() {
            self.expected("a name", hint);
        } else if !self.spaces().looks_at(sign) {
            self.expected(&format!("`{sign}`"), hint);
        }
        name
    }

    fn global(&mut self, is_constant: bool, hint: &str) {
        if let Some(name) = self.declared_name("=", hint) {
            let value = if self.eat("=") { self.required_expression(hint) } else { None };
            self.script.globals.push(Global { name, is_constant, value });
        }
        self.end_line(hint);
    }

    fn list_definition(&mut self) {
        if let Some(name) = self.declared_name("=", LIST_HINT) {
            let mut items: Vec<ItemDefinition> = Vec::new();
            let mut has_more = self.eat("=");
            while has_more && let Some(item) = self.item(items.last().map_or(1, |last| last.value.wrapping_add(1))) {
                items.push(item);
                let end = self.at;
                has_more = self.blank_lines().eat(",");
                if !has_more {
                    self.at = end;
                }
            }
            self.script.lists.push(ListDefinition { name, items });
        }
        self.end_line(LIST_HINT);
    }

    /// `a`, `a = 1`, `(a)`, `(a) = 1` or `(a = 1)`.
    fn item(&mut self, mut value: i32) -> Option<ItemDefinition> {
        let start = self.at;
        let is_held = self.blank_lines().eat("(");
        let Some(name) = self.spaces().name() else {
            self.at = start;
            self.expected("the name of an item", LIST_HINT);
            return None;
        };
        let is_open = is_held && !self.spaces().eat(")");
        if self.spaces().eat("=") {
            match self.spaces().number() {
                Ok(ExpressionKind::Whole(given)) => value = given,
                _ => self.error(name.to(self.since(start)), "An item's value must be a whole number.", LIST_HINT),
            }
        }
        if is_open && !self.spaces().eat(")") {
            self.expected("`)`", LIST_HINT);
        }
        Some(ItemDefinition { name, value, is_held })
    }

    fn external(&mut self) {
        const HINT: &str = "Declare a function of the game as `EXTERNAL play_sound(name)`.";
        if let Some(name) = self.declared_name("(", HINT) {
            let parameters = self.parameters(TOP).len();
            self.script.externals.push(External { name, parameters });
        }
        self.end_line(HINT);
    }

    fn include(&mut self) -> Statement {
        let file = self.rest_of_line();
        if file.start == file.end {
            self.expected("the name of a file", "Write it as `INCLUDE chapter_two.ink`.");
            return Statement::Declaration;
        }
        self.script.includes.push(Include { file, body: Vec::new() });
        Statement::Include(self.script.includes.len() - 1)
    }

    fn todo(&mut self, start: usize) -> Statement {
        self.spaces().eat(":");
        let note = self.rest_of_line();
        let message = format!("TODO: {}", self.text(note));
        let fault = Fault::warning(self.trimmed_since(start), message.trim_end());
        self.faults.push(fault.hint("Players don't see this note. Delete it once it is done."));
        Statement::Todo
    }

    /// What follows the `~` at `start`.
    pub(super) fn logic(&mut self, start: usize) -> Statement {
        let logic = if self.spaces().keyword("return") { self.returning(start) } else { self.assignment_or_call() };
        let span = self.trimmed_since(start);
        self.end_line(VALUE_HINT);
        logic.map_or(Statement::Declaration, |logic| Statement::Logic(span, Box::new(logic)))
    }

    fn returning(&mut self, start: usize) -> Option<Logic> {
        if self.script.places[self.flow].kind != PlaceKind::Function {
            let hint = "Leave a tunnel with `->->`, or start this part with `=== function name ===`.";
            self.error(self.since(start), "Only a function can `return`.", hint);
        }
        let has_value = self.spaces().peek() != b'\n';
        Some(Logic::Return(if has_value { Some(self.required_expression(VALUE_HINT)?) } else { None }))
    }

    fn assignment_or_call(&mut self) -> Option<Logic> {
        const HINT: &str = "After `~`, set a variable, as in `~ gold = 5` or `~ gold++`, or call a function.";
        if self.keyword("temp") {
            let name = self.declared_name("=", "Declare a temporary as `~ temp price = 5`.")?;
            let local = Local { name, flow: self.flow, is_parameter: false, by_reference: false, is_target: false };
            self.script.locals.push(local);
            self.eat("=");
            return Some(Logic::Assign(self.refer(name, Role::Assigned), self.required_expression(VALUE_HINT)?));
        }
        let start = self.at;
        if let Some(name) = self.name() {
            self.spaces();
            for (sign, step, operator) in [("+=", "++", Operator::Add), ("-=", "--", Operator::Subtract)] {
                let amount = if self.eat(sign) {
                    self.required_expression(VALUE_HINT)?
                } else if self.eat(step) {
                    Expression { span: self.since(start), kind: ExpressionKind::Whole(1) }
                } else {
                    continue;
                };
                return Some(Logic::Change(self.refer(name, Role::Assigned), operator, amount));
            }
            if !self.looks_at("==") && self.eat("=") {
                return Some(Logic::Assign(self.refer(name, Role::Assigned), self.required_expression(VALUE_HINT)?));
            }
        }
        self.at = start;
        let before = self.checkpoint();
        let value = self.required_expression(HINT)?;
        if matches!(value.kind, ExpressionKind::Call(..)) {
            return Some(Logic::Call(value));
        }
        self.go_back(before);
        self.error(value.span, "This works out a value, and does nothing with it.", HINT);
        None
    }
}
