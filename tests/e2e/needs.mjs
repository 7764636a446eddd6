// What a test needs of the system, so that one which cannot run here is skipped with the reason.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

const PROGRAM_FOLDERS = [process.env.ProgramFiles, process.env["ProgramFiles(x86)"], process.env.LOCALAPPDATA].filter(Boolean);

/** The first of `names` on the PATH, or else of the places where macOS and Windows install it. */
function findProgram(names, onMac, onWindows) {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const installed = PROGRAM_FOLDERS.flatMap((folder) => onWindows.map((path) => join(folder, path)));
  return [...onPath, ...onMac.map((path) => join("/Applications", path)), ...installed].find(existsSync);
}

export const chromiumPath = () => process.env.CHROMIUM ?? findProgram(
  ["chromium", "chromium-browser", "google-chrome"],
  ["Google Chrome.app/Contents/MacOS/Google Chrome", "Chromium.app/Contents/MacOS/Chromium"],
  ["Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe"],
);

export const firefoxPath = () => process.env.FIREFOX ?? findProgram(
  ["firefox-esr", "firefox"], ["Firefox.app/Contents/MacOS/firefox"], ["Mozilla Firefox/firefox.exe"],
);

const thisSystem = () => ({ platform: process.platform, arch: process.arch, chromium: chromiumPath(), firefox: firefoxPath(), hasTime: process.env.LONG_TESTS });

/** On Linux the tools are installed for the tests, so one that is missing is a failure and no excuse. */
const NEEDS = {
  chromium: ["Chrome, Chromium or Edge", (system) => system.platform === "linux" || system.chromium],
  firefox: ["Firefox", (system) => system.platform === "linux" || system.firefox],
  linux: ["Linux", (system) => system.platform === "linux"],
  qemu: ["qemu-user on x86-64 Linux", (system) => system.platform === "linux" && system.arch === "x64"],
  time: ["minutes, so `cargo xtask test e2e` runs it", (system) => system.hasTime],
  unix: ["Unix signals and a shell", (system) => system.platform !== "win32"],
};

/** The options of a test that needs these keys of `NEEDS`. */
export function needs(names, system = thisSystem()) {
  const lacking = names.map((name) => NEEDS[name]).filter(([, isMet]) => !isMet(system));
  return { skip: lacking.length > 0 && `needs ${lacking.map(([what]) => what).join(", and ")}` };
}

/** Node's `test`, for a file whose tests all need these. */
export function testNeeding(...names) {
  return (name, ...rest) => {
    const [body, options] = [rest.pop(), rest.pop()];
    return test(name, { ...options, skip: needs(names).skip || options?.skip }, body);
  };
}
