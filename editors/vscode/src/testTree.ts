// The items of the Testing view: packages, their types, the methods that have tests, and each test and row.
// They have no descriptions, because screen readers are given those in place of the names.

import { Range, type TestController, type TestItem, type TestItemCollection, type TestMessage, type TestRun, Uri } from "vscode";
import type { Choice, FileTests, Method, Test } from "./protocol";
import { counted, joined, plain } from "./wording";

/** What to ask the server for, to run a method or a test. */
const choices = new WeakMap<TestItem, Choice>();

export class TestTree {
  private readonly types = new Map<string, TestItem>();

  constructor(private readonly controller: TestController) {}

  type(key: string): TestItem | undefined {
    return this.types.get(key);
  }

  test(key: string, method: Method, test: Test): TestItem | undefined {
    return this.types.get(key)?.children.get(method.id)?.children.get(test.id);
  }

  /** Items are kept where they can be, because the view forgets what was unfolded and selected in new ones. */
  update(key: string, file: FileTests | undefined): void {
    const methods = file?.methods.filter((method) => method.tests.length > 0) ?? [];
    if (!file || (methods.length === 0 && file.errors === 0)) {
      this.remove(key);
      return;
    }
    const type = this.types.get(key) ?? this.addType(key, file);
    keepOnly(type.children, methods);
    const overloaded = new Set(file.methods.filter(({ id, name }) => id !== name).map(({ name }) => name));
    for (const method of methods) {
      const item = this.child(type.children, method.id, overloaded.has(method.name) ? method.header : method.name, type.uri);
      item.range = new Range(method.line, 0, method.endLine, 0);
      choices.set(item, { uri: key, line: method.line });
      this.updateTests(item, key, method.tests);
    }
  }

  /** A range would put a button over the test's mark in the gutter, so its line is in its URI. */
  private updateTests(method: TestItem, key: string, tests: Test[]): void {
    keepOnly(method.children, tests);
    for (const [position, test] of tests.entries()) {
      const uri = Uri.parse(key).with({ fragment: `L${test.line + 1}` });
      const item = this.child(method.children, test.id, labelOf(test), uri);
      item.sortText = String(position).padStart(9, "0");
      choices.set(item, { uri: key, line: test.line });
    }
  }

  private addType(key: string, file: FileTests): TestItem {
    const uri = Uri.parse(key);
    const names = file.package.split("/");
    let siblings = this.controller.items;
    for (const [depth, name] of names.entries()) {
      const folder = Uri.joinPath(uri, "../".repeat(names.length - depth), ".");
      siblings = this.child(siblings, folder.toString(), name, folder).children;
    }
    const type = this.child(siblings, key, file.type, uri);
    this.types.set(key, type);
    return type;
  }

  private child(siblings: TestItemCollection, id: string, label: string, uri: Uri | undefined): TestItem {
    const known = siblings.get(id);
    if (known && known.uri?.fragment === uri?.fragment) {
      known.label = plain(label);
      return known;
    }
    const item = this.controller.createTestItem(id, plain(label), uri);
    siblings.add(item);
    return item;
  }

  private remove(key: string): void {
    let item = this.types.get(key);
    this.types.delete(key);
    while (item) {
      const parent: TestItem | undefined = item.parent;
      (parent?.children ?? this.controller.items).delete(item.id);
      item = parent?.children.size === 0 ? parent : undefined;
    }
  }
}

function keepOnly(items: TestItemCollection, wanted: { id: string }[]): void {
  const ids = new Set(wanted.map(({ id }) => id));
  for (const [id] of [...items]) {
    if (!ids.has(id)) items.delete(id);
  }
}

/** The rows of a table have one expression, so what tells them apart comes first. */
function labelOf({ expression, detail, moreRows }: Test): string {
  return joined(detail?.startsWith("row ") && detail, moreRows !== undefined && `and ${counted(moreRows, "more row")}`, expression);
}

export function reportTest(run: TestRun, item: TestItem, test: Test, messages: TestMessage[]): void {
  // The view would write a shorter time as 0.0ms.
  const ms = test.ms !== undefined && test.ms >= 0.05 ? test.ms : undefined;
  if (test.status === "failed") run.failed(item, messages, ms);
  else if (test.status === "passed") run.passed(item, ms);
  else run.skipped(item);
}

export function isMethodOrTest(item: TestItem): boolean {
  return choices.has(item);
}

export function choiceOf(item: TestItem): Choice {
  return choices.get(item) ?? { uri: String(item.uri) };
}

/** The tests at or below the items, without those at or below the excluded ones. */
export function testsIn(items: readonly TestItem[], excluded: ReadonlySet<TestItem>): TestItem[] {
  const isTest = (item: TestItem) => isMethodOrTest(item) && item.children.size === 0;
  return items.filter((item) => !excluded.has(item)).flatMap((item) => isTest(item) ? item : testsIn(listed(item.children), excluded));
}

export function listed(items: TestItemCollection): TestItem[] {
  return [...items].map(([, item]) => item);
}
