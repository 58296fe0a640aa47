// Follows lines through a document's edits, so that an outdated mark stays with its line.

interface Position {
  line: number;
  character: number;
}

export interface Change {
  range: { start: Position; end: Position };
  text: string;
}

interface Shift {
  /** Of the document before the change. */
  version: number;
  /** The lines from this one up to `firstMoved` are gone. */
  firstGone: number;
  firstMoved: number;
  by: number;
}

/** Results that lag by more changes of line count than this are not shown. */
const mostShifts = 1000;

export class Edits {
  private readonly shifts: Shift[] = [];
  private oldestKnown = 0;

  /** Takes the changes that led to `version`, in the order in which they apply. */
  record(version: number, changes: readonly Change[]): void {
    for (const { range: { start, end }, text } of changes) {
      const breaks = text.split("\n").length - 1;
      if (breaks === 0 && start.line === end.line) continue;
      const takesFirstLine = start.character === 0;
      const leavesLastLine = end.character === 0 && (text.endsWith("\n") || (text === "" && takesFirstLine));
      this.shifts.push({
        version: version - 1,
        firstGone: takesFirstLine && (leavesLastLine || end.line > start.line) ? start.line : start.line + 1,
        firstMoved: leavesLastLine ? end.line : end.line + 1,
        by: breaks - (end.line - start.line),
      });
    }
    const forgotten = this.shifts.splice(0, this.shifts.length - mostShifts).at(-1);
    if (forgotten) this.oldestKnown = forgotten.version + 1;
  }

  /** Gives the function from a line of that version to where it is now, if it is still there. */
  since(version: number): (line: number) => number | undefined {
    if (version < this.oldestKnown) return () => undefined;
    const shifts = this.shifts.filter((shift) => shift.version >= version);
    return (line) => {
      for (const { firstGone, firstMoved, by } of shifts) {
        if (line >= firstMoved) line += by;
        else if (line >= firstGone) return undefined;
      }
      return line;
    };
  }
}
