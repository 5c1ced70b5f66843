//! What a search must know of each instruction, worked out once.

use crate::analysis::Analysis;
use crate::check::survey::Question;
use crate::story::{Addr, ChoiceId, Compiled, Effects, KeptId, List, Outside, Scope, Slot, VarId, Write};

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub action: Action,
    /// It lies outside the slice.
    pub is_passed: bool,
    /// Whether any move has run it or passed over it.
    pub is_reached: bool,
    /// It may change what matters at the next prompt.
    pub changes: bool,
    /// Whether there is nothing to it but its action and its write.
    pub is_plain: bool,
    pub writes: Option<VarId>,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Run,
    /// It offers or withholds an option, whose words need not be worked out.
    Offer(ChoiceId),
    Withhold(ChoiceId),
}

/// What there is to an instruction that is not plain.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extras {
    pub is_goal: bool,
    /// It is a branch whose misses are measured.
    pub is_gate: bool,
    pub may_read_undecided: bool,
    /// It has several outcomes that matter.
    pub forks: bool,
    pub hands_over: bool,
    pub consults: Option<Outside>,
    pub seeds: bool,
    pub keeps: Option<KeptId>,
}

pub(super) fn plans(question: &Question<'_>, analysis: &Analysis) -> (List<Addr, Plan>, List<Addr, Extras>) {
    let story = question.story;
    let mut may_be_undecided = analysis.game.sets.clone();
    for script in story.scripts.0.iter().filter(|script| !script.is_built_in()) {
        script.variables.iter().flatten().for_each(|&variable| may_be_undecided[variable] = true);
    }
    let extras_of = |(at, effects): (Addr, Effects)| Extras {
        is_goal: false,
        is_gate: false,
        may_read_undecided: analysis.reads(at).filter_map(Slot::variable).any(|variable| may_be_undecided[variable]),
        forks: forks(story, analysis, at),
        hands_over: story.hands_over(at),
        consults: effects.consults,
        seeds: matches!(effects.write, Write::Seed),
        keeps: effects.keeps.filter(|&locals| !story[locals].is_empty()),
    };
    let mut extras: List<Addr, Extras> = story.all_effects().map(extras_of).collect();
    question.goals.iter().for_each(|&goal| extras[goal].is_goal = true);

    let plan_of = |(at, effects): (Addr, Effects)| {
        let needs_words = analysis.may_fail(at) || analysis.is_captured(at);
        let action = match (effects.write, needs_words) {
            (Write::Offer(choice), false) => Action::Offer(choice),
            (Write::Withhold(choice), false) => Action::Withhold(choice),
            _ => Action::Run,
        };
        let is_plain = extras[at] == Extras::default();
        let changes = match effects.write {
            Write::Nothing => false,
            Write::Variable(variable, _) => story[variable].scope != Scope::Temporary,
            Write::Put(_)
            | Write::Remove(_)
            | Write::Forget(_)
            | Write::Offer(_)
            | Write::Withhold(_)
            | Write::Output(_)
            | Write::Seed
            | Write::SkipsTo(_) => true,
        };
        let (is_passed, writes) = (analysis.passes_to(at).is_some(), effects.variable());
        Plan { action, is_passed, is_reached: false, changes: changes || !is_plain, is_plain, writes }
    };
    (story.all_effects().map(plan_of).collect(), extras)
}

/// Whether chance or the game has a say in the instruction that makes a difference. Lua's draws show only as it runs.
pub(crate) fn forks(story: &Compiled, analysis: &Analysis, at: Addr) -> bool {
    let effects = story.effects(at);
    let matters = effects.variable().is_some_and(|variable| analysis.demand_on_stored(at, variable).matters());
    analysis.passes_to(at).is_none()
        && match effects.consults {
            None => false,
            Some(Outside::Chance) => matters,
            Some(Outside::Function) => {
                analysis.game.exists && (matters || story.host_call(at).is_some_and(|call| call.has_fallback))
            }
            Some(Outside::Script(script)) => analysis.game.exists && matters && !story[script].is_built_in(),
        }
}
