use std::fmt;

/// A decoded picture.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Image {
    /// Its path or name in the file that used it, or nothing.
    pub name: String,
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Four bytes a pixel, row by row from the top. Alpha is not premultiplied.
    pub rgba: Vec<u8>,
}

impl Image {
    /// The magenta and black checks that stand in for a picture that is missing.
    pub fn placeholder() -> Self {
        const SIDE: u32 = 16;
        let check = |pixel: u32| match (pixel % SIDE / 4 + pixel / SIDE / 4) % 2 {
            0 => [255, 0, 255, 255],
            _ => [0, 0, 0, 255],
        };
        let rgba = (0..SIDE * SIDE).flat_map(check).collect();
        Self { name: String::new(), width: SIDE, height: SIDE, rgba }
    }

    /// Its name and its size alone.
    #[must_use]
    pub fn without_pixels(self) -> Self {
        Self { rgba: Vec::new(), ..self }
    }

    /// As a PNG file, or `None` if its pixels do not fit its size.
    pub fn to_png(&self) -> Option<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header().ok()?;
        writer.write_image_data(&self.rgba).and_then(|()| writer.finish()).ok()?;
        Some(file)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({:?}, {}×{})", self.name, self.width, self.height)
    }
}
