// A visit to VS Code to write code: typing with the default settings, the Testing view, CRLF and renaming.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe } from "node:test";
import { eventually, Home, strict } from "./setting.ts";
import { Workbench } from "./workbench.ts";

const home = new Home();
const code = new Workbench();
const step = code.step.bind(code);
const inProject = (name: string) => path.join(home.project, name);
const saved = (name: string) => readFileSync(inProject(name), "utf8");
const totals = (text: RegExp) => code.statusBar.getByText(text).waitFor();
const press = (key: string) => code.page.keyboard.press(key);
const type = (text: string) => code.page.keyboard.type(text, { delay: 20 });
const suggestions = () => code.page.locator(".suggest-widget.visible .monaco-list-row.focused");

/** On a busy machine, the late list for an earlier word can cancel that for the last. */
async function typeUntilSuggested(text: string): Promise<void> {
  await type(text);
  await eventually(async () => {
    await press("Backspace");
    await type(text.slice(-1));
    await suggestions().getByText(String(text.split(" ").at(-1))).first().waitFor({ timeout: 5000 });
  });
}

const scale = `Twice(number) Number
	for given, twice in ((1, 2), (2, 4), (3, 7))
		Twice(given) is twice
	number * 2
Twice(text) Text
	Twice("a") is "aa"
	text + text
`;

describe("Writing in VS Code", () => {
  before(async () => {
    for (const folder of ["Orders", "Stock"]) rmSync(inProject(folder), { recursive: true });
    writeFileSync(inProject("Account.strict"), "");
    writeFileSync(inProject("Scale.strict"), scale);
    writeFileSync(inProject("Windows.strict"), "One =  1\r\nTwo = 2\r\n");
    home.installStrict();
    await code.start(home);
  });
  after(() => code.stop());

  step("starts a new line at Enter, and takes a suggestion at Tab", async () => {
    await code.page.getByRole("treeitem", { name: "Account.strict" }).waitFor();
    await code.open("Account.strict");
    await totals(/1 failed, 3 passed/);
    for (const line of ["has balance Number", "Doubled Number"]) {
      await typeUntilSuggested(line);
      await press("Enter");
    }
    await typeUntilSuggested("Account(2).Doubled is 4\n2 * bal");
    await press("Tab");
    await press("Control+S");
    await eventually(() => assert.equal(saved("Account.strict"), "has balance Number\nDoubled Number\n\tAccount(2).Doubled is 4\n\t2 * balance"));
    await totals(/1 failed, 4 passed/);
  });

  step("has the uses of a type follow its file, renamed in the Explorer or by its name", async () => {
    writeFileSync(inProject("Bank.strict"), "has account\nRich Boolean\n\tBank(Account(9)).Rich\n\taccount.Doubled > 5\n");
    await totals(/1 failed, 5 passed/);
    await code.page.getByRole("treeitem", { name: "Account.strict" }).click();
    await code.page.getByRole("tree", { name: "Files Explorer" }).press("F2");
    await code.page.locator(".explorer-viewlet input").fill("Ledger.strict");
    await press("Enter");
    await code.page.locator(".monaco-dialog-box").getByRole("button", { name: "OK" }).click();
    await code.page.locator(".tab", { hasText: "Ledger.strict" }).waitFor();
    await code.shows("Ledger(2).Doubled is 4", /^current-(passed|cached)$/);
    await code.page.locator(".tab", { hasText: "Bank.strict" }).click();
    await code.shows("ledger.Doubled > 5", "current-covered");
    await code.goTo("Bank(Ledger(9)).Rich");
    for (let left = "r(9)).Rich".length; left > 0; left--) await press("ArrowLeft");
    await press("F2");
    await code.page.locator(".rename-box input").fill("Purse");
    await press("Enter");
    await eventually(() => assert.ok(existsSync(inProject("Purse.strict"))));
    await code.shows("Bank(Purse(9)).Rich", /^current-(passed|cached)$/);
    await totals(/^\s*1 failed, 5 passed/);
    assert.equal(await code.notification("stay as they are").count(), 0);
  });

  step("lists each test and row in the Testing view, with the total of the status bar", async () => {
    await code.command("Testing: Focus on Test Explorer View");
    await code.testTotal("5/6").waitFor();
    await code.testItem("my shop").click({ modifiers: ["Alt"], position: { x: 14, y: 10 } });
    await code.testItem(String.raw`Twice\(number\) Number`, "Failed").waitFor();
    await code.testItem(String.raw`Twice\(text\) Text`, "Passed").waitFor();
    await code.testItem("row 2: given = 2", "Passed").waitFor();
    await code.testItem("row 3: given = 3", "Failed").click();
    await code.page.locator(".tab.active", { hasText: "Scale.strict" }).waitFor();
    await totals(/Ln 3, Col 1/);
    await code.shows("Twice(given) is twice", "current-failed", /expected 7, got 6/);
  });

  step("has one total for more tests than a quick run repeats", async () => {
    const table = "\tfor 400\n\t\tZero < value + 1\n";
    for (const name of ["First", "Second", "Third"]) writeFileSync(inProject(`${name}.strict`), `Zero Number\n${table.repeat(3)}\t0\n`);
    await code.testTotal("3605/3606").waitFor();
    await code.replaceLine("for given, twice", "for given, twice in ((1, 2), (2, 4), (3, 6))");
    await totals(/^\s*3606 passed/);
    await code.testTotal("3606/3606").waitFor();
  });

  step("formats a file with CRLF, which then passes check", async () => {
    await code.open("Windows.strict");
    await code.page.locator(".squiggly-warning").first().waitFor();
    await code.quickFix("Format the file");
    await code.shows("One = 1", /.*/);
    await press("Control+S");
    await eventually(() => assert.equal(saved("Windows.strict"), "One = 1\r\nTwo = 2\r\n"));
    await code.page.locator(".squiggly-warning").waitFor({ state: "detached" });
    execFileSync(strict, ["check", "Windows.strict"], { cwd: home.project, env: home.environment });
  });
});
