import { expect, test } from "vitest";
import "../src/i18n";
import type { Entry, Mode } from "../src/generated/protocol";
import { markWords } from "../src/search/words";
import { exportName, sessionDeleted } from "../src/sessions/actions";
import { cutOffCalls, proposedPlan } from "../src/sessions/ending";
import { fromSnapshot } from "../src/sessions/view";
import { extended, traceEvents } from "../src/trace/events";
import { loadWorkspaces, newestFirst, noteSession, useWorkspaces } from "../src/workspaces/store";
import { scriptHost } from "./host";
import { approval, call, finished, log, reply, session, snapshot, text, user } from "./samples";

const setup = (mode: Mode): Entry => ({ ...session, type: "configured", mode });
const started = (call: string): Entry => ({ type: "call_started", call });
const planIn = (...entries: Entry[]) =>
  proposedPlan({
    ...fromSnapshot(snapshot(log(entries)), null),
    session: { ...session, mode: "plan", status: "completed" },
  })?.text;

test("only an answer given in plan mode is offered as a plan", () => {
  const turn = [user("how?"), reply(text("1. Do it"))];
  expect(planIn(setup("plan"), ...turn)).toBe("1. Do it");
  expect(planIn(setup("plan"), ...turn, setup("plan"))).toBe("1. Do it");
  expect(planIn(setup("build"), ...turn, setup("plan"))).toBeUndefined();
  expect(planIn(setup("plan"), ...turn, user("no"))).toBeUndefined();
});

test("a crash names the call that it cut off and its files, until the next run", () => {
  const files = [{ path: "out.txt", change: "added" } as const];
  const crashed: Entry[] = [
    { type: "run_started" },
    reply(call("a", "shell"), call("b", "shell"), call("c", "shell")),
    started("a"),
    finished("a"),
    started("b"),
    { type: "checkpoint", id: "b", files, file_count: 1, duration_ms: 1 },
    { type: "call_finished", call: "b", status: "interrupted", text: "", duration_ms: 0 },
  ];
  expect(cutOffCalls(log(crashed))).toMatchObject([{ id: "b", checkpoint: { files } }]);
  expect(cutOffCalls(log([...crashed, { type: "run_started" }]))).toEqual([]);
});

test("the trace names each call, and times the wait for an answer", () => {
  const records = log([
    reply(call("c", "shell", { command: "make" })),
    { type: "approval_requested", ...approval("p", "c") },
    { type: "approval_answered", approval: "p", answer: { type: "allow", remember: false } },
  ]).map((record) => ({ ...record, at: record.seq * 500 }));
  expect(traceEvents(records)).toMatchObject([
    { kind: "requests", usage: { input: 100 } },
    { kind: "approvals" },
    { summary: "allowed · shell make", duration_ms: 500 },
  ]);
});

test("the trace takes records from the conversation only while none is missing", () => {
  const records = log([user("a"), user("b"), user("c"), user("d")]);
  expect(extended(records.slice(0, 2), records.slice(1))).toEqual(records);
  expect(extended(records.slice(0, 1), records.toSpliced(2, 1))).toBeNull();
});

test("archived and deleted sessions leave the sidebar, even if a late list holds them", async () => {
  const listed = ["kept", "archived", "deleted"].map((id) => ({ ...session, id }));
  scriptHost({ "workspaces.list": () => [{ path: "/w" }], "sessions.list": () => listed });
  const loading = loadWorkspaces();
  noteSession({ ...session, id: "archived", archived: true });
  sessionDeleted("deleted");
  await loading;
  expect(newestFirst(useWorkspaces.getState().sessions).map(({ id }) => id)).toEqual(["kept"]);
});

test("a search's words are marked whatever their case, script or punctuation", () => {
  const pieces = markWords("Fix 购物车 (total)", "fix 购物 (tot [");
  expect(pieces.filter(({ changed }) => changed).map(({ text }) => text)).toEqual(["Fix", "购物", "tot"]);
});

test("any title makes a plain file name", () => {
  expect(exportName("../Why: 慢?", "markdown")).toBe("tiller-Why-慢.md");
});
