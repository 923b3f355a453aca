-- Transom's API, for luau-lsp. The editor writes this file anew with each new script.

--- An entity's id. It can be compared, kept in state and used as a key.
export type Entity = string
--- What a wire carries. It arrives as text.
export type Signal = string | number | boolean
export type Hit = { entity: Entity?, distance: number, point: vector, normal: vector }
--- `points` has the two ends of each straight piece, and `direction` is that of the last.
export type Trace = { hit: Hit?, direction: vector, points: { vector } }

export type Self = {
	id: Entity,
	properties: { [string]: any },
	state: { [any]: any },
	--- Sets off the wires from one of its outputs.
	fire: (self: Self, output: string, value: Signal?) -> (),
	--- Calls a function of the class later, by its name and with the value.
	after: (self: Self, seconds: number, callback: string, value: any?) -> (),
	--- Drops its timers for that function.
	cancel: (self: Self, callback: string) -> (),
	--- Turns its `tick` off or on again. Timers and events go on.
	set_ticking: (self: Self, ticking: boolean) -> (),
	--- As the inputs `enable` and `disable` do, but it receives neither.
	set_enabled: (self: Self, enabled: boolean) -> (),
	--- Makes a box in its own axes, in metres, its volume, whatever its body is. It senses the player and props.
	set_sensor: (self: Self, min: vector, max: vector) -> (),
	--- Who set off this chain of events.
	activator: (self: Self) -> Entity?,
	--- The player and the props that are in its volume.
	visitors: (self: Self) -> { Entity },
	--- Where it is now.
	position: (self: Self) -> vector,
	--- Where a point of its model is now, as that is scaled, turned and moved.
	to_world: (self: Self, point: vector) -> vector,
	--- Puts it somewhere, upright. With no yaw it keeps its own.
	place: (self: Self, position: vector, yaw: number?) -> (),
	--- Moves its body to an offset in its own axes, carrying and pushing as a door does. Gives what blocks it.
	move_to: (self: Self, offset: vector, yaw: number?) -> Entity?,
	--- Tells the AI grid whether a class with the component `door` is out of the way.
	set_door: (self: Self, is_open: boolean) -> (),
	--- After dying, the player starts where it is now.
	set_checkpoint: (self: Self) -> (),
	--- Takes it out of the level. What it has fired still arrives.
	remove: (self: Self) -> (),
	--- Shows a line at the foot of the picture while it is enabled, or takes that away.
	set_message: (self: Self, text: string?) -> (),
	--- What the HUD says that the use key does to it. With a `used` callback it starts as "Use".
	set_prompt: (self: Self, text: string?) -> (),
	--- Stretches the model that a property names between each two points, such as those of a `Trace`, until the next call.
	set_beam: (self: Self, property: string, points: { vector }?) -> (),
	--- Hides or shows its model.
	set_hidden: (self: Self, hidden: boolean) -> (),
	--- Chooses its model's set of materials, from 0.
	set_skin: (self: Self, skin: number) -> (),
	--- Fades its model to a clip. One that plays already goes on.
	play_clip: (self: Self, clip: string) -> (),
	--- Plays the sound that one of its properties names.
	play_sound: (self: Self, property: string) -> (),
	--- Plays the particles that one of its properties names: one burst, or for up to 10 seconds.
	play_effect: (self: Self, property: string, position: vector?, direction: vector?, seconds: number?) -> (),
	--- The class's own functions.
	[string]: any,
}

declare game: {
	player: Entity,
	--- The player's. It is 0 while that is dead.
	health: () -> number,
	--- What the player starts with.
	full_health: () -> number,
	--- A negative amount heals.
	hurt_player: (amount: number) -> (),
	--- Where the player's eyes are.
	eyes: () -> vector,
	--- The direction in which the player looks.
	aim: () -> vector,
	--- How many the player has. Items go along from level to level.
	item_count: (item: string) -> number,
	--- Gives the player one or more. The HUD lists them by this name.
	give_item: (item: string, count: number?) -> (),
	--- False, and takes none, if the player has too few.
	take_item: (item: string, count: number?) -> boolean,
	--- Adds an objective to the HUD, or ticks off the one with this text.
	set_objective: (text: string, is_done: boolean?) -> (),
	--- Takes it off the HUD.
	remove_objective: (text: string) -> (),
	--- Shows a line in the HUD for a while, by default 4 seconds.
	show_message: (text: string, seconds: number?) -> (),
	--- In seconds since the game began.
	time: () -> number,
	--- A copy of one of the game's values.
	get: (name: string) -> any,
	--- Keeps a value for all scripts and all levels, such as a score.
	set: (name: string, value: any) -> (),
	--- By name, in any letter case. A `*` stands for any text. It finds stored entities too.
	find: (name: string) -> { Entity },
	--- Those of a class that are in play.
	find_class: (class: string) -> { Entity },
	--- Those in play whose origins are that near, but not the player.
	find_near: (position: vector, radius: number) -> { Entity },
	--- Nil for one that is gone, as with the next seven.
	name: (entity: Entity) -> string?,
	--- Such as `sliding_door`.
	class: (entity: Entity) -> string?,
	--- Of its origin. The player's is at the feet.
	position: (entity: Entity) -> vector?,
	--- In degrees to the left from facing -Z.
	yaw: (entity: Entity) -> number?,
	--- False once it has been sent `disable`, or if it starts so.
	is_enabled: (entity: Entity) -> boolean?,
	--- False while it is in a storage box or dissolving.
	is_present: (entity: Entity) -> boolean?,
	--- Whether a door is out of the way.
	is_open: (entity: Entity) -> boolean?,
	--- One of its properties.
	property: (entity: Entity, name: string) -> any,
	--- Whether its class takes that input. False if it is gone.
	has_input: (entity: Entity, input: string) -> boolean,
	--- Sends an input, which is how to open doors, fade lights and arm the player. False if it is gone or stored.
	send: (entity: Entity, input: string, value: Signal?) -> boolean,
	--- Makes an entity of one of the project's Luau classes, or of any that the class lists in `spawns`.
	spawn: (class: string, position: vector, yaw: number?, properties: { [string]: any }?) -> Entity,
	--- Copies any entity, or a model in a storage box, with its wires and all that follows it.
	copy: (entity: Entity, position: vector, yaw: number?) -> Entity,
	--- Takes any entity but the player out of the level.
	remove: (entity: Entity) -> (),
	--- It shrinks away, touching nothing, and is then removed.
	dissolve: (entity: Entity) -> (),
	--- Also takes it out of storage. False if it is gone, or there is no room for the player.
	teleport: (entity: Entity, position: vector, yaw: number?) -> boolean,
	--- Adds to the velocity of the player or a prop, in metres a second, and gives the new one.
	push: (entity: Entity, change: vector) -> vector?,
	--- Harms the player, a breakable, or any class with the input `hurt`. False for all else.
	hurt: (entity: Entity, amount: number) -> boolean,
	--- The first thing that would stop the player. A hit on a brush, a model or terrain has no `entity`.
	cast_ray: (origin: vector, direction: vector, reach: number) -> Hit?,
	--- A ray as light goes: through portals, to the first solid thing but the ignored one. It meets the player too.
	trace_ray: (origin: vector, direction: vector, reach: number, ignored: Entity?) -> Trace,
	--- The shortest way on the AI grid, or nil if there is none.
	find_path: (from: vector, to: vector) -> { vector }?,
	--- Finishes the level, as a goal does.
	finish: () -> (),
}
