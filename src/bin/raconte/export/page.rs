//! Joins the files of `web/player` into one page, whose policy lets only its own script and style run.

use std::collections::BTreeMap;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use sha2::{Digest, Sha256};

macro_rules! web {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../../../web/", $name))),+)
    };
}

const ENGINE: &[u8] = include_bytes!("../../../../web/raconte.wasm");
const TEMPLATE: &str = web!("player/page.html");
const STYLE: &str = web!("player/theme.css", "player/column.css", "player/stage.css");
/// The modules become one by losing their `import` lines. So an import takes one line and renames nothing.
const SCRIPT: &str = web!(
    "raconte.js",
    "player/dom.js",
    "player/words.js",
    "player/text.js",
    "player/notices.js",
    "player/storage.js",
    "player/journal.js",
    "player/tags.js",
    "player/frame.js",
    "player/narrator.js",
    "player/media.js",
    "player/column.js",
    "player/stage.js",
    "player/command-line.js",
    "player/prompt.js",
    "player/taps.js",
    "player/fold.js",
    "player/screen.js",
    "player/player.js",
    "player/commands.js",
    "player/saves.js",
    "player/settings.js",
    "player/languages.js",
    "player/edition.js"
);

/// What the exported page and the preview do not share.
struct Parts<'a> {
    title: &'a str,
    /// The policy's rules on what may be fetched.
    fetches: &'a str,
    style: &'a str,
    script: &'a str,
    body: &'a str,
}

/// `media` has the address of each picture and sound, by its name.
pub fn exported(title: &str, pack: &impl Serialize, media: &BTreeMap<&str, String>) -> io::Result<String> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    io::Write::write_all(&mut packed, &serde_json::to_vec(pack)?)?;
    // Only `<` can end a script element, and in JSON it stands only within strings.
    let media = serde_json::to_string(media)?.replace('<', "\\u003c");
    Ok(assemble(&Parts {
        title,
        fetches: "img-src data:; media-src data:",
        style: "",
        script: web!("player/exported.js"),
        body: &[data("pack", &BASE64_STANDARD.encode(packed.finish()?)), data("media", &media)].concat(),
    }))
}

/// The page's own words in English, by their keys.
pub fn words() -> BTreeMap<String, String> {
    serde_json::from_str(web!("player/words.json")).expect("words.json is a table of texts")
}

/// The page of `raconte serve`, which fetches its story.
pub fn preview() -> String {
    assemble(&Parts {
        title: "Preview",
        fetches: "img-src 'self' data:; media-src 'self'; connect-src 'self'",
        style: web!("player/panel.css"),
        script: web!("player/map.js", "player/panel.js", "player/preview.js"),
        body: web!("player/panel.html"),
    })
}

fn assemble(parts: &Parts<'_>) -> String {
    let lines = |text: &'static str, more| text.lines().chain(str::lines(more)).map(str::trim_start);
    let style = lines(STYLE, parts.style).collect::<Vec<_>>().join("\n");
    let script = lines(SCRIPT, parts.script).filter(|line| is_code(line)).collect::<Vec<_>>().join("\n");
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{}' 'wasm-unsafe-eval'; style-src 'sha256-{}'; {}; \
         font-src data:; base-uri 'none'; form-action 'none'",
        hash(&script),
        hash(&style),
        parts.fetches,
    );
    let title = raconte::printable(parts.title).replace('&', "&amp;").replace('<', "&lt;");
    let body = [parts.body, &data("engine", &dense(ENGINE))].concat();
    // In one pass, so that nothing that is filled in is taken for a slot.
    let filled = TEMPLATE.split("{{").flat_map(|piece| match piece.split_once("}}") {
        Some(("policy", rest)) => [&policy, rest],
        Some(("title", rest)) => [&title, rest],
        Some(("style", rest)) => [&style, rest],
        Some(("script", rest)) => [&script, rest],
        Some(("body", rest)) => [&body, rest],
        _ => ["", piece],
    });
    filled.collect()
}

fn data(id: &str, content: &str) -> String {
    format!("<script type=\"text/plain\" id=\"{id}\">{content}</script>\n")
}

/// The number of bytes, a space, and then two signs for each 13 bits: a thirteenth less than Base64, of most of a page.
/// The 91 signs start at `#`, with `~` for the `<` that could end the element. `embeddedEngine` in `dom.js` reads it.
fn dense(bytes: &[u8]) -> String {
    let sign = |digit: u32| match char::from(b'#' + digit as u8) {
        '<' => '~',
        other => other,
    };
    let mut text = format!("{} ", bytes.len());
    let (mut bits, mut count) = (0u32, 0);
    for &byte in bytes.iter().chain(&[0, 0]) {
        bits |= u32::from(byte) << count;
        count += 8;
        if count >= 13 {
            let low = bits & 0x1fff;
            text.extend([sign(low % 91), sign(low / 91)]);
            (bits, count) = (bits >> 13, count - 13);
        }
    }
    text
}

/// The sources are formatted so that an import or a comment starts its line.
fn is_code(line: &str) -> bool {
    let is_comment = line.starts_with("//") || line.starts_with("* ") || ["", "*", "/**", "*/"].contains(&line);
    let is_short_comment = line.starts_with("/**") && line.find("*/") == Some(line.len() - 2);
    !(line.starts_with("import ") || is_comment || is_short_comment)
}

/// A short name for these sources on this engine. While it stays the same, so does the way that a turn goes.
pub fn stamp(sources: &[u8]) -> String {
    let digest = Sha256::new().chain_update(sources).chain_update(ENGINE.len().to_string()).finalize();
    BASE64_STANDARD.encode(&digest[..9])
}
