//! Joins the files of `web/player` into one page, whose policy lets only its own script and style run.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use super::pack::Pack;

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
    "player/notices.js",
    "player/storage.js",
    "player/column.js",
    "player/stage.js",
    "player/prompt.js",
    "player/screen.js",
    "player/player.js",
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

/// `pictures` has the address of each picture, by its name.
pub fn exported(pack: &Pack, pictures: &BTreeMap<&str, String>) -> io::Result<String> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    io::Write::write_all(&mut packed, &serde_json::to_vec(pack)?)?;
    // Only `<` can end a script element, and in JSON it stands only within strings.
    let pictures = serde_json::to_string(pictures)?.replace('<', "\\u003c");
    Ok(assemble(&Parts {
        title: &pack.title,
        fetches: "img-src data:",
        style: "",
        script: web!("player/exported.js"),
        body: &[data("pack", &BASE64_STANDARD.encode(packed.finish()?)), data("pictures", &pictures)].concat(),
    }))
}

/// The page of `raconte serve`, which fetches its story.
pub fn preview() -> String {
    assemble(&Parts {
        title: "Preview",
        fetches: "img-src 'self' data:; connect-src 'self'",
        style: web!("player/panel.css"),
        script: web!("player/map.js", "player/panel.js", "player/preview.js"),
        body: web!("player/panel.html"),
    })
}

fn assemble(parts: &Parts<'_>) -> String {
    let lines = |text: &'static str, more| text.lines().chain(str::lines(more)).map(str::trim_start);
    let style = lines(STYLE, parts.style).collect::<Vec<_>>().join("\n");
    let script = lines(SCRIPT, parts.script).filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n");
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{}' 'wasm-unsafe-eval'; style-src 'sha256-{}'; {}; \
         font-src data:; base-uri 'none'; form-action 'none'",
        hash(&script),
        hash(&style),
        parts.fetches,
    );
    let title = raconte::printable(parts.title).replace('&', "&amp;").replace('<', "&lt;");
    let body = [parts.body, &data("engine", &BASE64_STANDARD.encode(ENGINE))].concat();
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

/// A browser tells the other kinds of picture apart by their bytes.
pub fn media_type(picture: &str) -> &'static str {
    match Path::new(picture).extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => "image/svg+xml",
        Some("jpg" | "jpeg") => "image/jpeg",
        Some("gif") => "image/gif",
        Some("webp") => "image/webp",
        Some("avif") => "image/avif",
        _ => "image/png",
    }
}
