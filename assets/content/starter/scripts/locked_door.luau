--!strict
local motion = require("./lib/motion")

local UNLOCKED_SKIN = 3

local function head_for(self: Self, is_open: boolean)
	if is_open then
		self.state.is_locked = false
		self:set_skin(UNLOCKED_SKIN)
	end
	if self.state.wants_open ~= is_open then
		self.state.wants_open = is_open
		self:set_prompt(if is_open then nil else "Open")
		self:set_ticking(true)
		self:play_sound("sound")
	end
end

return {
	name = "starter_locked_door",
	label = "Locked door",
	help = "The use key opens it if the player has its key. It is its model, or any brushes that are tied to it.",
	icon = "lock",
	body = "solid",
	components = { "door" },
	properties = {
		{ name = "model", type = "model", default = "starter/kit/locked_door.dse", help = "The part that slides up." },
		{ name = "frame", type = "model", default = "starter/kit/locked_door_frame.dse", help = "It stays put." },
		{ name = "skin", type = "number", min = 0, max = 255, help = "0 is red, 1 blue and 2 amber. Unlocked, it wears 3." },
		{ name = "key", type = "text", default = "Red key", help = "The item that it asks for." },
		{ name = "takes_key", type = "flag", help = "The key is used up." },
		{ name = "refusal", type = "text", default = "It is locked. You need the red key.", help = "Shown to a player with no key." },
		{ name = "distance", type = "number", min = 0, max = 1000, default = 2.65, help = "How far it rises, in metres." },
		{ name = "speed", type = "number", min = 0.01, max = 200, default = 4, help = "In metres a second." },
		{ name = "sound", type = "sound", default = "starter/sounds/door.wav", help = "When it sets off." },
		{ name = "refusal_sound", type = "sound", default = "starter/sounds/refuse.wav", help = "With no key." },
	},
	inputs = {
		{ name = "open", help = "Unlocks and opens it, with no key.", opposite = "close" },
		{ name = "close", help = "Shuts it. It stays unlocked." },
	},
	outputs = {
		{ name = "unlocked", help = "The player has used the key." },
		{ name = "refused", help = "The player has tried it with no key." },
		{ name = "opened", help = "It is open.", opposite = "closed" },
		{ name = "closed", help = "It is shut again." },
	},
	state = { is_locked = true, wants_open = false, height = 0 },

	begin = function(self: Self)
		self:set_prompt("Unlock")
		self:set_ticking(false)
	end,

	used = function(self: Self)
		if not self.state.is_locked then
			head_for(self, true)
		elseif game.item_count(self.properties.key) > 0 then
			game.take_item(self.properties.key, if self.properties.takes_key then 1 else 0)
			self:fire("unlocked")
			head_for(self, true)
		else
			if self.properties.refusal ~= "" then
				game.show_message(self.properties.refusal)
			end
			self:play_sound("refusal_sound")
			self:fire("refused")
		end
	end,

	receive = function(self: Self, input: string)
		head_for(self, input == "open")
	end,

	tick = function(self: Self, seconds: number)
		local goal: number = if self.state.wants_open then self.properties.distance else 0
		local height = motion.approach(self.state.height, goal, self.properties.speed * seconds)
		if self:move_to(vector.create(0, height, 0)) then
			return
		end
		self.state.height = height
		self:set_door(self.state.wants_open and height == goal)
		if height == goal then
			self:set_ticking(false)
			self:fire(if self.state.wants_open then "opened" else "closed")
		end
	end,
}
