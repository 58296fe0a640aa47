// One visit to VS Code, from a missing binary to a built program. Each step starts where the one before ended.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe } from "node:test";
import { eventually, Home, strict } from "./setting.ts";
import { Workbench } from "./workbench.ts";

const home = new Home();
const code = new Workbench();
const step = code.step.bind(code);
const inProject = (name: string) => path.join(home.project, name);
const totals = (text: RegExp) => code.statusBar.getByText(text).waitFor();
const press = (key: string) => code.page.keyboard.press(key);
const passing = /^current-(passed|cached)$/;
const grossTest = "Order(10, 30).Gross is 50";

function serverId(): number {
  const command = `${home.file(".cargo/bin/strict")} lsp`;
  const processes = execFileSync("ps", ["-e", "-ww", "-o", "pid=,args="], { encoding: "utf8", env: home.environment }).split("\n");
  const found = processes.filter((line) => line.endsWith(command));
  assert.equal(found.length, 1);
  return parseInt(String(found[0]));
}

describe("VS Code", () => {
  before(async () => {
    mkdirSync(inProject(".vscode"));
    writeFileSync(inProject(".vscode/settings.json"), JSON.stringify({ "strict.path": strict }));
    await code.start(home);
  });
  after(() => code.stop());

  step("says how to install a missing binary, and takes none from an untrusted workspace", async () => {
    await code.page.getByRole("treeitem", { name: "Orders" }).waitFor();
    await code.open("Order.strict");
    const message = code.notification(/binary was not found.*cargo install --locked --path crates\/cli/);
    await message.waitFor();
    await totals(/SCrunch is off/);
    home.installStrict();
    await message.getByRole("button", { name: "Try Again" }).click();
    await totals(/^\s*9 passed, 1 skipped/);
  });

  step("marks tests, values, durations, uncovered lines and mutants", async () => {
    await code.shows(grossTest, passing, /^$/);
    await code.shows("Net Number", "", /^2 passed · <?[\d.]+ ms/);
    await code.shows("let tax = Net * Vat", "current-covered", /^2× each: 10, 4$/);
    await code.shows("return 20", "current-uncovered", /never ran/);
    await code.shows("Net >= 100 then 0 else 5", "current-covered", /^3 mutants survive · 2× each: 5, 0$/);
    assert.equal(await code.page.locator(".codelens-decoration").count(), 0);
  });

  step("turns red at an unsaved mistake, in the Testing view and a dependent file too", async () => {
    await code.command("Testing: Focus on Test Explorer View");
    await code.testItem("my shop").click({ modifiers: ["Alt"], position: { x: 14, y: 10 } });
    await code.replaceLine("Net + tax", "Net - tax");
    await code.shows(grossTest, "current-failed", /^expected 50, got 30$/);
    await code.shows("Net - tax", "current-coveredByFailure");
    await code.shows("Order(10, 30).Net is 40", "current-cached");
    await totals(/2 failed, 7 passed/);
    for (const item of ["Orders", "Gross", "Summary"]) await code.testItem(item, "Failed").waitFor();
    await code.testItem("Net", "Passed").waitFor();
    await code.testTotal("7/9").waitFor();
    await code.screenshot("failure");
    await code.open("Receipt.strict");
    await code.shows('Receipt(Order(8, 8)).Summary is "🧾 20 €"', "current-failed", /^expected "🧾 20 €", got "🧾 12 €"$/);
  });

  step("lists the tests of a line, and goes to one", async () => {
    await code.open("Order.strict");
    await code.goTo("Net - tax");
    await code.command("SCrunch: Show Tests for Line");
    await code.picker.getByText("2 tests for line 11").waitFor();
    await code.picker.getByText("Receipt.strict:3").click();
    await code.page.locator(".tab.active", { hasText: "Receipt.strict" }).waitFor();
    await totals(/Ln 3, Col 1/);
  });

  step("turns green when the mistake is mended", async () => {
    await code.open("Order.strict");
    await code.replaceLine("Net - tax", "Net + tax");
    await code.shows(grossTest, passing, /^$/);
    await code.shows("Net + tax", "current-covered");
    await totals(/^\s*9 passed/);
    await code.testItem("my shop", "Passed").waitFor();
    await code.page.emulateMedia({ colorScheme: "light" });
    await code.page.locator(".monaco-workbench.vs").waitFor();
    await code.shows("Net >= 100 then 0 else 5", "current-covered", /mutants survive/);
    await code.screenshot("marks");
    await code.page.emulateMedia({ colorScheme: "dark" });
  });

  step("greys results while the server is behind, and keeps them on their lines", async () => {
    const server = serverId();
    process.kill(server, "SIGSTOP");
    try {
      await code.goTo("Gross Number");
      await press("Enter");
      await code.page.keyboard.insertText("Order(4, 4).Gross is 10");
      await press("Escape");
      await code.shows(grossTest, /^outdated-(passed|cached)$/);
      await code.shows("return 20", "outdated-uncovered");
      await code.shows("Order(4, 4).Gross is 10", "", /^$/);
      await code.testItem("Gross").locator(".retired").waitFor();
    } finally {
      process.kill(server, "SIGCONT");
    }
    await code.shows("Order(4, 4).Gross is 10", "current-passed");
    await totals(/^\s*10 passed/);
    await code.testItem("Gross", "Passed").locator(".computed-state:not(.retired)").waitFor();
  });

  step("adds the test that kills a mutant", async () => {
    await code.shows("Net >= 100 then 0 else 5", "current-covered", /mutants survive/);
    await code.goTo("Net >= 100");
    await code.quickFix("Add the test");
    await code.shows("Shipping Number", "", /^3 passed/);
  });

  step("times all tests", async () => {
    await code.command("SCrunch: Time All Tests (without cache)");
    await code.picker.getByText(/^11 passed, 0 failed.* in <?[\d.]+ m?s$/).waitFor();
    await code.picker.getByText("Pyramid(height).Cans is expected").first().waitFor();
    await press("Escape");
  });

  step("runs no program until the workspace is trusted", async () => {
    await code.open("Receipt.strict");
    await code.command("Strict: Run File");
    await code.notification("Programs can run only in a trusted workspace").waitFor();
    await code.command("Notifications: Clear All Notifications");
    writeFileSync(inProject(".vscode/settings.json"), JSON.stringify({ "strict.path": "bin/absent" }));
    await code.command("Workspaces: Manage Workspace Trust");
    await code.page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await code.notification("strict.path names no program: bin/absent").waitFor();
    await press("Escape");
    rmSync(inProject(".vscode/settings.json"));
    await totals(/^\s*11 passed/);
    await code.command("Notifications: Clear All Notifications");
  });

  step("runs a slow test only on request", async () => {
    await code.open("Pyramid.strict");
    await code.shows("Pyramid(2).Recounted is 5", "current-skipped", /slow/);
    // A click just after the file has opened is sometimes lost.
    await eventually(async () => {
      await code.page.locator(".glyph-margin-widgets .codicon-testing-skipped-icon").click({ timeout: 2000 }).catch(() => undefined);
      assert.match(await code.statusBar.innerText(), /12 passed/);
    });
    await code.shows("Pyramid(2).Recounted is 5", "current-passed");
    await code.shows("Cans", "current-skipped", /^left to slow tests$/);
    await code.testTotal("12/12").waitFor();
  });

  step("times lines as native code, and marks the slow ones", async () => {
    await code.command("SCrunch: Run with Coverage");
    await code.shows("value * value", "current-covered", /ms · 20004×/);
    await eventually(async () => assert.ok((await code.lines()).some((line) => line.note.startsWith("slow: ") && line.note.includes("%"))));
    await code.page.getByRole("treeitem", { name: /Pyramid\.strict coverage/ }).waitFor();
    await code.screenshot("times");
  });

  step("saves and runs a file, with no shell between", async () => {
    await code.open("Receipt.strict");
    await code.command("Strict: Run File");
    await code.picker.getByPlaceholder("Run(customer Text)").fill("'Ann");
    await code.picker.getByText("A quote is not closed").waitFor();
    await code.picker.getByPlaceholder("Run(customer Text)").fill("'Ann $HOME;'\\ \"`b`\"");
    await code.picker.getByText(`Relative paths start in ${home.project}`).waitFor();
    await press("Enter");
    await code.page.locator(".xterm-rows", { hasText: "Ann $HOME; `b` pays 50" }).waitFor();
    assert.match(readFileSync(inProject("Orders/Order.strict"), "utf8"), /^\tOrder\(4, 4\)\.Gross is 10$/m);
  });

  step("builds an executable", async () => {
    await code.open("Receipt.strict");
    await code.command("Strict: Build");
    await eventually(() => assert.ok(existsSync(inProject("Orders/Receipt"))));
    assert.equal(execFileSync(inProject("Orders/Receipt"), ["Bo"], { encoding: "utf8" }), "Bo pays 50\n");
  });

  step("follows the disk, and comes back after a restart or a crash", async () => {
    await code.open("Pyramid.strict");
    await code.command("View: Close Editor");
    await code.page.locator(".tab", { hasText: "Pyramid.strict" }).waitFor({ state: "detached" });
    rmSync(inProject("Stock/Pyramid.strict"));
    await totals(/^\s*8 passed\s*$/);
    await code.testItem("Summary").waitFor();
    await code.testItem("Stock").waitFor({ state: "detached" });
    for (const end of [() => code.command("Strict: Restart Language Server"), (id: number) => process.kill(id, "SIGKILL")]) {
      const old = serverId();
      await end(old);
      await eventually(() => assert.notEqual(serverId(), old));
      await totals(/^\s*8 passed\s*$/);
    }
    await code.shows('Receipt(Order(8, 8)).Summary is "🧾 20 €"', passing);
  });
});
