// The commands that end in a list of tests to choose from.

import path from "node:path";
import { ProgressLocation, Range, ThemeIcon, Uri, window } from "vscode";
import type { TestPlace } from "./protocol";
import type { Server } from "./server";
import { counted, duration, joined, plain } from "./wording";

const icons = { passed: "check", failed: "close", skipped: "dash" };

export async function showTestsForLine(server: Server, uri: Uri, line: number): Promise<void> {
  const tests = await server.execute("strict.testsForLine", { uri: uri.toString(), line });
  const place = `line ${line + 1}`;
  if (tests.length === 0) {
    void window.showInformationMessage(`No test reaches ${place}.`);
    return;
  }
  await goToOneOf(tests, `${counted(tests.length, "test")} for ${place}`, "Go to a test");
}

export async function timeAllTests(server: Server): Promise<void> {
  const timing = await window.withProgress(
    { location: ProgressLocation.Notification, title: "Timing all tests", cancellable: true },
    (_, token) => server.execute("strict.timeTests", undefined, token).catch((error: unknown) => {
      if (token.isCancellationRequested) return undefined;
      throw error;
    }),
  );
  if (!timing) return;
  const { passed, failed, skipped, ms, slowest } = timing;
  const counts = `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`;
  await goToOneOf(slowest, `${counts} in ${duration(ms)}`, "The slowest tests");
}

async function goToOneOf(tests: TestPlace[], title: string, placeHolder: string): Promise<void> {
  const items = tests.map((test) => {
    const uri = Uri.parse(test.uri);
    return {
      iconPath: new ThemeIcon(icons[test.status]),
      label: plain(test.expression),
      description: plain(joined(test.status === "skipped" ? "not run" : duration(test.ms), test.method, `${path.basename(uri.fsPath)}:${test.line + 1}`)),
      uri,
      selection: new Range(test.line, 0, test.line, 0),
    };
  });
  const chosen = await window.showQuickPick(items, { title, placeHolder, matchOnDescription: true });
  if (chosen) await window.showTextDocument(chosen.uri, { selection: chosen.selection });
}
