// Where the extension looks for the binary on Windows, where no editor is tested.

import assert from "node:assert/strict";
import path from "node:path";
import { describe, it } from "node:test";
import { candidates, type Places } from "../vscode/src/locations.ts";

const places: Places = { path: path.win32, home: "C:\\Users\\Ann Lee", cargoHome: undefined, bundled: "C:\\code\\bin", workspace: "d:\\shop" };

describe("the binary on Windows", () => {
  it("is first the bundled one, without a setting", () => {
    assert.deepEqual(candidates("", places), ["C:\\code\\bin\\strict", "strict", "C:\\Users\\Ann Lee\\.cargo\\bin\\strict"]);
  });

  it("is only the one that the setting names", () => {
    const expected = {
      "C:\\My Tools\\strict.exe": "C:\\My Tools\\strict.exe",
      '"C:\\My Tools\\strict.exe"': "C:\\My Tools\\strict.exe",
      "\\\\server\\tools\\strict.exe": "\\\\server\\tools\\strict.exe",
      "~\\bin\\strict.exe": "C:\\Users\\Ann Lee\\bin\\strict.exe",
      "target/debug/strict": "d:\\shop\\target\\debug\\strict",
      ".\\strict.exe": "d:\\shop\\strict.exe",
      "strict-nightly": "strict-nightly",
    };
    for (const [setting, name] of Object.entries(expected)) assert.deepEqual(candidates(setting, places), [name]);
  });

  it("does not come from a workspace that is not trusted", () => {
    assert.deepEqual(candidates("bin\\strict.exe", { ...places, workspace: undefined }), []);
  });
});
