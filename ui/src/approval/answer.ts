// Gives the user's answer to the host, and lets a run that had ended for want of it go on.
import { t } from "i18next";
import { attempt, showNotice } from "../app/notice";
import type { Answer, Approval, Session } from "../generated/protocol";
import { call } from "../host";
import { failedWith } from "../host/requests";
import { carryOn, reloadSession } from "../sessions/open";
import { isActive } from "../sessions/view";

export type Verdict = { answer: Answer; always?: string[] };

/** Answers `chosen`, which are some of the session's `pending` approvals. */
export async function answerApprovals(session: Session, pending: Approval[], chosen: Approval[], verdict: Verdict) {
  let stale = 0;
  for (const { id } of chosen) {
    try {
      await call("approvals.answer", { approval: id, ...verdict });
    } catch (thrown) {
      if (!failedWith(thrown, "already_answered", "unknown_approval")) throw thrown;
      stale += 1;
    }
  }
  if (stale > 0) {
    showNotice({ text: t("approval.stale") });
    void reloadSession();
  }
  const unblocked = chosen.length === pending.length && stale < chosen.length;
  if (unblocked && !isActive(session)) await attempt(() => carryOn(session.id));
}
