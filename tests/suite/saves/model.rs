//! One random story, written out in any format or in a mix of them.

use proptest::prelude::*;
use raconte::Story;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Intfic,
    Yack,
    Tagd,
    Scenes,
    Scenario,
}

#[derive(Clone, Debug)]
pub struct Model {
    /// In the order in which they are written. Play starts at the one with id 0.
    pub blocks: Vec<Block>,
    pub coins_at_start: i64,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub id: usize,
    pub format: Format,
    pub lines: Vec<String>,
    pub earns: i64,
    pub options: Vec<Choice>,
}

#[derive(Clone, Debug)]
pub struct Choice {
    /// Unique in the story, and what the player types.
    pub word: String,
    pub target: usize,
    /// Shown only with at least so many coins.
    pub price: Option<i64>,
    /// Only yack has these.
    pub once: Option<&'static str>,
}

const FORMATS: [Format; 5] = [Format::Intfic, Format::Yack, Format::Tagd, Format::Scenes, Format::Scenario];

pub fn choice(blocks: usize) -> impl Strategy<Value = Choice> {
    let once = prop::option::weighted(0.5, prop::sample::select(&["once", "onceever"][..]));
    (0..blocks, prop::option::weighted(0.3, 0..6i64), once).prop_map(|(target, price, once)| Choice {
        word: String::new(),
        target,
        price,
        once,
    })
}

pub fn model() -> impl Strategy<Value = Model> {
    let one_format = prop::option::weighted(0.75, prop::sample::select(&FORMATS[..]));
    (1..6usize, one_format).prop_flat_map(|(count, one_format)| {
        let block =
            (prop::sample::select(&FORMATS[..]), 1..3usize, 0..3i64, prop::collection::vec(choice(count), 1..5));
        prop::collection::vec(block, count).prop_map(move |blocks| {
            let blocks = blocks.into_iter().enumerate().map(|(id, (format, lines, earns, mut options))| {
                options.iter_mut().enumerate().for_each(|(k, option)| option.word = format!("way{id}x{k}"));
                (options[0].price, options[0].once) = (None, None);
                let lines = (0..lines).map(|k| format!("This is line {k} of part {id}.")).collect();
                Block { id, format: one_format.unwrap_or(format), lines, earns, options }
            });
            Model { blocks: blocks.collect(), coins_at_start: 0 }
        })
    })
}

impl Format {
    fn file(self) -> &'static str {
        ["a.intfic", "a.yack", "a.tagd", "a.xml", "a.scenario"][self as usize]
    }
}

impl Model {
    pub fn compile(&self) -> Story {
        let written = FORMATS.into_iter().filter_map(|format| Some((format.file(), self.write(format)?)));
        let files: std::collections::BTreeMap<_, _> = written.collect();
        let start = self.format_of(0).file();
        let compiler =
            files.keys().fold(raconte::Compiler::new(&files).file(start), |compiler, name| compiler.file(name));
        compiler.start("b0").set("coins", self.coins_at_start).compile().unwrap()
    }

    fn format_of(&self, id: usize) -> Format {
        self.blocks.iter().find(|block| block.id == id).unwrap().format
    }

    /// The link to a block from a file in this format, and whether it is to another file.
    fn link(&self, from: Format, id: usize) -> (String, bool) {
        let format = self.format_of(id);
        if format == from { (format!("b{id}"), false) } else { (format!("{}#b{id}", format.file()), true) }
    }

    fn write(&self, format: Format) -> Option<String> {
        let blocks = self.blocks.iter().filter(|block| block.format == format);
        let text: String = blocks.flat_map(|block| self.write_block(block)).map(|line| line + "\n").collect();
        (!text.is_empty())
            .then(|| if format == Format::Scenes { format!("<Scene name='s'>\n{text}</Scene>") } else { text })
    }

    fn write_block(&self, block: &Block) -> Vec<String> {
        let Block { id, format, earns, .. } = *block;
        let lines =
            |write: fn(&str) -> String| block.lines.iter().map(|line| write(line)).collect::<Vec<_>>().join("\n");
        let options = |separator: &str, write: &dyn Fn(usize, &Choice, String, bool) -> String| {
            let written = block.options.iter().enumerate().map(|(k, option)| {
                let (link, leaves) = self.link(format, option.target);
                write(k, option, link, leaves)
            });
            written.collect::<Vec<_>>().join(separator)
        };
        let priced = |option: &Choice, write: fn(i64) -> String| option.price.map(write).unwrap_or_default();
        match format {
            Format::Intfic => vec![
                format!(":- b{id}\n{}\n#- coins > 3 => Rich. => Poor.\n+- coins + {earns}", lines(str::to_owned)),
                options("\n", &|_, o, to, _| {
                    format!("*- {}{} -> {to}", priced(o, |n| format!("#- coins >= {n} => ")), o.word)
                }),
            ],
            Format::Yack => vec![
                format!(":b{id}\nlimit 20\n{}\n!coins += {earns}", lines(|line| format!("ada: \"{line}\""))),
                "ada: $\"Coins: \" + coins + \", die: \" + random(1, 6)\npause 1".to_owned(),
                options("\n", &|k, o, to, leaves| {
                    let (to, once) =
                        (if leaves { format!("\"{to}\"") } else { to }, o.once.map(|once| format!(" [{once}]")));
                    format!(
                        "{k} \"{}\" -> {to}{}{}",
                        o.word,
                        priced(o, |n| format!(" [coins >= {n}]")),
                        once.unwrap_or_default()
                    )
                }),
            ],
            Format::Tagd => vec![
                format!(
                    "room(b{id}):\ndescription: {}\nCoins: !(coins)!, die: !(_random)!. #(coins+{earns})#",
                    lines(str::to_owned)
                ),
                format!("items: gem{id}\nexits: {}", options(", ", &|_, o, _, _| format!("{0}.{0}", o.word))),
                options("\n", &|_, o, to, leaves| {
                    let way = if leaves {
                        format!("visit: {to}\nnew_location: b{id}")
                    } else {
                        format!("new_location: {to}")
                    };
                    format!("exit({}):\n{}{way}", o.word, priced(o, |n| format!("more_than: coins, {}\n", n - 1)))
                }),
                format!("item(gem{id}):\nallow_take: yes"),
            ],
            Format::Scenes => vec![
                format!(
                    "<Narrative name='b{id}'><Image path='b{id}.png'/>\n{}",
                    lines(|line| format!("<Snippet>{line}</Snippet>"))
                ),
                format!(
                    "<Func>userdata.coins = userdata.coins + {earns}; userdata.last = {{ {id}, die = math.random(6) / 2 }}</Func>"
                ),
                "<Snippet speaker='${userdata.coins}'>Die: ${userdata.last.die}</Snippet>\n<Choice>".to_owned(),
                options("\n", &|_, o, to, _| {
                    format!(
                        "<Option text='{}' next='{to}'{}/>",
                        o.word,
                        priced(o, |n| format!(" if='userdata.coins >= {n}'"))
                    )
                }),
                "</Choice></Narrative>".to_owned(),
            ],
            Format::Scenario => vec![
                format!("b{id}:\n{}", lines(|line| format!(" {line}"))),
                options(",", &|_, o, _, _| o.word.clone()) + ",",
                format!("-> {}", options(",", &|_, _, to, _| to)),
            ],
        }
    }
}
