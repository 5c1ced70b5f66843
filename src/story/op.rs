//! The instructions. Expressions are pure, so all that a story does, draws or asks is one of these.

use std::sync::Arc;

use super::{
    Addr, BlockId, ChoiceId, CommandsId, CueId, DrawId, ExprId, FailureId, GroupId, HostCallId, KeptId, LineId, LinkId,
    MenuId, Pair, ScriptId, Str, SwitchId, VarId,
};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    /// Shows a line, unless it is computed and comes out with no words and no tags.
    Say(LineId),
    /// Stores a line's text in a variable, as a part of a line that is yet to be said.
    Compose(VarId, LineId),
    /// The actor in the variable says the option that was just picked. No event may come between the pick and this.
    Echo(VarId),
    /// Works on text that is put together piece by piece.
    Output(Out),
    /// Ends the innermost capture, and stores its text.
    Captured(VarId),
    /// Tells the host something.
    Cue(CueId),

    Set(VarId, ExprId),
    /// Adds the pair to the set.
    Put(Pair),
    /// Takes the pair out of the set.
    Remove(Pair),
    /// Takes out every pair whose thing is of this group.
    Forget(GroupId),
    /// Stores a random value.
    Draw(VarId, DrawId),
    /// Seeds the generator.
    Seed(ExprId),
    /// Calls a function of the host.
    CallHost(HostCallId),
    /// Runs code in a language that is not compiled to instructions.
    Run(ScriptId),

    Jump(Addr),
    /// Jumps if the value is null, false or zero.
    JumpUnless(ExprId, Addr),
    /// Jumps by the name that the variable holds, or falls through if the table lacks it.
    Switch(VarId, SwitchId),
    /// Jumps, and comes back at [`Op::Return`]. A save finds it again by its block and its span's text.
    Call(Addr),
    /// As [`Op::Call`], and these locals of the caller get their values back when the call ends.
    CallKeeping(Addr, KeptId),
    /// Jumps, and comes back at [`Op::End`].
    Visit(Addr),
    /// Comes back from the latest call, or falls through if none is pending.
    Return,
    /// Ends the latest call and jumps, or falls through if none is pending.
    ReturnTo(Addr),
    /// Begins a thread: jumps, and comes back at [`Op::Join`] with the calls and these locals as they are now.
    Fork(Addr, KeptId),
    /// Ends the latest thread, or falls through if there is none.
    Join,
    /// Forgets the pending calls: all of them, or only those made since the latest visit.
    Unwind {
        visits_too: bool,
    },
    /// Comes back from the latest visit. With none pending, the story ends here.
    End,
    /// Notes where to go if the host skips ahead.
    SkipsTo(Option<BlockId>),
    /// Fails, because play has followed a link to nowhere.
    Broken(LinkId),
    /// Fails in the format's own words.
    Fail(FailureId),

    /// Adds an option to the pending ones, working out its text now.
    Offer(ChoiceId),
    /// The same, for an option that the player cannot pick: a fallback, or one that is shown as unavailable.
    Withhold(ChoiceId),
    /// Waits for the player to pick a pending option, and jumps to its target. With none pending, an
    /// [open](super::Menu::is_open) menu takes the first fallback; failing that, it falls through.
    Ask(MenuId),
    /// Waits for a typed command, and jumps to its phrase's target.
    Command(CommandsId),
    /// Waits for a line of text, and stores it trimmed.
    Read(VarId),
}

/// A line is given out at its [`Out::Break`], unless glue may follow. Then it is held, and given out just before the
/// next words, tag, cue, bound call, prompt or ending.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Out {
    /// Appends this [part](super::Template::part) of the line; with the last one, its tags too.
    Append(LineId, u32),
    /// Takes back the line break before it, and drops those after it up to the next words.
    Glue,
    Break,
    /// Begins a text of its own. [`Op::Captured`], [`Out::Tag`] or a [captured](super::Choice::is_captured) option ends it.
    Capture,
    /// Ends the innermost capture, and makes it a tag of the text around it.
    Tag,
    /// A function begins. The line breaks before its first words are dropped.
    Enter,
    /// A function ends. The white space after its last words is dropped.
    Leave,
}

/// What [`Op::Fail`] says.
#[derive(Clone, Debug)]
pub(crate) struct Failing {
    pub message: Str,
    pub hint: Str,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Draw {
    /// Between two numbers inclusive: an integer, or a float if either is one.
    Between(ExprId, ExprId),
    /// `true` with this probability.
    Odds(ExprId),
    /// The number of one item of a list, or 0 if it is empty.
    Among(ExprId),
}

/// Which side of the text a thumbnail stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Left of the text.
    Left,
    /// Right of the text.
    Right,
}

#[derive(Clone, Debug)]
pub(crate) enum Cue {
    /// Changes the stage. Paths come from [`super::Builder::picture`].
    Background(Arc<str>),
    Thumbnail(Side, Option<Arc<str>>),
    /// Paths come from [`super::Builder::sound`].
    Music(Option<Arc<str>>),
    Sound(Arc<str>),
    Pause {
        seconds: f64,
    },
    /// A pause of as many seconds as the variable holds.
    PauseIn(VarId),
    /// The variable holds the text of a command for the game.
    Command(VarId),
    /// The variable holds the text of a call that nothing is bound to.
    Call(VarId),
    /// For one actor, or for all if the name is empty.
    WaitFor(Str),
    /// `test` is a subroutine that stores the code's value in `result`, and runs only when the host polls.
    WaitWhile {
        code: Str,
        test: Addr,
        result: VarId,
    },
    ShutUp,
    AllowObjects(bool),
}

#[derive(Clone, Debug)]
pub(crate) struct HostCall {
    pub function: Str,
    pub arguments: Box<[ExprId]>,
    /// Gets the result, which is null if the function is not bound. Without one, an unbound call is an event.
    pub result: Option<VarId>,
    /// The call as written, with its white space folded.
    pub code: Str,
    /// Where play goes, in place of all that, if the call gets no answer.
    pub unbound: Option<Addr>,
    /// Whether that is the writer's own code for the purpose, so that there is nothing to warn of.
    pub has_fallback: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    /// Whatever the game plugs in.
    Host,
    Lua,
}

/// What a piece of code is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// For what it does. If nothing is there to run it, it is an event.
    Statement,
    /// For whether it holds, by its own language's idea of truth.
    Condition(VarId),
    /// For a value to show.
    Text(VarId),
}

#[derive(Clone, Debug)]
pub(crate) struct Script {
    pub language: Language,
    pub purpose: Purpose,
    pub code: Str,
    /// The code as an event shows it: without comments, and with its white space folded.
    pub folded: Str,
    /// Where the code's first line starts, if its lines are those of the file.
    pub first_line: Option<Span>,
    /// The story's variables that the code may read or write, or `None` if it may reach any.
    pub variables: Option<Box<[VarId]>>,
}

impl Script {
    /// Whether the engine runs it, and not the game. So a check can run it too.
    pub fn is_built_in(&self) -> bool {
        self.language != Language::Host
    }

    /// The line of the file that holds this line of the code, if that is known.
    pub fn line(&self, story: &super::Compiled, line: Option<u32>) -> Option<Span> {
        let first = self.first_line?;
        let source = &story.sources[first.file];
        let text = source.text[first.start as usize..].split('\n').nth(line?.checked_sub(1)? as usize)?;
        Some(source.span(text.trim()))
    }
}
