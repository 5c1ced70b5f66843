//! The code that is compiled to plain instructions means exactly what it means to Lua.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{escape, func, shown};

const VALUES: &[&str] = &[
    "nil",
    "true",
    "false",
    "0",
    "1",
    "2",
    "-1",
    "0.0",
    "-0.0",
    "1.0",
    "2.5",
    "1e308",
    "1e14",
    "1e-5",
    "1 / 3",
    "''",
    "'a'",
    "'1'",
    "' 0x10 '",
    "{}",
    "math.maxinteger",
    "math.mininteger",
    "(1 << 53) + 1",
    "2 ^ 53",
];
const TERMS: &[&str] = &[
    "userdata.a",
    "userdata.a",
    "userdata.b",
    "userdata['b']",
    "(userdata.a or 0)",
    "nil",
    "true",
    "false",
    "0",
    "1",
    "-1",
    "2",
    "1.0",
    ".5",
    "-0.0",
    "4503599627370495",
    "9007199254740993",
    "'a'",
    "'1'",
    "''",
];
const OPERATORS: &[&str] = &["and", "or", "==", "~=", "<", "<=", ">", ">=", "+", "-", "*", "..", "^"];

fn expression() -> impl Strategy<Value = String> {
    select(TERMS).prop_map(str::to_owned).prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            4 => (inner.clone(), select(OPERATORS), inner.clone()).prop_map(|(a, operator, b)| format!("{a} {operator} {b}")),
            1 => inner.clone().prop_map(|a| format!("not {a}")),
            1 => inner.prop_map(|a| format!("({a})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn simple_code_does_what_lua_does(a in select(VALUES), b in select(VALUES), code in expression()) {
        let setup = func(&format!("userdata.a, userdata.b = {a}, {b}"));
        let (plain, called) = (escape(&code), escape(&format!("select(1, {code})")));
        let condition = |code: &str| shown(&format!("{setup}<Snippet if=\"{code}\">Holds.</Snippet>"));
        prop_assert_eq!(condition(&plain), condition(&called));

        let report = "<Snippet>${type(userdata.a)} ${type(userdata.b)} ${math.type(userdata.a or 0)} ${userdata.c}</Snippet>";
        let statement = |code: &str| {
            shown(&format!("{setup}<Func>userdata.a = {code}; userdata.c = userdata.a == 1</Func>{report}<Snippet>${{userdata.a}}</Snippet>"))
        };
        prop_assert_eq!(statement(&plain), statement(&called));

        // A value that cannot be shown is named by its code, which differs.
        let text = |code: &str| {
            let text = shown(&format!("{setup}<Snippet>[${{{code}}}]</Snippet>"));
            if text.contains("a table.") { "table".to_owned() } else { text }
        };
        prop_assert_eq!(text(&plain), text(&called));
    }

    #[test]
    fn a_float_is_shown_as_lua_shows_it(x in proptest::num::f64::NORMAL | proptest::num::f64::SUBNORMAL, digits in -20..20) {
        let near = (x.to_bits() % 1_000_000) as f64 * 10f64.powi(digits);
        let text = shown(&format!(
            "<Func>userdata.x, userdata.y = {x:e}, {near:e}</Func>\
             <Snippet>${{userdata.x}} ${{userdata.y}}</Snippet><Snippet>${{tostring(userdata.x)}} ${{tostring(userdata.y)}}</Snippet>"
        ));
        let lines: Vec<_> = text.lines().collect();
        prop_assert_eq!(lines[0], lines[1]);
    }
}

#[test]
fn simple_code_is_not_run_by_lua() {
    // As blocks, these laps would pass Lua's limit for a turn.
    let text = shown(
        "<Func>userdata.n = (userdata.n or 0) + 1</Func><Goto next='n' if='userdata.n &lt; 150000'/>\
         <Snippet>${userdata.n}</Snippet>",
    );
    assert_eq!(text, "150000\n[end]");
}
