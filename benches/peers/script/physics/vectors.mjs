// The little algebra that building and checking a scene needs.

export const vec = (x, y, z) => ({ x, y, z });
export const [X, Y, ZERO, UPRIGHT] = [vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 0), { x: 0, y: 0, z: 0, w: 1 }];

export const add = (a, b) => vec(a.x + b.x, a.y + b.y, a.z + b.z);
export const scale = (a, by) => vec(a.x * by, a.y * by, a.z * by);
export const subtract = (a, b) => add(a, scale(b, -1));
export const length = (a) => Math.hypot(a.x, a.y, a.z);
export const normalise = (a) => scale(a, 1 / length(a));
const cross = (a, b) => vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);

export const turn = (axis, angle) => ({ ...scale(axis, Math.sin(angle / 2)), w: Math.cos(angle / 2) });
export const inverse = (q) => ({ ...scale(q, -1), w: q.w });
export const multiply = (p, q) => ({
  ...add(add(scale(q, p.w), scale(p, q.w)), cross(p, q)),
  w: p.w * q.w - p.x * q.x - p.y * q.y - p.z * q.z,
});
export const rotate = (q, v) => add(v, scale(cross(q, add(cross(q, v), scale(v, q.w))), 2));

/** The pose in the world of what is at `position` and `rotation` in the frame of `parent`. */
export const place = (parent, position, rotation = UPRIGHT) => ({
  position: add(parent.position, rotate(parent.rotation, position)),
  rotation: multiply(parent.rotation, rotation),
});

/** A pose in the world, as seen from `parent`. */
export const seenFrom = (parent, { position, rotation }) => ({
  position: rotate(inverse(parent.rotation), subtract(position, parent.position)),
  rotation: multiply(inverse(parent.rotation), rotation),
});
