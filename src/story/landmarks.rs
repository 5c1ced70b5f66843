//! The statements of a block as a save sees them: in the order of the source, each known by a hash of its words.
//!
//! A save holds these hashes for each block that it points into, so a load can tell what an edit did to the block.

use std::borrow::Cow;
use std::fmt::{self, Write as _};

use foldhash::{HashMap, HashSet};

use super::{
    Addr, BlockId, ChoiceId, Compiled, Control, Counter, EventKind, LineId, Out, Scope, Str, ThingId, VarId, Write,
    hash,
};
use crate::source::Span;

/// In bytes. Spans nest, so reading each to its end would take quadratic time.
const LONGEST_EXCERPT: usize = 200;

/// What sort of statement a landmark is. Saves hold the letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Kind {
    Line = b'L',
    /// A later part of a line that is put together piece by piece.
    Part = b'A',
    Break = b'B',
    Tag = b'H',
    Echo = b'E',
    Cue = b'Q',
    Code = b'X',
    Call = b'C',
    Visit = b'V',
    Thread = b'F',
    Menu = b'M',
    /// A prompt with no options of its own, which asks those that threads have offered.
    Gathering = b'G',
    Option = b'O',
    End = b'Z',
    Command = b'P',
    Text = b'T',
    Mark = b'K',
    Counter = b'N',
    /// A condition, an assignment or a jump. No save points at one, but it tells its equal neighbours apart.
    Other = b'S',
}

/// All that a save remembers of a landmark. The hashes have 24 bits, and are 0 where there are no words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sign {
    pub kind: Kind,
    pub words: u32,
    /// Of the name that an option or a marked line leads to.
    pub way: u32,
}

/// What a landmark can be looked up by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Instruction(Addr),
    Line(LineId),
    Choice(ChoiceId),
    Thing(ThingId),
    Counter(VarId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Landmark {
    pub sign: Sign,
    pub at: Addr,
    /// What it stands for, besides its instruction.
    pub subject: Subject,
    pub leads_to: Str,
    pub span: Span,
}

/// Those of all the blocks that share one name.
pub(crate) struct Landmarks {
    pub all: Vec<Landmark>,
    /// Their signs, as a save holds them.
    pub outline: String,
    /// The locals that the blocks set, or are given.
    pub locals: Vec<VarId>,
    indices: HashMap<Subject, usize>,
}

impl Landmarks {
    pub(super) fn new(story: &Compiled, blocks: &[BlockId]) -> Self {
        let instructions = || blocks.iter().flat_map(|&block| story.ops.within(story.ops_of(block))).map(|(at, _)| at);
        let mut all: Vec<Landmark> = instructions().filter_map(|at| Landmark::of_instruction(story, at)).collect();
        let mut marks = HashSet::default();
        all.retain(|landmark| landmark.sign.kind != Kind::Mark || marks.insert(landmark.subject));
        for &block in blocks {
            all.extend(story.counters_of(block).iter().map(|counter| Landmark::of_counter(story, counter)));
        }

        let mut spans: HashSet<Span> = all.iter().filter(|it| it.sign.kind != Kind::End).map(|it| it.span).collect();
        for at in instructions() {
            let words = first_line(story, story.spans[at]);
            if !words.is_empty() && spans.insert(story.spans[at]) {
                all.push(Landmark::new(story, at, Kind::Other, hash(&[&words])));
            }
        }
        all.sort_by_key(|landmark| {
            (landmark.span.file, landmark.span.start, landmark.sign.kind != Kind::Menu, landmark.at)
        });

        let (mut outline, mut indices) = (String::new(), HashMap::default());
        for (index, landmark) in all.iter().enumerate() {
            _ = write!(outline, "{}", landmark.sign);
            indices.entry(landmark.subject).or_insert(index);
            if landmark.sign.kind != Kind::Counter {
                indices.entry(Subject::Instruction(landmark.at)).or_insert(index);
            }
        }
        // A line that is only an option's may be echoed.
        for (index, landmark) in all.iter().enumerate() {
            if let Subject::Choice(choice) = landmark.subject {
                indices.entry(Subject::Line(story[choice].line)).or_insert(index);
            }
        }
        let parameters =
            blocks.iter().filter_map(|block| story.signatures.get(block)).flat_map(|it| it.parameters.iter().copied());
        let mut locals: Vec<VarId> =
            instructions().filter_map(|at| story.effects(at).variable()).chain(parameters).collect();
        locals.retain(|&variable| story[variable].scope == Scope::Local);
        locals.sort_unstable();
        locals.dedup();
        Self { all, outline, locals, indices }
    }

    pub fn index_of(&self, subject: Subject) -> Option<usize> {
        self.indices.get(&subject).copied()
    }
}

impl Landmark {
    fn new(story: &Compiled, at: Addr, kind: Kind, words: u32) -> Self {
        let sign = Sign { kind, words: shortened(words), way: 0 };
        Self { sign, at, subject: Subject::Instruction(at), leads_to: Str::default(), span: story.spans[at] }
    }

    fn of_instruction(story: &Compiled, at: Addr) -> Option<Self> {
        let effects = story.effects(at);
        let wordless = |kind| Self::new(story, at, kind, 0);
        let as_written = |kind| Self::new(story, at, kind, hash(&[&first_line(story, story.spans[at])]));
        let of_line = |kind, line| Self {
            subject: Subject::Line(line),
            ..Self::new(story, at, kind, story.keys().lines[line].hash)
        };
        if let Write::Offer(choice) | Write::Withhold(choice) = effects.write {
            let landmark = Self { subject: Subject::Choice(choice), ..of_line(Kind::Option, story[choice].line) };
            return Some(landmark.leading_to(story, story[choice].leads_to));
        }
        if let Write::Put(pair) = effects.write {
            let (thing, subject) = (&story[pair.thing], Subject::Thing(pair.thing));
            let words = hash(&[story[thing.group], &story[thing.name]]);
            let landmark = Self { subject, ..Self::new(story, at, Kind::Mark, words) };
            return Some(landmark.leading_to(story, thing.mark?.leads_to));
        }
        if let Control::Menu(menu) = effects.control {
            let has_options = !story[menu].choices.is_empty();
            return Some(if has_options {
                Self { span: story[menu].span, ..wordless(Kind::Menu) }
            } else {
                wordless(Kind::Gathering)
            });
        }
        if let Control::Call(_) = effects.control {
            return Some(as_written(Kind::Call));
        } else if let Control::Visit(_) = effects.control {
            return Some(as_written(Kind::Visit));
        } else if let Control::Fork(_) = effects.control {
            return Some(as_written(Kind::Thread));
        }
        Some(match effects.event? {
            EventKind::Line => of_line(Kind::Line, effects.shows?),
            EventKind::Output => match effects.write {
                Write::Output(Out::Append(line, 0)) => of_line(Kind::Line, line),
                Write::Output(Out::Append(..)) => wordless(Kind::Part),
                Write::Output(Out::Tag) => wordless(Kind::Tag),
                Write::Nothing
                | Write::Variable(..)
                | Write::Put(_)
                | Write::Remove(_)
                | Write::Forget(_)
                | Write::Offer(_)
                | Write::Withhold(_)
                | Write::Output(_)
                | Write::Seed
                | Write::SkipsTo(_) => wordless(Kind::Break),
            },
            EventKind::Echo => wordless(Kind::Echo),
            EventKind::Cue => as_written(Kind::Cue),
            EventKind::Code => match effects.script() {
                Some(script) => Self::new(story, at, Kind::Code, hash(&[&story[story[script].folded]])),
                None => as_written(Kind::Code),
            },
            // Each has a block to itself, so it needs no words to be known by.
            EventKind::Command => Self::new(story, at, Kind::Command, 1),
            EventKind::Text => Self::new(story, at, Kind::Text, 1),
            EventKind::End => wordless(Kind::End),
            EventKind::Menu => return None,
        })
    }

    fn of_counter(story: &Compiled, counter: &Counter) -> Self {
        let words = hash(&[counter.group, &counter.words(story)]);
        let landmark = Self::new(story, story[counter.block].start, Kind::Counter, words);
        Self { subject: Subject::Counter(counter.variable), span: counter.span, ..landmark }
    }

    fn leading_to(self, story: &Compiled, leads_to: Str) -> Self {
        Self { sign: Sign { way: Sign::way_to(&story[leads_to]), ..self.sign }, leads_to, ..self }
    }
}

impl Subject {
    pub fn line(self, story: &Compiled) -> Option<LineId> {
        match self {
            Subject::Line(line) => Some(line),
            Subject::Choice(choice) => Some(story[choice].line),
            Subject::Instruction(_) | Subject::Thing(_) | Subject::Counter(_) => None,
        }
    }
}

impl Sign {
    pub fn way_to(name: &str) -> u32 {
        if name.is_empty() { 0 } else { shortened(hash(&[name])) }
    }

    /// The signs of an outline, or `None` if it is damaged.
    pub fn parse_all(outline: &str) -> Option<Vec<Sign>> {
        use Kind::*;
        let kinds = [
            Line, Part, Break, Tag, Echo, Cue, Code, Call, Visit, Thread, Menu, Gathering, Option, End, Command, Text,
            Mark, Counter, Other,
        ];
        let number = |digits: &str| if digits.is_empty() { Some(0) } else { u32::from_str_radix(digits, 16).ok() };
        let is_letter = |c: char| c.is_ascii_uppercase();
        let signs = outline.matches(is_letter).zip(outline.split(is_letter).skip(1)).map(|(letter, hashes)| {
            let kind = kinds.into_iter().find(|&kind| letter.as_bytes() == [kind as u8])?;
            let (words, way) = hashes.split_once('>').unwrap_or((hashes, ""));
            Some(Sign { kind, words: number(words)?, way: number(way)? })
        });
        signs.collect()
    }
}

impl fmt::Display for Sign {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char(char::from(self.kind as u8))?;
        if self.words != 0 {
            write!(f, "{:x}", self.words)?;
        }
        if self.way != 0 {
            write!(f, ">{:x}", self.way)?;
        }
        Ok(())
    }
}

impl Counter {
    /// How its statement begins.
    pub fn words(&self, story: &Compiled) -> String {
        folded(excerpt(story, self.span))
    }
}

impl Compiled {
    /// What a save calls things or counters like this one.
    pub fn group_of(&self, subject: Subject) -> Option<&'static str> {
        match subject {
            Subject::Thing(thing) => Some(self[self[thing].group]),
            Subject::Counter(variable) => self.counter(variable).map(|counter| counter.group),
            Subject::Instruction(_) | Subject::Line(_) | Subject::Choice(_) => None,
        }
    }

    pub fn words_of(&self, subject: Subject) -> Cow<'_, str> {
        match subject {
            Subject::Line(line) => self.written(&self[line]),
            Subject::Choice(choice) => self.written(&self[self[choice].line]),
            Subject::Thing(thing) => self[self[thing].name].into(),
            Subject::Counter(variable) => self.counter(variable).map(|it| it.words(self)).unwrap_or_default().into(),
            Subject::Instruction(_) => "".into(),
        }
    }

    fn counter(&self, variable: VarId) -> Option<&Counter> {
        self.counters
            .binary_search_by_key(&variable, |counter| counter.variable)
            .ok()
            .map(|index| &self.counters[index])
    }

    fn counters_of(&self, block: BlockId) -> &[Counter] {
        let rest = &self.counters[self.counters.partition_point(|counter| counter.block < block)..];
        &rest[..rest.partition_point(|counter| counter.block == block)]
    }
}

fn shortened(hash: u32) -> u32 {
    (hash ^ (hash >> 24)) & 0xff_ffff
}

fn excerpt(story: &Compiled, span: Span) -> &str {
    let text = story.sources.text(span);
    &text[..text.floor_char_boundary(LONGEST_EXCERPT)]
}

fn first_line(story: &Compiled, span: Span) -> String {
    folded(excerpt(story, span).lines().next().unwrap_or_default())
}

fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
