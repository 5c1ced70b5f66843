//! Shares the nodes out among panels, gives each a cell or a layer, and picks the links that are drawn.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::DfsPostOrder;

use super::Pair;
use crate::map::{Kind, Link, Map, Mark};

/// The eye loses a line that passes more layers than this.
const LONGEST_WIRE: usize = 5;
/// A line that leads back crosses more than one that leads on.
const LONGEST_WIRE_BACK: usize = 3;
/// A deeper graph is cut into parts that stand side by side.
const DEEPEST_PANEL: usize = 18;
/// How far a cut may move to sever fewer links.
const CUT_LEEWAY: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Floor,
    Layers,
}

/// What one panel holds.
pub(super) struct Group {
    pub sort: Sort,
    pub title: Option<String>,
    pub nodes: Vec<usize>,
    pub pairs: Vec<Pair>,
}

pub(super) struct Plan {
    pub groups: Vec<Group>,
    pub group_of: Vec<usize>,
    /// Each node's place in its group's list.
    pub slot: Vec<usize>,
    /// A room's column and row, or 0 and a block's layer.
    pub cell: Vec<[usize; 2]>,
    pub is_drawn: Vec<bool>,
}

impl Plan {
    pub fn new(map: &Map) -> Self {
        let count = map.nodes.len();
        let (group_of, slot, cell) = (vec![0; count], vec![0; count], vec![[0; 2]; count]);
        let mut plan = Self { groups: Vec::new(), group_of, slot, cell, is_drawn: vec![false; map.links.len()] };
        plan.floors(map);
        plan.stretches(map);
        // The start's panel is read first, and scraps fill what room is left.
        let has_start = |group: &Group| group.nodes.iter().any(|&node| map.nodes[node].marks.contains(&Mark::Start));
        plan.groups.sort_by_cached_key(|group| match group.title {
            _ if has_start(group) => (0, 0),
            Some(_) => (1, 0),
            None => (2, usize::MAX - group.nodes.iter().map(|&node| plan.cell[node][1]).max().unwrap_or(0)),
        });
        for (index, group) in plan.groups.iter().enumerate() {
            for (slot, &node) in group.nodes.iter().enumerate() {
                (plan.group_of[node], plan.slot[node]) = (index, slot);
            }
        }
        plan.pick_wires(map);
        plan
    }

    fn floors(&mut self, map: &Map) {
        let mut floors: BTreeMap<_, Vec<(usize, [i64; 3])>> = BTreeMap::new();
        for (index, node) in map.nodes.iter().enumerate() {
            if let Some(position) = node.position {
                floors.entry((node.file, std::cmp::Reverse(position[2]))).or_default().push((index, position));
            }
        }
        for ((file, level), rooms) in floors {
            for axis in 0..2 {
                let mut used: Vec<i64> = rooms.iter().map(|(_, position)| position[axis]).collect();
                used.sort_unstable();
                used.dedup();
                for (node, position) in &rooms {
                    let lower = used.partition_point(|&other| other < position[axis]);
                    // North is up.
                    self.cell[*node][axis] = if axis == 0 { lower } else { used.len() - 1 - lower };
                }
            }
            let title = Some(format!("{}, floor {}", map.files[file], level.0));
            let nodes = rooms.into_iter().map(|(node, _)| node).collect();
            self.groups.push(Group { sort: Sort::Floor, title, nodes, pairs: Vec::new() });
        }
    }

    /// Layers the blocks that have no coordinates.
    fn stretches(&mut self, map: &Map) {
        let is_free = |node: usize| map.nodes[node].position.is_none();
        let links = map.links.iter().filter(|link| link.from != link.to && is_free(link.from) && is_free(link.to));
        let links: Vec<&Link> = links.collect();
        let order = reading_order(map, &links);
        let layer = layers(map, &order, &links);
        let mut joined = UnionFind::new(map.nodes.len());
        links.iter().for_each(|link| _ = joined.union(link.from, link.to));

        let (mut numbers, mut wholes) = (HashMap::default(), Vec::<(Vec<usize>, Vec<[usize; 2]>)>::new());
        for node in order.into_iter().filter(|&node| is_free(node)) {
            let number = *numbers.entry(joined.find_mut(node)).or_insert(wholes.len());
            wholes.resize_with(wholes.len().max(number + 1), Default::default);
            wholes[number].0.push(node);
        }
        for link in links {
            wholes[numbers[&joined.find_mut(link.from)]].1.push([layer[link.from], layer[link.to]]);
        }
        let mut parts_so_far = 0;
        for (nodes, spans) in wholes {
            let depth = nodes.iter().map(|&node| layer[node] + 1).max().unwrap_or(1);
            let (tops, first) = (cuts(nodes.len(), depth, &spans), self.groups.len());
            for _ in &tops {
                parts_so_far += usize::from(tops.len() > 1);
                let title = (tops.len() > 1).then(|| format!("Part {parts_so_far}"));
                self.groups.push(Group { sort: Sort::Layers, title, nodes: Vec::new(), pairs: Vec::new() });
            }
            for node in nodes {
                let part = tops.partition_point(|&top| top <= layer[node]) - 1;
                self.cell[node] = [0, layer[node] - tops[part]];
                self.groups[first + part].nodes.push(node);
            }
        }
    }

    fn pick_wires(&mut self, map: &Map) {
        let mut unanswered = HashMap::<_, usize>::default();
        for (index, link) in map.links.iter().enumerate() {
            if link.from == link.to || self.group_of[link.from] != self.group_of[link.to] {
                continue;
            }
            let (group, from, to) =
                (&mut self.groups[self.group_of[link.from]], self.cell[link.from], self.cell[link.to]);
            let reach = match group.sort {
                Sort::Floor => 1,
                Sort::Layers if from[1] < to[1] => LONGEST_WIRE,
                Sort::Layers => LONGEST_WIRE_BACK,
            };
            if let Some(pair) = unanswered.remove(&(link.to, link.from, link.kind)) {
                group.pairs[pair].back = Some(index);
            } else if from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1])) <= reach {
                if matches!(link.kind, Kind::Plain | Kind::Dead) {
                    unanswered.insert((link.from, link.to, link.kind), group.pairs.len());
                }
                group.pairs.push(Pair { link: index, back: None });
            } else {
                continue;
            }
            self.is_drawn[index] = true;
        }
    }
}

/// All nodes, each after those that lead to it, as far as loops allow. Rooms come by their distance from the first.
fn reading_order(map: &Map, links: &[&Link]) -> Vec<usize> {
    let count = map.nodes.len();
    let (mut graph, mut onward) = (DiGraph::<(), ()>::new(), vec![Vec::new(); count]);
    (0..count).for_each(|_| _ = graph.add_node(()));
    let mut is_linked = vec![false; count];
    for link in links {
        graph.add_edge(NodeIndex::new(link.from), NodeIndex::new(link.to), ());
        onward[link.from].push(link.to);
        is_linked[link.to] = true;
    }
    let mut roots: Vec<usize> = (0..count).collect();
    roots.sort_by_key(|&node| (!map.nodes[node].marks.contains(&Mark::Start), is_linked[node]));

    let (mut search, mut finished, mut clock) = (DfsPostOrder::empty(&graph), vec![0; count], 0);
    for &root in &roots {
        search.move_to(NodeIndex::new(root));
        while let Some(node) = search.next(&graph) {
            clock += 1;
            finished[node.index()] = clock;
        }
    }
    let must_precede =
        |from: usize, to: usize| finished[from] > finished[to] && !(map.nodes[from].is_room && map.nodes[to].is_room);
    let mut awaited = vec![0; count];
    links.iter().filter(|link| must_precede(link.from, link.to)).for_each(|link| awaited[link.to] += 1);

    let (mut order, mut is_queued) = (Vec::with_capacity(count), vec![false; count]);
    for root in roots {
        let mut queue = VecDeque::new();
        if awaited[root] == 0 && !std::mem::replace(&mut is_queued[root], true) {
            queue.push_back(root);
        }
        while let Some(node) = queue.pop_front() {
            order.push(node);
            for &next in &onward[node] {
                awaited[next] -= i32::from(must_precede(node, next));
                if awaited[next] == 0 && !std::mem::replace(&mut is_queued[next], true) {
                    queue.push_back(next);
                }
            }
        }
    }
    order
}

/// Each node's layer. No link stays within one.
fn layers(map: &Map, order: &[usize], links: &[&Link]) -> Vec<usize> {
    let mut position = vec![0; order.len()];
    order.iter().enumerate().for_each(|(index, &node)| position[node] = index);
    let mut later = vec![Vec::new(); order.len()];
    for &&Link { from, to, .. } in links {
        if position[from] < position[to] { later[from].push(to) } else { later[to].push(from) }
    }
    let mut layer = vec![0; order.len()];
    for &node in order {
        later[node].iter().for_each(|&next| layer[next] = layer[next].max(layer[node] + 1));
    }
    // What play does not come to stands just above what it leads to.
    for &node in order.iter().rev() {
        if layer[node] == 0 || map.nodes[node].marks.contains(&Mark::Unseen) {
            layer[node] = later[node].iter().map(|&next| layer[next] - 1).min().unwrap_or(layer[node]);
        }
    }
    layer
}

/// The first layer of each part, so that the parts together are about square.
fn cuts(nodes: usize, depth: usize, spans: &[[usize; 2]]) -> Vec<usize> {
    let breadth = 2.0 * nodes as f32 / depth as f32 + 1.5;
    let parts = if depth > DEEPEST_PANEL { (depth as f32 / breadth).sqrt().round().max(1.0) as usize } else { 1 };
    let mut severed = vec![0; depth];
    for &[from, to] in spans.iter().filter(|[from, to]| from.abs_diff(*to) <= LONGEST_WIRE) {
        severed[from.min(to) + 1..=from.max(to)].iter_mut().for_each(|count| *count += 1);
    }
    let best_near = |even: usize| {
        let near = even.saturating_sub(CUT_LEEWAY).max(1)..(even + CUT_LEEWAY + 1).min(depth);
        near.min_by_key(|&top| (severed[top], top.abs_diff(even))).unwrap_or(even)
    };
    let mut tops: Vec<usize> = [0].into_iter().chain((1..parts).map(|part| best_near(part * depth / parts))).collect();
    tops.sort_unstable();
    tops.dedup();
    tops
}
