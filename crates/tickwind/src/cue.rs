//! Effects and sounds by name.

use crate::Game;
use std::sync::Arc;
use tickwind_ecs::{Component, Tick};
use tickwind_math::{DVec3, Pose, Vec3};
use tickwind_net::Zone;
use tickwind_sim::{Authority, Player, To};
use tickwind_view::{Bus, Color, Emitter, Sound, SoundClip, Spout};

/// Sets off every [emitter](Game::emitter) and the [sound](Game::sound) that have its name.
///
/// | given to | it is seen and heard |
/// | --- | --- |
/// | [`Frame::cue`](crate::Frame::cue) | on this screen |
/// | [`Predicted::effect`](tickwind_sim::Predicted::effect) | at once and only once, where that is predicted; at the source, unless it has a place |
/// | [`SendCues::cue`], on the server | by the players whom it reaches |
/// | an entity, as a component | for as long as it is there: streams flow and the sound loops. Its place and direction are in the entity's frame |
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Cue {
    pub(crate) name: String,
    pub(crate) position: Option<DVec3>,
    direction: Vec3,
    end: Option<DVec3>,
    tint: [u8; 4],
    volume: f32,
    pitch: f32,
    /// When the server sent it.
    pub(crate) sent: Option<Tick>,
}

#[allow(clippy::return_self_not_must_use, reason = "these only ever stand in a chain")]
impl Cue {
    /// A cue with no place: its sound is heard evenly in both ears.
    pub fn new(name: &str) -> Self {
        let (name, direction, tint) = (name.into(), Vec3::Y, [u8::MAX; 4]);
        Self {
            name,
            position: None,
            direction,
            end: None,
            tint,
            volume: 1.0,
            pitch: 1.0,
            sent: None,
        }
    }

    /// Sets its place.
    pub fn at(self, position: DVec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Sets the way that its particles are sent, which is otherwise up.
    pub fn towards(self, direction: Vec3) -> Self {
        Self { direction, ..self }
    }

    /// Strings its bursts out from its place to this one, as for a beam.
    pub fn to(self, end: DVec3) -> Self {
        Self { end: Some(end), ..self }
    }

    /// Multiplies the colours of its particles.
    pub fn tint(self, color: Color) -> Self {
        Self { tint: color.to_bytes(), ..self }
    }

    /// Multiplies the volume of its sound.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Multiplies the speed of its sound.
    pub fn pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// The same cue in the world, if it was given in the frame of something at `pose`.
    pub(crate) fn carried_by(&self, pose: Pose) -> Self {
        let place = |local: DVec3| pose.to_world(local.as_vec3());
        Self {
            position: Some(place(self.position.unwrap_or_default())),
            direction: pose.rotation * self.direction,
            end: self.end.map(place),
            ..self.clone()
        }
    }

    pub(crate) fn spout(&self) -> Spout {
        let mut spout = Spout::from(self.position.unwrap_or_default());
        spout.reach = self.end.map_or(Vec3::ZERO, |end| (end - spout.position).as_vec3());
        (spout.direction, spout.tint) = (self.direction, Color::from_bytes(self.tint));
        spout
    }

    pub(crate) fn voice(&self, sound: &Sound) -> Sound {
        let mut sound =
            sound.clone().volume(sound.volume * self.volume).pitch(sound.pitch * self.pitch);
        sound.position = self.position.or(sound.position);
        sound
    }
}

/// The players whom the server sends a [`Cue`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reach {
    /// One or some of them, or with [`To::All`] all who are in this room of the server.
    Players(To),
    /// Those within this many metres of the cue's place.
    Near(f32),
    /// Those in this zone.
    Zone(Zone),
    /// Those in this zone who are within this many metres.
    NearIn(Zone, f32),
}

impl From<To> for Reach {
    fn from(players: To) -> Self {
        Self::Players(players)
    }
}

/// Lets the server send a [`Cue`].
pub trait SendCues {
    /// Sends a cue to the players whom it reaches. One who gets it over half a second late drops it.
    fn cue(&self, reach: impl Into<Reach>, cue: Cue);
}

impl SendCues for Authority {
    fn cue(&self, reach: impl Into<Reach>, cue: Cue) {
        let cue = Cue { sent: Some(self.tick()), ..cue };
        let (zone, range) = match reach.into() {
            Reach::Players(players) => return self.send_fleeting(players, cue),
            Reach::Near(range) => (None, Some(range)),
            Reach::Zone(zone) => (Some(zone), None),
            Reach::NearIn(zone, range) => (Some(zone), Some(range)),
        };
        let mut players = self.query::<(tickwind_ecs::Entity, &Player)>();
        let reached = players.iter().filter(|&(entity, _)| {
            let place = cue.position.unwrap_or_default();
            let distance = self.get::<Pose>(entity).map(|pose| pose.position.distance(place));
            zone.is_none_or(|zone| self.get::<Zone>(entity).is_some_and(|own| *own == zone))
                && range.is_none_or(|range| distance.is_some_and(|it| it <= f64::from(range)))
        });
        let reached = reached.map(|(_, player)| player.id).collect();
        self.send_fleeting(To::Some(reached), cue);
    }
}

impl Game {
    /// Adds particles that a [`Cue`] of their name sets off. Several may share a name, as the flash,
    /// the sparks and the smoke of one blast.
    pub fn emitter(mut self, emitter: Emitter) -> Self {
        self.shell.presets.emitters.push(Arc::new(emitter));
        self.replicate::<Cue>()
    }

    /// Adds a sound that a [`Cue`] of its name plays. Give a name, or a [`Sound`] with its usual
    /// volume, range, bus and priority.
    pub fn sound(mut self, sound: impl Into<Sound>, clip: SoundClip) -> Self {
        let sound = sound.into();
        self.shell.presets.sounds.insert(sound.clip.clone(), (sound, clip));
        self.replicate::<Cue>()
    }

    /// Loops a clip on [`Bus::Music`] for as long as there is a world. To change tunes, add each as
    /// a [`sound`](Self::sound) and [`keep`](tickwind_view::Sounds::keep) the one that is wanted.
    pub fn music(self, clip: SoundClip) -> Self {
        let music = Sound::new("music").bus(Bus::Music).priority(u8::MAX);
        let game = self.sound(music.clone(), clip);
        game.on_frame(move |frame| frame.view.sounds.keep(u64::MAX, music.clone()))
    }
}
