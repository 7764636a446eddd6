//! What a worker does with a file, and how it answers.

use super::prefab::{Form, Loaded, Look, Prefab};
use crate::error::{Error, Place, Result};
use crate::{Asset, Hitbox, Image, Model, SpriteSheet, read::NOT_A_MODEL};
use std::sync::{Arc, mpsc};
use tickwind_math::Digest;

/// What a worker made of a file.
pub(super) struct Done {
    pub look: Look,
    pub hitbox: Result<Option<tickwind_physics::Shape>>,
}

/// The way back from a worker. It always answers, even if the worker panics, so that nothing waits
/// for ever.
pub(super) struct Reply {
    to: mpsc::Sender<(usize, Result<Done>)>,
    ticket: usize,
    answer: Option<Result<Done>>,
    path: String,
}

impl Reply {
    pub fn new(to: mpsc::Sender<(usize, Result<Done>)>, ticket: usize, path: &str) -> Self {
        Self { to, ticket, answer: None, path: path.to_owned() }
    }

    pub fn finish(mut self, asset: Result<Asset>, prefab: &Prefab) {
        self.answer =
            Some(asset.and_then(|asset| look(asset, prefab).at(&self.path)).map(|look| {
                let hitbox = cook(&prefab.hitbox, &look).at(&self.path);
                Done { look, hitbox }
            }));
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let panicked = || Err(Error::new("its loader panicked").at(&self.path));
        let answer = self.answer.take().unwrap_or_else(panicked);
        // If the registry is gone, nobody wants it.
        let _ = self.to.send((self.ticket, answer));
    }
}

fn look(asset: Asset, prefab: &Prefab) -> Result<Look> {
    match (&prefab.form, asset) {
        (Form::Model(_), Asset::Model(mut model)) => {
            prefab.prepare.inspect(|&prepare| prepare_with_pixels(&mut model, prepare));
            Ok(Look::Model(Arc::new(model)))
        }
        (Form::Sheet(_), Asset::Sheet(sheet)) => Ok(Look::Sheet(Arc::new(sheet))),
        (Form::Grid(_, grid), Asset::Image(image)) => {
            SpriteSheet::from_grid(image, *grid).map(|sheet| Look::Sheet(Arc::new(sheet)))
        }
        (Form::Sheet(_), _) => Err(Error::new("it is not a sprite sheet's JSON")),
        (Form::Grid(..), _) => Err(Error::new("it is not a picture")),
        _ => Err(Error::new(NOT_A_MODEL)),
    }
}

/// Shows `prepare` the pictures decoded. Those that it leaves alone go back to being files.
fn prepare_with_pixels(model: &mut Model, prepare: fn(&mut Model)) {
    let digest = |image: &Image| Digest::new(image.width.into()).bytes(&image.rgba).finish();
    let files = model.picture_files.clone();
    model.decode_pictures();
    let before: Vec<_> = files.keys().map(|&index| digest(&model.images[index])).collect();
    prepare(model);
    for ((index, file), before) in files.into_iter().zip(before) {
        if let Some(image) = model.images.get_mut(index).filter(|image| digest(image) == before) {
            image.rgba = Vec::new();
            model.picture_files.insert(index, file);
        }
    }
}

fn cook(hitbox: &Hitbox, look: &Look) -> Result<Option<tickwind_physics::Shape>> {
    match look {
        Look::Model(model) => hitbox.cook(model),
        _ => hitbox.cook(&Model::default()),
    }
}

impl Loaded {
    /// A failure leaves a placeholder, and a hitbox only if that needed nothing from the file.
    pub(super) fn new(outcome: Result<Done>, form: &Form, hitbox: &Hitbox) -> Self {
        match outcome {
            Ok(Done { look, hitbox }) => {
                Self { look, error: hitbox.as_ref().err().cloned(), hitbox: hitbox.ok().flatten() }
            }
            Err(error) => Self {
                look: match form {
                    Form::Sheet(_) | Form::Grid(..) => Look::placeholder_sheet(),
                    _ => Look::Model(Arc::new(Model::placeholder())),
                },
                hitbox: hitbox.cook(&Model::default()).ok().flatten(),
                error: Some(error),
            },
        }
    }
}
