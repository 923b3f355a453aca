-- Drag this class in from Entities > Your game, and play.
-- Save while playing, and it goes on with the new code.
return {
	name = "NAME",
	help = "Spins, and counts the player's visits.",
	body = "volume",
	properties = {
		{ name = "model", type = "model", default = "starter/models/crate.dse" },
		{ name = "speed", type = "number", default = 90, help = "In degrees a second." },
	},
	inputs = { "reset" },
	outputs = { "visited" },
	state = { angle = 0, visits = 0 },

	tick = function(self: Self, seconds: number)
		self.state.angle = (self.state.angle + self.properties.speed * seconds) % 360
		self:place(self:position(), self.state.angle)
	end,

	touched = function(self: Self, visitor: Entity, entered: boolean)
		if entered and visitor == game.player then
			self.state.visits += 1
			print("Visit", self.state.visits)
			self:fire("visited", self.state.visits)
		end
	end,

	receive = function(self: Self, input: string, value: string)
		if input == "reset" then
			self.state.visits = 0
		end
	end,
}
