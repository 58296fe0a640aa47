// Which results still hold. In a real editor the next lines come within milliseconds, too soon to see the old ones pale.

import assert from "node:assert/strict";
import { registerHooks } from "node:module";
import { describe, it } from "node:test";
import type { FileLines, FileTests, Test } from "../vscode/src/protocol.ts";

const standIn = "export class EventEmitter { fire() {} }; export const Uri = { parse: String };";
registerHooks({
  resolve: (name, context, next) => next(name === "vscode" ? `data:text/javascript,${standIn}` : name, context),
});
const { Results } = await import("../vscode/src/results.ts");

const uri = "file:///shop/Order.strict";

function file(...statuses: Test["status"][]): FileTests {
  const tests = statuses.map((status, line) => ({ id: `Gross/${String(line)}`, line, expression: "Gross is 1", status }));
  const methods = [{ id: "Gross", name: "Gross", header: "Gross Number", line: 0, endLine: 3, ms: 0, tests }];
  return { uri, version: 1, package: "shop", type: "Order", errors: 0, methods };
}

function lines(): FileLines {
  return { uri, version: 1, lines: [], mutants: [] };
}

function isPaleAfter(before: FileTests, after: FileTests, next?: FileLines): boolean {
  const results = new Results();
  results.takeTests({ files: [before], removed: [] });
  results.takeLines(lines());
  results.takeTests({ files: [after], removed: [] });
  if (next) results.takeLines(next);
  const shown = results.lines.get(uri);
  assert.ok(shown);
  return results.overtaken.has(shown);
}

describe("the marks of lines, after an edit of another file,", () => {
  it("pale when a test of their file starts to fail", () => {
    assert.equal(isPaleAfter(file("passed", "passed"), file("passed", "failed")), true);
    assert.equal(isPaleAfter(file("failed", "passed"), file("failed", "failed")), true);
  });

  it("stay while no further test fails", () => {
    assert.equal(isPaleAfter(file("passed"), file("passed")), false);
    assert.equal(isPaleAfter(file("failed"), file("failed")), false);
  });

  it("are current again once new lines have come", () => {
    assert.equal(isPaleAfter(file("passed"), file("failed"), lines()), false);
  });
});

describe("the rows that the server has only counted", () => {
  it("are known for as long as their file has them", () => {
    const results = new Results();
    const large = file("passed", "failed");
    for (const test of large.methods.flatMap((method) => method.tests)) test.moreRows = 100;
    results.takeTests({ files: [large], removed: [] });
    assert.equal(results.unlistedRows, 200);
    results.takeTests({ files: [file("passed")], removed: [] });
    assert.equal(results.unlistedRows, 0);
    results.takeTests({ files: [large], removed: [] });
    results.clear();
    assert.equal(results.unlistedRows, 0);
  });
});
