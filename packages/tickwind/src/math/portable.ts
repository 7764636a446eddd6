// `Math`, with the same bits in every JavaScript engine. Rules get it in place of the real one.

import { platform } from "#platform";

const libm = Object.fromEntries(Object.entries(platform.libm).map(([name, it]) => [name.replace("portable_", ""), it])) as unknown as Math;
const own = Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, libm[name as keyof Math] ?? Math[name as keyof Math]]));

/** As `**`. C's `pow` gives 1 for a base of 1 or -1 where JavaScript gives NaN. */
export function pow(base: number, exponent: number): number {
  if (typeof base === "bigint") return base ** exponent;
  return Math.abs(base) === 1 && !Number.isFinite(+exponent) ? NaN : libm.pow(base, exponent);
}

function hypot(...lengths: number[]): number {
  return lengths.reduce((sum, length) => libm.hypot(sum, length), 0);
}

export const portable = { ...own, pow, hypot } as Math;
