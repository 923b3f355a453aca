--!strict
local function activate(self: Self)
	if self.state.is_reached then
		return
	end
	self.state.is_reached = true
	self:set_skin(1)
	self:play_sound("sound")
	if self.properties.message ~= "" then
		game.show_message(self.properties.message, 2)
	end
	self:fire("reached")
	self:set_checkpoint()
end

return {
	name = "starter_checkpoint",
	label = "Checkpoint",
	help = "Once the player has stepped on it, a death leads back to here.",
	icon = "flag-triangle-right",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/checkpoint.dse", help = "Its second skin shows once it is reached." },
		{ name = "width", type = "number", min = 0.1, max = 1000, default = 2, help = "Of the square in which it senses the player, in metres." },
		{ name = "message", type = "text", default = "Checkpoint", help = "Shown when it is reached." },
		{ name = "sound", type = "sound", default = "starter/sounds/checkpoint.wav", help = "When it is reached." },
	},
	inputs = { { name = "activate", help = "As if the player had stepped on it." } },
	outputs = { { name = "reached", help = "The player is here for the first time." } },
	state = { is_reached = false },

	begin = function(self: Self)
		local half: number = self.properties.width / 2
		self:set_sensor(vector.create(-half, 0, -half), vector.create(half, 2.5, half))
	end,

	touched = function(self: Self, visitor: Entity, entered: boolean)
		if entered and visitor == game.player then
			activate(self)
		end
	end,

	receive = activate,
}
