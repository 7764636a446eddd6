// Havok, with its defaults, through the functions that Babylon.js calls.

import { readFile } from "node:fs/promises";
import loadHavok from "@babylonjs/havok";
import { FRICTION, TIME_STEP, byColumn, onceEach } from "./scenes.mjs";
import { X, Y, rotate } from "./vectors.mjs";

const havok = await loadHavok({ wasmBinary: await readFile(new URL("HavokPhysics.wasm", import.meta.resolve("@babylonjs/havok"))) });

const { ConstraintAxis: Axis, ConstraintAxisLimitMode: Mode, MaterialCombine } = havok;
const [ORIGIN, UPRIGHT] = [[0, 0, 0], [0, 0, 0, 1]];
const triple = ({ x, y, z }) => [x, y, z];

/** Calls `HP_name`, and gives what it answered besides its status. */
function call(name, ...args) {
  const answer = havok[`HP_${name}`](...args);
  const [status, value] = Array.isArray(answer) ? answer : [answer];
  if (status !== havok.Result.RESULT_OK) throw new Error(`Havok refused ${name}`);
  return value;
}

/** Copies a typed array to the heap, and gives its address. It is never freed, since the process is short. */
function lend(array) {
  const address = havok._malloc(array.byteLength);
  havok.HEAPU8.set(new Uint8Array(array.buffer), address);
  return address;
}

function heightfield({ heights, side, cell }) {
  return call("Shape_CreateHeightField", side, side, [cell, 1, cell], lend(byColumn(heights, side)));
}

function compound({ parts }, density) {
  const container = call("Shape_CreateContainer");
  for (const part of parts) call("Shape_AddChild", container, shapeOf(part.shape, density), [triple(part.position), UPRIGHT, [1, 1, 1]]);
  return container;
}

/** No scene gives one shape two densities. */
const shapeOf = onceEach((shape, density) => {
  if (shape.parts) return compound(shape, density);
  const ends = [[0, -shape.halfHeight, 0], [0, shape.halfHeight, 0]];
  const made = {
    sphere: () => call("Shape_CreateSphere", ORIGIN, shape.radius),
    box: () => call("Shape_CreateBox", ORIGIN, UPRIGHT, triple(shape.half).map((half) => 2 * half)),
    capsule: () => call("Shape_CreateCapsule", ...ends, shape.radius),
    cylinder: () => call("Shape_CreateCylinder", ...ends, shape.radius),
    hull: () => call("Shape_CreateConvexHull", lend(Float32Array.from(shape.points.flatMap(triple))), shape.points.length),
    mesh: () => call("Shape_CreateMesh", lend(shape.vertices), shape.vertices.length / 3, lend(shape.indices), shape.indices.length / 3),
    heightfield,
  }[shape.type](shape);
  call("Shape_SetMaterial", made, [FRICTION, FRICTION, 0, MaterialCombine.GEOMETRIC_MEAN, MaterialCombine.MAXIMUM]);
  if (density) call("Shape_SetDensity", made, density);
  return made;
});

function addBody(world, { shape, position, rotation, density }, canSleep) {
  const body = call("Body_Create");
  call("Body_SetMotionType", body, density ? havok.MotionType.DYNAMIC : havok.MotionType.STATIC);
  call("Body_SetShape", body, shapeOf(shape, density));
  call("Body_SetQTransform", body, [triple(position), [...triple(rotation), rotation.w]]);
  if (density) {
    call("Body_SetMassProperties", body, call("Shape_BuildMassProperties", shapeOf(shape, density)));
    call("Body_SetLinearDamping", body, 0);
    call("Body_SetAngularDamping", body, 0);
  }
  call("World_AddBody", world, body, false);
  if (density && !canSleep) call("Body_SetActivationControl", body, havok.ActivationControl.ALWAYS_ACTIVE);
  return body;
}

function addJoint(bodies, { type, a, b, frames, cone, twist, limits, motor }) {
  const joint = call("Constraint_Create");
  const anchor = ({ position, rotation }) => [position, rotate(rotation, X), rotate(rotation, Y)].map(triple);
  const lock = (axis) => call("Constraint_SetAxisMode", joint, axis, Mode.LOCKED);
  const limit = (axis, [low, high]) => {
    call("Constraint_SetAxisMode", joint, axis, Mode.LIMITED);
    call("Constraint_SetAxisMinLimit", joint, axis, low);
    call("Constraint_SetAxisMaxLimit", joint, axis, high);
  };
  call("Constraint_SetParentBody", joint, bodies[a]);
  call("Constraint_SetChildBody", joint, bodies[b]);
  call("Constraint_SetAnchorInParent", joint, ...anchor(frames[0]));
  call("Constraint_SetAnchorInChild", joint, ...anchor(frames[1]));
  [Axis.LINEAR_X, Axis.LINEAR_Y, Axis.LINEAR_Z].forEach(lock);
  [Axis.ANGULAR_Y, Axis.ANGULAR_Z].forEach(type === "hinge" ? lock : (axis) => limit(axis, [-cone, cone]));
  if (limits ?? twist) limit(Axis.ANGULAR_X, limits ?? twist);
  if (motor) {
    call("Constraint_SetAxisMotorType", joint, Axis.ANGULAR_X, havok.ConstraintMotorType.VELOCITY);
    call("Constraint_SetAxisMotorTarget", joint, Axis.ANGULAR_X, motor.speed);
    call("Constraint_SetAxisMotorMaxForce", joint, Axis.ANGULAR_X, motor.maxForce);
  }
  call("Constraint_SetCollisionsEnabled", joint, false);
  call("Constraint_SetEnabled", joint, true);
  return joint;
}

export function build(scene) {
  const world = call("World_Create");
  call("World_SetGravity", world, [0, -9.81, 0]);
  call("World_SetIdealStepTime", world, TIME_STEP);
  const bodies = scene.bodies.map((body) => addBody(world, body, scene.sleep));
  const joints = scene.joints.map((joint) => addJoint(bodies, joint));

  // Its quickest way to read poses is a buffer of matrices. The columns are taken as they are, with no conversion.
  const offsets = bodies.filter((_, index) => scene.bodies[index].density).map((body) => call("Body_GetWorldTransformOffset", body) >>> 2);
  const matrices = new Float64Array(12 * offsets.length);
  return {
    advance() {
      havok.HP_World_Step(world, TIME_STEP);
      const [heap, buffer] = [havok.HEAPF32, havok.HP_World_GetBodyBuffer(world)[1] >>> 2];
      for (let index = 0, to = 0; index < offsets.length; index++) {
        for (let from = buffer + offsets[index], end = from + 16; from < end; from += 4) {
          matrices[to++] = heap[from];
          matrices[to++] = heap[from + 1];
          matrices[to++] = heap[from + 2];
        }
      }
    },
    poses: () => Float64Array.from(bodies.flatMap((body) => call("Body_GetQTransform", body).flat())),
    free() {
      for (const joint of joints) call("Constraint_Release", joint);
      for (const body of bodies) call("World_RemoveBody", world, body);
      for (const body of bodies) call("Body_Release", body);
      call("World_Release", world);
    },
  };
}
