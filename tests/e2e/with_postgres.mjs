// Runs a program, with the URL of an empty PostgreSQL in TEST_POSTGRES.

import { spawnSync } from "node:child_process";
import { postgres } from "./postgres.mjs";

const [database, [program, ...words]] = [await postgres(), process.argv.slice(2)];
process.exitCode = spawnSync(program, words, { stdio: "inherit", env: { ...process.env, TEST_POSTGRES: database.url } }).status ?? 1;
await database.remove();
