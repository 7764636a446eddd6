//! Ropes, cloth and soft solids, by extended position-based dynamics in small steps (Macklin et al., 2019).

mod contacts;
mod fours;
mod mesh;
mod solver;
mod tetrahedra;

pub use mesh::SoftMesh;

use tickwind_ecs::{Component, Entity};
use tickwind_math::{DVec3, Pose, Vec2, Vec3};
use tickwind_sim::{Audience, Body, Collider, Observer, Phase, Predicted, Remote, Rules, Share};
use tickwind_wire::Data;

/// How many ticks apart the outline is brought up to date, and its steps to the metre.
const OUTLINE_EVERY: u64 = 4;
const OUTLINE_STEPS: f32 = 256.0;
/// The entity's own pose is moved to the middle of its particles once they are this many metres from it.
const DRIFT: f32 = 0.25;

/// Adds [`SoftBody`].
pub fn soft_bodies(rules: &mut Rules) {
    if !crate::is_added::<SoftBody>(rules) {
        crate::support::plugin(rules);
        rules.share::<SoftBody>(Share::default());
        rules.share::<SoftOutline>(Share::default());
        rules.share::<Particles>(Share::to(Audience::Predictors));
        rules.share::<Start>(Share::to(Audience::Predictors));
        rules.predict(Phase::BeforeBodies, simulate);
        rules.predict_together(|world, entity, found| {
            found.extend(
                world
                    .get::<SoftBody>(entity)
                    .iter()
                    .flat_map(|it| &it.pins)
                    .filter_map(|pin| Some(pin.to?.0)),
            );
        });
    }
}

/// Makes an entity a rope, a cloth or a soft solid, which starts out at its [`Pose`]. It collides with rigid bodies,
/// and each pushes the other. It passes through itself and other soft bodies, and characters push it and cannot stand on it.
///
/// The entity is given a sensor around it, by which clients come to predict it.
#[derive(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftBody {
    /// What it is, at rest.
    pub form: SoftForm,
    /// In kilograms.
    pub mass: f32,
    /// How far its surface keeps from rigid bodies, which is a rope's radius. In metres.
    pub thickness: f32,
    /// A solid's Young's modulus in Pa: 20,000 unless set, like foam, and 3,000 for jelly. For a rope or a cloth, which
    /// never stretch, how quickly a kink springs back, in rad/s.
    pub stiffness: f32,
    /// 0.6 unless set.
    pub friction: f32,
    /// The share of its speed that the air takes each second.
    pub damping: f32,
    /// The layers that it collides with. All unless set.
    pub mask: u32,
    /// Steps in each tick. More make it stiffer under a heavy load. 8 unless set.
    pub substeps: u8,
    /// What holds it. Remove one to let go.
    pub pins: Vec<Pin>,
}

/// The shape of a [`SoftBody`], in its entity's first frame. It has at most 4,096 particles.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SoftForm {
    /// From the origin to `end`. It is slack if `length` is more than that.
    Rope {
        /// Where its other end starts.
        end: Vec3,
        /// In metres.
        length: f32,
        /// How many straight pieces it has.
        segments: u16,
    },
    /// A rectangle in the XZ plane, about the origin.
    Cloth {
        /// In metres.
        size: Vec2,
        /// How many particles there are along X and Z.
        particles: [u16; 2],
    },
    /// Any closed shape, filled with tetrahedra. With [`Collider::Custom`] it is the entity's `Geometry`.
    Solid {
        /// The shape.
        shape: Collider,
        /// About how many cubes of five tetrahedra it is cut into.
        cells: u16,
    },
}

/// Holds the particle that is nearest to a point of a [`SoftBody`].
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pin {
    /// That point, in the soft body's first frame.
    pub at: Vec3,
    /// An entity with a body, and a point in that one's frame. With `None` it stays where it started.
    pub to: Option<(Entity, Vec3)>,
}

impl SoftBody {
    fn new(form: SoftForm, mass: f32, thickness: f32, stiffness: f32, damping: f32) -> Self {
        Self {
            form,
            mass,
            thickness,
            stiffness,
            friction: 0.6,
            damping,
            mask: u32::MAX,
            substeps: 8,
            pins: Vec::new(),
        }
    }

    /// A rope of 0.5 kg a metre, with a particle about every 15 cm.
    pub fn rope(end: Vec3, length: f32) -> Self {
        let segments = ((length / 0.15) as u16).clamp(4, 128);
        Self::new(SoftForm::Rope { end, length, segments }, 0.5 * length, 0.025, 0.0, 0.6)
    }

    /// A cloth of 0.5 kg/m².
    pub fn cloth(size: Vec2, particles: [u16; 2]) -> Self {
        Self::new(SoftForm::Cloth { size, particles }, 0.5 * size.x * size.y, 0.03, 15.0, 1.2)
    }

    /// A solid of about 300 tetrahedra.
    pub fn solid(shape: Collider, mass: f32) -> Self {
        Self::new(SoftForm::Solid { shape, cells: 64 }, mass, 0.01, 20_000.0, 0.1)
    }

    /// Fixes it at a point of its own.
    #[must_use]
    pub fn pinned(self, at: Vec3) -> Self {
        self.with(|it| it.pins.push(Pin { at, to: None }))
    }

    /// Ties a point of its own to a point of a body, which it then pulls.
    #[must_use]
    pub fn tied(self, at: Vec3, body: Entity, on_body: Vec3) -> Self {
        self.with(|it| it.pins.push(Pin { at, to: Some((body, on_body)) }))
    }

    /// Changes any other field.
    #[must_use]
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }
}

/// The exact state of a [`SoftBody`]. Only the server and those who predict it have this. Remove it to start afresh, from where it first was.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Particles {
    /// What the positions are measured from.
    pub origin: DVec3,
    /// In the order of its [`SoftMesh`].
    pub positions: Vec<Vec3>,
    /// In m/s.
    pub velocities: Vec<Vec3>,
    /// While it sleeps, what it touches, each with a hash of its shape and its pose.
    supports: Vec<(Entity, u64)>,
    /// For how many seconds all have been slow.
    rest: f32,
    /// A hash of the settings that it was last stepped with.
    settings: u64,
}

impl Particles {
    /// Whether it has come to rest, and is not being simulated.
    pub fn is_asleep(&self) -> bool {
        self.rest >= solver::SLEEP_DELAY
    }

    /// Has it simulated again, as after its velocities have been changed.
    pub fn wake(&mut self) {
        self.rest = 0.0;
    }
}

/// Where the entity was at first.
#[derive(Component, Clone, Copy)]
struct Start(Pose);

/// The same as [`Particles`], rounded and a few ticks old, for all who see it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct SoftOutline {
    origin: DVec3,
    points: Vec<[i16; 3]>,
}

impl SoftOutline {
    /// Each particle's place.
    pub fn points(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.points
            .iter()
            .map(|it| self.origin + (Vec3::from(it.map(f32::from)) / OUTLINE_STEPS).as_dvec3())
    }

    fn of(particles: &Particles) -> Self {
        let round = |it: &Vec3| (it * OUTLINE_STEPS).round().to_array().map(|part| part as i16);
        Self { origin: particles.origin, points: particles.positions.iter().map(round).collect() }
    }
}

fn simulate(game: &mut Predicted) {
    for entity in game.query::<&SoftBody>().without::<Remote>().entities() {
        let Some(mesh) = SoftMesh::of(game, entity) else { continue };
        if game.get::<Particles>(entity).is_none_or(|it| {
            it.positions.len() != mesh.rest.len() || it.velocities.len() != mesh.rest.len()
        }) {
            start(game, entity, &mesh);
        }
        let Some(mut particles) = solver::step(game, entity, &mesh) else { continue };
        let middle = particles.positions.iter().sum::<Vec3>() / particles.positions.len() as f32;
        if !middle.is_finite() {
            game.fault_once(
                "a `SoftBody` has come apart and starts afresh; check its mass, stiffness and pins"
                    .into(),
            );
            game.remove::<Particles>(entity);
            continue;
        }
        if middle.length() > DRIFT {
            particles.origin += middle.as_dvec3();
            particles.positions.iter_mut().for_each(|it| *it -= middle);
            game.set(entity, Pose::from(particles.origin));
        }
        if particles.is_asleep() || game.tick().0.is_multiple_of(OUTLINE_EVERY) {
            game.set(entity, SoftOutline::of(&particles));
        }
        game.insert(entity, particles);
    }
}

fn start(game: &mut Predicted, entity: Entity, mesh: &SoftMesh) {
    let pose = game.get::<Pose>(entity).map(|it| *it).unwrap_or_default();
    let start = game.get::<Start>(entity).map_or(pose, |it| it.0);
    let positions: Vec<_> = mesh.start.iter().map(|&it| start.rotation * it).collect();
    let particles = Particles {
        origin: start.position,
        velocities: vec![Vec3::ZERO; positions.len()],
        positions,
        ..Particles::default()
    };
    let sensor = Body::kinematic(Collider::Sphere(mesh.radius + DRIFT)).sensor().layers(0, 0);
    game.insert(
        entity,
        (SoftOutline::of(&particles), particles, sensor, Start(start), Pose::from(start.position)),
    );
}

impl SoftMesh {
    /// That of the [`SoftBody`] of `entity`, unless its form is bad, which is reported.
    pub fn of(world: &Observer, entity: Entity) -> Option<std::sync::Arc<Self>> {
        let form = world.get::<SoftBody>(entity)?.form;
        mesh::cached(world, form, entity)?
            .inspect_err(|cause| world.fault_once(format!("a `SoftBody` is bad: {cause}")))
            .ok()
    }
}
