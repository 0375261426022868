import js from "@eslint/js";
import globals from "globals";

/** @param {string} names */
const readonly = (names) => Object.fromEntries(names.split(" ").map((name) => [name, "readonly"]));

export default [
  { ignores: ["**/node_modules", "**/dist", ".venv"] },
  js.configs.recommended,
  {
    languageOptions: {
      globals: {
        ...globals.browser,
        ...readonly("game ui foundry CONFIG CONST Hooks Actor ChatMessage Combat JournalEntry Roll Scene"),
      },
    },
    rules: { eqeqeq: ["error", "smart"], "prefer-const": "error" },
  },
];
