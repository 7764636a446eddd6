//! Drawing wheels and riders, neither of which has a body.

use super::{Seated, Vehicle, style_of};
use crate::{Frame, Look};
use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::{Arc, LazyLock};
use tickwind_ecs::Entity;
use tickwind_math::{DVec3, Pose, Quat, Vec3, vec3};
use tickwind_plugins::Figure;
use tickwind_view::{Color, Mesh, Style, primitives};

static BARREL: LazyLock<Arc<Mesh>> = LazyLock::new(|| primitives::cylinder(1.0, 1.0).into());
static SPOKE: LazyLock<Arc<Mesh>> =
    LazyLock::new(|| primitives::cuboid(vec3(0.7, 1.1, 0.12)).into());
static SITTER: LazyLock<Arc<Mesh>> = LazyLock::new(|| primitives::capsule(1.0, 0.8).into());

/// Where each vehicle was last drawn, and how far it has rolled.
#[derive(Default)]
struct Odometers(BTreeMap<Entity, (DVec3, f64)>);

pub(super) fn show(frame: &mut Frame<'_>) {
    let (world, before) = (frame.world(), std::mem::take(frame.state::<Odometers>()));
    for (entity, vehicle) in
        world.query::<(Entity, &Vehicle)>().with::<Look>().without::<Figure>().iter()
    {
        let Some(pose) = frame.pose(entity) else { continue };
        let (from, rolled) = before.0.get(&entity).copied().unwrap_or((pose.position, 0.0));
        let rolled = rolled + f64::from(pose.to_local(from).z);
        frame.state::<Odometers>().0.insert(entity, (pose.position, rolled));
        for (hub, wheel) in vehicle.hubs(world, entity, pose).zip(&vehicle.wheels) {
            let angle = (rolled / f64::from(wheel.radius)) % f64::from(TAU);
            let turn = Quat::from_rotation_x(-angle as f32) * Quat::from_rotation_z(FRAC_PI_2);
            let (pose, size) =
                (hub.turned(hub.rotation * turn), vec3(1.0, 0.35, 1.0) * wheel.radius);
            frame.prop(&BARREL, pose, Style::new(Color::hex(0x24262b)).scale(size));
            frame.prop(&SPOKE, pose, Style::new(Color::hex(0xd0d4dc)).scale(size));
        }
    }
}

/// Those who were drawn as their character's capsule.
pub(super) fn show_riders(frame: &mut Frame<'_>) {
    for (entity, seated, look) in
        frame.world().query::<(Entity, &Seated, &Look)>().without::<Figure>().iter()
    {
        let (radius, is_hidden) = (seated.character.radius, frame.data.hidden.contains(&entity));
        if let Some(feet) = frame.pose(entity).filter(|_| look.shape.is_none() && !is_hidden) {
            let middle = feet * Pose::at(0.0, 1.8 * f64::from(radius), 0.0);
            frame.prop(&SITTER, middle, style_of(look).scale(Vec3::splat(radius)));
        }
    }
}
