// Outdated marks follow their lines through edits.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { type Change, Edits } from "../vscode/src/edits.ts";

function change(line: number, character: number, endLine: number, endCharacter: number, text: string): Change {
  return { range: { start: { line, character }, end: { line: endLine, character: endCharacter } }, text };
}

const cases: [name: string, changes: Change[], lines: (number | undefined)[]][] = [
  ["typing in a line", [change(1, 0, 1, 2, "x")], [0, 1, 2, 3]],
  ["Enter at a line's end", [change(1, 5, 1, 5, "\n\t")], [0, 1, 3, 4]],
  ["Enter at a line's start", [change(1, 0, 1, 0, "\r\n")], [0, 2, 3, 4]],
  ["deleting a line", [change(1, 0, 2, 0, "")], [0, undefined, 1, 2]],
  ["joining two lines", [change(1, 5, 2, 0, "")], [0, 1, undefined, 2]],
  ["replacing lines", [change(1, 0, 2, 4, "a\nb\nc")], [0, undefined, undefined, 4]],
  ["two cursors", [change(2, 5, 2, 5, "\n"), change(0, 5, 0, 5, "\n")], [0, 2, 3, 5]],
];

describe("lines", () => {
  for (const [name, changes, lines] of cases) {
    it(`follow ${name}`, () => {
      const edits = new Edits();
      edits.record(2, changes);
      assert.deepEqual([0, 1, 2, 3].map(edits.since(1)), lines);
      assert.deepEqual([0, 1, 2, 3].map(edits.since(2)), [0, 1, 2, 3]);
    });
  }

  it("are given up once their edits are forgotten", () => {
    const edits = new Edits();
    for (let version = 2; version <= 1002; version++) edits.record(version, [change(0, 0, 0, 0, "\n")]);
    assert.deepEqual([edits.since(1)(0), edits.since(2)(0)], [undefined, 1000]);
  });
});
