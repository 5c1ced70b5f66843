//! ink stories of arithmetic and lists, with more values than the brute force can tell apart. The listing checks them.

use std::fmt::Write;

use super::Writer;

const CONDITIONS: &[&str] = &[
    "%n %c %k",
    "%n %c %k%k",
    "%n %c -%k%k",
    "m %c n",
    "%n + %k %c m - %k%k",
    "%n * %k %c 4%k",
    "%n / 1%k %c %k",
    "%n mod 1%k %c %k",
    "not (%n %c 1%k)",
    "%n %c %k%k && %?",
    "%f || %n %c 2%k",
    "x %c %k.5",
    "FLOOR(x) %c %n",
    "MIN(m, n) %c %k",
    "t %c %k%k",
    "%n",
    "%f",
    "w",
    "%p %c %k",
    "TURNS_SINCE(-> %p) %c %k",
    "bag ? %i",
    "bag !? (key, rope)",
    "bag == %i",
    "bag",
    "LIST_COUNT(bag) %c %k",
    "LIST_VALUE(LIST_MAX(bag)) %c %k",
    "LIST_INVERT(bag) ? %i",
    "mood %c wary",
    "size(bag) %c %k",
    "digits(%n) %c %k",
    "RANDOM(0, 2) * 1%k %c %n",
];

const DEEDS: &[&str] = &[
    "{%?:Yes|No}.",
    "{%?: So.}",
    "{%?: -> %l}",
    "It is {100 / (%n - %k%k)}.",
    "It is {bag + %k} and {n mod m}.",
    "{say(bag)}",
    "~ %n += %k%k",
    "~ %n -= 1%k",
    "~ %n++",
    "~ m = n * %k - %k%k",
    "~ n = -m / 3",
    "~ %n = RANDOM(1, 3) * 1%k",
    "~ %n = clamp(%n + 1%k, -%k, %k%k)",
    "~ alter(%n, %k%k)",
    "~ alter(t, -1%k)",
    "~ t = %n",
    "~ x = x + %n / 4.0",
    "~ x = INT(x) * 0.5",
    "~ %f = %?",
    "~ w = \"{%?:red}\"",
    "~ bag += %i",
    "~ bag -= %i",
    "~ bag -= LIST_MIN(bag)",
    "~ bag = LIST_INVERT(bag + key)",
    "~ bag += LIST_RANDOM(LIST_ALL(key))",
    "~ bag += mood",
    "~ mood++",
    "~ pop(bag)",
    "-> count(%k%k) ->",
    "-> trade(%k) ->",
    "<- offers(%n)",
];

const OPTIONS: &[&str] = &[
    "+ [Go.] -> %p",
    "+ [On.] -> %l",
    "+ [Earn.]\n  ~ %n += 1%k\n  -> %p",
    "+ {%?} [Spend.]\n  ~ %n -= %k\n  -> %p",
    "* {%?} If {t}.\n  ** {%?} In. -> %p\n  ** Out. -> %l",
    "* -> %l",
];

const ROUTINES: &str = "\
=== count(k)
~ judge(k)
- (again)
{k > 0 && m < 40:
  ~ k -= 3
  ~ m += 2
  -> again
}
{k < -1: Below.}
->->
=== trade(k)
+ {n >= k} [Buy.]
  ~ n -= k
+ [Leave.] ->-> p0
+ [Sell.]
  ~ n += 5
- {n < 0: Poor.}
->->
=== offers(k)
* {k > 12} [Aside {k}.]
  ~ n = k - m
  -> p1
- ~ m = m + 1
-> DONE
=== function judge(k)
~ a = k > 20
=== function clamp(v, low, high)
~ return MAX(low, MIN(v, high))
=== function alter(ref v, by)
~ v += by
{v > 60:
  ~ v = 60
}
=== function pop(ref list)
~ temp least = LIST_MIN(list)
~ list -= least
~ return least
=== function size(list)
{pop(list):
  ~ return size(list) + 1
}
~ return 0
=== function digits(v)
{v < 10:
  ~ return 1
}
~ return 1 + digits(v / 10)
=== function say(list)
{LIST_COUNT(list) > 1:{LIST_MIN(list)}, {say(list - LIST_MIN(list))}|{list:one|none}}
";

impl Writer<'_> {
    pub(super) fn sums(&mut self) {
        self.conditions = CONDITIONS;
        self.text += "VAR a = false\nVAR b = false\nVAR m = 0\nVAR n = 5\nVAR x = 0.5\nVAR w = \"\"\nVAR bag = ()\nVAR turns = 0\n\
                      LIST items = key, lamp, rope, coin, map\nLIST mood = (cold), wary, warm\n-> p0\n";
        for part in 0..self.parts {
            // Most end after a few turns, so that the listing finishes.
            let limit = if self.parts.is_multiple_of(2) { "" } else { "~ turns++\n{turns > 5: -> END}\n" };
            writeln!(self.text, "=== p{part}\n~ temp t = {part}\n{limit}").unwrap();
            self.some(part, 5, DEEDS);
            self.one(part, &OPTIONS[..3]);
            self.some(part, 2, OPTIONS);
        }
        writeln!(self.text, "=== p{}\nThe end.\n-> END\n{ROUTINES}", self.parts).unwrap();
    }
}
