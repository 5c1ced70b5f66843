//! A yack file's lines. Every `&str` is a slice of the source, and so knows its place.

use std::borrow::Cow;

use super::scan::unescape;

/// A line of the file, or several if it holds a block of code.
pub(crate) struct Line<'a> {
    pub item: Item<'a>,
    /// With its marker. Empty if there is none.
    pub comment: &'a str,
}

#[derive(Debug)]
pub(crate) enum Item<'a> {
    /// Also a line that could not be read.
    Blank,
    Label {
        name: &'a str,
        /// Written as `=== name ===`.
        ruled: bool,
    },
    Statement(Statement<'a>),
}

/// One statement of a dialog. `Display` gives its canonical form, and `==` ignores how it was laid out.
#[derive(Clone, Debug)]
pub struct Statement<'a> {
    /// What it does.
    pub action: Action<'a>,
    /// It is skipped unless all of these hold.
    pub conditions: Vec<Condition<'a>>,
    /// Without its conditions.
    pub(crate) written: &'a str,
    /// With them.
    pub(crate) whole: &'a str,
}

/// What a statement does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action<'a> {
    /// `actor: "text"`, perhaps with `-> label`.
    Say {
        /// Who speaks.
        actor: &'a str,
        /// What they say.
        text: Text<'a>,
        /// Where the conversation goes next.
        then: Option<Target<'a>>,
    },
    /// `1 "text" -> label`.
    Choice {
        /// Its place in the menu.
        slot: u64,
        /// The option's text.
        text: Text<'a>,
        /// Where picking it leads.
        target: Target<'a>,
    },
    /// `-> label`.
    Jump(Target<'a>),
    /// The code of `!code`.
    Code(&'a str),
    /// All that stands between `{` and `}`.
    Block(&'a str),
    /// `if`, which tests the statement's conditions.
    If,
    /// `else`.
    Else,
    /// `endif`.
    EndIf,
    /// `parrot yes`: whether the current actor speaks a picked option.
    Parrot(bool),
    /// `dialog actor`: who picks the options.
    Dialog(&'a str),
    /// `limit 4`: the most options in a menu.
    Limit(u64),
    /// `override label`: where to go if the host skips ahead.
    Override(Target<'a>),
    /// `allowobjects yes`.
    AllowObjects(bool),
    /// `shutup`.
    ShutUp,
    /// `pause 1.5`, in seconds.
    Pause(f64),
    /// `waitfor`, or `waitfor actor`.
    WaitFor(Option<&'a str>),
    /// `waitwhile code`.
    WaitWhile(&'a str),
}

/// What stands in square brackets after a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Condition<'a> {
    /// Until the line has run or been picked, in this conversation.
    Once,
    /// Until the line has run or been offered, in this conversation.
    ShowOnce,
    /// As `ShowOnce`, but for each actor.
    TempOnce,
    /// As `Once`, but for good.
    OnceEver,
    /// As `ShowOnce`, but for good.
    ShowOnceEver,
    /// This is the current actor, or a variable that is true.
    Actor(&'a str),
    /// This code is true.
    Code(&'a str),
}

/// The text of a speech or an option.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    /// What stands between the quotes, or a bare `$` with its code.
    pub(crate) raw: &'a str,
    pub(crate) form: Form<'a>,
    pub(crate) has_escapes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form<'a> {
    Quoted,
    Bare,
    Say(&'a str),
    /// `TEXT(…)`, which means the same as `SAY(…)`.
    Text(&'a str),
}

/// Where a jump leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target<'a> {
    /// Without quotes.
    pub(crate) raw: &'a str,
    pub(crate) is_link: bool,
}

impl<'a> Text<'a> {
    /// The words as written, with their escapes decoded. Those of `$code` include the `$`.
    pub fn words(self) -> Cow<'a, str> {
        if self.has_escapes { unescape(self.raw) } else { self.raw.into() }
    }

    /// The number in `SAY(123, "…")`.
    pub fn id(self) -> Option<&'a str> {
        if let Form::Say(id) | Form::Text(id) = self.form { Some(id) } else { None }
    }

    /// Whether it is `$code`, bare or in quotes.
    pub fn is_code(self) -> bool {
        self.id().is_none() && self.raw.starts_with('$')
    }
}

impl<'a> Target<'a> {
    /// The label, or the `FILE` or `FILE#NAME` of a link.
    pub fn name(self) -> Cow<'a, str> {
        if self.is_link { unescape(self.raw) } else { self.raw.into() }
    }

    /// Whether it leads to another file.
    pub fn is_link(self) -> bool {
        self.is_link
    }

    pub(crate) fn is_exit(self) -> bool {
        !self.is_link && self.raw == "exit"
    }
}

impl<'a> Action<'a> {
    /// Where it jumps at once, if it runs.
    pub(crate) fn jump(&self) -> Option<Target<'a>> {
        match *self {
            Action::Jump(target) => Some(target),
            Action::Say { then, .. } => then,
            _ => None,
        }
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id() && self.words() == other.words()
    }
}

impl PartialEq for Statement<'_> {
    fn eq(&self, other: &Self) -> bool {
        let is_alike = match (self.action, other.action) {
            // How a block is indented is layout, which `fmt` changes.
            (Action::Block(a), Action::Block(b)) => a.split('\n').map(str::trim).eq(b.split('\n').map(str::trim)),
            (a, b) => a == b,
        };
        is_alike && self.conditions == other.conditions
    }
}
