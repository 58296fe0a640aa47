// Finds the `strict` binary, and says how to get one if there is none.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { commands, env, type ExtensionContext, window, workspace } from "vscode";
import which from "which";
import { candidates, type Places } from "./locations";
import { plain } from "./wording";

const installCommand = "cargo install --locked --path crates/cli";
/** This code runs as dist/extension.js. */
const bundled = path.join(__dirname, "../bin");

/** The absolute path of a binary that has a language server. If there is none, the user is told. */
export async function findBinary(): Promise<string | undefined> {
  const setting = workspace.getConfiguration("strict").get("path", "").trim();
  const binary = await firstExecutable(candidates(setting, places()));
  if (binary === undefined) {
    const program = process.platform === "win32" ? ".exe file" : "program";
    void offerHelp(setting ? `The setting strict.path names no ${program}: ${setting}.` : "The strict binary was not found.");
    return undefined;
  }
  try {
    await promisify(execFile)(binary, ["help", "lsp"], { timeout: 30_000, windowsHide: true });
    return binary;
  } catch {
    void offerHelp(`${binary} has no language server. It may be an old version.`);
    return undefined;
  }
}

/** Lets the editor's terminals find the bundled binary, after any that the user has installed. */
export function offerToTerminals({ environmentVariableCollection: variables }: ExtensionContext): void {
  variables.persistent = false;
  if (existsSync(bundled)) variables.append("PATH", path.delimiter + bundled);
}

function places(): Places {
  const folder = workspace.isTrusted ? workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  return { path, home: homedir(), cargoHome: process.env.CARGO_HOME, bundled, workspace: folder };
}

async function firstExecutable(names: string[]): Promise<string | undefined> {
  for (const name of names) {
    // On Windows a `.cmd` file, such as npm's, starts only in a shell.
    const all = await which(name, { nothrow: true, all: true, pathExt: ".EXE" }) ?? [];
    // There `which` also tries the current folder, which may be a stranger's.
    const found = all.find((file) => path.isAbsolute(name) || path.dirname(file) !== process.cwd());
    if (found !== undefined) return path.resolve(found);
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
