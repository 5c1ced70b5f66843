//! From a world to instructions: one prompt, and ordinary code for each phrase that it knows.
//!
//! Every answer ends by jumping to [`Lowering::prompt`], which counts the turn, ends the story or asks again.

mod attempts;
mod commands;
mod items;
mod messages;
mod objects;
mod phrasebook;
mod rooms;
mod text;
mod variables;

use self::items::Items;
use self::messages::Messages;
use self::phrasebook::Phrasebook;
use self::variables::Variables;
use super::atlas::Atlas;
use super::printing::{Printing, is_blank};
use super::syntax::{Special, World};
use crate::source::{Fault, Source, Span};
use crate::story::{
    Addr, Binary, BlockId, BlockKind, Builder, CommandsId, Expr, ExprId, Function, FunctionId, NameId, Op, Setting,
    Unary, Value, VarId, WordingId,
};

struct Lowering<'a> {
    world: &'a World,
    atlas: &'a Atlas<'a>,
    builder: &'a mut Builder,
    /// The start of the main file: the source of the code that no line asks for.
    origin: Span,
    variables: Variables<'a>,
    items: Items,
    messages: Messages,
    phrasebook: Phrasebook,
    /// By [`super::atlas::RoomId`]: what `room` holds there, and the code that moves there and shows it.
    rooms: Vec<(NameId, Addr)>,
    prompt: Addr,
    /// Shows the room that the player is in.
    look: Addr,
    room: VarId,
    /// These three are null at the prompt, and may become true as a command is answered.
    is_a_turn: VarId,
    has_printed: VarId,
    has_succeeded: VarId,
    /// How many temporaries the current text or condition has taken.
    temporaries: usize,
    whole_wording: WordingId,
    branch_wording: WordingId,
    /// Whether a value prints as more than space.
    shows: FunctionId,
    yes: ExprId,
    no: ExprId,
}

pub(super) fn lower(source: &Source, world: &World, atlas: &Atlas<'_>, builder: &mut Builder, settings: &[Setting]) {
    let origin = source.range(0, 0);
    if world.rooms.is_empty() && !world.is_incomplete {
        let fault = Fault::error(origin, "This story has no room.");
        builder.report(fault.hint("Add one: `room(0.0.0):`, and below it `description:` with what the player sees."));
    }
    let rooms = world.rooms.iter().map(|room| (builder.name(&rooms::block_name(room)), builder.label())).collect();
    let shows = |values: &[Value]| Ok(values.iter().any(|value| !value.as_str().is_some_and(is_blank)).into());
    let mut lowering = Lowering {
        world,
        atlas,
        origin,
        variables: Variables::default(),
        items: Items::default(),
        messages: Messages::new(builder),
        phrasebook: Phrasebook::default(),
        rooms,
        prompt: builder.label(),
        look: builder.label(),
        room: builder.hidden(&format!("{}#room", source.name)),
        is_a_turn: builder.hidden("command is a turn"),
        has_printed: builder.hidden("command has printed"),
        has_succeeded: builder.hidden("command has succeeded"),
        temporaries: 0,
        whole_wording: builder.story.wordings.push(Box::new(Printing::Whole)),
        branch_wording: builder.story.wordings.push(Box::new(Printing::Branch)),
        shows: builder.story.functions.push(Function(Box::new(shows))),
        yes: builder.constant(true),
        no: builder.constant(false),
        builder,
    };
    lowering.builder.story.promises.insert(lowering.shows, crate::story::Promise::IgnoresNumbers);
    lowering.declare_variables(settings);
    lowering.place_items();
    let exits = lowering.rooms();
    let commands = lowering.commands(&exits);
    lowering.stock_messages();
    lowering.prompt(commands);
    lowering.warn_of_undeclared_variables();
}

impl Lowering<'_> {
    fn prompt(&mut self, commands: CommandsId) {
        self.hidden_block("(prompt)", self.origin);
        self.builder.place(self.prompt);
        let null = self.builder.constant(Value::Null);
        if self.world.reads_turn {
            let is_a_turn = self.builder.read(self.is_a_turn);
            self.only_if(is_a_turn, |this| {
                let (turn, one) = (this.special(Special::Turn), this.builder.constant(1));
                let before = this.count_of(turn);
                let after = this.builder.binary(Binary::Add, before, one);
                this.builder.emit(Op::Set(turn, after));
            });
        }
        for flag in [self.is_a_turn, self.has_printed, self.has_succeeded] {
            self.builder.emit(Op::Set(flag, null));
        }
        let game_over = self.special(Special::GameOver);
        let is_over = self.count_of(game_over);
        self.builder.at = self.variables.first_ending.unwrap_or(self.origin);
        self.only_if(is_over, |this| this.builder.emit(Op::End));

        self.builder.at = self.origin;
        let questions = std::mem::take(&mut self.variables.questions);
        let write_to = self.special(Special::WriteTo);
        let labels: Vec<_> = questions.keys().map(|name| (self.builder.name(name), self.builder.label())).collect();
        if !labels.is_empty() {
            self.switch(write_to, labels.iter().copied());
        }
        self.builder.emit(Op::Command(commands));
        for ((name, (variable, span)), (_, label)) in questions.into_iter().zip(labels) {
            self.hidden_block(&format!("(text for {name})"), span);
            self.builder.place(label);
            self.builder.emit(Op::Read(variable));
            let zero = self.builder.constant(0);
            self.builder.emit(Op::Set(write_to, zero));
            self.builder.emit(Op::Jump(self.look));
        }
    }

    fn hidden_block(&mut self, name: &str, span: Span) -> BlockId {
        self.builder.block(name, span, BlockKind::Hidden)
    }

    fn spend_turn(&mut self) {
        if self.world.reads_turn {
            self.raise(self.is_a_turn);
        }
    }

    fn raise(&mut self, flag: VarId) {
        self.builder.emit(Op::Set(flag, self.yes));
    }

    fn temporary(&mut self) -> VarId {
        self.temporaries += 1;
        self.builder.temporary(self.temporaries - 1)
    }

    /// Works the value out now, for use later in the same text.
    fn keep(&mut self, value: ExprId) -> ExprId {
        let kept = self.temporary();
        self.builder.emit(Op::Set(kept, value));
        self.builder.read(kept)
    }

    fn count_of(&mut self, variable: VarId) -> ExprId {
        let value = self.builder.read(variable);
        self.builder.unary(Unary::LenientCount, value)
    }

    fn only_if(&mut self, condition: ExprId, emit: impl FnOnce(&mut Self)) {
        if condition == self.yes {
            emit(self);
        } else if condition != self.no {
            let after = self.builder.label();
            self.builder.emit(Op::JumpUnless(condition, after));
            emit(self);
            self.builder.place(after);
        }
    }

    fn jump_if(&mut self, condition: ExprId, to: Addr) {
        self.only_if(condition, |this| this.builder.emit(Op::Jump(to)));
    }

    fn jump_unless_raised(&mut self, flag: VarId, to: Addr) {
        let is_raised = self.builder.read(flag);
        self.builder.emit(Op::JumpUnless(is_raised, to));
    }

    fn switch(&mut self, variable: VarId, table: impl IntoIterator<Item = (NameId, Addr)>) {
        let table = self.builder.story.switches.push(table.into_iter().collect());
        self.builder.emit(Op::Switch(variable, table));
    }

    fn not(&mut self, condition: ExprId) -> ExprId {
        match condition {
            _ if condition == self.yes => self.no,
            _ if condition == self.no => self.yes,
            _ => self.builder.unary(Unary::Not, condition),
        }
    }

    fn all(&mut self, conditions: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.join(conditions, self.yes, self.no, Expr::All)
    }

    fn any(&mut self, conditions: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.join(conditions, self.no, self.yes, Expr::Any)
    }

    /// Leaves out what is known at compile time, so that the checker has less to look at.
    fn join(
        &mut self,
        conditions: impl IntoIterator<Item = ExprId>,
        neutral: ExprId,
        decisive: ExprId,
        join: fn(Box<[ExprId]>) -> Expr,
    ) -> ExprId {
        let parts: Box<[ExprId]> = conditions.into_iter().filter(|&part| part != neutral).collect();
        match *parts {
            [] => neutral,
            [only] => only,
            _ if parts.contains(&decisive) => decisive,
            _ => self.builder.expr(join(parts)),
        }
    }

    /// The value that is given for the room that the player is in.
    fn by_room(&mut self, cases: impl IntoIterator<Item = (usize, ExprId)>, otherwise: ExprId) -> ExprId {
        let cases = cases.into_iter().filter(|case| case.1 != otherwise);
        let cases: foldhash::HashMap<_, _> = cases.map(|(room, value)| (self.rooms[room].0, value)).collect();
        if cases.is_empty() { otherwise } else { self.builder.expr(Expr::Case(self.room, Box::new(cases), otherwise)) }
    }
}
