// A command and its suggested rules, as an approval shows them.

import type { Piece } from "../code/lines";
import { revealInvisible } from "../code/reveal";

/** `marked` counts code points, and its ranges may overlap or come in any order. */
export function markCommand(command: string, marked: [number, number][]): Piece[] {
  const characters = Array.from(command);
  const pieces: Piece[] = [];
  let done = 0;
  const takeUpTo = (end: number, changed: boolean) => {
    const text = revealInvisible(characters.slice(done, end).join(""));
    if (text !== "") pieces.push({ text, className: "", changed });
    done = Math.max(done, end);
  };
  for (const [start, end] of marked.toSorted((a, b) => a[0] - b[0])) {
    takeUpTo(start, false);
    takeUpTo(end, true);
  }
  takeUpTo(characters.length, false);
  return pieces;
}

/** What rules are about: `uv sync` for `shell(uv sync):network`. */
export function ruleSubjects(rules: string[]): string {
  const subjects = rules.map((rule) => /^\w+\((.+)\)(?::\w+)?$/s.exec(rule)?.[1] ?? rule);
  return revealInvisible([...new Set(subjects)].join(", "));
}
