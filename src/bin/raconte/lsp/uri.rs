//! Between `file:` URIs and paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` for anything but a file of this machine.
pub fn path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    let path = Path::new(if cfg!(windows) { path.trim_start_matches('/') } else { &path });
    path.is_absolute().then(|| path.components().collect())
}

/// How the editor spells each file that it has opened. One path has many spellings, and an editor may know only its own.
#[derive(Default)]
pub struct Uris(HashMap<PathBuf, String>);

impl Uris {
    pub fn learn(&mut self, path: &Path, uri: &str) {
        self.0.insert(path.to_owned(), uri.to_owned());
    }

    pub fn of(&self, path: &Path) -> gen_lsp_types::Uri {
        let uri = self.0.get(path).cloned().unwrap_or_else(|| {
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
        });
        uri.into()
    }
}
