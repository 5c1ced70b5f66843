//! The engine's own words: the title, and the stock messages.

use super::Lowering;
use super::text::Fragment;
use crate::formats::tagd::printing::{is_blank, tidy};
use crate::formats::tagd::syntax::{ItemId, Name};
use crate::formats::tagd::vocabulary::Message;
use crate::story::{Addr, Builder, Expr, ExprId, Function, Heading, Op, Style, Value};

/// How long a host shows the title by itself. The player has come to type, so it is brief.
const TITLE_MS: u64 = 2000;

pub(super) struct Messages {
    /// For each message, the code that prints it and goes back to the prompt.
    labels: Vec<Addr>,
    /// Prints `carrying` or `empty`.
    pub inventory: Addr,
}

impl Messages {
    pub fn new(builder: &mut Builder) -> Self {
        Self { labels: Message::ALL.iter().map(|_| builder.label()).collect(), inventory: builder.label() }
    }

    pub fn label(&self, message: Message) -> Addr {
        self.labels[message as usize]
    }
}

fn joined(texts: &[Name]) -> String {
    tidy(&texts.iter().map(|text| &*text.text).collect::<Vec<_>>().join("\n"))
}

impl Lowering<'_> {
    pub fn has_title_or_author(&self) -> bool {
        self.world.title.iter().chain(&self.world.author).any(|text| !is_blank(&text.text))
    }

    pub fn title_and_byline(&mut self) {
        let (title, author) = (joined(&self.world.title), joined(&self.world.author));
        if !title.is_empty() {
            self.builder.at = self.world.title[0].span;
            let style = self.builder.style(Style::default(), Some(Heading { timeout_ms: TITLE_MS, picture: None }));
            let line = self.builder.line(&title, style);
            self.builder.emit(Op::Say(line));
        }
        if !author.is_empty() {
            let author = self.builder.constant(author);
            self.say(Message::Byline, author);
        }
    }

    /// Prints a message about the item, and goes back to the prompt.
    pub fn answer_about(&mut self, item: ItemId, message: Message) {
        let name = self.builder.constant(self.world.items[item].names.names[0].spoken());
        let subject = self.builder.temporary(0);
        self.builder.emit(Op::Set(subject, name));
        self.builder.emit(Op::Jump(self.messages.label(message)));
    }

    pub fn stock_messages(&mut self) {
        self.hidden_block("(messages)", self.origin);
        // A save at a message that has since been reworded resumes here.
        self.builder.emit(Op::Jump(self.prompt));
        self.builder.place(self.messages.inventory);
        let (mut names, mut are_carried) = (Vec::new(), Vec::new());
        for item in self.items.order.clone() {
            let is_carried = self.is_carried(item);
            if is_carried != self.no {
                names.push(self.world.items[item].names.names[0].spoken());
                are_carried.push(is_carried);
            }
        }
        let carries_any = self.any(are_carried.iter().copied());
        self.builder.emit(Op::JumpUnless(carries_any, self.messages.label(Message::Empty)));
        let list = self.builder.story.functions.push(Function(Box::new(move |are_carried: &[Value]| {
            let carried = names.iter().zip(are_carried).filter(|(_, is_carried)| is_carried.is_true());
            Ok(carried.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ").into())
        })));
        self.builder.story.promises.insert(list, crate::story::Promise::RefusesOnlyTables);
        let list = self.builder.expr(Expr::Apply(list, are_carried.into()));
        let subject = self.builder.temporary(0);
        let subject = self.builder.read(subject);
        self.builder.emit(Op::Jump(self.messages.label(Message::Carrying)));

        for &(message, ..) in Message::ALL.iter().filter(|entry| entry.0 != Message::Byline) {
            self.builder.place(self.messages.label(message));
            if matches!(message, Message::Waited | Message::Taken | Message::NoExit) {
                self.spend_turn();
            }
            self.say(message, if message == Message::Carrying { list } else { subject });
            self.builder.emit(Op::Jump(self.prompt));
        }
    }

    fn say(&mut self, message: Message, subject: ExprId) {
        let own = self.world.vocabulary.messages.get(&message);
        let (text, span) = own.map_or((message.english(), self.origin), |own| (&own.text, own.span));
        if is_blank(text) {
            return;
        }
        let mut fragments = vec![Fragment::Words(text)];
        if let Some(placeholder) = message.placeholder() {
            let value = || Fragment::Value(placeholder.trim_matches(['{', '}']).to_owned(), subject);
            fragments = text.split(placeholder).flat_map(|words| [value(), Fragment::Words(words)]).skip(1).collect();
        }
        let line = self.line(&fragments, self.whole_wording, span, true);
        self.builder.emit(Op::Say(line));
    }
}
