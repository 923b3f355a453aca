-- Runs once in each VM, before the libraries are frozen. It takes out of them whatever reaches the machine, differs from
-- run to run or can outlast the budget, and gives the two functions through which Rust runs scripts.
local methods, charge, log, note_error, refusal_in, is_fatal = ...

local raw = {
	tostring = tostring, format = string.format, find = string.find, split = string.split,
	sort = table.sort, move = table.move, insert = table.insert,
}
local pcall_unguarded, xpcall_unguarded, with_metatable = pcall, xpcall, setmetatable

for _, name in { "collectgarbage", "gcinfo", "getfenv", "setfenv", "loadstring", "newproxy" } do
	_G[name] = nil
end
math.randomseed = nil
_G.print = log

-- Running out of steps or of memory cannot be caught.
local function guarded(ok, ...)
	if ok then
		return true, ...
	end
	local problem = refusal_in((...)) or (...)
	if is_fatal(problem) then
		error(problem, 0)
	end
	return false, problem
end

function _G.pcall(...)
	return guarded(pcall_unguarded(...))
end

local function handled(handler, ok, ...)
	if ok then
		return true, ...
	end
	return false, select(2, guarded(pcall_unguarded(handler, (...))))
end

function _G.xpcall(call, handler, ...)
	return handled(handler, guarded(pcall_unguarded(call, ...)))
end

-- An address differs from run to run.
local function without_address(value)
	local kind = type(value)
	if kind ~= "table" and kind ~= "function" then
		return value
	end
	local metatable = getmetatable(value)
	return if type(metatable) == "table" and rawget(metatable, "__tostring") then value else kind
end

function _G.tostring(value)
	return raw.tostring(without_address(value))
end

function string.format(format, ...)
	local values = table.pack(...)
	for index = 1, values.n do
		values[index] = without_address(values[index])
	end
	return raw.format(format, table.unpack(values, 1, values.n))
end

-- A weak table shows when the collector has run. Freezing keeps __mode from being added later.
function _G.setmetatable(object, metatable)
	if type(metatable) == "table" then
		if rawget(metatable, "__mode") ~= nil or rawget(metatable, "__metatable") ~= nil then
			error("a metatable may have no __mode and no __metatable", 2)
		end
		if not table.isfrozen(metatable) then
			table.freeze(metatable)
		end
	end
	return with_metatable(object, metatable)
end

-- No step is counted within these, so they pay for their worst case before they start.
local function size(value)
	return if type(value) == "string" or type(value) == "table" then rawlen(value) else 1
end

local function distance(from, to)
	return math.abs((tonumber(to) or 0) - (tonumber(from) or 0))
end

function string.find(text, pattern, ...)
	charge(size(text) * size(pattern) / 256)
	return raw.find(text, pattern, ...)
end

function string.split(text, separator)
	charge(size(text) * size(separator) / 256)
	return raw.split(text, separator)
end

function table.sort(list, is_before)
	charge(size(list) * 4)
	raw.sort(list, is_before or function(one, other)
		return one < other
	end)
end

function table.move(list, first, last, ...)
	charge(distance(first, last) / 4)
	return raw.move(list, first, last, ...)
end

function table.insert(list, ...)
	if select("#", ...) > 1 then
		charge(distance((...), size(list)) / 16)
	end
	raw.insert(list, ...)
end

-- An entity keeps one frozen `self`. The running callback's state lies among the methods, out of all other reach.
local metatable = { __index = methods, __metatable = "self" }

function metatable.__newindex(_, key, value)
	if key ~= "state" then
		error(`self.{key} would be lost after this callback: keep it in self.state`, 2)
	end
	methods.state = value
end

local function run(callback, self, state, a, b)
	methods.state = state
	local ok, problem = xpcall_unguarded(callback, note_error, self, a, b)
	return ok, if ok then methods.state else problem
end

-- Modules. `open` is lent while the class is being loaded, and compiles a file the first time that it is asked for.
local open
local modules = {}

local function import(name)
	if not open then
		error("require works only at the top of a file, and not within a callback", 2)
	end
	local path, chunk, problem = open(name)
	if problem then
		error(problem, 0)
	elseif chunk then
		modules[path] = { (chunk()) }
	elseif not modules[path] then
		error(`requiring {path} goes round in a circle`, 2)
	end
	return modules[path][1]
end

function _G.require(name)
	return import(if type(name) == "string" then name else error("require takes a path", 2))
end

local function load(lent)
	open = lent
	local ok, class = xpcall_unguarded(import, note_error, nil)
	open = nil
	-- Its own functions are methods of self too.
	if ok and type(class) == "table" then
		for name, value in next, class do
			if type(value) == "function" then
				methods[name] = value
			end
		end
	end
	return ok, class
end

return load, run, metatable
