//! Where a line is whole as soon as it ends. Giving it out there, and not at the next words, lets a game see the
//! variables as they were at that line.

use super::{Addr, Compiled, Control, EventKind, Id, List, Op, Out, Piece, Text};

impl Compiled {
    /// Whether play may come from this instruction to glue, with no words and no event in between.
    pub fn glue_may_follow(&self, at: Addr) -> bool {
        self.glue_ahead.get_or_init(|| glue_ahead(self))[at]
    }
}

/// Spreads backwards from each glue. Two more nodes stand for every place to return to, and for every fallback.
fn glue_ahead(story: &Compiled) -> List<Addr, bool> {
    let returns = story.ops.next_id().next();
    let fallbacks = returns.next();
    let (mut found, mut edges) = (Vec::<Addr>::new(), Vec::<(Addr, Addr)>::new());
    let mut captures = 0_usize;
    for (at, effects) in story.all_effects() {
        let op = story[at];
        // A function that prints into a capture makes the one around it trim a line break that is not its own.
        if op == Op::Output(Out::Glue) || (captures > 0 && effects.is_call()) {
            found.push(at);
        }
        let is_barrier = op == Op::Output(Out::Leave)
            || matches!(effects.event, Some(EventKind::Line | EventKind::Cue))
            || matches!(op, Op::Output(Out::Append(line, part)) if captures == 0 && has_words(story, story[line].text, part));
        captures += usize::from(op == Op::Output(Out::Capture));
        captures = captures.saturating_sub(usize::from(story.ends_a_capture(at)));
        if let Op::Withhold(choice) = op {
            edges.push((story[choice].target, fallbacks));
        }
        if is_barrier {
            continue;
        }
        if matches!(effects.control, Control::Return | Control::Join) {
            edges.push((returns, at));
        }
        if let Control::Call(to) | Control::Fork(to) = effects.control
            && story.ops.0.get(to.index()) != Some(&Op::Output(Out::Enter))
        {
            edges.push((at.next(), returns));
        }
        if effects.is_prompt() {
            edges.extend([(fallbacks, at), (at.next(), at)]);
        } else if effects.offered().is_some() {
            edges.push((at.next(), at));
        } else {
            story.for_each_successor(at, |to| edges.push((to, at)));
        }
    }

    edges.sort_unstable();
    let mut ahead: List<Addr, bool> = (0..=fallbacks.index()).map(|_| false).collect();
    while let Some(at) = found.pop() {
        if !ahead[at] {
            ahead[at] = true;
            let first = edges.partition_point(|&(to, _)| to < at);
            found.extend(edges[first..].iter().take_while(|&&(to, _)| to == at).map(|&(_, from)| from));
        }
    }
    ahead
}

fn has_words(story: &Compiled, text: Text, part: u32) -> bool {
    let shows = |words: super::Str| !story[words].trim_matches([' ', '\t']).is_empty();
    match text {
        Text::Constant(words) => shows(words),
        Text::Computed(template) => {
            story[template].part(part).0.iter().any(|&piece| matches!(piece, Piece::Words(words) if shows(words)))
        }
    }
}
