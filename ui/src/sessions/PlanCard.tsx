// Docks when a run in plan mode has ended in its plan.
import { ClipboardList } from "lucide-react";
import { useTranslation } from "react-i18next";
import { focusComposer } from "../composer/Composer";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { endEdit, startEdit, TextEditor, useEditing } from "../controls/TextEditor";
import type { Mode } from "../generated/protocol";
import { call } from "../host";
import { useAction } from "../host/requests";

export function PlanCard({ session, seq, text }: { session: string; seq: number; text: string }) {
  const { t } = useTranslation();
  const edit = `plan:${session}:${seq}`;
  const editing = useEditing(edit);
  const comments = `${edit}:comments`;
  const commenting = useEditing(comments);
  const { run, busy, error } = useAction();
  const reply = async (words: string, mode: Mode) => {
    await call("sessions.run", { target: { session }, message: { text: words, attachments: [] }, setup: { mode } });
    endEdit(edit);
    endEdit(comments);
    focusComposer();
  };
  const build = (plan: string) =>
    reply(plan === text ? t("proposal.carryOut") : `${t("proposal.carryOutEdited")}\n\n${plan}`, "build");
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
      ) : commenting ? (
        <TextEditor
          id={comments}
          label={t("proposal.comments")}
          action={t("proposal.sendBack")}
          rows={3}
          enterSubmits
          onSubmit={(words) => reply(words, "plan")}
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
          <Button className="send-back push" disabled={busy} onClick={() => startEdit(comments, "")}>
            {t("proposal.sendBack")}
          </Button>
        </div>
      )}
      {error && <ErrorNotice error={error} />}
    </section>
  );
}
