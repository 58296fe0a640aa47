// Run File and Build. Each is a task that starts the binary directly, so no shell reads a path or an argument.

import { homedir } from "node:os";
import path from "node:path";
import { ProcessExecution, Task, tasks, TaskScope, type TextDocument, window, workspace } from "vscode";
import { findBinary } from "./binary";
import { requireTrust } from "./errors";
import { splitWords } from "./words";
import { plain } from "./wording";

const lastArguments = new Map<string, string>();

export async function runFile(document: TextDocument): Promise<void> {
  requireTrust("Programs");
  const programArguments = await askForArguments(document);
  if (programArguments) await startTask("run", document, programArguments);
}

export async function build(document: TextDocument): Promise<void> {
  requireTrust("A build");
  await startTask("build", document, []);
}

/** Gives nothing if the user cancels. */
async function askForArguments(document: TextDocument): Promise<string[] | undefined> {
  const header = /^Run\(.*/m.exec(document.getText())?.[0];
  if (header === undefined) return [];
  const split = (line: string) => splitWords(line, { home: homedir(), backslashEscapes: process.platform !== "win32" });
  const typed = await window.showInputBox({
    title: "Arguments",
    placeHolder: header,
    prompt: plain(`Quote them as in a shell. Relative paths start in ${folderOf(document)}`),
    validateInput: (line) => split(line) ? undefined : "A quote is not closed, or the line ends in a backslash.",
    value: lastArguments.get(document.fileName),
  });
  if (typed === undefined) return undefined;
  lastArguments.set(document.fileName, typed);
  return split(typed);
}

/** The current folder of its program. */
function folderOf(document: TextDocument): string {
  return workspace.getWorkspaceFolder(document.uri)?.uri.fsPath ?? path.dirname(document.fileName);
}

async function startTask(command: "run" | "build", document: TextDocument, programArguments: string[]): Promise<void> {
  const binary = await findBinary();
  if (binary === undefined) return;
  const folder = workspace.getWorkspaceFolder(document.uri);
  const cwd = folderOf(document);
  const file = path.relative(cwd, document.fileName).replace(/^-/, "./-");
  const options = workspace.getConfiguration("strict").get<boolean>("allowUntested", false) ? ["--allow-untested"] : [];
  const words = [command, ...options, file, ...programArguments];
  // Tasks have no way to escape their variables.
  const variable = [binary, cwd, ...words].find((word) => /\$\{.*\}/.test(word));
  if (variable !== undefined) throw new Error(`The editor would read a variable into ${variable}. Use a terminal instead.`);
  for (const unsaved of workspace.textDocuments.filter((open) => open.languageId === "strict" && open.isDirty && !open.isUntitled)) {
    if (!await unsaved.save()) throw new Error(`${path.basename(unsaved.fileName)} could not be saved.`);
  }
  const name = `${command} ${path.basename(file)}`;
  const task = new Task({ type: "strict", command, file }, folder ?? TaskScope.Workspace, name, "strict", new ProcessExecution(binary, words, { cwd }), []);
  task.presentationOptions = { clear: true, focus: command === "run", echo: false, showReuseMessage: false };
  await tasks.executeTask(task);
}
