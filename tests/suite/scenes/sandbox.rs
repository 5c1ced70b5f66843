//! No story can get out of the sandbox, hang it, exhaust it, or make it play differently twice.

use raconte::{Playthrough, Story};

use super::{func, narrative, shown};
use crate::support::{diagnostics, story, turn};

/// On a thread with the smallest stack that a host is likely to have.
fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(1 << 20).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

/// A block that uses up so many instructions in no time: a move is paid for first, and this one fails at once.
fn spending(instructions: u64) -> String {
    func(&format!("pcall(table.move, setmetatable({{}}, {{ __index = error }}), 1, {}, 1)", 2 * instructions))
}

/// Each line of code must end in an error with these words. Most of the turn's budget is spent first, to save time.
fn each_fails_with(words: &str, lines: &str) {
    let spend = spending(8_500_000);
    for code in lines.lines().map(str::trim).filter(|code| !code.is_empty()) {
        let spend = if words == "instructions" { &spend } else { "" };
        let text = on_small_stack(|| shown(&format!("{spend}\n{}", func(code))));
        assert!(text.starts_with("[error: story.xml:2: ") && text.contains(words), "{code}\n{text}");
    }
}

#[test]
fn a_limit_cannot_be_caught() {
    each_fails_with(
        "instructions",
        "while true do pcall(function() while true do end end) end
        xpcall(function() while true do end end, function() while true do end end)
        xpcall(error, function() while true do end end)
        local a <close> = setmetatable({}, { __close = function() while true do end end }) while true do end
        error(setmetatable({}, { __tostring = function() while true do end end }))
        while true do xpcall(error, error) end",
    );
    each_fails_with("16 MiB", "pcall(string.rep, 'x', 1e9)\n xpcall(string.rep, print, 'x', 1e12)");
}

#[test]
fn patterns_pay_for_every_step() {
    each_fails_with(
        "instructions",
        "string.find(('a'):rep(40), ('a*'):rep(40) .. 'b')
        string.match(('a'):rep(1e5), '.-.-.-b')
        for _ in string.gmatch(('('):rep(1e6), '%b()') do end
        string.gsub(('a'):rep(1e6), '[' .. ('b'):rep(1e6) .. ']', '')
        string.find(('a'):rep(1e6), '(a*)%1b')
        string.find(('a'):rep(1e6), ('a'):rep(5e5) .. '.b')
        while true do string.find(('a'):rep(1e6), ('a'):rep(5e5) .. 'b', 1, true) end
        string.gsub(('a'):rep(1e5), '', ('%0'):rep(1e5))
        local s = ('a'):rep(1e6) while true do pcall(string.find, s, '^a*%') end",
    );
}

#[test]
fn tables_pay_for_every_element() {
    each_fails_with(
        "instructions",
        "table.move({}, 1, 1e15, 2)
        table.insert(setmetatable({}, { __len = function() return 1e15 end }), 1, 0)
        table.remove(setmetatable({}, { __len = function() return 1e15 end }), 1)
        table.concat(setmetatable({}, { __index = table.concat, __len = rawlen }), '', 1, 1e15)
        while true do table.unpack({}, 1, 9e5) end
        local function f(...) while true do select('#', ...) end end f(table.unpack({}, 1, 4e5))
        local s, t = ('x'):rep(1e6), {} for i = 1, 1e4 do t[i] = s end while true do table.sort(t) end
        local t = {} for i = 1, 1e5 do t[i] = i end for i = 1, 1e5 do t[i] = nil end while true do next(t) end
        local t = {} for i = 1, 5e4 do t[i] = i end while true do pairs(t) end
        local t = {} for i = 1, 1e5 do t[i] = i end for i = 1, 1e9 do t[-i] = 1 t[-i] = nil end
        local t = {} for i = 1, 1e9 do t[i / 10 + 0.01] = i end
        local t = {} for i = 1, 1e5 do t[i * 65535] = i end
        local t = {} for _ = 1, 1900 do t = setmetatable({}, { __index = t }) end while true do local _ = t.x end
        local mt = {} for i = 1, 3e4 do mt[-i] = i end while true do setmetatable({}, mt) end",
    );
}

#[test]
fn strings_pay_for_every_byte() {
    each_fails_with(
        "instructions",
        "local s = ('x'):rep(2e6) while true do local _ = s .. 'y' end
        local a, b = ('x'):rep(2e6), ('x'):rep(2e6) while a == b and a <= b do end
        local a, b = ('x'):rep(2e6), ('x'):rep(2e6) local t = { [a] = 1 } while t[b] do end
        local s = (' '):rep(2e6) .. '1' while s + 1 do end
        while true do string.format('%99.99f', 1e308) end
        local s = (' '):rep(2e6) .. '1' while tonumber(s) do end
        local s = ('x'):rep(2e6) while utf8.len(s) do end
        local s = ('x'):rep(2e6) while utf8.offset(s, 2e6) do end
        local s = ('x'):rep(2e6) while true do print(s) end
        local s = ('x'):rep(2e6) while true do pcall(error, s) end
        local t = { 'Aa', 'BB' } for i = 0, 1e6 do local s = '' for b = 0, 19 do s = s .. t[(i >> b & 1) + 1] end end
        local function f(n) if n > 0 then return 1 + f(n - 1) end while true do pcall(error) end end f(5e4)",
    );
}

#[test]
fn what_could_not_be_held_is_never_made() {
    let many = ["s"; 190].join(" .. ");
    each_fails_with(
        "16 MiB",
        &format!(
            "local s = ('x'):rep(1e7) s = {many}
            local s = 'x' while true do s = s .. s end
            local t = {{}} while true do t = {{ t }} end
            local a, b = ('a'):rep(1e7), ('b'):rep(1e7) return #a + #b
            string.rep('', 1e12, 'x')
            string.pack('c2000000000', '')
            local s = ('x'):rep(1e7) string.format('%s%s', s, s)
            local s = ('x'):rep(1e7) string.format('%s%s', setmetatable({{}}, {{ __tostring = function() return s end }}), s)
            string.gsub(('x'):rep(1e4), '.', ('y'):rep(1e6))
            local s = ('x'):rep(1e6) table.concat(setmetatable({{}}, {{ __index = function() return s end }}), '', 1, 1e9)
            table.sort(setmetatable({{}}, {{ __len = function() return 2e9 end }}))
            local t = {{}} for _ = 1, 60 do t = {{ t, t }} end userdata.tree = t
            local s, t = ('x'):rep(1e6), {{}} for i = 1, 1e4 do t[i] = s end userdata.copies = t
            local s, t = ('x'):rep(1e6), {{}} for i = 1, 1e4 do t[i] = {{ [s] = 1 }} end userdata.keys = t"
        ),
    );
    assert_eq!(shown("<Snippet>[${string.rep('', 1e15)}]</Snippet>"), "[]\n[end]");
}

#[test]
fn all_of_userdata_counts_even_where_a_block_names_only_a_part() {
    let text = shown(&["a", "b"].map(|name| func(&format!("userdata.{name} = ('x'):rep(9e6)")) + "\n").concat());
    assert!(text.starts_with("[error: story.xml:2: This Lua needs more than its 16 MiB"), "{text}");
}

#[test]
fn recursion_through_the_library_ends_in_an_error() {
    each_fails_with(
        "overflow",
        "local function f() return 1 + f() end f()
        local t = setmetatable({}, { __index = function(t, k) return t[k] end }) return t.x
        local t = setmetatable({}, { __tostring = function(t) return ('%s'):format(t) end }) print(t)
        local t = setmetatable({}, { __tostring = tostring }) print(t)
        local function f() string.find(('a'):rep(190), ('a?'):rep(190)) return (('x'):gsub('.', f)) end f()
        local function f() table.sort({ 1, 2 }, f) end f()
        local function f() error(select(2, xpcall(f, tostring)), 0) end f()
        local function f() local a <close> = setmetatable({}, { __close = f }) end f()",
    );
    each_fails_with("`__call` must be a function", "local t = {} setmetatable(t, { __call = t })()");
}

#[test]
fn deep_or_long_code_is_refused_when_it_is_loaded() {
    let nested = |open: &str, close: &str| format!("x = {}1{}", open.repeat(5000), close.repeat(5000));
    for code in [nested("(", ")"), nested("{", "}"), nested("not ", ""), nested("function() return ", " end")] {
        let found = on_small_stack(|| diagnostics(&[("story.xml", &narrative(&func(&code)))]));
        assert!(found.contains("it is nested too deeply"), "{found}");
    }
    assert!(diagnostics(&[("story.xml", &narrative(&func(&"x = 1\n".repeat(50_000))))]).contains("over 128 KiB"));
    let chain = format!("x = a{}", " or a".repeat(20_000));
    assert!(diagnostics(&[("story.xml", &narrative(&func(&chain)))]).contains("over 2500"));
}

#[test]
fn the_blocks_of_a_turn_share_one_budget_and_each_turn_has_its_own() {
    let block = spending(4_000_000);
    let choice = "<Choice><Option text='On'/></Choice>";
    let story = story("story.xml", &narrative(&format!("{block}{block}{choice}{block}{block}\n{block}")));
    let mut play = Playthrough::with_seed(&story, 1);
    assert_eq!(turn(&mut play), ["1) On"]);
    play.answer("1").unwrap();
    assert!(turn(&mut play)[0].starts_with("[error: story.xml:2: Lua has passed its limit"));
}

#[test]
fn only_the_listed_globals_are_there() {
    let list = func("local t = {} for name in pairs(_G) do t[#t + 1] = name end userdata.all = table.concat(t, ' ')");
    assert_eq!(
        shown(&format!("{list}<Snippet>${{userdata.all}} ${{('').dump}}</Snippet>")),
        "_G _VERSION assert error getmetatable ipairs math next pairs pcall print rawequal rawget rawlen rawset select \
         setmetatable string table tonumber tostring type userdata utf8 xpcall nil\n[end]"
    );
}

#[test]
fn nothing_outlives_a_block_or_shows_when_garbage_is_collected() {
    let vandal = func("getmetatable('').__index.upper = nil getmetatable('').__add = nil _ENV['ma' .. 'th'].pi = 3");
    let garbage = func(
        "local weak = setmetatable({ {} }, { __mode = 'v' }) setmetatable({}, { __gc = function() userdata.ran = 1 end })
         for _ = 1, 40 do local _ = ('x'):rep(1e6) end userdata.kept = #weak",
    );
    let report = "<Snippet>${('a'):upper()} ${'1' + 1} ${math.pi > 3} ${userdata.ran} ${userdata.kept}</Snippet>";
    assert_eq!(shown(&format!("{vandal}{garbage}{report}")), "A 2 true nil 1\n[end]");
}

#[test]
fn no_address_shows() {
    let code = "local t, order = { [2.5] = 'x', [true] = 't', a = 'a', [3] = 'y', [false] = 'f' }, ''
        for i = 1, 9 do t[i % 2 == 0 and {} or function() return i end] = i end
        for _, value in pairs(t) do order = order .. value end
        userdata.text = ('%s %s %p'):format(order, {}, print)";
    assert_eq!(
        shown(&(func(code) + "<Snippet>${userdata.text}</Snippet>")),
        "xyaft123456789 table: 0x0000000000000a 0x0000000000000b\n[end]"
    );
}

#[test]
fn what_cannot_be_kept_is_named() {
    each_fails_with(
        "`userdata.bad`",
        "userdata.bad = { { print } }
        userdata.bad = 1 / 0
        userdata.bad = 0 / 0
        userdata.bad = ('é'):sub(1, 1)
        userdata.bad = setmetatable({}, {})
        userdata.bad = { [1.5] = 1 }
        userdata.bad = { [true] = 1 }
        userdata.bad = userdata
        local t = {} for _ = 1, 64 do t = { t } end userdata.bad = t",
    );
    each_fails_with("the key `1`", "userdata[1] = 'first'");
    let keep =
        func("local t = { 1, ['1'] = 2.0, [1 << 32 | 1] = 'far' } for _ = 1, 63 do t = { t } end userdata.deep = t");
    let fetch =
        func("local t = userdata.deep for _ = 1, 63 do t = t[1] end userdata.got = t[1] .. t['1'] .. t[1 << 32 | 1]");
    assert_eq!(shown(&format!("{keep}{fetch}<Snippet>${{userdata.got}}</Snippet>")), "12.0far\n[end]");
}

#[test]
fn userdata_is_the_store_of_all_formats_however_it_is_reached() {
    let code =
        "userdata['#first actor'] = 'mine' local all = _G['user' .. 'data'] all.coins = all.coins + 1 all.old = nil";
    let scene =
        narrative(&(func(code) + "<Snippet>${userdata.coins} ${userdata.old} ${userdata['#first actor']}</Snippet>"));
    let story =
        Story::from_sources([("a.intfic", ":- a\n+- coins + 2\n=- old = true\n-> b.xml"), ("b.xml", &scene)]).unwrap();
    assert_eq!(turn(&mut Playthrough::with_seed(&story, 1)), ["3 nil mine", "[end]"]);
}
