import { expect, test } from "vitest";
import type { HostEvent, LogRecord, Progress } from "../src/generated/protocol";
import { fromSnapshot, type View, withEarlier, withEvents } from "../src/sessions/view";
import { approval, finished, log, reply, session, snapshot, text, user } from "./samples";

const from = (seq: number, ...events: HostEvent[]) => events.map((event, index) => ({ seq: seq + index, event }));
const logged = (records: LogRecord[]): HostEvent => ({ type: "logged", session, records });
const progress = (progress: Progress, id = "s"): HostEvent => ({ type: "progress", session: id, progress });
const says = (text: string) => progress({ type: "text", text });
const start = fromSnapshot(snapshot(log([user("hi")])), null);
const answer = log([reply(text("Hello"))], 2);

test("events that the snapshot already reflects are skipped", () => {
  expect(withEvents(start, from(9, says("old"), says("old"), says("new")))?.live.text).toBe("new");
});

test("an event delivered twice counts once", () => {
  const batch = from(11, says("a"));
  expect(withEvents(start, [...batch, ...batch])?.live.text).toBe("a");
});

test("another session's events change nothing but keep the count going", () => {
  expect(withEvents(start, from(11, progress({ type: "text", text: "x" }, "other"), says("a")))?.live.text).toBe("a");
});

test("a missing event or record calls for a new snapshot", () => {
  expect(withEvents(start, from(12, says("a")))).toBeNull();
  expect(withEvents(start, from(11, logged(log([user("later")], 3))))).toBeNull();
});

test("a record sent twice is kept once and does not wipe the next reply", () => {
  const view = withEvents(start, from(11, says("Hello"), logged(answer), says("Next"), logged(answer)));
  expect(view?.records.map(({ seq }) => seq)).toEqual([1, 2]);
  expect(view?.live.text).toBe("Next");
});

test("a reply that the snapshot already held still clears its streamed text", () => {
  const ahead = fromSnapshot(snapshot([...start.records, ...answer]), null);
  const view = withEvents(ahead, from(11, says("Hello"), logged(answer)));
  expect([view?.records.length, view?.live.text]).toEqual([2, ""]);
});

test("a retry voids the reply so far, and new text ends the wait", () => {
  const retry = progress({ type: "retrying", attempt: 2, max_attempts: 5, at: 0, reason: "busy" });
  expect(withEvents(start, from(11, says("half"), retry))?.live).toMatchObject({ text: "", retry: { attempt: 2 } });
  expect(withEvents(start, from(11, says("half"), retry, says("all")))?.live).toMatchObject({
    text: "all",
    retry: null,
  });
});

test("output replaces earlier output and goes when its call ends", () => {
  const output = (call: string, text: string) => progress({ type: "output", call, text });
  const batch = from(11, output("a", "1"), output("b", "1"), output("b", "12"), logged(log([finished("a")], 2)));
  expect(withEvents(start, batch)?.live.output).toEqual({ b: "12" });
});

test("an answered approval does not come back with a repeated record", () => {
  const asked = log([{ type: "approval_requested", ...approval("p", "c") }], 2);
  const answered = log([{ type: "approval_answered", approval: "p", answer: { type: "withdrawn" } }], 3);
  expect(withEvents(start, from(11, logged(asked)))?.approvals).toHaveLength(1);
  expect(withEvents(start, from(11, logged(asked), logged(answered), logged(asked)))?.approvals).toEqual([]);
});

test("a failure that the store lost ends the run on screen", () => {
  const error = { code: "storage", message: "disk full", hint: "" } as const;
  expect(withEvents(start, from(11, progress({ type: "lost", error })))).toMatchObject({
    lost: error,
    session: { status: "interrupted" },
  });
});

test("a new snapshot keeps earlier pages only when no record lies between", () => {
  const page = (first: number) => log([user("a"), user("b")], first);
  const paged = withEarlier(fromSnapshot(snapshot(page(3)), null), 3, page(1));
  const after = (first: number) => fromSnapshot(snapshot(page(first)), paged).records.map(({ seq }) => seq);
  expect(after(4)).toEqual([1, 2, 3, 4, 5]);
  expect(after(6)).toEqual([6, 7]);
  expect(withEarlier(paged, 3, page(1))).toBe(paged);
});

const rewound = (seq: number) => log([{ type: "rewound", head: 1, files: null, undo: false }], seq);
const seqs = (view: View | null) => view?.records.map(({ seq }) => seq);

test("a rewind calls for a new snapshot, once, and that drops what was left behind", () => {
  const before = fromSnapshot(snapshot([...start.records, ...answer]), null);
  expect(withEvents(before, from(11, logged(rewound(3))))).toBeNull();
  const after = fromSnapshot(snapshot([...start.records, ...rewound(3)]), before);
  expect(seqs(withEvents(after, from(11, logged(rewound(3)), logged(log([user("again")], 4)))))).toEqual([1, 3, 4]);
});

test("an undone rewind brings its records back", () => {
  const before = fromSnapshot(snapshot([...start.records, ...rewound(3)]), null);
  expect(seqs(fromSnapshot(snapshot([...start.records, ...answer, ...rewound(4)]), before))).toEqual([1, 2, 4]);
});

test("an earlier page joins across the gap that a rewind left", () => {
  expect(seqs(withEarlier(fromSnapshot(snapshot(rewound(90)), null), 90, start.records))).toEqual([1, 90]);
});

test("a run whose process died calls for a new snapshot, once", () => {
  const dead = { ...session, status: "interrupted" } as const;
  const batch = from(11, { type: "logged", session: dead, records: [] });
  expect(withEvents(start, batch)).toBeNull();
  expect(withEvents({ ...start, session: dead }, batch)).not.toBeNull();
});
