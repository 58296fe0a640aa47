// The extension of a release, which has the binary inside. .ci/release runs this, and names the file in VSIX.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe } from "node:test";
import { eventually, Home, required } from "../setting.ts";
import { Workbench } from "../workbench.ts";

const home = new Home();
const code = new Workbench();
const step = code.step.bind(code);
const installed = path.join(home.installStrict(), "strict");
const settings = path.join(home.project, ".vscode/settings.json");
const passes = () => code.statusBar.getByText(/^\s*9 passed, 1 skipped/).waitFor();

/** The binaries of the language servers that run. */
function servers(): string[] {
  const processes = execFileSync("ps", ["-e", "-ww", "-o", "args="], { encoding: "utf8", env: home.environment }).split("\n");
  return processes.filter((line) => line.startsWith(home.folder) && line.endsWith(" lsp")).map((line) => line.slice(0, -" lsp".length));
}

describe("VS Code with a bundled binary", () => {
  before(async () => {
    mkdirSync(path.dirname(settings));
    writeFileSync(settings, "{}");
    await code.start(home, required("VSIX"));
  });
  after(() => code.stop());

  step("tests with it, although another is installed", async () => {
    await code.page.getByRole("treeitem", { name: "Orders" }).waitFor();
    await code.open("Receipt.strict");
    await passes();
    assert.match(servers().join(), /^[^,]*\/extensions\/[^/]+\/bin\/strict$/);
  });

  step("builds an executable", async () => {
    await code.command("Workspaces: Manage Workspace Trust");
    await code.page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await code.page.getByText("You trust this folder").waitFor();
    await code.page.keyboard.press("Escape");
    await code.open("Receipt.strict");
    await code.command("Strict: Build");
    const executable = path.join(home.project, "Orders/Receipt");
    await eventually(() => assert.ok(existsSync(executable)));
    assert.equal(execFileSync(executable, ["Bo"], { encoding: "utf8" }), "Bo pays 50\n");
  });

  step("has the command in its terminals", async () => {
    await code.command("Terminal: Create New Terminal");
    await code.page.locator(".xterm-rows", { hasText: /my shop[$#]/ }).waitFor();
    await code.page.keyboard.type("strict eval '111 * 111'\n");
    await code.page.locator(".xterm-rows", { hasText: "12321" }).waitFor();
  });

  step("takes the binary that the setting names instead", async () => {
    writeFileSync(settings, JSON.stringify({ "strict.path": installed }));
    await eventually(() => assert.deepEqual(servers(), [installed]));
    await passes();
  });
});
