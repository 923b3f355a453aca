//! Names a command in code and in saved key bindings, whatever its label is.

use transom_document::Facing;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CommandId(pub &'static str);

/// Only a command that has a button outside the menus needs a constant. A test checks that each names a command.
macro_rules! command_ids {
    ($($name:ident = $id:literal;)*) => {
        impl CommandId {
            $(pub const $name: Self = Self($id);)*

            #[cfg(test)]
            pub const NAMED: &[Self] = &[$(Self::$name,)*];
        }
    };
}

command_ids! {
    ADD_ASSET_ROOT = "file.add_asset_root";
    EXPORT_PACK = "file.export_pack";
    IMPORT = "file.import";
    NEW_FOLDER = "file.new_folder";
    CUT_AWAY = "view.cut_away";
    MAXIMISE = "window.maximise";
    NEW_MAP = "file.new_map";
    NEW_MATERIAL = "file.new_material";
    NEW_PARTICLE_SCRIPT = "file.new_particle_script";
    NEW_SCRIPT = "file.new_script";
    OPEN = "file.open";
    SAVE = "file.save";
    COMPILE = "play.compile";
    COMPILE_AND_RUN = "play.compile_and_run";
    COMPILE_STEPS = "play.compile_steps";
    STOP_COMPILING = "play.stop_compiling";
    COPY = "edit.copy";
    CUT = "edit.cut";
    DELETE = "edit.delete";
    DUPLICATE = "edit.duplicate";
    PASTE = "edit.paste";
    REDO = "edit.redo";
    RENAME = "edit.rename";
    REPEAT_LAST = "edit.repeat_last";
    UNDO = "edit.undo";
    DROP_TO_FLOOR = "transform.drop_to_floor";
    MIRROR_ALONG_X = "transform.mirror_x";
    RESET_PIVOT = "transform.reset_pivot";
    TURN_90 = "transform.turn_90";
    FIT_OCCLUDERS = "brush.fit_occluders";
    FIT_TEXTURE = "brush.fit_texture";
    FLIP_TEXTURE_ACROSS = "brush.flip_texture_across";
    FLIP_TEXTURE_UPSIDE_DOWN = "brush.flip_texture_upside_down";
    HOLLOW = "brush.hollow";
    MAKE_INDOORS = "brush.make_indoors";
    MERGE = "brush.merge";
    RESET_TEXTURE = "brush.reset_texture";
    SUBTRACT = "brush.subtract";
    TIE_TO_ENTITY = "brush.tie_to_entity";
    TURN_TEXTURE_90_RIGHT = "brush.turn_texture_90_right";
    UNTIE_FROM_ENTITY = "brush.untie_from_entity";
    FIT_TRIM = "brush.fit_trim";
    MAKE_PLAIN = "brush.make_plain";
    FLIP_PATCH = "brush.flip_patch";
    MORE_PATCH_COLUMNS = "brush.more_patch_columns";
    MORE_PATCH_ROWS = "brush.more_patch_rows";
    ARRAY_ALONG_A_LINE = "brush.array_along_a_line";
    JUSTIFY_LEFT = "brush.justify_left";
    JUSTIFY_CENTRE = "brush.justify_centre";
    JUSTIFY_RIGHT = "brush.justify_right";
    JUSTIFY_TOP = "brush.justify_top";
    JUSTIFY_MIDDLE = "brush.justify_middle";
    JUSTIFY_BOTTOM = "brush.justify_bottom";
    CLOSE_GROUP_OR_PREFAB = "organise.close_group_or_prefab";
    DISCARD_PREFAB_EDITS = "organise.discard_prefab_edits";
    GROUP = "organise.group";
    HIDE = "organise.hide";
    ISOLATE = "organise.isolate";
    MAKE_PREFAB = "organise.make_prefab";
    MAKE_SLICEABLE = "organise.make_sliceable";
    MOVE_TO_CURRENT_LAYER = "organise.move_to_current_layer";
    NEW_LAYER = "organise.new_layer";
    OPEN_GROUP_OR_PREFAB = "organise.open_group_or_prefab";
    PRE_CUT = "organise.pre_cut";
    SHOW_ALL = "organise.show_all";
    STORE_IN_A_NEW_BOX = "organise.store_in_a_new_box";
    UNGROUP = "organise.ungroup";
    UNLINK_PREFAB = "organise.unlink_prefab";
    AI_GRID = "tools.ai_grid";
    CLIP_BRUSHES = "tools.clip_brushes";
    CONNECT_ENTITIES = "tools.connect_entities";
    CUT_A_HOLE_IN_TERRAIN = "tools.cut_a_hole_in_terrain";
    CUT_ALONG_THE_PLANE = "tools.cut_along_the_plane";
    DRAW_ARCH = "tools.draw_arch";
    DRAW_BOX = "tools.draw_box";
    DRAW_BRUSH = "tools.draw_brush";
    DRAW_CYLINDER = "tools.draw_cylinder";
    DRAW_STAIRS = "tools.draw_stairs";
    DRAW_WEDGE = "tools.draw_wedge";
    EDGE_HANDLES = "tools.edge_handles";
    EDIT_VERTICES = "tools.edit_vertices";
    ERASE_FOLIAGE = "tools.erase_foliage";
    FACE_HANDLES = "tools.face_handles";
    FIND_A_PATH = "tools.find_a_path";
    FLATTEN_TERRAIN = "tools.flatten_terrain";
    KEEP_BACK = "tools.keep_back";
    KEEP_BOTH = "tools.keep_both";
    KEEP_FRONT = "tools.keep_front";
    LOCAL_AXES = "tools.local_axes";
    LOWER_TERRAIN = "tools.lower_terrain";
    MEASURE = "tools.measure";
    MOVE = "tools.move";
    PAINT_CELLS_IN = "tools.paint_cells_in";
    PAINT_CELLS_OUT = "tools.paint_cells_out";
    PAINT_FACES = "tools.paint_faces";
    PAINT_FOLIAGE = "tools.paint_foliage";
    PAINT_TERRAIN = "tools.paint_terrain";
    PLACE_AND_MOVE_SINGLE_TREES = "tools.place_and_move_single_trees";
    PLACE_PIVOT = "tools.place_pivot";
    PLACE_THE_SIGHT_MARKER = "tools.place_the_sight_marker";
    PLANT_FOLIAGE = "tools.plant_foliage";
    RAISE_TERRAIN = "tools.raise_terrain";
    ROTATE = "tools.rotate";
    ROUGHEN_TERRAIN = "tools.roughen_terrain";
    SCALE = "tools.scale";
    SCULPT_TERRAIN = "tools.sculpt_terrain";
    SELECT = "tools.select";
    SMOOTH_TERRAIN = "tools.smooth_terrain";
    SNAP_TO_GRID = "tools.snap_to_grid";
    TEXTURE_LOCK = "tools.texture_lock";
    THIN_FOLIAGE = "tools.thin_foliage";
    VERTEX_HANDLES = "tools.vertex_handles";
    BEVEL = "tools.bevel";
    BEVEL_CORNERS = "tools.bevel_corners";
    BEVEL_EDGES = "tools.bevel_edges";
    INSET_FACES = "tools.inset_faces";
    EDIT_SPLINES = "tools.edit_splines";
    DRAW_PATH = "tools.draw_path";
    DRAW_SWEEP = "tools.draw_sweep";
    DRAW_MODELS = "tools.draw_models";
    DRAW_ROAD = "tools.draw_road";
    DRAW_RIVER = "tools.draw_river";
    PAINT_BLEND = "tools.paint_blend";
    DRAW_CONE = "tools.draw_cone";
    DRAW_DOME = "tools.draw_dome";
    DRAW_SPIRAL_STAIRS = "tools.draw_spiral_stairs";
    ERODE_TERRAIN = "tools.erode_terrain";
    MAKE_A_RAMP = "tools.make_a_ramp";
    FOUR_VIEWS = "view.four_views";
    FRAME_SELECTION = "view.frame_selection";
    FREEZE_CULLING = "view.freeze_culling";
    GAME_VIEW = "view.game_view";
    SHOW_GRID = "view.show_grid";
    SHOW_HULLS_AND_PHYSICS_SHAPES = "view.show_hulls_and_physics_shapes";
    SHOW_PORTAL_SURFACES = "view.show_portal_surfaces";
    SHOW_STATISTICS = "view.show_statistics";
    SHOW_TRIGGERS_AND_NODRAW = "view.show_triggers_and_nodraw";
    SHOW_WIRING = "view.show_wiring";
    UV_VIEW = "window.uv";
    NOCLIP = "play.noclip";
    PAUSE = "play.pause";
    PLAY_FROM_THE_CAMERA = "play.play_from_the_camera";
    PLAY_FROM_THE_START = "play.play_from_the_start";
    SAVE_THE_LAST_RUN_AS_A_REPLAY = "play.save_the_last_run_as_a_replay";
    SIMULATE = "play.simulate";
    REWIND = "play.rewind";
    TAKE_OVER = "play.take_over";
    SAVED_GAMES = "play.saved_games";
    STEP_ONE_TICK = "play.step_one_tick";
    THIRD_PERSON = "play.third_person";
}

impl CommandId {
    pub const JUSTIFY: [Self; 6] = [
        Self::JUSTIFY_LEFT,
        Self::JUSTIFY_CENTRE,
        Self::JUSTIFY_RIGHT,
        Self::JUSTIFY_TOP,
        Self::JUSTIFY_MIDDLE,
        Self::JUSTIFY_BOTTOM,
    ];

    /// Of the command that shows one view alone.
    pub fn of_view(facing: Facing) -> Self {
        Self(match facing {
            Facing::Perspective => "view.perspective",
            Facing::Top => "view.top",
            Facing::Front => "view.front",
            Facing::Side => "view.side",
        })
    }
}
