// Rapier's SIMD build, with its defaults.

import RAPIER from "@dimforge/rapier3d-simd-compat";
import { FRICTION, TIME_STEP, byColumn, onceEach, poseTable } from "./scenes.mjs";
import { X, ZERO } from "./vectors.mjs";

await RAPIER.init();

const { ColliderDesc, JointAxis, JointData, RigidBodyDesc } = RAPIER;
/** How hard a motor answers an error in its speed: enough that only its greatest force limits it. */
const MOTOR_GAIN = 1e4;

function heightfield({ heights, side, cell }) {
  const size = { x: (side - 1) * cell, y: 1, z: (side - 1) * cell };
  return ColliderDesc.heightfield(side - 1, side - 1, byColumn(heights, side), size, RAPIER.HeightFieldFlags.FIX_INTERNAL_EDGES);
}

const colliderOf = onceEach((shape) => ({
  sphere: () => ColliderDesc.ball(shape.radius),
  box: () => ColliderDesc.cuboid(shape.half.x, shape.half.y, shape.half.z),
  capsule: () => ColliderDesc.capsule(shape.halfHeight, shape.radius),
  cylinder: () => ColliderDesc.cylinder(shape.halfHeight, shape.radius),
  hull: () => ColliderDesc.convexHull(Float32Array.from(shape.points.flatMap(({ x, y, z }) => [x, y, z]))),
  mesh: () => ColliderDesc.trimesh(shape.vertices, shape.indices, RAPIER.TriMeshFlags.FIX_INTERNAL_EDGES),
  heightfield: () => heightfield(shape),
})[shape.type]());

function addBody(world, { shape, position, rotation, density }, canSleep) {
  const kind = density ? RigidBodyDesc.dynamic() : RigidBodyDesc.fixed();
  const body = world.createRigidBody(kind.setTranslation(position.x, position.y, position.z).setRotation(rotation).setCanSleep(canSleep));
  // A collider for each part, as Rapier advises.
  for (const { shape: part, position: { x, y, z } } of shape.parts ?? [{ shape, position: ZERO }]) {
    world.createCollider(colliderOf(part).setTranslation(x, y, z).setDensity(density ?? 1).setFriction(FRICTION), body);
  }
  return body;
}

function addJoint(world, bodies, { type, a, b, frames, cone, twist, limits, motor }) {
  const data = type === "hinge" ? JointData.revolute(ZERO, ZERO, X) : JointData.spherical(ZERO, ZERO);
  const joint = world.createImpulseJoint(data, bodies[a], bodies[b], true);
  joint.setLocalFrame1(frames[0].position, frames[0].rotation);
  joint.setLocalFrame2(frames[1].position, frames[1].rotation);
  joint.setContactsEnabled(false);
  if (limits) joint.setLimits(...limits);
  if (motor) {
    joint.configureMotorVelocity(motor.speed, MOTOR_GAIN);
    joint.setMotorMaxForce(motor.maxForce);
  }
  if (type === "socket") {
    // JavaScript is offered no cone, so each of the two swings has that limit.
    const ranges = [[JointAxis.AngX, twist], [JointAxis.AngY, [-cone, cone]], [JointAxis.AngZ, [-cone, cone]]];
    for (const [axis, range] of ranges) world.impulseJoints.raw.jointSetLimits(joint.handle, axis, ...range);
  }
}

export function build(scene) {
  const [world, poses] = [new RAPIER.World({ x: 0, y: -9.81, z: 0 }), poseTable(scene)];
  world.timestep = TIME_STEP;
  const bodies = scene.bodies.map((body) => addBody(world, body, scene.sleep));
  bodies.forEach((body, place) => (body.userData = 7 * place));
  for (const joint of scene.joints) addJoint(world, bodies, joint);
  const [p, q] = [{ x: 0, y: 0, z: 0 }, { x: 0, y: 0, z: 0, w: 1 }];
  const read = (body) => {
    const to = body.userData;
    body.translation(p);
    body.rotation(q);
    poses[to] = p.x;
    poses[to + 1] = p.y;
    poses[to + 2] = p.z;
    poses[to + 3] = q.x;
    poses[to + 4] = q.y;
    poses[to + 5] = q.z;
    poses[to + 6] = q.w;
  };
  return {
    advance() {
      world.step();
      world.forEachActiveRigidBody(read);
    },
    poses: () => poses,
    free: () => world.free(),
  };
}
