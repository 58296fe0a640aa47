// Finds the `strict` binary, and says how to get one if there is none.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { commands, env, window, workspace } from "vscode";
import which from "which";
import { plain } from "./wording";

const installCommand = "cargo install --locked --path crates/cli";

/** The absolute path of a binary that has a language server. If there is none, the user is told. */
export async function findBinary(): Promise<string | undefined> {
  const setting = workspace.getConfiguration("strict").get("path", "").trim();
  const binary = await firstExecutable(candidates(setting));
  if (binary === undefined) {
    void offerHelp(setting ? `The setting strict.path names no program: ${setting}.` : "The strict binary was not found.");
    return undefined;
  }
  try {
    await promisify(execFile)(binary, ["help", "lsp"], { timeout: 30_000 });
    return binary;
  } catch {
    void offerHelp(`${binary} has no language server. It may be an old version.`);
    return undefined;
  }
}

function candidates(setting: string): string[] {
  // An editor that was started from the desktop often lacks the shell's PATH.
  if (!setting) return ["strict", path.join(process.env.CARGO_HOME ?? path.join(homedir(), ".cargo"), "bin", "strict")];
  if (/^~[/\\]/.test(setting)) return [path.join(homedir(), setting.slice(2))];
  if (path.isAbsolute(setting) || path.basename(setting) === setting) return [setting];
  const folder = workspace.workspaceFolders?.[0];
  return folder && workspace.isTrusted ? [path.join(folder.uri.fsPath, setting)] : [];
}

async function firstExecutable(names: string[]): Promise<string | undefined> {
  for (const name of names) {
    const found = await which(name, { nothrow: true });
    if (found !== null) return path.resolve(found);
  }
  return undefined;
}

async function offerHelp(problem: string): Promise<void> {
  const advice = `To install it, run this in a checkout of the toolchain: ${installCommand}`;
  const choice = await window.showErrorMessage(`${plain(problem)} ${advice}`, "Copy Command", "Set Path", "Try Again");
  if (choice === "Copy Command") await env.clipboard.writeText(installCommand);
  if (choice === "Set Path") await commands.executeCommand("workbench.action.openSettings", "strict.path");
  if (choice === "Try Again") await commands.executeCommand("scrunch.restartServer");
}
