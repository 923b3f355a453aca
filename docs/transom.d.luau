-- Transom's API, for luau-lsp. The editor writes this file anew with each new script.

--- An entity's id. It can be compared, kept in state and used as a key.
export type Entity = string
--- What a wire carries. It arrives as text.
export type Signal = string | number | boolean
export type Hit = { entity: Entity?, distance: number, point: vector }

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
	--- Who set off this chain of events.
	activator: (self: Self) -> Entity?,
	--- The player and the props that are in its volume.
	visitors: (self: Self) -> { Entity },
	--- Where it is now.
	position: (self: Self) -> vector,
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
	--- In seconds since the game began.
	time: () -> number,
	--- A copy of one of the game's values.
	get: (name: string) -> any,
	--- Keeps a value for all scripts and all levels, such as a score or what the player carries.
	set: (name: string, value: any) -> (),
	--- By name, in any letter case. A `*` stands for any text. It finds stored entities too.
	find: (name: string) -> { Entity },
	--- Those of a class that are in play.
	find_class: (class: string) -> { Entity },
	--- Those in play whose origins are that near, but not the player.
	find_near: (position: vector, radius: number) -> { Entity },
	--- Nil for one that is gone, as with the next six.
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
	--- One of its properties.
	property: (entity: Entity, name: string) -> any,
	--- Sends an input, which is how to open doors, fade lights and arm the player. False if it is gone or stored.
	send: (entity: Entity, input: string, value: Signal?) -> boolean,
	--- Makes an entity of one of the project's Luau classes.
	spawn: (class: string, position: vector, yaw: number?, properties: { [string]: any }?) -> Entity,
	--- Copies any entity, such as one in a storage box, with its wires and all that follows it.
	copy: (entity: Entity, position: vector, yaw: number?) -> Entity,
	--- Takes any entity but the player out of the level.
	remove: (entity: Entity) -> (),
	--- Also takes it out of storage. False if it is gone, or there is no room for the player.
	teleport: (entity: Entity, position: vector, yaw: number?) -> boolean,
	--- Adds to the velocity of the player or a prop, in metres a second, and gives the new one.
	push: (entity: Entity, change: vector) -> vector?,
	--- A negative amount heals.
	hurt_player: (amount: number) -> (),
	--- The first thing that would stop the player. A hit on a brush, a model or terrain has no `entity`.
	cast_ray: (origin: vector, direction: vector, reach: number) -> Hit?,
	--- The shortest way on the AI grid, or nil if there is none.
	find_path: (from: vector, to: vector) -> { vector }?,
	--- Finishes the level, as a goal does.
	finish: () -> (),
}
