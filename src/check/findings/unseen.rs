//! The text that no playthrough shows, and why.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;

use crate::analysis::{Analysis, Slot, mentioned};
use crate::check::survey::Question;
use crate::check::targets::is_a_conversation;
use crate::machine::name_lines;
use crate::source::names::did_you_mean;
use crate::source::{Fault, Span};
use crate::story::{
    Addr, BlockId, BlockKind, Compiled, Language, LineId, List, Op, Purpose, Scope, Text, Value, VarId,
};

/// How many of a condition's variables a hint tells of.
const NAMED_VARIABLES: usize = 4;
/// Each search for a near name takes time by the number of variables.
const MOST_SUGGESTED_NAMES: usize = 100;
/// How many writers of temporaries are followed from one test. Each option of a menu writes the count of its options.
const MOST_TRACED: usize = 32;

/// The line that the instruction shows, or makes a part of what is shown.
pub(in crate::check) fn shown_by(story: &Compiled, op: Op) -> Option<LineId> {
    match op {
        Op::Say(line) | Op::Compose(_, line) => Some(line),
        Op::Offer(choice) => Some(story[choice].line),
        _ => None,
    }
}

/// The writer's own lines by their place, each with the instructions that show it. A line may be compiled twice.
pub(in crate::check) struct Lines(pub BTreeMap<Span, Vec<Addr>>);

impl Lines {
    pub fn new(story: &Compiled) -> Self {
        let mut lines: BTreeMap<Span, Vec<Addr>> = BTreeMap::new();
        for (at, line) in story.ops.iter().filter_map(|(at, &op)| Some((at, &story[shown_by(story, op)?]))) {
            let is_blank =
                line.details.is_none() && matches!(line.text, Text::Constant(words) if story[words].trim().is_empty());
            if !line.is_stock() && !is_blank {
                lines.entry(line.span).or_default().push(at);
            }
        }
        Self(lines)
    }

    pub fn count(&self, runs: impl Fn(Addr) -> bool) -> usize {
        self.0.values().filter(|shown_at| shown_at.iter().any(|&at| runs(at))).count()
    }
}

/// An instruction that runs, and the one after it that never does.
type Barrier = (Addr, Addr);

/// Lines that follow each other, and are never shown for one reason.
struct Stretch {
    span: Span,
    first: Addr,
    lines: usize,
    block: BlockId,
    is_whole_block: bool,
    barrier: Option<Barrier>,
}

pub(in crate::check) fn never_shown(
    question: &Question<'_>,
    analysis: &Analysis,
    lines: &Lines,
    might_run: &List<Addr, bool>,
) -> Vec<Fault> {
    let story = question.story;
    if lines.count(|at| might_run[at]) == lines.0.len() {
        return Vec::new();
    }
    let barriers = barriers(story, analysis, might_run);
    let mut is_entered = vec![false; story.blocks.len()];
    for at in lines.0.values().flatten().filter(|&&at| might_run[at]) {
        is_entered[story.block_at(*at).0 as usize] = true;
    }
    let (mut stretches, mut goes_on) = (Vec::<Stretch>::new(), false);
    for (&span, shown_at) in &lines.0 {
        let (first, block) = (shown_at[0], story.block_at(shown_at[0]));
        let follows = std::mem::replace(&mut goes_on, !shown_at.iter().any(|&at| might_run[at]));
        if !goes_on {
            continue;
        }
        let own = &story[block];
        let is_whole_block = own.kind != BlockKind::Hidden
            && !might_run[own.start]
            && !is_entered[block.0 as usize]
            && own.span.file == span.file;
        let barrier = barriers[if is_whole_block { own.start } else { first }];
        match stretches.last_mut() {
            Some(last) if follows && (last.block, last.barrier, last.span.file) == (block, barrier, span.file) => {
                (last.span.end, last.lines) = (last.span.end.max(span.end), last.lines + 1);
            }
            _ => {
                let start = if is_whole_block { own.span.start.min(span.start) } else { span.start };
                stretches.push(Stretch {
                    span: Span { start, ..span },
                    first,
                    lines: 1,
                    block,
                    is_whole_block,
                    barrier,
                });
            }
        }
    }
    let mut reasons =
        Reasons { question, analysis, scripts: scripts_by_variable(story), told: HashMap::default(), suggested: 0 };
    stretches.iter().map(|stretch| reasons.fault(stretch)).collect()
}

/// For each instruction that never runs, the nearest place where a way to it is closed. A condition is the best reason.
fn barriers(story: &Compiled, analysis: &Analysis, might_run: &List<Addr, bool>) -> List<Addr, Option<Barrier>> {
    // An option's target lies behind its offer, and not behind the prompt.
    let after = |at: Addr| -> Vec<Addr> {
        match story[at] {
            Op::Offer(choice) => vec![at.next(), story[choice].target],
            Op::Ask(menu) if !might_run[at] => story[menu].otherwise.into_iter().collect(),
            Op::Ask(_) => vec![at.next()],
            Op::Return | Op::End => Vec::new(),
            _ => analysis.flow.successors(at).to_vec(),
        }
    };
    let rank = |at: Addr| match story[at] {
        Op::JumpUnless(..) if is_the_writers(story, analysis, at) => 0,
        Op::Command(_) | Op::JumpUnless(..) => 1,
        _ => 2,
    };
    let is_dead = |at: Addr| might_run.0.get(at.0 as usize) == Some(&false);
    let running =
        story.ops.iter().map(|(at, _)| at).filter(|&at| might_run[at] && !matches!(story[at], Op::Switch(..)));
    let mut closed: Vec<(u8, Barrier)> = running
        .flat_map(|at| after(at).into_iter().filter(|&to| is_dead(to)).map(move |to| (at, to)))
        .map(|barrier| (rank(barrier.0), barrier))
        .collect();
    closed.sort_unstable();
    let mut barriers: List<Addr, Option<Barrier>> = story.ops.0.iter().map(|_| None).collect();
    for alike in closed.chunk_by(|a, b| a.0 == b.0) {
        let mut pending: VecDeque<(Addr, Barrier)> = alike.iter().map(|&(_, barrier)| (barrier.1, barrier)).collect();
        while let Some((at, barrier)) = pending.pop_front() {
            if is_dead(at) && barriers[at].is_none() {
                barriers[at] = Some(barrier);
                pending.extend(after(at).into_iter().map(|to| (to, barrier)));
            }
        }
    }
    barriers
}

/// Whether the test is one that the writer wrote, and not a format's own bookkeeping.
fn is_the_writers(story: &Compiled, analysis: &Analysis, test: Addr) -> bool {
    let tested = tested(story, analysis, test);
    tested.is_empty()
        || tested.iter().any(|slot| !matches!(*slot, Slot::Variable(id) if story[id].scope != Scope::Story))
}

/// What an instruction reads, itself or by way of temporaries. One that is only ever given constants stands for itself.
fn tested(story: &Compiled, analysis: &Analysis, test: Addr) -> BTreeSet<Slot> {
    let (mut slots, mut pending, mut seen) = (BTreeSet::new(), vec![test], BTreeSet::new());
    while let Some(at) = pending.pop() {
        for slot in mentioned(story, story[at]) {
            match slot {
                Slot::Variable(id) if story[id].scope == Scope::Temporary => {
                    let writers = analysis.writers(at, id);
                    slots.extend((writers.len() > 1).then_some(slot));
                    pending
                        .extend(writers.iter().take(MOST_TRACED - seen.len()).filter(|&&writer| seen.insert(writer)));
                }
                _ => _ = slots.insert(slot),
            }
        }
    }
    slots
}

/// The code that may set each variable, though no instruction says so.
fn scripts_by_variable(story: &Compiled) -> HashMap<Option<VarId>, Vec<Span>> {
    let mut scripts: HashMap<_, Vec<Span>> = HashMap::default();
    for (at, op) in story.ops.iter() {
        if let Op::Run(script) = *op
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

struct Reasons<'a> {
    question: &'a Question<'a>,
    analysis: &'a Analysis,
    /// Under `None`, the code that may set any.
    scripts: HashMap<Option<VarId>, Vec<Span>>,
    /// What has been said of each variable, in each file.
    told: HashMap<(VarId, crate::source::FileId), String>,
    suggested: usize,
}

impl Reasons<'_> {
    fn fault(&mut self, stretch: &Stretch) -> Fault {
        let (story, span) = (self.question.story, stretch.span);
        let block = &story[stretch.block];
        let noun = story.unit(block.unit).map_or("block", |unit| unit.naming.noun);
        let subject = match story[stretch.first] {
            _ if stretch.is_whole_block && block.name.is_empty() => "This part is".to_owned(),
            _ if stretch.is_whole_block => format!("The {noun} `{}` is", &story[block.name]),
            _ if stretch.lines > 1 => "These lines are".to_owned(),
            Op::Offer(_) => "This option is".to_owned(),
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
        let Some((at, closed)) = stretch.barrier else {
            return ("nothing that play can reach leads here".into(), "Link to it, or delete it.".into());
        };
        let line = |span: Span| name_lines(story, stretch.span, [span].into_iter());
        match story[at] {
            Op::JumpUnless(..) if is_the_writers(story, self.analysis, at) => {
                let is_its_own = !stretch.is_whole_block && line(story.spans[at]) == line(stretch.span);
                let whose = if is_its_own {
                    "its condition".to_owned()
                } else {
                    format!("the condition on {}", line(story.spans[at]))
                };
                let holds = if closed == at.next() { "never holds" } else { "always holds" };
                (format!("{whose} {holds} when play is there"), self.variables(at, stretch.span))
            }
            Op::JumpUnless(..) if matches!(story[stretch.first], Op::Offer(_)) => (
                "other options always take its place".into(),
                "Give it a slot of its own, or raise the menu's limit.".into(),
            ),
            Op::Command(commands)
                if let Some(phrase) = story[commands].phrases.iter().find(|phrase| phrase.target == closed) =>
            {
                let before = story.ops.within(story[stretch.block].start..stretch.first);
                let test = before
                    .rev()
                    .find(|&(at, op)| matches!(op, Op::JumpUnless(..)) && is_the_writers(story, self.analysis, at));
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
            Op::Ask(_) => (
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
        let variable = |slot| {
            if let Slot::Variable(id) = slot { Some(id).filter(|&id| story[id].scope == Scope::Story) } else { None }
        };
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
