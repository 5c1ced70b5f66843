-- Each line is the body of a function. The same line of tables.out is what Lua 5.4 returns for it.
local t = { "b" } table.insert(t, "d") table.insert(t, 1, "a") table.insert(t, 3, "c") table.insert(t, 5, "e") return table.concat(t)
table.insert({}, 3, "x")
table.insert({}, 1, 2, 3)
table.insert(nil, 1)
local t = { 1, 2, 3, 4, 5, [6] = 6 } table.insert(t, 7) return table.concat(t), table.remove(t), table.unpack(t)
local t = { "a", "b", "c" } return table.remove(t, 1), table.remove(t), table.remove(t, 2), #t, table.remove({}), table.remove({}, 0)
return (pcall(table.remove, { 1 }, 3)), (pcall(table.remove, { 1 }, 0))
return table.concat(table.move({ 1, 2, 3 }, 1, 3, 2)), table.concat(table.move({ 1, 2, 3 }, 2, 3, 1)), table.concat(table.move({ 1, 2 }, 1, 2, 2, { 9 })), #table.move({}, 1, 0, 1)
table.move({}, 1, math.maxinteger, 2)
table.move({}, -1, math.maxinteger, 2)
return table.concat({ 1, 2.5, "x" }, ", "), table.concat({ 1, 2, 3 }, "-", 2), table.concat({}, "x"), table.concat({ 1, 2 }, 0, 1, 2), table.concat({ 1 }, "", 3, 2)
return (pcall(table.concat, { 1, {}, 3 })), (pcall(table.concat, { 1 }, "", 1, 2))
return table.pack(1, nil, 3).n, table.unpack({ 1, 2, 3 }, 2), table.unpack({ 1 }, 0, 2)
return table.unpack({}, 1, 1e8)
return table.unpack({}, math.mininteger, math.maxinteger)
return select("#", table.unpack({}, 1, 5000)), table.unpack({ [math.maxinteger] = "last" }, math.maxinteger, math.maxinteger)
local t = { 5, 2, 8, 1, 9, 3 } table.sort(t) local up = table.concat(t) table.sort(t, function(a, b) return a > b end) return up, table.concat(t)
local t = {} for i = 1, 40 do t[i] = { key = i % 3, id = i } end table.sort(t, function(a, b) return a.key < b.key end) local s = "" for _, e in ipairs(t) do s = s .. e.id .. " " end return s
return pcall(table.sort, { 1, "a", 2 })
return (pcall(table.sort, { 1, 2, 3, 4, 5 }, function() return true end)), (pcall(table.sort, { 2, 1 }, 3))
local t = {} for i = 1, 20000 do t[i] = i * 7919 % 20011 end table.sort(t) return t[1], t[10000], t[20000]
local real = { 3, 1, 2 } local t = setmetatable({}, { __index = real, __newindex = real, __len = function() return #real end }) table.insert(t, 0) table.sort(t) return table.concat(t), table.remove(t, 1), table.unpack(t)
local t = {} for i = 1, 300000 do t[i] = i end local sum = 0 for _, v in ipairs(t) do sum = sum + v end return sum
local t, n = {}, 0 for i = 1, 30000 do t["key" .. i] = i end for _, v in pairs(t) do n = n + v end return n
local queue = {} for i = 1, 1000 do table.insert(queue, 1, i) end local n = 0 while #queue > 0 do n = n + table.remove(queue, 1) end return n
local s = "" for i = 1, 10000 do s = s .. i end return #s
local kept = ("x"):rep(6000000) local n = 0 for i = 1, 100 do n = n + #(("y"):rep(1000000) .. i) end return #kept, n
local list for i = 1, 40000 do list = { next = list, i } end for _ = 1, 40 do local _ = ("x"):rep(1000000) end local n = 0 while list do n, list = n + list[1], list.next end return n
local t, n = {}, 0 for i = 1, 200 do t[("k"):rep(50) .. i] = i end for k, v in next, t do t[k] = nil n = n + v + #("x"):rep(300000) end return n
