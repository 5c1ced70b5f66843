//! Arguments, functions and externals.
//!
//! A caller stores its arguments straight in the parameters, unless those are its own. A local that is passed by `ref`
//! is copied in and out again.

use super::text::Known;
use super::weave::Exit;
use super::{Doors, Lowering};
use crate::formats::ink::names::Meaning;
use crate::formats::ink::syntax::{Expression, ExpressionKind, Logic, PlaceId, ReferenceId, Statement, TOP};
use crate::story::{Access, Addr, Cue, Expr, ExprId, Function, HostCall, Op, Out, Scope, Value, VarId};

pub(super) struct Arguments {
    pub doors: Doors,
    /// Each parameter that is to be set, with its value.
    pub values: Vec<(VarId, ExprId)>,
    /// Each local that is passed by `ref`, with its parameter.
    pub returned: Vec<(VarId, VarId)>,
}

impl<'a> Lowering<'a> {
    pub(super) fn arguments(&mut self, place: PlaceId, written: &'a [Expression]) -> Arguments {
        let parameters = self.script.places[place].parameters.clone();
        let (mut values, mut returned, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
        let last_to_act = written.iter().rposition(|argument| self.survey.acts(argument));
        for (index, (parameter, argument)) in parameters.zip(written).enumerate() {
            let slot = self.locals[parameter].slot;
            let referred = if self.script.locals[parameter].by_reference { self.referred(argument) } else { None };
            let global = referred.filter(|&variable| self.builder.story[variable].scope == Scope::Story);
            bindings.push(global);
            if global.is_some() {
                continue;
            }
            returned.extend(referred.map(|local| (local, slot)));
            let value = self.value(argument);
            values
                .push((slot, if referred.is_none() && Some(index) < last_to_act { self.spill(value) } else { value }));
        }
        Arguments { doors: self.doors_for(place, bindings), values, returned }
    }

    fn referred(&mut self, argument: &Expression) -> Option<VarId> {
        let meaning = if let ExpressionKind::Name(name) = argument.kind { Some(self.meaning(name)) } else { None };
        if let Some(global) = meaning.and_then(|meaning| self.global_variable(meaning)) {
            self.mention(global, argument.span, Access::Write);
        }
        let variable = meaning.and_then(|meaning| self.variable(meaning));
        if variable.is_none() && meaning != Some(Meaning::Unknown) {
            let hint =
                "Its parameter is marked `ref`, which means that it is changed. Put the value in a variable first.";
            self.error(argument.span, "This argument must be a variable.", hint);
        }
        variable
    }

    /// Moves the values to temporaries, which setting the parameters or changing frames leaves alone.
    pub(super) fn stage(&mut self, values: &mut [(VarId, ExprId)]) {
        for (index, (_, value)) in values.iter_mut().enumerate() {
            let temporary = self.builder.temporary(index);
            self.emit(Op::Set(temporary, *value));
            *value = self.builder.read(temporary);
        }
    }

    pub(super) fn pass(&mut self, values: &[(VarId, ExprId)]) {
        values.iter().for_each(|&(parameter, value)| self.emit(Op::Set(parameter, value)));
    }

    pub(super) fn call(&mut self, to: Addr, keeps_locals: bool) {
        if !keeps_locals {
            return self.emit(Op::Call(to));
        }
        let kept = *self.flow.kept_by_calls.get_or_insert_with(|| self.builder.story.kept.push(Box::default()));
        self.emit(Op::CallKeeping(to, kept));
    }

    /// A function's calls may come in the midst of an expression, and a tunnel's cannot.
    pub(super) fn settle_what_calls_keep(&mut self) {
        let Some(kept) = self.flow.kept_by_calls else { return };
        let mut slots = self.builder.story[self.flow.locals].to_vec();
        if self.is_in_function() {
            slots.extend(&self.flow.spills);
        }
        self.builder.story.kept[kept] = slots.into();
    }

    pub(super) fn function(&mut self, body: &'a [Statement]) {
        if self.survey.places[self.flow.place].prints {
            self.output_op(Out::Enter);
            self.output = Known::Broken;
        }
        self.weave(body, Exit::Stop, None);
        self.emit(Op::End);
    }

    pub(super) fn return_nothing(&mut self) {
        let nothing = self.builder.constant(Value::Null);
        self.return_value(nothing);
    }

    pub(super) fn return_value(&mut self, value: ExprId) {
        self.places[self.flow.place].result.into_iter().for_each(|result| self.emit(Op::Set(result, value)));
        if self.survey.places[self.flow.place].prints {
            self.output_op(Out::Leave);
        }
        self.emit(Op::Return);
        self.is_live = false;
    }

    pub(super) fn result_of(&mut self, function: PlaceId) -> ExprId {
        match self.places[function].result {
            Some(result) => self.builder.read(result),
            None => self.builder.constant(Value::Null),
        }
    }

    /// Whether the call is to a function that may end without a value.
    pub(super) fn may_give_nothing(&self, callee: ReferenceId) -> bool {
        let Meaning::Place(function) = self.meaning(callee) else { return false };
        let last = self.survey.places[function].body.iter().rfind(|statement| !statement.is_inert());
        self.survey.places[function].formula.is_none()
            && !matches!(last, Some(Statement::Logic(_, logic)) if matches!(**logic, Logic::Return(Some(_))))
    }

    pub(super) fn called(
        &mut self,
        call: &'a Expression,
        callee: ReferenceId,
        arguments: &'a [Expression],
        is_used: bool,
    ) -> ExprId {
        match self.meaning(callee) {
            Meaning::Builtin(builtin) => self.builtin(builtin, arguments),
            Meaning::List(list) => self.item_numbered(list, arguments.first()),
            Meaning::Place(function) if let Some(formula) = self.survey.places[function].formula => {
                self.formula(function, formula, arguments)
            }
            Meaning::Place(function) => {
                let arguments = self.arguments(function, arguments);
                self.builder.at = call.span;
                self.call_function(function, arguments)
            }
            Meaning::External(external, fallback) => self.external(call, external, fallback, arguments, is_used),
            Meaning::Unknown => self.builder.constant(Value::Null),
            variable => {
                let values = self.values(arguments);
                let target = self.named(variable);
                self.builder.at = call.span;
                let target = self.stage_for_switch(target, &values);
                self.call_by_way_of(self.is_in_function(), |this| this.switch(target, values.len(), true));
                self.output = Known::Nothing;
                let result = self.shared_local("result");
                self.builder.read(result)
            }
        }
    }

    fn formula(&mut self, function: PlaceId, formula: &'a Expression, arguments: &'a [Expression]) -> ExprId {
        let parameters = self.script.places[function].parameters.clone();
        for (parameter, value) in parameters.clone().zip(self.values(arguments)) {
            self.locals[parameter].argument = Some(value);
        }
        let value = self.value(formula);
        self.locals[parameters].iter_mut().for_each(|local| local.argument = None);
        value
    }

    fn call_function(&mut self, function: PlaceId, Arguments { doors, mut values, returned }: Arguments) -> ExprId {
        let door = self.arrive(function, doors);
        if function == self.flow.place {
            self.stage(&mut values);
            let temporaries: Vec<_> = (0..returned.len()).map(|index| self.builder.temporary(index)).collect();
            self.call_by_way_of(true, |this| {
                this.pass(&values);
                if returned.is_empty() {
                    return this.emit(Op::Jump(door));
                }
                this.emit(Op::Call(door));
                returned.iter().zip(&temporaries).for_each(|(&(_, parameter), &to)| this.copy(to, parameter));
                this.emit(Op::Return);
            });
            returned.iter().zip(temporaries).for_each(|(&(own, _), from)| self.copy(own, from));
        } else {
            self.pass(&values);
            self.call(door, self.is_in_function() && self.survey.places[function].may_recurse);
            returned.into_iter().for_each(|(own, parameter)| self.copy(own, parameter));
        }
        if self.survey.places[function].prints {
            self.output = Known::Nothing;
        }
        self.result_of(function)
    }

    fn call_by_way_of(&mut self, keeps_locals: bool, lower: impl FnOnce(&mut Self)) {
        let (way, after) = (self.builder.label(), self.builder.label());
        self.call(way, keeps_locals);
        self.go_on_at(after);
        self.builder.place(way);
        lower(self);
        self.rejoin(after);
    }

    fn external(
        &mut self,
        call: &'a Expression,
        external: usize,
        fallback: Option<PlaceId>,
        arguments: &'a [Expression],
        is_used: bool,
    ) -> ExprId {
        let name = self.text(self.script.externals[external].name);
        let values = self.values(arguments);
        self.builder.at = call.span;
        let result = is_used.then(|| self.own_variable(TOP, &["answer of ", name], Scope::Local, Value::Null));
        let (unbound, after) = (self.builder.label(), self.builder.label());
        let has_other_way = fallback.is_some() || !is_used;
        let host_call = HostCall {
            function: self.builder.str(name),
            arguments: values.clone().into(),
            result,
            code: self.builder.str(self.text(call.span).trim_matches(['{', '}', ' '])),
            unbound: has_other_way.then_some(unbound),
            has_fallback: fallback.is_some(),
        };
        let host_call = self.builder.story.host_calls.push(host_call);
        self.emit(Op::CallHost(host_call));
        if has_other_way {
            self.go_on_at(after);
            self.builder.place(unbound);
            match fallback {
                Some(function) => self.fall_back(function, values, result),
                None => self.tell_game(name, values),
            }
            self.rejoin(after);
        }
        self.builder.expr(result.map_or(Expr::Constant(Value::Null), Expr::Variable))
    }

    fn fall_back(&mut self, function: PlaceId, values: Vec<ExprId>, result: Option<VarId>) {
        let parameters = self.locals[self.script.places[function].parameters.clone()].iter().map(|local| local.slot);
        let values = parameters.zip(values).collect();
        let value = self
            .call_function(function, Arguments { doors: self.places[function].doors, values, returned: Vec::new() });
        result.into_iter().for_each(|result| self.emit(Op::Set(result, value)));
    }

    /// A call that nothing answers is an event, with its arguments worked out.
    fn tell_game(&mut self, name: &str, values: Vec<ExprId>) {
        let name = name.to_owned();
        let spell = move |values: &[Value]| {
            let spelt = values.iter().map(|value| match value {
                Value::String(text) => serde_json::Value::from(&**text).to_string(),
                Value::List(list) => format!("({list})"),
                other => other.narrow_text(),
            });
            Ok(format!("{name}({})", spelt.collect::<Vec<_>>().join(", ")).into())
        };
        let spell = self.builder.story.functions.push(Function(Box::new(spell)));
        self.builder.story.promises.insert(spell, crate::story::Promise::NeverFails);
        let (variable, text) = (self.shared_local("call"), self.builder.expr(Expr::Apply(spell, values.into())));
        self.emit(Op::Set(variable, text));
        self.builder.cue(Cue::Call(variable));
    }
}
