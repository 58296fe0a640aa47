// Calls each tool of `strict mcp` through the official client, which also checks the answers against their schemas.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { Client as StatelessClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as StatelessTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Home, strict } from "./setting.ts";

const home = new Home();
const client = new Client({ name: "strict-editor-tests", version: "1" });
const order = "Orders/Order.strict";
const saved = readFileSync(path.join(home.project, order), "utf8");
const files = () => readdirSync(home.project, { recursive: true }).sort();
const filesAtStart = files();

async function answer(name: string, input: Record<string, unknown> = {}): Promise<unknown> {
  const result = await client.callTool({ name, arguments: input });
  assert.ok(!result.isError, JSON.stringify(result.content));
  return result.structuredContent ?? result.content;
}

const answerText = async (name: string, input: Record<string, unknown>) => JSON.stringify(await answer(name, input));

describe("strict mcp", () => {
  before(() => client.connect(new StdioClientTransport({ command: strict, args: ["mcp", home.project], env: home.environment })));
  after(() => client.close());

  it("lists its tools", async () => {
    const names = (await client.listTools()).tools.map((tool) => tool.name).sort();
    assert.deepEqual(names, ["check", "doc", "evaluate", "explain", "mutants", "suggest", "test", "try_candidates", "values"]);
  });

  it("tests saved and unsaved text", async () => {
    assert.partialDeepStrictEqual(await answer("test"), { ok: true, passed: 9, failed: 0, skipped: 1 });
    const broken = await answer("test", { path: order, text: saved.replace("Net + tax", "Net - tax") });
    assert.partialDeepStrictEqual(broken, { ok: false, failures: [{ line: 9, method: "Gross", got: "30" }] });
  });

  it("checks", async () => {
    const checked = await answer("check", { path: order, text: saved.replace("Net + tax", "Net + tux") });
    assert.partialDeepStrictEqual(checked, { ok: false, diagnostics: [{ rule: "NameNotFound", line: 11 }] });
  });

  it("gives values and mutants", async () => {
    assert.partialDeepStrictEqual(await answer("values", { path: order }), { lines: [{ line: 10, hits: 1, value: "tax = 40 * 0.25 = 10" }] });
    assert.match(await answerText("mutants", { path: order, method: "Shipping" }), /"killing_test":"Order\(/);
  });

  it("suggests and judges bodies", async () => {
    const text = "Doubled(number) Number\n\tDoubled(2) is 4\n\tDoubled(5) is 10\n\tDoubled(7) is 14\n";
    assert.match(await answerText("suggest", { path: "Kata.strict", text, method: "Doubled" }), /number \+ number|number \* 2/);
    const judged = await answer("try_candidates", { path: order, method: "Gross", candidates: ["Net", "Net * 1.25"] });
    assert.partialDeepStrictEqual(judged, { passing: [2] });
  });

  it("evaluates, documents and explains", async () => {
    assert.partialDeepStrictEqual(await answer("evaluate", { expression: "Receipt(Order(4, 4)).Summary" }), { value: '"🧾 10 €"' });
    assert.match(await answerText("doc", { name: "Order" }), /Gross Number/);
    assert.match(await answerText("explain", { rule: "MethodMustHaveTest" }), /MethodMustHaveTest/);
  });

  it("stays in its folder, and has written nothing", async () => {
    writeFileSync(home.file("Outside.strict"), saved);
    assert.equal((await client.callTool({ name: "test", arguments: { path: "../Outside.strict" } })).isError, true);
    assert.match(await answerText("evaluate", { expression: 'File("new.txt").Write("x")' }), /InputOutputMustBeSlow/);
    assert.deepEqual(files(), filesAtStart);
    assert.equal(readFileSync(path.join(home.project, order), "utf8"), saved);
  });
});

describe("strict mcp, with a client of revision 2026-07-28,", () => {
  const stateless = new StatelessClient({ name: "strict-editor-tests", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  before(() => stateless.connect(new StatelessTransport({ command: strict, args: ["mcp", home.project], env: home.environment })));
  after(() => stateless.close());

  it("lists and calls its tools, and tests the files that use an unsaved text", async () => {
    assert.equal(stateless.getServerVersion()?.name, "strict");
    assert.equal((await stateless.listTools()).tools.length, 9);
    const result = await stateless.callTool({ name: "test", arguments: { path: order, text: saved.replace("Net + tax", "Net - tax") } });
    assert.partialDeepStrictEqual(result.structuredContent, { ok: false, failures: [{ file: order }, { file: "Orders/Receipt.strict" }] });
  });
});
