//! Keeps a stage's sprites equal to the entities that have a [`Sprite`].

use super::looks::Looks;
use crate::Sprite;
use std::collections::{BTreeMap, BTreeSet};
use tickwind_assets::SpriteSheet;
use tickwind_ecs::{Entity, World};
use tickwind_sim::Simulation;
use tickwind_sim::blend::Blender;
use tickwind_view::{InstanceId, MeshId, Motion, Sheet, SpriteStyle, Stage};

struct Shown {
    entity: Entity,
    sprite: Sprite,
    instance: InstanceId,
    style: SpriteStyle,
    motion: Motion,
}

#[derive(Default)]
pub(super) struct Sprites {
    /// Those that sprites have named.
    sheets: BTreeMap<String, (MeshId, SpriteSheet)>,
    /// The sprites whose sheets are on their way.
    pub waiting: BTreeSet<u32>,
    shown: BTreeMap<u32, Shown>,
    /// Those that play a clip.
    playing: BTreeSet<u32>,
    /// The sheets and clips that a sprite has named and the game does not have.
    pub missing: BTreeSet<String>,
}

impl Sprites {
    /// `changed` has each index whose motion may have changed, and whether its sprite may have.
    pub fn update(
        &mut self,
        (sheets, looks): (&BTreeMap<String, Sheet>, &mut Looks),
        (simulation, blender): (&Simulation, &Blender),
        changed: &[(u32, bool)],
        stage: &mut dyn Stage,
    ) {
        let world = simulation.world();
        let has_any = !self.shown.is_empty() || world.query::<&Sprite>().iter().next().is_some();
        let waited = std::mem::take(&mut self.waiting).into_iter().map(|index| (index, true));
        for (index, restyled) in waited.chain(if has_any { changed } else { &[] }.iter().copied()) {
            if restyled || !self.shown.contains_key(&index) {
                self.set_appearance(index, world, (sheets, looks), stage);
            }
            if let Some(shown) = self.shown.get_mut(&index) {
                shown.place(world, blender, stage);
            }
        }
        for index in &self.playing {
            let Some(shown) = self.shown.get_mut(index) else { continue };
            let (_, clock) = blender.motion(world, shown.entity).unzip();
            let start = shown.sprite.once_from.map_or(0, |tick| tick.0);
            let ticks = blender.clocks()[clock.unwrap_or(0)] - start as f64;
            let seconds = ticks * f64::from(simulation.rules().dt());
            match frame_of(&shown.sprite, &self.sheets[&shown.sprite.sheet].1, seconds) {
                Ok(frame) if frame != shown.style.frame => {
                    shown.style.frame = frame;
                    stage.set_sprite(shown.instance, shown.style);
                }
                Ok(_) => {}
                Err(clip) => _ = self.missing.insert(clip),
            }
        }
    }

    /// Takes every sprite off the stage.
    pub fn clear(&mut self, stage: &mut dyn Stage) {
        std::mem::take(self).sheets.into_values().for_each(|sheet| stage.remove_mesh(sheet.0));
    }

    pub fn entity_of(&self, instance: InstanceId) -> Option<Entity> {
        self.shown.values().find(|shown| shown.instance == instance).map(|shown| shown.entity)
    }

    fn set_appearance(
        &mut self,
        index: u32,
        world: &World,
        (sheets, looks): (&BTreeMap<String, Sheet>, &mut Looks),
        stage: &mut dyn Stage,
    ) {
        let entity = world.entity_at(index).filter(|&it| world.has::<tickwind_math::Pose>(it));
        let wanted = entity.and_then(|entity| Some((entity, world.get::<Sprite>(entity)?.clone())));
        let old = self.shown.remove(&index);
        let kept = old.and_then(|old| {
            let same = |(entity, new): &(_, Sprite)| {
                *entity == old.entity && new.sheet == old.sprite.sheet
            };
            if wanted.as_ref().is_some_and(same) {
                return Some(old);
            }
            stage.remove_instance(old.instance);
            None
        });
        self.playing.remove(&index);
        let Some((entity, sprite)) = wanted else { return };
        if !self.sheets.contains_key(&sprite.sheet) {
            let own = sheets.get(&sprite.sheet).cloned();
            match own.map_or_else(|| looks.sheet(&sprite.sheet), |own| Ok(Some(own))) {
                Ok(Some(it)) => {
                    _ = self.sheets.insert(sprite.sheet.clone(), (stage.add_sheet(&it), it.art))
                }
                Ok(None) => {
                    self.waiting.insert(index);
                    return;
                }
                Err(()) => {
                    self.missing.insert(format!("sprite sheet {:?}", sprite.sheet));
                    return;
                }
            }
        }
        self.playing.extend(sprite.clip.is_some().then_some(index));
        let style = sprite.style();
        let (instance, motion) = kept.map_or_else(
            || (stage.add_sprite(self.sheets[&sprite.sheet].0, style), Motion::default()),
            |kept| (kept.instance, kept.motion),
        );
        stage.set_sprite(instance, style);
        self.shown.insert(index, Shown { entity, sprite, instance, style, motion });
    }
}

impl Shown {
    fn place(&mut self, world: &World, blender: &Blender, stage: &mut dyn Stage) {
        let Some((span, clock)) = blender.motion(world, self.entity) else { return };
        let [from_tick, to_tick] = [span.start, span.end].map(|tick| tick.0 as u32);
        let moving =
            Motion { from: span.from, to: span.to, from_tick, to_tick, clock: clock as u8 };
        let motion = if span.from == span.to { Motion::still(span.to) } else { moving };
        if std::mem::replace(&mut self.motion, motion) != motion {
            stage.set_motion(self.instance, motion);
        }
    }
}

/// The frame that a sprite's clip shows after this many seconds, or the name of what is missing.
fn frame_of(sprite: &Sprite, art: &SpriteSheet, seconds: f64) -> Result<u32, String> {
    let name = sprite.clip.as_deref().unwrap_or_default();
    let clip = art.clips.iter().find(|clip| clip.name == name);
    let clip = clip.ok_or_else(|| format!("clip {name:?} of sprite sheet {:?}", sprite.sheet))?;
    let lasts = |frame: usize| art.frames.get(frame).map_or(0.0, |it| f64::from(it.seconds));
    let mut left = match sprite.once_from {
        Some(_) => seconds,
        None => seconds.rem_euclid(clip.run().map(lasts).sum()),
    };
    let shown = clip.run().find(|&frame| {
        left -= lasts(frame);
        left < 0.0
    });
    Ok(shown.or(clip.run().last()).map_or(0, |frame| frame as u32))
}
