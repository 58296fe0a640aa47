// Joins the parts: the server, its results, what shows them, and the commands.

import { commands, type ExtensionContext, tests, type TextDocument, Uri, window, workspace } from "vscode";
import { offerToTerminals } from "./binary";
import { showMarks } from "./decorations";
import { showError } from "./errors";
import { LiveRuns } from "./liveRuns";
import { build, runFile } from "./programs";
import { RequestedRuns } from "./requestedRuns";
import { Results } from "./results";
import { Server } from "./server";
import { showTotals } from "./statusBar";
import { showTestsForLine, timeAllTests } from "./testLists";
import { TestTree } from "./testTree";

/** Menus give a command its file, and that of the line numbers the line too, counted from 1. */
type Target = Uri | { uri: Uri; lineNumber: number } | undefined;

let running: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const results = new Results();
  const server = new Server(results);
  const controller = tests.createTestController("strict", "Strict");
  const tree = new TestTree(controller);
  const live = new LiveRuns(controller, tree, results);
  const runs = new RequestedRuns(controller, tree, live, server);
  const actions: Record<string, (target: Target) => Promise<void>> = {
    "scrunch.showTestsForLine": async (target) => showTestsForLine(server, (await documentOf(target)).uri, lineOf(target)),
    "scrunch.timeAllTests": () => timeAllTests(server),
    "scrunch.runWithCoverage": async (target) => runs.coverFile((await documentOf(target)).uri),
    "scrunch.runFile": async (target) => runFile(await documentOf(target)),
    "scrunch.build": async (target) => build(await documentOf(target)),
    "scrunch.restartServer": () => server.restart(),
  };
  context.subscriptions.push(
    controller,
    live,
    showMarks(results),
    showTotals(results, server),
    ...Object.entries(actions).map(([name, action]) => commands.registerCommand(name, (target: Target) => action(target).catch(showError))),
    workspace.onDidCloseTextDocument((document) => results.close(document)),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("strict.path") || change.affectsConfiguration("strict.baseLibrary")) await server.restart();
      else if (change.affectsConfiguration("strict")) await server.sendOptions();
    }),
  );
  offerToTerminals(context);
  running = server;
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function documentOf(target: Target): Promise<TextDocument> {
  const uri = target instanceof Uri ? target : target?.uri;
  const document = uri ? await workspace.openTextDocument(uri) : window.activeTextEditor?.document;
  if (document?.languageId !== "strict") throw new Error("Open a .strict file first.");
  if (document.uri.scheme !== "file") throw new Error("Save this as a .strict file first.");
  return document;
}

function lineOf(target: Target): number {
  if (target && "lineNumber" in target) return target.lineNumber - 1;
  return window.activeTextEditor?.selection.active.line ?? 0;
}
