use glam::{Quat, Vec2, Vec3};

use crate::ReadError;

/// A little-endian cursor that cannot read past the end, and checks counts before anything is allocated for them.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// Another cursor on the same bytes, where `what` starts.
    pub fn seek(&self, offset: u64, what: &str) -> Result<Self, ReadError> {
        match usize::try_from(offset) {
            Ok(at) if at <= self.bytes.len() => Ok(Self { at, ..*self }),
            _ => {
                Err(ReadError::at_offset(self.bytes.len(), format!("the file ends before its {what}: is it cut off?")))
            }
        }
    }

    pub fn remaining(&self) -> usize {
        self.bytes.len() - self.at
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> ReadError {
        ReadError::at_offset(self.at, cause)
    }

    /// Succeeds if `count` records of at least `size` bytes can still follow.
    pub fn fits(&self, count: u64, size: usize, what: &str) -> Result<usize, ReadError> {
        match count.checked_mul(size as u64) {
            Some(total) if total <= self.remaining() as u64 => Ok(count as usize),
            _ => Err(self.error(format!("{count} {what} do not fit in the rest of the file: is it cut off?"))),
        }
    }

    pub fn list<T>(
        &mut self,
        count: u64,
        size: usize,
        what: &str,
        mut read: impl FnMut(&mut Self) -> Result<T, ReadError>,
    ) -> Result<Vec<T>, ReadError> {
        (0..self.fits(count, size, what)?).map(|_| read(self)).collect()
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], ReadError> {
        let taken = self.bytes[self.at..].get(..count).ok_or_else(|| self.error("the file ends too early"))?;
        self.at += count;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], ReadError> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N)?);
        Ok(array)
    }

    pub fn u8(&mut self) -> Result<u8, ReadError> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, ReadError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32, ReadError> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, ReadError> {
        self.array().map(u64::from_le_bytes)
    }

    /// Any float, NaN included.
    pub fn f32(&mut self) -> Result<f32, ReadError> {
        self.array().map(f32::from_le_bytes)
    }

    pub fn vec2(&mut self) -> Result<Vec2, ReadError> {
        Ok(Vec2::new(self.f32()?, self.f32()?))
    }

    pub fn vec3(&mut self) -> Result<Vec3, ReadError> {
        Ok(self.vec2()?.extend(self.f32()?))
    }

    pub fn quat(&mut self) -> Result<Quat, ReadError> {
        Ok(Quat::from_vec4(self.vec3()?.extend(self.f32()?)))
    }
}
