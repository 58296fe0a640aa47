// How counts, durations and users' text are written.

import type { Test } from "./protocol";

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms >= 10) return `${ms.toFixed(0)} ms`;
  return ms < 0.005 ? "<0.01 ms" : `${ms.toFixed(2)} ms`;
}

export function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** One status for several tests: they have passed only if each of them has. */
export function statusOf(tests: Test[]): Test["status"] {
  if (tests.some((test) => test.status === "failed")) return "failed";
  return tests.some((test) => test.status === "skipped") ? "skipped" : "passed";
}

export function allCached(tests: Test[]): boolean {
  return tests.every((test) => test.cached);
}

/** With the rows that the server has only counted. */
export function countOf(tests: Test[]): number {
  return tests.reduce((count, test) => count + 1 + (test.moreRows ?? 0), 0);
}

/** Such as "1 of 3 failed". */
export function tally(tests: Test[]): string {
  const status = statusOf(tests);
  const [count, all] = [countOf(tests.filter((test) => test.status === status)), countOf(tests)];
  return `${count}${count < all ? ` of ${all}` : ""} ${status}`;
}

/** Labels turn `$(name)` into an icon, and notifications `[name](command:...)` into a link. A word joiner stops both. */
export function plain(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u2060(");
}
