// The page for someone who has no workspace yet.
import { FolderPlus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { PageHeader } from "../app/PageHeader";
import { Button } from "../controls/Button";
import { chooseFolder } from "./actions";

export function FolderStep() {
  const { t } = useTranslation();
  return (
    <main className="page folder-step">
      <PageHeader title={t("folder.welcome")} />
      <div className="centered welcome">
        <FolderPlus />
        <h2>{t("folder.title")}</h2>
        <p>{t("folder.intro")}</p>
        <Button tone="primary" onClick={chooseFolder}>
          {t("folder.choose")}
        </Button>
      </div>
    </main>
  );
}
