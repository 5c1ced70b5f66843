//! Why a stretch of text is never shown, in a writer's words.

use foldhash::HashMap;

use super::barriers::{Barrier, is_the_writers, tested};
use crate::analysis::Analysis;
use crate::check::survey::Question;
use crate::check::targets::is_a_conversation;
use crate::machine::name_lines;
use crate::source::names::did_you_mean;
use crate::source::{Fault, Span};
use crate::story::{Addr, BlockId, Compiled, Control, Language, Purpose, Scope, Slot, Value, VarId, Write};

/// How many of a condition's variables a hint tells of.
const NAMED_VARIABLES: usize = 4;
/// Each search for a near name takes time by the number of variables.
const MOST_SUGGESTED_NAMES: usize = 100;

/// Lines that follow each other, and are never shown for one reason.
pub(super) struct Stretch {
    pub span: Span,
    pub first: Addr,
    pub lines: usize,
    pub block: BlockId,
    pub is_whole_block: bool,
    pub barrier: Option<Barrier>,
}

/// The code that may set each variable, though no instruction says so.
fn scripts_by_variable(story: &Compiled) -> HashMap<Option<VarId>, Vec<Span>> {
    let mut scripts: HashMap<_, Vec<Span>> = HashMap::default();
    for (at, effects) in story.all_effects() {
        if let Some(script) = effects.script()
            && story[script].purpose == Purpose::Statement
        {
            let any = (story[script].variables.is_none() && story[script].language == Language::Lua).then_some(None);
            for variable in story[script].variables.iter().flatten().copied().map(Some).chain(any) {
                scripts.entry(variable).or_default().push(story.spans[at]);
            }
        }
    }
    scripts
}

pub(super) struct Reasons<'a> {
    question: &'a Question<'a>,
    analysis: &'a Analysis,
    /// Under `None`, the code that may set any.
    scripts: HashMap<Option<VarId>, Vec<Span>>,
    /// What has been said of each variable, in each file.
    told: HashMap<(VarId, crate::source::FileId), String>,
    suggested: usize,
}

impl<'a> Reasons<'a> {
    pub fn new(question: &'a Question<'a>, analysis: &'a Analysis) -> Self {
        Self {
            question,
            analysis,
            scripts: scripts_by_variable(question.story),
            told: HashMap::default(),
            suggested: 0,
        }
    }

    pub fn fault(&mut self, stretch: &Stretch) -> Fault {
        let (story, span) = (self.question.story, stretch.span);
        let block = &story[stretch.block];
        let noun = story.unit(block.unit).map_or("block", |unit| unit.naming.noun);
        let subject = match story.effects(stretch.first).write {
            _ if stretch.is_whole_block && block.name.is_empty() => "This part is".to_owned(),
            _ if stretch.is_whole_block => format!("The {noun} `{}` is", &story[block.name]),
            _ if stretch.lines > 1 => "These lines are".to_owned(),
            Write::Offer(_) => "This option is".to_owned(),
            _ => "This text is".to_owned(),
        };
        let (reason, mut hint) = self.reason(stretch);
        if !self.question.repeats && is_a_conversation(story, block.unit) {
            hint += " If the game holds this conversation more than once, check with `--repeat`.";
        }
        Fault::warning(span, format!("{subject} never shown: {reason}.")).hint(hint).code("never-shown")
    }

    fn reason(&mut self, stretch: &Stretch) -> (String, String) {
        let story = self.question.story;
        let Some(Barrier { at, closed }) = stretch.barrier else {
            return ("nothing that play can reach leads here".into(), "Link to it, or delete it.".into());
        };
        let line = |span: Span| name_lines(story, stretch.span, [span].into_iter());
        match story.effects(at).control {
            Control::Branch(..) if is_the_writers(story, self.analysis, at) => {
                let is_its_own = !stretch.is_whole_block && line(story.spans[at]) == line(stretch.span);
                let whose = if is_its_own {
                    "its condition".to_owned()
                } else {
                    format!("the condition on {}", line(story.spans[at]))
                };
                let holds = if closed == at.next() { "never holds" } else { "always holds" };
                (format!("{whose} {holds} when play is there"), self.variables(at, stretch.span))
            }
            Control::Branch(..) if matches!(story.effects(stretch.first).write, Write::Offer(_)) => (
                "other options always take its place".into(),
                "Give it a slot of its own, or raise the menu's limit.".into(),
            ),
            Control::Command(commands)
                if let Some(phrase) = story[commands].phrases.iter().find(|phrase| phrase.target == closed) =>
            {
                let before = story.ops.within(story[stretch.block].start..stretch.first);
                let test = before.rev().find(|&(at, _)| is_the_writers(story, self.analysis, at));
                let hint = match test {
                    Some((test, _)) => format!(
                        "Its conditions never hold together, or another command takes its words. {}",
                        self.variables(test, stretch.span)
                    ),
                    None => {
                        "See that the player can be where it applies, and that no other command takes its words.".into()
                    }
                };
                (format!("the command `{}` never applies", &story[phrase.sample]), hint)
            }
            Control::Menu(_) => (
                format!("nothing leads here, and the menu on {} always has an option", line(story.spans[at])),
                "Let an option lead to it, or delete it.".into(),
            ),
            _ => {
                (format!("play never gets here from {}", line(story.spans[at])), "Look at what stops it there.".into())
            }
        }
    }

    /// Where the variables of a condition are set.
    fn variables(&mut self, test: Addr, here: Span) -> String {
        let story = self.question.story;
        let variable = |slot: Slot| slot.variable().filter(|&id| story[id].scope == Scope::Story);
        let mut variables: Vec<VarId> = tested(story, self.analysis, test).into_iter().filter_map(variable).collect();
        // The line's other conditions decide when this one is tested.
        let line =
            |at: Addr| (story.spans[at].file, story.sources[story.spans[at].file].line_at(story.spans[at].start).0);
        for earlier in (0..test.0).rev().map(Addr).take(NAMED_VARIABLES).take_while(|&at| line(at) == line(test)) {
            let more: Vec<VarId> = tested(story, self.analysis, earlier)
                .into_iter()
                .filter_map(variable)
                .filter(|id| !variables.contains(id))
                .collect();
            variables.extend(more);
        }
        let told: Vec<String> =
            variables.into_iter().take(NAMED_VARIABLES).map(|id| self.tell_of(id, test, here)).collect();
        if told.is_empty() { "Change what it requires, or delete the text.".to_owned() } else { told.join(" ") }
    }

    fn tell_of(&mut self, variable: VarId, test: Addr, here: Span) -> String {
        if let Some(told) = self.told.get(&(variable, here.file)) {
            return told.clone();
        }
        let (story, name) = (self.question.story, &self.question.story[variable].name);
        let scripts = [Some(variable), None].into_iter().filter_map(|key| self.scripts.get(&key)).flatten().copied();
        let setters: Vec<Span> =
            self.analysis.writers(test, variable).iter().map(|&at| story.spans[at]).chain(scripts).collect();
        let told = match &story[variable].initial {
            _ if !setters.is_empty() => format!("`{name}` is set on {}.", name_lines(story, here, setters.into_iter())),
            _ if self.analysis.is_the_games[variable] => format!("`{name}` is the game's, and I tried it every way."),
            Value::Null => format!("`{name}` is never set. {}", self.near_name(name, test)).trim_end().to_owned(),
            value => format!("`{name}` is always {}.", value.to_setting().unwrap_or_default()),
        };
        self.told.insert((variable, here.file), told.clone());
        told
    }

    fn near_name(&mut self, name: &str, test: Addr) -> String {
        let story = self.question.story;
        self.suggested += 1;
        let set = story
            .variables
            .iter()
            .filter(|(id, variable)| variable.scope == Scope::Story && !self.analysis.writers(test, *id).is_empty());
        if self.suggested > MOST_SUGGESTED_NAMES {
            String::new()
        } else {
            did_you_mean(name, set.map(|(_, variable)| &*variable.name), "")
        }
    }
}
