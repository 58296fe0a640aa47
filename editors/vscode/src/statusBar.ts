// The totals of the whole workspace, in the status bar.

import { Disposable, StatusBarAlignment, ThemeColor, Uri, window, workspace } from "vscode";
import { State } from "vscode-languageclient/node";
import type { Results } from "./results";
import type { Server } from "./server";
import { counted } from "./wording";

export function showTotals(results: Results, server: Server): Disposable {
  const item = window.createStatusBarItem("totals", StatusBarAlignment.Left);
  item.name = "SCrunch";
  const update = () => {
    const isOff = server.state !== State.Running && server.state !== State.Starting;
    const { status } = results;
    const isBroken = status !== undefined && status.failed + status.errors > 0;
    const hasRun = status !== undefined && status.passed + status.failed > 0;
    const icon = !status || status.running ? "sync~spin" : isBroken ? "close" : hasRun ? "check" : "dash";
    const rows = results.unlistedRows;
    const counts = status && [
      status.errors > 0 && counted(status.errors, "error"),
      status.failed > 0 && `${status.failed} failed`,
      hasRun ? `${status.passed} passed` : "no tests ran",
      status.skipped > 0 && `${status.skipped} skipped`,
      rows > 0 && `${rows} of these not listed`,
      status.leftOut && `${status.leftOut.length} left out`,
    ].filter(Boolean).join(", ");
    item.text = isOff ? "$(circle-slash) SCrunch is off" : `$(${icon}) ${counts ?? "SCrunch"}`;
    const leftOut = status?.leftOut?.map(({ uri, reason }) => `${workspace.asRelativePath(Uri.parse(uri))} is not tested: ${reason}`) ?? [];
    const unlisted = rows > 0 ? [`The Testing view neither lists nor counts ${counted(rows, "row")} of large tables`] : [];
    item.tooltip = isOff ? "Start the Strict language server" : ["SCrunch: show all tests", ...unlisted, ...leftOut].join("\n");
    item.command = isOff ? "scrunch.restartServer" : "workbench.view.testing.focus";
    item.backgroundColor = isBroken ? new ThemeColor("statusBarItem.errorBackground") : undefined;
    item.show();
  };
  return Disposable.from(item, results.onDidChange(update), server.onDidChangeState(update));
}
