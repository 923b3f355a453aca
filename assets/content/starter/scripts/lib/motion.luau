--!strict
local motion = {}

function motion.approach(from: number, to: number, step: number): number
	return if math.abs(to - from) <= step then to else from + math.sign(to - from) * step
end

-- From one yaw to another by the shorter way, in degrees.
function motion.turn_between(from: number, to: number): number
	return (to - from + 180) % 360 - 180
end

function motion.turn_toward(from: number, to: number, step: number): number
	return from + math.clamp(motion.turn_between(from, to), -step, step)
end

function motion.yaw_of(direction: vector): number
	return math.deg(math.atan2(-direction.x, -direction.z))
end

return motion
