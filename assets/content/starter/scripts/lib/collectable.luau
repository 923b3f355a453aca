--!strict
-- What floats over the floor until the player walks into it.
local collectable = {}

function collectable.begin(self: Self)
	self:set_sensor(vector.create(-0.4, -0.1, -0.4), vector.create(0.4, 1, 0.4))
end

-- Gives whether the player is touching it.
function collectable.float(self: Self): boolean
	self:move_to(vector.create(0, math.sin(game.time() * 2.5) * 0.04, 0), game.time() * 70 % 360)
	return table.find(self:visitors(), game.player) ~= nil
end

function collectable.finish(self: Self)
	self:play_sound("sound")
	self:fire("taken")
	self:remove()
end

return collectable
