// Splits a line of arguments by the quoting rules of a POSIX shell. Of its expansions there is only that of `~`.

/** A part of a word: in single quotes, in double quotes, after a backslash, or one plain character. */
const part = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|[^\s'"\\]/gs;
const word = new RegExp(`(?:${part.source})+`, "gs");

export interface Surroundings {
  home: string;
  /** On Windows it separates the parts of a path instead. */
  backslashEscapes: boolean;
}

/** Gives nothing if a quote is left open, or the line ends in a backslash. */
export function splitWords(line: string, { home, backslashEscapes }: Surroundings): string[] | undefined {
  const escaped = backslashEscapes ? line : line.replace(/'[^']*'|"[^"]*"|\\/g, (text) => text.startsWith("'") ? text : text.replaceAll("\\", "\\\\"));
  if (escaped.replace(word, "").trim() !== "") return undefined;
  return [...escaped.matchAll(word)].map(([written]) => {
    const plain = written.replace(part, unquoted);
    return (backslashEscapes ? /^~(?:\/|$)/ : /^~(?:[/\\]|$)/).test(written) ? home + plain.slice(1) : plain;
  });
}

function unquoted(whole: string, single?: string, double?: string, escaped?: string): string {
  return single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? whole;
}
