//! The `features` suite. Tickwind's time is a whole tick of a simulation, and Jolt's is its step.

use crate::engines::{Engine, Jolt};
use crate::quality;
use anyhow::{Result, ensure};
use harness::{Figures, clock};
use tickwind_assets::Prefab;
use tickwind_ecs::Entity;
use tickwind_mechanics::{
    Helm, Particles, Ragdoll, SoftBody, SoftForm, SoftMesh, Stance, Vehicle, catalogue,
};
use tickwind_physics::World;
use tickwind_physics::math::portable::{cos, max, sin};
use tickwind_physics::math::{Pose, Quat, Rng, Vec2, Vec3, vec3};
use tickwind_plugins::Figure;
use tickwind_sim::{Assets, Authority, Body, Collider, Geometry, Rules, Simulation};

const STEPS: u32 = 240;
const PARTICLES_ACROSS: u16 = 32;

pub fn run() -> Result<Figures> {
    let mut figures = Figures::new();
    for (name, case) in [("vehicle", vehicles as fn() -> _), ("ragdoll", ragdolls), ("soft", soft)]
    {
        let results: Vec<(&str, [f64; 2])> = case()?;
        figures.insert(format!("features.{name}_ratio"), results[0].1[0] / results[0].1[1]);
        for (what, values) in results {
            println!("{name:<8} {what:<12} tickwind {:>9.4}   jolt {:>9.4}", values[0], values[1]);
            let keys =
                ["tickwind", "jolt"].map(|engine| format!("features.{name}.{engine}_{what}"));
            figures.extend(keys.into_iter().zip(values));
        }
    }
    Ok(figures)
}

/// Each measure of a case, for Tickwind and for Jolt. The first is the time.
type Results = Result<Vec<(&'static str, [f64; 2])>>;

/// After one tick, in which the plugin has made its parts, and Jolt's copy of its rigid bodies as they then are.
fn start(plugin: fn(&mut Rules), build: fn(&mut Authority)) -> Result<(Simulation, World, Jolt)> {
    let mut rules = Rules::new("features");
    tickwind_plugins::defaults(&mut rules);
    plugin(&mut rules);
    rules.prefab("mannequin", Prefab::built(catalogue::mannequin()));
    rules.on_start(build);
    let mut simulation = Simulation::start(rules.into(), Assets::default(), 1);
    simulation.step(&[])?;
    let mut rigid = World::load(&simulation.physics().save(), Default::default())?;
    let sensors: Vec<_> = rigid.bodies().filter(|it| it.def().sensor).map(|it| it.id()).collect();
    rigid.remove_all(&sensors)?;
    let jolt = Jolt::copy_of(&rigid)?;
    Ok((simulation, rigid, jolt))
}

/// Milliseconds a step. They take turns, so that a machine's drift is the same for both. No soft body may sleep, and few others.
fn race(simulation: &mut Simulation, jolt: &mut Jolt) -> Result<[f64; 2]> {
    let mut times = [0.0; 2];
    for _ in 0..STEPS / 20 {
        for _ in 0..20 {
            simulation.world_mut().query::<&mut Particles>().iter().for_each(|mut it| it.wake());
            times[0] += clock::time(1, || simulation.step(&[]).expect("no sync test is on"));
        }
        times[1] += (0..20).map(|_| jolt.step()).sum::<f64>();
    }
    let asleep =
        simulation.physics().bodies().filter(|it| it.mass() > 0.0 && it.is_asleep()).count();
    ensure!(asleep <= simulation.physics().bodies().len() / 10, "{asleep} bodies sleep");
    ensure!(simulation.drain_outgoing().next().is_none(), "the simulation has reported a fault");
    Ok(times.map(|it| it / f64::from(STEPS)))
}

fn ground(game: &mut Authority) {
    game.spawn((Body::fixed(Collider::Box(vec3(400.0, 1.0, 400.0))), Pose::at(0.0, -1.0, 0.0)));
}

fn vehicles() -> Results {
    const HELM: Helm = Helm { throttle: 0.6, steer: 0.2, brake: 0.0, handbrake: false };
    let (mut simulation, rigid, mut jolt) = start(tickwind_mechanics::vehicles, |game| {
        let hills = |x: f32, z: f32| 0.8 * sin(x / 5.0) * cos(z / 3.0);
        let heights =
            (0..256 * 256).map(|at| hills((at % 256) as f32 - 127.5, (at / 256) as f32 - 127.5));
        game.spawn((
            Body::fixed(Collider::Custom),
            Geometry::heightfield(heights.collect(), 256, 1.0),
        ));
        for at in 0..200 {
            let (x, z) = (9.0 * (at % 20) as f32 - 90.0, 16.0 * (at / 20) as f32 - 64.0);
            game.spawn((
                Vehicle::car_body(),
                Vehicle::default(),
                HELM,
                Pose::from(vec3(x, hills(x, z) + 1.2, z).as_dvec3()),
            ));
        }
    })?;
    (1..=200).for_each(|place| jolt.add_vehicle(place, &Vehicle::default(), HELM));
    let (times, start) = (race(&mut simulation, &mut jolt)?, rigid.poses());
    let ends = [simulation.physics().poses(), jolt.poses()];
    let driven = ends.each_ref().map(|end| {
        end.iter().zip(&start).map(|(a, b)| a.position.distance(b.position)).sum::<f64>() / 200.0
    });
    let overturned = ends
        .each_ref()
        .map(|end| end.iter().filter(|it| (it.rotation * Vec3::Y).y < 0.0).count() as f64);
    let sunk = ends.each_ref().map(|end| quality::deepest_in_ground(&rigid, end));
    Ok(vec![("ms", times), ("driven_m", driven), ("overturned", overturned), ("sunk_m", sunk)])
}

fn ragdolls() -> Results {
    let (mut simulation, rigid, mut jolt) = start(tickwind_mechanics::ragdolls, |game| {
        ground(game);
        let (figure, mut rng, mut ragdoll) =
            (Figure::new(game.prefab("mannequin")), Rng::new(1), Ragdoll::default());
        ragdoll.stance = Stance::Reeling;
        for at in 0..100 {
            let place =
                Pose::at(f64::from(at % 5), 0.5 + 2.0 * f64::from(at / 20), f64::from(at / 5 % 4));
            let turn = Quat::from_rotation_y(rng.range(0.0..6.0)) * Quat::from_rotation_x(0.1);
            game.spawn((figure, ragdoll, place.turned(turn)));
        }
    })?;
    rigid.joints().enumerate().for_each(|(place, joint)| jolt.add_motors(place, joint.def()));
    let times = race(&mut simulation, &mut jolt)?;
    Ok(vec![
        ("ms", times),
        (
            "gap_m",
            [simulation.physics().poses(), jolt.poses()]
                .map(|end| quality::joints_gape(&rigid, &end)),
        ),
    ])
}

fn soft() -> Results {
    let (mut simulation, _, mut jolt) = start(tickwind_mechanics::soft_bodies, |game| {
        ground(game);
        for x in (0..20).map(|at| 4.0 * f64::from(at)) {
            game.spawn((Body::fixed(Collider::Sphere(0.6)), Pose::at(x, 0.6, 0.0)));
            game.spawn((
                SoftBody::cloth(Vec2::splat(2.0), [PARTICLES_ACROSS; 2]),
                Pose::at(x, 1.5, 0.0),
            ));
            let (shape, cells) = (Collider::Box(Vec3::splat(0.5)), 216);
            let cube =
                SoftBody::solid(shape, 50.0).with(|it| it.form = SoftForm::Solid { shape, cells });
            game.spawn((cube, Pose::at(x, 1.0, 5.0)));
        }
    })?;
    let (world, mut bodies) = (simulation.observer(), Vec::new());
    for (entity, soft, pose) in world.query::<(Entity, &SoftBody, &Pose)>().iter() {
        let mesh = SoftMesh::of(world, entity).expect("its form is good");
        bodies.push((entity, jolt.add_soft(soft, &mesh, pose.position), mesh));
    }
    let (times, [mut stretch, mut squeeze]) = (race(&mut simulation, &mut jolt)?, [[0.0; 2]; 2]);
    for (entity, place, mesh) in bodies {
        let own =
            simulation.world().get::<Particles>(entity).expect("it has begun").positions.clone();
        for (engine, points) in [own, jolt.particles(place)].iter().enumerate() {
            if mesh.tetrahedra.is_empty() {
                stretch[engine] = max(stretch[engine], worst_stretch(&mesh.rest, points));
            } else {
                let error = f64::from(mesh.volume(points) / mesh.volume(&mesh.rest) - 1.0).abs();
                squeeze[engine] = max(squeeze[engine], error);
            }
        }
    }
    ensure!(stretch.iter().all(|&it| it < 1.0), "a cloth has come apart: {stretch:?}");
    Ok(vec![("ms", times), ("stretch", stretch), ("volume_error", squeeze)])
}

/// Of a cloth's threads, as a share of their length.
fn worst_stretch(rest: &[Vec3], points: &[Vec3]) -> f64 {
    let side = usize::from(PARTICLES_ACROSS);
    let along = (0..rest.len()).filter(|at| at % side > 0).map(|at| (at - 1, at));
    let threads = along.chain((side..rest.len()).map(|at| (at - side, at)));
    threads
        .map(|(a, b)| points[a].distance(points[b]) / rest[a].distance(rest[b]) - 1.0)
        .fold(0.0, max)
        .into()
}
