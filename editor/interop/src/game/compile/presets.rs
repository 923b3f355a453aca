//! The usual steps: ericw-tools for Quake and Quake 2, Zoner's tools and their heirs for Half-Life, q3map2 for Quake 3.

use super::{Preset, Step};
use crate::game::Engine;

const MAP: &str = "${MAP_FULL_NAME}";
const BSP: &str = "${MAP_BASE_NAME}.bsp";
const MOD_FOLDER: &str = "${GAME_DIR_PATH}/${MODS[-1]}";

pub(super) fn usual(engine: Engine) -> Vec<Preset> {
    let preset = |name: &str, is_final| {
        let steps = [Step::Export { to: MAP.into() }].into_iter().chain(steps(engine, is_final));
        Preset { name: name.into(), steps: steps.collect() }
    };
    match engine {
        Engine::Source | Engine::Other => vec![preset("Export", false)],
        _ => vec![preset("Draft", false), preset("Final", true)],
    }
}

fn steps(engine: Engine, is_final: bool) -> Vec<Step> {
    let tool = |name: &str, arguments: &[&str]| {
        let arguments = Vec::from_iter(arguments.iter().copied().filter(|text| !text.is_empty())).join(" ");
        Step::Tool { program: format!("${{{name}}}"), arguments, may_fail: false }
    };
    let copy = |from: &str| Step::Copy { from: from.into(), to: format!("{MOD_FOLDER}/maps") };
    let launch = |arguments: &str| Step::Launch { program: "${engine}".into(), arguments: arguments.into() };
    let pick = |draft, last| if is_final { last } else { draft };
    match engine {
        Engine::Quake => vec![
            tool("qbsp", &[MAP]),
            tool("vis", &[pick("-fast", ""), BSP]),
            // Always with a .lit, or the game would take that of an earlier run.
            tool("light", &[pick("", "-extra4 -bounce"), "-lit", BSP]),
            copy(BSP),
            copy("${MAP_BASE_NAME}.lit"),
            launch("+map ${MAP_BASE_NAME} -basedir ${GAME_DIR_PATH} -game ${MODS[-1]}"),
        ],
        Engine::Quake2 => {
            let folders = &format!("-basedir ${{GAME_DIR_PATH}}/${{MODS[0]}} -gamedir {MOD_FOLDER}");
            vec![
                tool("qbsp", &["-q2bsp", folders, MAP]),
                tool("vis", &[pick("-fast", ""), BSP]),
                tool("light", &[pick("", "-extra4"), folders, BSP]),
                copy(BSP),
                launch("+set game ${MODS[-1]} +map ${MAP_BASE_NAME}"),
            ]
        }
        Engine::HalfLife => vec![
            tool("csg", &[MAP]),
            tool("bsp", &[MAP]),
            tool("vis", &[pick("-fast", "-full"), MAP]),
            tool("rad", &[pick("-bounce 0", "-extra"), MAP]),
            copy(BSP),
            launch("-game ${MODS[-1]} +map ${MAP_BASE_NAME}"),
        ],
        Engine::Quake3 => {
            let folders = "-fs_basepath ${GAME_DIR_PATH} -fs_game ${MODS[-1]}";
            vec![
                tool("q3map2", &[folders, "-meta", MAP]),
                tool("q3map2", &[folders, "-vis", pick("-fast", ""), BSP]),
                tool("q3map2", &[folders, "-light -fast", pick("", "-samples 3 -bounce 8"), BSP]),
                copy(BSP),
                launch("+set fs_game ${MODS[-1]} +set sv_pure 0 +devmap ${MAP_BASE_NAME}"),
            ]
        }
        Engine::Source | Engine::Other => vec![launch("${WORK_DIR_PATH}/${MAP_FULL_NAME}")],
    }
}
