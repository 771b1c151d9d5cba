// Asks for a commit's message, and commits the chosen files.
import { useTranslation } from "react-i18next";
import { showNotice } from "../app/notice";
import { endEdit, TextEditor } from "../controls/TextEditor";
import type { ChangeSummary } from "../generated/protocol";
import { call } from "../host";

export function commitEdit(session: string): string {
  return `commit:${session}`;
}

export function CommitForm({ session, files, onEnd }: { session: string; files: ChangeSummary[]; onEnd: () => void }) {
  const { t } = useTranslation();
  const commit = async (message: string) => {
    const head = await call("changes.commit", { session, files: files.map(({ file }) => file), message }).finally(
      onEnd,
    );
    endEdit(commitEdit(session));
    showNotice({ text: t("changes.committed", { head }) });
  };
  return (
    <div className="commit-form">
      <p className="hint">{t("changes.commitHint")}</p>
      <TextEditor
        id={commitEdit(session)}
        label={t("changes.message")}
        action={t("changes.commit", { count: files.length })}
        rows={3}
        onSubmit={commit}
        onCancel={onEnd}
      />
    </div>
  );
}
