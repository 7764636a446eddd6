//! The lights and cameras that are entities.

use super::Frame;
use tickwind_ecs::Entity;
use tickwind_math::Vec3;
use tickwind_plugins::{Beam, Lamp, Scene, Viewfinder};
use tickwind_sim::Viewpoint;
use tickwind_view::{Color, Lens, PointLight, View};

/// Adds each [`Lamp`] to the frame's lights. A sun takes the place of the frame's own.
pub(super) fn light(viewpoint: Viewpoint<'_>, view: &mut View) {
    for (entity, lamp) in viewpoint.world().query::<(Entity, &Lamp)>().iter() {
        let Some(pose) = Scene::from(viewpoint).pose(entity) else { continue };
        let (color, ahead) = (Color::from_linear(lamp.color), pose.rotation * Vec3::NEG_Z);
        let light =
            PointLight::new(pose.position, color, lamp.strength, lamp.range).shadows(lamp.shadows);
        match lamp.beam {
            Beam::Sun => {
                let lighting = &mut view.lighting;
                (lighting.to_sun, lighting.sun_color, lighting.sun_strength) =
                    (-ahead, color, lamp.strength);
            }
            Beam::Spot { inner, outer } => view.lights.push(light.spot(ahead, inner, outer)),
            _ => view.lights.push(light),
        }
    }
}

impl Frame<'_> {
    /// Puts the camera where `entity` is drawn, with the lens of its [`Viewfinder`] if it has one.
    pub fn look_through(&mut self, entity: Entity) {
        let lens = self.get::<Viewfinder>(entity).map(|it| match *it {
            Viewfinder::Perspective(fov) => Lens::Perspective { fov },
            Viewfinder::Orthographic(height) => Lens::Orthographic { height },
        });
        self.view.camera.pose = self.pose(entity).unwrap_or(self.view.camera.pose);
        self.view.camera.lens = lens.unwrap_or(self.view.camera.lens);
    }
}
