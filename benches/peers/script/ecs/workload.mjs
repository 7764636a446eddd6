// What both engines start from. `benches/peers/ecs` has the same workload in Rust.

export const [FRAMES, DT, SIDE] = [60, 0.016, 1000];

export function random(seed) {
  let state = seed;
  return () => ((state = (Math.imul(state, 1103515245) + 12345) >>> 0) >>> 16 & 32767) / 32768;
}

export function cast(size) {
  const r = random(12345);
  return Array.from({ length: size }, () => ({
    transform: { x: SIDE * r(), y: SIDE * r(), rotation: 2 * Math.PI * r() },
    velocity: { x: 10 * r() - 5, y: 10 * r() - 5 },
    armor: r() > 0.2 ? Math.floor(50 * r()) : undefined,
    attack: r() > 0.4 ? { target: Math.floor(size * r()), damage: Math.floor(20 * r()) + 10 } : undefined,
    team: Math.floor(4 * r()),
    status: r() > 0.8 ? { stunned: Number(r() > 0.5), slowed: Number(r() > 0.5) } : undefined,
    lifetime: r() > 0.85 ? 5 * r() : undefined,
  }));
}

/** What a blow leaves of some health. */
export function afterBlow(health, damage, armor) {
  return Math.max(health - Math.max(damage - 0.1 * armor, 1), 0);
}

export function wrapped(along) {
  return along > SIDE ? 0 : along < 0 ? SIDE : along;
}
