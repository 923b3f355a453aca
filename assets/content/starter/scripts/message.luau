--!strict
local function show(self: Self, text: string)
	if text ~= "" then
		game.show_message(text, self.properties.seconds)
	end
end

return {
	name = "starter_message",
	label = "Message",
	help = "Shows a line in the HUD for a while.",
	icon = "message-square",
	properties = {
		{ name = "text", type = "text", default = "Hello.", help = "What it says." },
		{ name = "seconds", type = "number", min = 0.1, max = 600, default = 4, help = "How long it stays." },
		{ name = "at_start", type = "flag", help = "It shows when the level begins." },
	},
	inputs = {
		{ name = "show", help = "Shows its text." },
		{ name = "say", help = "Shows the value." },
	},

	begin = function(self: Self)
		if self.properties.at_start then
			show(self, self.properties.text)
		end
	end,

	receive = function(self: Self, input: string, value: string)
		show(self, if input == "say" then value else self.properties.text)
	end,
}
