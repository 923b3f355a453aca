//! Why an edit was not made.

use std::path::PathBuf;

use transom_core::{AssetPath, FileError};
use transom_geometry::SolidError;
use transom_interop::map::Unsupported;
use transom_level::Omission;

/// Its message is for the status bar.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    File(#[from] FileError),
    /// What a job ended with, which may be any kind of error.
    #[error("{0}")]
    JobFailed(String),

    // The objects
    #[error("Refused: {0}")]
    Invalid(&'static str),
    #[error("Refused: {0}")]
    TooManyObjects(String),
    #[error("That would not be a solid brush: {0}")]
    NotSolid(SolidError),
    #[error("That is locked, or part of a prefab; double-click a prefab to edit it")]
    Locked,

    // Maps
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error("Only a .map in the Standard format can be converted")]
    NotStandardMap,

    // The selection
    #[error("Select something to mirror")]
    NothingToMirror,
    #[error("Select something to group")]
    NothingToGroup,
    #[error("Select a group to ungroup")]
    NothingToUngroup,
    #[error("Select brushes to tie to an entity")]
    NothingToTie,
    #[error("Select brushes that are tied to an entity")]
    NothingToUntie,
    #[error("Select a brush that overlaps the ones it is to be cut out of")]
    NothingToSubtract,
    #[error("Select the room's walls, floor and ceiling")]
    NothingToEnclose,
    #[error("Select models, or brushes that are tied to no other entity")]
    NothingToSlice,
    #[error("Select something to make a prefab of")]
    NothingForPrefab,
    #[error("Select faces, brushes or models")]
    NothingToMarkPortalable,
    #[error("There is no duplicate or transform to repeat")]
    NothingToRepeat,
    #[error("The clipboard holds no Transom objects")]
    NothingToPaste,
    #[error("Select at least two objects to align")]
    TooFewToAlign,
    #[error("Select at least three objects to distribute")]
    TooFewToDistribute,
    #[error("Select at least two brushes or faces to merge")]
    TooFewToMerge,
    #[error("There is no floor under the selection")]
    NoFloor,

    // Brushes
    #[error("A brush is too thin for walls of {0} m; choose a finer grid")]
    TooThin(f64),
    #[error("A brush of more than {0} corners cannot be reshaped")]
    TooManyCorners(usize),
    #[error("That would leave the brush with no volume")]
    Flattened,
    #[error("That would leave a brush with no volume")]
    PushedThrough,
    #[error("That would make the brush concave")]
    Concave,
    #[error("Pick the corners to remove, or leave the vertex tool")]
    NoCorners,
    #[error("A mesh's points can be moved, but not removed")]
    MeshKeepsPoints,
    #[error("Place two or three points that are not in line")]
    NoClipPlane,
    #[error("The plane goes through none of the selected brushes")]
    ClipMisses,
    #[error("That bevel is wider than the faces beside it")]
    BevelTooWide,
    #[error("That inset would leave nothing of the face")]
    InsetTooWide,
    #[error("Only one face of a brush can be inset at a time")]
    OneInset,
    #[error("That is no plain brush, but part of a shape, a spline or an array. Use Brush > Make plain first")]
    NotPlain,
    #[error("Select something to repeat")]
    NothingForArray,
    #[error("Select a spline too, and what is to be repeated along it")]
    NoSplineForArray,
    #[error("Terrain and foliage cannot be repeated")]
    LandscapeInArray,
    #[error("Select faces that lie in one plane, and not a level one")]
    NoProfile,
    #[error("Select faces of four corners")]
    NoQuads,
    #[error("Only a patch can be subdivided")]
    NotAPatch,
    #[error("A patch may have at most {0} control points each way")]
    PatchTooFine(usize),
    #[error("That material has no trims: mark some in the UV panel")]
    NoTrims,
    #[error("Nothing fits inside: a model's walls must be opaque, closed, and at least 5 cm thick")]
    NoOccluderFits,

    // Groups and prefabs
    #[error("A group cannot go into itself")]
    GroupInItself,
    #[error("Groups cannot be nested more than {0} deep")]
    GroupsTooDeep(usize),
    #[error("Only a layer or a group can hold these")]
    NotAGroup,
    #[error("Close the prefab that is being edited first")]
    PrefabOpen,
    #[error("No prefab is being edited")]
    NoPrefabOpen,
    #[error("That is in a prefab within a prefab; open the outer one to wire it")]
    InNestedPrefab,
    #[error("They are in prefabs. Open those, and mark their brushes as detail")]
    DetailInPrefabs,
    #[error("Some objects of {prefab} would be lost: {omission}")]
    PrefabIncomplete { prefab: AssetPath, omission: Omission },
    #[error("Not closed: {0} has changed on disk while it was open")]
    PrefabChanged(AssetPath),
    #[error("Not saved: {0}")]
    PrefabBroken(String),

    // Entities
    #[error("That is no entity. To make brushes one, use Brush > Tie to entity")]
    NotAnEntity,
    #[error("{label} is of no class that does anything here")]
    UnknownClass { label: String },
    #[error("{label} has no outputs; begin with what drives it")]
    NoOutputs { label: String },
    #[error("These are connected already; add more wires in the Inspector")]
    AlreadyConnected,
    #[error("It follows no bone")]
    NoBone,
    #[error("That has no obvious fix")]
    NoFix,
    #[error("No class of entity stores anything")]
    NoStorageClass,
    #[error("No class of entity plays a script")]
    NoEmitterClass,
    #[error("Plain brushes cannot be stored; tie them to an entity first")]
    BrushesNotStorable,

    // Terrain and foliage
    #[error("There is no terrain to work on: add one in the Inspector")]
    NoTerrain,
    #[error("That terrain is gone")]
    TerrainGone,
    #[error("Add or tick a species in the Inspector")]
    NoSpecies,
    #[error("Tick a species of tree")]
    NoTreeSpecies,
    #[error("That model has no mesh")]
    NoMesh,
    #[error("There is nothing to plant on")]
    NothingToPlantOn,
    #[error("That is too large an area for this density")]
    AreaTooLarge,
    #[error("Point at the ground")]
    NotAtGround,
    #[error("Point at a trunk of a ticked species")]
    NotAtTrunk,

    // Assets
    #[error("{0}")]
    BrokenAsset(String),
    #[error("{0}")]
    InvalidSetup(&'static str),
    #[error("{} holds only animation, and no mesh to place", .0.file_name())]
    OnlyAnimation(AssetPath),
    #[error("Drop a material on a brush")]
    MaterialNotPlaceable,
    #[error("A shader is used by choosing it in a material")]
    ShaderNotPlaceable,
    #[error("{} is used by naming it in a particle script", .0.file_name())]
    SpriteNotPlaceable(AssetPath),
    #[error("{0}: only a model or a particle script makes a level")]
    NotPreviewable(AssetPath),
    #[error("{0}: the model is larger than 10 km")]
    ModelTooLarge(AssetPath),
    #[error("{file} is nested more than {limit} deep")]
    AssetTooDeep { file: AssetPath, limit: usize },
    #[error("Nothing was copied: {} looks for {} by name, and would get the project's, which is different", .user.file_name(), .file.file_name())]
    WouldMixFiles { user: AssetPath, file: AssetPath },
    #[error("{} is neither a folder nor a WAD", .0.display())]
    NotARoot(PathBuf),
    #[error("{} is an asset root already", .0.display())]
    AlreadyARoot(PathBuf),
    #[error("A name cannot be empty, start with a dot, or hold any of / \\ : * ? \" < > |")]
    BadFileName,
    #[error("{0} exists already")]
    NameTaken(AssetPath),
    #[error("A built-in asset cannot be renamed; duplicate it first")]
    BuiltInAsset,
    #[error("This file cannot be renamed, because {0} holds its name")]
    NameHeldBy(AssetPath),
    #[error("A file that names it must be mended first: {0}")]
    UnreadableUser(FileError),
    #[error("{0} was changed outside Transom; choose a version in the Particles panel")]
    DraftConflict(AssetPath),
    #[error("Changed outside Transom since that step, and so left alone: {}", .0.join(", "))]
    ChangedOutside(Vec<String>),

    // What is typed
    #[error("{field} is at least {least}")]
    NumberTooSmall { field: String, least: String },
    #[error("{field} is at most {most}")]
    NumberTooLarge { field: String, most: String },
    #[error("{field} takes a number, and \"{text}\" is not one")]
    NotANumber { field: String, text: String },
    #[error("A class is one word, such as func_door")]
    BadClassName,
    #[error("A class is named with letters, digits and _, such as alarm_bell")]
    BadScriptName,
    #[error("There is a class or a script \"{0}\" already")]
    ClassExists(String),

    // Files
    #[error("That is a folder; add the name of a file.")]
    IsAFolder,
    #[error("{} does not exist.", .0.display())]
    NoSuchFile(PathBuf),
    #[error("A {0} is made of brushes: select some, and tie them to it")]
    NeedsBrushes(String),
    #[error("{} exists already. Replace it?", .0.display())]
    WouldReplace(PathBuf),
    #[error("The level has no file")]
    Untitled,
    #[error("The level {0} is gone")]
    LevelGone(String),
    #[error("Another asset root has a {0} of its own, which hides this one")]
    HiddenByRoot(AssetPath),
    #[error("The system has no program for .{extension} files. Open {} yourself.", .file.display())]
    NoProgram { extension: String, file: PathBuf },

    // Export and Play
    #[error("There is no level to export")]
    NothingToExport,
    #[error("A .glb holds one level")]
    TooManyLevels,
    #[error(
        "Not exported, because of an error{}: {first}{}",
        .level.as_ref().map(|level| format!(" in {level}")).unwrap_or_default(),
        if *.more > 0 { format!(" (and {} more)", .more) } else { String::new() }
    )]
    HasErrors { level: Option<String>, first: String, more: usize },
    #[error("The level has no player start")]
    NoPlayerStart,
    #[error("Play the level first")]
    NotPlayed,
    #[error("A replay would not repeat the last run, because {0}")]
    NotRepeatable(String),
}
