//! Stories in the languages of games: ink and Yarn.

use std::fmt::Write;

use super::Writer;

const INK_CONDITIONS: &[&str] = &[
    "%f",
    "not %f",
    "%n %c %k",
    "m + 1 %c %k",
    "m mod 2 == 1",
    "m < n",
    "(n - t) / 2 %c 0",
    "%p",
    "%p %c %k",
    "TURNS_SINCE(-> %p) %c %k",
    "CHOICE_COUNT() %c 1",
    "bag ? %i",
    "bag !? (key, lamp)",
    "not bag",
    "LIST_COUNT(bag) %c 1",
    "LIST_MIN(bag) == %i",
    "LIST_INVERT(bag) ? lamp",
    "(bag ^ (key, coin)) && a",
    "RANDOM(0, 3) %c %k",
    "twice(n) > %k",
    "depth(n) == 2",
    "t %c 1",
    "w == \"red\"",
    "w == \"n1\"",
    "asks()",
    "count() %c %k",
];

const INK_DEEDS: &[&str] = &[
    "Text.",
    "{One|Two|Three}.",
    "{&Tick|Tock} <>",
    "{~Heads|Tails}.",
    "{!Once {%?:so|not so}}.",
    "{%?:Yes|No {say(n)}}.",
    "It is {m}, {bag} and {6 / (n - 1)}.",
    "~ %f = %?",
    "~ m++",
    "~ n = (n + 1) mod 3",
    "~ n = %k",
    "~ t = n",
    "~ bump(m)",
    "~ flip(%f)",
    "~ bag += %i",
    "~ bag += coin",
    "~ bag -= %i",
    "~ bag = ()",
    "~ bag = LIST_RANDOM(LIST_ALL(key))",
    "~ w = \"{%f:red|n{n}}\"",
    "~ w = \"{say(n)}\"",
    "~ next = -> %l",
    "~ play()",
    "-> aside(%k) ->",
    "-> detour ->",
    "-> escape ->",
    "-> errand(-> %p)",
    "~ t = tidy(t)",
    "<- offers(%k)",
    "{%?: -> %l}",
];

const INK_OPTIONS: &[&str] = &[
    "+ [Go.] -> %p",
    "* On. -> %l",
    "* {%?} If. -> %p",
    "+ {%?} [When {t}.] -> %l",
    "* {%?} Nested.\n  ** In. -> %l\n  ** {t > 0} Out. -> %p\n  ** -> %l",
    "+ [Jump.] -> next",
    "* -> %l",
    "+ {%?} [Stop.] -> DONE",
];

const INK_ROUTINES: &str = "\
=== aside(k)
{k > 1: Far.}
+ [Stay.]
+ {k > n} [Turn.]
  ~ b = k == 2
- ->->
=== detour
{a: ->-> p1}
->->
=== escape
+ [Run.] -> p0
+ {b} [Deeper.] -> aside(1) ->
+ [Back.]
- ->->
=== errand(-> back)
+ [Fetch.]
  ~ a = true
* [Dawdle.] -> errand(back)
- -> back
=== function tidy(x)
~ a = x > 0
{n == 2:
  ~ return tidy(shrink())
}
{x == 1:
  ~ b = false
}
~ return x
=== function shrink()
~ n = 1
~ return b + 0
=== offers(k)
* {k > 0} [Aside {k}.]
  ~ n = k
  -> p1
- -> DONE
=== function twice(x)
~ return x * 2
=== function depth(x)
{x <= 0:
  ~ return 0
}
~ temp less = depth(x - 1)
~ return less + (x > 0)
=== function say(x)
{x == 1:n1|{x > 1:red|none}}
=== function bump(ref x)
~ x = x + 1
=== function flip(ref x)
~ x = not x
=== function asks()
~ b = true
~ return a
";

const YARN_CONDITIONS: &[&str] = &[
    "$%f",
    "!$%f",
    "$%n %c %k",
    "$m + 1 %c %k",
    "$m % 2 == 1",
    "$m < $n",
    "$n / 2 > 0.5",
    "$rich",
    "$g_x",
    "$g_y %c %k",
    "visited(\"%p\")",
    "visited_count(\"%p\") %c %k",
    "dice(3) %c %k",
    "floor($n / 2) == 1",
    "count() %c %k",
    "$w == \"red\"",
];

const YARN_DEEDS: &[&str] = &[
    "Ada: Text.",
    "It is {$m} and {6 / ($n - 1)}.",
    "<<if %?>>\nYes.\n<<else>>\nNo.\n<<endif>>",
    "<<once>>\nOnce.\n<<endonce>>",
    "=> This.\n=> That. <<if %?>>",
    "<<set $%f to %?>>",
    "<<set $m += 1>>",
    "<<set $n to ($n + 1) % 3>>",
    "<<set $n to %k>>",
    "<<set $w to \"red\">>",
    "<<play {$n}>>",
    "<<wait 1>>",
    "<<detour aside>>",
    "<<if %?>>\n<<jump %l>>\n<<endif>>",
];

const YARN_OPTIONS: &[&str] = &[
    "-> Go.\n    <<jump %p>>",
    "-> On. <<once>>\n    <<jump %l>>",
    "-> If. <<if %?>>\n    <<jump %p>>",
    "-> Stay.\n    <<set $a to true>>",
    "-> Stop. <<if %?>>\n    <<stop>>",
];

impl Writer<'_> {
    pub(super) fn ink(&mut self) {
        self.conditions = INK_CONDITIONS;
        self.text += "VAR a = false\nVAR b = false\nVAR m = 0\nVAR n = 0\nVAR w = \"\"\nVAR next = -> p1\nVAR bag = ()\n\
                      LIST items = key, lamp\nLIST money = coin\nEXTERNAL asks()\nEXTERNAL count()\nEXTERNAL play()\n-> p0\n";
        for part in 0..self.parts {
            writeln!(self.text, "=== p{part}\n~ temp t = {}", part % 2).unwrap();
            self.some(part, 3, INK_DEEDS);
            self.one(part, &INK_OPTIONS[..2]);
            self.some(part, 2, INK_OPTIONS);
        }
        writeln!(self.text, "=== p{}\nThe end.\n-> END\n{INK_ROUTINES}", self.parts).unwrap();
    }

    pub(super) fn yarn(&mut self) {
        self.conditions = YARN_CONDITIONS;
        for part in 0..self.parts {
            writeln!(self.text, "title: p{part}\n---").unwrap();
            self.some(part, 2, YARN_DEEDS);
            self.some(part, 2, YARN_OPTIONS);
            self.some(part, 1, &["<<jump %l>>", "<<jump %l>>", "<<jump %p>>"]);
            self.text += "===\n";
        }
        writeln!(self.text, "title: p{}\n---\nThe end.", self.parts).unwrap();
        // Only `$g_x` and `$g_y` are to be the game's.
        self.text += "<<declare $a = false>>\n<<declare $b = false>>\n<<declare $m = 0>>\n<<declare $n = 0>>\n\
                      <<declare $w = \"\">>\n<<declare $g_x = false>>\n<<declare $g_y = 0>>\n<<declare $rich = $m > 1>>\n\
                      <<set $a to false>>\n<<set $b to false>>\n<<set $m to 0>>\n<<set $n to 0>>\n<<set $w to \"\">>\n===\n\
                      title: aside\n---\n-> Stay.\n-> Turn. <<if $a>>\n    <<set $b to true>>\n    <<return>>\nBack.\n===\n";
    }
}
