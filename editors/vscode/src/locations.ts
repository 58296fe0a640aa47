// Where the binary may be, by the rules of the system's paths.

import type { PlatformPath } from "node:path";

export interface Places {
  path: PlatformPath;
  home: string;
  cargoHome: string | undefined;
  /** Where an extension for one platform has its own binary. */
  bundled: string;
  /** The first folder of the workspace, if that is trusted. */
  workspace: string | undefined;
}

/** The names to try, in order. A bare one is looked for on `PATH`, and Windows adds `.exe`. */
export function candidates(setting: string, { path, home, cargoHome, bundled, workspace }: Places): string[] {
  // Explorer's "Copy as path" adds quotes.
  const name = path.sep === "\\" ? setting.replace(/^"(.*)"$/, "$1") : setting;
  // An editor that was started from the desktop often lacks the shell's PATH.
  if (!name) return [path.join(bundled, "strict"), "strict", path.join(cargoHome ?? path.join(home, ".cargo"), "bin", "strict")];
  if (/^~[/\\]/.test(name)) return [path.join(home, name.slice(2))];
  if (path.isAbsolute(name) || path.basename(name) === name) return [name];
  return workspace === undefined ? [] : [path.join(workspace, name)];
}
