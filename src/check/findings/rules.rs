//! The rules that play can break, each at the statement that breaks it, and those that are proved.

use std::collections::BTreeMap;

use super::teller::Teller;
use crate::check::report::{Finding, Report};
use crate::check::walkthrough::replay;
use crate::check::words::brief;
use crate::machine::{Core, Idle, step};
use crate::source::{Diagnostic, Fault, Severity, Span};
use crate::story::{Access, Addr, BlockId, Compiled, Control, Id, List, Rule, RuleRoutine, Scope};

const BROKEN_RULE: &str = "broken-rule";
/// A rule may call a function of the story's, and that may never return.
const MOST_STEPS: usize = 100_000;

/// Each rule by its source. A call of `assert` may be compiled more than once.
fn by_source(story: &Compiled) -> BTreeMap<Span, Vec<&Rule>> {
    let mut rules: BTreeMap<Span, Vec<&Rule>> = BTreeMap::new();
    story.rules.iter().for_each(|rule| rules.entry(rule.span).or_default().push(rule));
    rules
}

/// As they are written, the rules that never run as broken, and those of which that is not known.
pub(super) fn proved_and_unknown(
    story: &Compiled,
    has_run: &List<Addr, bool>,
    might_run: &List<Addr, bool>,
) -> [Vec<String>; 2] {
    let [mut proved, mut unknown] = [Vec::new(), Vec::new()];
    for (span, copies) in by_source(story) {
        if !copies.iter().any(|rule| might_run[rule.broken_at]) {
            proved.push(story.sources.text(span).to_owned());
        } else if !copies.iter().any(|rule| has_run[rule.broken_at]) {
            unknown.push(story.sources.text(span).to_owned());
        }
    }
    [proved, unknown]
}

/// An error within a rule stops the searches where play would go on, so nothing that they found can be trusted.
pub(in crate::check) fn refuse_failing_rules(story: &Compiled, report: &Report) -> Result<(), Box<Diagnostic>> {
    let sources: Vec<&str> = story.rule_sources().collect();
    let is_in_a_rule = |found: &&Diagnostic| found.place.as_ref().is_some_and(|place| sources.contains(&&*place.file));
    let errors =
        report.findings.iter().map(|finding| &finding.diagnostic).filter(|found| found.severity == Severity::Error);
    match errors.filter(|found| found.code != BROKEN_RULE).find(is_in_a_rule) {
        Some(found) => {
            let message = format!("This rule cannot always be worked out. {}", found.message);
            let failure = Diagnostic { code: Rule::BAD, message, ..found.clone() };
            Err(Box::new(failure.with_hint("A rule is tested at every line, so test first what it relies on.")))
        }
        None => Ok(()),
    }
}

impl Teller<'_, '_, '_> {
    pub fn tell_broken_rules(&mut self) {
        let story = &*self.story.compiled;
        let mut broken: Vec<Vec<&Rule>> = by_source(story).into_values().collect();
        broken.retain(|copies| copies.iter().any(|rule| self.search.has_run(rule.broken_at)));
        for (index, copies) in broken.iter().enumerate() {
            if self.leaves_out(index, broken.len(), BROKEN_RULE, "broken rule") {
                break;
            }
            let marks: Vec<Addr> = copies.iter().map(|rule| rule.broken_at).collect();
            let mut witness = Witness::new(story, copies[0]);
            let played = self.search.route_to(&marks).and_then(|route| {
                replay(self.story, &route, &self.budget, |core| witness.watch(core, marks.contains(&core.next)))
            });
            match played.zip(witness.fault) {
                Some((played, fault)) => {
                    self.findings.push(Finding {
                        walkthrough: Some(played.walkthrough),
                        ..Finding::new(story.diagnostic(fault))
                    });
                }
                None => self.doubt(copies[0].span),
            }
        }
    }
}

/// Follows a replay, to tell which statement has made the rule true.
struct Witness<'a> {
    story: &'a Compiled,
    rule: &'a Rule,
    /// The last instruction outside the rules' code, its block, and the last statement that the writer can see.
    last: Option<(Addr, BlockId)>,
    statement: Option<Span>,
    /// Set while the rule is true: the statement that made it so, unless it has been from the start.
    culprit: Option<Option<Span>>,
    fault: Option<Fault>,
}

impl<'a> Witness<'a> {
    fn new(story: &'a Compiled, rule: &'a Rule) -> Self {
        Self { story, rule, last: None, statement: None, culprit: None, fault: None }
    }

    /// Is told of each instruction before it runs, and gives `is_broken` back.
    fn watch(&mut self, core: &Core, is_broken: bool) -> bool {
        if self.fault.is_none() && is_broken {
            self.fault = Some(self.describe(core));
        } else if let (None, Some(routine)) = (&self.fault, &self.rule.routine) {
            self.follow(core, routine);
        }
        is_broken
    }

    fn follow(&mut self, core: &Core, routine: &RuleRoutine) {
        let (story, at) = (self.story, core.next);
        let is_the_rules = |call: &Addr| story.effects(*call).control == Control::Call(routine.entry);
        if core.calls.iter().any(is_the_rules) {
            return;
        }
        let block = story.block_at(at);
        let may_have_changed = self.last.is_none_or(|(last, its_block)| {
            let effects = story.effects(last);
            its_block != block
                || effects.consults.is_some()
                || effects.variable().is_some_and(|id| story[id].scope != Scope::Temporary)
        });
        if let (Some((last, _)), Some(picked)) = (self.last, &core.picked)
            && story.effects(last).is_prompt()
        {
            self.statement = Some(story[story[picked.choice].line].span);
        }
        if may_have_changed {
            self.culprit = self.holds(core, routine, block).then(|| self.culprit.unwrap_or(self.statement));
        }
        self.last = Some((at, block));
        // A function that is lent a variable serves many, so it is the call that tells what has happened.
        let mut outwards = std::iter::once(at).chain(core.calls.iter().rev().copied());
        let seen_at = outwards.find(|&at| !self.is_in_a_lent_copy(at)).unwrap_or(at);
        self.statement = Some(story.spans[seen_at]).filter(|span| span.start < span.end).or(self.statement);
    }

    fn is_in_a_lent_copy(&self, at: Addr) -> bool {
        let original = self.story[self.story.block_at(at)].original;
        original.is_some_and(|original| self.story.signatures[&original].is_function)
    }

    /// Runs the rules' code on a copy of the state.
    fn holds(&self, core: &Core, routine: &RuleRoutine, block: BlockId) -> bool {
        let mut core = core.clone();
        (core.next, core.store.values[routine.block]) = (routine.entry, (block.index() as i64).into());
        let mut has_begun = false;
        for _ in 0..MOST_STEPS {
            has_begun |= core.next == routine.own.start;
            if core.next == self.rule.broken_at {
                return true;
            }
            let is_the_test = has_begun && core.next.next() == self.rule.broken_at;
            if step(self.story, &mut core, &mut Idle(0)).is_err() || (is_the_test && core.next != self.rule.broken_at) {
                break;
            }
        }
        false
    }

    fn describe(&self, core: &Core) -> Fault {
        let (story, rule) = (self.story, self.rule);
        let text = brief(story.sources.text(rule.span));
        let (span, message) = match (&rule.routine, self.culprit.flatten()) {
            (None, _) => (rule.span, "This assertion can fail.".to_owned()),
            (Some(_), Some(statement)) => (statement, format!("This can break a rule: it makes `{text}` true.")),
            (Some(_), None) => (
                self.statement.unwrap_or(rule.span),
                format!("A rule is broken from the very start: `{text}` is true here."),
            ),
        };
        let is_within =
            |span: Span| span.file == rule.span.file && rule.span.start <= span.start && span.end <= rule.span.end;
        let is_in_its_source =
            |span: Span| rule.routine.is_some() && story.sources[span.file].name == story.sources[rule.span.file].name;
        let mut values: Vec<String> = Vec::new();
        for mention in story
            .mentions
            .iter()
            .filter(|it| it.access == Access::Read && (is_within(it.span) || is_in_its_source(it.span)))
        {
            let (name, value) = (&story[mention.variable].name, &core.store.values[mention.variable]);
            let told = format!("`{name}` is {}", brief(&value.to_setting().unwrap_or_else(|| value.to_string())));
            if !values.contains(&told) && !name.starts_with("_at_") {
                values.push(told);
            }
        }
        let values = if values.is_empty() { String::new() } else { format!("By then {}. ", values.join(", and ")) };
        Fault::error(span, message)
            .code(BROKEN_RULE)
            .hint(format!("{values}Add a condition on the way there, or change the rule."))
    }
}
