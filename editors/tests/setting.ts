// What the tests share: the programs under test, a scratch copy of the shop project, and waiting.

import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

export function required(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`${name} is not set. Run these tests with editors/test.`);
  return value;
}

export const strict = required("STRICT");
export const tools = required("EDITOR_TOOLS");
export const repository = path.join(import.meta.dirname, "../..");

/** Only a test that fails waits this long. */
export const patienceMs = Number(process.env.PATIENCE_MS ?? 120_000);

/** A home folder of its own, so that nothing of the user's is read or changed. */
export class Home {
  readonly folder = realpathSync(mkdtempSync(path.join(tmpdir(), "strict é ")));
  readonly project = this.file("my shop");
  readonly environment = { HOME: this.folder, PATH: `${tools}/bin:/usr/bin:/bin`, LANG: "C.UTF-8" };

  constructor() {
    cpSync(path.join(import.meta.dirname, "shop"), this.project, { recursive: true });
    mkdirSync(path.join(this.project, ".git"));
    process.once("exit", () => rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 }));
  }

  file(...names: string[]): string {
    return path.join(this.folder, ...names);
  }

  /** Puts the binary where `cargo install` would, and gives that folder. */
  installStrict(): string {
    const folder = this.file(".cargo/bin");
    mkdirSync(folder, { recursive: true });
    symlinkSync(strict, path.join(folder, "strict"));
    return folder;
  }
}

/** Repeats the check until it throws nothing. */
export async function eventually(check: () => unknown): Promise<void> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    try {
      await check();
      return;
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await setTimeout(100);
    }
  }
}
