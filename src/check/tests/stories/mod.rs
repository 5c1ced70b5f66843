//! Small random stories in each format, dense with conditions, counters, chance and faults. One seed is one story.

mod games;
mod sums;

use std::fmt::Write;

use crate::Story;

pub(crate) const FORMATS: [&str; 5] = ["intfic", "yack", "tagd", "xml", "scenario"];

/// With several formats, there is a file of each, and they link to each other and share their variables.
pub(crate) fn sources(formats: &[&str], seed: u64) -> Vec<(String, String)> {
    let mut writer = Writer { state: seed, formats, parts: 0, conditions: &[], text: String::new() };
    writer.parts = if formats.len() > 1 { 2 } else { 3 + writer.below(3) };
    let first = writer.below(formats.len());
    let write = |format: &&str| {
        match *format {
            "intfic" => writer.intfic(),
            "yack" | "2.yack" => writer.yack(),
            "ink" => writer.ink(),
            "sums.ink" => writer.sums(),
            "yarn" => writer.yarn(),
            "tagd" => writer.tagd(),
            "xml" | "seeded.xml" => writer.scenes(),
            _ => writer.scenario(),
        }
        (format!("story.{format}"), std::mem::take(&mut writer.text))
    };
    formats[first..].iter().chain(&formats[..first]).map(write).collect()
}

pub(crate) fn compile(sources: &[(String, String)]) -> Story {
    let named = sources.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    Story::from_sources(named).unwrap_or_else(|error| panic!("{error}\n{sources:#?}"))
}

struct Writer<'a> {
    state: u64,
    formats: &'a [&'a str],
    parts: usize,
    conditions: &'a [&'a str],
    text: String,
}

impl Writer<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.state = self.state.wrapping_add(1);
        let mixed = u128::from(self.state ^ 0x9e37_79b9_7f4a_7c15) * 0xbf58_476d_1ce4_e5b9;
        self.state = (mixed >> 64) as u64 ^ mixed as u64;
        (self.state % count as u64) as usize
    }

    /// One of the forms, with `%f` a flag, `%n` a counter, `%k` a small number, `%c` a comparison,
    /// `%t` a target, `%p` one that exists, `%l` a later part, `%i` an item and `%?` a condition.
    fn any(&mut self, part: usize, forms: &[&str]) -> String {
        let mut pieces = forms[self.below(forms.len())].split('%');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let mut of = |words: &[&str]| words[self.below(words.len())].to_owned();
            text += &match &piece[..1] {
                "f" => of(&["a", "b"]),
                "n" => of(&["m", "n"]),
                "k" => of(&["0", "1", "2", "3"]),
                "c" => of(&["<", "<=", "==", ">=", ">"]),
                "i" => of(&["key", "lamp"]),
                "t" if self.below(30) == 0 => "nowhere".to_owned(),
                "?" => self.any(part, self.conditions),
                "t" | "p" => format!("p{}", self.below(self.parts + 1)),
                "l" => format!("p{}", part + 1 + self.below(self.parts - part)),
                "x" if self.formats.len() > 1 => format!("story.{}", self.formats[self.below(self.formats.len())]),
                "x" => format!("p{}", self.parts),
                _ => format!("%{}", &piece[..1]),
            };
            text += &piece[1..];
        }
        text
    }

    /// Up to `most` lines.
    fn some(&mut self, part: usize, most: usize, forms: &[&str]) {
        for _ in 0..self.below(most + 1) {
            self.one(part, forms);
        }
    }

    fn one(&mut self, part: usize, forms: &[&str]) {
        let line = self.any(part, forms);
        writeln!(self.text, "{line}").unwrap();
    }

    fn intfic(&mut self) {
        for part in 0..self.parts {
            writeln!(self.text, ":- p{part}").unwrap();
            self.some(
                part,
                2,
                &["Text.", "?- %f => Yes. => No.", "#- %n %c %k => So.", "?- %f => #- %n %c %k => Both."],
            );
            self.some(
                part,
                2,
                &["=- %f = true", "=- %f = false", "+- m + 1", "#- n < 3 => +- n + 2", "#- n > -1 => +- n - 1"],
            );
            self.some(
                part,
                3,
                &[
                    "*- Go. -> %t",
                    "*- On. -> %l",
                    "*- ?- %f => If. -> %t",
                    "*- #- %n %c %k => When. -> %t",
                    "*- Far. -> %x",
                ],
            );
            self.some(part, 1, &["-> %l", "-> %l", "?- %f => -> %l", "#- n == 2 => -> %t"]);
        }
        writeln!(self.text, ":- p{}\nThe end.", self.parts).unwrap();
    }

    fn yack(&mut self) {
        const CONDITIONS: &[&str] = &[
            "",
            "",
            "",
            "[once]",
            "[showonce]",
            "[onceever]",
            "[%f]",
            "[!%f]",
            "[%n %c %k]",
            "[%n + 1 %c %k]",
            "[m % 2 == 1]",
            "[m < n]",
            "[%f && %n != %k]",
            "[g.x]",
            "[g.y %c %k]",
            "[g.x == g.z]",
            "[g.y <= 0 || g.y >= 1]",
            "[asks()]",
            "[count() %c %k]",
            "[random(0, 4) %c %k]",
            "[randomodds(0.5)]",
            "[w == \"red\"]",
            "[%n == null]",
        ];
        const DEEDS: &[&str] = &[
            "x: \"Text.\"",
            "x: \"Text.\"",
            "x: $m",
            "x: $6 / (n - 1)",
            "!%f = YES",
            "!%f = !%f",
            "!m++",
            "!n = random(0, 2)",
            "!n = (n + 1) % 3",
            "!n = %k",
            "!b = m > 1",
            "!w = \"red\"",
            "!w = 2",
            "x: $w * 2",
            "!list[0] = b",
            "!play()",
            "pause 1",
            "waitwhile g.x",
            "override %l",
            "-> %l",
            "limit 2",
        ];
        self.some(0, 1, &[":init\n!n = %k\n-> exit"]);
        self.text += ":start\n";
        for part in 0..self.parts {
            writeln!(self.text, ":p{part}").unwrap();
            let far = if self.formats.len() > 1 { "4 \"Far.\" -> \"%x\"" } else { "4 \"Bye.\" -> exit" };
            let choices = ["1 \"Go.\" -> %t", "2 \"On.\" -> %l", "%k \"Any.\" -> %t", far];
            for forms in [DEEDS, &choices] {
                for _ in 0..self.below(4) {
                    let line = [self.any(part, forms), self.any(part, CONDITIONS)].join(" ");
                    writeln!(self.text, "{line}").unwrap();
                }
            }
            self.some(part, 1, &["-> %l", "-> exit [%f]", "-> %t [n == 2]"]);
        }
        writeln!(self.text, ":p{}\nx: \"The end.\"", self.parts).unwrap();
        // Only `g.x`, `g.y` and `g.z` are to be the game's.
        self.text += "{ a = NO; b = NO; m = 0; n = 0; w = 0 }\n";
    }

    fn tagd(&mut self) {
        const CONDITIONS: &[&str] = &[
            "require_inventory: %i",
            "require_here: %i",
            "equals: %f, yes",
            "less_than: %n, %k",
            "more_than: %n, %k",
            "equals: _yesno, 1",
            "more_than: _turn, %k",
            "equals: w, \"red\"",
        ];
        const TEXTS: &[&str] = &[
            "succeed: Done. #(%f=yes)#",
            "succeed: #(%f=no)#",
            "succeed: Up. #(m+1)#",
            "succeed: Set. #(n=%k)#",
            "succeed: It is !(m)!.",
            "succeed: Share @(6/n)@.",
            "succeed: Say. #(_write_to=w)#",
            "succeed: $(equals:w,\"red\";Red.|Twice @(2*w)@.)$",
            "succeed: Over. #(_game_over=1)#",
            "succeed: $(more_than:%n,%k;High.|Low.)$",
        ];
        self.text +=
            "var(a, no)\nvar(b, no)\nvar(m, 0)\nvar(n, 1)\nvar(w, 0)\nitem(key):\nallow_take: yes\nitem(lamp):\n";
        for part in 0..self.parts {
            writeln!(self.text, "room(p{part}):").unwrap();
            self.one(
                part,
                &["description: Room.", "description: Room.$(require_here:%i; A thing.)$", "first_enter: New."],
            );
            self.some(part, 1, &["items: %i"]);
            self.some(
                part,
                2,
                &["exits: on|%l", "exits: on|%l.gate", "exits: back|p0", "exits: $(equals:%f,yes;hole||%l)$"],
            );
        }
        writeln!(self.text, "room(p{}):\nfirst_enter: The end. #(_game_over=1)#\nexit(gate):", self.parts).unwrap();
        self.one(0, CONDITIONS);
        self.text += "fail: Shut.\n";
        for name in &["pull", "push"][..1 + self.below(2)] {
            writeln!(self.text, "action({name}):").unwrap();
            self.some(0, 2, CONDITIONS);
            let visit = if self.formats.len() > 1 { "visit: %x" } else { "gain: lamp" };
            self.some(0, 1, &["gain: %i", "lose: %i", "disappear: %i", "drop: key", visit]);
            self.one(0, TEXTS);
        }
    }

    fn scenes(&mut self) {
        self.text += "<Scene name=\"s\">\n";
        // A generator that is seeded only once never comes back to a state.
        let draw = match self.formats {
            ["seeded.xml"] => {
                "<Func>math.randomseed(1 + (userdata.a and 1 or 0)); userdata.n = math.random(0, 2)</Func>"
            }
            _ => "<Func>userdata.n = math.random(0, 2)</Func>",
        };
        for part in 0..self.parts {
            writeln!(self.text, "<Narrative name=\"p{part}\">").unwrap();
            let items = [
                "<Snippet>Text.</Snippet>",
                "<Snippet if=\"userdata.%f\">If.</Snippet>",
                "<Snippet if=\"(userdata.%n or 0) > %k\">More.</Snippet>",
                "<Snippet if=\"userdata.n == %k\">It is ${userdata.n + 1}.</Snippet>",
                "<Snippet if=\"userdata.a\">Twice ${userdata.n * 2}.</Snippet>",
                "<Func>userdata.%f = not userdata.%f</Func>",
                "<Func>userdata.m = (userdata.m or 0) + 1</Func>",
                draw,
                "<Func>for i = 1, 2 do userdata.n = i end</Func>",
                "<Goto if=\"userdata.%f\" next=\"%l\"/>",
            ];
            self.some(part, 3, &items);
            self.text += "<Choice>\n";
            for _ in 0..=self.below(2) {
                let options = [
                    "<Option text=\"Go.\" next=\"%t\"/>",
                    "<Option text=\"On.\" next=\"%l\"/>",
                    "<Option text=\"If.\" if=\"userdata.%f\" next=\"%t\"/>",
                    "<Option text=\"Far.\" if=\"userdata.n ~= %k\" next=\"%x\"/>",
                ];
                self.one(part, &options);
            }
            self.text += "</Choice>\n</Narrative>\n";
        }
        writeln!(
            self.text,
            "<Narrative name=\"p{}\">\n<Snippet>The end.</Snippet>\n</Narrative>\n</Scene>",
            self.parts
        )
        .unwrap();
    }

    fn scenario(&mut self) {
        for part in 0..self.parts {
            writeln!(self.text, "p{part}:\n Text.").unwrap();
            self.one(part, &["A,B\n-> %t,%t", "A,B\n-> %t,%l,%t", "A,\n-> %t,%x", "A,\n-> %t", "-> %t", " More."]);
        }
        writeln!(self.text, "p{}:\n The end.", self.parts).unwrap();
    }
}
