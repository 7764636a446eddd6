// The rules for all the JavaScript and TypeScript in the repository. `cargo xtask lint` runs them from its root.

import js from "@eslint/js";
import globals from "globals";
import ts from "typescript-eslint";

export default [
  { ignores: ["**/target/", "packages/*/dist/", "packages/*/engine/"] },
  js.configs.recommended,
  ...ts.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { ignoreReadBeforeAssign: true }], "no-throw-literal": "error" },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
  // A test holds functions that are run in a page.
  { files: ["crates/**/*.js", "tests/e2e/*.mjs"], languageOptions: { globals: globals.browser } },
];
