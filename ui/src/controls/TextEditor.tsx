// Edits a text in place. An edit outlives its editor, which a virtual list or a change of page unmounts freely.
import { useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { create } from "zustand";
import { useAction } from "../host/requests";
import { Button } from "./Button";
import { ErrorNotice } from "./ErrorNotice";
import { submits } from "./keys";

/** The edits under way, by an id that is unique in the window. */
export const useEdits = create<Record<string, string | undefined>>(() => ({}));

/** Only an editor that the user has just asked for takes the focus. */
let justStarted: string | null = null;

export function useEditing(id: string): boolean {
  return useEdits((edits) => edits[id] !== undefined);
}

export function startEdit(id: string, text: string) {
  justStarted = id;
  useEdits.setState({ [id]: text });
}

export function endEdit(id: string) {
  useEdits.setState({ [id]: undefined });
}

type Props = {
  id: string;
  label: string;
  action: string;
  rows: number;
  enterSubmits?: boolean;
  /** It ends the edit once the text is safe elsewhere. */
  onSubmit: (text: string) => Promise<unknown>;
  onCancel: () => void;
};

export function TextEditor({ id, label, action, rows, enterSubmits, onSubmit, onCancel }: Props) {
  const { t } = useTranslation();
  const text = useEdits((edits) => edits[id] ?? "");
  const { run, busy, error } = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (justStarted !== id || !box.current) return;
    justStarted = null;
    box.current.focus();
    box.current.selectionStart = box.current.value.length;
  }, [id]);
  const blocked = busy || text.trim() === "";
  const submit = () => blocked || run(() => onSubmit(text));
  const cancel = () => {
    endEdit(id);
    onCancel();
  };
  return (
    <div className="text-editor">
      <textarea
        ref={box}
        className="input"
        aria-label={label}
        placeholder={label}
        rows={rows}
        value={text}
        onChange={(event) => useEdits.setState({ [id]: event.target.value })}
        onKeyDown={(event) => {
          if (event.key === "Escape" && !event.nativeEvent.isComposing) cancel();
          if (!enterSubmits || !submits(event.nativeEvent)) return;
          event.preventDefault();
          submit();
        }}
      />
      {error && <ErrorNotice error={error} inForm />}
      <div className="actions">
        <Button tone="primary" className="submit" disabled={blocked} onClick={submit}>
          {action}
        </Button>
        <Button tone="quiet" className="cancel" onClick={cancel}>
          {t("common.cancel")}
        </Button>
      </div>
    </div>
  );
}
