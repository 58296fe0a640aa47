// The messages that `strict lsp` adds to the standard ones. docs/protocol.md describes them.

import { NotificationType, type Range } from "vscode-languageclient/node";

export interface Test {
  id: string;
  line: number;
  expression: string;
  status: "passed" | "failed" | "skipped";
  slow?: true;
  cached?: true;
  ms?: number;
  detail?: string;
  moreRows?: number;
  message?: string;
  expected?: string;
  actual?: string;
}

export interface Method {
  id: string;
  name: string;
  header: string;
  line: number;
  endLine: number;
  ms: number;
  tests: Test[];
}

export interface FileTests {
  uri: string;
  version?: number;
  package: string;
  type: string;
  errors: number;
  methods: Method[];
}

export interface Line {
  line: number;
  hits: number;
  slow?: true;
  value?: string;
  tests: number;
  failed: number;
  ms?: number;
  selfMs?: number;
}

export interface Mutant {
  line: number;
  range: Range;
  method: string;
  change: string;
  killingTest?: string;
}

export interface FileLines {
  uri: string;
  version: number;
  lines: Line[];
  mutants: Mutant[];
}

export interface TestsParams {
  files: FileTests[];
  removed: string[];
}

export interface Totals {
  passed: number;
  failed: number;
  skipped: number;
}

export interface Status extends Totals {
  running: boolean;
  outdated: string[];
  errors: number;
  leftOut?: { uri: string; reason: string }[];
}

export interface Choice {
  uri: string;
  line?: number;
}

export interface TestPlace {
  uri: string;
  line: number;
  method: string;
  expression: string;
  status: Test["status"];
  ms: number;
}

export const testsNotification = new NotificationType<TestsParams>("strict/tests");
export const linesNotification = new NotificationType<FileLines>("strict/lines");
export const statusNotification = new NotificationType<Status>("strict/status");

export interface Commands {
  "strict.runTests": { argument: { tests?: Choice[]; slow?: boolean }; result: { files: FileTests[] } };
  "strict.timeTests": { argument: undefined; result: Totals & { ms: number; slowest: TestPlace[] } };
  "strict.timeLines": { argument: { uri: string }; result: { files: { uri: string; lines: Line[] }[] } };
  "strict.testsForLine": { argument: { uri: string; line: number }; result: TestPlace[] };
}
