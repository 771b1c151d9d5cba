// Docks when a run in plan mode has ended in its plan.
import { ClipboardList } from "lucide-react";
import { useTranslation } from "react-i18next";
import { focusComposer } from "../composer/Composer";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { endEdit, startEdit, TextEditor, useEditing } from "../controls/TextEditor";
import { call } from "../host";
import { useAction } from "../host/requests";

export function PlanCard({ session, seq, text }: { session: string; seq: number; text: string }) {
  const { t } = useTranslation();
  const edit = `plan:${session}:${seq}`;
  const editing = useEditing(edit);
  const { run, busy, error } = useAction();
  const build = async (plan: string) => {
    const words = plan === text ? t("proposal.carryOut") : `${t("proposal.carryOutEdited")}\n\n${plan}`;
    const message = { text: words, attachments: [] };
    await call("sessions.run", { target: { session }, message, setup: { mode: "build" } });
    endEdit(edit);
    focusComposer();
  };
  return (
    <section className="plan-card needs-you" aria-label={t("proposal.title")}>
      <header aria-live="polite">
        <ClipboardList />
        <h2>{t("proposal.title")}</h2>
        <small className="clip">{t("proposal.about")}</small>
      </header>
      {editing ? (
        <TextEditor
          id={edit}
          label={t("proposal.edit")}
          action={t("proposal.accept")}
          rows={12}
          onSubmit={build}
          onCancel={focusComposer}
        />
      ) : (
        <div className="actions">
          <Button tone="primary" className="accept" disabled={busy} onClick={() => run(() => build(text))}>
            {t("proposal.accept")}
          </Button>
          <Button className="edit" disabled={busy} onClick={() => startEdit(edit, text)}>
            {t("proposal.edit")}
          </Button>
          <Button className="send-back push" onClick={focusComposer}>
            {t("proposal.sendBack")}
          </Button>
        </div>
      )}
      {error && <ErrorNotice error={error} />}
    </section>
  );
}
