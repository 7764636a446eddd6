// Jolt, with its defaults. Only the package's multithreaded build has SIMD, so that is the one, with no workers.

import loadJolt from "jolt-physics/wasm-multithread";
import { FRICTION, TIME_STEP, onceEach, poseTable } from "./scenes.mjs";
import { UPRIGHT, X, Y, place, rotate } from "./vectors.mjs";

const Jolt = await loadJolt();

/** The object layers, each with a broad-phase tree of its own. */
const [STATIC, MOVING] = [0, 1];
/** About the most that fit the package's fixed 10 MB of working memory. */
const MAX_CONTACTS = 19_000;
const MAX_PAIRS = 1 << 16;
const CONVEX_RADIUS = 0.05;

// What is made while a scene is built is never freed, since the process is short.
const vector = ({ x, y, z }) => new Jolt.Vec3(x, y, z);
const point = ({ x, y, z }) => new Jolt.RVec3(x, y, z);
const quaternion = ({ x, y, z, w }) => new Jolt.Quat(x, y, z, w);

function hull({ points }) {
  const settings = new Jolt.ConvexHullShapeSettings();
  for (const at of points) settings.mPoints.push_back(vector(at));
  return settings;
}

function mesh({ vertices, indices }) {
  const [corners, triangles] = [new Jolt.VertexList(), new Jolt.IndexedTriangleList()];
  for (let at = 0; at < vertices.length; at += 3) corners.push_back(new Jolt.Float3(...vertices.subarray(at, at + 3)));
  for (let at = 0; at < indices.length; at += 3) triangles.push_back(new Jolt.IndexedTriangle(...indices.subarray(at, at + 3), 0));
  return new Jolt.MeshShapeSettings(corners, triangles, new Jolt.PhysicsMaterialList());
}

function heightfield({ heights, side, cell }) {
  const [settings, corner] = [new Jolt.HeightFieldShapeSettings(), -(side - 1) * cell / 2];
  settings.mOffset.Set(corner, 0, corner);
  settings.mScale.Set(cell, 1, cell);
  settings.mSampleCount = side;
  for (const height of heights) settings.mHeightSamples.push_back(height);
  return settings;
}

function compound({ parts }, density) {
  const settings = new Jolt.StaticCompoundShapeSettings();
  for (const part of parts) settings.AddShapeShape(vector(part.position), quaternion(UPRIGHT), shapeOf(part.shape, density), 0);
  return settings;
}

/** No scene gives one shape two densities. */
const shapeOf = onceEach((shape, density) => {
  const settings = {
    sphere: () => new Jolt.SphereShapeSettings(shape.radius),
    box: () => new Jolt.BoxShapeSettings(vector(shape.half), Math.min(CONVEX_RADIUS, ...Object.values(shape.half))),
    capsule: () => new Jolt.CapsuleShapeSettings(shape.halfHeight, shape.radius),
    cylinder: () => new Jolt.CylinderShapeSettings(shape.halfHeight, shape.radius),
    hull,
    mesh,
    heightfield,
    compound,
  }[shape.type](shape, density);
  if (density && !shape.parts) settings.mDensity = density;
  const result = settings.Create();
  if (result.HasError()) throw new Error(`Jolt refused a ${shape.type}: ${result.GetError().c_str()}`);
  return result.Get();
});

function start(bodyCount) {
  const [pairs, trees] = [new Jolt.ObjectLayerPairFilterTable(2), new Jolt.BroadPhaseLayerInterfaceTable(2, 2)];
  for (const layer of [STATIC, MOVING]) {
    pairs.EnableCollision(layer, MOVING);
    trees.MapObjectToBroadPhaseLayer(layer, new Jolt.BroadPhaseLayer(layer));
  }
  return new Jolt.JoltInterface(Object.assign(new Jolt.JoltSettings(), {
    mMaxWorkerThreads: 0,
    mMaxBodies: bodyCount,
    mMaxBodyPairs: MAX_PAIRS,
    mMaxContactConstraints: MAX_CONTACTS,
    mObjectLayerPairFilter: pairs,
    mBroadPhaseLayerInterface: trees,
    mObjectVsBroadPhaseLayerFilter: new Jolt.ObjectVsBroadPhaseLayerFilterTable(trees, 2, pairs, 2),
  }));
}

function makeJoint(scene, bodies, { type, a, b, frames, cone, twist, limits, motor }) {
  const frame = place(scene.bodies[a], frames[0].position, frames[0].rotation);
  const [at, axis, normal] = [point(frame.position), vector(rotate(frame.rotation, X)), vector(rotate(frame.rotation, Y))];
  if (type === "socket") {
    return Object.assign(new Jolt.SwingTwistConstraintSettings(), {
      mPosition1: at, mPosition2: at, mTwistAxis1: axis, mTwistAxis2: axis, mPlaneAxis1: normal, mPlaneAxis2: normal,
      mNormalHalfConeAngle: cone, mPlaneHalfConeAngle: cone, mTwistMinAngle: twist[0], mTwistMaxAngle: twist[1],
    }).Create(bodies[a], bodies[b]);
  }
  const settings = Object.assign(new Jolt.HingeConstraintSettings(), {
    mPoint1: at, mPoint2: at, mHingeAxis1: axis, mHingeAxis2: axis, mNormalAxis1: normal, mNormalAxis2: normal,
  });
  if (limits) [settings.mLimitsMin, settings.mLimitsMax] = limits;
  if (motor) Object.assign(settings.mMotorSettings, { mMinTorqueLimit: -motor.maxForce, mMaxTorqueLimit: motor.maxForce });
  const hinge = Jolt.castObject(settings.Create(bodies[a], bodies[b]), Jolt.HingeConstraint);
  if (motor) {
    hinge.SetMotorState(Jolt.EMotorState_Velocity);
    hinge.SetTargetAngularVelocity(motor.speed);
  }
  return hinge;
}

export function build(scene) {
  const [jolt, poses] = [start(scene.bodies.length), poseTable(scene)];
  const system = jolt.GetPhysicsSystem();
  const joined = scene.joints.length > 0 && new Jolt.GroupFilterTable(scene.bodies.length);
  const bodies = scene.bodies.map(({ shape, position, rotation, density }, index) => {
    const [motion, layer] = density ? [Jolt.EMotionType_Dynamic, MOVING] : [Jolt.EMotionType_Static, STATIC];
    const settings = new Jolt.BodyCreationSettings(shapeOf(shape, density), point(position), quaternion(rotation), motion, layer);
    Object.assign(settings, { mFriction: FRICTION, mLinearDamping: 0, mAngularDamping: 0, mAllowSleeping: scene.sleep });
    if (joined) settings.mCollisionGroup = new Jolt.CollisionGroup(joined, 0, index);
    const body = system.GetBodyInterfaceNoLock().CreateBody(settings);
    system.GetBodyInterfaceNoLock().AddBody(body.GetID(), Jolt.EActivation_Activate);
    Jolt.destroy(settings);
    return body;
  });
  for (const joint of scene.joints) {
    joined.DisableCollision(joint.a, joint.b);
    system.AddConstraint(makeJoint(scene, bodies, joint));
  }
  system.OptimizeBroadPhase();

  // Straight from the heap, which saves a call for each number.
  const copy = (value, to, count) => {
    const [heap, from] = [Jolt.HEAPF32, Jolt.getPointer(value) >>> 2];
    for (let i = 0; i < count; i++) poses[to + i] = heap[from + i];
  };
  return {
    advance() {
      jolt.Step(TIME_STEP, 1);
      for (let index = 0; index < bodies.length; index++) {
        if (!bodies[index].IsActive()) continue;
        copy(bodies[index].GetPosition(), 7 * index, 3);
        copy(bodies[index].GetRotation(), 7 * index + 3, 4);
      }
    },
    poses: () => poses,
    free: () => Jolt.destroy(jolt),
  };
}
