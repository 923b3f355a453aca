--!strict
return {
	name = "starter_objective",
	label = "Objective",
	help = "A task that the HUD lists until it is done.",
	icon = "list-checks",
	properties = {
		{ name = "text", type = "text", default = "Find the exit", help = "What the player is to do." },
		{ name = "at_start", type = "flag", default = true, help = "Off, it waits for `give`." },
	},
	inputs = {
		{ name = "complete", help = "Ticks it off." },
		{ name = "give", help = "Adds it to the list, unless it is done." },
		{ name = "withdraw", help = "Takes it off the list." },
	},
	outputs = { { name = "completed", help = "It has been ticked off." } },
	state = { is_done = false },

	begin = function(self: Self)
		if self.properties.at_start then
			game.set_objective(self.properties.text)
		end
	end,

	receive = function(self: Self, input: string)
		if input == "withdraw" then
			game.remove_objective(self.properties.text)
		elseif not self.state.is_done then
			self.state.is_done = input == "complete"
			game.set_objective(self.properties.text, self.state.is_done)
			if self.state.is_done then
				self:fire("completed")
			end
		end
	end,
}
