// A real PostgreSQL of a test's own, on loopback.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Debian keeps each version's programs off the PATH. */
function program(name) {
  const versions = existsSync("/usr/lib/postgresql") ? readdirSync("/usr/lib/postgresql") : [];
  return versions.map((version) => join("/usr/lib/postgresql", version, "bin", name)).findLast(existsSync) ?? name;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts an empty one. `restart(signal)` takes SIGINT for a clean stop, or SIGQUIT for a crash. */
export async function postgres() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "tickwind-postgres-")), await freePort()];
  // It refuses to run as root.
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const options = { cwd: folder, stdio: "ignore", ...(process.getuid() === 0 && { uid: id("-u"), gid: id("-g") }) };
  if (options.uid) chownSync(folder, options.uid, options.gid);
  execFileSync(program("initdb"), ["--no-sync", "--auth=trust", "--username=tests", "--encoding=UTF8", "--no-locale", folder], options);

  let child, exit;
  async function start() {
    child = spawn(program("postgres"), ["-D", folder, "-h", "127.0.0.1", "-p", port, "-k", folder], options);
    exit = once(child, "exit");
    while (spawnSync(program("pg_isready"), ["-h", "127.0.0.1", "-p", port]).status !== 0) {
      if (child.exitCode !== null) throw new Error(`PostgreSQL ended with ${child.exitCode}`);
      await sleep(100);
    }
  }
  const stop = (signal) => (child.kill(signal), exit);
  await start();
  return {
    url: `postgres://tests@127.0.0.1:${port}/postgres`,
    load: (sql) => execFileSync(program("psql"), ["-q", "-v", "ON_ERROR_STOP=1", "-h", "127.0.0.1", "-p", port, "postgres", "tests"], { input: sql }),
    restart: (signal, downMs = 0) => stop(signal).then(() => sleep(downMs)).then(start),
    remove: () => stop("SIGQUIT").then(() => rmSync(folder, { recursive: true, maxRetries: 10 })),
  };
}
