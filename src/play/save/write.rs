//! From a state to a save.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::slice;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::counts::{is_passed_by, without_origins};
use super::menus::{menu_at, source_hash};
use super::names::renames_in_force;
use super::once::outline_of_options;
use super::schema::{
    At, Save, SavedBlock, SavedCall, SavedDraft, SavedFrames, SavedLine, SavedMark, SavedOption, SavedOutput,
    SavedPrompt, SavedThing, Site, VERSION, Variables,
};
use super::values::{to_json, to_words};
use crate::machine::{Core, Draft, Frames, Offered, Output, Random, Said};
use crate::play::input::Answer;
use crate::play::state::{Moment, State};
use crate::source::FileId;
use crate::story::{
    Addr, BY_LINE_ID, BlockId, Compiled, KeptId, Landmarks, LineId, NameId, Scope, Subject, ThingId, Typed, Value,
    VarId,
};

/// Gathers the files and the blocks that a save names.
struct Writer<'a> {
    story: &'a Compiled,
    files: BTreeMap<Cow<'a, str>, Cow<'a, [u32]>>,
    blocks: Vec<SavedBlock<'a>>,
    indices: HashMap<BlockId, (usize, &'a Landmarks)>,
    frames: Vec<SavedFrames<'a>>,
    /// The options of one menu share theirs.
    latest_frames: Option<(Option<&'a Frames>, KeptId)>,
}

pub(crate) fn write(story: &Compiled, state: &State) -> String {
    serde_json::to_string(&save_of(story, state)).expect("a save has only string keys")
}

pub(super) fn save_of<'a>(story: &'a Compiled, state: &'a State) -> Save<'a> {
    let (files, blocks, indices, frames) = Default::default();
    let mut writer = Writer { story, files, blocks, indices, frames, latest_frames: None };
    static AT_REST: LazyLock<Core> = LazyLock::new(Core::default);
    let (core, flow) = (&state.core, if state.moment == Moment::Ended { &*AT_REST } else { &state.core });
    Save {
        version: VERSION,
        story: writer.file(FileId(0)).into(),
        sample: (&story.keys().sample).into(),
        language: story.language.as_deref().map(Cow::from),
        at: writer.at(state),
        calls: writer.calls(&flow.calls, &mut flow.kept.iter()),
        options: flow.pending.iter().map(|option| writer.option(option)).collect(),
        withheld: flow.withheld.iter().map(|option| writer.option(option)).collect(),
        threads: flow.threads.iter().map(|(fork, frames)| writer.thread(*fork, frames.as_deref())).collect(),
        output: writer.output(&flow.output),
        skips_to: flow.skips_to.map(|block| writer.path(block)),
        variables: variables(story, core),
        foreign: core.store.others.keys().map(|name| Cow::from(&**name)).collect(),
        cases: (story.typed.iter())
            .filter_map(|Typed { variable, cases }| {
                let (case, _) = cases.iter().find(|(_, value)| *value == core.store.values[*variable])?;
                Some((Cow::from(&*story[*variable].name), case.into()))
            })
            .collect(),
        internal: writer.named(changed(story, core, Scope::Hidden)),
        locals: writer.current_locals(flow),
        things: writer.things(core),
        marks: writer.marks(core),
        stage: state.stage.clone(),
        music: state.music.clone(),
        random: format!("{:x}", state.random.0).into(),
        last_command: state.last_command.as_deref().map(Cow::from),
        recap: state.recap.iter().map(|said| writer.said(said)).collect(),
        renamed: renames_in_force(story).map(|(old, new)| (old.into(), new.into())).collect(),
        derived: story.derived.iter().map(|&name| story[name].into()).collect(),
        forgets_origins: !story.keeps_origins && without_origins(story, core).next().is_some(),
        repeatable: Some(writer.repeatable(core)),
        never: Some(writer.never(core)),
        frames: writer.frames,
        files: writer.files,
        blocks: writer.blocks,
        predates_an_edit: false,
    }
}

/// A save at the block's first menu, or at its start if it has none: for importing another program's save.
pub(crate) fn at_prompt<'a>(
    story: &Compiled,
    block: BlockId,
    variables: impl Iterator<Item = (&'a str, Value)>,
) -> String {
    let mut state = State::new(story, Random::unpredictable());
    variables.for_each(|(name, value)| state.core.store.set(story, name, value));
    let menu = story.ops.within(story.ops_of(block)).find(|&(at, _)| menu_at(story, at).is_some());
    state.moment = menu.map_or(Moment::Starting(block), |(at, _)| Moment::Collecting(at));
    write(story, &state)
}

/// A null is written only where a load would put something else in its place: a starting value, or a setup's.
fn variables<'a>(story: &'a Compiled, core: &'a Core) -> Variables<'a> {
    let values = &core.store.values;
    let setups = story.setups.iter().filter(|setup| values[setup.has_run].is_true());
    let with_first_values =
        story.variables.iter().filter(|(_, it)| it.scope == Scope::Story && it.initial != Value::Null);
    let always = with_first_values.map(|(id, _)| id).chain(setups.flat_map(|setup| setup.sets.iter().copied()));
    let all = always.map(|id| (&*story[id].name, &values[id])).chain(core.store.iter(story));
    all.map(|(name, value)| (name.into(), to_json(value))).collect()
}

/// The variables of the scope that are not as they began. A counter has no name, and is saved as a mark.
fn changed<'a>(story: &'a Compiled, core: &'a Core, scope: Scope) -> impl Iterator<Item = (VarId, &'a Value)> {
    let is_counter = move |id: VarId| scope == Scope::Hidden && story[id].name.starts_with("##");
    core.store
        .values
        .iter()
        .filter(move |&(id, value)| story[id].scope == scope && *value != story[id].initial && !is_counter(id))
}

impl<'a> Writer<'a> {
    fn file(&mut self, file: FileId) -> &'a str {
        let (story, name) = (self.story, &*self.story.sources[file].name);
        let sample = || story.file_keys().samples.get(&file).map_or(&[][..], Vec::as_slice).into();
        self.files.entry(name.into()).or_insert_with(sample);
        name
    }

    fn path(&mut self, block: BlockId) -> String {
        self.file(self.story[block].unit);
        self.story.block_path(block)
    }

    fn site(&mut self, block: BlockId, subject: Subject) -> Site {
        let (index, landmarks) = self.indices.get(&block).copied().unwrap_or_else(|| {
            let (name, landmarks) = (self.path(block), self.story.landmarks(block));
            let first = self.story.blocks_called(&name)[0];
            let entry = *self.indices.entry(first).or_insert_with(|| {
                self.blocks.push(SavedBlock { name, outline: (&*landmarks.outline).into() });
                (self.blocks.len() - 1, landmarks)
            });
            self.indices.insert(block, entry);
            entry
        });
        Site(index, landmarks.index_of(subject))
    }

    fn instruction(&mut self, at: Addr) -> Site {
        self.site(self.story.block_at(at), Subject::Instruction(at))
    }

    fn line(&mut self, line: LineId) -> Site {
        self.site(self.story.block_of_line(line), Subject::Line(line))
    }

    fn at(&mut self, state: &'a State) -> At {
        let core = &state.core;
        match &state.moment {
            Moment::Entering(block) => At::Entering(self.path(*block)),
            Moment::Starting(block) => At::Starting(self.path(*block)),
            Moment::AfterEvent => At::After(self.instruction(Addr(core.next.0 - 1))),
            Moment::BeforeEvent if menu_at(self.story, core.next).is_some() => self.prompt(core.next, core, None),
            Moment::BeforeEvent => At::Before(self.instruction(core.next)),
            &Moment::Collecting(menu) => At::Prompt(SavedPrompt {
                site: self.instruction(menu),
                source: None,
                gathered: core.pending.len(),
                answer: None,
            }),
            Moment::Asking => self.prompt(core.next, core, None),
            Moment::Answered(Answer::Pick(index)) => self.prompt(core.next, core, Some((index + 1).to_string())),
            Moment::Answered(Answer::Typed(text, _) | Answer::Other(text, _)) => {
                self.prompt(core.next, core, Some(text.to_string()))
            }
            Moment::Ended => At::End,
        }
    }

    fn prompt(&mut self, at: Addr, core: &'a Core, answer: Option<String>) -> At {
        let menu = menu_at(self.story, at);
        let is_own = |option: &&Offered| {
            menu.is_some_and(|menu| menu.choices.contains(&option.choice))
                && core.pending.last().is_some_and(|last| last.frames == option.frames)
        };
        let gathered = core.pending.len() - core.pending.iter().rev().take_while(is_own).count();
        let source = menu.map(|menu| source_hash(self.story, menu));
        At::Prompt(SavedPrompt { site: self.instruction(at), source, gathered, answer })
    }

    fn option(&mut self, option: &'a Offered) -> SavedOption<'a> {
        let (story, choice) = (self.story, &self.story[option.choice]);
        let (home, subject) = (story.block_of_line(choice.line), Subject::Choice(option.choice));
        // A copy of a routine shares its lines with the original.
        let block =
            if story.landmarks(home).index_of(subject).is_some() { home } else { story.block_at(choice.target) };
        SavedOption {
            site: self.site(block, subject),
            words: to_words(option.text(story), option.finished.as_deref()),
            frames: choice.keeps.map(|locals| self.frames(option.frames.as_deref(), locals)),
        }
    }

    fn thread(&mut self, fork: Addr, frames: Option<&'a Frames>) -> (Site, Option<usize>) {
        (self.instruction(fork), self.story.effects(fork).keeps.map(|locals| self.frames(frames, locals)))
    }

    fn frames(&mut self, frames: Option<&'a Frames>, locals: KeptId) -> usize {
        if self.latest_frames.replace((frames, locals)) != Some((frames, locals)) {
            let (calls, kept) = frames.map_or((&[][..], &[][..]), |frames| (&frames.calls, &frames.kept));
            let kept = &mut kept.iter();
            let saved = SavedFrames { calls: self.calls(calls, kept), locals: self.locals(Some(locals), kept) };
            self.frames.push(saved);
        }
        self.frames.len() - 1
    }

    fn calls(&mut self, calls: &[Addr], kept: &mut slice::Iter<'_, Value>) -> Vec<SavedCall<'a>> {
        let saved = calls.iter().map(|&call| SavedCall {
            site: self.instruction(call),
            locals: self.locals(self.story.effects(call).keeps, kept),
        });
        saved.collect()
    }

    /// Names the next of the kept values.
    fn locals(&mut self, locals: Option<KeptId>, kept: &mut slice::Iter<'_, Value>) -> Variables<'a> {
        let story = self.story;
        self.named(locals.into_iter().flat_map(|locals| story[locals].iter().copied()).zip(kept))
    }

    /// All those of the block that play is in, so that a load can tell a new one; and any other that has been set.
    fn current_locals(&mut self, core: &Core) -> Variables<'a> {
        let (story, values) = (self.story, &core.store.values);
        let is_under_way = values.len() > 0;
        let own = if is_under_way { &story.landmarks(story.block_at(core.next)).locals[..] } else { &[] };
        self.named(own.iter().map(|&local| (local, &values[local])).chain(changed(story, core, Scope::Local)))
    }

    fn named<'v>(&mut self, values: impl Iterator<Item = (VarId, &'v Value)>) -> Variables<'a> {
        let (story, mut named) = (self.story, Variables::new());
        for (id, value) in values {
            let name = &story[id].name[1..];
            if let Some(file) = name.match_indices('#').find_map(|(end, _)| story.file_called(&name[..end])) {
                self.file(file);
            }
            named.insert(name.into(), to_json(value));
        }
        named
    }

    /// The counts of visits tell where play has been.
    fn repeatable(&mut self, core: &Core) -> Vec<SavedBlock<'a>> {
        let (story, mut saved) = (self.story, Vec::new());
        let counted = changed(story, core, Scope::Hidden).filter_map(|(id, _)| story[id].name.strip_suffix("#visits"));
        let visited = counted.filter_map(|place| story.blocks_called(&place[1..]).first().copied());
        for block in visited.filter(|&block| block != story.start).chain([story.start]) {
            if !self.indices.contains_key(&block)
                && let Some(outline) = outline_of_options(story, block)
            {
                saved.push(SavedBlock { name: self.path(block), outline: outline.into() });
            }
        }
        saved
    }

    /// Of the files that the save has named.
    fn never(&self, core: &Core) -> Vec<Cow<'a, str>> {
        let (story, mut never) = (self.story, Vec::new());
        for tallies in story.tallies.chunk_by(|a, b| a.unit == b.unit) {
            let file = &*story.sources[tallies[0].unit].name;
            if self.files.contains_key(file) {
                let counts_every_block = story.unit(tallies[0].unit).is_some_and(|unit| unit.counts_every_block);
                never.extend(counts_every_block.then_some(file.into()));
                let own = tallies.iter().filter(|tally| !(counts_every_block && tally.is_of_a_block));
                let passed_by = own.filter(|tally| is_passed_by(story, core, tally));
                never.extend(passed_by.filter_map(|tally| story[tally.variable].name.strip_prefix('#')).map(Cow::from));
            }
        }
        never
    }

    fn output(&mut self, output: &'a Output) -> Option<SavedOutput<'a>> {
        let mut draft = |draft: &'a Draft| SavedDraft {
            text: (&draft.text).into(),
            settled: draft.settled,
            tags: (&draft.tags).into(),
            glue: draft.glue,
            site: draft.source.map(|line| self.line(line)),
        };
        (*output != Output::default()).then(|| SavedOutput {
            line: draft(&output.line),
            captures: output.captures.iter().map(draft).collect(),
            functions: output.functions.iter().map(|start| start.map(|start| (start.captures, start.length))).collect(),
        })
    }

    fn said(&mut self, said: &'a Said) -> SavedLine<'a> {
        let view = said.view(self.story);
        SavedLine {
            site: said.line.map(|line| self.line(line)).filter(|site| site.1.is_some()),
            speaker: view.speaker().map(Cow::from),
            words: to_words(view.text(), said.finished.as_deref()),
        }
    }

    fn holders<'p>(&self, pairs: impl IntoIterator<Item = &'p (ThingId, NameId)>) -> Vec<Cow<'a, str>> {
        pairs.into_iter().map(|&(_, holder)| Cow::from(&*self.story[holder])).collect()
    }

    fn things(&mut self, core: &Core) -> Vec<SavedThing<'a>> {
        let story = self.story;
        let things = core.pairs.chunk_by(|a, b| a.0 == b.0).filter(|pairs| story[pairs[0].0].mark.is_none());
        let saved = things.map(|pairs| {
            let thing = &story[pairs[0].0];
            let (kind, name) = (story[thing.group].into(), story[thing.name].into());
            SavedThing { kind, file: self.file(thing.unit).into(), name, holders: self.holders(pairs) }
        });
        saved.collect()
    }

    fn marks(&mut self, core: &Core) -> Vec<SavedMark<'a>> {
        let (story, mut marks) = (self.story, Vec::new());
        let offered = core.pending.iter().flat_map(|option| story[option.choice].spent_by_offering.clone());
        let offered = offered.map(|index| &story.spent_marks[index as usize]);
        let just_spent: HashSet<_> = offered.map(|&pair| core.resolve(story, pair)).collect();
        for pairs in core.pairs.chunk_by(|a, b| a.0 == b.0) {
            let Some(mark) = story[pairs[0].0].mark else { continue };
            let id = story.mark_ids.get(&pairs[0].0).map(|&id| &story[id]);
            marks.push(SavedMark {
                id: id.filter(|id| story.kept_as(story[mark.block].unit, BY_LINE_ID, id).len() == 1).map(Cow::from),
                holders: self.holders(pairs),
                just_spent: self.holders(pairs.iter().filter(|pair| just_spent.contains(pair))),
                ..self.mark(mark.block, Subject::Thing(pairs[0].0))
            });
        }
        for counter in &story.counters {
            let value = &core.store.values[counter.variable];
            if *value != story[counter.variable].initial {
                let mark = self.mark(counter.block, Subject::Counter(counter.variable));
                let used = match (&story[counter.variable].initial, value) {
                    (Value::List(all), Value::List(left)) => {
                        let used = all.members().iter().filter(|item| !left.members().contains(item));
                        used.map(|item| item.name().to_owned()).collect()
                    }
                    _ => Vec::new(),
                };
                marks.push(SavedMark { count: Some(to_json(value)), used, ..mark });
            }
        }
        marks
    }

    fn mark(&mut self, block: BlockId, subject: Subject) -> SavedMark<'a> {
        let story = self.story;
        let (kind, words) = (story.group_of(subject).unwrap_or_default(), story.words_of(subject));
        let recurs = story.kept_as(story[block].unit, kind, &words).len() > 1;
        SavedMark::new(kind.into(), self.site(block, subject), words, recurs)
    }
}
