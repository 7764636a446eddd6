//! The light, the camera, and what is drawn that is no entity.

#![allow(clippy::disallowed_methods, reason = "nothing here feeds the simulation")]

use crate::cargo::Cargo;
use crate::crew::Mover;
use crate::hoist::Hoist;
use crate::job::Brief;
use crate::van::{Van, WHEEL_RADIUS};
use crate::{hands, only};
use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::{Arc, LazyLock};
use tickwind::mechanics::{Holding, Seated, Vehicle};
use tickwind::prelude::*;
use tickwind::view::{Follow, Lens, Mesh, Style, primitives};

const GOLD: Color = Color::hex(0xffc53d);
/// From a mover to the camera, on a wide screen.
const OVERHEAD: DVec3 = dvec3(0.0, 11.5, 9.5);
/// In radians. A long lens keeps walls upright.
const LENS: Lens = Lens::Perspective { fov: 0.66 };

static CUBE: LazyLock<Arc<Mesh>> = LazyLock::new(|| primitives::cuboid(Vec3::splat(0.5)).into());
static CONE: LazyLock<Arc<Mesh>> = LazyLock::new(|| primitives::cone(0.26, 0.28).into());
static DRUM: LazyLock<Arc<Mesh>> = LazyLock::new(|| primitives::cylinder(1.0, 0.5).into());

/// What the camera looks at on foot, and its rig behind the van.
#[derive(Default)]
struct Rigs(Option<DVec3>, Option<Follow>);

#[derive(Default)]
struct Seconds(f32);

pub(crate) fn plugin(game: Game) -> Game {
    let puff = |name| Emitter::new(name).life(0.4..0.8).fall(4.0);
    game.emitter(puff("loaded").burst(14).speed(2.0..4.0).sizes([0.16, 0.0]).colors([GOLD]).glow())
        .emitter(
            puff("ouch").burst(8).speed(1.5..3.0).sizes([0.25, 0.0]).colors([Color::WHITE]).glow(),
        )
        .emitter(
            puff("smash")
                .burst(20)
                .speed(1.0..3.0)
                .sizes([0.2, 0.5])
                .colors([Color::WHITE, Color::WHITE.with_alpha(0.0)]),
        )
        .on_screen(light)
        .on_title(rain_boxes)
        .on_frame(|frame| _ = aim_camera(frame))
        .on_frame(|frame| _ = draw_wheels(frame))
        .on_frame(|frame| _ = draw_rope(frame))
        .on_frame(|frame| _ = mark_things(frame))
}

fn light(frame: &mut Frame) {
    frame.state::<Seconds>().0 += frame.seconds();
    let light = &mut frame.view.lighting;
    (light.to_sun, light.sun_strength, light.shadow_distance) = (vec3(-0.45, 0.8, 0.5), 0.62, 50.0);
    (light.zenith, light.horizon) = (Color::hex(0x58b4e8), Color::hex(0xfdeed8));
    (light.sky_light, light.ambient_strength, light.fog_distance) =
        (Color::hex(0xdfe4ff), 0.62, 260.0);
}

fn rain_boxes(frame: &mut Frame) {
    let (seconds, mut dice, camera) =
        (frame.state::<Seconds>().0, Rng::new(1), frame.view.camera.pose);
    for _ in 0..40 {
        let fallen = (dice.range(0.0..24.0) + seconds * dice.range(0.6..1.4)) % 24.0;
        let at = vec3(dice.range(-16.0..16.0), 12.0 - fallen, dice.range(-16.0..-8.0));
        let turn = Quat::from_scaled_axis(
            Vec3::from([(); 3].map(|()| dice.range(-0.5..0.5))) * (seconds + 9.0),
        );
        frame.prop(
            &CUBE,
            Pose::new(camera.to_world(at), turn),
            Style::new(Color::hex(0xd49a5a)).finish(Finish::Crate),
        );
    }
}

fn aim_camera(frame: &mut Frame) -> Option<()> {
    let (seconds, size) = (frame.seconds(), frame.view.viewport);
    frame.view.camera.lens = LENS;
    // A tall screen must be further off to show as much to either side.
    let zoom = f64::from((size.y / size.x.max(1.0)).clamp(1.0, 1.6));
    let Some(me) = frame.me().filter(|&me| frame.has::<Mover>(me)) else {
        let (house, sway) = (
            frame.pose(only::<Brief>(frame)?.0)?.position,
            (frame.state::<Seconds>().0 * 0.15).sin(),
        );
        let eye = house + dvec3(f64::from(sway) * 6.0, 14.0, 16.0) * zoom;
        frame.view.camera.pose = Camera::looking_at(eye, house).pose;
        *frame.state() = Rigs::default();
        return None;
    };
    let (own, is_seated) = (frame.pose(me)?, frame.has::<Seated>(me));
    let Rigs(focus, chase) = frame.state();
    let camera = if is_seated {
        let ahead = Pose::new(own.to_world(vec3(0.0, 0.5, -5.0)), own.rotation);
        chase
            .get_or_insert_with(|| Follow::new(vec3(0.0, 9.0, 22.0) * zoom as f32))
            .chase(ahead, seconds)
    } else {
        let at = focus
            .map_or(own.position, |old| own.position.lerp(old, f64::from((-seconds * 7.0).exp())));
        (*focus, *chase) = (Some(at), None);
        Camera::looking_at(at + OVERHEAD * zoom, at + DVec3::Y * 0.5)
    };
    frame.view.camera.pose = camera.pose;
    Some(())
}

fn draw_wheels(frame: &mut Frame) -> Option<()> {
    let (world, (van, _)) = (frame.world(), only::<Van>(frame)?);
    for hub in world.get::<Vehicle>(van)?.hubs(world, van, frame.pose(van)?) {
        let pose = hub.turned(hub.rotation * Quat::from_rotation_z(FRAC_PI_2));
        for (radius, width, color) in [(WHEEL_RADIUS, 0.34, 0x2b2a3d), (0.22, 0.38, 0xfffaf0)] {
            frame.prop(
                &DRUM,
                pose,
                Style::new(Color::hex(color)).scale(vec3(radius, width, radius)),
            );
        }
    }
    Some(())
}

fn draw_rope(frame: &mut Frame) -> Option<()> {
    let (_, hoist) = only::<Hoist>(frame)?;
    let (trolley, hook) = (frame.pose(hoist.trolley?)?.position, frame.pose(hoist.hook?)?.position);
    let slings = hoist
        .load
        .and_then(|load| frame.pose(load))
        .map(|load| [-0.6, 0.6].map(|x| load.to_world(vec3(x, 1.2, 0.0))));
    for end in slings.into_iter().flatten().chain([trolley]) {
        let way = (end - hook).as_vec3();
        let pose = Pose::new(
            hook.midpoint(end),
            Quat::from_rotation_arc(Vec3::Y, way.normalize_or(Vec3::Y)),
        );
        frame.prop(
            &DRUM,
            pose,
            Style::new(Color::hex(0xf6e7c8)).scale(vec3(0.035, way.length(), 0.035)),
        );
    }
    Some(())
}

/// Names the others, and outlines and prices what can be picked up.
fn mark_things(frame: &mut Frame) -> Option<()> {
    let (world, me) = (frame.world(), frame.me()?);
    let label = |frame: &mut Frame, text: String, over: Entity, height: f64| {
        let label = frame
            .pose(over)
            .map(|pose| Label::new(text, pose.position + DVec3::Y * height).size(0.36));
        frame.view.labels.extend(label);
    };
    for (other, player, _) in
        world.query::<(Entity, &Player, &Mover)>().iter().filter(|it| it.0 != me)
    {
        label(frame, player.name.clone(), other, 2.2);
    }
    let is_free = world.has::<Character>(me) && !world.has::<Holding>(me) && world.is_in_round();
    let (thing, _) = hands::within_reach(world, me).filter(|_| is_free)?;
    frame.highlight(thing, Color::WHITE);
    let Cargo { name, worth, .. } = &*world.get(thing)?;
    label(frame, format!("{name} ${worth}"), thing, 2.3);
    Some(())
}

/// Shows an arrow that bobs over a point.
pub(crate) fn point_at(frame: &mut Frame, point: Vec3) {
    let height = 1.5 + 0.25 * (frame.state::<Seconds>().0 * 4.0).sin().abs();
    let pose = Pose::new((point + Vec3::Y * height).as_dvec3(), Quat::from_rotation_x(PI));
    frame.prop(&CONE, pose, Style::new(GOLD).finish(Finish::Glow));
}
