//! Plays the same ink files on raconte and on bladeink, along the same walk.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use bladeink::story::Story as Bladeink;
use bladeink_compiler::{Compiler, CompilerError, CompilerOptions};
use raconte::{Event, Playthrough, Story};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::best_seconds;

const PASSES: usize = 3;
const TURNS: usize = 1_000;
/// The walk is shorter where bladeink would take longer than this.
const LONGEST_WALK: Duration = Duration::from_secs(2);
const LINES_A_TURN: usize = 10_000;

/// The engines' generators differ, so both draw from this one.
const GENERATOR: &str = "
=== function peers_random(peers_least, peers_most)
~ peers_state = (peers_state * 75 + 74) % 65537
~ return peers_least + peers_state % (peers_most - peers_least + 1)
=== function peers_list_random(peers_list)
~ return peers_nth(peers_list, peers_random(1, MAX(1, LIST_COUNT(peers_list))))
=== function peers_nth(peers_list, peers_rank)
{peers_rank > 1:
    ~ return peers_nth(peers_list - LIST_MIN(peers_list), peers_rank - 1)
}
~ return LIST_MIN(peers_list)
";

/// The main file is first.
type Files = Vec<(String, String)>;

/// The choices of each playthrough, and a last one at which it stops.
type Walk = Vec<Vec<usize>>;

trait Engine {
    /// Hands over each line and each option, and says how many options there are. `None` is an error.
    fn read(&mut self, read: &mut dyn FnMut(&str)) -> Option<usize>;
    fn pick(&mut self, index: usize);
}

impl Engine for Playthrough {
    fn read(&mut self, read: &mut dyn FnMut(&str)) -> Option<usize> {
        loop {
            match self.next_event().ok()? {
                Event::Line(line) => read(line.text()),
                Event::Options(options) => return Some(options.iter().map(|option| read(option.text())).count()),
                Event::End => return Some(0),
                _ => {}
            }
        }
    }

    fn pick(&mut self, index: usize) {
        // An option that is not there shows as other text.
        _ = self.choose(index);
    }
}

impl Engine for Bladeink {
    fn read(&mut self, read: &mut dyn FnMut(&str)) -> Option<usize> {
        for _ in 0..LINES_A_TURN {
            if !self.can_continue() {
                return Some(self.get_current_choices().iter().map(|choice| read(&choice.text)).count());
            }
            read(&self.cont().ok()?);
        }
        None
    }

    fn pick(&mut self, index: usize) {
        self.choose_choice_index(index).unwrap();
    }
}

/// Each file's ratios and their medians, and the files that are left out, with the reason.
pub fn compare(paths: &[&str]) -> Value {
    let (mut rows, mut left_out) = (Vec::new(), Vec::new());
    for path in paths {
        match catch_unwind(AssertUnwindSafe(|| measure(Path::new(path)))).unwrap_or(Err("an engine panics".into())) {
            Ok(row) => rows.push(row),
            Err(reason) => left_out.push(json!({ "file": path, "reason": reason })),
        }
    }
    let median = |key: &str| {
        let mut ratios: Vec<f64> = rows.iter().filter_map(|row| row[key].as_f64()).collect();
        ratios.sort_by(f64::total_cmp);
        Some((ratios.get(ratios.len().checked_sub(1)? / 2)? + ratios[ratios.len() / 2]) / 2.0)
    };
    json!({
        "ink_turns_ratio": median("turns_ratio"),
        "ink_compile_ratio": median("compile_ratio"),
        "ink_files": rows,
        "ink_left_out": left_out,
    })
}

pub fn print_table(result: &Value) {
    let print = |name: &Value, turns: &Value, compile: &Value| {
        let [turns, compile] = [turns, compile].map(|ratio| ratio.as_f64().unwrap_or(f64::NAN));
        println!("{turns:7.1}x{compile:9.1}x  {}", name.as_str().unwrap_or_default());
    };
    println!("   turns   compile  raconte over bladeink");
    for row in result["ink_files"].as_array().unwrap() {
        print(&row["file"], &row["turns_ratio"], &row["compile_ratio"]);
    }
    print(&"median".into(), &result["ink_turns_ratio"], &result["ink_compile_ratio"]);
    for file in result["ink_left_out"].as_array().unwrap() {
        println!("Left out: {}, since {}", file["file"].as_str().unwrap(), file["reason"].as_str().unwrap());
    }
}

fn measure(path: &Path) -> Result<Value, String> {
    let files = without_game_or_chance(path)?;
    let compile_ours = || Story::from_sources(files.iter().map(|(name, text)| (&**name, &**text)));
    let story = compile_ours().map_err(|error| format!("raconte cannot compile it: {error}"))?;
    let json = compile_theirs(&files).map_err(|error| format!("bladeink cannot compile it: {error}"))?;
    Bladeink::new(&json).map_err(|error| format!("bladeink cannot load it: {error}"))?;
    let image = bladeink::image::compile_json_to_image(json.as_bytes()).ok().map(|image| &*image.leak());
    let (ours, theirs) = (|| Playthrough::new(&story), || Bladeink::new(&json).unwrap());

    let walk = find_walk(theirs);
    let turns: usize = walk.iter().map(Vec::len).sum();
    if turns == 0 {
        return Err("bladeink fails in its first turn".into());
    }
    let (our_text, their_text) = (text_of(&walk, ours), text_of(&walk, theirs));
    if let Some(at) = (0..our_text.len().max(their_text.len())).find(|&at| our_text.get(at) != their_text.get(at)) {
        return Err(format!("bladeink shows {:?} where raconte shows {:?}", their_text.get(at), our_text.get(at)));
    }

    let mut best = [f64::INFINITY; 4];
    for _ in 0..PASSES {
        let from_image = image.map(|image| walking_seconds(&walk, || Bladeink::new_from_image(image).unwrap()));
        let pass = [
            walking_seconds(&walk, ours),
            walking_seconds(&walk, theirs).min(from_image.unwrap_or(f64::INFINITY)),
            best_seconds(compile_ours),
            best_seconds(|| compile_theirs(&files)),
        ];
        best = std::array::from_fn(|measure| best[measure].min(pass[measure]));
    }
    let [our_walk, their_walk, our_compile, their_compile] = best;
    Ok(json!({
        "file": path,
        "turns": turns,
        "turns_a_second": { "raconte": turns as f64 / our_walk, "bladeink": turns as f64 / their_walk },
        "compile_ms": { "raconte": our_compile * 1e3, "bladeink": their_compile * 1e3 },
        "turns_ratio": their_walk / our_walk,
        "compile_ratio": their_compile / our_compile,
    }))
}

fn compile_theirs(files: &Files) -> Result<String, CompilerError> {
    let read = |name: &str| {
        let file =
            files.iter().find(|(own, _)| own.eq_ignore_ascii_case(name.replace('\\', "/").trim_start_matches("./")));
        file.map(|(_, text)| text.clone()).ok_or_else(|| CompilerError::unsupported_feature(format!("no file {name}")))
    };
    let options = CompilerOptions { count_all_visits: false, ..Default::default() };
    Compiler::with_options(options).compile_with_file_handler(&files[0].1, read)
}

/// The story's files, in which an external without a fallback gives 0, draws come from [`GENERATOR`], and shuffles
/// keep their order.
fn without_game_or_chance(path: &Path) -> Result<Files, String> {
    static EXTERNAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[ \t]*EXTERNAL\s+(\w+)\s*(\(.*?\))").unwrap());
    static CHANCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(LIST_)?RANDOM\b|\{[ \t]*~|\{\s*shuffle[ a-z]*:").unwrap());
    let story = Story::open(path).map_err(|error| format!("raconte cannot compile it: {error}"))?;
    let mut externals = BTreeMap::new();
    let mut rewrite = |text: &str| {
        let text = EXTERNAL.replace_all(text, |external: &Captures<'_>| {
            externals.insert(external[1].to_owned(), external[2].to_owned());
            ""
        });
        let fixed = |chance: &Captures<'_>| match &chance[0] {
            "RANDOM" => "peers_random",
            "LIST_RANDOM" => "peers_list_random",
            shuffle if shuffle.ends_with('~') => "{&",
            shuffle if shuffle.contains("once") => "{once:",
            shuffle if shuffle.contains("stopping") => "{stopping:",
            _ => "{cycle:",
        };
        CHANCE.replace_all(&text, fixed).into_owned()
    };
    let sources = story.sources().filter(|(name, _)| *name != "raconte.toml");
    let mut files: Files = sources.map(|(name, text)| (name.to_owned(), rewrite(text))).collect();
    let defined: Vec<_> = story.blocks().collect();
    externals.retain(|name, _| !defined.iter().any(|block| block.ends_with(&format!("#{name}"))));
    let draws = files.iter().any(|(_, text)| text.contains("peers_"));
    let main = &mut files[0].1;
    main.extend(externals.iter().map(|(name, parameters)| format!("\n=== function {name}{parameters}\n~ return 0\n")));
    if draws {
        *main = format!("VAR peers_state = 1\n{main}{GENERATOR}");
    }
    Ok(files)
}

/// Seeded choices, starting again at each ending. A playthrough stops before a turn in which bladeink fails.
fn find_walk(start: impl Fn() -> Bladeink) -> Walk {
    let (mut random, mut walk, mut turns, began) = (fastrand::Rng::with_seed(2), Walk::new(), 0, Instant::now());
    let goes_on = |turns: usize| turns < TURNS && began.elapsed() < LONGEST_WALK;
    while goes_on(turns) {
        let (mut engine, mut choices) = (start(), Vec::new());
        while let Some(options) = engine.read(&mut |_| {}) {
            let choice = random.usize(..options.max(1));
            choices.push(choice);
            if options == 0 || !goes_on(turns + choices.len()) {
                break;
            }
            engine.pick(choice);
        }
        turns += choices.len().max(1);
        walk.push(choices);
    }
    walk
}

fn follow(engine: &mut impl Engine, choices: &[usize], read: &mut dyn FnMut(&str)) {
    for (turn, &choice) in choices.iter().enumerate() {
        engine.read(read);
        if turn + 1 < choices.len() {
            engine.pick(choice);
        }
    }
}

fn text_of<E: Engine>(walk: &Walk, start: impl Fn() -> E) -> Vec<String> {
    let mut lines = Vec::new();
    for choices in walk {
        follow(&mut start(), choices, &mut |text| lines.extend(text.lines().map(|line| line.trim().to_owned())));
    }
    lines.retain(|line| !line.is_empty());
    lines
}

/// The best of some rounds. Starting a playthrough is not timed.
fn walking_seconds<E: Engine>(walk: &Walk, start: impl Fn() -> E) -> f64 {
    let timed = |choices: &Vec<usize>| {
        let mut engine = start();
        let began = Instant::now();
        follow(&mut engine, choices, &mut |text| _ = black_box(text.as_bytes().last().copied()));
        began.elapsed().as_secs_f64()
    };
    let mut best = f64::INFINITY;
    best_seconds(|| best = best.min(walk.iter().map(timed).sum()));
    best
}
