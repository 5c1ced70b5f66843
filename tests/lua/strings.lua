-- Each line is the body of a function. The same line of strings.out is what Lua 5.4 returns for it.
return ("hello"):sub(2, -2), ("hello"):sub(-100, 2), ("hello"):sub(4, 2), ("aBc"):upper(), ("aBc"):lower(), ("abc"):reverse(), ("abc"):len()
return ("abc"):byte(1, -1), string.char(72, 105), ("abc"):sub(math.mininteger, math.maxinteger), ("abc"):byte(10)
return ("ab"):rep(3, "-"), ("ab"):rep(0), ("ab"):rep(-1, "x"), (""):rep(5, "."), string.rep(12, 2), ("a"):rep(1, "b")
return string.rep()
return ("x"):rep(1.5)
return string.format("%5d|%-5d|%05d|%+d|%x|%X|%o|%c|%%|%i", 42, 42, -42, 42, 255, 255, 8, 65, 3.0)
return string.format("%.2f|%8.3f|%e|%g|%g|%g|%a|%.0f", 2.675, math.pi, 12345.678, 1e20, 0.0001, 100000, 1, 0.5)
return string.format("%s|%10s|%-6s|%.2s|%s|%s|%s", "a", "right", "left", "cut", nil, 1.0, true)
return string.format("%q %q %q %q", 'a"b\\c\0d\r', 1 / 3, math.mininteger, nil)
return string.format("%s %%s %s", setmetatable({}, { __tostring = function() return "me" end }), 2), string.format("%p", 1)
local t = {} return string.format("%p", t) == tostring(t):match("0x.*"), string.format("%s", t) == tostring(t), tostring(t) ~= tostring({})
return string.format("%d", 1.5)
return string.format("%s")
return (pcall(string.format, "%100d", 1)), (pcall(string.format, "%.100f", 1)), (pcall(string.format, "%y", 1)), #string.format("%99.99f", 1e308)
return ("a.b"):find(".", 1, true), ("abc"):find("b", -1), ("abc"):find("", 10), ("abc"):find("", 4), ("abc"):find("c", -100)
return ("key = value"):find("(%w+)%s*=%s*(%w+)")
return ("abc"):find("^b"), ("abc"):find("^b", 2), ("abc"):find("^", 5), ("a$c"):find("$c"), ("abc"):find("()b()")
return ("  trim me  "):match("^%s*(.-)%s*$"), ("2024-01-05"):match("(%d+)-(%d+)-(%d+)")
return ("f(a(b)c)d"):match("%b()"), ("THE (quick) fox"):match("%f[%a]%l+"), ("say 'hi' now"):match("(['\"])(.-)%1")
return ("a]b"):match("[]]"), ("a-b"):match("[a%-]+"), ("x^"):match("[x^]+"), ("abc"):match("[^%sa]+"), ("a-z"):match("[z-]+"), ("\0x"):match("%z?x") == "\0x"
return ("x"):match("(x")
return ("x"):match("x)")
return ("x"):match("[x")
return ("x"):match("x%")
return ("x"):match("%f")
return ("x"):match("%bx")
return (pcall(string.match, "x", "%2")), pcall(string.match, "x", ("()"):rep(33))
return pcall(string.match, ("a"):rep(300), ("a?"):rep(300))
return #("a"):rep(5000):match(("a"):rep(5000) .. "$"), #("a"):rep(100000):match(".-$")
local s = "" for k, v in ("a=1, b=2"):gmatch("(%w+)=(%w+)") do s = s .. v .. k end return s
local s = "" for w in ("a,b,,c"):gmatch("[^,]*") do s = s .. "<" .. w .. ">" end return s
local s = "" for w in ("^a^b"):gmatch("^.", 2) do s = s .. w end for at in ("ab"):gmatch("()") do s = s .. at end return s
return ("hello world"):gsub("o", "0", 1), ("abc"):gsub("", "-"), ("abc"):gsub("%w*", "x"), ("aaa"):gsub("^a", "b")
return ("hello world"):gsub("(%w+) (%w+)", "%2 %1 %0 %%"), ("abc"):gsub("b", "[%1]"), ("abc"):gsub("()b", "%1"), ("abc"):gsub("b", 5)
return ("$a $b $c"):gsub("%$(%w)", { a = 1, b = false, c = "see" })
return ("1 2 3"):gsub("%d", function(d) if d ~= "2" then return d * 1.5 end end)
return ("abc"):gsub("x", "y"), ("abc"):gsub(".", "x", 0), string.gsub(121, 2, 3)
return ("abc"):gsub("b", "%")
return (pcall(string.gsub, "abc", "b", "%2")), (pcall(string.gsub, "abc", "b", function() return {} end)), (pcall(string.gsub, "a", "b"))
local seed, sum, failed = 1, 0, 0 local function pick(list) seed = (seed * 1103515245 + 12345) % 2147483648 return list[seed // 65536 % #list + 1] end local parts = { "a", "b", ".", "%a", "%S", "[ab]", "[^a]", "[a-c]", "*", "+", "-", "?", "(", ")", "()", "(a*)", "(.)", "^", "$", "%1", "%bab", "%f[b]", " ", "[", "]", "%" } local function note(ok, ...) if not ok then failed = failed + 1 return end for c in table.concat({ select("#", ...), ... }, "|"):gmatch(".") do sum = (sum * 31 + c:byte()) % 1000000007 end end for _ = 1, 4000 do local p, s = "", "" for _ = 1, pick { 1, 2, 3, 4, 5 } do p = p .. pick(parts) end for _ = 1, pick { 0, 3, 6 } do s = s .. pick { "a", "a", "b", " ", "c" } end note(pcall(string.find, s, p, pick { 1, 2, -2 })) note(pcall(string.gsub, s, p, "<%1>")) end return sum, failed
return string.unpack("<i2 z s1 c2 d", string.pack("<i2 z s1 c2 d", -2, "zero", "sized", "ab", 1.5))
return string.packsize("!8 b i8"), #string.pack("c10", "a"), (pcall(string.pack, "b", 300)), string.pack(">I2", 0x4142)
return utf8.char(72, 233, 0x20ac, 0x1f600), utf8.len("héllo"), utf8.len("héllo", 3), utf8.len("", 1), utf8.len("a\xff"), #utf8.charpattern
return utf8.len("\xc0\x80"), utf8.len("\u{d800}"), utf8.len("\u{d800}", 1, -1, true), utf8.len("\u{7fffffff}", 1, -1, true), utf8.len("\xe2\x82")
return utf8.len("abc", 5)
return utf8.codepoint("h€é", 1, -1)
return utf8.codepoint("\xff")
return utf8.codepoint("a", 2)
return utf8.offset("a€b", 3), utf8.offset("a€b", -1), utf8.offset("a€b", -2), utf8.offset("a€b", 0, 3), utf8.offset("a€b", 4), utf8.offset("a€b", 5), utf8.offset("a€b", -4), utf8.offset("", 0)
return utf8.offset("a€b", 1, 3)
local s = "" for at, code in utf8.codes("a€b") do s = s .. at .. ":" .. code .. " " end return s
for _ in utf8.codes("a\xffb") do end
local n = 0 for _ in utf8.codes(("é"):rep(100000)) do n = n + 1 end return n
local s, n = ("ab"):rep(100000), 0 for i = 1, #s do if s:sub(i, i) == "a" and s:byte(i) == 97 then n = n + 1 end end return n
