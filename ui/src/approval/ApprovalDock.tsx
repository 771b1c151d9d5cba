// A call that waits for its user, docked above the composer. It is announced, and never takes the focus.
import { MessageCircleQuestionMark, ShieldQuestionMark } from "lucide-react";
import { type MouseEvent, memo, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { attempt } from "../app/notice";
import { FileDiffs } from "../code/FileDiffs";
import { revealHidden } from "../code/reveal";
import { focusComposer } from "../composer/Composer";
import { Button } from "../controls/Button";
import { ErrorNotice } from "../controls/ErrorNotice";
import { pressed, useWindowKeys } from "../controls/keys";
import { LineForm } from "../controls/LineForm";
import type { Answer, Approval, Preview, Session } from "../generated/protocol";
import { call } from "../host";
import { useAction } from "../host/requests";
import { reloadSession, resume } from "../sessions/open";
import { isActive } from "../sessions/view";
import "./approval.css";

type Respond = (answer: Answer) => Promise<void>;

type Props = { approvals: Approval[]; session: Session; held: boolean };

export const ApprovalDock = memo(function ApprovalDock({ approvals, session, held }: Props) {
  const { t } = useTranslation();
  const titleId = useId();
  const [approval] = approvals;
  const title = approval && t(`approval.${approval.concern}.title`);
  const question = approval?.preview.type === "question" ? approval.preview : null;

  const respond: Respond = async (answer) => {
    if (!approval) return;
    try {
      await call("approvals.answer", { approval: approval.id, answer });
    } catch (thrown) {
      // It may have been answered from the command line.
      void reloadSession();
      throw thrown;
    }
    focusComposer();
    if (held) await reloadSession();
    else if (!isActive(session) && approvals.length === 1) await attempt(() => resume(session.id));
  };

  return (
    <>
      <div className="visually-hidden" aria-live="assertive">
        {approval && <span key={approval.id}>{question ? question.question : t("approval.announce", { title })}</span>}
      </div>
      {approval && (
        <section
          key={approval.id}
          className="approval"
          role="dialog"
          aria-modal="false"
          aria-labelledby={titleId}
          data-concern={approval.concern}
        >
          <header>
            {question ? <MessageCircleQuestionMark /> : <ShieldQuestionMark />}
            <h2 id={titleId} className="grow">
              {title}
            </h2>
            {approvals.length > 1 && <small>{t("approval.more", { n: approvals.length - 1 })}</small>}
          </header>
          <div className="approval-preview">
            <PreviewOf id={approval.id} preview={approval.preview} />
          </div>
          <p className="approval-reason">{t(`approval.${approval.concern}.reason`)}</p>
          {question ? <Choices options={question.options} respond={respond} /> : <Decision respond={respond} />}
        </section>
      )}
    </>
  );
});

function PreviewOf({ id, preview }: { id: string; preview: Preview }) {
  switch (preview.type) {
    case "changes":
      return <FileDiffs id={id} files={preview.files} />;
    case "question":
      return <p className="question">{preview.question}</p>;
    case "command":
      return <pre>{revealHidden(preview.command)}</pre>;
    case "paths":
      return <pre>{revealHidden(preview.paths.join("\n"))}</pre>;
    case "url":
      return <pre>{revealHidden(preview.url)}</pre>;
  }
}

function useAnswer(respond: Respond) {
  const { run, busy, error } = useAction();
  const give = (answer: Answer) => void run(() => respond(answer));
  // The second half of a double click would land on the next approval.
  const onClick = (answer: Answer) => (event: MouseEvent) => event.detail <= 1 && give(answer);
  return { give, onClick, busy, failure: error && <ErrorNotice error={error} /> };
}

function Decision({ respond }: { respond: Respond }) {
  const { t } = useTranslation();
  const [denying, setDenying] = useState(false);
  const { give, onClick, busy, failure } = useAnswer(respond);
  useWindowKeys((event) => {
    if (denying && event.key === "Escape" && !event.isComposing) setDenying(false);
    else if (pressed(event, "alt", "y")) give({ type: "allow", remember: false });
    else if (pressed(event, "alt", "n")) setDenying(true);
    else return;
    event.preventDefault();
  });

  if (denying) {
    return (
      <LineForm
        autoFocus
        label={t("approval.why")}
        action={t("approval.deny")}
        onSubmit={(reason) => respond({ type: "deny", reason: reason.trim() })}
      >
        <Button tone="quiet" onClick={() => setDenying(false)}>
          {t("common.cancel")}
        </Button>
      </LineForm>
    );
  }
  return (
    <>
      <div className="actions">
        <Button
          tone="primary"
          className="allow-once"
          aria-keyshortcuts="Alt+Y"
          disabled={busy}
          onClick={onClick({ type: "allow", remember: false })}
        >
          {t("approval.allowOnce")}
          <kbd aria-hidden>{t("keys.allow")}</kbd>
        </Button>
        <Button className="allow-session" disabled={busy} onClick={onClick({ type: "allow", remember: true })}>
          {t("approval.allowSession")}
        </Button>
        <Button className="deny push" aria-keyshortcuts="Alt+N" disabled={busy} onClick={() => setDenying(true)}>
          {t("approval.denyWhy")}
          <kbd aria-hidden>{t("keys.deny")}</kbd>
        </Button>
      </div>
      {failure}
    </>
  );
}

function Choices({ options, respond }: { options: string[]; respond: Respond }) {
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
        onSubmit={(text) => respond({ type: "reply", text })}
      />
      {failure}
    </>
  );
}
