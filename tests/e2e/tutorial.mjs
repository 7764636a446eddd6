// Following a tutorial, in a game that has just been made.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const read = (path) => readFileSync(path, "utf8");

/** Writes each block of code on a page of docs/ to the file that it names, and applies each diff. */
export function followTutorial(page, game) {
  const text = read(new URL(`../../docs/${page}`, import.meta.url));
  const blocks = [...text.matchAll(/^```(rust|ts|diff).*\n(?:\/\/|#) (.*)\n([^]*?)^```/gm)];
  assert.equal(blocks.length, text.match(/^```(rust|ts|diff)/gm).length, "a block names no file");
  for (const [, kind, name, code] of blocks) {
    const [path, side] = [join(game, name), (other) => code.replace(new RegExp(`^\\${other}.*\n`, "gm"), "").replace(/^./gm, "")];
    assert.ok(kind !== "diff" || read(path).includes(side("+")), `${name} lacks:\n${side("+")}`);
    writeFileSync(path, kind === "diff" ? read(path).replace(side("+"), () => side("-")) : code);
  }
}
