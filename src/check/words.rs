//! Numbers and quotations as a reader takes them in.

use std::borrow::Cow;

/// So many characters fit a line of a report, beside its number.
const LONGEST_QUOTE: usize = 72;
const POWERS_OF_A_THOUSAND: [&str; 6] = ["million", "billion", "trillion", "quadrillion", "quintillion", "sextillion"];

/// A count for a reader: `5,333`, `4.9 million`, `18 quintillion`, `over a trillion trillion`.
pub fn in_words(count: f64) -> String {
    if count < 1e6 {
        let count = count as u64;
        return if count < 1000 { count.to_string() } else { format!("{},{:03}", count / 1000, count % 1000) };
    }
    let mut scaled = count / 1e6;
    for name in POWERS_OF_A_THOUSAND {
        if scaled < 999.5 {
            let digits = if scaled < 9.95 { format!("{scaled:.1}") } else { format!("{scaled:.0}") };
            return format!("{} {name}", digits.trim_end_matches(".0"));
        }
        scaled /= 1000.0;
    }
    "over a trillion trillion".to_owned()
}

/// The text on one line, cut to fit it.
pub fn brief(text: &str) -> Cow<'_, str> {
    let line = if text.contains('\n') { text.replace('\n', " ").into() } else { Cow::from(text) };
    match line.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => {
            let end = line[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end);
            format!("{}…", &line[..end]).into()
        }
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_numbers_are_words() {
        let counts = [7.0, 5033.0, 1e6, 4_940_000.0, 999_900_000.0, 1.8e19, f64::INFINITY];
        let words =
            ["7", "5,033", "1 million", "4.9 million", "1 billion", "18 quintillion", "over a trillion trillion"];
        assert_eq!(counts.map(in_words), words);
    }

    #[test]
    fn a_quotation_fits_a_line() {
        assert_eq!(brief("One.\nTwo."), "One. Two.");
        assert_eq!(brief(&"é".repeat(100)), "é".repeat(72) + "…");
        assert!(brief(&"word ".repeat(100)).ends_with(" word…"));
    }
}
