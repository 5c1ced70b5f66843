//! Cuts Lua into tokens, without judging it: faulty code still gives some.

/// Every symbol of more than one character, before any that it starts with.
const SYMBOLS: [&str; 10] = ["...", "..", "==", "~=", "<=", ">=", "<<", ">>", "//", "::"];

/// The code's names, literals and symbols, as slices of it. Comments and white space are left out.
pub(super) fn tokens(code: &str) -> Vec<&str> {
    pieces(code).filter(|piece| !piece.starts_with("--")).collect()
}

/// What each comment says, without its dashes and brackets.
pub(in crate::formats::scenes) fn comment_words(code: &str) -> impl Iterator<Item = &str> {
    pieces(code).filter_map(|piece| piece.strip_prefix("--")).map(|comment| {
        let bracket = long_bracket(comment).and_then(|_| comment[1..].find('[')).map_or(0, |at| at + 2);
        comment.get(bracket..comment.len() - bracket).unwrap_or(&comment[..0])
    })
}

/// The tokens and the comments.
fn pieces(code: &str) -> impl Iterator<Item = &str> {
    let mut rest = code;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', '\t', '\n', '\r', '\u{a0}']);
        if rest.is_empty() {
            return None;
        }
        let piece;
        (piece, rest) = rest.split_at(first_length(rest));
        Some(piece)
    })
}

fn first_length(code: &str) -> usize {
    let bytes = code.as_bytes();
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    match bytes {
        [b'-', b'-', ..] => match long_bracket(&code[2..]) {
            Some(length) => 2 + length,
            None => code.find(['\n', '\r']).unwrap_or(code.len()),
        },
        [quote @ (b'"' | b'\''), inside @ ..] => {
            let mut escaped = false;
            let end = inside.iter().position(|byte| {
                let was_escaped = std::mem::replace(&mut escaped, false);
                escaped = *byte == b'\\' && !was_escaped;
                byte == quote && !was_escaped
            });
            end.map_or(code.len(), |end| end + 2)
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
            let goes_on = |pair: &&[u8]| match pair[1] {
                b'+' | b'-' => pair[0].to_ascii_lowercase() == exponent,
                byte => is_word(byte) || byte == b'.',
            };
            1 + bytes.windows(2).take_while(goes_on).count()
        }
        _ if is_name(code) => bytes.iter().take_while(|byte| is_word(**byte)).count(),
        _ => long_bracket(code)
            .or_else(|| SYMBOLS.iter().find(|symbol| code.starts_with(**symbol)).map(|symbol| symbol.len()))
            .unwrap_or_else(|| code.ceil_char_boundary(1)),
    }
}

/// The length of the `[[…]]` or `[=[…]=]` that starts the code.
fn long_bracket(code: &str) -> Option<usize> {
    let after = code.strip_prefix('[')?;
    let inside = after.trim_start_matches('=').strip_prefix('[')?;
    let close = format!("]{}]", &after[..after.len() - inside.len() - 1]);
    Some(inside.find(&close).map_or(code.len(), |end| end + 2 * close.len()))
}

/// Whether the token is a name or a keyword.
pub(super) fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

pub(super) fn is_keyword(token: &str) -> bool {
    const KEYWORDS: &str = "and break do else elseif end false for function goto if in local nil not or repeat return then true until while";
    KEYWORDS.split(' ').any(|keyword| keyword == token)
}

/// What stands between the quotes of a string that has no escapes.
pub(super) fn plain_string(token: &str) -> Option<&str> {
    let inside = ['"', '\''].into_iter().find_map(|quote| token.strip_prefix(quote)?.strip_suffix(quote))?;
    (!inside.contains(['\\', '\n', '\r'])).then_some(inside)
}
