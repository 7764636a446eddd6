//! One character in a world of its own.

use crate::stage::*;

pub struct Walker {
    pub world: World,
    pub id: BodyId,
    pub character: Character,
    pub state: CharacterState,
    pub rate: f32,
}

impl Walker {
    pub fn new(level: impl IntoIterator<Item = BodyDef>, feet: Vec3) -> Self {
        let (mut world, character) = (world_of(level), Character::default());
        let id = world.add(character.body(feet.as_dvec3()).unwrap()).unwrap();
        Self { world, id, character, state: CharacterState::default(), rate: 60.0 }
    }

    pub fn on_slope(ground: BodyDef, degrees: f32) -> Self {
        let feet = Vec3::Y * (0.32 / cos(degrees.to_radians()) - 0.3);
        let mut walker = Self::new([tilted(ground, degrees)], feet);
        walker.walk(0.0, 0.0, 0.1);
        walker
    }

    pub fn feet(&self) -> Vec3 {
        self.world.at(self.id.0)
    }

    /// The feet after each tick, and whether they were on the ground.
    pub fn walk(&mut self, x: f32, z: f32, seconds: f32) -> Vec<(Vec3, bool)> {
        let dt = 1.0 / self.rate;
        let ticks = (0..(seconds * self.rate).round() as u32).map(|_| {
            self.world
                .move_character(self.id, &self.character, &mut self.state, vec2(x, z), dt)
                .unwrap();
            self.world.step(dt).unwrap();
            self.world.update_character(self.id, &mut self.state).unwrap();
            (self.feet(), self.state.grounded)
        });
        let path = ticks.collect();
        self.world.validate().unwrap();
        path
    }
}
