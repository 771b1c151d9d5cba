// The ways to answer an approval or a question.
import { type MouseEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { useDialog } from "../app/dialog";
import { focusComposer } from "../composer/Composer";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { pressed, useWindowKeys } from "../controls/keys";
import { LineForm } from "../controls/LineForm";
import { endEdit, startEdit, TextEditor, useEditing } from "../controls/TextEditor";
import type { Answer, Approval } from "../generated/protocol";
import { useAction } from "../host/requests";
import type { Verdict } from "./answer";
import { ruleSubjects } from "./command";

export type Respond = (verdict: Verdict) => Promise<void>;

const ONCE: Answer = { type: "allow", remember: false };

function useAnswer(respond: Respond) {
  const { run, busy, error } = useAction();
  const give = (answer: Answer) => void run(() => respond({ answer }));
  // The second half of a double click would land on the next approval.
  const onClick = (answer: Answer) => (event: MouseEvent) => event.detail <= 1 && give(answer);
  return { give, onClick, busy, failure: error && <ErrorNotice error={error} /> };
}

export function Decision({ approvals, respond }: { approvals: Approval[]; respond: Respond }) {
  const { t } = useTranslation();
  const [denying, setDenying] = useState(false);
  const { give, onClick, busy, failure } = useAnswer(respond);
  const single = approvals.length === 1 ? approvals[0] : undefined;
  const rules = single?.suggested_rules ?? [];
  const edit = `rules:${single?.id}`;
  const editing = useEditing(edit);
  useWindowKeys((event) => {
    // A dialog hides what would be answered.
    if (useDialog.getState().dialog || editing) return;
    if (denying && event.key === "Escape" && !event.isComposing) setDenying(false);
    else if (pressed(event, "alt", "y")) give(ONCE);
    else if (pressed(event, "alt", "n")) setDenying(true);
    else return;
    event.preventDefault();
  });

  if (denying) {
    return (
      <LineForm
        autoFocus
        label={t("approval.why")}
        action={t(single ? "approval.deny" : "approval.denyAll")}
        onSubmit={(reason) => respond({ answer: { type: "deny", reason: reason.trim() } })}
      >
        <Button tone="quiet" onClick={() => setDenying(false)}>
          {t("common.cancel")}
        </Button>
      </LineForm>
    );
  }
  if (editing) {
    const save = async (text: string) => {
      await respond({ answer: ONCE, always: text.split("\n").flatMap((line) => line.trim() || []) });
      endEdit(edit);
    };
    return (
      <div className="always-rules">
        <p className="hint">{t("approval.rulesHint")}</p>
        <TextEditor
          id={edit}
          label={t("approval.rules")}
          action={t("approval.saveRules")}
          rows={Math.min(rules.length, 4)}
          onSubmit={save}
          onCancel={focusComposer}
        />
      </div>
    );
  }
  return (
    <>
      <div className="actions">
        <Button
          tone="primary"
          className={single ? "allow-once" : "allow-all"}
          aria-keyshortcuts="Alt+Y"
          disabled={busy}
          onClick={onClick(ONCE)}
        >
          {single ? t("approval.allowOnce") : t("approval.allowAll", { n: approvals.length })}
          <kbd aria-hidden>{t("keys.allow")}</kbd>
        </Button>
        {single && (
          <Button
            className="allow-session"
            title={t(single.concern === "network" ? "approval.sessionHost" : "approval.sessionCall")}
            disabled={busy}
            onClick={onClick({ type: "allow", remember: true })}
          >
            {t("approval.allowSession")}
          </Button>
        )}
        {rules.length > 0 && (
          <Button className="allow-always" disabled={busy} onClick={() => startEdit(edit, rules.join("\n"))}>
            {t("approval.alwaysBefore")} <code className="clip">{ruleSubjects(rules)}</code> {t("approval.alwaysAfter")}
          </Button>
        )}
        <Button className="deny push" aria-keyshortcuts="Alt+N" disabled={busy} onClick={() => setDenying(true)}>
          {t(single ? "approval.denyWhy" : "approval.denyAll")}
          <kbd aria-hidden>{t("keys.deny")}</kbd>
        </Button>
      </div>
      {failure}
    </>
  );
}

export function Choices({ options, respond }: { options: string[]; respond: Respond }) {
  const { t } = useTranslation();
  const { onClick, busy, failure } = useAnswer(respond);
  return (
    <>
      {options.length > 0 && (
        <div className="actions options">
          {[...new Set(options)].map((text) => (
            <Button key={text} className="option" disabled={busy} onClick={onClick({ type: "reply", text })}>
              {text}
            </Button>
          ))}
        </div>
      )}
      <LineForm
        required
        label={t("approval.ownAnswer")}
        action={t("approval.answer")}
        onSubmit={(text) => respond({ answer: { type: "reply", text } })}
      />
      {failure}
    </>
  );
}
