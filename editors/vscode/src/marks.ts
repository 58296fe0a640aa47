// Decides what stands beside each line: an icon in the gutter, and a note after the code.

import type { FileLines, FileTests, Line, Method, Test } from "./protocol";
import { allCached, counted, countOf, duration, joined, statusOf, tally } from "./wording";

export type Icon = "passed" | "cached" | "failed" | "skipped" | "covered" | "coveredByFailure" | "uncovered";
export type Tone = "quiet" | "failure" | "slow" | "mutant";

export interface Mark {
  line: number;
  icon?: Icon;
  note: string;
  tone: Tone;
}

/** A line is slow if it takes this share of its file's own time, and more than the clock's noise. */
const slowShare = 0.1;
const slowAtLeastMs = 0.05;

export function testMarks(file: FileTests): Mark[] {
  return file.methods.filter((method) => method.tests.length > 0).flatMap((method) => {
    const byLine = grouped(method.tests);
    return [headerMark(method), ...[...byLine].map(([line, rows]) => testMark(line, rows))];
  });
}

export function lineMarks({ lines, mutants }: FileLines, shown: { values: boolean }): Mark[] {
  const fileMs = lines.reduce((sum, line) => sum + (line.selfMs ?? 0), 0);
  const survivors = grouped(mutants);
  return lines.map((line) => {
    const selfMs = line.selfMs ?? 0;
    const isSlow = selfMs >= Math.max(slowAtLeastMs, slowShare * fileMs);
    const share = isSlow && `slow: ${(100 * selfMs / fileMs).toFixed(0)}% of this file's time`;
    const surviving = survivors.get(line.line)?.length ?? 0;
    const survival = surviving > 0 && (surviving === 1 ? "1 mutant survives" : `${surviving} mutants survive`);
    const note = joined(share, lineTime(line), survival, shown.values && lineValue(line));
    return { line: line.line, icon: lineIcon(line), note, tone: isSlow ? "slow" : survival ? "mutant" : "quiet" };
  });
}

function grouped<Item extends { line: number }>(items: Item[]): Map<number, [Item, ...Item[]]> {
  const groups = new Map<number, [Item, ...Item[]]>();
  for (const item of items) {
    const group = groups.get(item.line);
    if (group) group.push(item);
    else groups.set(item.line, [item]);
  }
  return groups;
}

/** The header's place in the gutter is taken by the button of the Testing view. */
function headerMark({ line, tests, ms }: Method): Mark {
  const timed = tests.some((test) => test.ms !== undefined);
  return { line, note: joined(tally(tests), timed && duration(ms), allCached(tests) && "cached"), tone: "quiet" };
}

/** A table has several rows on its one line. */
function testMark(line: number, rows: [Test, ...Test[]]): Mark {
  const failure = rows.find((row) => row.status === "failed");
  if (failure) {
    const note = joined(failureSummary(failure), failure.detail, rows.length > 1 && tally(rows));
    return { line, icon: "failed", note, tone: "failure" };
  }
  if (statusOf(rows) === "skipped") {
    return { line, icon: "skipped", note: rows[0].slow ? "slow: runs on request" : "", tone: "quiet" };
  }
  const note = rows.length > 1 ? counted(countOf(rows), "row") : rows[0].detail ?? "";
  return { line, icon: allCached(rows) ? "cached" : "passed", note, tone: "quiet" };
}

export function failureSummary({ expected, actual, message }: Test): string {
  if (expected !== undefined && actual !== undefined) return `expected ${shortened(expected)}, got ${shortened(actual)}`;
  return shortened(message?.split("\n")[0] ?? "failed", 120);
}

function shortened(text: string, most = 60): string {
  const characters = Array.from(text.slice(0, 2 * most + 1));
  return characters.length > most ? `${characters.slice(0, most).join("")}…` : text;
}

function lineIcon({ hits, failed, slow }: Line): Icon {
  if (slow) return "skipped";
  if (hits === 0) return "uncovered";
  return failed > 0 ? "coveredByFailure" : "covered";
}

function lineValue({ hits, value, ms, slow }: Line): string {
  if (slow) return "left to slow tests";
  if (hits === 0) return "never ran";
  return [hits > 1 && `${hits}×`, ms === undefined && value].filter(Boolean).join(" ");
}

function lineTime({ hits, ms, selfMs }: Line): string | undefined {
  if (ms === undefined || hits === 0) return undefined;
  const [total, own] = [duration(ms), duration(selfMs ?? ms)];
  return total === own ? total : `${total} (self ${own})`;
}
