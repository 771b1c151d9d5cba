import { expect, test } from "vitest";
import { plain } from "../src/code/highlight";
import { changedWords, diffLines, type Range } from "../src/code/lines";
import { revealHidden } from "../src/code/reveal";

function marked(before: string, after: string) {
  const cut = (line: string, ranges: Range[]) => ranges.map((range) => line.slice(...range));
  const { removed, added } = changedWords(before, after);
  return [cut(before, removed), cut(after, added)];
}

test("only the words that differ are marked", () => {
  expect(marked("from billing.money import to_cents", "from billing.totals import line_total")).toEqual([
    ["money", "to_cents"],
    ["totals", "line_total"],
  ]);
});

test("Chinese is compared by character, and an emoji stays whole", () => {
  expect(marked("# 校验购物车数量 😀", "# 校验购物车金额 😁")).toEqual([
    ["数量", "😀"],
    ["金额", "😁"],
  ]);
});

test("a rewritten line gets no marks", () => {
  expect(marked("total = Decimal(0)", "return sum(lines)")).toEqual([[], []]);
});

test("removed lines take old numbers and the others new ones", () => {
  const lines = diffLines({ old_start: 10, new_start: 20, lines: [" a", "-b", "-c", "+d", " "] }, plain);
  expect(lines.map(({ kind, number }) => `${kind} ${number}`)).toEqual([
    "context 20",
    "removed 11",
    "removed 12",
    "added 21",
    "context 22",
  ]);
});

test("marks and colours that overlap leave every character in place", () => {
  const inThrees = (code: string) => (code.match(/.{1,3}/gs) ?? []).map((text) => ({ text, className: "colour" }));
  const hunk = { old_start: 1, new_start: 1, lines: ["-let total = price * 2;", "+let total = amount * 2;", " done"] };
  const lines = diffLines(hunk, inThrees);
  const joined = (changedOnly: boolean) =>
    lines.map(({ pieces }) => pieces.flatMap(({ text, changed }) => (changed || !changedOnly ? text : [])).join(""));
  expect(joined(false)).toEqual(hunk.lines.map((line) => line.slice(1)));
  expect(joined(true)).toEqual(["price", "amount", ""]);
});

test("characters that hide or reorder text are spelled out", () => {
  expect(revealHidden("ls\t\u202egpj.sh\r\x1b\n中")).toBe("ls\t‹U+202E›gpj.sh‹U+000D›‹U+001B›\n中");
});
