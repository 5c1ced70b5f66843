//! Why a stretch of text is never shown, in a writer's words.

use foldhash::HashMap;

use super::barriers::{Barrier, fixed_condition, is_the_writers, line_of, tested};
use super::causes::Writers;
use crate::analysis::Analysis;
use crate::check::bounds::Digest;
use crate::check::survey::Question;
use crate::check::targets::is_a_conversation;
use crate::check::words::brief;
use crate::machine::name_lines;
use crate::source::names::did_you_mean;
use crate::source::{FileId, Span};
use crate::story::{
    Addr, Arithmetic, Binary, BlockId, Compiled, Control, Expr, ExprId, ListItem, Scope, Slot, Unary, Value, VarId,
    Write,
};

/// How many of a condition's variables a hint tells of.
const NAMED_VARIABLES: usize = 4;
const NAMED_ITEMS: usize = 3;
/// Each search for a near name takes time by the number of variables.
const MOST_SUGGESTED_NAMES: usize = 100;
/// How many parts of a condition are searched for a mistaken comparison.
const MOST_PARTS: usize = 64;

/// Lines that follow each other, and are never shown for one reason.
pub(super) struct Stretch {
    pub span: Span,
    pub first: Addr,
    pub lines: usize,
    pub block: BlockId,
    pub is_whole_block: bool,
    pub barrier: Barrier,
    /// How many instructions behind the barrier it starts.
    pub distance: u32,
}

impl Stretch {
    /// The start of a sentence about it.
    pub fn subject(&self, story: &Compiled) -> String {
        let block = &story[self.block];
        if self.is_whole_block && !block.name.is_empty() {
            let noun = story.unit(block.unit).map_or("block", |unit| unit.naming.noun);
            let noun = if self.is_a_function(story) { "function" } else { noun };
            format!("The {noun} `{}` is", &story[block.name])
        } else if self.is_whole_block {
            "This part is".to_owned()
        } else if self.lines > 1 {
            "These lines are".to_owned()
        } else if self.is_an_option(story) {
            "This option is".to_owned()
        } else {
            "This text is".to_owned()
        }
    }

    fn is_a_function(&self, story: &Compiled) -> bool {
        self.is_whole_block && story.signatures.get(&self.block).is_some_and(|signature| signature.is_function)
    }

    fn is_an_option(&self, story: &Compiled) -> bool {
        matches!(story.effects(self.first).write, Write::Offer(_))
    }
}

pub(super) struct Reasons<'a> {
    question: &'a Question<'a>,
    analysis: &'a Analysis,
    writers: &'a Writers,
    digest: Option<&'a Digest>,
    /// What has been said of each variable, in each file.
    told: HashMap<(VarId, FileId), String>,
    suggested: usize,
}

impl<'a> Reasons<'a> {
    pub fn new(
        question: &'a Question<'a>,
        analysis: &'a Analysis,
        writers: &'a Writers,
        digest: Option<&'a Digest>,
    ) -> Self {
        Self { question, analysis, writers, digest, told: HashMap::default(), suggested: 0 }
    }

    /// The reason, and a hint.
    pub fn why(&mut self, stretch: &Stretch) -> (String, String) {
        let story = self.question.story;
        let Barrier { at: Some(at), closed } = stretch.barrier else {
            return why_nothing_leads_to(story, stretch);
        };
        let line = name_lines(story, stretch.span, [story.spans[at]].into_iter());
        let effects = story.effects(at);
        if let Control::Branch(condition, _) = effects.control
            && let Some(why) = self.why_a_test_fails(stretch, at, condition)
        {
            why
        } else if effects.offered().is_some() {
            let reason = format!("the menu on {line} always has an option, so its fallback is never taken");
            (reason, "Keep it as a safety net, or delete it.".into())
        } else if let Control::Command(commands) = effects.control
            && let Some(phrase) = story[commands].phrases.iter().find(|phrase| phrase.target == closed)
        {
            (format!("the command `{}` never applies", brief(&story[phrase.sample])), self.command_hint(stretch))
        } else if let Control::Menu(_) = effects.control {
            let reason = format!("nothing leads here, and the menu on {line} always has an option");
            (reason, "Let an option lead to it, or delete it.".into())
        } else if matches!(effects.control, Control::Call(_) | Control::Visit(_)) && closed == at.next() {
            (format!("play never comes back from {line}"), "Let what it calls come back, or delete the text.".into())
        } else if effects.control == Control::Next {
            (format!("play always fails first, on {line}"), "Mend that error, and check again.".into())
        } else {
            (format!("play never gets here from {line}"), "Look at what stops it there.".into())
        }
    }

    /// `None` if the test is a format's own, and means nothing to the writer.
    fn why_a_test_fails(&mut self, stretch: &Stretch, test: Addr, condition: ExprId) -> Option<(String, String)> {
        let story = self.question.story;
        let line = name_lines(story, stretch.span, [story.spans[test]].into_iter());
        if !is_the_writers(story, self.analysis, test) {
            if !stretch.is_an_option(story) {
                let tested = tested(story, self.analysis, test);
                story.counters.iter().find(|counter| tested.contains(&Slot::Variable(counter.variable)))?;
                let hint = "Let the player come back there, or delete this alternative.";
                return Some((format!("play never comes to {line} often enough"), hint.into()));
            }
            // A menu's own test for room stands at the option, where a condition stands at its code.
            if story.spans[test] == story.spans[stretch.first] {
                let hint = "Give it a slot of its own, or raise the menu's limit.";
                return Some(("other options always take its place".into(), hint.into()));
            }
        }
        let is_its_own = !stretch.is_whole_block
            && stretch.lines == 1
            && line_of(story, story.spans[test]) == line_of(story, stretch.span);
        let whose = if is_its_own { "its condition".to_owned() } else { format!("the condition on {line}") };
        let never_holds = stretch.barrier.closed == test.next();
        let holds = if never_holds { "never holds" } else { "always holds" };
        let hint = match fixed_condition(story, test) {
            Some(text) => format!("`{}` is always {}.", brief(text), !never_holds),
            None => self.condition_hint(stretch, test, condition),
        };
        Some((format!("{whose} {holds} at that point"), hint))
    }

    fn command_hint(&mut self, stretch: &Stretch) -> String {
        let story = self.question.story;
        let before = story.ops.within(story[stretch.block].start..stretch.first);
        match before.rev().find(|&(at, _)| is_the_writers(story, self.analysis, at)) {
            Some((test, _)) => format!(
                "Its conditions never hold together, or another command takes its words. {}",
                self.variables(test, stretch)
            ),
            None => "See that the player can be where it applies, and that no other command takes its words.".into(),
        }
    }

    fn condition_hint(&mut self, stretch: &Stretch, test: Addr, condition: ExprId) -> String {
        let story = self.question.story;
        if let Some(variable) = self.unset_taken_for_zero(condition) {
            let name = &story[variable].name;
            return format!(
                "`{name}` starts unset, and an unset variable is not 0, nor false. Give it a first value, or test `{name}` by itself."
            );
        }
        let compares_a_denial = |expr: &Expr| matches!(*expr, Expr::Binary(Binary::Equivalent, left, _) if matches!(story[left], Expr::Unary(Unary::Not, _)));
        if parts_of(story, condition).any(compares_a_denial) {
            return "`not a == b` means `(not a) == b`. To deny the whole comparison, write `a != b`.".into();
        }
        let mut hint = self.variables(test, stretch);
        let is_remembered = |slot: Slot| {
            slot.variable().is_none_or(|id| story[id].scope != Scope::Temporary)
                && self.writers.of(slot).next().is_some()
        };
        if !self.question.repeats
            && is_a_conversation(story, story[stretch.block].unit)
            && tested(story, self.analysis, test).into_iter().any(is_remembered)
        {
            hint += " If the game holds this conversation more than once, check with `--repeat`.";
        }
        hint
    }

    /// A variable that the condition compares with 0 or false, though it starts unset and is never given that value.
    fn unset_taken_for_zero(&self, condition: ExprId) -> Option<VarId> {
        let story = self.question.story;
        let is_zero =
            |expr: ExprId| matches!(&story[expr], Expr::Constant(value) if *value != Value::Null && !value.is_true());
        let is_set_to_zero = |at: Addr| story.operands(at).iter().filter_map(|operand| operand.expr()).any(is_zero);
        for expr in parts_of(story, condition) {
            let Expr::Binary(Binary::Equal | Binary::NotEqual, a, b) = *expr else { continue };
            for (side, other) in [(a, b), (b, a)] {
                if let Expr::Variable(id) = story[side]
                    && is_zero(other)
                    && story[id].scope == Scope::Story
                    && story[id].initial == Value::Null
                    && !self.analysis.game.owns[id]
                    && !self.writers.of(Slot::Variable(id)).any(is_set_to_zero)
                {
                    return Some(id);
                }
            }
        }
        None
    }

    /// Where the variables of a condition are set.
    fn variables(&mut self, test: Addr, stretch: &Stretch) -> String {
        let story = self.question.story;
        // The line's other conditions decide when this one is tested.
        let is_on_its_line = |at: &Addr| line_of(story, story.spans[*at]) == line_of(story, story.spans[test]);
        let mut variables: Vec<VarId> = Vec::new();
        for at in (0..=test.0).rev().map(Addr).take(1 + NAMED_VARIABLES).take_while(is_on_its_line) {
            for id in tested(story, self.analysis, at).into_iter().filter_map(Slot::variable) {
                let is_named = story[id].scope == Scope::Story || story[id].counted_place().is_some();
                if is_named && !variables.contains(&id) && variables.len() < NAMED_VARIABLES {
                    variables.push(id);
                }
            }
        }
        let digest = self.digest.filter(|digest| digest.closes(test, stretch.barrier.closed));
        let tell = |id: VarId| {
            let limits =
                digest.filter(|_| story[id].scope == Scope::Story).and_then(|it| limits_of(story, it, test, id));
            limits.unwrap_or_default() + &self.tell_of(id, stretch.span)
        };
        let told: Vec<String> = variables.into_iter().map(tell).collect();
        if told.is_empty() { "Change what it requires, or delete the text.".to_owned() } else { told.join(" ") }
    }

    fn tell_of(&mut self, variable: VarId, here: Span) -> String {
        if let Some(told) = self.told.get(&(variable, here.file)) {
            return told.clone();
        }
        let (story, name) = (self.question.story, &self.question.story[variable].name);
        let setters: Vec<Span> = self.writers.of(Slot::Variable(variable)).map(|at| story.spans[at]).collect();
        let told = if let Some(place) = story[variable].counted_place() {
            format!("`{place}` counts the visits to {}.", name_lines(story, here, setters.into_iter()))
        } else if let Some(value) = self.digest.and_then(|it| it.only_value(variable)).filter(|_| !setters.is_empty()) {
            let (value, lines) = (as_written(value), name_lines(story, here, setters.into_iter()));
            let divides_first = self.writers.of(Slot::Variable(variable)).any(|at| divides_first(story, at));
            let why = if divides_first {
                " `a * b / c` means `a * (b / c)`; to multiply first, write `(a * b) / c`."
            } else {
                ""
            };
            format!("`{name}` is always {value}, although it is set on {lines}.{why}")
        } else if !setters.is_empty() {
            format!("`{name}` is set on {}.", name_lines(story, here, setters.into_iter()))
        } else if self.analysis.game.owns[variable] {
            format!("`{name}` is the game's, and I tried it every way.")
        } else if story[variable].initial == Value::Null {
            format!("`{name}` is never set. {}", self.near_name(name)).trim_end().to_owned()
        } else {
            format!("`{name}` is always {}.", as_written(&story[variable].initial))
        };
        self.told.insert((variable, here.file), told.clone());
        told
    }

    fn near_name(&mut self, name: &str) -> String {
        self.suggested += 1;
        if self.suggested > MOST_SUGGESTED_NAMES {
            return String::new();
        }
        let is_set = |id| self.writers.of(Slot::Variable(id)).next().is_some();
        // A flag's name may have spaces, so this reads as one.
        if let Some(denied) = name.strip_prefix("not ")
            && self.question.story.writers_variable(denied).is_some_and(is_set)
        {
            return format!("To test that `{denied}` is false, compare it with 0: `#- {denied} == 0`.");
        }
        let set =
            self.question.story.variables.iter().filter(|&(id, variable)| variable.scope == Scope::Story && is_set(id));
        did_you_mean(name, set.map(|(_, variable)| &*variable.name), "")
    }
}

fn as_written(value: &Value) -> String {
    brief(&value.to_setting().unwrap_or_else(|| value.to_string())).to_string()
}

/// A sentence on what a variable with several values never is, and a space.
fn limits_of(story: &Compiled, digest: &Digest, test: Addr, variable: VarId) -> Option<String> {
    let name = digest.only_value(variable).is_none().then_some(&story[variable].name)?;
    let conditions = story.operands(test).into_iter().filter_map(|operand| operand.expr());
    let constants = conditions.flat_map(|condition| parts_of(story, condition));
    let named: Vec<_> =
        constants.filter_map(|it| if let Expr::Constant(Value::List(list)) = it { Some(list) } else { None }).collect();
    let is_asked_for = |item: &ListItem| named.is_empty() || named.iter().any(|list| list.holds(item));
    let missing = digest.never_held(variable).map(|items| items.filter(is_asked_for));
    if let Some(items) = missing.filter(|items| (1..=NAMED_ITEMS).contains(&items.len())) {
        let names: Vec<String> = items.items().iter().map(|item| format!("`{}`", item.name())).collect();
        return Some(format!("`{name}` never holds {}. ", names.join(" or ")));
    }
    let (low, high) = digest.range_at(test, variable)?;
    let limits = match (low.is_finite(), high.is_finite()) {
        _ if low == high => format!("always {low}"),
        (true, true) => format!("never below {low} or above {high}"),
        (true, false) => format!("never below {low}"),
        (false, true) => format!("never above {high}"),
        (false, false) => return None,
    };
    Some(format!("There `{name}` is {limits}. "))
}

/// Whether it has ink's `a * b / c`, which surprises.
fn divides_first(story: &Compiled, at: Addr) -> bool {
    let is_a_quotient = |expr: ExprId| matches!(story[expr], Expr::Binary(Binary::Narrow(Arithmetic::Divide), ..));
    let mut parts = story.operands(at).into_iter().filter_map(|it| it.expr()).flat_map(|expr| parts_of(story, expr));
    parts.any(
        |part| matches!(*part, Expr::Binary(Binary::Narrow(Arithmetic::Multiply), _, right) if is_a_quotient(right)),
    )
}

fn why_nothing_leads_to(story: &Compiled, stretch: &Stretch) -> (String, String) {
    if stretch.is_a_function(story) {
        return ("nothing that play can reach calls it".into(), "Call it, or delete it.".into());
    }
    let (closed, block) = (stretch.barrier.closed, story.ops_of(stretch.block));
    let leaves = |at: &Addr| matches!(story.effects(*at).control, Control::Jump(_) | Control::End | Control::Return);
    let before = closed.0.checked_sub(1).map(Addr).filter(|before| block.contains(before) && !stretch.is_whole_block);
    match before.filter(leaves).map(|at| story.spans[at]).filter(|span| span.start < span.end) {
        Some(span) => (
            format!("play always leaves before it, on {}", name_lines(story, stretch.span, [span].into_iter())),
            "Move it above that line, give that line a condition, or delete it.".into(),
        ),
        None => ("nothing that play can reach leads here".into(), "Link to it, or delete it.".into()),
    }
}

fn parts_of(story: &Compiled, condition: ExprId) -> impl Iterator<Item = &Expr> {
    let mut pending = vec![condition];
    let parts = std::iter::from_fn(move || {
        let expr = &story[pending.pop()?];
        pending.extend(expr.parts());
        Some(expr)
    });
    parts.take(MOST_PARTS)
}
