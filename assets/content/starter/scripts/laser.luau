--!strict
local MUZZLE = vector.create(0, 1, -0.5)
local REACH = 200
local MAX_BOUNCES = 12
local SECONDS_BETWEEN_BURNS = 0.25

-- Gives the two ends of each straight piece of the beam, and what it ends on.
local function follow_beam(self: Self): ({ vector }, Hit?)
	local points: { vector } = {}
	local origin = self:to_world(MUZZLE)
	local direction = self:to_world(MUZZLE - vector.create(0, 0, 1)) - origin
	local source: Entity = self.id
	for _ = 0, MAX_BOUNCES do
		local trace = game.trace_ray(origin, direction, REACH, source)
		table.move(trace.points, 1, #trace.points, #points + 1, points)
		local hit = trace.hit
		if not hit then
			break
		end
		local entity = hit.entity
		if not entity or game.class(entity) ~= "starter_laser_mirror" then
			return points, hit
		end
		origin, source = hit.point, entity
		direction = trace.direction - hit.normal * (2 * vector.dot(trace.direction, hit.normal))
	end
	return points, nil
end

-- Any class with these two inputs is a receiver.
local function shine_on(self: Self, entity: Entity?)
	local receiver: Entity? = if entity and game.has_input(entity, "beam_on") then entity else nil
	local before: Entity? = self.state.receiver
	if receiver == before then
		return
	end
	self.state.receiver = receiver
	if before and game.has_input(before, "beam_off") then
		game.send(before, "beam_off")
	end
	if receiver then
		game.send(receiver, "beam_on")
	end
end

local function burn(self: Self, hit: Hit)
	local entity, damage = hit.entity, self.properties.damage * SECONDS_BETWEEN_BURNS
	if entity and damage > 0 and game.time() >= self.state.burns_at and game.hurt(entity, damage) then
		self.state.burns_at = game.time() + SECONDS_BETWEEN_BURNS
		self:play_effect("sparks", hit.point, hit.normal)
	end
end

return {
	name = "starter_laser",
	label = "Laser",
	help = "Its beam bounces off laser mirrors, goes through portals, lights receivers and burns what can be hurt.",
	icon = "zap",
	body = "solid",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/laser.dse", help = "The beam leaves it 1 m up." },
		{ name = "beam", type = "model", default = "starter/kit/laser_beam.dse", help = "It is stretched along the way." },
		{ name = "damage", type = "number", min = 0, max = 10000, default = 40, help = "Each second." },
		{ name = "sparks", type = "script", default = "starter/effects/impact.aur", help = "Where it burns." },
		{ name = "enabled", type = "flag", default = true, help = "Whether it shines." },
	},
	state = { burns_at = 0 },

	receive = function(self: Self)
		self:set_ticking(true)
	end,

	tick = function(self: Self)
		local is_on = game.is_enabled(self.id) == true
		self:set_skin(if is_on then 0 else 1)
		if not is_on then
			self:set_beam("beam", nil)
			self:set_ticking(false)
			shine_on(self, nil)
			return
		end
		local points, hit = follow_beam(self)
		self:set_beam("beam", points)
		shine_on(self, if hit then hit.entity else nil)
		if hit then
			burn(self, hit)
		end
	end,
}
