use std::fmt;

/// Where in a file something is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Line(u32),
    Offset(u64),
}

/// Why some bytes could not be read. Whoever knows the file's name turns it into a [`FileError`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    pub place: Option<Place>,
    pub cause: String,
}

impl ReadError {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { place: None, cause: cause.to_string() }
    }

    pub fn at_line(line: u32, cause: impl fmt::Display) -> Self {
        Self { place: Some(Place::Line(line)), cause: cause.to_string() }
    }

    pub fn at_offset(offset: usize, cause: impl fmt::Display) -> Self {
        Self { place: Some(Place::Offset(offset as u64)), cause: cause.to_string() }
    }

    pub fn line(&self) -> Option<u32> {
        if let Some(Place::Line(line)) = self.place { Some(line) } else { None }
    }

    pub fn in_file(self, file: impl fmt::Display) -> FileError {
        FileError { file: file.to_string(), place: self.place, cause: self.cause }
    }
}

impl From<serde_json::Error> for ReadError {
    fn from(error: serde_json::Error) -> Self {
        let text = error.to_string();
        let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
        match error.line() {
            0 => Self::new(cause),
            line => Self::at_line(line as u32, cause),
        }
    }
}

/// A failure that names its file, the place in it if there is one, and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    pub file: String,
    pub place: Option<Place>,
    pub cause: String,
}

impl FileError {
    pub fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        ReadError::new(cause).in_file(file)
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some(Place::Line(line)) => write!(f, "{}, line {line}: {}", self.file, self.cause),
            Some(Place::Offset(offset)) => write!(f, "{}, byte {offset}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for FileError {}
