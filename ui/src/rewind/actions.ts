// Going back to before a message, sending it again in other words, and undoing either.

import { closeDialog, showDialog } from "../app/dialog";
import { showNotice } from "../app/notice";
import { focusComposer } from "../composer/Composer";
import { addToDraft, draftOf, EMPTY_DRAFT, editDraft } from "../composer/drafts";
import { endEdit } from "../controls/TextEditor";
import type { LogRecord, RewindPreview, RewindSession, UserMessage } from "../generated/protocol";
import { call } from "../host";
import { failedWith, toError } from "../host/requests";
import { loadEarlier, useOpenSession } from "../sessions/open";
import { needsForce } from "./preview";

export type RewindTarget = {
  session: string;
  /** The record of the user's message; null undoes the last rewind. */
  before: number | null;
  /** Sent in that message's place. */
  resend?: UserMessage;
};

export type RewindChoices = Pick<RewindSession, "scope" | "leave_out" | "force">;

export const EVERYTHING: RewindChoices = { scope: "both", leave_out: [], force: false };

/** The drafts that hold nothing but a rewound message, which an undo takes back. */
const filledDrafts = new WeakSet<UserMessage>();

export function messageEdit(session: string, seq: number): string {
  return `message:${session}:${seq}`;
}

export function rewindRequest({ session, before }: RewindTarget, choices: RewindChoices): RewindSession {
  return { session, before: before === null ? null : { seq: before }, ...choices };
}

export async function rewind(target: RewindTarget, choices: RewindChoices) {
  const { session, before, resend } = target;
  const { message } = await call("sessions.rewind", rewindRequest(target, choices));
  closeDialog();
  if (before === null) {
    if (filledDrafts.has(draftOf(session))) editDraft(session, EMPTY_DRAFT);
  } else if (resend) {
    endEdit(messageEdit(session, before));
    await call("sessions.run", { target: { session }, message: resend }).catch((thrown) => {
      addToDraft(session, resend);
      showNotice({ error: toError(thrown) });
    });
  } else if (message && choices.scope !== "files") {
    const { text, attachments } = draftOf(session);
    addToDraft(session, message);
    if (text === "" && attachments.length === 0) filledDrafts.add(draftOf(session));
  }
  // The dialog holds the focus until it has gone.
  requestAnimationFrame(focusComposer);
}

async function rewindOrAsk(target: RewindTarget, worthSeeing: (preview: RewindPreview) => boolean) {
  const preview = await call("sessions.preview_rewind", rewindRequest(target, EVERYTHING));
  try {
    if (!needsForce(preview, new Set()) && !worthSeeing(preview)) return await rewind(target, EVERYTHING);
  } catch (thrown) {
    if (!failedWith(thrown, "rewind_refused")) throw thrown;
  }
  showDialog({ type: "rewind", target });
}

export function resendMessage(session: string, before: number, resend: UserMessage): Promise<void> {
  return rewindOrAsk({ session, before, resend }, ({ files }) => files.length > 0);
}

export function undoRewind(session: string): Promise<void> {
  return rewindOrAsk({ session, before: null }, () => false);
}

export async function rewindLastMessage(session: string) {
  const lastIn = (records: LogRecord[] = []) => records.findLast(({ entry }) => entry.type === "user");
  if (!lastIn(useOpenSession.getState().view?.records)) await loadEarlier((page) => lastIn(page) !== undefined);
  const { id, view } = useOpenSession.getState();
  const last = lastIn(view?.records);
  if (id === session && last) showDialog({ type: "rewind", target: { session, before: last.seq } });
}
