// Vectors and quaternions, as arrays, and the game's camera.

/** @typedef {number[]} Vector */
/** @typedef {{position: Vector, rotation: Vector}} Pose */
/** @typedef {{camera: Pose, viewport: Vector, fov?: number, height?: number}} Sight */

export const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
export const add = (a, b, times = 1) => a.map((it, at) => it + b[at] * times);
/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a.reduce((sum, it, at) => sum + it * b[at], 0);
/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(axis: Vector, angle: number) => Vector} */
export const about = (axis, angle) => [...axis.map((it) => it * Math.sin(angle / 2)), Math.cos(angle / 2)];
/** @type {(first: Vector, then: Vector) => Vector} */
export const turned = (first, then) => [...add(add(cross(then, first), then, first[3]), first, then[3]), then[3] * first[3] - dot(then.slice(0, 3), first)];
/** @type {(rotation: Vector, vector: Vector) => Vector} */
export const rotate = (rotation, vector) => add(vector, cross(rotation, add(cross(rotation, vector), vector, rotation[3])), 2);

/** @type {(degrees: Vector) => Vector} Rolled about Z, then pitched about X, then turned about Y. */
export const fromAngles = (degrees) => [2, 0, 1].map((axis) => about(AXES[axis], degrees[axis] * Math.PI / 180)).reduce(turned);

/** @type {(rotation: Vector) => Vector} */
export function toAngles(rotation) {
  const [x, y, z] = AXES.map((axis) => rotate(rotation, axis));
  const radians = Math.abs(z[1]) > 0.99999
    ? [-Math.sign(z[1]) * Math.PI / 2, Math.atan2(-x[2], x[0]), 0]
    : [Math.asin(-z[1]), Math.atan2(z[0], z[2]), Math.atan2(x[1], y[1])];
  return radians.map((it) => Math.round(it * 18000 / Math.PI) / 100 + 0);
}

/** @type {(sight: Sight, depth: number) => number} The metres that a pixel spans there. */
export const pixelAt = ({ fov, height, viewport }, depth) => (height ?? 2 * depth * Math.tan(fov / 2)) / viewport[1];

/** @type {(sight: Sight, point: Vector) => Vector} Its place on the screen, and then its depth. */
export function project(sight, point) {
  const [x, y, z] = AXES.map((axis) => dot(add(point, sight.camera.position, -1), rotate(sight.camera.rotation, axis)));
  return [sight.viewport[0] / 2 + x / pixelAt(sight, -z), sight.viewport[1] / 2 - y / pixelAt(sight, -z), -z];
}

/** @type {(sight: Sight, pixel: Vector) => [Vector, Vector]} The origin and the direction of the ray through it. */
export function ray(sight, [x, y]) {
  const at = (depth) => [(x - sight.viewport[0] / 2) * pixelAt(sight, depth), (sight.viewport[1] / 2 - y) * pixelAt(sight, depth), -depth];
  const [near, far] = [0, 1].map((depth) => add(sight.camera.position, rotate(sight.camera.rotation, at(depth))));
  return [near, add(far, near, -1)];
}
