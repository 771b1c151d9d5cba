// What must be seen about a call even while its line is folded.
import { ScanEye, ShieldAlert } from "lucide-react";
import { useTranslation } from "react-i18next";
import { revealInvisible } from "../code/reveal";
import type { CallProgress } from "../conversation/fold";

export function CallNotes({ call: { review, answer, result } }: { call: CallProgress }) {
  const { t } = useTranslation();
  const created = result?.detail?.type === "command" ? result.detail.new_protected : [];
  return (
    <>
      {review && (
        <p className="line wrapping call-note review" data-ruling={review.ruling}>
          <ScanEye />
          <span>
            <strong>{t(`reviewer.rulings.${review.ruling}`)}</strong> {review.reason}
          </span>
        </p>
      )}
      {answer?.type === "deny" && answer.reason && <p className="call-answer">{answer.reason}</p>}
      {created.length > 0 && (
        <div className="line wrapping call-note caution new-protected" role="note">
          <ShieldAlert />
          <div>
            <strong>{t("tools.newProtected")}</strong>
            <pre>{revealInvisible(created.join("\n"))}</pre>
            {t("tools.newProtectedWhy")}
          </div>
        </div>
      )}
    </>
  );
}
