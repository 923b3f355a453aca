--!strict
local collectable = require("./lib/collectable")

return {
	name = "starter_key",
	label = "Key",
	help = "The player takes it by walking into it. It opens the locked doors that ask for its item.",
	icon = "key-round",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/key_card.dse", help = "How it looks." },
		{ name = "skin", type = "number", min = 0, max = 255, help = "0 is red, 1 blue and 2 amber." },
		{ name = "item", type = "text", default = "Red key", help = "As the HUD and locked doors name it." },
		{ name = "sound", type = "sound", default = "starter/sounds/pickup.wav", help = "On being taken." },
	},
	outputs = { { name = "taken", help = "The player has it." } },

	begin = collectable.begin,

	tick = function(self: Self)
		if collectable.float(self) then
			game.give_item(self.properties.item)
			collectable.finish(self)
		end
	end,
}
