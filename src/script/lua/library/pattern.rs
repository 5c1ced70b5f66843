//! Lua's patterns, as its manual defines them, with every step counted.

use std::ops::Range;

/// Lua's own limits.
const MOST_CAPTURES: usize = 32;
const DEEPEST: usize = 200;

pub(super) enum Trouble {
    OutOfSteps,
    Malformed(String),
}

#[derive(Clone)]
pub(super) enum Capture {
    Open(usize),
    Position(usize),
    Text(Range<usize>),
}

type Matched = Result<Option<usize>, Trouble>;

pub(super) struct Matcher<'a> {
    pub text: &'a [u8],
    pattern: &'a [u8],
    /// Those of the last match.
    pub captures: Vec<Capture>,
    pub steps_left: usize,
    depth: usize,
}

fn malformed<T>(message: impl Into<String>) -> Result<T, Trouble> {
    Err(Trouble::Malformed(message.into()))
}

impl<'a> Matcher<'a> {
    pub fn new(text: &'a [u8], pattern: &'a [u8]) -> Self {
        Self { text, pattern, captures: Vec::new(), steps_left: 0, depth: 0 }
    }

    /// Where a match that starts here ends.
    pub fn match_at(&mut self, start: usize) -> Matched {
        self.captures.clear();
        self.depth = 0;
        self.attempt(start, self.pattern)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Trouble> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Trouble::OutOfSteps)?;
        Ok(())
    }

    fn attempt(&mut self, at: usize, pattern: &'a [u8]) -> Matched {
        if self.depth == DEEPEST {
            return malformed("pattern too complex");
        }
        self.depth += 1;
        let end = self.sequence(at, pattern);
        self.depth -= 1;
        end
    }

    fn sequence(&mut self, mut at: usize, mut pattern: &'a [u8]) -> Matched {
        loop {
            self.spend(1)?;
            let (end, rest) = match *pattern {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.text.len()).then_some(at)),
                [b'(', b')', ref rest @ ..] => return self.open(Capture::Position(at), at, rest),
                [b'(', ref rest @ ..] => return self.open(Capture::Open(at), at, rest),
                [b')', ref rest @ ..] => return self.close(at, rest),
                [b'%', b'b', open, close, ref rest @ ..] => (self.balanced(at, open, close)?, rest),
                [b'%', b'b', ..] => return malformed("malformed pattern (missing arguments to '%b')"),
                [b'%', b'f', b'[', ..] => {
                    let (set, rest) = self.split_class(&pattern[2..])?;
                    let byte = |at: Option<usize>| at.and_then(|at| self.text.get(at)).copied().unwrap_or(0);
                    ((!fits(set, byte(at.checked_sub(1))) && fits(set, byte(Some(at)))).then_some(at), rest)
                }
                [b'%', b'f', ..] => return malformed("missing '[' after '%f' in pattern"),
                [b'%', digit @ b'0'..=b'9', ref rest @ ..] => (self.again(at, usize::from(digit - b'0'))?, rest),
                _ => {
                    let (class, rest) = self.split_class(pattern)?;
                    match (self.fits_at(class, at)?, rest) {
                        (false, [b'*' | b'?' | b'-', rest @ ..]) => (Some(at), rest),
                        (false, _) => return Ok(None),
                        (true, [b'?', rest @ ..]) => match self.attempt(at + 1, rest)? {
                            None => (Some(at), rest),
                            end => return Ok(end),
                        },
                        (true, [b'+', rest @ ..]) => return self.longest(at + 1, class, rest),
                        (true, [b'*', rest @ ..]) => return self.longest(at, class, rest),
                        (true, [b'-', rest @ ..]) => return self.shortest(at, class, rest),
                        (true, _) => (Some(at + 1), rest),
                    }
                }
            };
            let Some(end) = end else { return Ok(None) };
            (at, pattern) = (end, rest);
        }
    }

    /// The class of characters that starts the pattern, and the rest.
    fn split_class(&mut self, pattern: &'a [u8]) -> Result<(&'a [u8], &'a [u8]), Trouble> {
        let length = match pattern {
            [b'%'] => return malformed("malformed pattern (ends with '%')"),
            [b'%', ..] => 2,
            [b'[', ..] => {
                // A `]` that comes first stands for itself.
                let mut end = if pattern.get(1) == Some(&b'^') { 2 } else { 1 };
                loop {
                    let Some(&byte) = pattern.get(end) else {
                        self.spend(end)?;
                        return malformed("malformed pattern (missing ']')");
                    };
                    end += if byte == b'%' { 2 } else { 1 };
                    if pattern.get(end) == Some(&b']') {
                        break end + 1;
                    }
                }
            }
            _ => 1,
        };
        self.spend(length / 4)?;
        Ok(pattern.split_at(length))
    }

    fn fits_at(&mut self, class: &[u8], at: usize) -> Result<bool, Trouble> {
        self.spend(1 + class.len() / 4)?;
        Ok(self.text.get(at).is_some_and(|&byte| fits(class, byte)))
    }

    fn longest(&mut self, start: usize, class: &[u8], rest: &'a [u8]) -> Matched {
        let mut end = start;
        while self.fits_at(class, end)? {
            end += 1;
        }
        (start..=end).rev().find_map(|at| self.attempt(at, rest).transpose()).transpose()
    }

    fn shortest(&mut self, mut at: usize, class: &[u8], rest: &'a [u8]) -> Matched {
        loop {
            let end = self.attempt(at, rest)?;
            if end.is_some() || !self.fits_at(class, at)? {
                return Ok(end);
            }
            at += 1;
        }
    }

    fn open(&mut self, capture: Capture, at: usize, rest: &'a [u8]) -> Matched {
        if self.captures.len() == MOST_CAPTURES {
            return malformed("too many captures");
        }
        self.captures.push(capture);
        let end = self.attempt(at, rest)?;
        if end.is_none() {
            self.captures.pop();
        }
        Ok(end)
    }

    fn close(&mut self, at: usize, rest: &'a [u8]) -> Matched {
        let opened = |(index, capture): (usize, &Capture)| {
            if let Capture::Open(start) = *capture { Some((index, start)) } else { None }
        };
        let Some((index, start)) = self.captures.iter().enumerate().rev().find_map(opened) else {
            return malformed("invalid pattern capture");
        };
        self.captures[index] = Capture::Text(start..at);
        let end = self.attempt(at, rest)?;
        if end.is_none() {
            self.captures[index] = Capture::Open(start);
        }
        Ok(end)
    }

    fn balanced(&mut self, start: usize, open: u8, close: u8) -> Matched {
        let Some(inside) = self.text[start..].strip_prefix(&[open]) else { return Ok(None) };
        let mut depth = 1;
        let length = inside.iter().position(|&byte| {
            depth += if byte == close { -1 } else { i32::from(byte == open) };
            depth == 0
        });
        self.spend(length.unwrap_or(inside.len()))?;
        Ok(length.map(|length| start + length + 2))
    }

    /// Matches the text of an earlier capture.
    fn again(&mut self, at: usize, number: usize) -> Matched {
        match number.checked_sub(1).and_then(|index| self.captures.get(index)).cloned() {
            Some(Capture::Text(earlier)) => {
                self.spend(earlier.len() / 16)?;
                Ok(self.text[at..].starts_with(&self.text[earlier.clone()]).then_some(at + earlier.len()))
            }
            Some(Capture::Position(_)) => Ok(None),
            _ => malformed(format!("invalid capture index %{number}")),
        }
    }
}

fn fits(class: &[u8], byte: u8) -> bool {
    match *class {
        [b'.'] => true,
        [b'%', letter] => fits_letter(letter, byte),
        [b'[', b'^', ref set @ .., b']'] => !fits_set(set, byte),
        [b'[', ref set @ .., b']'] => fits_set(set, byte),
        _ => class[0] == byte,
    }
}

fn fits_set(mut set: &[u8], byte: u8) -> bool {
    loop {
        let (is_fit, rest) = match *set {
            [] => return false,
            [b'%', letter, ref rest @ ..] => (fits_letter(letter, byte), rest),
            [low, b'-', high, ref rest @ ..] => ((low..=high).contains(&byte), rest),
            [only, ref rest @ ..] => (only == byte, rest),
        };
        if is_fit {
            return true;
        }
        set = rest;
    }
}

fn fits_letter(letter: u8, byte: u8) -> bool {
    let is_in_class = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0b,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return letter == byte,
    };
    is_in_class == letter.is_ascii_lowercase()
}
