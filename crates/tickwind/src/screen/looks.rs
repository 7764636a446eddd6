//! Getting prefabs ready to be drawn: fetched, with their pictures decoded, and a few in each frame.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use tickwind_assets::{Image, Model, SpriteSheet};
use tickwind_sim::{Assets, ModelId};
use tickwind_view::{MeshId, Sheet, Stage};

/// How many pictures are being decoded at once, which bounds the memory that they take meanwhile.
const DECODING: usize = 3;
/// Once this many bytes have gone to the stage in a frame, any other model waits for the next.
const BYTES_A_FRAME: usize = 4 << 20;
const VERTEX_BYTES: usize = 64;

/// Decodes a picture's file away from the frame, and then calls the function with it.
pub(crate) type Decoder = fn(Vec<u8>, Box<dyn FnOnce(Result<Image, String>) + Send>);

type Decoded = Arc<OnceLock<Result<Arc<Image>, String>>>;

#[derive(Default)]
pub(crate) struct Looks {
    /// Without one, each model is shown in the frame that first has its files.
    pub decoder: Option<Decoder>,
    /// By the address of the file, which `assets` keeps.
    pictures: BTreeMap<usize, Decoded>,
    assets: Assets,
    decoding: Vec<Decoded>,
    staged_bytes: usize,
    pub warnings: Vec<String>,
}

impl Looks {
    pub fn begin_frame(&mut self, assets: &Assets) {
        if !self.assets.is_same(assets) {
            (self.assets, self.pictures) = (assets.clone(), BTreeMap::new());
        }
        self.decoding.retain(|picture| picture.get().is_none());
        self.staged_bytes = 0;
    }

    /// Whether a prefab can be shown with no fetching or decoding in the background.
    pub fn is_at_hand(&self, id: ModelId) -> bool {
        self.assets.want_look(id, f32::INFINITY)
            && (self.decoder.is_none() || self.assets.picture_file(id, 0).is_none())
    }

    pub fn is_out_of_time(&self) -> bool {
        self.decoder.is_some() && self.staged_bytes >= BYTES_A_FRAME
    }

    /// Puts a prefab's model on the stage, if it is ready. Otherwise it is got ready, before what is further
    /// than `distance`.
    pub fn stage(&mut self, id: ModelId, distance: f32, stage: &mut dyn Stage) -> Option<MeshId> {
        let assets = self.assets.clone();
        let model = (assets.want_look(id, distance) && !self.is_out_of_time())
            .then(|| assets.model(id))??;
        let pictures = self.pictures_of(id, model)?;
        // One that the stage already has is held by more than this list and `self.pictures`.
        let fresh = pictures.iter().filter(|picture| Arc::strong_count(picture) <= 2);
        self.staged_bytes += fresh.map(|picture| picture.rgba.len()).sum::<usize>();
        self.staged_bytes +=
            model.meshes.iter().map(|it| it.positions.len() * VERTEX_BYTES).sum::<usize>();
        Some(stage.add_model_with(model, &pictures))
    }

    /// The same for other meshes, with that model's materials.
    #[cfg(feature = "mechanics")]
    pub fn stage_like(
        &mut self,
        id: ModelId,
        meshes: &[tickwind_view::Mesh],
        stage: &mut dyn Stage,
    ) -> Option<MeshId> {
        let assets = self.assets.clone();
        let like = assets.want_look(id, 1.0).then(|| assets.model(id))??;
        let pictures = self.pictures_of(id, like)?;
        let model = Model {
            nodes: vec![tickwind_assets::Node {
                meshes: (0..meshes.len()).collect(),
                ..Default::default()
            }],
            meshes: meshes.to_vec(),
            materials: like.materials.clone(),
            ..Model::default()
        };
        Some(stage.add_model_with(&model, &pictures))
    }

    /// Every picture is started, whether or not those before it are done.
    fn pictures_of(&mut self, id: ModelId, model: &Model) -> Option<Vec<Arc<Image>>> {
        let pictures: Vec<_> =
            model.images.iter().enumerate().map(|(at, it)| self.picture(id, at, it)).collect();
        pictures.into_iter().collect()
    }

    /// A prefab's sprites, if they are ready. The error says that it has none.
    pub fn sheet(&mut self, name: &str) -> Result<Option<Sheet>, ()> {
        let assets = self.assets.clone();
        let id = assets.find(name).filter(|&id| !assets.has_model(id)).ok_or(())?;
        if !assets.want_look(id, 1.0) {
            return Ok(None);
        }
        let art = assets.sheet(id).ok_or(())?;
        Ok(self.picture(id, 0, &art.image).map(|image| {
            let mut sheet = Sheet::from(SpriteSheet { image: Image::clone(&image), ..art.clone() });
            let density =
                assets.metadata(id, "pixels_per_metre").and_then(|text| text.parse().ok());
            sheet.pixels_per_metre = density.unwrap_or(sheet.pixels_per_metre);
            sheet
        }))
    }

    /// Frees the pixels that no stage holds. Call it only while no model is waiting for any.
    pub fn tidy(&mut self) {
        let is_shown = |decoded: &Decoded| {
            decoded.get().is_none_or(|it| it.as_ref().is_ok_and(|it| Arc::strong_count(it) > 1))
        };
        self.pictures.retain(|_, decoded| is_shown(decoded));
    }

    fn picture(&mut self, id: ModelId, index: usize, image: &Image) -> Option<Arc<Image>> {
        let file = self.assets.picture_file(id, index);
        let address = file.map_or(std::ptr::from_ref(image).addr(), |file| file.as_ptr().addr());
        if !self.pictures.contains_key(&address) {
            let decoded = Decoded::default();
            match (file, self.decoder) {
                (None, _) => _ = decoded.set(Ok(Arc::new(image.clone()))),
                (Some(file), None) => _ = decoded.set(decode(file).map(Arc::new)),
                (Some(_), Some(_)) if self.decoding.len() >= DECODING => return None,
                (Some(file), Some(decoder)) => {
                    let slot = decoded.clone();
                    self.decoding.push(decoded.clone());
                    decoder(
                        file.to_vec(),
                        Box::new(move |image| _ = slot.set(image.map(Arc::new))),
                    );
                }
            }
            self.pictures.insert(address, decoded);
        }
        Some(self.pictures[&address].get()?.clone().unwrap_or_else(|cause| {
            self.warnings.push(format!("picture {:?} is a placeholder{cause}", image.name));
            Arc::new(Image::placeholder())
        }))
    }
}

/// An error begins with a colon, where the picture's name would be.
pub(crate) fn decode(file: &[u8]) -> Result<Image, String> {
    Image::from_bytes("", file).map_err(|cause| cause.to_string())
}
