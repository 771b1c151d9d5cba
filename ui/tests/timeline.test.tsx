import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import "../src/i18n";
import { foldLog, liveRows } from "../src/conversation/fold";
import { TimelineRow } from "../src/conversation/TimelineRow";
import type { Entry, JsonValue } from "../src/generated/protocol";
import { CallRow } from "../src/tools/CallRow";
import { approval, call, finished, log, reply, snapshot, text, user } from "./samples";

const fold = (...entries: Entry[]) => foldLog(log(entries));

test("reads and searches fold into one line across steps, until something else happens", () => {
  const rows = fold(
    user("go"),
    reply(call("a", "read", { path: "x" }), call("b", "search")),
    reply(text("\n"), call("c", "read", { path: "y" }), call("d", "read", { path: "x" }), call("e", "search")),
    reply(text("Found it"), call("f", "edit"), call("g", "read")),
  );
  expect(rows.map(({ type }) => type)).toEqual(["user", "lookups", "text", "call", "lookups"]);
  expect(rows[1]?.steps).toHaveLength(2);
  expect(rows.map((row) => renderToStaticMarkup(<TimelineRow row={row} />))[1]).toContain(
    "Read 2 files, searched twice",
  );
});

test("a call carries its approval and result", () => {
  const asked: Entry[] = [reply(call("c", "shell")), { type: "approval_requested", ...approval("p", "c") }];
  const answer = { type: "allow", remember: false } as const;
  expect(fold(...asked)).toMatchObject([{ call: { asking: true, started: false } }]);
  expect(
    fold(
      ...asked,
      { type: "approval_answered", approval: "p", answer },
      { type: "call_started", call: "c" },
      finished("c"),
    ),
  ).toMatchObject([{ call: { asking: false, started: true, answer, result: { status: "ok" } } }]);
});

test("a result whose call lies in an earlier page draws nothing", () => {
  expect(fold(finished("elsewhere"))).toEqual([]);
});

test("the snapshot, the instructions and the first setup stay out of the timeline", () => {
  const setup = {
    type: "configured",
    model: "m",
    trust: "ask",
    effort: null,
    mode: "build",
    folders: [],
    rules: [],
  } as const;
  const notes = (["snapshot", "instructions", "verify"] as const).map(
    (kind) => ({ type: "note", kind, text: "" }) as const,
  );
  expect(fold(setup, ...notes, setup, { ...setup, trust: "full" })).toEqual([
    { key: "4", type: "note", kind: "verify" },
    { key: "6", type: "setup", change: { trust: "full" } },
  ]);
});

test("a streaming reply keeps its rows' keys once it is logged", () => {
  const before = [user("go"), reply(text("one")), user("more")];
  const streaming = liveRows(log(before), { ...snapshot([]).live, thinking: "hm", text: "two" });
  const logged = fold(...before, reply({ type: "thinking", text: "hm" }, text("tw"), text("o"))).slice(-2);
  expect(logged).toMatchObject(streaming.map((row) => ({ ...row, streaming: false })));
});

const TOOLS = "read edit write apply_patch search list symbols git shell job todo web_fetch web_search ask constructor";
const nested = { deep: [1] };
const MALFORMED: JsonValue[] = [
  '{"deep": ',
  null,
  7,
  [nested],
  {},
  { path: nested, command: nested, input: nested, action: nested, question: [nested] },
];

test.each(TOOLS.split(" "))("%s draws a line without JSON whatever its input", (tool) => {
  for (const input of MALFORMED) {
    const markup = renderToStaticMarkup(<CallRow call={{ id: "c", tool, input, started: false, asking: false }} />);
    expect(markup).toContain("not run yet");
    expect(markup).not.toMatch(/deep|\[object|undefined/);
  }
});
