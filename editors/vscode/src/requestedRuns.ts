// The runs that the user starts from the Testing view, the gutter or the Run with Coverage command.

import {
  FileCoverage, Location, Position, StatementCoverage, type TestController, type TestItem, TestMessage,
  type TestRun, type TestRunProfile, TestRunProfileKind, TestRunRequest, Uri, workspace,
} from "vscode";
import type { LiveRuns } from "./liveRuns";
import { failureSummary } from "./marks";
import type { Test } from "./protocol";
import { keyOf } from "./results";
import type { Server } from "./server";
import { choiceOf, isMethodOrTest, listed, reportTest, testsIn, type TestTree } from "./testTree";
import { requireTrust, showError } from "./errors";
import { joined } from "./wording";

type Work = (run: TestRun, request: TestRunRequest) => Promise<void>;

export class RequestedRuns {
  private readonly coverageProfile: TestRunProfile;
  private readonly coveredLines = new WeakMap<FileCoverage, StatementCoverage[]>();

  constructor(
    private readonly controller: TestController,
    private readonly tree: TestTree,
    private readonly live: LiveRuns,
    private readonly server: Server,
  ) {
    const profile = (label: string, kind: TestRunProfileKind, isDefault: boolean, work: Work) =>
      controller.createRunProfile(label, kind, (request) => this.start(request, work), isDefault);
    profile("Unit Tests", TestRunProfileKind.Run, true, (run, request) => {
      // To run a slow method or test by its own button is to ask for it.
      const slow = workspace.isTrusted && (request.include?.every(isMethodOrTest) ?? false);
      return this.runTests(run, request, { slow });
    });
    profile("Unit and Slow Tests", TestRunProfileKind.Run, false, (run, request) => {
      requireTrust("Slow tests");
      return this.runTests(run, request, { slow: true });
    });
    this.coverageProfile = profile("Native Line Times", TestRunProfileKind.Coverage, true, (run, request) => this.cover(run, request));
    this.coverageProfile.loadDetailedCoverage = (_, file) => Promise.resolve(this.coveredLines.get(file) ?? []);
  }

  async coverFile(uri: Uri): Promise<void> {
    const type = this.tree.type(uri.toString());
    if (!type) throw new Error("This file has no tests to run.");
    await this.start(new TestRunRequest([type], undefined, this.coverageProfile), (run, request) => this.cover(run, request));
  }

  private start(request: TestRunRequest, work: Work): Promise<void> {
    return this.live.pausedFor(async () => {
      const run = this.controller.createTestRun(request, undefined, false);
      try {
        await work(run, request);
      } catch (error) {
        if (!run.token.isCancellationRequested) showError(error);
      } finally {
        run.end();
      }
    });
  }

  private testsOf({ include, exclude }: TestRunRequest): TestItem[] {
    return testsIn(include ?? listed(this.controller.items), new Set(exclude));
  }

  private async runTests(run: TestRun, request: TestRunRequest, { slow }: { slow: boolean }): Promise<void> {
    const tests = this.testsOf(request);
    for (const test of tests) run.started(test);
    const chosen = request.exclude?.length ? tests : request.include;
    const { files } = await this.server.execute("strict.runTests", { tests: chosen?.map(choiceOf), slow }, run.token);
    // A slow table has its rows only now.
    this.live.updateTree();
    for (const file of files) {
      for (const method of file.methods) {
        for (const test of method.tests) {
          const item = this.tree.test(keyOf(file.uri), method, test);
          if (item) reportInFull(run, item, test, Uri.parse(file.uri));
        }
      }
    }
  }

  private async cover(run: TestRun, request: TestRunRequest): Promise<void> {
    requireTrust("Native code");
    await this.runTests(run, request, { slow: false });
    const hits = new Map<string, Map<number, number>>();
    for (const uri of new Set(this.testsOf(request).map((test) => choiceOf(test).uri))) {
      const { files } = await this.server.execute("strict.timeLines", { uri }, run.token);
      for (const file of files) {
        const counts = hits.get(file.uri) ?? new Map<number, number>();
        for (const { line, hits } of file.lines.filter(({ slow }) => !slow)) counts.set(line, (counts.get(line) ?? 0) + hits);
        hits.set(file.uri, counts);
      }
    }
    for (const [uri, counts] of hits) {
      const lines = [...counts].map(([line, count]) => new StatementCoverage(count, new Position(line, 0)));
      const coverage = FileCoverage.fromDetails(Uri.parse(uri), lines);
      this.coveredLines.set(coverage, lines);
      run.addCoverage(coverage);
    }
  }
}

function reportInFull(run: TestRun, item: TestItem, test: Test, uri: Uri): void {
  run.appendOutput(outputOf(test), undefined, item);
  reportTest(run, item, test, test.status === "failed" ? [messageOf(test, uri)] : []);
}

function messageOf(test: Test, uri: Uri): TestMessage {
  const message = new TestMessage(test.message ?? failureSummary(test));
  message.expectedOutput = test.expected;
  message.actualOutput = test.actual;
  message.location = new Location(uri, new Position(test.line, 0));
  return message;
}

/** The output goes to a terminal, which would obey control characters in a test's text. */
function outputOf(test: Test): string {
  const lines = [joined(`Test ${test.status}: ${test.expression}`, test.detail), ...test.message?.split("\n").map((line) => `  ${line}`) ?? []];
  return lines.map((line) => `${line.replace(/(?!\t)\p{Cc}/gu, "\ufffd")}\r\n`).join("");
}
