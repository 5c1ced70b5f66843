//! What a check has found, as data.

use serde::{Serialize, Serializer};

use super::walkthrough::Walkthrough;
use crate::source::CompileError;
use crate::source::{Diagnostic, Place, Severity};

/// What is known of a story. Serialized, it is what `raconte check --json` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every way to play was covered. If not, all that is listed is still true, but more may exist.
    pub complete: bool,
    /// How many states were covered, counting as one those that differ in nothing that matters.
    #[serde(serialize_with = "whole_if_exact")]
    pub states: f64,
    /// Whether a proof has covered more states than that, without counting them.
    #[serde(skip)]
    pub has_uncounted_states: bool,
    /// How many lines and options the writer wrote.
    pub lines: usize,
    /// How many of those some playthrough shows.
    pub lines_shown: usize,
    /// How many are proved never to be shown.
    pub lines_never_shown: usize,
    /// The rest: the lines that were not seen, but might be.
    pub lines_unknown: Vec<Place>,
    /// The places where the story can stop, in the order of the source.
    pub endings: Vec<Ending>,
    /// Errors and then warnings, each in the order of the source; but `no-ending` and `incomplete` come last.
    pub findings: Vec<Finding>,
    /// The findings that `raconte.toml` allows. They are not among the others, but are as true.
    pub allowed: Vec<Finding>,
    /// The targets that counted as the way out. With none, any ending did.
    pub goals: Vec<String>,
    /// The rules and the calls of `assert` that no playthrough breaks, as they are written.
    pub rules_proved: Vec<String>,
    /// Those that were not seen broken, but might be.
    pub rules_unknown: Vec<String>,
    /// The blocks that no playthrough enters, as `FILE#NAME`.
    pub unreached_blocks: Vec<String>,
    /// The variables that the story reads but never sets, and that were therefore taken to be the game's.
    /// Those that decide nothing, such as an actor that is only passed to the game, are left out.
    pub games_variables: Vec<String>,
    /// What was taken for granted about the game, in sentences. Nothing is claimed of a game that does otherwise.
    pub not_explored: Vec<String>,
    /// How many saves of an earlier release were loaded, counting as one those that differ in nothing that matters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_saves: Option<usize>,
    /// Whether the check set out from one save. The endings and the lines are then those that are still ahead.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_a_save: bool,
}

/// A place where the story stops.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ending {
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// The block that it stands in, as `FILE#NAME`.
    pub block: Option<String>,
    /// A shortest way there. Only the first 500 endings have one.
    #[serde(flatten)]
    pub walkthrough: Option<Walkthrough>,
}

/// Something that is wrong with a story.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What and where. Besides those of compiling, its code is `trap`, `endless-loop`, `runtime-error`,
    /// `broken-rule`, `never-shown`, `misspelt`, `no-start`, `no-ending`, `unused-allowance`, `save-refused`, `save-trapped`,
    /// `save-changed` or `incomplete`.
    #[serde(flatten)]
    pub diagnostic: Diagnostic,
    /// The block that it stands in, as `FILE#NAME`.
    pub block: Option<String>,
    /// The other places that the same cause affects.
    pub also: Vec<Place>,
    /// A way to play that runs into it.
    #[serde(flatten)]
    pub walkthrough: Option<Walkthrough>,
}

impl Report {
    /// How many findings are this severe.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count()
    }
}

impl Finding {
    /// A broken link lets a draft play, but it fails a check.
    pub(super) fn new(mut diagnostic: Diagnostic) -> Self {
        if diagnostic.code == crate::source::Fault::BROKEN_LINK {
            diagnostic.severity = Severity::Error;
        }
        Self { diagnostic, block: None, also: Vec::new(), walkthrough: None }
    }
}

/// The report on a story that cannot be played.
impl From<&CompileError> for Report {
    fn from(error: &CompileError) -> Self {
        Self { findings: error.diagnostics().iter().cloned().map(Finding::new).collect(), ..Self::default() }
    }
}

/// The report on a save that is refused.
impl From<Diagnostic> for Report {
    fn from(refusal: Diagnostic) -> Self {
        Self { findings: vec![Finding::new(refusal)], from_a_save: true, ..Self::default() }
    }
}

fn whole_if_exact<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let is_exact = *number < (1u64 << f64::MANTISSA_DIGITS) as f64;
    if is_exact { serializer.serialize_u64(*number as u64) } else { serializer.serialize_f64(number.min(f64::MAX)) }
}
