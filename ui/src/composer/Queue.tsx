// The messages that wait for the agent, above the composer.
import { Clock, Paperclip, Pencil, X } from "lucide-react";
import { memo, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { attempt, showNotice } from "../app/notice";
import { Button, IconButton } from "../controls/Button";
import { endEdit, startEdit, TextEditor, useEditing, useEdits } from "../controls/TextEditor";
import type { QueueChange, QueuedMessage, Session } from "../generated/protocol";
import { call } from "../host";
import { failedWith } from "../host/requests";
import { focusComposer } from "./Composer";
import { addToDraft } from "./drafts";
import { deliverQueue } from "./send";

const GLIMPSE_CHARACTERS = 300;

const editId = (session: string, queued: string) => `queued:${session}:${queued}`;

export const Queue = memo(function Queue({ session: { id, queue } }: { session: Session }) {
  const { t } = useTranslation();
  // The run can take a message while it is being edited.
  useEffect(() => {
    for (const [edit, text] of Object.entries(useEdits.getState())) {
      if (text === undefined || !edit.startsWith(editId(id, ""))) continue;
      if (queue.some((queued) => editId(id, queued.id) === edit)) continue;
      endEdit(edit);
      addToDraft(id, { text, attachments: [] });
      showNotice({ text: t("queue.editKept") });
      focusComposer();
    }
  }, [id, queue, t]);
  if (queue.length === 0) return null;
  const inDeliveryOrder = queue.toSorted((a, b) => Number(b.now) - Number(a.now));
  return (
    <ul className="queue" aria-label={t("queue.label")}>
      {inDeliveryOrder.map((queued) => (
        <li key={queued.id} className="queued" data-now={queued.now}>
          <QueueRow session={id} queued={queued} />
        </li>
      ))}
    </ul>
  );
});

function QueueRow({ session, queued: { id, message, now } }: { session: string; queued: QueuedMessage }) {
  const { t } = useTranslation();
  const edit = editId(session, id);
  const editing = useEditing(edit);
  const change = async (change: QueueChange, then: (changed: Session) => void) => {
    try {
      then(await call("queue.change", { session, id, change }));
    } catch (thrown) {
      if (!failedWith(thrown, "already_sent")) throw thrown;
      showNotice({ text: t("errors.already_sent.headline") });
    }
    focusComposer();
  };
  const offerUndo = () =>
    showNotice({
      text: t("queue.deleted"),
      undo: () => void attempt(() => call("queue.add", { session, message, now })),
    });

  if (editing) {
    return (
      <TextEditor
        id={edit}
        label={t("queue.edit")}
        action={t("common.save")}
        rows={2}
        enterSubmits
        onSubmit={(text) => change({ edit: { ...message, text } }, () => endEdit(edit))}
        onCancel={focusComposer}
      />
    );
  }
  const text = message.text.slice(0, GLIMPSE_CHARACTERS) || message.attachments.map(({ name }) => name).join(", ");
  return (
    <div className="line">
      <Clock />
      <span className="clip grow">{t(now ? "queue.next" : "queue.waiting", { text })}</span>
      {message.attachments.length > 0 && <Paperclip />}
      {!now && (
        <Button tone="link" className="send-now" onClick={() => attempt(() => change("send_now", deliverQueue))}>
          {t("queue.sendNow")}
        </Button>
      )}
      <IconButton
        className="edit"
        icon={Pencil}
        label={t("queue.edit")}
        onClick={() => startEdit(edit, message.text)}
      />
      <IconButton
        className="delete"
        icon={X}
        label={t("queue.delete")}
        onClick={() => attempt(() => change("delete", offerUndo))}
      />
    </div>
  );
}
