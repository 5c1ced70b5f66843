//! How each thing looks at a terminal: text in, styled and wrapped rows out. All story text is made printable here.

use clap::builder::styling::{AnsiColor, Effects, RgbColor, Style};
use foldhash::HashMap;
use icu_segmenter::LineSegmenter;
use raconte::{Colour, Emphasis, Line, Options, printable};
use textwrap::WordSeparator;
use textwrap::core::{Word, display_width};

pub const PROMPT: &str = "> ";
pub const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();
const ACCENT: Style = AnsiColor::Cyan.on_default().bold();

/// Those that can be read on a dark background and on a light one.
const ACTOR_COLOURS: [AnsiColor; 6] =
    [AnsiColor::Yellow, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::BrightBlue, AnsiColor::Red, AnsiColor::Cyan];

/// Gives each actor a colour by name, and no two the same while there are colours left.
#[derive(Default)]
pub struct Cast(HashMap<String, usize>);

impl Cast {
    fn style(&mut self, actor: &str) -> Style {
        let count = ACTOR_COLOURS.len();
        let own = actor.bytes().map(usize::from).sum::<usize>() % count;
        let free = (own..own + count).map(|at| at % count).find(|at| !self.0.values().any(|taken| taken == at));
        let index = match free {
            Some(free) => *self.0.entry(actor.to_owned()).or_insert(free),
            None => self.0.get(actor).copied().unwrap_or(own),
        };
        ACTOR_COLOURS[index].on_default().bold()
    }
}

pub fn line(line: Line<'_>, cast: &mut Cast, width: usize) -> String {
    match line.speaker_name() {
        Some(actor) => {
            let name = paint(&format!("{actor}:"), cast.style(actor));
            wrap(&format!("{name} {}", runs(line)), "", "  ", width)
        }
        None => runs(line).split('\n').map(|row| wrap(row, "", "", width)).collect::<Vec<_>>().join("\n"),
    }
}

pub fn options(options: Options<'_>, width: usize) -> String {
    let digits = options.count().to_string().len();
    let rows = options.iter().enumerate().map(|(index, option)| {
        let number = paint(&format!("{:>digits$})", index + 1), ACCENT);
        wrap(&runs(option), &format!("  {number} "), &" ".repeat(digits + 4), width)
    });
    rows.collect::<Vec<_>>().join("\n")
}

/// A title between two rules.
pub fn card(title: &str, width: usize) -> String {
    let title = wrap(&paint(title, Style::new()), "", "", width);
    let widest = title.lines().map(display_width).max().unwrap_or(0);
    let rule = centred(&paint(&"─".repeat((widest + 8).min(width)), DIM), width);
    let rows = title.lines().map(|row| centred(&paint(row, BOLD), width) + "\n");
    format!("{rule}\n{}{rule}", rows.collect::<String>())
}

pub fn ending(words: &str, width: usize) -> String {
    centred(&format!("{} {} {0}", paint("──", DIM), paint(words, BOLD)), width)
}

/// Text that is no part of the story's prose. An indented row keeps its indent when it wraps.
pub fn note(text: &str, style: Style, width: usize) -> String {
    let rows =
        text.lines().map(|row| wrap(&paint(row, style), "", if row.starts_with(' ') { "    " } else { "" }, width));
    rows.collect::<Vec<_>>().join("\n")
}

pub fn prompt(typed: &str) -> String {
    paint(PROMPT, ACCENT) + &paint(typed, Style::new())
}

/// The prompt as it stays on the screen once it is answered.
pub fn answered(typed: &str, width: usize) -> String {
    wrap(&paint(typed, BOLD), &paint(PROMPT, ACCENT), "  ", width)
}

pub fn columns(items: &[String], width: usize) -> String {
    let cell = items.iter().map(|item| display_width(item)).max().unwrap_or(0) + 2;
    let padded = |item: &String| format!("  {item}{}", " ".repeat(cell - 2 - display_width(item)));
    let rows = items.chunks((width / cell).max(1)).map(|row| row.iter().map(padded).collect::<String>());
    note(&rows.map(|row| row.trim_end().to_owned() + "\n").collect::<String>(), DIM, width)
}

/// The text as it could be typed.
pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

fn runs(line: Line<'_>) -> String {
    let style = |colour| match colour {
        Some(Colour::Blue) => AnsiColor::BrightBlue.on_default(),
        Some(Colour::Cyan) => AnsiColor::Cyan.on_default(),
        Some(Colour::Green) => AnsiColor::Green.on_default(),
        Some(Colour::Purple) => AnsiColor::Magenta.on_default(),
        Some(Colour::Red) => AnsiColor::Red.on_default(),
        Some(Colour::Yellow) => AnsiColor::Yellow.on_default(),
        Some(Colour::Rgb(red, green, blue)) => RgbColor(red, green, blue).on_default(),
        _ => Style::new(),
    };
    let part = |(text, colour, emphasis): (&str, _, Emphasis)| {
        let effects = (Effects::new().set(Effects::BOLD, emphasis.bold).set(Effects::ITALIC, emphasis.italic))
            .set(Effects::UNDERLINE, emphasis.underlined)
            .set(Effects::STRIKETHROUGH, emphasis.struck);
        paint(text, style(colour).effects(effects))
    };
    line.emphasised().into_iter().map(part).collect()
}

/// A tab becomes spaces, since its width is not known.
fn paint(text: &str, style: Style) -> String {
    format!("{style}{}{style:#}", printable(text).replace('\t', "    "))
}

pub fn wrap(styled: &str, first_indent: &str, indent: &str, width: usize) -> String {
    let options = textwrap::Options::new(width)
        .initial_indent(first_indent)
        .subsequent_indent(indent)
        .word_separator(WordSeparator::Custom(words));
    textwrap::fill(styled, options.wrap_algorithm(textwrap::WrapAlgorithm::FirstFit))
}

/// Thai, Lao, Burmese and Khmer put no spaces between words, so only a dictionary can tell where a row may end.
fn words(styled: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let is_unmarked = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
    let mut words = Vec::new();
    for run in WordSeparator::new().find_words(styled) {
        let (text, mut from) = (run.word, 0);
        if text.contains(is_unmarked) {
            // Elsewhere, a break might fall within a colour's code.
            let is_between = |&at: &usize| text[..at].ends_with(is_unmarked) && text[at..].starts_with(is_unmarked);
            for at in LineSegmenter::new_dictionary(Default::default()).segment_str(text).filter(is_between) {
                words.push(Word::from(&text[from..at]));
                from = at;
            }
        }
        let mut last = Word::from(&text[from..]);
        last.whitespace = run.whitespace;
        words.push(last);
    }
    Box::new(words.into_iter())
}

fn centred(styled: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(display_width(styled)) / 2) + styled
}
