// Brings back a session's earlier prompts by arrow key. One lies over the draft, which it never replaces.
import { useState } from "react";
import { flushSync } from "react-dom";
import { attempt } from "../app/notice";
import { arrowStep } from "../controls/keys";
import type { LogRecord } from "../generated/protocol";
import { loadEarlier, useOpenSession } from "../sessions/open";
import { draftOf, editDraft } from "./drafts";

/** Newest first, each once. */
export function promptsOf(records: LogRecord[]): string[] {
  const texts = records.flatMap(({ entry }) => (entry.type === "user" && entry.text.trim() !== "" ? entry.text : []));
  return [...new Set(texts.reverse())];
}

export function useRecall(owner: string) {
  const [recalled, setRecalled] = useState<string | null>(null);
  const prompts = () => {
    const { id, view } = useOpenSession.getState();
    return id === owner && view ? promptsOf(view.records) : [];
  };
  const show = async (index: number) => {
    const known = prompts();
    if (index >= known.length) await loadEarlier((page) => promptsOf(page).some((text) => !known.includes(text)));
    setRecalled(index < 0 ? null : (prompts()[index] ?? recalled));
  };

  /** True if the key chose a prompt. Within the text, arrows move the caret as ever. */
  const onKey = (event: KeyboardEvent, box: HTMLTextAreaElement): boolean => {
    const step = arrowStep(event);
    const atStart = box.selectionEnd === 0;
    const atEnd = box.selectionStart === box.value.length;
    if (recalled === null) {
      if (step >= 0 || !atStart) return false;
      void attempt(() => show(0));
    } else if (event.key === "Escape") setRecalled(null);
    else if (step !== 0 && (atEnd || (atStart && step < 0)))
      void attempt(() => show(prompts().indexOf(recalled) - step));
    else return false;
    return true;
  };

  /** A prompt that is edited joins the draft, after what was there. */
  const onEdit = (box: HTMLTextAreaElement) => {
    const { value, selectionStart } = box;
    if (recalled === null) return editDraft(owner, { text: value });
    const text = [draftOf(owner).text, value].filter(Boolean).join("\n\n");
    flushSync(() => {
      setRecalled(null);
      editDraft(owner, { text });
    });
    const caret = text.length - value.length + selectionStart;
    if (text !== value) box.setSelectionRange(caret, caret);
  };
  return { recalled, onKey, onEdit, end: () => setRecalled(null) };
}
