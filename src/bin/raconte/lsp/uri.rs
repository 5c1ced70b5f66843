//! Between `file:` URIs and paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` for anything but a file's address. One on another host is a network path, `//host/share/…`.
pub fn path(uri: &str) -> Option<PathBuf> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let decoded = percent_decode_str(rest).decode_utf8().ok()?;
    let local = decoded.strip_prefix("//localhost").or(decoded.strip_prefix("//"));
    let path = local.filter(|local| local.starts_with('/')).unwrap_or(&decoded);
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    let path = Path::new(if has_drive { &path[1..] } else { path });
    path.is_absolute().then(|| path.components().collect())
}

/// How the editor spells each file that it has opened, and the folders above it. One path has many spellings, and an
/// editor may know only its own.
#[derive(Default)]
pub struct Uris(HashMap<PathBuf, String>);

impl Uris {
    pub fn learn(&mut self, uri: &str) {
        let spellings = std::iter::successors(Some(uri), |uri| Some(uri.rsplit_once('/')?.0));
        self.0.extend(
            spellings.filter_map(|uri| Some((path(uri)?, uri.to_owned()))).filter(|it| it.0.parent().is_some()),
        );
    }

    pub fn of(&self, path: &Path) -> gen_lsp_types::Uri {
        let known =
            path.ancestors().find_map(|above| Some((self.0.get(above)?.as_str(), path.strip_prefix(above).ok()?)));
        let (start, rest) = known.unwrap_or(("file://", path));
        let rest = rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let slash = if rest.is_empty() || rest.starts_with('/') { "" } else { "/" };
        format!("{start}{slash}{}", utf8_percent_encode(&rest, ESCAPED)).into()
    }
}
