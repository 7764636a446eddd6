//! Jolt's vehicles, motors and soft bodies, each with its defaults where a scene does not say.
//!
//! **Invariant:** as in [`super::jolt`].

use super::Jolt;
use super::jolt::MOVING;
use super::jolt_shapes::{rotation, vector};
use oxijolt_sys::*;
use std::collections::BTreeSet;
use tickwind_mechanics::{Helm, SoftBody, SoftMesh, Vehicle};
use tickwind_physics::math::portable::cbrt;
use tickwind_physics::math::{DVec3, Quat, Vec3, vec3};
use tickwind_physics::{Axis, JointDef};

impl Jolt {
    fn body(&self, place: usize) -> *mut JPH_Body {
        // SAFETY: see the module's invariant.
        unsafe { JPH_PhysicsSystem_GetBodyPtr(self.system, self.bodies[place]).cast_mut() }
    }

    /// Puts the body at `place` on wheels that are rays, and holds its controls.
    pub fn add_vehicle(&mut self, place: usize, vehicle: &Vehicle, helm: Helm) {
        // SAFETY: see the module's invariant. The lists are passed with their lengths, and are copied.
        unsafe {
            let wheels = vehicle.wheels.iter().map(|wheel| {
                let it = JPH_WheelSettingsWV_Create();
                JPH_WheelSettings_SetPosition(it.cast(), &vector(wheel.mount));
                JPH_WheelSettings_SetRadius(it.cast(), wheel.radius);
                JPH_WheelSettings_SetSuspensionMinLength(it.cast(), 0.0);
                JPH_WheelSettings_SetSuspensionMaxLength(it.cast(), wheel.travel);
                JPH_WheelSettings_SetWheelForward(it.cast(), &vector(Vec3::NEG_Z));
                JPH_WheelSettingsWV_SetMaxSteerAngle(it, wheel.steers * vehicle.steering);
                it.cast()
            });
            let mut wheels: Vec<*mut JPH_WheelSettings> = wheels.collect();
            let controller = JPH_WheeledVehicleControllerSettings_Create();
            let axles = [0, 2].map(|left| {
                let mut it: JPH_VehicleDifferentialSettings = std::mem::zeroed();
                JPH_VehicleDifferentialSettings_Init(&mut it);
                JPH_VehicleDifferentialSettings {
                    leftWheel: left,
                    rightWheel: left + 1,
                    engineTorqueRatio: 0.5,
                    ..it
                }
            });
            JPH_WheeledVehicleControllerSettings_SetDifferentials(controller, axles.as_ptr(), 2);
            let bars = [0, 2].map(|left| JPH_VehicleAntiRollBar {
                leftWheel: left,
                rightWheel: left + 1,
                stiffness: 1000.0,
            });
            let mut settings: JPH_VehicleConstraintSettings = std::mem::zeroed();
            JPH_VehicleConstraintSettings_Init(&mut settings);
            (settings.wheels, settings.wheelsCount) = (wheels.as_mut_ptr(), wheels.len() as u32);
            (settings.antiRollBars, settings.antiRollBarsCount) = (bars.as_ptr(), 2);
            (settings.forward, settings.controller) = (vector(Vec3::NEG_Z), controller.cast());
            let car = JPH_VehicleConstraint_Create(self.body(place), &settings);
            let rays = JPH_VehicleCollisionTesterRay_Create(MOVING.into(), &vector(Vec3::Y), 1.4);
            JPH_VehicleConstraint_SetVehicleCollisionTester(car, rays.cast());
            JPH_PhysicsSystem_AddConstraint(self.system, car.cast());
            JPH_PhysicsSystem_AddStepListener(
                self.system,
                JPH_VehicleConstraint_AsPhysicsStepListener(car),
            );
            let controller = JPH_VehicleConstraint_GetController(car).cast();
            JPH_WheeledVehicleController_SetDriverInput(
                controller,
                helm.throttle,
                helm.steer,
                0.0,
                0.0,
            );
        }
    }

    /// Gives the joint at `place` position motors that are as the angular springs of `def`.
    pub fn add_motors(&mut self, place: usize, def: &JointDef) {
        let [twist, y, z] = def.angular.map(|axis| axis.spring.map_or(0.0, |it| it.target));
        let Some(spring) = def.angular[0].spring else { return };
        let (mode, most, joint) =
            (JPH_SpringMode_StiffnessAndDamping, f32::MAX, self.joints[place]);
        let mut motor = JPH_MotorSettings {
            springSettings: JPH_SpringSettings {
                mode,
                frequencyOrStiffness: spring.stiffness,
                damping: spring.damping,
            },
            minForceLimit: -most,
            maxForceLimit: most,
            minTorqueLimit: -most,
            maxTorqueLimit: most,
        };
        // SAFETY: see the module's invariant. The joint is of the kind that `def` made.
        unsafe {
            if def.angular[1] == Axis::LOCKED {
                JPH_HingeConstraint_SetMotorSettings(joint.cast(), &raw mut motor);
                JPH_HingeConstraint_SetMotorState(joint.cast(), JPH_MotorState_Position);
                JPH_HingeConstraint_SetTargetAngle(joint.cast(), twist);
            } else {
                let target = Quat::from_scaled_axis(vec3(0.0, y, z)) * Quat::from_rotation_x(twist);
                JPH_SwingTwistConstraint_SetSwingMotorSettings(joint.cast(), &motor);
                JPH_SwingTwistConstraint_SetTwistMotorSettings(joint.cast(), &motor);
                JPH_SwingTwistConstraint_SetSwingMotorState(joint.cast(), JPH_MotorState_Position);
                JPH_SwingTwistConstraint_SetTwistMotorState(joint.cast(), JPH_MotorState_Position);
                JPH_SwingTwistConstraint_SetTargetOrientationCS(joint.cast(), &rotation(target));
            }
        }
    }

    /// Adds a soft body that never sleeps, and gives its place. A cloth has the links that Jolt makes for it, with no
    /// bending, and a solid has Tickwind's, as stiff.
    pub fn add_soft(&mut self, soft: &SoftBody, mesh: &SoftMesh, at: DVec3) -> usize {
        // SAFETY: see the module's invariant.
        unsafe {
            let (shared, inverse_mass) =
                (JPH_SoftBodySharedSettings_Create(), mesh.rest.len() as f32 / soft.mass);
            for &place in &mesh.rest {
                let vertex = JPH_SoftVertex {
                    position: vector(place),
                    velocity: vector(Vec3::ZERO),
                    invMass: inverse_mass,
                };
                JPH_SoftBodySharedSettings_AddVertex(shared, &vertex);
            }
            for &[vertex1, vertex2, vertex3] in &mesh.triangles {
                JPH_SoftBodySharedSettings_AddFace(
                    shared,
                    &JPH_SoftFace { vertex1, vertex2, vertex3, materialIndex: 0 },
                );
            }
            if mesh.tetrahedra.is_empty() {
                JPH_SoftBodySharedSettings_CreateConstraints(
                    shared,
                    0.0,
                    JPH_SoftBodyBendType_None,
                );
            }
            let edges = mesh
                .tetrahedra
                .iter()
                .flat_map(|&[a, b, c, d]| [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]]);
            let cell = cbrt(5.0 * mesh.volume(&mesh.rest) / mesh.tetrahedra.len() as f32);
            for [a, b] in edges.map(|[a, b]| [a.min(b), a.max(b)]).collect::<BTreeSet<_>>() {
                JPH_SoftBodySharedSettings_AddEdgeConstraint(
                    shared,
                    a,
                    b,
                    2.0 / (soft.stiffness * cell),
                );
            }
            for &[a, b, c, d] in &mesh.tetrahedra {
                JPH_SoftBodySharedSettings_AddVolumeConstraint(shared, a, b, c, d, 0.0);
            }
            JPH_SoftBodySharedSettings_CalculateEdgeLengths(shared);
            JPH_SoftBodySharedSettings_CalculateVolumeConstraintVolumes(shared);
            JPH_SoftBodySharedSettings_Optimize(shared);
            let (at, upright) = (vector(at.as_vec3()), rotation(Quat::IDENTITY));
            let settings =
                JPH_SoftBodyCreationSettings_Create2(shared, &at, &upright, MOVING.into());
            JPH_SoftBodyCreationSettings_SetFriction(settings, soft.friction);
            JPH_SoftBodyCreationSettings_SetLinearDamping(settings, soft.damping);
            JPH_SoftBodyCreationSettings_SetVertexRadius(settings, soft.thickness);
            JPH_SoftBodyCreationSettings_SetAllowSleeping(settings, false);
            let bodies = JPH_PhysicsSystem_GetBodyInterfaceNoLock(self.system);
            self.bodies.push(JPH_BodyInterface_CreateAndAddSoftBody(
                bodies,
                settings,
                JPH_Activation_Activate,
            ));
            JPH_SoftBodyCreationSettings_Destroy(settings);
            JPH_SoftBodySharedSettings_Destroy(shared);
        }
        self.bodies.len() - 1
    }

    /// The particles of the soft body at `place`, in its own frame.
    pub fn particles(&self, place: usize) -> Vec<Vec3> {
        // SAFETY: see the module's invariant. The list is passed with its length.
        unsafe {
            let count = JPH_Body_GetSoftBodyVertexCount(self.body(place));
            let mut points = vec![vector(Vec3::ZERO); count as usize];
            JPH_Body_GetSoftBodyVertexLocalPositions(self.body(place), points.as_mut_ptr(), count);
            points.into_iter().map(|it| vec3(it.x, it.y, it.z)).collect()
        }
    }
}
