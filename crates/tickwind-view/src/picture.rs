use std::collections::BTreeMap;
use std::sync::Arc;
use tickwind_assets::{Asset, Image, Limits};

/// An image for the HUD or a widget. Cheap to clone, and equal only to its own clones, so make it
/// once and keep it.
#[derive(Clone, Debug)]
pub struct Picture(Arc<Image>);

impl Picture {
    /// From the bytes of a PNG, JPEG or WebP file, as `include_bytes!` gives them.
    ///
    /// # Errors
    /// They are none of those, or are broken.
    pub fn file(bytes: &[u8]) -> Result<Self, String> {
        const NAME: &str = "the picture";
        let files = BTreeMap::from([(NAME.to_owned(), bytes.to_vec())]);
        match Asset::read(&files, NAME, &Limits::default()).map_err(|error| error.to_string())? {
            Asset::Image(image) => Ok(image.into()),
            _ => Err(format!("{NAME} is not a PNG, JPEG or WebP file")),
        }
    }

    /// One of this many pixels, for a [second camera](crate::View::cameras) to draw on. It is black until then.
    pub fn film(width: u32, height: u32) -> Self {
        Self(Arc::new(Image { width: width.max(1), height: height.max(1), ..Image::default() }))
    }

    /// Its pixels, as [`Stage::add_model_with`](crate::Stage::add_model_with) takes them.
    pub fn shared(&self) -> &Arc<Image> {
        &self.0
    }

    /// Its pixels. A [`film`](Self::film) has only a size.
    pub fn image(&self) -> &Image {
        &self.0
    }

    /// A number that no other picture has while this one lives.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl From<Image> for Picture {
    /// One whose size does not agree with its pixels becomes the [placeholder](Image::placeholder).
    fn from(image: Image) -> Self {
        let bytes = u128::from(image.width) * u128::from(image.height) * 4;
        let is_whole = bytes > 0 && bytes == image.rgba.len() as u128;
        Self(Arc::new(if is_whole { image } else { Image::placeholder() }))
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
