--!strict
local enemy = require("./lib/enemy")
local motion = require("./lib/motion")

local PIVOT = vector.create(0, 1, 0)
local MUZZLE = vector.create(0, 1, -0.42)
local DEGREES_A_SECOND = 150
local SECONDS_BETWEEN_SHOTS = 0.25

-- The point that it would shoot at, and the yaw of its head for that.
local function find_target(self: Self): (vector?, number)
	local pivot, half_cone: number = self:to_world(PIVOT), self.properties.cone / 2
	local yaw = motion.turn_between(game.yaw(self.id) or 0, motion.yaw_of(game.eyes() - pivot))
	local target = if math.abs(yaw) <= half_cone then enemy.sees_player(self, pivot, self.properties.range) else nil
	return target, if target then yaw else math.sin(game.time() * 0.7) * half_cone * 0.6
end

local function set_alert(self: Self, is_alert: boolean)
	if is_alert == self.state.is_alert then
		return
	end
	self.state.is_alert, self.state.shoots_at = is_alert, game.time() + self.properties.delay
	self:set_skin(if is_alert then 1 else 0)
	self:fire(if is_alert then "spotted" else "lost")
	if is_alert then
		self:play_sound("alert_sound")
	else
		self:set_beam("beam", nil)
	end
end

return {
	name = "starter_turret",
	label = "Turret",
	help = "Shoots at a player whom it sees ahead of it, after a warning. A laser destroys it.",
	icon = "radar",
	body = "solid",
	properties = {
		{ name = "model", type = "model", default = "starter/kit/turret.dse", help = "Its head. The second skin is alert." },
		{ name = "frame", type = "model", default = "starter/kit/turret_legs.dse", help = "What it stands on." },
		{ name = "range", type = "number", min = 0, max = 500, default = 14, help = "How far it sees, in metres." },
		{ name = "cone", type = "number", min = 0, max = 360, default = 120, help = "How wide it sees, in degrees." },
		{ name = "delay", type = "number", min = 0, max = 60, default = 1, help = "From seeing to shooting, in seconds." },
		{ name = "damage", type = "number", min = 0, max = 100000, default = 6, help = "Of each of its four shots a second." },
		{ name = "health", type = "number", min = 0, max = 100000, default = 40, help = "With 0 nothing destroys it." },
		{ name = "enabled", type = "flag", default = true, help = "Disabled, it sleeps." },
		{ name = "beam", type = "model", default = "starter/kit/sight_beam.dse", help = "Shows where it aims." },
		{ name = "flash", type = "script", default = "starter/effects/impact.aur", help = "At each shot." },
		{ name = "wreck", type = "script", default = "starter/effects/explosion.aur", help = "When it is destroyed." },
		{ name = "alert_sound", type = "sound", default = "starter/sounds/alert.wav", help = "On seeing the player." },
		{ name = "shot_sound", type = "sound", default = "starter/sounds/shot.wav", help = "At each shot." },
		{ name = "wreck_sound", type = "sound", default = "starter/sounds/blast.wav", help = "When it is destroyed." },
	},
	inputs = { { name = "hurt", help = "Takes the value from its health, or else 10." } },
	outputs = {
		{ name = "spotted", help = "It sees the player.", opposite = "lost" },
		{ name = "lost", help = "It sees the player no more." },
		{ name = "destroyed", help = "It has no health left." },
	},
	state = { yaw = 0, is_alert = false, shoots_at = 0, damage = 0 },

	receive = function(self: Self, input: string, value: string)
		if input == "hurt" then
			enemy.hurt(self, value)
		end
		self:set_ticking(true)
	end,

	tick = function(self: Self, seconds: number)
		if not game.is_enabled(self.id) then
			set_alert(self, false)
			self:set_ticking(false)
			return
		end
		local target, wanted = find_target(self)
		local yaw = motion.turn_toward(self.state.yaw, wanted, DEGREES_A_SECOND * seconds)
		if not self:move_to(vector.zero, yaw) then
			self.state.yaw = yaw
		end
		set_alert(self, target ~= nil)
		if not target then
			return
		end
		local muzzle = self:to_world(MUZZLE)
		self:set_beam("beam", { muzzle, target })
		if game.time() >= self.state.shoots_at and math.abs(motion.turn_between(self.state.yaw, wanted)) < 5 then
			self.state.shoots_at = game.time() + SECONDS_BETWEEN_SHOTS
			self:play_sound("shot_sound")
			self:play_effect("flash", muzzle, target - muzzle)
			game.hurt_player(self.properties.damage)
		end
	end,
}
