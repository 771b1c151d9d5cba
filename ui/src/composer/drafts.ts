// What the user has typed and not yet sent. It is kept here and in the host's store, so that it is never lost.
import { create } from "zustand";
import { attempt } from "../app/notice";
import type { Attachment, UserMessage } from "../generated/protocol";
import { call } from "../host";

export const EMPTY_DRAFT: UserMessage = { text: "", attachments: [] };
const SAVE_AFTER_MS = 250;

/** By owner: a session's id, or a workspace's path for a session not yet started. */
export const useDrafts = create<Record<string, UserMessage>>(() => ({}));

const loads = new Map<string, Promise<void>>();
const unsaved = new Set<string>();
let timer: ReturnType<typeof setTimeout> | undefined;
let saving = Promise.resolve();

export function draftOf(owner: string): UserMessage {
  return useDrafts.getState()[owner] ?? EMPTY_DRAFT;
}

export function sameAttachment(a: Attachment, b: Attachment): boolean {
  return a.blob === b.blob && a.name === b.name;
}

/** Reads the stored draft once. Whatever was typed before it arrived goes after it. */
export function loadDraft(owner: string): Promise<void> {
  const load =
    loads.get(owner) ??
    call("drafts.get", { owner }).then(
      (stored) => {
        const typed = draftOf(owner);
        const attachments = [...stored.attachments, ...typed.attachments];
        useDrafts.setState({ [owner]: { text: stored.text + typed.text, attachments } });
      },
      (thrown) => {
        loads.delete(owner);
        throw thrown;
      },
    );
  loads.set(owner, load);
  return load;
}

export function editDraft(owner: string, change: Partial<UserMessage>) {
  useDrafts.setState({ [owner]: { ...draftOf(owner), ...change } });
  unsaved.add(owner);
  timer ??= setTimeout(saveDrafts, SAVE_AFTER_MS);
}

/** Saves run one after another, so an older text never overwrites a newer one. */
export function saveDrafts(): Promise<void> {
  clearTimeout(timer);
  timer = undefined;
  saving = saving.then(() =>
    attempt(async () => {
      for (const owner of [...unsaved]) {
        await loadDraft(owner);
        const draft = draftOf(owner);
        await call("drafts.save", { owner, draft });
        if (draft === draftOf(owner)) unsaved.delete(owner);
      }
    }),
  );
  return saving;
}

/** Takes a sent message out of its draft. Anything typed meanwhile moves on to the session's own draft. */
export function draftSent(owner: string, sent: UserMessage, session: string) {
  const { text, attachments } = draftOf(owner);
  editDraft(owner, EMPTY_DRAFT);
  editDraft(session, {
    text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
    attachments: attachments.filter((attachment) => !sent.attachments.includes(attachment)),
  });
  void saveDrafts();
}

/** Puts a message into a draft, after whatever has been typed there. */
export function addToDraft(owner: string, message: UserMessage) {
  const { text, attachments } = draftOf(owner);
  const added = message.attachments.filter((one) => !attachments.some((other) => sameAttachment(one, other)));
  editDraft(owner, {
    text: text === message.text ? text : [text, message.text].filter(Boolean).join("\n\n"),
    attachments: [...attachments, ...added],
  });
}

/** A deleted session's text must not be stored again. */
export function forgetDraft(owner: string) {
  unsaved.delete(owner);
  useDrafts.setState({ [owner]: EMPTY_DRAFT });
}
