import { afterEach, expect, test } from "vitest";
import "../src/i18n";
import { closeDialog, useDialog } from "../src/app/dialog";
import { draftOf, EMPTY_DRAFT, editDraft, saveDrafts } from "../src/composer/drafts";
import type { RestoredFile, RewindPreview } from "../src/generated/protocol";
import { EVERYTHING, resendMessage, rewind, undoRewind } from "../src/rewind/actions";
import { groupByCommands, needsForce } from "../src/rewind/preview";
import { fail, scriptHost } from "./host";

const file = (path: string, commands: string[] = [], conflict = false): RestoredFile => ({
  path,
  change: "modified",
  commands,
  conflict,
  diff: null,
});
const message = { text: "first try", attachments: [] };
const edited = { text: "second try", attachments: [] };
const preview = (change: Partial<RewindPreview> = {}): RewindPreview => ({
  message,
  turns: 1,
  files: [],
  uncovered: [],
  head_moved: null,
  expired: 0,
  ...change,
});
const hostWith = (shown: RewindPreview, run?: () => unknown) =>
  scriptHost({ "sessions.preview_rewind": () => shown, "sessions.rewind": () => shown, "sessions.run": run });

afterEach(() => {
  closeDialog();
  editDraft("s", EMPTY_DRAFT);
  return saveDrafts();
});

test("each file is listed once, under its commands, with conflicts first", () => {
  const groups = groupByCommands([file("a", ["make"]), file("b"), file("c", ["make"], true), file("d", ["make", "x"])]);
  expect(groups.map(({ files }) => files.map(({ path }) => path).join(""))).toEqual(["b", "ca", "d"]);
});

test("force is needed only for what is still to be restored", () => {
  const files = [file("a", [], true), file("b")];
  expect(needsForce(preview({ files }), new Set())).toBe(true);
  expect(needsForce(preview({ files }), new Set("a"))).toBe(false);
  expect(needsForce(preview({ files, head_moved: { from: "x", to: "y" } }), new Set("a"))).toBe(true);
  expect(needsForce(preview({ expired: 1 }), new Set())).toBe(true);
});

test.each([
  ["", "first try", ""],
  ["typed", "typed\n\nfirst try", "typed\n\nfirst try"],
])("neither a rewind nor its undo takes away a draft of %j", async (text, rewound, undone) => {
  hostWith(preview());
  editDraft("s", { text });
  await rewind({ session: "s", before: 3 }, EVERYTHING);
  expect(draftOf("s").text).toBe(rewound);
  await undoRewind("s");
  expect(draftOf("s").text).toBe(undone);
});

test("an edited message is sent at once when no file would change", async () => {
  const calls = hostWith(preview());
  await resendMessage("s", 3, edited);
  expect(calls.slice(1)).toEqual([
    ["sessions.rewind", { session: "s", before: { seq: 3 }, scope: "both", leave_out: [], force: false }],
    ["sessions.run", { target: { session: "s" }, message: edited }],
  ]);
});

test("an edit that would change files, and an undo that would be refused, show their preview first", async () => {
  const calls = hostWith(preview({ files: [file("a", [], true)] }));
  await resendMessage("s", 3, edited);
  expect(useDialog.getState().dialog).toMatchObject({ target: { before: 3, resend: edited } });
  await undoRewind("s");
  expect(useDialog.getState().dialog).toMatchObject({ target: { before: null } });
  expect(calls.map(([method]) => method)).not.toContain("sessions.rewind");
});

test("an edited message that cannot be run waits in the composer", async () => {
  hostWith(preview(), () => fail("no_model"));
  await resendMessage("s", 3, edited);
  expect(draftOf("s")).toEqual(edited);
});
