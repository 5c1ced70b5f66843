//! A random story whose every part has an identity, with a plain player of its own. Texts recur on purpose.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use raconte::{Compiler, Story};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Intfic,
    Scenario,
    Yack,
    Scenes,
    Ink,
    Yarn,
}

const FORMATS: [Format; 6] =
    [Format::Intfic, Format::Scenario, Format::Yack, Format::Scenes, Format::Ink, Format::Yarn];

#[derive(Clone, Debug)]
pub struct Script {
    pub format: Format,
    pub file: String,
    pub variable: String,
    /// Play starts at the first. The last is the one that detours lead to, and nothing else does.
    pub blocks: Vec<Block>,
    /// Old and new names, for `raconte.toml`.
    pub renamed: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub id: usize,
    /// The line that it shows: for a menu the question, and for a detour what follows it.
    pub text: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Line,
    Once,
    /// Ends in "1", then in "2", and from then on in "3".
    Sequence,
    Detour,
    /// Asked only with at least so many coins.
    Menu(i64, Vec<Choice>),
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub id: usize,
    pub text: String,
    pub target: Option<usize>,
    pub price: i64,
    pub once: bool,
}

/// No edit touches this line, so the story stays itself.
const TITLE: &str = "A story that was made for a test.";
pub const MOST_COINS: i64 = 3;

impl Format {
    pub fn has_marks(self) -> bool {
        matches!(self, Format::Yack | Format::Ink | Format::Yarn)
    }

    pub fn has_several_menus(self) -> bool {
        !matches!(self, Format::Intfic | Format::Scenario)
    }

    /// Whether an option with no target goes on below its menu. If not, it leads to the title, which ends the story.
    fn goes_on(self) -> bool {
        matches!(self, Format::Scenes | Format::Ink | Format::Yarn)
    }

    fn has_detours(self) -> bool {
        matches!(self, Format::Ink | Format::Yarn)
    }
}

/// Words that no other id has, and that read like no other's.
pub fn words(id: usize) -> String {
    format!("Part{id} says{id} that{id} now{id}")
}

pub fn script() -> impl Strategy<Value = Script> {
    let text = |common: &'static [&'static str]| prop::option::of(prop::sample::select(common));
    let choice = (text(&["Yes", "No"]), prop::option::weighted(0.6, 0..3usize), 0..8i64, any::<bool>());
    let step = (0..8u8, text(&["Well?", "And?"]), 0..MOST_COINS, prop::collection::vec(choice, 1..4));
    let blocks = prop::collection::vec(prop::collection::vec(step, 1..6), 2..5);
    (prop::sample::select(&FORMATS[..]), blocks).prop_map(|(format, blocks)| {
        let (count, mut ids) = (blocks.len(), 0..);
        let mut named = |text: Option<&str>| ids.next().map(|id| (id, text.map_or(words(id), str::to_owned))).unwrap();
        let blocks = blocks.into_iter().enumerate().map(|(number, steps)| {
            let (last, is_aside) = (steps.len() - 1, number == count - 1);
            let steps = steps.into_iter().enumerate().map(|(index, (kind, text, fare, choices))| {
                let goes_on = format.goes_on();
                let mut menu = || {
                    let choices = choices.iter().enumerate().map(|(rank, &(text, target, price, once))| {
                        let (id, text) = named(text);
                        let target = if index < last || rank > 0 { target } else { target.or(Some(0)) };
                        Choice {
                            id,
                            text,
                            target: target.map(|target| target % (count - 1)).filter(|_| !(is_aside && goes_on)),
                            price: if rank > 0 && price <= MOST_COINS && format != Format::Scenario {
                                price
                            } else {
                                0
                            },
                            once: once && rank > 0 && format.has_marks(),
                        }
                    });
                    Kind::Menu(if format == Format::Yack && index < last { fare + 1 } else { 0 }, choices.collect())
                };
                let kind = match kind {
                    _ if index == last => menu(),
                    0..3 if format.has_several_menus() => menu(),
                    3 | 4 if format.has_marks() => Kind::Once,
                    5 if format == Format::Ink => Kind::Sequence,
                    6 if format.has_detours() && !is_aside => Kind::Detour,
                    _ => Kind::Line,
                };
                let (id, text) = named(text);
                Step { id, text, kind }
            });
            Block { name: format!("b{number}"), steps: steps.collect() }
        });
        let extension = ["intfic", "scenario", "yack", "xml", "ink", "yarn"][format as usize];
        Script {
            format,
            file: format!("a.{extension}"),
            variable: "coins".into(),
            blocks: blocks.collect(),
            renamed: Vec::new(),
        }
    })
}

/// Where a player is, by identities.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Player {
    /// The pending menu, unless the story has ended.
    pub menu: Option<usize>,
    pub detour: Option<usize>,
    /// How often each once-line, sequence and once-option was used.
    pub used: BTreeMap<usize, usize>,
    pub coins: i64,
}

impl Script {
    /// The block and the index of a step.
    pub fn find(&self, id: usize) -> Option<(usize, usize)> {
        let index_in = |block: &Block| block.steps.iter().position(|step| step.id == id);
        self.blocks.iter().enumerate().find_map(|(number, block)| Some((number, index_in(block)?)))
    }

    pub fn step(&self, id: usize) -> Option<&Step> {
        self.find(id).map(|(block, index)| &self.blocks[block].steps[index])
    }

    pub fn options(&self, player: &Player) -> Vec<&Choice> {
        let Some(Kind::Menu(_, choices)) = player.menu.and_then(|id| self.step(id)).map(|step| &step.kind) else {
            return Vec::new();
        };
        choices.iter().filter(|choice| choice.price <= player.coins && !player.used.contains_key(&choice.id)).collect()
    }

    pub fn prompt(&self, player: &Player) -> Vec<String> {
        let numbered =
            self.options(player).into_iter().zip(1..).map(|(choice, number)| format!("{number}) {}", choice.text));
        if player.menu.is_some() { numbered.collect() } else { vec!["[end]".into()] }
    }

    /// What is shown from the block's start to the next prompt.
    pub fn enter(&self, player: &mut Player, block: usize) -> Vec<String> {
        player.coins = if self.format == Format::Scenario { 0 } else { MOST_COINS.min(player.coins + 1) };
        self.run(player, block, 0)
    }

    pub fn choose(&self, player: &mut Player, index: usize) -> Vec<String> {
        let (choice, (block, step)) = (self.options(player)[index], self.find(player.menu.unwrap()).unwrap());
        player.used.extend(choice.once.then_some((choice.id, 1)));
        match choice.target {
            Some(target) => self.enter(player, target),
            None if self.format.goes_on() => self.run(player, block, step + 1),
            None => {
                player.menu = None;
                vec![TITLE.into(), "[end]".into()]
            }
        }
    }

    fn run(&self, player: &mut Player, block: usize, from: usize) -> Vec<String> {
        let mut shown = Vec::new();
        for Step { id, text, kind } in &self.blocks[block].steps[from..] {
            match kind {
                Kind::Line => shown.push(text.clone()),
                Kind::Once => shown.extend(player.used.insert(*id, 1).is_none().then(|| text.clone())),
                Kind::Sequence => {
                    let count = player.used.entry(*id).and_modify(|count| *count = 3.min(*count + 1)).or_insert(1);
                    shown.push(format!("{text} {count}"));
                }
                Kind::Detour => {
                    player.detour = Some(*id);
                    return [shown, self.enter(player, self.blocks.len() - 1)].concat();
                }
                Kind::Menu(fare, _) if *fare > player.coins => {}
                Kind::Menu(..) => {
                    player.menu = Some(*id);
                    return [shown, vec![text.clone()], self.prompt(player)].concat();
                }
            }
        }
        player.menu = None;
        let Some((block, index)) = player.detour.take().and_then(|id| self.find(id)) else {
            return [shown, self.prompt(player)].concat();
        };
        [shown, vec![self.blocks[block].steps[index].text.clone()], self.run(player, block, index + 1)].concat()
    }

    /// The blocks that just one option leads to.
    pub fn led_to_once(&self) -> BTreeSet<usize> {
        let menus = self.blocks.iter().flat_map(|block| &block.steps);
        let choices = menus.flat_map(|step| if let Kind::Menu(_, choices) = &step.kind { &choices[..] } else { &[] });
        let targets: Vec<usize> = choices.filter_map(|choice| choice.target).collect();
        targets.iter().copied().filter(|target| targets.iter().filter(|&other| other == target).count() == 1).collect()
    }

    pub fn compile(&self) -> Story {
        let renamed: String = self.renamed.iter().map(|(old, new)| format!("{old:?} = {new:?}\n")).collect();
        let start = &self.blocks[0].name;
        let files = BTreeMap::from([
            (&*self.file, self.source()),
            ("raconte.toml", format!("[game]\nstarts = [{start:?}]\n[renamed]\n{renamed}")),
        ]);
        Compiler::new(&files).file(&self.file).compile().unwrap_or_else(|error| panic!("{error}\n{}", self.source()))
    }

    pub fn source(&self) -> String {
        let (coins, first) = (&self.variable, &self.blocks[0].name);
        let blocks: String = (0..self.blocks.len()).map(|block| self.block(block) + "\n").collect();
        match self.format {
            Format::Intfic => format!("{blocks}:- title\n{TITLE}"),
            Format::Scenario => format!("{blocks}title:\n {TITLE}"),
            Format::Yack => format!(":init\n!{coins} = 0\n{blocks}:title\nada: \"{TITLE}\""),
            Format::Scenes => format!(
                "<Scene name='s'>\n{blocks}<Narrative name='title'><Snippet>{TITLE}</Snippet></Narrative></Scene>"
            ),
            Format::Ink => format!("VAR {coins} = 0\n-> {first}\n{blocks}== title\n{TITLE}\n-> END"),
            Format::Yarn => format!("{blocks}title: title\n---\n<<declare ${coins} = 0>>\n{TITLE}\n===\n"),
        }
    }

    fn block(&self, number: usize) -> String {
        let (Block { name, steps }, coins) = (&self.blocks[number], &self.variable);
        let steps: String = steps.iter().map(|step| self.write(step) + "\n").collect();
        match self.format {
            Format::Intfic => format!(":- {name}\n#- {coins} < {MOST_COINS} => +- {coins} + 1\n{steps}"),
            Format::Scenario => format!("{name}:\n{steps}"),
            Format::Yack => format!(":{name}\nparrot NO\n!{coins} += 1 [{coins} < {MOST_COINS}]\n{steps}-> exit"),
            Format::Scenes => {
                let earn = format!("userdata.{coins} = math.min((userdata.{coins} or 0) + 1, {MOST_COINS})");
                format!("<Narrative name='{name}'><Func>{earn}</Func>\n{steps}</Narrative>")
            }
            Format::Ink => {
                let end = if number + 1 == self.blocks.len() { "->->" } else { "-> END" };
                format!("== {name}\n~ {coins} = MIN({coins} + 1, {MOST_COINS})\n{steps}{end}")
            }
            Format::Yarn => {
                format!(
                    "title: {name}\n---\n<<if ${coins} < {MOST_COINS}>>\n<<set ${coins} += 1>>\n<<endif>>\n{steps}==="
                )
            }
        }
    }

    fn write(&self, Step { text, kind, .. }: &Step) -> String {
        let (format, coins, aside) = (self.format, &self.variable, &self.blocks[self.blocks.len() - 1].name);
        let line = match format {
            Format::Intfic | Format::Ink | Format::Yarn => text.clone(),
            Format::Scenario => format!(" {text}"),
            Format::Yack => format!("ada: \"{text}\""),
            Format::Scenes => format!("<Snippet>{text}</Snippet>"),
        };
        let (fare, choices) = match (kind, format) {
            (Kind::Line, _) => return line,
            (Kind::Once, Format::Ink) => return format!("{{!{text}}}"),
            (Kind::Once, Format::Yarn) => return format!("{text} <<once>>"),
            (Kind::Once, _) => return format!("{line} [once]"),
            (Kind::Sequence, _) => return format!("{{{text} 1|{text} 2|{text} 3}}"),
            (Kind::Detour, Format::Ink) => return format!("-> {aside} ->\n{line}"),
            (Kind::Detour, _) => return format!("<<detour {aside}>>\n{line}"),
            (Kind::Menu(fare, choices), _) => (fare, choices),
        };
        let options: Vec<String> = choices.iter().zip(1..).map(|(choice, slot)| self.option(choice, slot)).collect();
        let options = options.join("\n");
        match format {
            Format::Scenario => {
                let list = |item: &dyn Fn(&Choice) -> String| choices.iter().map(item).collect::<Vec<_>>().join(",");
                let targets = list(&|choice| self.target(choice.target).unwrap().to_owned());
                format!("{line}\n{},\n-> {targets}", list(&|choice| choice.text.clone()))
            }
            Format::Yack if *fare > 0 => format!("if [{coins} >= {fare}]\n{line}\n{options}\nendif"),
            Format::Scenes => format!("{line}<Choice>{options}</Choice>"),
            Format::Ink => format!("{line}\n{options}\n-"),
            Format::Intfic | Format::Yack | Format::Yarn => format!("{line}\n{options}"),
        }
    }

    fn target(&self, target: Option<usize>) -> Option<&str> {
        target.map(|target| &*self.blocks[target].name).or((!self.format.goes_on()).then_some("title"))
    }

    fn option(&self, Choice { text, target, price, once, .. }: &Choice, slot: usize) -> String {
        let (coins, target) = (&self.variable, self.target(*target));
        let priced = |text: String| if *price > 0 { text } else { String::new() };
        let to = |before: &str, after: &str| target.map(|name| format!("{before}{name}{after}")).unwrap_or_default();
        match self.format {
            Format::Scenario => String::new(),
            Format::Intfic => format!("*- {}{text}{}", priced(format!("#- {coins} >= {price} => ")), to(" -> ", "")),
            Format::Yack => {
                let (price, once) = (priced(format!(" [{coins} >= {price}]")), if *once { " [once]" } else { "" });
                format!("{slot} \"{text}\"{}{price}{once}", to(" -> ", ""))
            }
            Format::Scenes => {
                format!(
                    "<Option text='{text}'{}{}/>",
                    to(" next='", "'"),
                    priced(format!(" if='userdata.{coins} >= {price}'"))
                )
            }
            Format::Ink => {
                format!(
                    "{} {}[{text}]{}",
                    if *once { "*" } else { "+" },
                    priced(format!("{{{coins} >= {price}}} ")),
                    to(" -> ", "")
                )
            }
            Format::Yarn => {
                let condition = match (*once, *price > 0) {
                    (true, true) => format!(" <<once if ${coins} >= {price}>>"),
                    (true, false) => " <<once>>".into(),
                    (false, _) => priced(format!(" <<if ${coins} >= {price}>>")),
                };
                format!("-> {text}{condition}{}", to("\n    <<jump ", ">>"))
            }
        }
    }
}
