use crate::{
    CLOCKS, Camera, Color, Compute, Decal, Drawing, Environment, Hud, InstanceId, Label, Lighting,
    Lines, Picture, PointLight, Promise, Rect, Sounds, Swarm,
};
use tickwind_assets::Image;
use tickwind_math::Vec2;

/// How much a picture may cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// As much as keeps the frames smooth.
    #[default]
    Automatic,
    /// The least.
    Low,
    /// The most.
    High,
}

/// What a second camera draws on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Film {
    /// A part of the screen, in logical pixels, over the world and under the HUD.
    Screen(Rect),
    /// A [`Picture::film`], to be shown on a panel, a decal or a model.
    Picture(Picture),
}

/// Everything about one frame that a [`Stage`](crate::Stage) does not keep.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct View {
    /// Where the frame is seen from.
    pub camera: Camera,
    /// The sun, the sky and the air.
    pub lighting: Lighting,
    /// Takes the place of the lighting's sky and of the light from that. Its sun stays.
    pub environment: Option<Environment>,
    /// The time on each clock, in ticks with a fraction. A [`Motion`](crate::Motion) follows one of
    /// them, so predicted and remote things can be shown at different times in one frame.
    pub clocks: [f64; CLOCKS],
    /// The time in seconds, for materials that move. A window sets it before each frame.
    pub seconds: f64,
    /// This frame's lamps. A renderer may use only those nearest the camera.
    pub lights: Vec<PointLight>,
    /// This frame's decals, each over those before it.
    pub decals: Vec<Decal>,
    /// The instances that have an outline in this frame, which shows through whatever hides them.
    pub highlights: Vec<(InstanceId, Color)>,
    /// This frame's other cameras. Each draws the world once more.
    pub cameras: Vec<(Camera, Film)>,
    /// This frame's debug lines.
    pub lines: Lines,
    /// This frame's text in the world.
    pub labels: Vec<Label>,
    /// This frame's text and panels.
    pub hud: Hud,
    /// This frame's particles, which [`Particles::advance`](crate::Particles::advance) puts here.
    pub swarms: Vec<Swarm>,
    /// This frame's water, shockwaves and geometry in the game's own materials.
    pub drawings: Vec<Drawing>,
    /// This frame's work for the game's own kernels.
    pub compute: Compute,
    /// What is to be heard.
    pub sounds: Sounds,
    /// If this is set, it is given this frame's picture, in sRGB.
    pub capture: Option<Promise<Image>>,
    /// How good a picture the player asks a window for.
    pub detail: Detail,
    /// The size of the picture in logical pixels. A window sets it before each frame.
    pub viewport: Vec2,
}

impl View {
    /// Drops what lasts for one frame: all but the camera, the light, the environment and the clocks. A window calls it before each.
    pub fn clear(&mut self) {
        self.lights.clear();
        self.decals.clear();
        self.highlights.clear();
        self.cameras.clear();
        self.lines.clear();
        self.labels.clear();
        self.hud.clear();
        self.swarms.clear();
        self.drawings.clear();
        self.compute.jobs.clear();
        self.sounds.clear();
        self.capture = None;
    }
}
