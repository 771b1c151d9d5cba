import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import "../src/i18n";
import { NOTHING_PARSED, parse, parseMore } from "../src/markdown/blocks";
import { Markdown } from "../src/markdown/Markdown";

function draw(text: string, streaming = false) {
  const page = document.createElement("div");
  page.innerHTML = renderToStaticMarkup(<Markdown text={text} streaming={streaming} />);
  return page;
}

test.each(["<script>alert(1)</script>", 'a <img src="x" onerror="alert(1)"> b', "<iframe></iframe>", "Vec<String>"])(
  "HTML stays text: %s",
  (html) => {
    for (const streaming of [false, true]) {
      expect(draw(html, streaming).textContent).toBe(html);
      expect(draw(html, streaming).querySelector("script, img, iframe")).toBeNull();
    }
  },
);

test("an image becomes a link and is never loaded", () => {
  const page = draw("![chart](https://example.com/c.png)");
  expect(page.querySelector("img")).toBeNull();
  expect(page.querySelector("a")?.href).toBe("https://example.com/c.png");
});

test.each([
  "javascript:alert(1)",
  "java&#115;cript:alert(1)",
  "file:///notes.txt",
  "data:text/html,x",
  "src/a.rs",
  "//example.com",
])("a link to %s is only text", (address) => {
  const page = draw(`[here](${address})`);
  expect([page.querySelector("a"), page.textContent]).toEqual([null, "here"]);
});

test("tables, tasks, strikethrough and entities are drawn", () => {
  const page = draw("| a |\n|--:|\n| ~~b~~ |\n\n- [x] 1 &lt; 2 `&lt;`");
  expect(page.querySelector("td del")?.textContent).toBe("b");
  expect(page.querySelector("li input")?.hasAttribute("checked")).toBe(true);
  expect(page.querySelector("li")?.textContent).toBe("1 < 2 &lt;");
});

test("half-written emphasis shows no marks while it streams", () => {
  expect(draw("This is **impor", true).querySelector("strong")?.textContent).toBe("impor");
});

test("nesting of any depth keeps its text", () => {
  expect(draw(`${">".repeat(20_000)} deep`).textContent).toContain("deep");
  expect(draw(`${"> ".repeat(300)}deep`).textContent).toContain("deep");
});

const REPLY =
  "# Title\r\n\r\nOne\nline\n\n1. a\n\n2. b\n   - c\n\n```py\nx\n\ny\n```\n\n> q\n> r\n\n| a |\n|---|\n| b |\n\nSetext\n---\n\nEnd.";

test.each([1, 2, 3, 7, 20])("a reply that streams %i characters at a time parses as it does whole", (step) => {
  let parsed = NOTHING_PARSED;
  for (let end = step; end < REPLY.length + step; end += step) parsed = parseMore(parsed, REPLY.slice(0, end));
  expect([...parsed.settled, ...parsed.open]).toEqual([...parse(REPLY)]);
  expect(parsed.openText).toBe("Setext\n---\n\nEnd.");
});

test("settled blocks are not parsed again, unless the reply starts over", () => {
  const first = parseMore(NOTHING_PARSED, "a\n\nb\n\nc");
  expect(parseMore(first, "a\n\nb\n\nc\n\nd").settled[0]).toBe(first.settled[0]);
  expect(parseMore(first, "z")).toMatchObject({ settled: [], openText: "z" });
});
