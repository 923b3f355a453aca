--!strict
local collectable = require("./lib/collectable")

return {
	name = "starter_pickup",
	label = "Pickup",
	help = "Health or an item, which the player takes by walking into it.",
	icon = "briefcase-medical",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/medkit.dse", help = "How it looks." },
		{ name = "heals", type = "number", min = 0, max = 100000, default = 40, help = "If it only heals, it waits until that is needed." },
		{ name = "item", type = "text", help = "What it gives, as the HUD names that. Empty is none." },
		{ name = "count", type = "number", min = 1, max = 100000, default = 1, help = "How many of the item." },
		{ name = "sound", type = "sound", default = "starter/sounds/pickup.wav", help = "On being taken." },
	},
	outputs = { { name = "taken", help = "The player has it." } },

	begin = collectable.begin,

	tick = function(self: Self)
		local item: string, heals: number = self.properties.item, self.properties.heals
		if not collectable.float(self) or item == "" and heals > 0 and game.health() == game.full_health() then
			return
		end
		game.hurt_player(-heals)
		if item ~= "" then
			game.give_item(item, math.floor(self.properties.count))
		end
		collectable.finish(self)
	end,
}
