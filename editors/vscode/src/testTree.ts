// The items of the Testing view: packages, their types, and the methods that have tests.
// They have no descriptions, because screen readers are given those in place of the names.

import { Range, type TestController, type TestItem, type TestItemCollection, type TestMessage, type TestRun, Uri } from "vscode";
import type { Choice, FileTests, Method } from "./protocol";
import { plain, statusOf } from "./wording";

export class TestTree {
  private readonly types = new Map<string, TestItem>();

  constructor(private readonly controller: TestController) {}

  type(key: string): TestItem | undefined {
    return this.types.get(key);
  }

  method(key: string, method: Method): TestItem | undefined {
    return this.types.get(key)?.children.get(method.id);
  }

  /** Items are kept where they can be, because the view forgets what was unfolded and selected in new ones. */
  update(key: string, file: FileTests | undefined): void {
    const methods = file?.methods.filter((method) => method.tests.length > 0) ?? [];
    if (!file || (methods.length === 0 && file.errors === 0)) {
      this.remove(key);
      return;
    }
    const type = this.types.get(key) ?? this.addType(key, file);
    const ids = new Set(methods.map((method) => method.id));
    for (const [id] of [...type.children]) {
      if (!ids.has(id)) type.children.delete(id);
    }
    for (const method of methods) {
      const item = this.child(type.children, method.id, method.name, type.uri);
      item.range = new Range(method.line, 0, method.endLine, 0);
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
    if (known) return known;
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

export function reportMethod(run: TestRun, item: TestItem, method: Method, messages: TestMessage[]): void {
  const status = statusOf(method.tests);
  // The view would write a shorter time as 0.0ms.
  const ms = method.ms >= 0.05 ? method.ms : undefined;
  if (status === "failed") run.failed(item, messages, ms);
  else if (status === "passed") run.passed(item, ms);
  else run.skipped(item);
}

/** Only methods have a place in a file. */
export function isMethod(item: TestItem): boolean {
  return item.range !== undefined;
}

export function choiceOf(item: TestItem): Choice {
  return { uri: String(item.uri), line: item.range?.start.line };
}

/** The methods at or below the items, without those at or below the excluded ones. */
export function methodsIn(items: readonly TestItem[], excluded: ReadonlySet<TestItem>): TestItem[] {
  return items.filter((item) => !excluded.has(item)).flatMap((item) => isMethod(item) ? item : methodsIn(listed(item.children), excluded));
}

export function listed(items: TestItemCollection): TestItem[] {
  return [...items].map(([, item]) => item);
}
