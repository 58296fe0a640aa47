// ESLint's recommended rules for the JavaScript twins; bench/lint runs it.
const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  { languageOptions: { globals: { console: "readonly", process: "readonly" } } },
];
