//! A project's own WGSL. It is checked here, with no GPU, so that a broken one is a problem like any other.

mod limits;

use std::collections::HashSet;

use crate::{AssetPath, ReadError, text};

pub const EXTENSION: &str = "wgsl";
pub const INTERFACE: &str = include_str!("interface.wgsl");
const MAX_BYTES: usize = 64 << 10;

/// What a shader is for, by the folder that it lies in. Each has its own vertex layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Static,
    Skinned,
    Foliage,
}

impl Family {
    pub fn of(path: &AssetPath) -> Option<Self> {
        path.folder().to_lowercase().rsplit('/').find_map(|folder| match folder {
            "mtrlgeom" => Some(Self::Static),
            "mtrlanim" | "mtrlskin" => Some(Self::Skinned),
            "mtrlgreen" => Some(Self::Foliage),
            _ => None,
        })
    }

    pub fn purpose(self) -> &'static str {
        ["static geometry (mtrlgeom)", "skinned models (mtrlanim)", "foliage (mtrlgreen)"][self as usize]
    }

    fn vertex_type(self) -> &'static str {
        ["GeomVertex", "AnimVertex", "GreenVertex"][self as usize]
    }

    /// What the renderer calls: a function for each family, and `finish_surface`. A shader whose loops overrun is
    /// drawn in magenta.
    fn hooks(own: Option<Self>, has_surface: bool, has_loops: bool) -> String {
        // A vertex passes its overrun on to the surface as a negative alpha.
        let [vertex_check, surface_check] = match has_loops {
            true => [
                "if has_overrun() { after = before; after.color.a = -1; }",
                "if has_overrun() || before.color.a < 0 { after = before; after.color = vec4f(0, 0, 0, 1); \
                 after.glow = vec3f(1, 0, 1); }",
            ],
            false => [""; 2],
        };
        let hook = |name: &str, kind: &str, call: &str, check: &str| {
            format!(
                "fn {name}(before: {kind}, given: Given) -> {kind} {{ var after = {call}; {check} return after; }}\n"
            )
        };
        let vertex = |family: Self| {
            let call = if own == Some(family) { "own_vertex(before, given)" } else { "before" };
            hook(&family.vertex_hook(), family.vertex_type(), call, vertex_check)
        };
        let call = if has_surface { "own_surface(before, given)" } else { "before" };
        [Self::Static, Self::Skinned, Self::Foliage].map(vertex).concat()
            + &hook("finish_surface", "Surface", call, surface_check)
    }

    fn vertex_hook(self) -> String {
        format!("shape_{}", self.vertex_type().to_lowercase())
    }

    /// Entry points that call the hooks as the renderer's do, since some of WGSL is for one stage alone.
    fn stages(self) -> String {
        let (hook, kind) = (self.vertex_hook(), self.vertex_type());
        format!(
            "@vertex fn vertex_stage() -> @builtin(position) vec4f {{ return {hook}({kind}(), Given()).color; }} \
             @fragment fn fragment_stage() -> @location(0) vec4f {{ return finish_surface(Surface(), Given()).color; }} "
        )
    }
}

#[derive(Debug, PartialEq)]
pub struct Shader {
    pub path: AssetPath,
    pub family: Family,
    /// A module that imports [`INTERFACE`] and defines the hooks. Its own names have a prefix, so none clashes with those.
    pub code: String,
    pub hash: u64,
    pub reads_time: bool,
    /// It shrinks with distance, as grass does.
    pub fades: bool,
}

/// What a material without a shader gets.
pub fn plain_code() -> String {
    Family::hooks(None, false, false)
}

impl Shader {
    pub fn read(bytes: &[u8], path: &AssetPath) -> Result<Self, ReadError> {
        let family = Family::of(path)
            .ok_or_else(|| ReadError::new("a shader must lie in a folder named mtrlgeom, mtrlanim or mtrlgreen"))?;
        if bytes.len() > MAX_BYTES {
            return Err(ReadError::new("a shader may have at most 64 KiB"));
        }
        let source = text::decode(bytes);
        let module = check(&source)?;
        let is_bound = module.global_variables.iter().any(|(_, global)| global.space != naga::AddressSpace::Private);
        if is_bound || !module.entry_points.is_empty() || !module.overrides.is_empty() {
            return Err(ReadError::new("a shader holds plain functions: no entry points, bindings or overrides"));
        }
        let functions = module.functions.iter().filter_map(|(_, function)| function.name.as_deref());
        let values = module
            .constants
            .iter()
            .map(|(_, constant)| &constant.name)
            .chain(module.global_variables.iter().map(|(_, global)| &global.name));
        let bare = without_comments(&source);
        let words: Vec<&str> = bare.split(|c: char| !is_in_word(c)).filter(|word| !word.is_empty()).collect();
        let declared =
            words.windows(2).filter(|pair| ["struct", "alias", "const"].contains(&pair[0])).map(|pair| pair[1]);
        let names: HashSet<&str> = functions.chain(values.flatten().map(String::as_str)).chain(declared).collect();
        let (has_vertex, has_surface) = (names.contains("vertex"), names.contains("surface"));
        if !has_vertex && !has_surface {
            return Err(ReadError::new("it defines neither fn vertex nor fn surface"));
        }
        let (own, iterations) = (prefixed(&bare, &names), limits::iterations_allowed(&module)?);
        let own = match iterations {
            Some(iterations) => limits::with_bounded_loops(&own, iterations),
            None => own,
        };
        let code = own + "\n" + &Family::hooks(has_vertex.then_some(family), has_surface, iterations.is_some());
        let kind = family.vertex_type();
        check(&code).map_err(|error| {
            ReadError::new(format!(
                "it must have fn vertex(v: {kind}, given: Given) -> {kind} or fn surface(s: Surface, given: Given) -> \
                 Surface ({})",
                error.cause
            ))
        })?;
        check(&(family.stages() + &code)).map_err(|error| {
            ReadError::new(format!(
                "it may have no directive, and fn vertex no derivative and no discard ({})",
                error.cause
            ))
        })?;
        let hash = xxhash_rust::xxh3::xxh3_64(code.as_bytes());
        Ok(Self {
            path: path.clone(),
            family,
            hash,
            reads_time: bare.contains(".time"),
            fades: bare.contains(".fade"),
            code,
        })
    }

    /// None if it suits.
    pub fn misuse(&self, wanted: Family, user: impl std::fmt::Display) -> Option<String> {
        let (path, purpose) = (&self.path, self.family.purpose());
        (self.family != wanted).then(|| {
            format!("{path} is for {purpose}, but {user} needs one for {}; it is drawn without", wanted.purpose())
        })
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A word after a dot is a field, and keeps its name.
fn prefixed(source: &str, names: &HashSet<&str>) -> String {
    let mut out = String::new();
    for piece in source.split_inclusive(|letter: char| !is_in_word(letter)) {
        if names.contains(piece.trim_end_matches(|letter: char| !is_in_word(letter))) && !out.ends_with('.') {
            out += "own_";
        }
        out += piece;
    }
    out
}

/// The interface goes last, so that lines are the file's own.
fn check(code: &str) -> Result<naga::Module, ReadError> {
    let whole = format!("{code}\n{INTERFACE}");
    let at = |place: Option<naga::SourceLocation>, cause: String| match place.map(|place| place.line_number) {
        Some(line) => ReadError::at_line(line.min(code.lines().count() as u32), cause),
        None => ReadError::new(cause),
    };
    let module =
        naga::front::wgsl::parse_str(&whole).map_err(|error| at(error.location(&whole), error.message().into()))?;
    let mut validator =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::empty());
    validator.validate(&module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |error| error.source());
        at(error.location(&whole), causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    })?;
    Ok(module)
}

/// As WGSL has them.
fn is_line_break(letter: char) -> bool {
    matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn without_comments(source: &str) -> String {
    let (mut bare, mut depth, mut rest) = (String::new(), 0u32, source);
    while let Some(letter) = rest.chars().next() {
        let taken = match rest.as_bytes() {
            [b'/', b'/', ..] if depth == 0 => rest.find(is_line_break).unwrap_or(rest.len()),
            [b'/', b'*', ..] => {
                depth += 1;
                2
            }
            [b'*', b'/', ..] if depth > 0 => {
                depth -= 1;
                bare.push(' ');
                2
            }
            _ => {
                bare.extend((depth == 0).then_some(letter));
                letter.len_utf8()
            }
        };
        rest = &rest[taken..];
    }
    bare
}
