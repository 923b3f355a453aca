--!strict
-- Save this file during Play, and the game goes on with the change.
return {
	name = "terminal",
	help = "The player reads it with the use key.",
	icon = "monitor",
	body = "solid",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/terminal.dse" },
		{ name = "prompt", type = "text", default = "Read", help = "What the HUD says that the use key does." },
		{ name = "text", type = "text", default = "No new messages.", help = "What it shows." },
		{ name = "sound", type = "sound", default = "starter/sounds/press.wav" },
	},
	outputs = { { name = "used", help = "It has been used for the first time." } },
	state = { is_used = false },

	begin = function(self: Self)
		self:set_prompt(self.properties.prompt)
	end,

	used = function(self: Self)
		self:play_sound("sound")
		game.show_message(self.properties.text, 7)
		if not self.state.is_used then
			self.state.is_used = true
			self:set_skin(1)
			self:fire("used")
		end
	end,
}
