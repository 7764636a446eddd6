//! Jolt, with its default settings.
//!
//! **Invariant:** every id and pointer that is passed to the library came from it, and is used only
//! before its owner is dropped. All calls are made on one thread.

use super::jolt_shapes::{rotation, shape, vector};
use super::{Engine, Joint, RAY_LENGTH};
use anyhow::{Result, ensure};
use harness::clock;
use oxijolt_sys::*;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ptr::null;
use tickwind_physics::catalogue::DT;
use tickwind_physics::math::{Pose, Quat, Vec2, Vec3, vec3};
use tickwind_physics::{BodyDef, BodyId, BodyKind, BodyRef, Character, World};

/// The object layers, each with a broad-phase tree of its own.
const STATIC: u8 = 0;
pub(super) const MOVING: u8 = 1;
const LAYERS: u32 = 2;
/// Room for the first steps, in which the sleepers are still awake.
const MAX_CONTACTS: u32 = 1 << 16;
const MAX_SOFT_BODIES: u32 = 40;
const SCRATCH_BYTES: u32 = 256 << 20;

pub struct Jolt {
    pub(super) system: *mut JPH_PhysicsSystem,
    threads: usize,
    jobs: *mut JPH_JobSystem,
    scratch: *mut JPH_TempAllocator,
    shapes: BTreeMap<(u64, u32), *mut JPH_Shape>,
    pub(super) bodies: Vec<JPH_BodyID>,
    pub(super) joints: Vec<*mut JPH_Constraint>,
    /// Which bodies are joined, and so do not collide, by their places in `bodies`.
    joined: *mut JPH_GroupFilterTable,
    /// Their inner bodies are among `bodies`.
    characters: Vec<*mut JPH_CharacterVirtual>,
}

/// Which bodies a [`Snapshot`] holds.
#[derive(Clone, Copy)]
pub enum Saved {
    All,
    /// This cannot undo the waking of a sleeper.
    Awake,
}

/// What `SaveState` wrote.
pub struct Snapshot(*mut JPH_StateRecorder);

impl Jolt {
    pub fn copy_of(source: &World) -> Result<Self> {
        let threads = source.settings().threads;
        // SAFETY: see the module's invariant. Initialising twice does nothing, zero is the default
        // of each setting left out, and the system takes over the three layer tables.
        let mut engine = unsafe {
            ensure!(JPH_Init(), "Jolt did not start");
            let pairs = JPH_ObjectLayerPairFilterTable_Create(LAYERS);
            let trees = JPH_BroadPhaseLayerInterfaceTable_Create(LAYERS, LAYERS);
            for layer in [STATIC, MOVING] {
                JPH_ObjectLayerPairFilterTable_EnableCollision(pairs, layer.into(), MOVING.into());
                JPH_BroadPhaseLayerInterfaceTable_MapObjectToBroadPhaseLayer(
                    trees,
                    layer.into(),
                    layer,
                );
            }
            let filter =
                JPH_ObjectVsBroadPhaseLayerFilterTable_Create(trees, LAYERS, pairs, LAYERS);
            let system = JPH_PhysicsSystem_Create(&JPH_PhysicsSystemSettings {
                maxBodies: source.bodies().count() as u32 + MAX_SOFT_BODIES,
                maxBodyPairs: MAX_CONTACTS,
                maxContactConstraints: MAX_CONTACTS,
                broadPhaseLayerInterface: trees,
                objectLayerPairFilter: pairs,
                objectVsBroadPhaseLayerFilter: filter,
                ..std::mem::zeroed()
            });
            JPH_PhysicsSystem_SetGravity(system, &vector(source.settings().gravity));
            Self {
                system,
                threads,
                jobs: match threads as i32 - 1 {
                    0 => JPH_JobSystemSingleThreaded_Create(0),
                    // The calling thread works too.
                    others => JPH_JobSystemThreadPool_Create(&JobSystemThreadPoolConfig {
                        numThreads: others,
                        ..std::mem::zeroed()
                    }),
                },
                scratch: JPH_TempAllocator_Create(SCRATCH_BYTES),
                shapes: BTreeMap::new(),
                bodies: Vec::new(),
                joints: Vec::new(),
                joined: match source.joints().len() {
                    0 => std::ptr::null_mut(),
                    _ => JPH_GroupFilterTable_Create(source.bodies().len() as u32),
                },
                characters: Vec::new(),
            }
        };
        for body in source.bodies() {
            match body.is_character() {
                true => engine.add_character(body)?,
                false => engine.add(&of_even_density(body), source.settings().sleep)?,
            }
        }
        let places: BTreeMap<_, _> = source.bodies().map(|body| body.id()).zip(0..).collect();
        for def in source.joints().map(|joint| joint.def()) {
            let (kind, frames) = Joint::of(def)?;
            let pose =
                |side: usize| source.body(def.bodies[side]).expect("a joint's bodies exist").pose();
            engine.join(
                def.bodies.map(|id| places[&id]),
                &kind,
                [0, 1].map(|side| pose(side) * frames[side]),
            );
        }
        engine.optimise();
        Ok(engine)
    }

    fn shape_of(&mut self, def: &BodyDef) -> Result<*mut JPH_Shape> {
        Ok(match self.shapes.entry((def.shape.digest(), def.density.to_bits())) {
            Entry::Occupied(held) => *held.get(),
            Entry::Vacant(place) => *place.insert(shape(&def.shape, def.density)?),
        })
    }

    /// With an inner body, which is how other characters and bodies meet it.
    fn add_character(&mut self, body: BodyRef<'_>) -> Result<()> {
        let (shape, build) = (self.shape_of(&body.def())?, Character::default());
        // SAFETY: see the module's invariant.
        unsafe {
            let mut settings: JPH_CharacterVirtualSettings = std::mem::zeroed();
            JPH_CharacterVirtualSettings_Init(&mut settings);
            (settings.base.shape, settings.innerBodyShape) = (shape, shape);
            (settings.base.maxSlopeAngle, settings.innerBodyLayer) =
                (build.max_climb, MOVING.into());
            settings.base.supportingVolume =
                JPH_Plane { normal: vector(Vec3::Y), distance: -build.radius };
            (settings.mass, settings.maxStrength) = (build.mass, build.strength);
            let (feet, upright) =
                (vector(body.pose().position.as_vec3()), rotation(Quat::IDENTITY));
            let character = JPH_CharacterVirtual_Create(&settings, &feet, &upright, 0, self.system);
            self.characters.push(character);
            self.bodies.push(JPH_CharacterVirtual_GetInnerBodyID(character));
        }
        Ok(())
    }

    fn add(&mut self, def: &BodyDef, sleep: bool) -> Result<()> {
        let shape = self.shape_of(def)?;
        let (motion, layer) = match def.kind {
            BodyKind::Static => (JPH_MotionType_Static, STATIC),
            _ => (JPH_MotionType_Dynamic, MOVING),
        };
        let (position, rotation) =
            (vector(def.pose.position.as_vec3()), rotation(def.pose.rotation));
        // SAFETY: see the module's invariant.
        let id = unsafe {
            let body =
                JPH_BodyCreationSettings_Create3(shape, &position, &rotation, motion, layer.into());
            if !self.joined.is_null() {
                let (filter, place) = (self.joined.cast(), self.bodies.len() as u32);
                let group =
                    JPH_CollisionGroup { groupFilter: filter, groupID: 0, subGroupID: place };
                JPH_BodyCreationSettings_SetCollisionGroup(body, &group);
            }
            JPH_BodyCreationSettings_SetFriction(body, def.friction);
            JPH_BodyCreationSettings_SetLinearDamping(body, def.linear_damping);
            JPH_BodyCreationSettings_SetAngularDamping(body, def.angular_damping);
            JPH_BodyCreationSettings_SetAllowSleeping(body, def.can_sleep && sleep);
            let bodies = JPH_PhysicsSystem_GetBodyInterfaceNoLock(self.system);
            let id = JPH_BodyInterface_CreateAndAddBody(bodies, body, JPH_Activation_Activate);
            JPH_BodyCreationSettings_Destroy(body);
            id
        };
        ensure!(id != u32::MAX, "Jolt has no room for a body");
        self.bodies.push(id);
        Ok(())
    }

    /// Joins the bodies at two places in `bodies`, each at a frame in the world.
    fn join(&mut self, places: [usize; 2], kind: &Joint, frames: [Pose; 2]) {
        let [first, second] = frames.map(|it| {
            (
                vector(it.position.as_vec3()),
                vector(it.rotation * Vec3::X),
                vector(it.rotation * Vec3::Y),
            )
        });
        // SAFETY: see the module's invariant. The system keeps the constraint alive.
        unsafe {
            JPH_GroupFilterTable_DisableCollision(self.joined, places[0] as u32, places[1] as u32);
            let [a, b] = places
                .map(|at| JPH_PhysicsSystem_GetBodyPtr(self.system, self.bodies[at]).cast_mut());
            let joint = match *kind {
                Joint::Ball => {
                    let mut it: JPH_PointConstraintSettings = std::mem::zeroed();
                    JPH_PointConstraintSettings_Init(&mut it);
                    (it.point1, it.point2) = (first.0, second.0);
                    JPH_PointConstraint_Create(&it, a, b).cast()
                }
                Joint::Socket { cone, twist } => {
                    let mut it: JPH_SwingTwistConstraintSettings = std::mem::zeroed();
                    JPH_SwingTwistConstraintSettings_Init(&mut it);
                    (it.position1, it.twistAxis1, it.planeAxis1) = first;
                    (it.position2, it.twistAxis2, it.planeAxis2) = second;
                    (it.normalHalfConeAngle, it.planeHalfConeAngle) = (cone, cone);
                    [it.twistMinAngle, it.twistMaxAngle] = twist;
                    JPH_SwingTwistConstraint_Create(&it, a, b).cast()
                }
                Joint::Hinge { limits, motor } => {
                    let mut it: JPH_HingeConstraintSettings = std::mem::zeroed();
                    JPH_HingeConstraintSettings_Init(&mut it);
                    (it.point1, it.hingeAxis1, it.normalAxis1) = first;
                    (it.point2, it.hingeAxis2, it.normalAxis2) = second;
                    [it.limitsMin, it.limitsMax] = limits.unwrap_or([it.limitsMin, it.limitsMax]);
                    let most = motor.map_or(0.0, |motor| motor.max_force);
                    (it.motorSettings.minTorqueLimit, it.motorSettings.maxTorqueLimit) =
                        (-most, most);
                    let hinge = JPH_HingeConstraint_Create(&it, a, b);
                    if let Some(motor) = motor {
                        JPH_HingeConstraint_SetMotorState(hinge, JPH_MotorState_Velocity);
                        JPH_HingeConstraint_SetTargetAngularVelocity(hinge, motor.speed);
                    }
                    hinge.cast()
                }
            };
            JPH_PhysicsSystem_AddConstraint(self.system, joint);
            self.joints.push(joint);
            JPH_Constraint_Destroy(joint);
        }
    }

    /// Rebuilds the broad phase, as Jolt advises once a scene is loaded.
    pub fn optimise(&mut self) {
        // SAFETY: see the module's invariant.
        unsafe { JPH_PhysicsSystem_OptimizeBroadPhase(self.system) }
    }

    pub fn awake(&self) -> u32 {
        // SAFETY: see the module's invariant.
        unsafe { JPH_PhysicsSystem_GetNumActiveBodies(self.system, JPH_BodyType_Rigid) }
    }

    /// The bindings cannot empty a recorder, so each snapshot has a new one.
    pub fn save(&self, saved: Saved) -> Snapshot {
        // SAFETY: see the module's invariant. Nothing changes the list of awake bodies meanwhile.
        unsafe {
            let (ids, count) = match saved {
                Saved::All => (null(), 0),
                Saved::Awake => (
                    JPH_PhysicsSystem_GetActiveBodiesUnsafe(self.system, JPH_BodyType_Rigid),
                    self.awake(),
                ),
            };
            let recorder = JPH_StateRecorder_Create();
            JPH_PhysicsSystem_SaveState(
                self.system,
                recorder,
                JPH_StateRecorderState_All,
                ids,
                count,
            );
            Snapshot(recorder)
        }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        // SAFETY: see the module's invariant. A snapshot holds one whole saved state.
        let restored = unsafe {
            JPH_StateRecorder_Rewind(snapshot.0);
            JPH_PhysicsSystem_RestoreState(self.system, snapshot.0)
        };
        ensure!(restored, "Jolt refused its snapshot");
        Ok(())
    }
}

/// Of the same mass, whether that was given or not.
fn of_even_density(body: BodyRef<'_>) -> BodyDef {
    let mut def = body.def();
    if def.mass.is_some() {
        def.density = body.mass() / def.shape.mass_properties(1.0).mass;
    }
    def
}

impl Engine for Jolt {
    fn name(&self) -> &'static str {
        "jolt"
    }

    fn step(&mut self) -> f64 {
        let mut error = JPH_PhysicsUpdateError_None;
        // SAFETY: see the module's invariant.
        let ms = clock::time(self.threads, || unsafe {
            error = JPH_PhysicsSystem_Update2(self.system, DT, 1, self.scratch, self.jobs);
        });
        assert!(error == JPH_PhysicsUpdateError_None, "Jolt dropped contacts");
        ms
    }

    fn walk(&mut self, walks: &[(BodyId, Vec2)]) -> f64 {
        // Jolt's defaults, with the scene's step height.
        let settings = JPH_ExtendedUpdateSettings {
            stickToFloorStepDown: vector(Vec3::NEG_Y * 0.5),
            walkStairsStepUp: vector(Vec3::Y * Character::default().step_height),
            walkStairsMinStepForward: 0.02,
            walkStairsStepForwardTest: 0.15,
            walkStairsCosAngleForwardContact: 0.2588,
            walkStairsStepDownExtra: vector(Vec3::ZERO),
        };
        // SAFETY: see the module's invariant. A null filter lets everything through.
        clock::time(self.threads, || unsafe {
            for (&character, (_, walk)) in self.characters.iter().zip(walks) {
                let mut velocity = vector(Vec3::ZERO);
                if JPH_CharacterBase_GetGroundState(character.cast()) != JPH_GroundState_OnGround {
                    JPH_CharacterVirtual_GetLinearVelocity(character, &mut velocity);
                }
                let velocity = vector(vec3(walk.x, velocity.y - 9.81 * DT, walk.y));
                JPH_CharacterVirtual_SetLinearVelocity(character, &velocity);
                JPH_CharacterVirtual_ExtendedUpdate(
                    character,
                    DT,
                    &settings,
                    MOVING.into(),
                    self.system,
                    null(),
                    null(),
                );
            }
        })
    }

    fn poses(&self) -> Vec<Pose> {
        let poses = self.bodies.iter().map(|&id| {
            let (mut p, mut q) = (vector(Vec3::ZERO), JPH_Quat { x: 0.0, y: 0.0, z: 0.0, w: 1.0 });
            // SAFETY: see the module's invariant.
            unsafe {
                let bodies = JPH_PhysicsSystem_GetBodyInterfaceNoLock(self.system);
                JPH_BodyInterface_GetPositionAndRotation(bodies, id, &mut p, &mut q);
            }
            Pose::new(vec3(p.x, p.y, p.z).as_dvec3(), Quat::from_array([q.x, q.y, q.z, q.w]))
        });
        poses.collect()
    }

    fn raycast(&self, origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let (from, whole) = (vector(origin), vector(direction * RAY_LENGTH));
        // SAFETY: see the module's invariant. A null filter lets everything through.
        unsafe {
            let (mut hit, mut normal) = (std::mem::zeroed(), vector(Vec3::ZERO));
            let query = JPH_PhysicsSystem_GetNarrowPhaseQueryNoLock(self.system);
            if !JPH_NarrowPhaseQuery_CastRay(query, &from, &whole, &mut hit, null(), null(), null())
            {
                return None;
            }
            let distance = hit.fraction * RAY_LENGTH;
            let body = JPH_PhysicsSystem_GetBodyPtr(self.system, hit.bodyID);
            let point = vector(origin + direction * distance);
            JPH_Body_GetWorldSpaceSurfaceNormal(body, hit.subShapeID2, &point, &mut normal);
            Some((distance, vec3(normal.x, normal.y, normal.z)))
        }
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        // SAFETY: these are ours, and are not used again.
        unsafe {
            self.characters.iter().for_each(|&it| JPH_CharacterBase_Destroy(it.cast()));
            JPH_PhysicsSystem_Destroy(self.system);
            JPH_JobSystem_Destroy(self.jobs);
            JPH_TempAllocator_Destroy(self.scratch);
            self.shapes.values().for_each(|&shape| JPH_Shape_Destroy(shape));
        }
    }
}

impl Snapshot {
    pub fn bytes(&self) -> usize {
        // SAFETY: see the module's invariant.
        unsafe { JPH_StateRecorder_GetDataSize(self.0) }
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        // SAFETY: it is ours, and is not used again.
        unsafe { JPH_StateRecorder_Destroy(self.0) }
    }
}
