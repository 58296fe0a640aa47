// The arguments of Run File, against a real shell.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, it } from "node:test";
import { splitWords } from "../vscode/src/words.ts";

const home = "/home/ann lee";
const split = (line: string, backslashEscapes = true) => splitWords(line, { home, backslashEscapes });

describe("the arguments of Run File", () => {
  it("are split as a shell splits them", () => {
    const lines = [
      "", "  a   b ", "'Ann Lee' 7", '"Ann Lee"', String.raw`Ann\ Lee`, `--name="Ann Lee"'s'`, `'' ""`, `"it's" 'a "b"'`,
      String.raw`"a \"b\" \\ \n \$" 'c\d' \'`, "~ ~/a.txt '~/a' a~ \\~", "é 😀",
    ];
    for (const line of lines) {
      const printed = execFileSync("/bin/sh", ["-c", `for word in ${line}; do printf '%s\\n' "$word"; done`], { encoding: "utf8", env: { HOME: home } });
      assert.deepEqual(split(line), printed.split("\n").slice(0, -1), line);
    }
  });

  it("are refused if a quote or an escape is left open", () => {
    for (const line of ["'Ann Lee", 'a "b', "it's", "a\\"]) assert.equal(split(line), undefined, line);
  });

  it("keep their backslashes on Windows", () => {
    assert.deepEqual(split(String.raw`C:\a\ "D:\b c\" '\\e'`, false), ["C:\\a\\", "D:\\b c\\", "\\\\e"]);
    assert.deepEqual(split(String.raw`~\a.txt`, false), [`${home}\\a.txt`]);
  });
});
