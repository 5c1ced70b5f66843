//! What each instruction reads, writes, leads to and tells the host. The machine says what an instruction means;
//! whatever reasons about instructions without running them asks here, and does not match on [`Op`].

use foldhash::HashSet;

use super::{
    Addr, BlockId, ChoiceId, CommandsId, Compiled, Cue, Draw, Expr, ExprId, GroupId, Holder, HostCall, KeptId,
    Language, LineId, LinkId, MenuId, Op, Out, Pair, Piece, Prompt, Purpose, Scope, ScriptId, SwitchId, Text, ThingId,
    Value, VarId,
};

/// All that an instruction does, besides its [reads](Compiled::operands).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effects {
    pub write: Write,
    pub control: Control,
    /// What the machine may stop for.
    pub event: Option<EventKind>,
    /// The line whose words it works out for the player to read, now or as a part of a later line.
    pub shows: Option<LineId>,
    /// Who has a say in what it does.
    pub consults: Option<Outside>,
    /// The locals that it copies, to be put back when its call ends, its thread ends or its option is taken.
    pub keeps: Option<KeptId>,
}

/// The part of the state that an instruction is sure to change. A [script](Outside::Script) may change more.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Write {
    Nothing,
    Variable(VarId, Origin),
    Put(Pair),
    Remove(Pair),
    Forget(GroupId),
    /// Adds to the pending options.
    Offer(ChoiceId),
    /// Adds to the options that cannot be picked.
    Withhold(ChoiceId),
    /// Changes the output.
    Output(Out),
    /// Seeds the generator.
    Seed,
    /// Where the host may skip to from now on.
    SkipsTo(Option<BlockId>),
}

/// Where a stored value comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    Expr(ExprId),
    /// The text of the line that the instruction shows.
    Words,
    /// Whatever has been appended since the innermost capture began.
    Capture,
    Draw(Draw),
    Typing,
    Game,
    BuiltInScript(Purpose),
}

/// Which instruction runs next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Control {
    Next,
    Jump(Addr),
    /// The next one if the condition holds, and else this.
    Branch(ExprId, Addr),
    /// The next one if the game answers, and else this.
    Unanswered(Addr),
    /// An entry of the table, or the next one.
    Switch(VarId, SwitchId),
    /// This one; and the next after a [`Control::Return`].
    Call(Addr),
    /// This one; and the next after a [`Control::End`].
    Visit(Addr),
    /// The one after the latest call, or with none pending, the next.
    Return,
    /// This one, with the latest call ended; or with none pending, the next.
    ReturnTo(Addr),
    /// This one; and the next after a [`Control::Join`].
    Fork(Addr),
    /// The one after the latest fork, or with no thread running, the next.
    Join,
    /// The next, with pending calls dropped.
    Unwind,
    /// The one after the latest visit, or with none pending, none.
    End,
    /// None: it fails.
    Broken(LinkId),
    /// None: it fails.
    Fail,
    /// The target of a pending option or a fallback, or with neither, the next.
    Menu(MenuId),
    /// The target of a phrase.
    Command(CommandsId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    Line,
    /// A line that was put together in the output, if one is whole.
    Output,
    Echo,
    Cue,
    /// A call or a statement that nothing is there to run.
    Code,
    Menu,
    Command,
    /// A prompt for a line of text.
    Text,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outside {
    Chance,
    /// A function of the game.
    Function,
    /// It may read and write all [its variables](Compiled::variables_of).
    Script(ScriptId),
}

/// Something that an instruction reads, and what for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    /// Its truth picks the way.
    Condition(ExprId),
    /// Shown, or passed to the game. The story never sees it again.
    Shown(ExprId),
    /// Stored as it is.
    Stored(ExprId),
    /// A part of the text that is stored.
    Spelt(ExprId),
    /// Shown; or if a capture is open, be it a caller's, a part of that text.
    Appended(ExprId),
    /// The generator's seed.
    Seed(ExprId),
    /// The variable's value is passed to the game.
    Told(VarId),
    /// A bound, or the odds, of the draw that is stored.
    Bound(ExprId),
    /// Anything about the variable may count: it is switched on, or handed to Lua.
    Whole(VarId),
    /// The variable names the holder of the thing that is put or removed.
    Holder(ThingId, VarId),
}

/// Something that a story remembers. A thing stands for all of its pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Slot {
    Variable(VarId),
    Thing(ThingId),
}

impl Compiled {
    #[inline]
    pub fn effects(&self, at: Addr) -> Effects {
        self.effects_of(self[at])
    }

    #[inline]
    pub(super) fn effects_of(&self, op: Op) -> Effects {
        let none = Effects {
            write: Write::Nothing,
            control: Control::Next,
            event: None,
            shows: None,
            consults: None,
            keeps: None,
        };
        let stores = |variable, origin| Effects { write: Write::Variable(variable, origin), ..none };
        let goes = |control| Effects { control, ..none };
        let offers = |choice: ChoiceId, write| Effects {
            write,
            shows: Some(self[choice].line),
            keeps: self[choice].keeps,
            ..none
        };
        match op {
            Op::Say(line) => Effects { event: Some(EventKind::Line), shows: Some(line), ..none },
            Op::Compose(variable, line) => Effects { shows: Some(line), ..stores(variable, Origin::Words) },
            Op::Echo(_) => Effects { event: Some(EventKind::Echo), ..none },
            Op::Output(out) => {
                let (event, shows) = match out {
                    Out::Append(line, _) => (Some(EventKind::Output), Some(line)),
                    Out::Break | Out::Tag => (Some(EventKind::Output), None),
                    Out::Glue | Out::Capture | Out::Enter | Out::Leave => (None, None),
                };
                Effects { write: Write::Output(out), event, shows, ..none }
            }
            Op::Captured(variable) => stores(variable, Origin::Capture),
            Op::Cue(_) => Effects { event: Some(EventKind::Cue), ..none },

            Op::Set(variable, value) => stores(variable, Origin::Expr(value)),
            Op::Put(pair) => Effects { write: Write::Put(pair), ..none },
            Op::Remove(pair) => Effects { write: Write::Remove(pair), ..none },
            Op::Forget(group) => Effects { write: Write::Forget(group), ..none },
            Op::Draw(variable, draw) => {
                Effects { consults: Some(Outside::Chance), ..stores(variable, Origin::Draw(self[draw])) }
            }
            Op::Seed(_) => Effects { write: Write::Seed, ..none },
            Op::CallHost(call) => {
                let control = self[call].unbound.map_or(Control::Next, Control::Unanswered);
                let effects = self[call].result.map_or(none, |variable| stores(variable, Origin::Game));
                Effects { control, event: Some(EventKind::Code), consults: Some(Outside::Function), ..effects }
            }
            Op::Run(script) => {
                let origin = match self[script].language {
                    Language::Host => Origin::Game,
                    Language::Lua => Origin::BuiltInScript(self[script].purpose),
                };
                let effects = match self[script].purpose {
                    Purpose::Condition(variable) | Purpose::Text(variable) => stores(variable, origin),
                    Purpose::Statement => none,
                };
                Effects { event: Some(EventKind::Code), consults: Some(Outside::Script(script)), ..effects }
            }

            Op::Jump(to) => goes(Control::Jump(to)),
            Op::JumpUnless(condition, to) => goes(Control::Branch(condition, to)),
            Op::Switch(variable, table) => goes(Control::Switch(variable, table)),
            Op::Call(to) => goes(Control::Call(to)),
            Op::CallKeeping(to, locals) => Effects { keeps: Some(locals), ..goes(Control::Call(to)) },
            Op::ReturnTo(to) => goes(Control::ReturnTo(to)),
            Op::Fork(to, locals) => Effects { keeps: Some(locals), ..goes(Control::Fork(to)) },
            Op::Join => goes(Control::Join),
            Op::Fail(_) => goes(Control::Fail),
            Op::Visit(to) => goes(Control::Visit(to)),
            Op::Return => goes(Control::Return),
            Op::Unwind { .. } => goes(Control::Unwind),
            Op::End => Effects { event: Some(EventKind::End), ..goes(Control::End) },
            Op::SkipsTo(block) => Effects { write: Write::SkipsTo(block), ..none },
            Op::Broken(link) => goes(Control::Broken(link)),

            Op::Offer(choice) => offers(choice, Write::Offer(choice)),
            // To be greyed out is not to be shown.
            Op::Withhold(choice) => Effects { shows: None, ..offers(choice, Write::Withhold(choice)) },
            Op::Ask(menu) => Effects { event: Some(EventKind::Menu), ..goes(Control::Menu(menu)) },
            Op::Command(commands) => Effects { event: Some(EventKind::Command), ..goes(Control::Command(commands)) },
            Op::Read(variable) => Effects { event: Some(EventKind::Text), ..stores(variable, Origin::Typing) },
        }
    }

    /// What the instruction reads, in the order in which the machine does.
    pub fn operands(&self, at: Addr) -> Vec<Operand> {
        let in_words = |line: LineId| self.values_in(self[line].text);
        match self[at] {
            Op::Say(line) => self.values_in(self[line].speaker).chain(in_words(line)).map(Operand::Shown).collect(),
            Op::Output(Out::Append(line, _)) => in_words(line).map(Operand::Appended).collect(),
            Op::Seed(seed) => vec![Operand::Seed(seed)],
            Op::Cue(cue) => self[cue].variable().map(Operand::Told).into_iter().collect(),
            Op::Offer(choice) | Op::Withhold(choice) if self[choice].is_captured => Vec::new(),
            Op::Offer(choice) | Op::Withhold(choice) => in_words(self[choice].line).map(Operand::Shown).collect(),
            Op::Compose(_, line) => in_words(line).map(Operand::Spelt).collect(),
            Op::Set(_, value) => vec![Operand::Stored(value)],
            Op::Put(pair) | Op::Remove(pair) => match pair.holder {
                Holder::In(variable) => vec![Operand::Holder(pair.thing, variable)],
                Holder::Named(_) => Vec::new(),
            },
            Op::Draw(_, draw) => match self[draw] {
                Draw::Between(low, high) => vec![Operand::Bound(low), Operand::Bound(high)],
                Draw::Odds(odds) | Draw::Among(odds) => vec![Operand::Bound(odds)],
            },
            Op::CallHost(call) => self[call].arguments.iter().copied().map(Operand::Shown).collect(),
            // The game's code may answer anything, so what it reads makes no difference.
            Op::Run(script) if self[script].language == Language::Host => Vec::new(),
            Op::Run(script) => self.variables_of(script).into_iter().map(Operand::Whole).collect(),
            Op::JumpUnless(condition, _) => vec![Operand::Condition(condition)],
            Op::Switch(variable, _) => vec![Operand::Whole(variable)],
            Op::Command(commands) => {
                self[commands].phrases.iter().filter_map(|phrase| phrase.guard).map(Operand::Condition).collect()
            }
            Op::Echo(_)
            | Op::Output(_)
            | Op::Captured(_)
            | Op::CallKeeping(..)
            | Op::ReturnTo(_)
            | Op::Fork(..)
            | Op::Join
            | Op::Fail(_)
            | Op::Forget(_)
            | Op::Jump(_)
            | Op::Call(_)
            | Op::Visit(_)
            | Op::Return
            | Op::Unwind { .. }
            | Op::End
            | Op::SkipsTo(_)
            | Op::Broken(_)
            | Op::Ask(_)
            | Op::Read(_) => Vec::new(),
        }
    }

    /// Calls `visit` with each instruction that may run next. A call leads both into its routine and on to its return
    /// point, and nothing leads back out. A skip counts from where it is allowed, and an option that carries its
    /// frames from where it is offered. One may come twice.
    pub fn for_each_successor(&self, at: Addr, mut visit: impl FnMut(Addr)) {
        let effects = self.effects(at);
        if let Write::SkipsTo(Some(block)) = effects.write {
            visit(self[block].start);
        }
        if let Some(choice) = effects.offered().filter(|_| effects.keeps.is_some()) {
            visit(self[choice].target);
        }
        match effects.control {
            Control::End | Control::Broken(_) | Control::Fail => return,
            Control::Jump(to) => return visit(to),
            Control::Command(commands) => {
                let commands = &self[commands];
                let targets = commands.phrases.iter().map(|phrase| phrase.target);
                let never_before = commands.again.iter().map(|&(_, to)| to);
                return targets.chain(never_before).chain([commands.otherwise]).for_each(visit);
            }
            Control::Branch(_, to)
            | Control::Unanswered(to)
            | Control::Call(to)
            | Control::Visit(to)
            | Control::ReturnTo(to)
            | Control::Fork(to) => visit(to),
            Control::Switch(_, table) => self[table].values().copied().for_each(&mut visit),
            Control::Menu(menu) => {
                let targets = self.choices.within(self[menu].choices.clone()).map(|(_, choice)| choice.target);
                targets.chain(self[menu].otherwise).for_each(&mut visit);
            }
            Control::Next | Control::Return | Control::Join | Control::Unwind => {}
        }
        visit(at.next());
    }

    /// Whether the game has control at the instruction, and so may change its variables: at a call, or at a wait.
    pub fn hands_over(&self, at: Addr) -> bool {
        if let Op::Cue(cue) = self[at] {
            return matches!(
                self[cue],
                Cue::Pause { .. } | Cue::PauseIn(_) | Cue::Command(_) | Cue::WaitFor(_) | Cue::WaitWhile { .. }
            );
        }
        let effects = self.effects(at);
        effects.consults == Some(Outside::Function)
            || effects.script().is_some_and(|it| self[it].language == Language::Host)
    }

    /// The call of the game that the instruction makes.
    pub fn host_call(&self, at: Addr) -> Option<&HostCall> {
        if let Op::CallHost(call) = self[at] { Some(&self[call]) } else { None }
    }

    /// The plainest value of the type that the game must answer the instruction with, or null if any will do.
    pub fn default_answer(&self, at: Addr) -> &Value {
        let stand_in = self.host_call(at).filter(|call| !call.has_fallback).and_then(|call| call.unbound);
        if let Some(Op::Set(_, value)) = stand_in.map(|to| self[to])
            && let Expr::Constant(value) = &self[value]
        {
            return value;
        }
        &Value::Null
    }

    pub fn ends_a_capture(&self, at: Addr) -> bool {
        matches!(self[at], Op::Captured(_) | Op::Output(Out::Tag))
            || self.effects(at).offered().is_some_and(|choice| self[choice].is_captured)
    }

    #[inline]
    pub fn prompt(&self, at: Addr) -> Option<Prompt> {
        if let Op::Ask(menu) = self[at] {
            Some(Prompt::Menu(menu))
        } else if let Op::Command(commands) = self[at] {
            Some(Prompt::Command(commands))
        } else if let Op::Read(variable) = self[at] {
            Some(Prompt::Text(variable))
        } else {
            None
        }
    }

    /// The effects of every instruction.
    pub fn all_effects(&self) -> impl Iterator<Item = (Addr, Effects)> + Clone {
        self.ops.iter().map(|(at, _)| (at, self.effects(at)))
    }

    /// All that the instruction names for reading, whether or not it comes to read it. Sorted.
    pub fn slots_read(&self, at: Addr) -> Vec<Slot> {
        let (mut slots, mut pending, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        for operand in self.operands(at) {
            pending.extend(operand.expr());
            slots.extend(operand.variable().map(Slot::Variable));
        }
        while let Some(expr) = pending.pop() {
            slots.extend(self[expr].variable().map(Slot::Variable));
            if let Expr::Has(pair) = self[expr] {
                slots.push(Slot::Thing(pair.thing));
            }
            pending.extend(self[expr].parts().into_iter().filter(|&part| seen.insert(part)));
        }
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// The writer's variables that a script may reach.
    pub fn variables_of(&self, script: ScriptId) -> Vec<VarId> {
        let all = || self.variables.iter().filter(|(_, variable)| variable.scope == Scope::Story).map(|(id, _)| id);
        self[script].variables.as_deref().map_or_else(|| all().collect(), <[VarId]>::to_vec)
    }

    fn values_in(&self, text: Text) -> impl Iterator<Item = ExprId> {
        let pieces = if let Text::Computed(template) = text { &*self[template].pieces } else { &[] };
        pieces.iter().filter_map(|piece| if let Piece::Value { value, .. } = piece { Some(*value) } else { None })
    }
}

impl Op {
    /// The address that stands in the instruction itself, for the builder to turn from a label into a place.
    pub(super) fn target_mut(&mut self) -> Option<&mut Addr> {
        match self {
            Op::Jump(to)
            | Op::JumpUnless(_, to)
            | Op::Call(to)
            | Op::CallKeeping(to, _)
            | Op::Visit(to)
            | Op::ReturnTo(to)
            | Op::Fork(to, _) => Some(to),
            Op::Say(_)
            | Op::Output(_)
            | Op::Captured(_)
            | Op::Seed(_)
            | Op::Join
            | Op::Fail(_)
            | Op::Withhold(_)
            | Op::Compose(..)
            | Op::Echo(_)
            | Op::Cue(_)
            | Op::Set(..)
            | Op::Put(_)
            | Op::Remove(_)
            | Op::Forget(_)
            | Op::Draw(..)
            | Op::CallHost(_)
            | Op::Run(_)
            | Op::Switch(..)
            | Op::Return
            | Op::Unwind { .. }
            | Op::End
            | Op::SkipsTo(_)
            | Op::Broken(_)
            | Op::Offer(_)
            | Op::Ask(_)
            | Op::Command(_)
            | Op::Read(_) => None,
        }
    }
}

impl Cue {
    fn variable(&self) -> Option<VarId> {
        if let Cue::PauseIn(variable) | Cue::Command(variable) | Cue::Call(variable) = *self {
            Some(variable)
        } else {
            None
        }
    }
}

impl Effects {
    /// The variable that the instruction is sure to overwrite.
    #[inline]
    pub fn variable(self) -> Option<VarId> {
        if let Write::Variable(variable, _) = self.write { Some(variable) } else { None }
    }

    /// The option that it offers or withholds.
    pub fn offered(self) -> Option<ChoiceId> {
        if let Write::Offer(choice) | Write::Withhold(choice) = self.write { Some(choice) } else { None }
    }

    pub fn script(self) -> Option<ScriptId> {
        if let Some(Outside::Script(script)) = self.consults { Some(script) } else { None }
    }

    pub fn is_prompt(self) -> bool {
        matches!(self.event, Some(EventKind::Menu | EventKind::Command | EventKind::Text))
    }

    /// Whether play comes back to the next instruction once a routine is done.
    pub fn is_call(self) -> bool {
        matches!(self.control, Control::Call(_) | Control::Visit(_))
    }
}

impl Operand {
    pub fn expr(self) -> Option<ExprId> {
        match self {
            Operand::Condition(expr)
            | Operand::Shown(expr)
            | Operand::Stored(expr)
            | Operand::Spelt(expr)
            | Operand::Appended(expr)
            | Operand::Seed(expr)
            | Operand::Bound(expr) => Some(expr),
            Operand::Whole(_) | Operand::Told(_) | Operand::Holder(..) => None,
        }
    }

    /// The variable that is read with no expression around it.
    pub fn variable(self) -> Option<VarId> {
        if let Operand::Whole(variable) | Operand::Told(variable) | Operand::Holder(_, variable) = self {
            Some(variable)
        } else {
            None
        }
    }
}

impl Slot {
    pub fn variable(self) -> Option<VarId> {
        if let Slot::Variable(variable) = self { Some(variable) } else { None }
    }
}

impl Expr {
    /// Its operands, in the order in which they may be worked out.
    pub fn parts(&self) -> Vec<ExprId> {
        match self {
            Expr::Constant(_) | Expr::Variable(_) | Expr::Has(_) | Expr::OptionCount => Vec::new(),
            Expr::Unary(_, a) => vec![*a],
            Expr::Binary(_, a, b) => vec![*a, *b],
            Expr::If(a, b, c) => vec![*a, *b, *c],
            Expr::All(parts) | Expr::Any(parts) | Expr::Apply(_, parts) => parts.to_vec(),
            Expr::Case(_, cases, otherwise) => cases.values().chain([otherwise]).copied().collect(),
        }
    }

    /// The variable that it reads itself, apart from its operands.
    pub fn variable(&self) -> Option<VarId> {
        match *self {
            Expr::Variable(variable) | Expr::Case(variable, ..) => Some(variable),
            Expr::Has(Pair { holder: Holder::In(variable), .. }) => Some(variable),
            Expr::Constant(_)
            | Expr::Has(_)
            | Expr::OptionCount
            | Expr::Unary(..)
            | Expr::Binary(..)
            | Expr::All(_)
            | Expr::Any(_)
            | Expr::If(..)
            | Expr::Apply(..) => None,
        }
    }
}
