// The calls that wait for their user, docked above the composer. They are announced, and never take the focus.
import { MessageCircleQuestionMark, ShieldQuestionMark } from "lucide-react";
import { memo, useState } from "react";
import { useTranslation } from "react-i18next";
import { Pieces } from "../code/Code";
import { FileDiffs } from "../code/FileDiffs";
import { revealInvisible } from "../code/reveal";
import { focusComposer } from "../composer/Composer";
import { Button } from "../controls/Button";
import type { Approval, Session } from "../generated/protocol";
import { answerApprovals } from "./answer";
import { markCommand } from "./command";
import { Choices, Decision, type Respond } from "./Decision";
import "./approval.css";

type Props = { approvals: Approval[]; session: Session };

export const ApprovalDock = memo(function ApprovalDock({ approvals, session }: Props) {
  const { t } = useTranslation();
  // Fixed when the user asks to see them, so that a later call cannot slip under "Allow all".
  const [gathered, setGathered] = useState<string[]>([]);
  const together = approvals.filter(({ id }) => gathered.includes(id));
  const shown = together.length > 1 ? together : approvals.slice(0, 1);
  const decidable = approvals.filter(({ preview }) => preview.type !== "question");
  const [first] = shown;
  const title = first && t(`approval.${first.concern}.title`);
  const question = first?.preview.type === "question" ? first.preview : null;

  const respond: Respond = async (verdict) => {
    await answerApprovals(session, approvals, shown, verdict);
    focusComposer();
  };

  return (
    <>
      <div className="visually-hidden" aria-live="assertive">
        {first && <span key={first.id}>{question ? question.question : t("approval.announce", { title })}</span>}
      </div>
      {first && (
        <section
          className="approval needs-you"
          role="dialog"
          aria-modal="false"
          aria-label={title}
          data-concern={first.concern}
        >
          <div className="approval-requests">
            {shown.map((approval) => (
              <Request key={approval.id} approval={approval} />
            ))}
          </div>
          {question ? (
            <Choices key={first.id} options={question.options} respond={respond} />
          ) : (
            <Decision key={shown.map(({ id }) => id).join()} approvals={shown} respond={respond} />
          )}
          {approvals.length > 1 && (
            <footer className="actions">
              {approvals.length > shown.length && (
                <small>{t("approval.more", { n: approvals.length - shown.length })}</small>
              )}
              {decidable.length > 1 && (
                <Button
                  tone="link"
                  className="together"
                  onClick={() => setGathered(shown.length > 1 ? [] : decidable.map(({ id }) => id))}
                >
                  {shown.length > 1 ? t("approval.oneByOne") : t("approval.together", { n: decidable.length })}
                </Button>
              )}
            </footer>
          )}
        </section>
      )}
    </>
  );
});

function Request({ approval }: { approval: Approval }) {
  const { t } = useTranslation();
  const { concern, reason } = approval;
  return (
    <div className="approval-request">
      <header>
        {concern === "question" ? <MessageCircleQuestionMark /> : <ShieldQuestionMark />}
        <h2 className="grow">{t(`approval.${concern}.title`)}</h2>
        <small className="asker">{t("approval.mainAgent")}</small>
      </header>
      <div className="approval-preview">
        <PreviewOf approval={approval} />
      </div>
      <p className="approval-reason" title={reason}>
        {t(`approval.${concern}.reason`)}
      </p>
    </div>
  );
}

function PreviewOf({ approval: { id, preview } }: { approval: Approval }) {
  switch (preview.type) {
    case "changes":
      return <FileDiffs id={id} files={preview.files} />;
    case "question":
      return <p className="question">{preview.question}</p>;
    case "command":
      return (
        <pre>
          <Pieces pieces={markCommand(preview.command, preview.marked)} />
        </pre>
      );
    case "paths":
      return <pre>{revealInvisible(preview.paths.join("\n"))}</pre>;
    case "url":
      return <pre>{revealInvisible(preview.url)}</pre>;
  }
}
