-- Each line is the body of a function. The same line of language.out is what Lua 5.4 returns for it.
return 7 // 2, -7 // 2, 7 % -3, -7 % 3, 7 / 2, 2 ^ 10, 7.5 // 2, -7.5 % 2, 1e15, 1e14, 123456789012345.0, 0.1 + 0.2
return math.maxinteger + 1 == math.mininteger, math.mininteger // -1, math.mininteger % -1, 1 / 0, -1 / 0, -0.0
return 1 // 0
return 1 % 0
return 0xff, 0x1p4, 0x.8, 3e2, 9223372036854775808, 0xffffffffffffffff, 5 // 0.0, 5.5 % math.huge
return 5 & 3, 5 | 3, 5 ~ 3, ~5, 1 << 63, 1 << 64, -1 >> 1, 2.0 | 1
return "3" | 4
return 1.5 | 1
return "10" + 1, "0x10" * 2, "1e1" - 1, -"2", 10 .. 20, 1.5 .. "", " 5 " / 2
return "ten" + 1
return 1 < "2"
return {} .. "x"
local t = {} return t.a.b
local bag return #bag
return nothing()
return select(2, pcall(function() local t = {} t[nil] = 1 end)):match("table index.*")
return select(2, pcall(function() local t = {} t[0 / 0] = 1 end)):match("table index.*")
return 1 == 1.0, "1" == 1, 2 ^ 53 == 2 ^ 53 + 1, math.maxinteger + 0.0 == math.maxinteger, math.maxinteger < 2 ^ 63
return "a" < "B", "a" < "ab", "" < "a", "a\0b" < "a\0c", nil or 0, false and 1, 0 and "", not nil
return "\65\x42\u{e9}\z   c", [==[a]]b]==], #"é", '\'', ("x"):rep(2)
local s = "" for i = 10, 1, -3 do s = s .. i .. " " end for x = 1, 2, 0.5 do s = s .. x .. " " end return s
local n = 0 for _ = math.maxinteger - 1, math.maxinteger do n = n + 1 end return n
return select(2, pcall(function() for _ = 1, 2, 0 do end end)):match("'for'.*")
local n = 0 repeat local done = n > 2 n = n + 1 until done return n
local s = "" for i = 1, 4 do if i % 2 == 0 then goto next end s = s .. i ::next:: end return s
local fs = {} for i = 1, 3 do fs[i] = function() i = i + 1 return i end end return fs[1](), fs[1](), fs[3]()
local function f(...) return select("#", ...), select(-1, ...), ... end return f(1, nil, 3)
local function f() return 1, 2 end local t = { f(), f() } return #t, (f())
local function loop(n) if n == 0 then return "done" end return loop(n - 1) end return loop(200000)
local function deep(n) if n == 0 then return 0 end return 1 + deep(n - 1) end return deep(50000)
local a, b, c = 1, 2 a, b = b, a local k <const> = 5 return a, b, c, k
local log = "" do local a <close> = setmetatable({}, { __close = function(_, e) log = log .. tostring(e) end }) end return log
local log = "" pcall(function() local a <close> = setmetatable({}, { __close = function(_, e) log = e end }) error("x", 0) end) return log
local log = "" xpcall(function() local a <close> = setmetatable({}, { __close = function(_, e) log = log .. e end }) error("x", 0) end, function(e) log = "handled " return e .. "!" end) return log
return select(2, pcall(function() local a <close> = 1 end)):match("variable.*")
local t = setmetatable({}, { __index = function(_, k) return k .. "?" end, __len = function() return 7 end }) return t.who, #t, rawlen(t), rawget(t, "who")
local store = {} local t = setmetatable({}, { __newindex = store }) t.a = 1 return rawget(t, "a"), store.a
local V = { __add = function() return "sum" end, __eq = function() return 1 end, __lt = function() return true end, __concat = function() return "cat" end, __unm = function() return "neg" end, __call = function(_, x) return x end } local a, b = setmetatable({}, V), setmetatable({}, V) return a + 1, a == b, a < b, 1 .. a, -a, a(9), rawequal(a, b)
local Dog = {} Dog.__index = Dog function Dog:bark() return self.name .. "!" end return setmetatable({ name = "Rex" }, Dog):bark()
local t = setmetatable({}, { __metatable = "mine" }) return getmetatable(t), pcall(setmetatable, t, {})
return select(2, pcall(function() local t = {} setmetatable(t, { __index = t }) return t.x end)):match("'__index'.*")
local mt = { __mode = "v", __gc = type } setmetatable({}, mt) return mt.__mode, mt.__gc == type
return setmetatable({}, 1)
return setmetatable(1, {})
return tostring(setmetatable({}, { __tostring = function() return "me" end })), tostring(setmetatable({}, { __name = "Door" })):match("^Door: 0x%x+$") ~= nil
return tostring(setmetatable({}, { __tostring = function() return {} end }))
return tostring(nil), tostring(true), tostring(1e100), tostring(-1e-7), tostring(2 ^ 63), tostring(print):match("^function: ")
return tonumber("0x1F"), tonumber("z", 36), tonumber("1e"), tonumber(" 12 "), tonumber("8", 8), tonumber(".5"), tonumber("inf")
return pcall(error), pcall(error, "plain", 0), select(2, pcall(error, { code = 3 })).code
error("placed")
local function f() error("up", 2) end f()
return assert(1, 2, 3), pcall(assert, false), pcall(assert, nil, "why")
return xpcall(function(a, b) return a + b, "ok" end, print, 1, 2)
return xpcall(function() local t = nil return t.x end, function(e) return "seen: " .. e end)
return xpcall(error, function(e) return e.n end, { n = 4 })
return (xpcall(error, error)), (xpcall(nil, tostring)), pcall(xpcall, print)
local function f() return f() + 1 end local ok, e = pcall(f) return ok, e:match("stack overflow")
local t = setmetatable({}, {}) getmetatable(t).__index = function(t, k) return t[k] + 1 end return (pcall(function() return t.x end))
return pcall(pcall), pcall(pcall, 5)
return #{ 1, 2, 3, 4, 5, [6] = 6 }, #{ 1, 2, 3, [4] = 4, [5] = 5 }, #{ [1] = 1, [2] = 2, [3] = 3 }, #{ n = 1 }, rawlen({ 1, 2, 3, 4, 5, [6] = 6 })
local t = { 1, 2, 3, 4, 5, [6] = 6 } t = #t return t
local t = { 10, 20, 30 } t[1 << 32] = "a" t[(1 << 32) + 1] = "b" t[(1 << 40) + 2] = "c" return t[1], t[2], t[1 << 32], t[(1 << 32) + 1], t[(1 << 40) + 2], t[(1 << 33) + 1], #t
local t = {} for i = 1, 100 do t[i] = i t[(1 << 32) + i] = -i end local n, sum = 0, 0 for k, v in next, t do n, sum = n + 1, sum + v end return n, sum, t[7], t[(1 << 32) + 7], t[2.0 ^ 32 + 7]
local t = { 1, 2, 3, 4 } t[4] = nil local n = #t t[(1 << 32) + 3] = "far" return n, t[3], t[(1 << 32) + 3], t[(1 << 32) + 4], rawget(t, (1 << 32) + 1), table.unpack(t, (1 << 32) + 3, (1 << 32) + 3)
local t = { [1.0] = "a", [2 ^ 53] = "b", [0.1] = "c", [math.mininteger] = "d" } return t[1], t[1 << 53], t[0.1], t[-2 ^ 63], math.type((next({ [3.0] = 1 })))
local t = { a = 1, b = 2, c = 3, 4, 5 } for k in pairs(t) do t[k] = nil end return next(t)
local t = {} for i = 1, 50 do t["k" .. i] = i end local n = 0 for k, v in next, t do t[k] = nil n = n + v end return n, next(t)
local f, t = pairs({ only = 1 }) return f(t), f(t, "only"), f(t)
local s = "" for k, v in pairs(setmetatable({}, { __pairs = function() return ipairs({ "x", "y" }) end })) do s = s .. k .. v end return s
local n = 0 for i in ipairs(setmetatable({ 1, nil, 3 }, { __index = function(_, i) return i < 5 or nil end })) do n = i end return n
return pcall(next, {}, "absent")
for _ in pairs(nil) do end
for _ in ipairs(nil) do end
return pcall(ipairs)
return rawset({}, "k", 1).k, pcall(rawget, 1, 1)
return type(nil), type(type), _VERSION, _G._G == _G, _G.string == string, getmetatable("").__index == string
function string.shout(s) return s:upper() .. "!" end return ("hi"):shout()
local _ENV = { x = 5 } return x
return math.floor(-2.5), math.ceil(2.1), math.abs(math.mininteger), math.fmod(-7, 3), math.modf(3.7), math.sqrt(16), math.tointeger(3.0), math.ult(1, -1)
return math.max(1, 2.5), math.min(3, 3.0), math.floor(1e300) == 1e300, math.type(1), math.type("1"), math.log(8, 2), math.exp(0), math.pi
return string.format("%.10f %.10f %.10f", math.sin(1), math.atan(1, 2), math.log(10)), math.tointeger(2.5)
return math.floor("x")
return math.random(5, 5), math.type(math.random(0)), math.random() < 1, (pcall(math.random, 2, 1)), pcall(math.random, 1, 2, 3)
return math.random(1.5)
local FAR <const> = 1 << 32 local t = { "near", [4294967297] = "far", [0x100000002] = "farther" } return t[1], t[FAR + 1], t[FAR], t[2], t[FAR | 2], t[-1], t[not nil], t[#t]
