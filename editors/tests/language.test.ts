// The extension's grammar and indentation rules, read by the tokenizer that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (file: string) => readFileSync(new URL(file, import.meta.url));
await oniguruma.loadWASM(read("../node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve({ createOnigScanner: oniguruma.createOnigScanner, createOnigString: oniguruma.createOnigString }),
  loadGrammar: () => Promise.resolve(textmate.parseRawGrammar(read("../vscode/syntaxes/strict.tmLanguage.json").toString(), "strict.json")),
}).loadGrammar("source.strict");
assert.ok(grammar);

const scopes: [line: string, token: string, scope: string][] = [
  ["has Owner Text with Length > 0", "Owner", "variable.other.property"],
  ["has Owner Text with Length > 0", "with", "keyword.control"],
  ["hash Number", "hash", "entity.name.function"],
  ["<=(other) Boolean", "<=", "entity.name.function"],
  ["Saved(path Text) Boolean slow", "slow", "storage.modifier"],
  ["\tfast or slow", "slow", "variable.other"],
  ["\tfor any word Text", "for any", "keyword.control"],
  ["\tfor any in items", "any", "variable.other"],
  ["\tfor as long as left > 0", "for as long as", "keyword.control"],
  ["\trejects TypeMismatch", "rejects", "keyword.control"],
  ["\t2.5e-3.Floor", "2.5e-3", "constant.numeric"],
  ['\t"a\\"if" + rest', '\\"', "constant.character.escape"],
  ['\t"a\\"if" + rest', "rest", "variable.other"],
  ['\t"never closed', "never closed", "string.quoted.double"],
];

describe("the grammar", () => {
  for (const [line, text, scope] of scopes) {
    it(`reads ${text} in ${line.trim()}`, () => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, textmate.INITIAL);
      const token = tokens.find(({ startIndex, endIndex }) => line.slice(startIndex, endIndex) === text);
      assert.equal(token?.scopes.at(-1), `${scope}.strict`);
      assert.equal(ruleStack.depth, 1, "nothing reaches into the next line");
    });
  }
});

it("Enter indents after the lines that open a block", () => {
  const { onEnterRules } = JSON.parse(read("../vscode/language-configuration.json").toString()) as {
    onEnterRules: { beforeText: string; action: { indent: string } }[];
  };
  const indents = (line: string) => onEnterRules.find((rule) => new RegExp(rule.beforeText).test(line))?.action.indent === "indent";
  const opening = ["Run", "Tiles(side = 0.5) Number", "Log(text, level = 1)", "+(other) Lap", "to Text", "hash Number", "\tif ready", "\telse", "\tfor 3"];
  const others = ["has numbers", "constant Limit = 1", "Area = Width * Depth", "Twice(number) = 2 * number", "\telse 3", "\tformat", ""];
  assert.deepEqual([...opening, ...others].filter(indents), opening);
});
