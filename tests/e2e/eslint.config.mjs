// The rules for all the JavaScript in the repository. `cargo xtask lint` runs them from its root.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { ignoreReadBeforeAssign: true }], "no-throw-literal": "error" },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
  // A test holds functions that are run in a page.
  { files: ["crates/**/*.js", "tests/e2e/*.mjs"], languageOptions: { globals: globals.browser } },
];
