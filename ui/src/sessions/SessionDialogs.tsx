// Renaming a session, and the question before deleting one.
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { closeDialog } from "../app/dialog";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { TextField } from "../controls/Field";
import { submits } from "../controls/keys";
import { Modal, ModalActions } from "../controls/Modal";
import type { Session } from "../generated/protocol";
import { call } from "../host";
import { useAction } from "../host/requests";
import { sessionDeleted, titleOf } from "./actions";

export function RenameDialog({ session }: { session: Session }) {
  const { t } = useTranslation();
  const [typed, setTyped] = useState(session.title);
  const { run, busy, error } = useAction();
  const title = typed.trim();
  const save = () => title && run(() => call("sessions.rename", { session: session.id, title }).then(closeDialog));
  return (
    <Modal className="rename-dialog" title={t("sessions.renameTitle")}>
      <TextField
        name="title"
        label={t("sessions.title")}
        value={typed}
        onChange={setTyped}
        onFocus={(event) => event.target.select()}
        onKeyDown={(event) => submits(event.nativeEvent) && save()}
      />
      {error && <ErrorNotice error={error} inForm />}
      <ModalActions>
        <Button tone="primary" className="confirm" disabled={busy || !title} onClick={save}>
          {t("common.save")}
        </Button>
      </ModalActions>
    </Modal>
  );
}

export function DeleteDialog({ session }: { session: Session }) {
  const { t } = useTranslation();
  const { run, busy, error } = useAction();
  const remove = async () => {
    await call("sessions.delete", { session: session.id });
    sessionDeleted(session.id);
    closeDialog();
  };
  return (
    <Modal className="delete-dialog" title={t("sessions.deleteTitle")}>
      <p>{t("sessions.deleteAbout", { name: titleOf(session) })}</p>
      {error && <ErrorNotice error={error} inForm />}
      <ModalActions>
        <Button className="confirm bad" disabled={busy} onClick={() => run(remove)}>
          {t("sessions.deleteForGood")}
        </Button>
      </ModalActions>
    </Modal>
  );
}
