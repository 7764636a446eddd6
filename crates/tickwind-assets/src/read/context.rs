use crate::Files;
use crate::error::{Error, Result, ensure};
use std::cell::{Cell, RefCell};
use std::{fmt::Display, io};

/// More warnings than this would bury the first ones.
const MAX_WARNINGS: usize = 100;

/// How much one asset may ask for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of its files and of all that is decoded from them. 1 GiB by default.
    pub bytes: u64,
    /// Pixels along a picture's side. 16,384 by default, which is also most GPUs' limit.
    pub image_side: u32,
    /// Vertices and triangles in a scene, counting a mesh each time it is shown. 100 million by
    /// default.
    pub scene_elements: u64,
    /// Whether a model's pictures are decoded. If not, they are checked and left as its
    /// [`picture_files`](crate::Model::picture_files). True by default.
    pub decodes_pictures: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            bytes: 1 << 30,
            image_side: 16_384,
            scene_elements: 100_000_000,
            decodes_pictures: true,
        }
    }
}

/// What the parts of a reader share while they read one asset.
pub(super) struct Context<'a> {
    files: &'a dyn Files,
    /// The asset's own path, from the root.
    pub path: &'a str,
    pub limits: Limits,
    bytes_left: Cell<u64>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Context<'a> {
    pub fn new(files: &'a dyn Files, path: &'a str, limits: &Limits) -> Self {
        let (bytes_left, warnings) = (Cell::new(limits.bytes), RefCell::default());
        Self { files, path, limits: *limits, bytes_left, warnings }
    }

    pub fn bytes_left(&self) -> u64 {
        self.bytes_left.get()
    }

    /// To be called before allocating `count` things of `size` bytes.
    pub fn charge(&self, count: usize, size: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(size as u64);
        ensure!(
            bytes <= self.bytes_left().min(isize::MAX as u64),
            "decoding it would take more than {} bytes (`Limits::bytes`)",
            self.limits.bytes
        );
        self.bytes_left.set(self.bytes_left() - bytes);
        Ok(())
    }

    /// Runs `work`, which keeps nothing that it allocates.
    pub fn briefly<T>(&self, work: impl FnOnce() -> T) -> T {
        let (before, result) = (self.bytes_left(), work());
        self.bytes_left.set(before);
        result
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path, self.bytes_left())?;
        self.charge(bytes.len(), 1).map_err(io::Error::other)?;
        Ok(bytes)
    }

    pub fn warn(&self, warning: impl Display) {
        let (warning, mut warnings) = (Error::new(warning).to_string(), self.warnings.borrow_mut());
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }
}

/// The same words for a missing file, whatever the system or the source.
pub(super) fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    }
}
