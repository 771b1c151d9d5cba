// Finds a text in the timeline's rows, and in those of them that are drawn.
import { describe } from "../tools/describe";
import type { Row } from "./fold";

/** The `nth` occurrence in the row with this key. */
export type Hit = { key: string; nth: number };

export function patternOf(query: string): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
}

function textOf(row: Row): string {
  switch (row.type) {
    case "user":
      return row.message.text;
    case "text":
    case "thinking":
      return row.text;
    case "call":
      return describe(row.call).subject ?? "";
    case "lookups":
      return row.calls.map((call) => describe(call).subject).join("\n");
    case "compacted":
      return row.compaction.summary ?? "";
    default:
      return "";
  }
}

export function findHits(rows: Row[], query: string): Hit[] {
  if (query.trim() === "") return [];
  const pattern = patternOf(query);
  return rows.flatMap((row) => Array.from(textOf(row).matchAll(pattern), (_, nth) => ({ key: row.key, nth })));
}

/** An occurrence may span several nodes, as in highlighted code. */
export function rangesIn(element: Element, pattern: RegExp): Range[] {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let node = walker.nextNode();
  let passed = 0;
  const seek = (offset: number): [Node, number] => {
    while (node instanceof Text && passed + node.length < offset) {
      passed += node.length;
      node = walker.nextNode();
    }
    return [node ?? element, offset - passed];
  };
  return Array.from(element.textContent.matchAll(pattern), (match) => {
    const range = new Range();
    range.setStart(...seek(match.index));
    range.setEnd(...seek(match.index + match[0].length));
    return range;
  });
}
