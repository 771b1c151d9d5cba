// The list behind "Needs you".
import { useTranslation } from "react-i18next";
import { closeDialog } from "../app/dialog";
import { revealInvisible } from "../code/reveal";
import { Button } from "../controls/Button";
import { Modal } from "../controls/Modal";
import { age } from "../i18n/format";
import { goToSession, titleOf } from "../sessions/actions";
import { describe } from "../tools/describe";
import { useWorkspaceName } from "../workspaces/store";
import { markSeen, type Need, useNeeds } from "./store";

export function InboxDialog() {
  const { t } = useTranslation();
  const needs = useNeeds();
  const ended = needs.filter(({ approval }) => !approval);
  const dismiss = () => {
    for (const { session } of ended) markSeen(session);
    closeDialog();
  };
  return (
    <Modal className="inbox-dialog" title={t("inbox.title")}>
      {needs.length === 0 ? (
        <p className="hint">{t("inbox.empty")}</p>
      ) : (
        <div className="modal-scroll">
          {needs.map((need) => (
            <NeedRow key={need.approval?.id ?? need.session.id} {...need} />
          ))}
        </div>
      )}
      {ended.length > 0 && (
        <Button tone="link" className="mark-seen" onClick={dismiss}>
          {t("inbox.markSeen")}
        </Button>
      )}
    </Modal>
  );
}

function NeedRow({ session, approval }: Need) {
  const { t } = useTranslation();
  const workspace = useWorkspaceName(session.workspace);
  const open = () => {
    closeDialog();
    goToSession(session);
  };
  const subject =
    approval?.preview.type === "question"
      ? approval.preview.question
      : approval && revealInvisible(describe(approval).subject ?? "");
  return (
    <button type="button" className="match need" onClick={open}>
      <span className="clip">{titleOf(session)}</span>
      <small className="clip">{`${workspace} · ${age(Date.now() - session.updated_at)}`}</small>
      <small className="excerpt clip">
        {approval ? (
          <>
            <span className="attention">{t(`approval.${approval.concern}.title`)}</span> {subject}
          </>
        ) : (
          t(`status.${session.status}`)
        )}
      </small>
    </button>
  );
}
