// The page from which a session starts.
import { Sailboat } from "lucide-react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../app/PageHeader";
import { Composer } from "../composer/Composer";
import { ErrorNotice } from "../controls/ErrorNotice";
import { openFolder } from "../workspaces/actions";
import { useWorkspaces } from "../workspaces/store";

export function NewSession({ path }: { path: string }) {
  const { t } = useTranslation();
  const workspace = useWorkspaces((state) => state.workspaces.find((listed) => listed.path === path));
  return (
    <main className="page new-session-page">
      <PageHeader title={t("sidebar.newSession")} />
      <div className="centered welcome">
        <Sailboat />
        <h2>{t("session.invite", { name: workspace?.name ?? path })}</h2>
        <p className="code">{path}</p>
      </div>
      <div className="dock column">
        {workspace?.exists === false && (
          <ErrorNotice error={{ code: "folder_missing", message: path, hint: "" }} onRetry={() => openFolder(path)} />
        )}
        <Composer workspace={path} />
      </div>
    </main>
  );
}
