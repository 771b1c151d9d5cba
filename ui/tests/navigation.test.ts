import { afterEach, expect, test } from "vitest";
import "../src/i18n";
import { composerCommands, windowCommands } from "../src/commands/catalogue";
import { completions, filterCommands, typedCommand } from "../src/commands/match";
import { promptsOf } from "../src/composer/recall";
import { findHits, patternOf, rangesIn } from "../src/conversation/find";
import { foldLog } from "../src/conversation/fold";
import type { Session } from "../src/generated/protocol";
import { keepSeen, loadApprovals, needsOf, useAsking, useSeen } from "../src/inbox/store";
import { loadEarlier, useOpenSession } from "../src/sessions/open";
import { fromSnapshot } from "../src/sessions/view";
import { useWorkspaces } from "../src/workspaces/store";
import { scriptHost } from "./host";
import { approval, call, log, reply, session, snapshot, text, user } from "./samples";

const done: Session = { ...session, status: "completed", updated_at: 10 };
const commands = [...composerCommands(done), ...windowCommands()];
const offered = (typed: string) => completions(commands, typed, String).map(({ slash }) => slash);

afterEach(() => {
  useOpenSession.setState(useOpenSession.getInitialState());
  useWorkspaces.setState(useWorkspaces.getInitialState());
});

test("ended work needs the user until it is seen, unless it is old, archived or stopped", () => {
  const changes: Record<string, Partial<Session>> = {
    fresh: {},
    failed: { status: "failed", updated_at: 11 },
    asking: { status: "paused" },
    seen: {},
    old: { updated_at: 4 },
    archived: { archived: true },
    stopped: { status: "stopped" },
    running: { status: "running" },
  };
  const sessions = Object.fromEntries(Object.entries(changes).map(([id, change]) => [id, { ...done, id, ...change }]));
  const asking = [{ session: { ...done, id: "asking" }, approval: approval("a", "c") }];
  const needs = needsOf(asking, sessions, { since: 5, at: { seen: 10, failed: 8 } });
  expect(needs.map((need) => need.session.id)).toEqual(["asking", "failed", "fresh"]);
});

test("renaming a session neither makes news of it nor hides its news", () => {
  const renamed = { ...done, updated_at: 20 };
  useWorkspaces.setState({ sessions: { s: done } });
  const needsAfterRename = (seenAt: number) => {
    useSeen.setState({ since: 0, at: { s: seenAt } });
    keepSeen(renamed, log([{ type: "renamed", title: "New" }]));
    return needsOf([], { s: renamed }, useSeen.getState()).length;
  };
  expect([needsAfterRename(10), needsAfterRename(9)]).toEqual([0, 1]);
});

test("an approval is listed though the sidebar has not loaded its session", async () => {
  useWorkspaces.setState({ sessions: {} });
  scriptHost({ "approvals.list": () => [approval("a", "c")], "sessions.get": () => session });
  await loadApprovals();
  expect(useAsking.getState().asking).toEqual([{ session, approval: approval("a", "c") }]);
});

test("a slash offers names, and then a name's choices", () => {
  expect(offered("/tr")).toEqual(["trust", "trace"]);
  expect(offered("/Trust re")).toEqual(["trust read_only", "trust reviewed"]);
  expect(offered("/stop")).toEqual([]);
});

test("only a whole message is a command", () => {
  for (const message of ["/etc/hosts is wrong", "/new/file.txt", "/plan is a folder", "/compaction", "a /new"]) {
    expect([typedCommand(commands, message), offered(message)], message).toEqual([null, []]);
  }
  expect(typedCommand(commands, "/plan ")?.command.slash).toBe("plan");
  expect(typedCommand(commands, "/compact keep\nthe API")?.text).toBe("keep\nthe API");
});

test("the palette matches words in any order and leaves out what cannot be used", () => {
  expect(filterCommands(commands, "DARK theme").map(({ label }) => label)).toEqual(["Theme: Dark"]);
  expect(filterCommands(composerCommands(session), "compact")).toEqual([]);
});

test("earlier prompts come newest first, each once", () => {
  expect(promptsOf(log([user("a"), user("b"), user(""), reply(text("c")), user("a")]))).toEqual(["a", "b"]);
});

test("find takes its text literally, in any letter case, in messages, answers and calls", () => {
  const rows = foldLog(log([user("A.b( a.b("), reply(text("axb("), call("c", "shell", { command: "echo a.b(" }))]));
  expect(findHits(rows, "a.b(").map(({ key, nth }) => `${key}:${nth}`)).toEqual(["1:0", "1:1", "call-c:0"]);
  expect(findHits(rows, " ")).toEqual([]);
});

test("a match is marked across the nodes that draw it", () => {
  const row = document.createElement("p");
  row.innerHTML = "<b>to</b>tal and <i>Total</i>";
  expect(rangesIn(row, patternOf("total")).map(String)).toEqual(["total", "Total"]);
});

test("all earlier pages load in order, also beside a request for one", async () => {
  const records = log(["a", "b", "c", "d"].map(user));
  scriptHost({ "sessions.records": ({ before }) => records.filter(({ seq }) => seq === Number(before) - 1) });
  useOpenSession.setState({ id: "s", view: fromSnapshot(snapshot(records.slice(3)), null) });
  await Promise.all([loadEarlier(() => false), loadEarlier()]);
  expect(useOpenSession.getState().view?.records).toEqual(records);
});
