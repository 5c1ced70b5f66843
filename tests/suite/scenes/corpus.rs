//! Holds the sandbox to real Lua, on the snippets in `tests/lua`.

use std::path::Path;
use std::process::Command;

use super::{func, shown};

/// Code that leaves all that the snippet returns, or its error, in `userdata.out`. It is all on one line.
fn chunk(snippet: &str) -> String {
    format!(
        "local results = table.pack(pcall(function() {snippet} end)) \
         for i = 1, results.n do results[i] = tostring(results[i]) end \
         userdata.out = table.concat(results, ' | '):gsub('%c', function(c) return '^' .. c:byte() end)"
    )
}

fn compare(run: impl Fn(&str) -> String, may_rewrite: bool) {
    let mut differences = Vec::new();
    for name in ["language", "strings", "tables"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lua").join(name);
        let snippets = std::fs::read_to_string(path.with_extension("lua")).unwrap();
        let found: Vec<_> = snippets.lines().skip(1).map(|snippet| run(&chunk(snippet))).collect();
        if may_rewrite {
            let text = format!("-- Written by lua5.4, from {name}.lua.\n{}\n", found.join("\n"));
            std::fs::write(path.with_extension("out"), text).unwrap();
        }
        let expected = std::fs::read_to_string(path.with_extension("out")).unwrap();
        assert_eq!(expected.lines().count(), snippets.lines().count(), "{name}.out is stale");
        let lines = (2..).zip(expected.lines().skip(1).zip(found)).filter(|(_, (expected, found))| expected != found);
        differences
            .extend(lines.map(|(line, (expected, found))| format!("{name}.lua:{line}\n- {expected}\n+ {found}")));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_sandbox_gives_what_lua_gives() {
    let run = |chunk: &str| shown(&(func(chunk) + "<Snippet>${userdata.out}</Snippet>")).replace("\n[end]", "");
    compare(run, false);
}

/// With `REWRITE=1`, it writes the expected output anew.
#[test]
#[ignore = "needs the program lua5.4"]
fn the_expected_output_is_that_of_real_lua() {
    let driver = "userdata = {} assert(load(os.getenv('CHUNK'), '=block'))() io.write(userdata.out)";
    let run = |chunk: &str| {
        let output = Command::new("lua5.4").args(["-e", driver]).env("CHUNK", chunk).output().unwrap();
        assert!(output.status.success(), "{chunk}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    compare(run, std::env::var_os("REWRITE").is_some());
}
