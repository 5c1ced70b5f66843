//! Beginning a conversation: the resets, and the run of `init`.
//!
//! Each label's entry calls one routine, which may go on into `init`. Its lines can also be reached in the ordinary
//! way, so a flag says whether they are running as `init`, and is tested only where that run may come.

use foldhash::HashMap;

use super::Lowering;
use super::code::is_call;
use super::conditions::Lifetime;
use crate::story::{Addr, Binary, BlockId, BlockKind, Builder, Expr, Op, Scope, Setup, Value, VarId};

#[derive(Clone, Copy)]
pub(super) struct Init {
    is_running: VarId,
    /// Ends the run, and returns.
    finish: Addr,
}

impl Init {
    pub fn new(builder: &mut Builder) -> Self {
        Self { is_running: builder.hidden("in init"), finish: builder.label() }
    }
}

impl Lowering<'_> {
    /// If `init` is running, it stops here.
    pub(super) fn stop_init(&mut self, may_be_running: bool) {
        if let Some(init) = self.init.filter(|_| may_be_running) {
            let goes_on = self.is_unset(init.is_running);
            self.builder.emit(Op::JumpUnless(goes_on, init.finish));
        }
    }

    /// If `init` is running, it is over and nothing comes back from it, since play leaves the file.
    pub(super) fn abandon_init(&mut self, may_be_running: bool) {
        if let Some(init) = self.init.filter(|_| may_be_running) {
            let is_running = self.builder.read(init.is_running);
            self.only_if(is_running, |this| {
                this.builder.emit(Op::Call(init.finish));
                this.builder.emit(Op::Unwind { visits_too: false });
            });
        }
    }

    /// All that follows the file's own lines.
    pub(super) fn entries(&mut self) {
        let start = self.start();
        self.builder.unit().start = Some(start);
        self.far_skips();

        let nowhere = self.source.range(0, 0);
        let (init_block, begin) = (self.builder.unit().block("init"), self.builder.label());
        let init = self.init.zip(init_block);
        // A file with no `init` raises this too, so that one added later does not undo what a saved game has done.
        let has_run = self.builder.hidden(&format!("{}#init has run", self.source.name));
        let mut labels: Vec<BlockId> = self.builder.unit().names.values().copied().chain([start]).collect();
        labels.sort_unstable();
        labels.dedup();
        labels.retain(|&block| Some(block) != init_block);
        self.builder.unit().entrances = labels;
        self.builder.block("(entry)", nowhere, BlockKind::Hidden);
        for block in std::mem::take(&mut self.entrances) {
            self.builder.at = self.builder.story[block].span;
            self.builder.story.blocks[block].entry = self.builder.here();
            if init.is_some() && init_block == Some(block) {
                self.set(Some(VarId::RUN_SETUP), false);
                self.set(Some(has_run), true);
            }
            self.builder.emit(Op::Call(begin));
            self.builder.emit(Op::Jump(self.builder.story[block].start));
        }

        self.builder.at = nowhere;
        self.builder.place(begin);
        self.reset();
        if let Some((init, block)) = init {
            self.run_init(init, block, has_run);
        } else {
            self.set(Some(VarId::RUN_SETUP), Value::Null);
            self.set(Some(has_run), true);
        }
        self.builder.emit(Op::Return);
    }

    fn start(&mut self) -> BlockId {
        let named = self.builder.unit().block("start");
        let story = &self.builder.story;
        let first = self.entrances.iter().copied().find(|&block| story[story[block].name] != *"init");
        named.or(first).unwrap_or_else(|| {
            let block = self.open_block("(end)", None);
            self.builder.emit(Op::End);
            block
        })
    }

    /// The host skips to a block, so `exit` and each link get one.
    fn far_skips(&mut self) {
        let mut blocks = HashMap::default();
        for (addr, target) in std::mem::take(&mut self.far_skips) {
            let block = *blocks.entry(format!("(skip to {target})")).or_insert_with_key(|name| {
                let block = self.builder.block(name, self.source.span(target.raw), BlockKind::Hidden);
                self.jump(target, true);
                block
            });
            self.builder.story.ops[addr] = Op::SkipsTo(Some(block));
        }
    }

    fn reset(&mut self) {
        if self.actor != VarId::FIRST_ACTOR {
            let first = self.builder.read(VarId::FIRST_ACTOR);
            self.builder.emit(Op::Set(self.actor, first));
        }
        self.set(self.parrot_off, Value::Null);
        self.set(self.limit, Value::Null);
        self.builder.emit(Op::SkipsTo(None));
        if let Some(group) = self.groups[Lifetime::Actor as usize] {
            self.builder.emit(Op::Forget(group));
        }
        if let Some(group) = self.groups[Lifetime::Conversation as usize] {
            let forgets = self.is_unset(VarId::KEEP_MARKS);
            self.only_if(forgets, |this| this.builder.emit(Op::Forget(group)));
        }
        self.set(Some(VarId::KEEP_MARKS), Value::Null);
    }

    fn run_init(&mut self, init: Init, block: BlockId, has_run: VarId) {
        let mut sets = std::mem::take(&mut self.set_by_init);
        sets.sort_unstable();
        sets.dedup();
        self.builder.story.setups.push(Setup { start: block, is_running: init.is_running, has_run, sets });

        let (asked, null) = (self.builder.read(VarId::RUN_SETUP), self.builder.constant(Value::Null));
        let (is_unsaid, is_first) = (self.builder.binary(Binary::Equal, asked, null), self.is_unset(has_run));
        let runs = self.builder.expr(Expr::If(is_unsaid, is_first, asked));
        self.only_if(runs, |this| {
            this.set(Some(VarId::RUN_SETUP), Value::Null);
            this.set(Some(init.is_running), true);
            this.builder.emit(Op::Jump(this.builder.story[block].start));

            this.builder.place(init.finish);
            this.only_if(is_first, |this| {
                this.set(Some(has_run), true);
                this.apply_settings();
            });
        });
        self.set(Some(VarId::RUN_SETUP), Value::Null);
        self.set(Some(init.is_running), Value::Null);
    }

    fn apply_settings(&mut self) {
        for setting in &self.options.settings {
            if !is_call(&setting.name) && !setting.name.starts_with('#') {
                let variable = self.builder.intern_variable(&setting.name, Scope::Story);
                self.set(Some(variable), setting.value.clone());
            }
        }
    }
}
