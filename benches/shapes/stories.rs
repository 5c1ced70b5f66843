//! Stories of the shapes that multiply states. A flawed one has a trap and one line that is never shown; a sound one has neither.

/// Adds a formatted line to a story.
macro_rules! line {
    ($story:expr, $($text:tt)*) => {{
        $story.push_str(&format!($($text)*));
        $story.push('\n');
    }};
}

pub struct Shape {
    pub name: &'static str,
    pub file: &'static str,
    pub usual_size: usize,
    pub write: fn(usize, bool) -> String,
}

pub const SHAPES: &[Shape] = &[
    Shape { name: "chapters", file: "story.yack", usual_size: 200, write: chapters },
    Shape { name: "grind", file: "story.intfic", usual_size: 1000, write: grind },
    Shape { name: "epilogue", file: "story.intfic", usual_size: 64, write: epilogue },
    Shape { name: "house", file: "story.tagd", usual_size: 10, write: house },
    Shape { name: "inquest", file: "story.yack", usual_size: 60, write: inquest },
    Shape { name: "market", file: "story.intfic", usual_size: 8, write: |size, flawed| market(size, flawed, true) },
    Shape { name: "fortune", file: "story.intfic", usual_size: 8, write: |size, flawed| market(size, flawed, false) },
    Shape { name: "friends", file: "story.intfic", usual_size: 60, write: |size, flawed| friends(size, flawed, false) },
    Shape { name: "rivals", file: "story.intfic", usual_size: 20, write: |size, flawed| friends(size, flawed, true) },
    Shape { name: "voyage", file: "story.yack", usual_size: 20, write: voyage },
    Shape { name: "chain", file: "story.yack", usual_size: 20_000, write: chain },
    Shape { name: "corridor", file: "story.tagd", usual_size: 8000, write: corridor },
    Shape { name: "term", file: "story.yack", usual_size: 7, write: term },
];

/// A number below `bound` that looks random, and is the same in every run.
fn scatter(n: usize, bound: usize) -> usize {
    ((n as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33)
        as usize
        % bound
}

/// Chapters of eight once-only topics.
fn chapters(size: usize, flawed: bool) -> String {
    let mut story = ":start\n1 \"Guild.\" -> guild\n2 \"Crown.\" -> hub0\n:guild\n!g.guild <- YES\n".to_owned();
    for n in 0..size {
        let is_bad = flawed && n == size * 3 / 4;
        line!(story, ":hub{n}\nlimit 9");
        (1..=8).for_each(|k| line!(story, "{k} \"Topic {k}.\" -> topic{n}_{k} [once]"));
        line!(story, "9 \"Move on.\" -> leave{n} [g.clue{n}]\n9 \"Wait.\" -> hub{n}");
        for k in 1..=8 {
            line!(story, ":topic{n}_{k}\nwitness: \"Well.\"");
            match k {
                4 if is_bad => line!(story, "!g.clue{n} <- YES [g.guild || !g.rude{n}]"),
                4 => line!(story, "!g.clue{n} <- YES"),
                6 => line!(story, "!g.rude{n} <- YES"),
                _ => {}
            }
            line!(story, "-> hub{n}");
        }
        line!(story, ":leave{n}\nwitness: \"The guild thanks you.\" [g.guild] [g.rude{n}]");
        if is_bad {
            line!(story, "witness: \"You left without a clue.\" [!g.clue{n}]");
        }
    }
    story
}

/// Two counters that grow without bound.
fn grind(size: usize, flawed: bool) -> String {
    let mut story = format!(":- town\n+- days + 1\n#- days > {size} => The seasons have turned.\n");
    let deadline = if flawed { format!("#- days < {size} => ") } else { String::new() };
    if flawed {
        line!(story, "#- skill < 3 => ?- licensed => You were licensed as a novice.");
    }
    line!(story, "*- Train. -> train -> train\n*- Rest. -> rest -> town\n*- ?- licensed => Sail. -> sail -> sea");
    line!(story, "*- #- skill >= {} => {deadline}Sit the exam. -> exam -> exam", size / 10);
    story + ":- train\n+- skill + 1\n-> town\n:- exam\n=- licensed = true\n-> town\n:- sea\nThe end.\n"
}

/// Decisions that are all read at the end, where one pattern of half of them leads to the oubliette.
fn epilogue(size: usize, flawed: bool) -> String {
    let mut story = String::new();
    for n in 0..size {
        line!(story, ":- ask{n}\n*- Spare. -> spare -> spare{n}\n*- Strike. -> strike -> ask{}", n + 1);
        line!(story, ":- spare{n}\n=- spared{n} = true\n+- mercy + 1\n-> ask{}", n + 1);
    }
    line!(story, ":- ask{size}\n#- mercy == {size} => You spared them all.");
    (0..size).for_each(|n| line!(story, "?- spared{n} => Prisoner {n} writes. => Prisoner {n} is mourned."));
    if flawed {
        line!(story, "#- mercy < 2 => ?- spared0 => ?- spared{} => Two friends stand by you.", size - 1);
    }
    line!(story, "-> gate0");
    let gates = size / 2;
    for k in 0..gates {
        let mut ways = [format!("gate{}", k + 1), "home".to_owned()];
        ways.rotate_left(scatter(k, 2));
        line!(story, ":- gate{k}\n?- spared{} => -> {} => -> {}", size - 1 - 2 * k, ways[0], ways[1]);
    }
    let out = if flawed { format!("gate{gates}") } else { "home".to_owned() };
    story
        + &format!(
            ":- gate{gates}\n*- Shout. -> shout -> gate{gates}\n*- Climb. -> climb -> {out}\n:- home\nThe end.\n"
        )
}

/// Things that can be left in any of twice as many rooms, and are all needed at the last door.
fn house(size: usize, flawed: bool) -> String {
    let (mut story, last) = (String::new(), 2 * size - 1);
    let things = |wanted: &dyn Fn(usize) -> bool| {
        (0..size).filter(|&k| wanted(k)).map(|k| format!("thing{k}")).collect::<Vec<_>>().join(", ")
    };
    for n in 0..=last {
        let exits = [if n > 0 { "west" } else { "" }, if n < last { "east" } else { "down.chute" }].join(", ");
        line!(
            story,
            "room({n}.0.0):\n  description: Room {n}.\n  exits: {exits}\n  items: {}",
            things(&|k| scatter(k, last) == n)
        );
    }
    line!(story, "room({last}.0.-1):\n  description: The cellar.\n  exits: down.door");
    line!(story, "room({last}.0.-2):\n  first_enter: The end. #(_game_over=1)#");
    line!(story, "exit(chute):\n  require_inventory: {}\n  fail: No way back.", things(&|k| !flawed || k != size / 2));
    line!(story, "exit(door):\n  require_inventory: {}", things(&|_| true));
    for k in 0..size {
        line!(
            story,
            "item(thing{k}):\n  allow_take: yes\naction(drop_thing{k}):\n  require_inventory: thing{k}\n  drop: thing{k}"
        );
    }
    if flawed {
        line!(story, "action(compare):\n  require_inventory: thing0\n  require_here: thing0\n  succeed: Just alike.");
    }
    story
}

/// One hub of once-only questions, some of which others unlock, and a count of the clues that they give.
fn inquest(size: usize, flawed: bool) -> String {
    let mut story = format!(":start\n:hub\nlimit {}\n", size + 2);
    for k in 0..size {
        let lock = if k % 3 == 2 { format!(" [g.asked{}]", scatter(k, k)) } else { String::new() };
        line!(story, "{k} \"Question {k}.\" -> ask{k} [once]{lock}");
    }
    line!(story, "{size} \"Accuse.\" -> accuse [g.clues >= {}]\n{} \"Think.\" -> hub", size.div_ceil(2), size + 1);
    for k in 0..size {
        line!(story, ":ask{k}\n!g.asked{k} <- YES");
        if k % 2 == 0 {
            line!(story, "!g.clues++{}", if flawed && k == 0 { " [!g.asked1]" } else { "" });
        }
        line!(story, "-> hub");
    }
    line!(story, ":accuse");
    (0..size).filter(|k| k % 2 == 1).for_each(|k| line!(story, "judge: \"You asked {k}.\" [g.asked{k}]"));
    if flawed {
        line!(story, "judge: \"You never asked the first.\" [!g.asked0]");
    }
    story
}

/// Money that is earned, spent on wares and partly got back for them. The purse may have a limit.
fn market(size: usize, flawed: bool, is_limited: bool) -> String {
    let mut story = ":- square\n".to_owned();
    let limit = if is_limited { "#- gold < 500 => " } else { "" };
    let shift = if flawed { "#- quarrels < 1 => " } else { "" };
    line!(story, "*- {limit}{shift}Work. -> work -> work\n*- Quarrel. -> quarrel -> quarrel");
    line!(story, "*- #- gold >= 400 => ?- has0 => Take the ferry. -> ferry -> ferry");
    for k in 0..size {
        line!(story, "*- #- gold >= {} => #- owns{k} < 1 => Buy {k}. -> buy{k} -> buy{k}", 10 + 2 * scatter(k, 40));
        line!(story, "*- #- owns{k} > 0 => Sell {k}. -> sell{k} -> sell{k}");
    }
    line!(story, ":- work\n+- gold + 7\n-> square\n:- quarrel\n+- quarrels + 1\n-> square");
    for k in 0..size {
        line!(story, ":- buy{k}\n+- gold + -{}\n+- owns{k} + 1\n=- has{k} = true\n-> square", 10 + 2 * scatter(k, 40));
        line!(story, ":- sell{k}\n+- gold + {}\n+- owns{k} + -1\n=- has{k} = false\n-> square", 5 + scatter(k, 40));
    }
    line!(story, ":- ferry");
    (1..size).for_each(|k| line!(story, "?- has{k} => You take {k} with you."));
    if flawed {
        line!(story, "#- gold < 0 => You leave in debt.");
    }
    story
}

/// Scenes that raise or lower one of five scores, each remembered at the end. With rivals, another score moves the other way.
fn friends(size: usize, flawed: bool, has_rivals: bool) -> String {
    let mut story = String::new();
    for n in 0..size {
        let (friend, rival) = (n % 5, (n + 1 + scatter(n, 4)) % 5);
        line!(story, ":- scene{n}\n*- Be kind. -> kind -> kind{n}\n*- Be curt. -> curt -> curt{n}");
        line!(story, ":- kind{n}\n=- kind{n} = true\n+- love{friend} + {}", 1 + scatter(n, 3));
        if has_rivals {
            line!(story, "+- love{rival} + -1");
        }
        line!(story, "-> scene{0}\n:- curt{n}\n+- love{friend} + -1\n-> scene{0}", n + 1);
    }
    line!(story, ":- scene{size}");
    (0..size).for_each(|n| line!(story, "?- kind{n} => Scene {n} is remembered."));
    if flawed {
        line!(story, "#- love0 > {size} => You are adored.");
    }
    line!(story, "-> ball\n:- ball\n*- Linger. -> linger -> ball");
    (0..5).for_each(|k| line!(story, "*- #- love{k} > 1 => Leave with {k}. -> with{k} -> home"));
    if !flawed {
        line!(story, "*- Leave alone. -> alone -> home");
    }
    story + ":- home\nThe end.\n"
}

/// As many days at sea as there are events in a random table. Each event happens once, and changes the stores.
fn voyage(size: usize, flawed: bool) -> String {
    let mut story = format!(":start\n!g.food <- {size}\n:day\n-> port [g.day >= {size}]\n-> adrift [g.food <= 0]\n");
    line!(
        story,
        "1 \"Sail.\" -> sail\n2 \"Fish.\" -> fish [g.food < 10]\n:fish\n!g.food += random(1, 3)\n!g.day++\n-> day"
    );
    line!(story, ":sail\n!g.day++\n!g.food -= 2\n!g.roll <- random(1, {})", size * 10);
    (0..size).for_each(|k| line!(story, "-> event{k} [g.roll <= {}]", 10 * k + 10));
    for k in 0..size {
        line!(
            story,
            ":event{k}\n-> day [g.seen{k}]\n!g.seen{k} <- YES\n!g.food += {}\n-> day",
            scatter(k, 4) as i32 - 2
        );
    }
    line!(
        story,
        ":adrift\n1 \"Drift.\" -> adrift\n2 \"Signal.\" -> port{}\n:port",
        if flawed { " [g.seen0]" } else { "" }
    );
    (0..size).for_each(|k| line!(story, "mate: \"Remember {k}?\" [g.seen{k}]"));
    if flawed {
        line!(story, "mate: \"A whole year.\" [g.day > {size}]");
    }
    story
}

/// A term of 84 days. Each friend is free on one day of the week, and three visits make a bond.
fn term(size: usize, flawed: bool) -> String {
    let mut story = format!(":start\n:morning\n-> exam [g.day >= 84]\nlimit {}\n", size + 2);
    (0..size).for_each(|k| line!(story, "{k} \"Visit {k}.\" -> visit{k} [g.day % 7 == {}] [g.bond{k} < 3]", k % 7));
    line!(story, "{size} \"Study.\" -> study\n{} \"Sleep.\" -> night", size + 1);
    (0..size).for_each(|k| line!(story, ":visit{k}\n!g.bond{k}++\n-> night"));
    line!(story, ":study\n!g.marks++\n:night\n!g.day++\n-> morning\n:exam");
    line!(
        story,
        "1 \"Pass.\" -> party [g.marks >= 30]\n2 \"Stare.\" -> exam{}\n:party",
        if flawed { "" } else { "\n3 \"Leave.\" -> party" }
    );
    (0..size).for_each(|k| line!(story, "friend{k}: \"Stay in touch.\" [g.bond{k} == 3]"));
    if flawed {
        line!(story, "friend0: \"You never rested.\" [g.marks > 82] [g.bond0 > 1]");
    }
    story
}

/// A long row of labels, each with a once-only option that leads back to it. It has few states, but many marks.
fn chain(size: usize, flawed: bool) -> String {
    let mut story = ":start\n!g.late <- NO\n".to_owned();
    for n in 0..size {
        line!(story, ":link{n}\n1 \"Again.\" -> link{n} [once]\n2 \"On.\" -> link{}", n + 1);
    }
    line!(story, ":link{size}");
    if flawed {
        line!(story, "1 \"Leave.\" -> exit\n2 \"Jump.\" -> pit");
        line!(story, ":pit\nguide: \"Too late.\" [g.late]\n1 \"Shout.\" -> pit");
    }
    story
}

/// A long row of rooms, each with exits and a picture of its own. It has few states, but many commands.
fn corridor(size: usize, flawed: bool) -> String {
    let mut story = String::new();
    for n in 0..size {
        let chute = if flawed && n == size / 2 { ", chute|pit" } else { "" };
        line!(story, "room(hall{n}):\n  description: Hall {n}.\n  items: picture{n}");
        line!(story, "  exits: door{n}|hall{}, arch{n}|hall{}{chute}", n + 1, n.saturating_sub(1));
        line!(story, "item(picture{n}):\n  on_examine: Picture {n}.");
    }
    line!(story, "room(hall{size}):\n  first_enter: The end. #(_game_over=1)#");
    if flawed {
        line!(story, "room(pit):\n  description: A pit.\nroom(attic):\n  description: An attic.");
    }
    story
}
