// One of the user's messages, with the ways to go back to it.
import { GitFork, History, Pencil } from "lucide-react";
import { useTranslation } from "react-i18next";
import { showDialog } from "../app/dialog";
import { attempt } from "../app/notice";
import { Attachments } from "../attachments/Attachments";
import { focusComposer } from "../composer/Composer";
import { IconButton } from "../controls/Button";
import { startEdit, TextEditor, useEditing } from "../controls/TextEditor";
import type { UserMessage } from "../generated/protocol";
import { messageEdit, resendMessage } from "../rewind/actions";
import { forkSession } from "../sessions/actions";
import { useOpenSession } from "../sessions/open";
import { useSessionActive } from "../tools/CallRow";

export function UserRow({ seq, message: { text, attachments } }: { seq: number; message: UserMessage }) {
  const { t } = useTranslation();
  const session = useOpenSession(({ id }) => id ?? "");
  const active = useSessionActive();
  const edit = messageEdit(session, seq);
  const editing = useEditing(edit);
  if (editing) {
    return (
      <div className="user-message editing">
        <Attachments attachments={attachments} />
        <TextEditor
          id={edit}
          label={t("rewind.edit")}
          action={t("rewind.actions.resend")}
          rows={4}
          enterSubmits
          onSubmit={(edited) => resendMessage(session, seq, { text: edited, attachments })}
          onCancel={focusComposer}
        />
      </div>
    );
  }
  const whenIdle = active ? { disabled: true, title: t("rewind.stopFirst") } : {};
  return (
    <>
      <div className="message-actions">
        <IconButton
          className="edit"
          icon={Pencil}
          label={t("rewind.edit")}
          onClick={() => startEdit(edit, text)}
          {...whenIdle}
        />
        <IconButton
          className="rewind"
          icon={History}
          label={t("rewind.titles.rewind")}
          onClick={() => showDialog({ type: "rewind", target: { session, before: seq } })}
          {...whenIdle}
        />
        <IconButton
          className="fork"
          icon={GitFork}
          label={t("rewind.fork")}
          onClick={() => attempt(() => forkSession(session, seq))}
        />
      </div>
      <div className="user-message">
        <Attachments attachments={attachments} />
        {text && <p>{text}</p>}
      </div>
    </>
  );
}
