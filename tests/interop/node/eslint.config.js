// For all the project's JavaScript: ./dev lint gives it to ESLint.
import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { console: "readonly", process: "readonly", setTimeout: "readonly" } },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  // tsc knows the browser's names, and checks them.
  { files: ["server/console/**"], rules: { "no-undef": "off" } },
];
