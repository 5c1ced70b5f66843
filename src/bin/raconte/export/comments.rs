//! Takes the comments out of what a page carries besides the story.

/// Lines stay where they are. Flags such as `#, fuzzy` stay too, and so do the retired entries that they may belong to.
pub fn without_po_comments(text: &str) -> String {
    let is_comment = |line: &str| line.starts_with('#') && !line.starts_with("#,") && !line.starts_with("#~");
    text.lines().flat_map(|line| [if is_comment(line.trim_start()) { "#" } else { line }, "\n"]).collect()
}

pub fn without_css_comments(text: &str) -> String {
    let (mut kept, mut rest, mut quote) = (String::new(), text, None);
    while let Some(sign) = rest.chars().next() {
        if quote.is_none()
            && let Some(comment) = rest.strip_prefix("/*")
        {
            // A comment may be all that parts two words.
            kept.push_str("/**/");
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
            continue;
        }
        quote = match sign {
            '"' | '\'' if quote.is_none() => Some(sign),
            _ => quote.filter(|&open| sign != open && sign != '\n'),
        };
        let length = rest.ceil_char_boundary(if sign == '\\' { 2 } else { 1 });
        kept.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_style_sheet_keeps_its_strings() {
        let sheet = r#"/* it's mine */p::after { content: "/* \" */" }/* é"#;
        assert_eq!(without_css_comments(sheet), r#"/**/p::after { content: "/* \" */" }/**/"#);
    }

    #[test]
    fn a_translation_keeps_its_flags_and_its_lines() {
        let entry = "# Ask Ida.\n#. Sam, angry\n#, fuzzy\nmsgid \"#1\"\n";
        assert_eq!(without_po_comments(entry), "#\n#\n#, fuzzy\nmsgid \"#1\"\n");
    }
}
