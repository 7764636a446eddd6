//! On foot: walking, sprinting, ducking, sliding and taking off.

use super::{Gait, Leap, Move};
use tickwind_math::Vec3;
use tickwind_math::portable::{max, min};

impl Move<'_> {
    /// Ducks while asked to, and stands up once there is room.
    pub(super) fn duck(&mut self) {
        let crouch =
            self.can.crouch.filter(|_| self.athlete.crouch && self.athlete.gait != Gait::Hang);
        match (crouch, self.athlete.standing) {
            (Some(crouch), None) => {
                let character = &mut self.probes.character;
                let lowest = max(2.0 * character.radius, character.step_height);
                self.athlete.standing = Some(character.height);
                character.height = min(max(crouch.height, lowest), character.height);
            }
            (None, Some(height)) if self.probes.has_headroom(height) => {
                (self.probes.character.height, self.athlete.standing) = (height, None);
            }
            _ => {}
        }
    }

    pub(super) fn on_ground(&mut self) {
        self.athlete.spent = [Vec3::ZERO; 2];
        self.athlete.coyote = self.can.jump.map_or(0.0, |jump| jump.coyote_time);
        if !self.slide() {
            let sprint =
                self.can.sprint.filter(|_| self.athlete.sprint && self.heading != Vec3::ZERO);
            let speed;
            (self.athlete.gait, speed) = match (self.can.crouch.zip(self.athlete.standing), sprint)
            {
                (Some((crouch, _)), _) => (Gait::Crouch, crouch.speed),
                (None, Some(sprint)) => (Gait::Sprint, sprint),
                (None, None) => (Gait::Walk, self.can.speed),
            };
            self.run = self.run.move_towards(self.heading * speed, self.can.acceleration * self.dt);
        }
        if let Some(jump) = self.can.jump.filter(|_| self.wants_to_jump()) {
            self.take_off(if self.pressed[0] { Leap::Plain } else { Leap::Buffered }, jump.speed);
        }
    }

    /// Starts or keeps up a slide, and says whether it is in one.
    fn slide(&mut self) -> bool {
        let able = self.can.slide.zip(self.can.crouch).filter(|_| self.athlete.standing.is_some());
        let Some((slide, crouch)) = able else { return false };
        self.glance();
        let speed = self.run.length();
        if self.athlete.gait != Gait::Slide {
            if speed < slide.min_speed || self.athlete.gait == Gait::Crouch {
                return false;
            }
            // The boost is over a sprint and not over its own speed, so slides cannot be stacked.
            let boosted = self.can.sprint.unwrap_or(self.can.speed) + slide.boost;
            self.run = self.run.normalize_or_zero() * max(speed, min(speed + slide.boost, boosted));
        }
        let ground = self.walker.ground_normal().unwrap_or(Vec3::Y);
        self.run += ground.with_y(0.0) * (ground.y * self.gravity * self.dt);
        self.run = self.run.move_towards(Vec3::ZERO, slide.friction * self.dt);
        self.athlete.gait = Gait::Slide;
        self.run.length() > crouch.speed
    }
}
