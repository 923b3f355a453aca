--!strict
local enemy = require("./lib/enemy")
local motion = require("./lib/motion")

type Step = { point: vector, is_jump: boolean }

local EYE = vector.create(0, 1.1, 0)
local SECONDS_BETWEEN_PLANS = 0.4
local SECONDS_BETWEEN_BLOWS = 0.8
local DEGREES_A_SECOND = 360
-- In metres. It stops short of the player, so as not to push it into a wall.
local ARMS_LENGTH = 1.4
local NEAREST = 1.1
-- State is copied at each callback, so it keeps only as much of a path as it could go before the next plan.
local KEPT_STEPS = 6

local function steps_to(self: Self, goal: vector): { Step }
	local path: { vector } = game.find_path(self:position(), goal) or {}
	local steps: { Step } = {}
	local shortest = math.huge
	for index = 2, #path do
		shortest = math.min(shortest, vector.magnitude(path[index] - path[index - 1]))
	end
	-- The first point is where it stands. One that is far from the last lies beyond a portal or a teleport.
	for index = 2, math.min(#path, 1 + KEPT_STEPS + self.properties.speed) do
		local is_jump = vector.magnitude(path[index] - path[index - 1]) > shortest * 2.5
		table.insert(steps, { point = path[index], is_jump = is_jump })
	end
	return steps
end

local function set_chasing(self: Self, is_chasing: boolean)
	if is_chasing ~= self.state.is_chasing then
		self.state.is_chasing = is_chasing
		self:set_skin(if is_chasing then 1 else 0)
		self:fire(if is_chasing then "spotted" else "lost")
		if is_chasing then
			self:play_sound("alert_sound")
		end
	end
end

local function strike(self: Self)
	local eye = self:to_world(EYE)
	local target = if game.time() >= self.state.strikes_at then enemy.sees_player(self, eye, ARMS_LENGTH) else nil
	if target then
		self.state.strikes_at = game.time() + SECONDS_BETWEEN_BLOWS
		self:play_sound("blow_sound")
		self:play_effect("blow", (eye + target) / 2, target - eye)
		game.hurt_player(self.properties.damage)
	end
end

return {
	name = "starter_chaser",
	label = "Chaser",
	help = "Hunts a player whom it has seen, along the AI grid, which it is a seed of. A laser destroys it.",
	icon = "bot",
	body = "solid",
	components = { "walker" },
	properties = {
		{ name = "model", type = "model", default = "starter/kit/chaser.dse", help = "Its second skin is alert." },
		{ name = "speed", type = "number", min = 0.1, max = 20, default = 2.8, help = "In metres a second." },
		{ name = "range", type = "number", min = 0, max = 500, default = 10, help = "How far it sees, all around, in metres." },
		{ name = "patience", type = "number", min = 0, max = 86400, default = 6, help = "After this many seconds with no sight of the player, it goes home." },
		{ name = "damage", type = "number", min = 0, max = 100000, default = 15, help = "Of each blow." },
		{ name = "health", type = "number", min = 0, max = 100000, default = 30, help = "With 0 nothing destroys it." },
		{ name = "reach", type = "number", min = 1, max = 1000, default = 40, help = "How far the AI grid spreads from it, in metres." },
		{ name = "enabled", type = "flag", default = true, help = "Disabled, it stands still." },
		{ name = "blow", type = "script", default = "starter/effects/impact.aur", help = "At each blow." },
		{ name = "wreck", type = "script", default = "starter/effects/explosion.aur", help = "When it is destroyed." },
		{ name = "alert_sound", type = "sound", default = "starter/sounds/alert.wav", help = "On seeing the player." },
		{ name = "blow_sound", type = "sound", default = "starter/sounds/zap.wav", help = "At each blow." },
		{ name = "wreck_sound", type = "sound", default = "starter/sounds/blast.wav", help = "When it is destroyed." },
	},
	inputs = {
		{ name = "alert", help = "It sets off as if it had seen the player." },
		{ name = "hurt", help = "Takes the value from its health, or else 10." },
	},
	outputs = {
		{ name = "spotted", help = "It has begun to chase.", opposite = "lost" },
		{ name = "lost", help = "It has given up." },
		{ name = "destroyed", help = "It has no health left." },
	},
	state = { steps = {}, is_chasing = false, gives_up_at = 0, strikes_at = 0, damage = 0 },

	begin = function(self: Self)
		self.state.home = self:position()
		self:set_ticking(false)
		self:after(0, "plan")
	end,

	receive = function(self: Self, input: string, value: string)
		if input == "hurt" then
			enemy.hurt(self, value)
		elseif input == "alert" then
			self.state.gives_up_at = game.time() + self.properties.patience + SECONDS_BETWEEN_PLANS
		end
	end,

	plan = function(self: Self)
		self:after(SECONDS_BETWEEN_PLANS, "plan")
		local is_on = game.is_enabled(self.id) == true
		if not is_on or game.health() == 0 then
			self.state.gives_up_at = 0
		elseif enemy.sees_player(self, self:to_world(EYE), self.properties.range) then
			self.state.gives_up_at = game.time() + self.properties.patience + SECONDS_BETWEEN_PLANS
		end
		set_chasing(self, game.time() < self.state.gives_up_at)
		local goal: vector = if self.state.is_chasing then game.position(game.player) :: vector else self.state.home
		local has_far_to_go = is_on and vector.magnitude(goal - self:position()) > NEAREST
		self.state.steps = if has_far_to_go then steps_to(self, goal) else {}
		self:set_ticking(self.state.is_chasing or #self.state.steps > 0)
	end,

	tick = function(self: Self, seconds: number)
		local position, step: Step? = self:position(), self.state.steps[1]
		local way = (game.position(game.player) or position) - position
		if step and vector.magnitude(way) > NEAREST then
			local stride: number = self.properties.speed * seconds
			way = step.point - position
			if step.is_jump or vector.magnitude(way) <= stride then
				position = step.point
				table.remove(self.state.steps, 1)
			else
				position += vector.normalize(way) * stride
			end
		end
		self:place(position, motion.turn_toward(game.yaw(self.id) or 0, motion.yaw_of(way), DEGREES_A_SECOND * seconds))
		if self.state.is_chasing then
			strike(self)
		end
	end,
}
