--!strict
-- In degrees a second, at full power.
local SPIN = 200
-- In metres.
local DROP = 1.6

return {
	name = "reactor",
	help = "Spins until it is shut down.",
	icon = "atom",
	body = "solid",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/reactor_core.dse" },
		{ name = "frame", type = "model", default = "starter/kit/reactor_frame.dse" },
		{ name = "seconds", type = "number", min = 0.1, max = 60, default = 4, help = "How long it takes to run down." },
		{ name = "sound", type = "sound", default = "starter/sounds/power_down.wav" },
	},
	inputs = { { name = "shut_down", help = "It runs down." } },
	outputs = { { name = "stopped", help = "It is safe." } },
	state = { power = 1, yaw = 0, is_stopping = false },

	receive = function(self: Self, input: string)
		if input == "shut_down" and not self.state.is_stopping then
			self.state.is_stopping = true
			self:play_sound("sound")
		end
	end,

	tick = function(self: Self, seconds: number)
		local state = self.state
		if state.is_stopping then
			state.power = math.max(state.power - seconds / self.properties.seconds, 0)
		end
		state.yaw = (state.yaw + SPIN * state.power * seconds) % 360
		self:move_to(vector.create(0, (state.power - 1) * DROP, 0), state.yaw)
		if state.power == 0 then
			self:set_ticking(false)
			self:set_skin(1)
			self:fire("stopped")
		end
	end,
}
