//! Scripts that must be stopped. The tests check each error, and the benchmark how soon it comes.

pub const TOO_LONG: &str = "it ran too long";
/// Each with a part of its error.
pub const HARMFUL: [(&str, &str); 22] = [
    ("while true do end", TOO_LONG),
    ("while true do pcall(function() while true do end end) end", TOO_LONG),
    ("while true do xpcall(function() while true do end end, function() while true do end end) end", TOO_LONG),
    ("local function f() return 1 + f() end f()", "stack overflow"),
    ("local function f() string.gsub('a', 'a', f) end f()", "stack overflow"),
    ("local t = {} while true do t[#t + 1] = table.create(1e5, 0) end", "it ran out of memory"),
    ("local s = 'x' while true do pcall(function() s ..= s end) end", "it ran out of memory"),
    ("pcall(string.rep, 'x', 1e9)", "it ran out of memory"),
    ("local a, b = string.rep('x', 4e6), string.rep('x', 5e6) while a < b do end", TOO_LONG),
    ("string.rep('a', 8e6):find(string.rep('a', 4e6) .. 'b', 1, true)", TOO_LONG),
    ("string.rep('a', 8e6):split(string.rep('a', 4e6) .. 'b')", TOO_LONG),
    ("string.match(string.rep('a', 100), string.rep('a*', 30) .. 'b')", TOO_LONG),
    ("table.move({}, 1, 2e9, 2)", TOO_LONG),
    ("table.insert({}, -2e9, 1)", TOO_LONG),
    ("io.open('secret.txt')", "attempt to index nil with 'open'"),
    ("require('../secret')", "require"),
    ("os.clock()", "attempt to index nil with 'clock'"),
    ("loadstring('return 1')()", "attempt to call a nil value"),
    ("leak = 1", "readonly"),
    ("getmetatable(vector.zero).__index = nil", "readonly"),
    ("setmetatable({}, { __mode = 'v' })", "__mode"),
    ("error({})", "it raised a table as an error"),
];
