//! `raconte map`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use raconte::check::{Checker, Map};

use crate::check::{SearchArgs, wrong_usage};
use crate::files::has_extension;
use crate::output::{self, Kind};
use crate::report::{Outcome, warning};
use crate::story_args::StoryArgs;

/// Draw a story's blocks and links, with its endings, traps and unseen text marked
#[derive(clap::Args)]
#[command(after_help = "Example:\n  raconte map story.intfic -o map.svg")]
// A map is worth having even where the check is not done, so it waits less long than `raconte check`.
#[command(mut_arg("time", |time| time.default_value("5")))]
pub struct Args {
    /// A story's files, or its folder
    #[arg(required = true)]
    story: Vec<PathBuf>,
    /// The file to write: .svg, .dot (Graphviz) or .mmd (Mermaid)
    #[arg(short, long, value_name = "FILE", value_parser = output)]
    output: Output,
    /// Mark as traps the places from which this is out of reach: NAME, FILE#NAME or FILE:LINE
    #[arg(long, value_name = "TARGET")]
    goal: Vec<String>,
    #[command(flatten)]
    search_args: SearchArgs,
    #[command(flatten)]
    story_args: StoryArgs,
}

#[derive(Clone)]
struct Output {
    path: PathBuf,
    draw: fn(&Map) -> String,
}

fn output(name: &str) -> Result<Output, &'static str> {
    let draw = match Path::new(name).extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => Map::svg,
        Some("dot") => Map::dot,
        Some("mmd") => Map::mermaid,
        _ => return Err("end its name in .svg, .dot or .mmd"),
    };
    Ok(Output { path: name.into(), draw })
}

pub fn run(args: Args) -> Outcome {
    let compiler = args.story_args.compiler(&args.story)?;
    let (story, Output { path, draw }) = (compiler.compile()?, args.output);
    output::spare_inputs(&path, &story, compiler.folder(), [])?;
    Kind::Map.may_replace(&path)?;
    let map = match args.search_args.run(&story, &args.goal, Checker::map) {
        Ok(map) => map,
        Err(why) => return Ok(wrong_usage(&why)),
    };
    output::write(&path, Kind::Map, draw(&map))?;
    if has_extension(&path, "mmd")
        && let Some(excess) = map.exceeds_mermaid()
    {
        let text = format!(
            "Mermaid will refuse this map: it has {excess}. Write it as .svg, or raise Mermaid's `maxEdges` and `maxTextSize`."
        );
        writeln!(anstream::stderr(), "{}", warning(&text))?;
    }
    if !map.is_complete() {
        let text = "The check behind the map was incomplete, so some marks may be missing. `raconte check` tells why.";
        writeln!(anstream::stderr(), "{}", warning(text))?;
    }
    writeln!(anstream::stdout(), "Wrote `{}`.", raconte::printable(&path.to_string_lossy()))?;
    Ok(ExitCode::SUCCESS)
}
