// Runs each case of neovim.lua in a headless Neovim of its own, configured by the manual's text.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";
import { Home, patienceMs, repository, tools } from "./setting.ts";

const script = path.join(import.meta.dirname, "neovim.lua");
const cases = [...readFileSync(script, "utf8").matchAll(/^function cases\.(\w+)/gm)].map((match) => String(match[1]));
const configuration = /^```lua\n(.*?)^```$/ms.exec(readFileSync(path.join(repository, "docs/editors.md"), "utf8"))?.[1];
assert.ok(configuration !== undefined && cases.length > 0);

describe("Neovim", () => {
  for (const name of cases) {
    it(name, () => {
      const home = new Home();
      writeFileSync(home.file("init.lua"), configuration);
      const env = { ...home.environment, PATH: `${home.installStrict()}:${home.environment.PATH}`, PATIENCE_MS: String(patienceMs) };
      const options = ["--headless", "-n", "-i", "NONE", "-u", home.file("init.lua"), "-l", script, name];
      const { status, stderr } = spawnSync(`${tools}/bin/nvim`, options, { cwd: home.project, env, encoding: "utf8", timeout: 3 * patienceMs });
      assert.equal(status, 0, stderr);
      assert.doesNotMatch(stderr, /error|traceback/i);
    });
  }
});
