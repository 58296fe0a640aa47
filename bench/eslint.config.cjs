// ESLint's recommended rules for the JavaScript twins and the pages that `strict` writes; bench/lint runs it.
const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  { languageOptions: { globals: { console: "readonly", process: "readonly" } } },
];
