//! Box3D, with its default settings and its recommended four substeps.
//!
//! **Invariant:** every id and pointer that is passed to the library came from it, and is used only
//! before [`Box3d`] is dropped.

use super::{Engine, Joint, RAY_LENGTH};
use anyhow::{Result, bail, ensure};
use boxddd_sys::ffi::*;
use harness::clock;
use std::collections::BTreeMap;
use tickwind_physics::catalogue::DT;
use tickwind_physics::math::{Pose, Quat, Vec3, vec3};
use tickwind_physics::{BodyDef, BodyKind, ShapeKind, World};

/// Box3D has no cylinder, and makes a hull with this many sides.
const CYLINDER_SIDES: i32 = 16;
/// The most that keep a hull of triangles within its 255 half-edges.
const HULL_VERTICES: i32 = 44;

pub struct Box3d {
    world: b3WorldId,
    threads: usize,
    bodies: Vec<b3BodyId>,
    hulls: BTreeMap<u64, *mut b3HullData>,
    meshes: Vec<*mut b3MeshData>,
    fields: Vec<*mut b3HeightFieldData>,
}

impl Box3d {
    pub fn copy_of(source: &World) -> Result<Self> {
        let asserts_are_off = option_env!("CFLAGS").is_some_and(|flags| flags.contains("-DNDEBUG"));
        ensure!(
            asserts_are_off,
            "Box3D would be slowed by its assertions; build with CFLAGS=-DNDEBUG"
        );
        let settings = source.settings();
        // SAFETY: the definition comes from the library's own defaults.
        let world = unsafe {
            let mut def = b3DefaultWorldDef();
            (def.gravity, def.enableSleep) = (vector(settings.gravity), settings.sleep);
            def.workerCount = settings.threads as u32;
            b3CreateWorld(&def)
        };
        let (bodies, hulls, meshes, fields) = Default::default();
        let mut engine = Self { world, threads: settings.threads, bodies, hulls, meshes, fields };
        let mut ids = BTreeMap::new();
        for body in source.bodies() {
            ids.insert(body.id(), engine.add(&body.def())?);
        }
        for def in source.joints().map(|joint| joint.def()) {
            engine.join(def.bodies.map(|id| ids[&id]), Joint::of(def)?);
        }
        engine.bodies = ids.into_values().collect();
        Ok(engine)
    }

    fn join(&mut self, bodies: [b3BodyId; 2], (kind, frames): (Joint, [Pose; 2])) {
        // Its joints turn about Z.
        let z_to_x = Pose::IDENTITY.turned(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
        let place = |base: &mut b3JointDef| {
            [base.bodyIdA, base.bodyIdB] = bodies;
            [base.localFrameA, base.localFrameB] = frames.map(|frame| transform(&(frame * z_to_x)));
        };
        // SAFETY: see the module's invariant.
        unsafe {
            if let Joint::Hinge { limits, motor } = kind {
                let mut joint = b3DefaultRevoluteJointDef();
                place(&mut joint.base);
                (joint.enableLimit, joint.enableMotor) = (limits.is_some(), motor.is_some());
                [joint.lowerAngle, joint.upperAngle] = limits.unwrap_or_default();
                (joint.motorSpeed, joint.maxMotorTorque) =
                    motor.map_or((0.0, 0.0), |it| (it.speed, it.max_force));
                b3CreateRevoluteJoint(self.world, &joint);
            } else {
                let mut joint = b3DefaultSphericalJointDef();
                place(&mut joint.base);
                if let Joint::Socket { cone, twist } = kind {
                    (joint.enableConeLimit, joint.enableTwistLimit, joint.coneAngle) =
                        (true, true, cone);
                    [joint.lowerTwistAngle, joint.upperTwistAngle] = twist;
                }
                b3CreateSphericalJoint(self.world, &joint);
            }
        }
    }

    fn add(&mut self, def: &BodyDef) -> Result<b3BodyId> {
        let vectors = |points: Vec<Vec3>| points.into_iter().map(vector).collect::<Vec<_>>();
        // SAFETY: see the module's invariant. Arrays are passed with their own lengths.
        unsafe {
            let (mut body, mut shape) = (b3DefaultBodyDef(), b3DefaultShapeDef());
            if def.kind == BodyKind::Dynamic {
                body.type_ = b3BodyType_b3_dynamicBody;
            }
            // A height field starts at its origin.
            let corner =
                def.shape.heights().map_or(Vec3::ZERO, |_| def.shape.extent().0.with_y(0.0));
            body.position = vector(def.pose.position.as_vec3() + corner);
            body.rotation = transform(&def.pose).q;
            body.allowFastRotation = matches!(def.shape.kind(), ShapeKind::Cylinder(..));
            (shape.density, shape.baseMaterial.friction) = (def.density, def.friction);
            let body = b3CreateBody(self.world, &body);
            match def.shape.kind() {
                _ if let Some((mut heights, columns)) = def.shape.heights() => {
                    let ((low, high), mut field) =
                        (def.shape.extent(), std::mem::zeroed::<b3HeightFieldDef>());
                    (field.countX, field.countZ) =
                        (columns as i32, (heights.len() / columns) as i32);
                    let cell = (high.x - low.x) / (columns - 1) as f32;
                    (field.heights, field.scale) =
                        (heights.as_mut_ptr(), vector(vec3(cell, 1.0, cell)));
                    (field.globalMinimumHeight, field.globalMaximumHeight) = (low.y, high.y);
                    b3CreateHeightFieldShape(
                        body,
                        &shape,
                        *self.fields.push_mut(b3CreateHeightField(&field)),
                    )
                }
                ShapeKind::Cylinder(radius, half) => {
                    let make = || b3CreateCylinder(2.0 * half, radius, -half, CYLINDER_SIDES);
                    b3CreateHullShape(
                        body,
                        &shape,
                        *self.hulls.entry(def.shape.digest()).or_insert_with(make),
                    )
                }
                ShapeKind::Compound(parts) => {
                    for (part, place) in parts {
                        let ShapeKind::Cuboid(half) = part.kind() else {
                            bail!("a part is no box")
                        };
                        let hull =
                            b3MakeTransformedBoxHull(half.x, half.y, half.z, transform(&place));
                        b3CreateHullShape(body, &shape, (&raw const hull).cast());
                    }
                    return Ok(body);
                }
                ShapeKind::Sphere(radius) => b3CreateSphereShape(
                    body,
                    &shape,
                    &b3Sphere { center: vector(Vec3::ZERO), radius },
                ),
                ShapeKind::Cuboid(half) => {
                    let hull = b3MakeBoxHull(half.x, half.y, half.z);
                    b3CreateHullShape(body, &shape, (&raw const hull).cast())
                }
                ShapeKind::Capsule(radius, half_height) => {
                    let [center1, center2] =
                        [-half_height, half_height].map(|y| vector(Vec3::Y * y));
                    b3CreateCapsuleShape(body, &shape, &b3Capsule { center1, center2, radius })
                }
                ShapeKind::Hull(points) => {
                    let (count, points) = (points.len() as i32, vectors(points));
                    let hull = self.hulls.entry(def.shape.digest());
                    let make = || b3CreateHull(points.as_ptr(), count, count.min(HULL_VERTICES));
                    let hull = *hull.or_insert_with(make);
                    ensure!(!hull.is_null(), "Box3D refused a hull");
                    b3CreateHullShape(body, &shape, hull)
                }
                ShapeKind::Mesh(points, mut triangles) => {
                    let (mut points, mut mesh) = (vectors(points), std::mem::zeroed::<b3MeshDef>());
                    (mesh.vertices, mesh.vertexCount) = (points.as_mut_ptr(), points.len() as i32);
                    (mesh.indices, mesh.triangleCount) =
                        (triangles.as_mut_ptr().cast(), triangles.len() as i32);
                    mesh.identifyEdges = true;
                    let mesh = b3CreateMesh(&mesh, std::ptr::null_mut(), 0);
                    self.meshes.push(mesh);
                    b3CreateMeshShape(body, &shape, mesh, vector(Vec3::ONE))
                }
                other => bail!("no benchmark has a {other:?}"),
            };
            Ok(body)
        }
    }
}

impl Engine for Box3d {
    fn name(&self) -> &'static str {
        "box3d"
    }

    fn step(&mut self) -> f64 {
        // SAFETY: see the module's invariant.
        clock::time(self.threads, || unsafe { b3World_Step(self.world, DT, 4) })
    }

    fn poses(&self) -> Vec<Pose> {
        let poses = self.bodies.iter().map(|&body| {
            // SAFETY: see the module's invariant.
            let (p, q) = unsafe { (b3Body_GetPosition(body), b3Body_GetRotation(body)) };
            Pose::new(vec3(p.x, p.y, p.z).as_dvec3(), Quat::from_xyzw(q.v.x, q.v.y, q.v.z, q.s))
        });
        poses.collect()
    }

    fn raycast(&self, origin: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let (origin, path) = (vector(origin), vector(direction * RAY_LENGTH));
        // SAFETY: see the module's invariant.
        let hit =
            unsafe { b3World_CastRayClosest(self.world, origin, path, b3DefaultQueryFilter()) };
        hit.hit.then(|| (hit.fraction * RAY_LENGTH, vec3(hit.normal.x, hit.normal.y, hit.normal.z)))
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: each is destroyed once, and the world goes before what it refers to.
        unsafe {
            b3DestroyWorld(self.world);
            self.hulls.values().for_each(|&hull| b3DestroyHull(hull));
            self.meshes.iter().for_each(|&mesh| b3DestroyMesh(mesh));
            self.fields.iter().for_each(|&field| b3DestroyHeightField(field));
        }
    }
}

fn vector(v: Vec3) -> b3Vec3 {
    b3Vec3 { x: v.x, y: v.y, z: v.z }
}

fn transform(pose: &Pose) -> b3Transform {
    let q = b3Quat { v: vector(pose.rotation.xyz()), s: pose.rotation.w };
    b3Transform { p: vector(pose.position.as_vec3()), q }
}
