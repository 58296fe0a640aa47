// Draws the marks in every visible editor.

import {
  type DecorationOptions, DecorationRangeBehavior, type DecorationRenderOptions, Disposable, Range, type TextDocument,
  type TextEditor, type TextEditorDecorationType, ThemeColor, window, workspace,
} from "vscode";
import { Edits } from "./edits";
import { type Age, gutterIcon } from "./icons";
import { lineMarks, type Mark, testMarks, type Tone } from "./marks";
import type { Results } from "./results";
import { Timer } from "./timer";

/** Most results come sooner than this after a keystroke, so their marks never flicker to grey. */
const graceMs = 150;
/** Each different note costs the editor a style rule, so only lines this near to the screen get marks. */
const linesBeyondScreen = 100;

const noteColours: Record<Tone, string> = {
  quiet: "editorCodeLens.foreground",
  failure: "editorError.foreground",
  slow: "scrunch.slowLineForeground",
  mutant: "scrunch.mutantForeground",
};

export function showMarks(results: Results): Disposable {
  const styles = new Styles();
  const histories = new WeakMap<TextDocument, Edits>();
  const editsOf = (document: TextDocument) => {
    const edits = histories.get(document) ?? new Edits();
    histories.set(document, edits);
    return edits;
  };
  const redraw = new Timer(() => {
    for (const editor of window.visibleTextEditors) {
      styles.draw(editor, currentMarks(results, editor.document, editsOf(editor.document)));
    }
  });
  const now = () => redraw.within(0);
  return Disposable.from(
    styles,
    redraw,
    results.onDidChange(now),
    window.onDidChangeVisibleTextEditors(now),
    workspace.onDidChangeConfiguration(now),
    window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => {
      if (textEditor.document.languageId === "strict") redraw.within(graceMs);
    }),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.languageId !== "strict") return;
      editsOf(document).record(document.version, contentChanges);
      redraw.within(graceMs);
    }),
  );
}

type AgedMark = Mark & { age: Age };

/** The document's marks, on the lines where they belong now. */
function currentMarks(results: Results, document: TextDocument, edits: Edits): AgedMark[] {
  if (document.languageId !== "strict") return [];
  const placed = (marks: Mark[], version: number | undefined, isOvertaken = false): AgedMark[] => {
    const age = !isOvertaken && results.holds(document, version) ? "current" : "outdated";
    const moved = edits.since(version ?? 0);
    return marks.flatMap((mark) => {
      const line = moved(mark.line);
      return line === undefined || line >= document.lineCount ? [] : { ...mark, line, age };
    });
  };
  const tests = results.tests.get(document.uri.toString());
  const lines = results.lines.get(document.uri.toString());
  const ofTests = tests ? placed(testMarks(tests), tests.version) : [];
  if (!lines) return ofTests;
  const values = workspace.getConfiguration("strict").get<boolean>("lineValues", true);
  const ofLines = placed(lineMarks(lines, { values }), lines.version, results.overtaken.has(lines));
  // Lines are sent later than tests, so a line that has just become a test may still have its mark as code.
  const taken = new Set(ofTests.filter((mark) => mark.icon).map((mark) => mark.line));
  return [...ofTests, ...ofLines.filter((mark) => !taken.has(mark.line))];
}

/** The decoration types, and which of them each editor has. */
class Styles {
  private readonly types = new Map<string, TextEditorDecorationType>();
  private readonly drawn = new WeakMap<TextEditor, Set<TextEditorDecorationType>>();

  private type(name: string, style: () => DecorationRenderOptions): TextEditorDecorationType {
    const type = this.types.get(name) ?? window.createTextEditorDecorationType(style());
    this.types.set(name, type);
    return type;
  }

  draw(editor: TextEditor, marks: AgedMark[]): void {
    const wanted = new Map<TextEditorDecorationType, DecorationOptions[]>();
    const add = (name: string, style: () => DecorationRenderOptions, decoration: DecorationOptions) => {
      const type = this.type(name, style);
      const decorations = wanted.get(type) ?? [];
      decorations.push(decoration);
      wanted.set(type, decorations);
    };
    for (const { line, icon, note, tone, age } of marks.filter((mark) => isNearScreen(editor, mark.line))) {
      const { start, end } = editor.document.lineAt(line).range;
      if (icon) add(`${age} ${icon} icon`, () => staying(gutterIcon(icon, age)), { range: new Range(start, start) });
      if (!note) continue;
      // The editor would fold runs of ordinary spaces into one.
      const renderOptions = { after: { contentText: note.replaceAll(" ", "\u00a0") } };
      add(`${age} ${tone} note`, () => noteStyle(tone, age), { range: new Range(end, end), renderOptions });
    }
    for (const type of new Set([...this.drawn.get(editor) ?? [], ...wanted.keys()])) {
      editor.setDecorations(type, wanted.get(type) ?? []);
    }
    this.drawn.set(editor, new Set(wanted.keys()));
  }

  dispose(): void {
    for (const type of this.types.values()) type.dispose();
  }
}

function isNearScreen(editor: TextEditor, line: number): boolean {
  return editor.visibleRanges.some(({ start, end }) => line >= start.line - linesBeyondScreen && line <= end.line + linesBeyondScreen);
}

function staying(style: DecorationRenderOptions): DecorationRenderOptions {
  return { ...style, rangeBehavior: DecorationRangeBehavior.ClosedClosed };
}

function noteStyle(tone: Tone, age: Age): DecorationRenderOptions {
  const look = age === "current"
    ? { color: new ThemeColor(noteColours[tone]) }
    : { color: new ThemeColor("disabledForeground"), fontStyle: "italic" };
  const background = tone === "slow" && age === "current" ? new ThemeColor("scrunch.slowLineBackground") : undefined;
  // A whole-line decoration keeps its note at the end of the line while the user types there.
  return staying({ isWholeLine: true, backgroundColor: background, after: { ...look, margin: "0 0 0 3ch" } });
}
