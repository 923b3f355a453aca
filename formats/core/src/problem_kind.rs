use std::fmt;

use serde::{Serialize, Serializer};

macro_rules! problem_kinds {
    ($($variant:ident = $name:literal,)*) => {
        /// What is wrong. Problems are sorted in this order, which is that of the names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum ProblemKind {
            $($variant,)*
        }

        impl ProblemKind {
            /// Scripts read these, so they never change.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

problem_kinds! {
    BadProperty = "bad-property",
    BadValue = "bad-value",
    BrokenArchive = "broken-archive",
    BrokenClasses = "broken-classes",
    BrokenFont = "broken-font",
    BrokenGame = "broken-game",
    BrokenLuau = "broken-luau",
    BrokenModel = "broken-model",
    BrokenPrefab = "broken-prefab",
    BrokenScript = "broken-script",
    BrokenSetup = "broken-setup",
    BrokenShader = "broken-shader",
    BrokenSound = "broken-sound",
    BrokenSprite = "broken-sprite",
    BrokenTexture = "broken-texture",
    CoincidentProps = "coincident-props",
    Compile = "compile",
    DarkRoom = "dark-room",
    DeadLink = "dead-link",
    DeadWire = "dead-wire",
    EventsCut = "events-cut",
    Export = "export",
    FaultsCut = "faults-cut",
    GridTooLarge = "grid-too-large",
    Import = "import",
    ImportConnections = "import-connections",
    ImportInstance = "import-instance",
    ImportRepaired = "import-repaired",
    ImportSkipped = "import-skipped",
    IncompletePrefab = "incomplete-prefab",
    InsideWall = "inside-wall",
    InvalidBrush = "invalid-brush",
    Leak = "leak",
    LightLimit = "light-limit",
    LuauError = "luau-error",
    MissingBone = "missing-bone",
    MissingClasses = "missing-classes",
    MissingClip = "missing-clip",
    MissingFont = "missing-font",
    MissingLevel = "missing-level",
    MissingModel = "missing-model",
    MissingParent = "missing-parent",
    MissingPrefab = "missing-prefab",
    MissingRoot = "missing-root",
    MissingScript = "missing-script",
    MissingShader = "missing-shader",
    MissingSound = "missing-sound",
    MissingSprite = "missing-sprite",
    MissingTexture = "missing-texture",
    MissingWad = "missing-wad",
    MisspeltKey = "misspelt-key",
    Model = "model",
    ModelScale = "model-scale",
    ModelSegments = "model-segments",
    NeverUnlocked = "never-unlocked",
    NoEffect = "no-effect",
    NoPlayerStart = "no-player-start",
    NoRoom = "no-room",
    NoTemplate = "no-template",
    NotClosed = "not-closed",
    PortalAdrift = "portal-adrift",
    PortalPartners = "portal-partners",
    PvsTooComplex = "pvs-too-complex",
    Script = "script",
    ScriptExtension = "script-extension",
    SpawnerCap = "spawner-cap",
    StateNotKept = "state-not-kept",
    StoredUnused = "stored-unused",
    TooManyPieces = "too-many-pieces",
    UnknownClass = "unknown-class",
    UnknownGame = "unknown-game",
    UnknownIcon = "unknown-icon",
    UnknownInput = "unknown-input",
    UnknownOutput = "unknown-output",
    UnlinkedPortal = "unlinked-portal",
    UnreachablePoint = "unreachable-point",
    Unreadable = "unreadable",
    UnusedSpawner = "unused-spawner",
    WireFlood = "wire-flood",
    WireLoop = "wire-loop",
    WrongShader = "wrong-shader",
}

impl ProblemKind {
    /// A file or folder of assets was not found.
    pub fn is_missing_asset(self) -> bool {
        use ProblemKind::*;
        matches!(
            self,
            MissingClasses
                | MissingFont
                | MissingModel
                | MissingPrefab
                | MissingRoot
                | MissingScript
                | MissingShader
                | MissingSound
                | MissingSprite
                | MissingTexture
        )
    }

    /// An asset's file was found, and does not decode.
    pub fn is_broken_asset(self) -> bool {
        use ProblemKind::*;
        matches!(
            self,
            BrokenClasses
                | BrokenFont
                | BrokenLuau
                | BrokenModel
                | BrokenPrefab
                | BrokenScript
                | BrokenSetup
                | BrokenShader
                | BrokenSound
                | BrokenSprite
                | BrokenTexture
        )
    }

    /// A prefab instance lacks some or all of its objects.
    pub fn is_prefab_failure(self) -> bool {
        matches!(self, Self::BrokenPrefab | Self::IncompletePrefab | Self::MissingPrefab)
    }
}

impl fmt::Display for ProblemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for ProblemKind {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.name())
    }
}
