// Keeps the Testing view in step with the results that arrive while the user types.

import { Disposable, type TestController, type TestRun, TestRunRequest, workspace } from "vscode";
import type { FileTests, Method } from "./protocol";
import type { Results } from "./results";
import { reportTest, type TestTree } from "./testTree";
import { Timer } from "./timer";
import { statusOf } from "./wording";

/** A run costs the editor far more than a mark does, so there are only a few a second. */
const gatherMs = 300;

/**
 * The editor takes its totals from the last run, and forgets results after about a hundred runs. So besides what has
 * changed or fails, each run repeats up to this many tests, those that have waited longest first.
 */
const repeatedTests = 2000;

/** If that leaves some out, a run with all of them follows once no result has come for this long. */
const quietMs = 2000;

export class LiveRuns {
  /** The verdicts of all files, in the order in which they were last reported. */
  private readonly reported = new Map<string, string>();
  private readonly faded = new Set<string>();
  private readonly changed = new Set<string>();
  private requestedRuns = 0;
  private readonly timer = new Timer(() => this.report());
  private wholeRun: NodeJS.Timeout | undefined;
  private readonly subscriptions: Disposable;

  constructor(private readonly controller: TestController, private readonly tree: TestTree, private readonly results: Results) {
    this.subscriptions = Disposable.from(
      this.timer,
      results.onDidChangeTests((keys) => {
        for (const key of keys) this.changed.add(key);
        this.timer.within(gatherMs);
      }),
      results.onDidChange(() => {
        if (this.requestedRuns === 0) this.fade([...results.outdatedFiles]);
        // A round may end without sending a file again, whose results then hold after all.
        if (results.status?.running !== false || this.faded.size === 0) return;
        const edited = new Set(this.editedFiles());
        for (const key of this.faded) if (!edited.has(key)) this.changed.add(key);
        this.timer.within(gatherMs);
      }),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.fade([document.uri.toString()]);
      }),
    );
  }

  /** Holds back live results during a run that the user asked for, so that they do not replace its messages. */
  async pausedFor(run: () => Promise<void>): Promise<void> {
    this.report();
    clearTimeout(this.wholeRun);
    this.requestedRuns += 1;
    try {
      await run();
    } finally {
      this.requestedRuns -= 1;
      this.timer.within(gatherMs);
    }
  }

  updateTree(): void {
    for (const key of this.changed) this.tree.update(key, this.results.tests.get(key));
  }

  dispose(): void {
    clearTimeout(this.wholeRun);
    this.subscriptions.dispose();
  }

  private fade(keys: string[]): void {
    const fresh = keys.filter((key) => this.reported.has(key) && !this.faded.has(key));
    for (const key of fresh) this.faded.add(key);
    const types = fresh.flatMap((key) => this.tree.type(key) ?? []);
    if (types.length > 0) this.controller.invalidateTestResults(types);
  }

  private report(): void {
    if (this.changed.size === 0 || this.requestedRuns > 0) return;
    this.updateTree();
    // A new run closes the coverage and the messages of the last, so it needs a reason.
    const news = [...this.changed].filter((key) => this.faded.has(key) || this.reported.get(key) !== verdicts(this.results.tests.get(key)));
    this.changed.clear();
    if (news.length === 0) return;
    const keys = this.filesToReport(news);
    this.run(keys);
    clearTimeout(this.wholeRun);
    if ([...this.reported.keys()].some((key) => !keys.has(key))) this.wholeRun = setTimeout(() => this.run([...this.reported.keys()]), quietMs);
  }

  private run(keys: Iterable<string>): void {
    const run = this.controller.createTestRun(new TestRunRequest(undefined, undefined, undefined, false, true), "Live results", false);
    for (const key of keys) this.reportFile(run, key);
    run.end();
    this.fade([...this.results.outdatedFiles, ...this.editedFiles()]);
  }

  /** The open documents whose results are for an earlier text. */
  private editedFiles(): string[] {
    return workspace.textDocuments.flatMap(({ uri, version }) => {
      const tested = this.results.tests.get(uri.toString())?.version ?? version;
      return tested === version ? [] : uri.toString();
    });
  }

  private filesToReport(news: string[]): Set<string> {
    const keys = new Set(news);
    let room = repeatedTests;
    for (const key of this.reported.keys()) {
      const file = this.results.tests.get(key);
      if (!file || (room <= 0 && file.errors === 0 && !file.methods.some(fails))) continue;
      keys.add(key);
      room -= file.methods.reduce((count, method) => count + method.tests.length, 0);
    }
    return keys;
  }

  /** Failures come without messages, which the editor would print beside the marks that already say the same. */
  private reportFile(run: TestRun, key: string): void {
    this.reported.delete(key);
    this.faded.delete(key);
    const file = this.results.tests.get(key);
    const type = this.tree.type(key);
    if (!file) return;
    this.reported.set(key, verdicts(file));
    if (!type) return;
    if (file.errors > 0) run.errored(type, []);
    else run.skipped(type);
    for (const method of file.methods) {
      for (const test of method.tests) {
        const item = this.tree.test(key, method, test);
        if (item) reportTest(run, item, test, []);
      }
    }
  }
}

function verdicts(file: FileTests | undefined): string {
  return JSON.stringify(file ? [file.errors, file.methods.map(({ id, tests }) => [id, tests.map((test) => test.status)])] : null);
}

function fails(method: Method): boolean {
  return statusOf(method.tests) === "failed";
}
