// The latest results that the server has sent, and whether they still hold.

import { EventEmitter, type TextDocument, Uri } from "vscode";
import type { FileLines, FileTests, Status, TestsParams } from "./protocol";

/** The server and the editor may spell one URI in two ways; everything here is kept under the editor's. */
export function keyOf(uri: string): string {
  return Uri.parse(uri).toString();
}

function failures(file: FileTests | undefined): number {
  return file?.methods.flatMap((method) => method.tests).filter((test) => test.status === "failed").length ?? 0;
}

export class Results {
  readonly tests = new Map<string, FileTests>();
  readonly lines = new Map<string, FileLines>();
  /** Lines from before a test of their file failed. After an edit elsewhere they still have the document's version. */
  readonly overtaken = new WeakSet<FileLines>();
  status: Status | undefined;
  private outdated = new Set<string>();
  private readonly unlisted = new Map<string, number>();

  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly testsChanged = new EventEmitter<string[]>();
  /** Gives the keys of the files whose tests came, changed or went. */
  readonly onDidChangeTests = this.testsChanged.event;

  takeTests({ files, removed }: TestsParams): void {
    for (const key of removed.map(keyOf)) {
      this.tests.delete(key);
      this.unlisted.delete(key);
      this.lines.delete(key);
    }
    for (const file of files) {
      const lines = this.lines.get(keyOf(file.uri));
      if (lines && failures(file) > failures(this.tests.get(keyOf(file.uri)))) this.overtaken.add(lines);
      this.tests.set(keyOf(file.uri), file);
      const rows = file.methods.flatMap((method) => method.tests).reduce((sum, test) => sum + (test.moreRows ?? 0), 0);
      this.unlisted.set(keyOf(file.uri), rows);
      this.outdated.delete(keyOf(file.uri));
    }
    this.testsChanged.fire([...removed, ...files.map((file) => file.uri)].map(keyOf));
    this.changed.fire();
  }

  takeLines(lines: FileLines): void {
    this.lines.set(keyOf(lines.uri), lines);
    this.changed.fire();
  }

  takeStatus(status: Status): void {
    this.status = status;
    this.outdated = new Set(status.outdated.map(keyOf));
    this.changed.fire();
  }

  /** Versions start again when a document is opened again, so old ones must not be mistaken for new ones. */
  close(document: TextDocument): void {
    const key = document.uri.toString();
    this.lines.delete(key);
    delete this.tests.get(key)?.version;
  }

  clear(): void {
    this.status = undefined;
    this.outdated.clear();
    this.lines.clear();
    this.takeTests({ files: [], removed: [...this.tests.keys()] });
  }

  /** The rows of large tables that the totals count, but that the server does not send. */
  get unlistedRows(): number {
    let rows = 0;
    for (const count of this.unlisted.values()) rows += count;
    return rows;
  }

  get outdatedFiles(): ReadonlySet<string> {
    return this.outdated;
  }

  /** Whether a result for this version describes the document as it is now. */
  holds(document: TextDocument, version: number | undefined): boolean {
    return version === document.version && !this.outdated.has(document.uri.toString());
  }
}
