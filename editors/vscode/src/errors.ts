// How commands refuse, and how that reaches the user.

import { window, workspace } from "vscode";
import { plain } from "./wording";

/** For everything that runs the workspace's code outside the sandbox of unit tests. */
export function requireTrust(what: string): void {
  if (!workspace.isTrusted) throw new Error(`${what} can run only in a trusted workspace.`);
}

export function showError(error: unknown): void {
  void window.showErrorMessage(plain(error instanceof Error ? error.message : String(error)));
}
