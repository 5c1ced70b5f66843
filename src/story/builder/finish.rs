//! What can be settled only once every file is compiled: links, labels, and warnings that depend on other files.

use foldhash::HashMap;

use super::{Builder, UNPLACED};
use crate::source::{Fault, FileId, Severity};
use crate::story::{Access, Addr, BlockKind, Compiled, Cue, Id, Link, LinkId, Op, Value, VarId};

impl Builder {
    /// Resolves links and labels. The story may be played only if none of its `warnings` is an error.
    pub fn finish(mut self) -> Compiled {
        self.close_rules();
        self.resolve_links();
        self.settle_undeclared();
        if !self.unless_linked.is_empty() {
            let linked: foldhash::HashSet<_> = self.story.links.0.iter().filter_map(|link| link.block).collect();
            let unlinked = self.unless_linked.drain(..).filter(|(block, _)| !linked.contains(block));
            unlinked.for_each(|(_, fault)| self.faults.push(fault));
        }
        let Builder { mut story, faults, labels, skips, .. } = self;
        story.for_each_addr(|addr| *addr = labels.get(addr.index()).copied().unwrap_or(UNPLACED));
        for (addr, link) in skips {
            story.ops[addr] = Op::SkipsTo(story[link].block);
        }
        debug_assert!(faults.has_errors() || story.all_placed(), "a label was never placed");
        for paths in [&mut story.pictures, &mut story.sounds] {
            paths.sort();
            paths.dedup();
        }
        story.warnings = faults.into_diagnostics(&story.sources);
        story
    }

    fn settle_undeclared(&mut self) {
        if self.undeclared.is_empty() {
            return;
        }
        // The first and the last unit that set each variable, counted from 1.
        let mut setters = HashMap::<VarId, [usize; 2]>::default();
        for (index, mention) in self.story.mentions.iter().enumerate().filter(|(_, it)| it.access != Access::Read) {
            let unit = self.first_mentions.partition_point(|&first| first <= index);
            setters.entry(mention.variable).or_insert([unit; 2])[1] = unit;
        }
        for (variable, initial, warning, unit) in std::mem::take(&mut self.undeclared) {
            if setters.get(&variable).is_none_or(|&setters| setters == [unit; 2]) {
                if self.story[variable].initial == Value::Null {
                    self.story.variables[variable].initial = initial;
                }
                self.report(warning);
            }
        }
    }

    fn resolve_links(&mut self) {
        let files: HashMap<&str, FileId> = self.story.sources.0.iter().map(|file| (&*file.name, file.id)).collect();
        let unit_of = |link: &Link| {
            self.story.unit(link.file.as_ref().map_or(Some(link.from), |file| files.get(&**file).copied())?)
        };
        // A file that could not be compiled has its own errors, and links into it would only echo them.
        let find = |link: &Link| match unit_of(link) {
            Some(unit) => (unit.block(&self.story[link.name]), unit.start.is_none()),
            None => (None, false),
        };
        let found: Vec<_> = self.story.links.0.iter().map(find).collect();
        let mut opened = false;
        for (index, (block, echo)) in found.into_iter().enumerate() {
            let id = LinkId::new(index);
            self.story.links[id].block = block;
            let Link { label, span, .. } = self.story[id];
            if let Some(block) = block {
                let to = if self.story[id].file.is_some() { self.story[block].entry } else { self.story[block].start };
                self.labels[label.index()] = self.labels[to.index()];
                continue;
            }
            if !opened {
                opened = true;
                self.block("(broken links)", span, BlockKind::Hidden);
            }
            self.at = span;
            self.place(label);
            self.emit(Op::Broken(id));
            self.story.links[id].is_in_a_flood = self.faults.is_full_of(Fault::BROKEN_LINK);
            if !echo {
                let fault = match self.story[id].is_in_a_flood {
                    true => Fault::error(span, "").code(Fault::BROKEN_LINK),
                    false => self.story.broken_link(&self.story[id]),
                };
                self.report(Fault { severity: Severity::Warning, ..fault });
            }
        }
    }
}

impl Compiled {
    fn all_placed(&mut self) -> bool {
        let (mut placed, end) = (true, self.ops.next_id());
        self.for_each_addr(|addr| placed &= *addr <= end);
        placed
    }

    fn for_each_addr(&mut self, mut visit: impl FnMut(&mut Addr)) {
        self.ops.0.iter_mut().filter_map(Op::target_mut).for_each(&mut visit);
        for cue in &mut self.cues.0 {
            if let Cue::WaitWhile { test, .. } = cue {
                visit(test);
            }
        }
        self.host_calls.0.iter_mut().filter_map(|call| call.unbound.as_mut()).for_each(&mut visit);
        for commands in &mut self.commands.0 {
            commands.phrases.iter_mut().for_each(|phrase| visit(&mut phrase.target));
            commands.again.iter_mut().for_each(|(_, none)| visit(none));
            visit(&mut commands.otherwise);
        }
        self.menus
            .0
            .iter_mut()
            .flat_map(|menu| menu.otherwise.iter_mut().chain([&mut menu.collect]))
            .for_each(&mut visit);
        self.blocks.0.iter_mut().flat_map(|block| [&mut block.start, &mut block.entry]).for_each(&mut visit);
        self.switches.0.iter_mut().flat_map(|table| table.values_mut()).for_each(&mut visit);
        self.choices.0.iter_mut().for_each(|choice| visit(&mut choice.target));
        self.ways.iter_mut().for_each(|way| visit(&mut way.to));
        self.links.0.iter_mut().for_each(|link| visit(&mut link.label));
    }
}
