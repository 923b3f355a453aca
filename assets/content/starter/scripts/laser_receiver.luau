--!strict
local SECONDS_BETWEEN_CHECKS = 0.25

return {
	name = "starter_laser_receiver",
	label = "Laser receiver",
	help = "Fires when a laser's beam reaches it, from any side.",
	icon = "target",
	body = "solid",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/laser_receiver.dse", help = "Its second skin is lit." },
		{ name = "stays_lit", type = "flag", help = "Once lit, it needs the beam no more." },
		{ name = "sound", type = "sound", default = "starter/sounds/catch.wav", help = "On being lit." },
	},
	inputs = {
		{ name = "beam_on", help = "A laser sends this when its beam arrives." },
		{ name = "beam_off", help = "A laser sends this when its beam leaves." },
	},
	outputs = {
		{ name = "lit", help = "The first beam has arrived.", opposite = "unlit" },
		{ name = "unlit", help = "The last beam has left." },
	},
	state = { lasers = {}, is_lit = false },

	receive = function(self: Self, input: string)
		self.state.lasers[self:activator() or self.id] = if input == "beam_on" then true else nil
		self:check()
	end,

	-- A laser that is removed sends nothing, so this repeats while there is a beam.
	check = function(self: Self)
		for laser in self.state.lasers do
			if not game.is_present(laser) then
				self.state.lasers[laser] = nil
			end
		end
		local has_beam = next(self.state.lasers) ~= nil
		local is_lit = has_beam or self.state.is_lit and self.properties.stays_lit
		self:cancel("check")
		if has_beam then
			self:after(SECONDS_BETWEEN_CHECKS, "check")
		end
		if is_lit ~= self.state.is_lit then
			self.state.is_lit = is_lit
			self:set_skin(if is_lit then 1 else 0)
			self:fire(if is_lit then "lit" else "unlit")
			if is_lit then
				self:play_sound("sound")
			end
		end
	end,
}
