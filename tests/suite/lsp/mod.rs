//! `raconte lsp`, through the protocol.

mod client;
mod diagnostics;
mod ink;
mod names;
mod protocol;
mod writing;
mod yarn;

/// One story in five formats, without a fault. They share `coins`.
const TOWN: [(&str, &str); 6] = [
    (
        "main.intfic",
        ":- gate\n#- coins > 0 => Rich.\n+- coins + 1\n*- Walk -> town.tagd#square\n*- Dream -> dream.xml#night/moon\n*- Nap -> nap.scenario\n*- Stay -> gate\n",
    ),
    (
        "town.tagd",
        "/* The\n   town. */\nvar(coins, 0)\nimport(parts/inn)\nroom(0.0.0|square|plaza):\n  description: You have !(coins)!.\n  exits: north|Inn\n",
    ),
    (
        "parts/inn.tagd",
        "room(inn):\n  description: An inn.\n  items: mug\n  exits: out|square, back|plaza\nitem(mug):\n  allow_take: yes\naction(talk):\n  visit: ../guard.yack#greet\n",
    ),
    (
        "guard.yack",
        ":greet\nguard: \"Halt 😀\" -> pay [coins > 1]  // Rude.\n-> \"main.intfic#gate\"\n:pay\n!coins -= 1\nshutup\n:start\n",
    ),
    (
        "dream.xml",
        "<Scene name=\"night\" default=\"moon\">\n<Narrative name=\"moon\"><Snippet>Up ${userdata.coins}</Snippet><Goto next=\"sun\"/></Narrative>\n<Narrative name=\"sun\"><Goto next=\"night/moon\" if=\"userdata.coins == 9\"/></Narrative>\n</Scene>\n",
    ),
    ("nap.scenario", "doze:\n Zzz.\nwake,sleep\n->main.intfic#gate,doze,doze\n"),
];

/// With every file of [`TOWN`] open.
fn town() -> client::Editor {
    let mut editor = client::Editor::new(&TOWN);
    TOWN.iter().for_each(|(name, _)| editor.open(name));
    editor
}
