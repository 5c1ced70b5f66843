//! From what loads say to findings, one for each cause.

use std::collections::BTreeMap;

use super::suggestions;
use crate::check::report::Finding;
use crate::check::survey::MOST_WALKTHROUGHS;
use crate::check::walkthrough::Walkthrough;
use crate::play::SaveError;
use crate::play::save::{Heirs, Loss};
use crate::play::state::State;
use crate::source::{Diagnostic, Fault, FileId, Severity, Span};
use crate::story::{BlockId, Compiled};

pub(super) const REFUSED: &str = "save-refused";
pub(super) const CHANGED: &str = "save-changed";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    OtherStory,
    /// Of the old release, and now gone.
    File(FileId),
    Block(BlockId),
    Other(Loss),
}

pub(super) struct Losses<'q> {
    old: &'q Compiled,
    new: &'q Compiled,
    heirs: Heirs,
    found: BTreeMap<Cause, Finding>,
}

impl<'q> Losses<'q> {
    pub fn new(old: &'q Compiled, new: &'q Compiled, heirs: Heirs) -> Self {
        Self { old, new, heirs, found: BTreeMap::new() }
    }

    pub fn findings(&mut self) -> impl Iterator<Item = Finding> {
        std::mem::take(&mut self.found).into_values().take(2 * MOST_WALKTHROUGHS)
    }

    pub fn note(&mut self, load: &Result<(State, Vec<Loss>), SaveError>, walkthrough: &Walkthrough) {
        match load {
            Ok((_, losses)) => losses.iter().for_each(|loss| self.add(loss, walkthrough)),
            Err(refusal) => self.refuse(refusal, walkthrough),
        }
    }

    fn refuse(&mut self, refusal: &SaveError, walkthrough: &Walkthrough) {
        let cause = if let SaveError::PlaceGone(path) = refusal { self.gone(path) } else { None };
        let (cause, why) = match cause {
            Some(cause) => {
                let why = format!("this release no longer has `{}`", self.name(&cause));
                (cause, why)
            }
            None if let SaveError::PlaceGone(path) = refusal => (
                Cause::Other(Loss::Place { from: path.clone(), back_to: None }),
                format!("there is no place in `{path}` to go on from"),
            ),
            None => (Cause::OtherStory, "the two releases have too few lines in common to be one story".into()),
        };
        if self.found.get(&cause).is_none_or(|known| known.diagnostic.code != REFUSED) {
            let fault = Fault::error(Span::default(), format!("A save from the old release is refused: {why}."));
            self.tell(cause, fault.code(REFUSED), walkthrough);
        }
    }

    fn add(&mut self, loss: &Loss, walkthrough: &Walkthrough) {
        let gone = match loss {
            Loss::File(name) => self.old.file_called(name).map(Cause::File),
            Loss::Skip(path)
            | Loss::Visits(path)
            | Loss::Mark { block: path, .. }
            | Loss::Counter { block: path, .. } => self.gone(path),
            Loss::Place { .. }
            | Loss::Answer
            | Loss::Option(_)
            | Loss::Variable(_)
            | Loss::Type(_)
            | Loss::Age(_)
            | Loss::Uncounted(_)
            | Loss::Once { .. }
            | Loss::Origins(_)
            | Loss::Derived(_)
            | Loss::Label(_)
            | Loss::Member(_)
            | Loss::Unset(_)
            | Loss::Thing { .. }
            | Loss::Holder { .. } => None,
        };
        let cause = gone.unwrap_or_else(|| Cause::Other(loss.clone()));
        if !self.found.contains_key(&cause) {
            let fault = Fault::warning(
                Span::default(),
                format!("A save from the old release is changed. Its load says: {loss}"),
            );
            self.tell(cause, fault.code(CHANGED), walkthrough);
        }
    }

    /// The outermost part of the old release that holds this place and is gone.
    fn gone(&self, path: &str) -> Option<Cause> {
        let ends = path.match_indices('.').map(|(end, _)| end).chain([path.len()]);
        let mut blocks = ends.filter_map(|end| self.old.blocks_called(&path[..end]).first().copied());
        let block = blocks.find(|block| !self.heirs.blocks.contains_key(block))?;
        let file = self.old[block].unit;
        Some(if self.heirs.files.contains_key(&file) { Cause::Block(block) } else { Cause::File(file) })
    }

    fn name(&self, cause: &Cause) -> String {
        match *cause {
            Cause::File(file) => self.old.sources[file].name.clone(),
            Cause::Block(block) => self.old.block_path(block),
            Cause::OtherStory | Cause::Other(_) => String::new(),
        }
    }

    fn tell(&mut self, cause: Cause, fault: Fault, walkthrough: &Walkthrough) {
        let (place, hint) = self.explain(&cause);
        let diagnostic = match place {
            Some((story, span)) => story.diagnostic(Fault { span, ..fault }.hint(hint)),
            None => {
                let severity = if fault.code == REFUSED { Severity::Error } else { Severity::Warning };
                Diagnostic { code: fault.code, ..Diagnostic::new(severity, fault.message).with_hint(hint) }
            }
        };
        self.found.insert(cause, Finding { walkthrough: Some(walkthrough.clone()), ..Finding::new(diagnostic) });
    }

    /// Where to show it, in the new release if it has such a place; and what to do about it.
    fn explain(&self, cause: &Cause) -> (Option<(&'q Compiled, Span)>, String) {
        let (old, new, heirs) = (self.old, self.new, &self.heirs);
        let renamed = |was: &str, is: Option<&str>, otherwise: &str| {
            let key = if was.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
                was.to_owned()
            } else {
                format!("{was:?}")
            };
            let is = is.unwrap_or("NEW NAME");
            format!(
                "If it has only changed its name, add `{key} = {is:?}` under `[renamed]` in `raconte.toml`. {otherwise}"
            )
        };
        let in_block = |path: &str| {
            let block = *old.blocks_called(path).first()?;
            Some(heirs.blocks.get(&block).map_or((old, old[block].span), |&heir| (new, new[heir].span)))
        };
        const ALLOW: &str = "If the loss is meant, allow `save-changed` there.";
        match cause {
            Cause::OtherStory => (None, "Check that `--saves-from` names an earlier release of this story.".into()),
            &Cause::File(file) => {
                let hint = renamed(&old.sources[file].name, suggestions::file(new, heirs), "Or else keep it.");
                (Some((old, old.sources[file].range(0, 0))), hint)
            }
            &Cause::Block(block) => {
                let heir = suggestions::block(old, new, heirs, block);
                let place = heir.map_or((old, old[block].span), |heir| (new, new[heir].span));
                let otherwise = "Or else keep a block of that name, which may lead straight on.";
                (Some(place), renamed(&old[old[block].name], heir.map(|heir| &new[new[heir].name]), otherwise))
            }
            Cause::Other(Loss::Variable(name)) => {
                let heir = suggestions::variable(old, new, heirs, name);
                let mention = |story: &'q Compiled, name: &str| {
                    story
                        .mentions
                        .iter()
                        .find(|mention| *story[mention.variable].name == *name)
                        .map(|mention| (story, mention.span))
                };
                (heir.and_then(|heir| mention(new, heir)).or_else(|| mention(old, name)), renamed(name, heir, ALLOW))
            }
            Cause::Other(Loss::Visits(path)) => (None, renamed(path.rsplit('#').next().unwrap_or(path), None, ALLOW)),
            Cause::Other(Loss::Place { from, .. }) => (
                in_block(from),
                format!(
                    "What comes before that prompt happens again. To keep the place, keep its question or half of its options. {ALLOW}"
                ),
            ),
            Cause::Other(Loss::Once { block, words }) => {
                let own = new.blocks_called(block).first().and_then(|&block| suggestions::kept(new, block, words));
                let hint = format!("A player who has picked it can do so once more. {ALLOW}");
                (own.map(|landmark| (new, landmark.span)), hint)
            }
            Cause::Other(Loss::Mark { block, words } | Loss::Counter { block, words }) => (
                suggestions::statement(old, new, heirs, block, words)
                    .map(|span| (new, span))
                    .or_else(|| in_block(block)),
                format!(
                    "If that line is still there, the player will see it again; keep its old words to prevent that. {ALLOW}"
                ),
            ),
            Cause::Other(_) => (None, ALLOW.into()),
        }
    }
}
