import { expect, test } from "vitest";
import "../src/i18n";
import { useNotice } from "../src/app/notice";
import { answerApprovals } from "../src/approval/answer";
import { markCommand, ruleSubjects } from "../src/approval/command";
import { sendTo } from "../src/composer/send";
import type { SessionStatus } from "../src/generated/protocol";
import { fail, scriptHost } from "./host";
import { approval, session } from "./samples";

const at = (status: SessionStatus) => ({ ...session, status });
const message = { text: "also this", attachments: [] };
const pending = [approval("p", "a"), approval("q", "b")];
const allow = { answer: { type: "allow", remember: false } } as const;
const marked = (command: string, ...ranges: [number, number][]) =>
  markCommand(command, ranges)
    .map(({ text, changed }) => (changed ? `[${text}]` : text))
    .join("");

test("marks count code points, and no range drops or repeats any of the command", () => {
  expect(marked("echo 😀 && rm x", [10, 14])).toBe("echo 😀 && [rm x]");
  expect(marked("abcdef", [4, 99], [0, 3], [1, 2], [3, 1])).toBe("[abc]d[ef]");
});

test("what cannot be seen in a command is spelled out", () => {
  expect(marked("a\rb\u200d\u00a0\u{e0041} c")).toBe("a‹U+000D›b‹U+200D›‹U+00A0›‹U+E0041› c");
});

test("a suggested rule is named by its subject", () => {
  expect(ruleSubjects(["shell(uv sync):network", "web_fetch(a.example)", "job"])).toBe("uv sync, a.example, job");
});

test.each([
  ["paused", 2, ["approvals.answer", "approvals.answer", "sessions.run"]],
  ["paused", 1, ["approvals.answer"]],
  ["waiting", 2, ["approvals.answer", "approvals.answer"]],
] as const)("a %s session with %i of 2 calls answered runs only if it must", async (status, count, expected) => {
  const calls = scriptHost({});
  await answerApprovals(at(status), pending, pending.slice(0, count), allow);
  expect(calls.map(([method]) => method)).toEqual(expected);
});

test("a stale answer is no error, and does not hold up the others", async () => {
  const calls = scriptHost({ "approvals.answer": ({ approval }) => approval === "p" && fail("already_answered") });
  await answerApprovals(at("paused"), pending, pending, allow);
  expect(calls.map(([method]) => method)).toEqual(["approvals.answer", "approvals.answer", "sessions.run"]);
  expect(useNotice.getState().notice).toHaveProperty("text");
});

test.each([
  ["running", false, false],
  ["running", true, true],
  ["waiting", false, true],
] as const)("a message to a %s session is queued (urgent: %s)", async (status, urgent, now) => {
  const calls = scriptHost({ "queue.add": () => at(status) });
  await sendTo(at(status), message, urgent);
  expect(calls).toEqual([["queue.add", { session: "s", message, now }]]);
});

test("a message queued just as the run ends starts another, without being sent twice", async () => {
  const calls = scriptHost({ "queue.add": () => at("completed") });
  await sendTo(at("running"), message, false);
  expect(calls.slice(1)).toEqual([["sessions.run", { target: { session: "s" } }]]);
});

test("a message sent just as another process starts a run joins its queue", async () => {
  const calls = scriptHost({ "sessions.run": () => fail("session_busy"), "queue.add": () => at("running") });
  await sendTo(at("completed"), message, false);
  expect(calls.map(([method]) => method)).toEqual(["sessions.run", "queue.add"]);
});
