//! Knots, stitches and functions, each as a block.
//!
//! A flow with `ref` parameters is lowered once more for each set of global variables that it is given, so that
//! every instruction names the variable that it changes.

use foldhash::HashMap;

use super::weave::Exit;
use super::{Doors, Flow, Lowering};
use crate::formats::ink::syntax::{Part, PlaceId, PlaceKind, Statement, TOP};
use crate::story::{BlockId, BlockKind, Signature, VarId};

/// Of all copies together. A few functions that hand their `ref`s on in every order could need millions.
const MOST_COPIED_INSTRUCTIONS: usize = 2_000_000;

/// For each parameter, the global variable that it stands for, if any.
pub(super) type Bindings = Vec<Option<VarId>>;

#[derive(Default)]
pub(super) struct Copies {
    doors: HashMap<(PlaceId, Bindings), Doors>,
    to_lower: Vec<(PlaceId, Bindings, Doors)>,
}

impl Lowering<'_> {
    pub(super) fn flows(&mut self) {
        let mut blocks = vec![BlockId::default(); self.places.len()];
        for flow in &self.script.flows {
            blocks[flow.place] = self.original(flow.place);
        }
        self.note_names(&blocks);
        let originals = self.builder.story.ops.len();
        while let Some((place, bindings, doors)) = self.copies.to_lower.pop() {
            if self.builder.story.ops.len() - originals > MOST_COPIED_INSTRUCTIONS {
                let message = "This is given too many different variables by `ref`.";
                return self.error(self.script.places[place].name, message, "Have it return a value instead.");
            }
            self.copy_of(place, blocks[place], &bindings, doors);
        }
        self.dispatchers();
        self.count_turns();
    }

    pub(super) fn doors(&mut self, place: PlaceId) -> Doors {
        match self.script.places[place].kind {
            PlaceKind::Label => [self.builder.label(); 3],
            _ => [(); 3].map(|()| self.builder.label()),
        }
    }

    /// Those of the flow's copy for these variables.
    pub(super) fn doors_for(&mut self, place: PlaceId, bindings: Bindings) -> Doors {
        if bindings.iter().all(Option::is_none) {
            return self.places[place].doors;
        }
        let key = (place, bindings);
        if let Some(&doors) = self.copies.doors.get(&key) {
            return doors;
        }
        let doors = self.doors(place);
        self.copies.to_lower.push((place, key.1.clone(), doors));
        self.copies.doors.insert(key, doors);
        doors
    }

    fn original(&mut self, place: PlaceId) -> BlockId {
        let written = &self.script.places[place];
        let name = if written.parent == TOP { self.text(written.name) } else { &self.survey.names.path_of(place) };
        let block = self.builder.block(name, written.name, BlockKind::Passage);
        // Two places of one name are already an error.
        if place != TOP {
            _ = self.builder.name_block(name, block);
        }
        let signature = Signature {
            parameters: self.locals[written.parameters.clone()].iter().map(|local| local.slot).collect(),
            is_function: written.kind == PlaceKind::Function,
            result: self.places[place].result,
            visits: self.places[place].visits,
            tags: self.heading_tags(self.survey.places[place].body),
        };
        self.builder.story.signatures.insert(block, signature);
        self.body(place, block, self.places[place].doors);
        block
    }

    fn copy_of(&mut self, place: PlaceId, original: BlockId, bindings: &Bindings, doors: Doors) {
        let written = &self.script.places[place];
        let names = bindings.iter().map(|bound| bound.map_or("_", |variable| &self.builder.story[variable].name));
        let name = format!("{}({})", self.survey.names.path_of(place), names.collect::<Vec<_>>().join(", "));
        let block = self.builder.block(&name, written.name, BlockKind::Hidden);
        self.builder.story.blocks[block].original = Some(original);

        let is_own_label = |label: &PlaceId| self.script.flow_of(*label) == place;
        let labels: Vec<_> = (place + 1..self.places.len()).take_while(is_own_label).collect();
        let originals: Vec<_> = labels.iter().map(|&label| self.places[label].doors).collect();
        for &label in &labels {
            self.places[label].doors = self.doors(label);
        }
        for (local, bound) in self.locals[written.parameters.clone()].iter_mut().zip(bindings) {
            local.variable = bound.unwrap_or(local.slot);
        }
        self.body(place, block, doors);
        for local in &mut self.locals[written.parameters.clone()] {
            local.variable = local.slot;
        }
        for (label, doors) in labels.into_iter().zip(originals) {
            self.places[label].doors = doors;
        }
    }

    fn body(&mut self, place: PlaceId, block: BlockId, [inside, from_its_knot, from_outside]: Doors) {
        let (written, body) = (&self.script.places[place], self.survey.places[place].body);
        let slots = self.slots_of(place);
        let takes_references = self.script.locals[written.parameters.clone()].iter().any(|local| local.by_reference);
        self.flow = Flow {
            place,
            block,
            locals: self.builder.story.kept.push(slots.into()),
            last: written.name,
            shares_lines: takes_references,
            takes_references,
            ..Flow::default()
        };
        self.open(from_outside);
        self.count(written.parent);
        self.open(from_its_knot);
        self.count(place);
        self.open(inside);

        let first_stitch = self.script.places.get(place + 1).filter(|next| next.parent == place);
        if written.kind == PlaceKind::Function {
            self.function(body);
        } else if body.is_empty() && first_stitch.is_some_and(|stitch| stitch.parameters.is_empty()) {
            self.go_on_at(self.places[place + 1].doors[1]);
        } else {
            self.weave(body, if place == TOP { Exit::Done } else { Exit::Stop }, None);
        }
        self.settle_what_calls_keep();
    }

    /// The flow's parameters and temporaries.
    fn slots_of(&self, place: PlaceId) -> Vec<VarId> {
        let own = self.survey.places[place].locals.iter().map(|&local| self.locals[local]);
        let mut slots: Vec<_> = own.filter(|local| local.variable == local.slot).map(|local| local.slot).collect();
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// The tags that stand before anything else.
    fn heading_tags(&self, body: &[Statement]) -> Vec<String> {
        let tags = body.iter().filter(|statement| !statement.is_inert()).map_while(|statement| match statement {
            Statement::Line(_, content) if matches!(content.first(), Some(Part::Tag)) => self.constant_tags(content),
            Statement::Include(include) => Some(self.heading_tags(&self.script.includes[*include].body)),
            _ => None,
        });
        let joined = tags.reduce(|mut all, later| {
            all.extend(later);
            all
        });
        joined.unwrap_or_default()
    }
}
