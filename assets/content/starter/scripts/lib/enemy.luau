--!strict
-- What turrets and chasers share: seeing the player, and being destroyed.
local enemy = {}

local BELOW_EYES = vector.create(0, -0.4, 0)
local DEFAULT_DAMAGE = 10

-- The point that it aims at, if nothing is in the way.
function enemy.sees_player(self: Self, eye: vector, range: number): vector?
	local chest = game.eyes() + BELOW_EYES
	if game.health() == 0 or vector.magnitude(chest - eye) > range then
		return nil
	end
	local hit = game.trace_ray(eye, chest - eye, range, self.id).hit
	return if hit and hit.entity == game.player then chest else nil
end

-- With a health of 0 it cannot be destroyed.
function enemy.hurt(self: Self, value: string)
	local health: number, before: number = self.properties.health, self.state.damage
	self.state.damage = before + math.max(tonumber(value) or DEFAULT_DAMAGE, 0)
	if before < health and self.state.damage >= health then
		self:play_effect("wreck", self:to_world(vector.create(0, 0.9, 0)))
		self:play_sound("wreck_sound")
		self:fire("destroyed")
		self:set_enabled(false)
		game.dissolve(self.id)
	end
end

return enemy
