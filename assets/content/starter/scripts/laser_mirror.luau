--!strict
local motion = require("./lib/motion")

local DEGREES_A_SECOND = 120

local function turn(self: Self)
	self.state.goal += self.properties.step
	self:set_ticking(true)
	self:play_sound("sound")
end

return {
	name = "starter_laser_mirror",
	label = "Laser mirror",
	help = "Reflects a laser's beam with either side. The use key turns it.",
	icon = "flip-horizontal-2",
	body = "solid",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/laser_mirror.dse", help = "The part that turns." },
		{ name = "frame", type = "model", default = "starter/kit/laser_stand.dse", help = "What it stands on." },
		{ name = "step", type = "number", min = -180, max = 180, default = 45, help = "Of one turn, in degrees." },
		{ name = "can_be_used", type = "flag", default = true, help = "Off, only wires turn it." },
		{ name = "sound", type = "sound", default = "starter/sounds/servo.wav", help = "When it turns." },
	},
	inputs = { { name = "turn", help = "Turns it by one step." } },
	outputs = { { name = "turned", help = "It has come to rest." } },
	state = { yaw = 0, goal = 0 },

	begin = function(self: Self)
		self:set_prompt(if self.properties.can_be_used then "Turn" else nil)
		self:set_ticking(false)
	end,

	used = function(self: Self)
		if self.properties.can_be_used then
			turn(self)
		end
	end,

	receive = function(self: Self, input: string)
		if input == "turn" then
			turn(self)
		end
	end,

	tick = function(self: Self, seconds: number)
		local yaw = motion.approach(self.state.yaw, self.state.goal, DEGREES_A_SECOND * seconds)
		if self:move_to(vector.zero, yaw) then
			return
		end
		self.state.yaw = yaw
		if yaw == self.state.goal then
			self:set_ticking(false)
			self:fire("turned")
		end
	end,
}
