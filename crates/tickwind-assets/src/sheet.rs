use crate::error::{Result, ensure};
use crate::{ClipId, Image, Marker};
use tickwind_math::{Vec2, glam::UVec2, vec2};
use tickwind_wire::Data;

/// How long a frame shows when its file does not say. It is Aseprite's default.
pub(crate) const DEFAULT_FRAME_SECONDS: f32 = 0.1;

/// Sprites packed into one picture, and the clips that flip through them.
#[derive(Clone, Debug, PartialEq)]
pub struct SpriteSheet {
    /// The picture, or a placeholder.
    pub image: Image,
    /// The size in pixels of the picture that the frames were cut from.
    pub size: UVec2,
    /// How many of its pixels there are to one of the art's, as when it was packed at half size. 1 unless set.
    pub scale: f32,
    /// In file order.
    pub frames: Vec<SpriteFrame>,
    /// Aseprite's tags, and then TexturePacker's animations.
    pub clips: Vec<SpriteClip>,
    /// What was wrong with the file but did not stop it loading, such as a missing picture.
    pub warnings: Vec<String>,
}

impl Default for SpriteSheet {
    fn default() -> Self {
        let (image, size, frames, clips, warnings) = Default::default();
        Self { image, size, scale: 1.0, frames, clips, warnings }
    }
}

/// One sprite. Lengths are in pixels, from the top left.
#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct SpriteFrame {
    /// The name in the file, or nothing.
    pub name: String,
    /// Where its pixels are in the sheet.
    pub corner: UVec2,
    /// The size of its pixels when upright.
    pub size: UVec2,
    /// Whether they lie in the sheet a quarter turn clockwise.
    pub rotated: bool,
    /// The size of the sprite before its clear border was trimmed.
    pub full_size: UVec2,
    /// Where its pixels go within `full_size`.
    pub offset: UVec2,
    /// The point that is put at the sprite's position, as a fraction of `full_size`.
    pub pivot: Vec2,
    /// How long a clip shows it.
    pub seconds: f32,
}

/// A run of frames.
#[derive(Data, Clone, Debug, Default, PartialEq)]
pub struct SpriteClip {
    /// What the file calls it.
    pub name: String,
    /// Indices into [`SpriteSheet::frames`] for one cycle, so a ping-pong tag is here both ways.
    pub frames: Vec<usize>,
    /// How many frames show before it stops, if its tag has a repeat count.
    pub stops_after: Option<usize>,
    /// Whether it came from a tag.
    pub tagged: bool,
    /// Moments that playback reports as it passes them, in order of time.
    pub markers: Vec<Marker>,
}

impl SpriteClip {
    /// The frames that show in one playing: one cycle, or all its repeats.
    pub fn run(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.frames.iter().copied().cycle().take(self.stops_after.unwrap_or(self.frames.len()))
    }
}

/// The layout of a sheet of equal cells. Lengths are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// The size of one frame.
    pub cell: UVec2,
    /// The border around all cells. 0 by default.
    pub margin: u32,
    /// The gap between cells. 0 by default.
    pub spacing: u32,
    /// How long a clip shows each frame. 0.1 by default.
    pub seconds: f32,
}

impl Grid {
    /// Cells of this size that touch each other and the picture's edge.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            cell: UVec2::new(width, height),
            margin: 0,
            spacing: 0,
            seconds: DEFAULT_FRAME_SECONDS,
        }
    }
}

impl SpriteFrame {
    /// The size of its pixels as they lie in the sheet.
    pub fn packed_size(&self) -> UVec2 {
        if self.rotated { UVec2::new(self.size.y, self.size.x) } else { self.size }
    }
}

impl SpriteSheet {
    /// Cuts a picture into frames, row by row.
    ///
    /// # Errors
    /// No cell fits, there are more than 65,536, or their time is not a positive number.
    pub fn from_grid(image: Image, grid: Grid) -> Result<Self> {
        const MAX_CELLS: u64 = 1 << 16;
        let size = UVec2::new(image.width, image.height);
        ensure!(grid.cell.min_element() > 0, "a grid's cells cannot be empty");
        ensure!(grid.seconds > 0.0 && grid.seconds.is_finite(), "a frame must last some time");
        let step = grid.cell.saturating_add(UVec2::splat(grid.spacing));
        let inner = size.saturating_sub(UVec2::splat(grid.margin.saturating_mul(2)));
        ensure!(inner.cmpge(grid.cell).all(), "no cell of {} fits in {size} pixels", grid.cell);
        let cells = (inner - grid.cell) / step + 1;
        let count = cells.as_u64vec2().element_product();
        ensure!(count <= MAX_CELLS, "the grid has {count} cells, and the most is {MAX_CELLS}");
        let frame = |index| SpriteFrame {
            corner: UVec2::new(index % cells.x, index / cells.x) * step + grid.margin,
            size: grid.cell,
            full_size: grid.cell,
            pivot: Vec2::splat(0.5),
            seconds: grid.seconds,
            ..SpriteFrame::default()
        };
        Ok(Self { image, size, frames: (0..count as u32).map(frame).collect(), ..Self::default() })
    }

    /// Adds a clip of these frames.
    ///
    /// # Errors
    /// There are none, or one is not in the sheet.
    pub fn add_clip(
        &mut self,
        name: &str,
        frames: impl IntoIterator<Item = usize>,
    ) -> Result<ClipId> {
        let mut clip = SpriteClip { name: name.to_owned(), ..SpriteClip::default() };
        for frame in frames {
            let count = self.frames.len();
            ensure!(
                frame < count,
                "clip {name:?}: there is no frame {frame}; the count is {count}"
            );
            clip.frames.push(frame);
        }
        ensure!(!clip.frames.is_empty(), "clip {name:?} has no frames");
        let id = ClipId::after(self.clips.len())?;
        self.clips.push(clip);
        Ok(id)
    }

    /// The first clip of that name.
    ///
    /// # Errors
    /// There is none. The error offers the nearest name.
    pub fn clip(&self, name: &str) -> Result<ClipId> {
        ClipId::find(name, self.clips.iter().map(|clip| clip.name.as_str()))
    }

    /// The first clip of that name, to play as its file says: looping, or as often as its tag repeats.
    ///
    /// # Errors
    /// There is none. The error offers the nearest name.
    pub fn play(&self, name: &str) -> Result<crate::Play> {
        let clip = self.clip(name)?;
        let play = crate::Play::new(clip);
        Ok(if self.clips[clip.index()].stops_after.is_some() { play.once() } else { play })
    }

    /// The index of the first frame of that name.
    ///
    /// # Errors
    /// There is none. The error offers the nearest name.
    pub fn frame(&self, name: &str) -> Result<usize> {
        let names = self.frames.iter().map(|frame| frame.name.as_str());
        let found = names.clone().position(|other| other == name);
        found.ok_or_else(|| crate::Error::unknown("frame", name, names))
    }

    /// The frame that a clip shows `time` seconds in; past its end, the last.
    pub fn frame_at(&self, clip: ClipId, mut time: f32) -> Option<&SpriteFrame> {
        let frames = self.clips.get(clip.index())?.run().map(|frame| &self.frames[frame]);
        let shown = frames.clone().find(|frame| {
            time -= frame.seconds;
            time < 0.0
        });
        shown.or_else(|| frames.last())
    }

    /// The corners of a frame's quad, counter-clockwise from its top left: each a position in
    /// the art's pixels from the pivot with +Y up, and a texture coordinate. Rotation, trim and scale are undone.
    pub fn quad(&self, frame: &SpriteFrame) -> [(Vec2, Vec2); 4] {
        [vec2(0.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0)].map(|corner| {
            let pivot = frame.pivot * frame.full_size.as_vec2();
            let position = frame.offset.as_vec2() + corner * frame.size.as_vec2() - pivot;
            let packed = if frame.rotated { vec2(1.0 - corner.y, corner.x) } else { corner };
            let pixel = frame.corner.as_vec2() + packed * frame.packed_size().as_vec2();
            (vec2(position.x, -position.y) / self.scale, pixel / self.size.as_vec2())
        })
    }
}
